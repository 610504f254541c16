"""Installs git hooks. Existing hooks keep running, and are restored on uninstall."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Sequence
from typing import Literal, NamedTuple

from stilltrue import homes
from stilltrue.errors import Failure, cause
from stilltrue.git import content, layout
from stilltrue.git.layout import Layout
from stilltrue.install import configured_hooks, hook_files, hook_managers
from stilltrue.system import program_files, templates
from stilltrue.text import textfile
from stilltrue.workspaces.hook_list import shared_script

NAMES = ("post-commit", "post-merge", "post-checkout", "post-rewrite")
_ONLY_NEW_GIT = "only git 2.54 and later runs them; the daemon covers commits by an older git or a git client"
_LFS = "it uses Git LFS, which needs these hooks for itself before git 2.54; the daemon covers it"


class HookStatus(NamedTuple):
    root: str
    state: Literal["installed", "missing", "manual", "failed"]
    detail: str = ""


def write_shared_script() -> None:
    text = templates.render(
        "hooks/stilltrue.sh", program=shlex.quote(templates.program()), state=shlex.quote(homes.state())
    )
    if program_files.read(shared_script()) != text:
        program_files.save(shared_script(), text)


def missing_program() -> str | None:
    """Returns the program that the hooks run, if it is no longer there."""
    found = re.search(r"(?ms)^program=(.*?)\nstate=", program_files.read(shared_script()))
    program = shlex.split(found[1])[0] if found else None
    return program if program and not os.access(program, os.X_OK) else None


def status(root: str) -> HookStatus:
    try:
        repository = _repository(root)
        if configured_hooks.present(repository, NAMES) == list(NAMES) and configured_hooks.is_supported():
            return _installed(root, "" if configured_hooks.reach_every_git() else _ONLY_NEW_GIT)
        manager = hook_managers.find(root, _folder(repository))
        if manager and manager.runs_us():
            return _installed(root, f"through the line that you added for {manager.name}")
        if not manager and hook_files.present(_folder(repository), NAMES) == list(NAMES):
            return _installed(root)
        if configured_hooks.is_supported():
            return HookStatus(root, "missing")
        if manager:
            return HookStatus(root, "manual", manager.advice)
        return HookStatus(root, "missing", _LFS if _uses_lfs(repository) else "")
    except Failure as error:
        return HookStatus(root, "failed", str(error))


def install(root: str) -> HookStatus:
    """Installs the hooks in the way that most commits will run, and takes out those of any other way."""
    write_shared_script()
    try:
        repository = _repository(root)
        folder = _folder(repository)
        manager = hook_managers.find(root, folder)
    except Failure as error:
        return HookStatus(root, "failed", str(error))
    try:
        may_configure = configured_hooks.is_supported() and not (manager and manager.runs_us())
        if may_configure and (manager or configured_hooks.reach_every_git() or _uses_lfs(repository)):
            configured_hooks.install(repository, NAMES)
            hook_files.uninstall(folder, NAMES)
        elif manager or _uses_lfs(repository):
            _take_out(repository)
        else:
            hook_files.install(folder, NAMES)
            configured_hooks.uninstall(repository, NAMES)
    except (Failure, OSError) as error:
        _remember(repository, cause(error))
        return HookStatus(root, "failed", cause(error))
    _remember(repository, "" if are_in(repository) else None)
    return status(root)


def uninstall(root: str) -> HookStatus:
    try:
        _take_out(repository := _repository(root))
    except (Failure, OSError) as error:
        return HookStatus(root, "failed", cause(error))
    _remember(repository, None)
    return HookStatus(root, "missing")


def recorded() -> dict[str, str]:
    """Returns every workspace in which hooks were asked for, with the reason if they could not be installed."""
    try:
        return dict(json.loads(program_files.read(homes.data("hooks", "installed.json")))["workspaces"])
    except (ValueError, KeyError, TypeError):
        return {}


def are_in(repository: Layout, names: Sequence[str] = NAMES) -> bool:
    """Returns True if the hooks are in place. Unlike `status`, it does not ask git whether they are bypassed."""
    return list(names) in (configured_hooks.present(repository, names), hook_files.present(_folder(repository), names))


def set_automatic() -> None:
    program_files.save(homes.data("hooks", "automatic"), "New workspaces get the hooks too.\n")


def install_if_automatic(root: str) -> None:
    if os.path.exists(homes.data("hooks", "automatic")) and layout.is_root(root):
        install(root)


def remove_shared() -> None:
    shutil.rmtree(homes.data("hooks"), ignore_errors=True)
    shutil.rmtree(homes.state("watched"), ignore_errors=True)


def _installed(root: str, detail: str = "") -> HookStatus:
    if program := missing_program():
        return HookStatus(root, "missing", f"the hooks run {program}, which is gone")
    return HookStatus(root, "installed", detail) if os.path.exists(shared_script()) else HookStatus(root, "missing")


def _take_out(repository: Layout) -> None:
    configured_hooks.uninstall(repository, NAMES)
    hook_files.uninstall(_folder(repository), NAMES)


def _uses_lfs(repository: Layout) -> bool:
    root = repository.root
    attributes = (f"{root}/{name}" for name in content.index(root) if name.endswith("/.gitattributes"))
    files = (f"{root}/.gitattributes", f"{repository.common_dir}/info/attributes", *attributes)
    is_tracking = any(re.search(r"(?m)^[^#\n]*\sfilter=lfs\b", textfile.read_or_empty(path)) for path in files)
    return is_tracking or bool(re.search(r"git[ -]lfs", textfile.read_or_empty(f"{_folder(repository)}/pre-push")))


def _remember(repository: Layout, failure: str | None) -> None:
    """Records a repository as hooked. Worktrees share their hooks, so it is recorded once, by its main checkout."""
    old = recorded()
    root = repository.repository if layout.is_root(repository.repository) else repository.root
    known = {path: why for path, why in old.items() if path not in (root, *repository.worktrees())}
    known |= {} if failure is None else {root: failure}
    if known != old:
        program_files.save(homes.data("hooks", "installed.json"), json.dumps({"format": 1, "workspaces": known}))


def _repository(root: str) -> Layout:
    if (repository := layout.of(root)) is None:
        raise Failure(f"{root} is not a git repository")
    if os.stat(repository.common_dir).st_uid != os.getuid():
        raise Failure(f"{root} belongs to another user")
    return repository


def _folder(repository: Layout) -> str:
    return os.path.join(repository.common_dir, "hooks")
