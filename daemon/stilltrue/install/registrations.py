"""Reports whether stilltrue is registered with each agent. It only reads files, so hooks can call it."""

import os
import re
from collections.abc import Iterator
from typing import Any

from stilltrue.model import Problem
from stilltrue.profiles import codex, known
from stilltrue.profiles.common import agent_settings
from stilltrue.profiles.known import HOOKS, PROFILES
from stilltrue.text import textfile

SERVER = "stilltrue"
PLUGIN_MARK = "// Installed by `stilltrue agents install`"


def present() -> list[str]:
    return [name for name in known.installed() if name in HOOKS]


def is_our_hook(hook: Any) -> bool:
    return isinstance(hook, dict) and re.search(r"stilltrue['\"]? agent-hook", str(hook.get("command"))) is not None


def is_our_server(server: Any) -> bool:
    command = str(server.get("command")) if isinstance(server, dict) else ""
    return os.path.basename(command) == "stilltrue" and server.get("args") == ["mcp"]


def has_hooks(name: str) -> bool:
    if name in HOOKS and HOOKS[name].form == "plugin":
        return textfile.read_or_empty(HOOKS[name].file()).startswith(PLUGIN_MARK)
    return name in HOOKS and any(_our_hooks(name))


def runs_hooks(name: str) -> bool:
    return has_hooks(name) and not (name == "codex" and any(problems()))


def has_server(name: str) -> bool:
    servers = PROFILES[name].servers
    return bool(servers and agent_settings.value(servers.file(), servers.key, SERVER))


def problems() -> Iterator[Problem]:
    if any(not codex.is_trusted(*place) for place in _our_hooks("codex")):
        yield Problem("", "Codex does not run stilltrue's hooks until you trust them", codex.TRUST)


def _our_hooks(name: str) -> Iterator[tuple[str, int, int, dict[str, Any]]]:
    """Yields each hook's event, the numbers of its group and of itself, and that group."""
    for event in HOOKS[name].events:
        groups = agent_settings.value(HOOKS[name].file(), "hooks", event)
        for number, group in enumerate(groups if isinstance(groups, list) else ()):
            hooks = [group] if HOOKS[name].form == "flat" else group.get("hooks") if isinstance(group, dict) else None
            for at, hook in enumerate(hooks if isinstance(hooks, list) else ()):
                if is_our_hook(hook):
                    yield event, number, at, group
