"""Registers `agent-hook` in each agent's settings, beside whatever is there."""

import json
import os
import re
import shlex
from collections.abc import Callable
from typing import Any, NamedTuple

from stilltrue import places, templates, textfile
from stilltrue.edits import undo, writer
from stilltrue.edits.journal import FileChange
from stilltrue.errors import Failure

LABEL = "agents install"


class Agent(NamedTuple):
    settings: Callable[[], str]
    events: dict[str, str]  # each with its matcher
    ticks_per_second: int = 1


AGENTS = {
    "claude": Agent(
        lambda: places.claude("settings.json"),
        {
            "SessionStart": "",
            "UserPromptSubmit": "",
            "PreToolUse": "Bash",
            "PostToolUse": "Bash",
            "PostToolUseFailure": "Bash",
            "SessionEnd": "",
        },
    ),
    "codex": Agent(
        lambda: places.codex("hooks.json"),
        {"SessionStart": "", "UserPromptSubmit": "", "PreToolUse": "Bash", "PostToolUse": "Bash", "Stop": ""},
    ),
    "gemini": Agent(
        lambda: places.home(".gemini", "settings.json"),
        {
            "SessionStart": "",
            "BeforeAgent": "",
            "BeforeTool": "run_shell_command",
            "AfterTool": "run_shell_command",
            "SessionEnd": "",
        },
        ticks_per_second=1000,
    ),
    "workbuddy": Agent(lambda: places.workbuddy("settings.json"), {"SessionEnd": "other"}),
}


def present() -> list[str]:
    return [name for name, agent in AGENTS.items() if os.path.isdir(os.path.dirname(agent.settings()))]


def install(name: str) -> bool:
    """Adds the hooks to an agent's settings. Returns True if anything had to change."""
    agent = AGENTS[name]
    # `|| true`: status 2 would block the agent, and a shell gives that for a broken program too.
    command = f"{shlex.quote(templates.program())} agent-hook --agent {name} || true"
    with writer.locked():
        draft, settings = _read(agent)
        before = json.dumps(settings, sort_keys=True)
        hooks = settings.setdefault("hooks", {})
        for event, matcher in agent.events.items():
            timeout = (30 if event in ("SessionEnd", "Stop") else 10) * agent.ticks_per_second
            group = {
                **({"matcher": matcher} if matcher else {}),
                "hooks": [{"type": "command", "command": command, "timeout": timeout}],
            }
            if group not in hooks.get(event, []):
                hooks[event] = [*_without_ours(hooks.get(event, [])), group]
        changed = json.dumps(settings, sort_keys=True) != before
        return changed and bool(writer.apply(LABEL, [draft.replaced_by(_dump(settings, draft))], automatic=True))


def uninstall(name: str) -> bool:
    agent = AGENTS[name]
    if not os.path.exists(agent.settings()):
        return False
    with writer.locked():
        if "agent-hook" not in writer.OpenFile(agent.settings()).splice.text.content:
            return False
        draft, settings = _read(agent)
        hooks = {
            event: kept
            for event, groups in settings.get("hooks", {}).items()
            if (kept := _without_ours(groups)) or not groups
        }
        if hooks == settings.get("hooks", {}):
            return False
        settings = {
            key: hooks if key == "hooks" else value for key, value in settings.items() if hooks or key != "hooks"
        }
        return bool(
            writer.apply(
                "agents uninstall",
                [_original(draft, settings) or draft.replaced_by(_dump(settings, draft))],
                automatic=True,
            )
        )


def _original(draft: writer.OpenFile, settings: dict[str, Any]) -> FileChange | None:
    """Returns the bytes from before the install, if the user has changed nothing since."""
    records = (record for record in undo.undoable() if record.label == LABEL and record.files[0][0] == draft.path)
    for before in (record.changes()[0].before for record in records):
        earlier = json.loads(textfile.decode(before or b"").plain().strip() or "{}")
        if {key: value for key, value in earlier.items() if value or key != "hooks"} == settings:
            return FileChange(draft.path, draft.before, before)
    return None


def _read(agent: Agent) -> tuple[writer.OpenFile, dict[str, Any]]:
    draft = writer.OpenFile(agent.settings())
    try:
        settings = json.loads(draft.splice.text.plain().strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise Failure(f"{draft.path} is not valid JSON ({error}), so it was left alone") from None
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict) or not all(isinstance(hooks.get(event, []), list) for event in agent.events):
        raise Failure(f"`hooks` in {draft.path} does not have the expected shape, so it was left alone")
    return draft, settings


def _without_ours(groups: Any) -> Any:
    def is_ours(hook: Any) -> bool:
        return isinstance(hook, dict) and re.search(r"stilltrue['\"]? agent-hook", str(hook.get("command"))) is not None

    if not isinstance(groups, list):
        return groups
    kept = []
    for group in groups:
        hooks = group.get("hooks") if isinstance(group, dict) else None
        if not isinstance(hooks, list) or not any(map(is_ours, hooks)):
            kept.append(group)
        elif others := [hook for hook in hooks if not is_ours(hook)]:
            kept.append({**group, "hooks": others})
    return kept


def _dump(settings: dict[str, Any], draft: writer.OpenFile) -> str:
    indent = re.search(r"(?m)^[ \t]+(?=\")", draft.splice.text.plain())
    return json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
