"""Hooks that a repository's git settings name. Git runs them beside everyone else's, so no file is touched."""

import shlex
import sys
from collections.abc import Sequence

from stilltrue.git import settings
from stilltrue.git.layout import Layout
from stilltrue.system import program_files
from stilltrue.workspaces.hook_list import shared_script

_SINCE = (2, 54)
_PREFIX = "stilltrue-"


def is_supported() -> bool:
    return settings.version() >= _SINCE


def reach_every_git() -> bool:
    """Returns False if an older git may also commit here. A Mac has Apple's git, and git clients bundle their own."""
    return sys.platform != "darwin" and min(settings.versions_on_path(), default=_SINCE) >= _SINCE


def present(repository: Layout, names: Sequence[str]) -> list[str]:
    """Returns those of the hooks that the settings have. It starts no process."""
    text = program_files.read(f"{repository.common_dir}/config")
    return [name for name in names if f'[hook "{_PREFIX}{name}"]' in text]


def install(repository: Layout, names: Sequence[str]) -> None:
    script, old = shlex.quote(shared_script()), settings.matching(repository.root, rf"^hook\.{_PREFIX}")
    for name in names:
        # Git adds the hook's arguments at the end, where `:` takes them and ends with status 0.
        wanted = {"command": f"sh {script} {name} configured </dev/null 2>/dev/null; :", "event": name}
        for key, value in wanted.items():
            if old.get(f"hook.{_PREFIX}{name}.{key}") != value:
                settings.put(repository.root, f"hook.{_PREFIX}{name}.{key}", value)


def uninstall(repository: Layout, names: Sequence[str]) -> None:
    for name in present(repository, names):
        settings.remove_section(repository.root, f"hook.{_PREFIX}{name}")
