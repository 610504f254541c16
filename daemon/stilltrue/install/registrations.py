"""Where each agent is told of stilltrue, and whether it has been. It only reads, so hooks can afford it."""

import os
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from stilltrue import homes
from stilltrue.model import Problem
from stilltrue.notes import agent_settings

SERVER = "stilltrue"
TRUST = "start `codex` in a terminal and trust them, when it asks or under /hooks"


class Agent(NamedTuple):
    settings: Callable[[], str]
    events: dict[str, str]  # each with its matcher
    servers: Callable[[], str] | None = None  # the file that lists its MCP servers
    servers_key: str = "mcpServers"
    ticks_per_second: int = 1
    has_comments: bool = False
    options: str = ""  # for `agent-hook`


AGENTS = {
    "claude": Agent(
        lambda: homes.claude("settings.json"),
        {
            "SessionStart": "",
            "UserPromptSubmit": "",
            "PreToolUse": "Bash",
            "PostToolUse": "Bash",
            "PostToolUseFailure": "Bash",
            "SessionEnd": "",
        },
        homes.claude_registry,
    ),
    "codex": Agent(
        lambda: homes.codex("hooks.json"),
        {"SessionStart": "", "UserPromptSubmit": "", "PreToolUse": "Bash", "PostToolUse": "Bash", "Stop": ""},
        lambda: homes.codex("config.toml"),
        "mcp_servers",
    ),
    "gemini": Agent(
        lambda: homes.gemini("settings.json"),
        {
            "SessionStart": "",
            "BeforeAgent": "",
            "BeforeTool": "run_shell_command",
            "AfterTool": "run_shell_command",
            "SessionEnd": "",
        },
        lambda: homes.gemini("settings.json"),
        ticks_per_second=1000,
        has_comments=True,
        # `gemini -p` puts a start hook's words before the prompt, and then no longer sees a slash command in it.
        options=" --start-at-prompt",
    ),
    "workbuddy": Agent(lambda: homes.workbuddy("settings.json"), {"SessionEnd": "other"}),
}


def present() -> list[str]:
    return [name for name, agent in AGENTS.items() if os.path.isdir(os.path.dirname(agent.settings()))]


def is_our_hook(hook: Any) -> bool:
    return isinstance(hook, dict) and re.search(r"stilltrue['\"]? agent-hook", str(hook.get("command"))) is not None


def is_our_server(server: Any) -> bool:
    command = str(server.get("command")) if isinstance(server, dict) else ""
    return os.path.basename(command) == "stilltrue" and server.get("args") == ["mcp"]


def has_hooks(name: str) -> bool:
    return name in AGENTS and any(_our_hooks(AGENTS[name]))


def runs_hooks(name: str) -> bool:
    return has_hooks(name) and not (name == "codex" and any(problems()))


def has_server(name: str) -> bool:
    agent = AGENTS[name]
    return bool(agent.servers and agent_settings.value(agent.servers(), agent.servers_key, SERVER))


def problems() -> Iterator[Problem]:
    if any(not _is_trusted(*place) for place in _our_hooks(AGENTS["codex"])):
        yield Problem("", "Codex does not run stilltrue's hooks until you trust them", TRUST)


def _our_hooks(agent: Agent) -> Iterator[tuple[str, int, int, dict[str, Any]]]:
    """Yields each hook's event, the numbers of its group and of itself, and that group."""
    for event in agent.events:
        groups = agent_settings.value(agent.settings(), "hooks", event)
        for number, group in enumerate(groups if isinstance(groups, list) else ()):
            hooks = group.get("hooks") if isinstance(group, dict) else None
            for at, hook in enumerate(hooks if isinstance(hooks, list) else ()):
                if is_our_hook(hook):
                    yield event, number, at, group


def _is_trusted(event: str, number: int, at: int, group: dict[str, Any]) -> bool:
    """Codex keeps a digest of each hook as the user saw it, under the hook's place in the file."""
    import hashlib
    import json

    name, path = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower(), homes.codex("hooks.json")
    seen = {**group, "event_name": name, "hooks": [{"async": False, "timeout": 600, **group["hooks"][at]}]}
    digest = hashlib.sha256(json.dumps(seen, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode())
    keys = (f"{file}:{name}:{number}:{at}" for file in (path, os.path.realpath(path)))
    states = (agent_settings.value(homes.codex("config.toml"), "hooks", "state", key, "trusted_hash") for key in keys)
    return f"sha256:{digest.hexdigest()}" in states
