"""Registers `agent-hook` and the MCP server in each agent's settings, beside whatever is there."""

import copy
import json
import os
import shlex
from collections.abc import Callable
from typing import Any

from stilltrue import homes
from stilltrue.edits import journal, toml_text, undo, writer
from stilltrue.edits.journal import FileChange
from stilltrue.errors import Failure
from stilltrue.install.registrations import AGENTS, SERVER, Agent, is_our_hook, is_our_server
from stilltrue.system import templates
from stilltrue.text import jsonc, structured, textfile

LABEL = "agents install"
_EMPTIED = ("hooks", "mcpServers", "mcp_servers")

Settings = dict[str, Any]
Edit = Callable[[Settings], None]


def install(name: str) -> bool:
    """Adds the hooks and the server to an agent's settings. Returns True if anything had to change."""
    agent = AGENTS[name]
    # `|| true`: status 2 would block the agent, and a shell gives that for a broken program too.
    command = f"{shlex.quote(templates.program())} agent-hook --agent {name}{agent.options} || true"

    def add_hooks(settings: Settings) -> None:
        hooks = settings.setdefault("hooks", {})
        for event, group in hook_groups(agent, command).items():
            if group not in hooks.get(event, []):
                hooks[event] = [*_without_ours(hooks.get(event, [])), group]

    def add_server(settings: Settings) -> None:
        servers = settings.setdefault(agent.servers_key, {})
        if SERVER not in servers or is_our_server(servers[SERVER]):  # otherwise it is the user's own
            # Codex hands a server none of these by itself.
            variables = {key: os.environ[key] for key in homes.VARIABLES if os.environ.get(key)}
            wanted = {"command": templates.program(), "args": ["mcp"], **({"env": variables} if variables else {})}
            servers.setdefault(SERVER, {}).update(wanted)

    return _change(LABEL, agent, add_hooks, add_server)


def uninstall(name: str) -> bool:
    agent = AGENTS[name]

    def remove_hooks(settings: Settings) -> None:
        for event, groups in list(settings.get("hooks", {}).items()):
            if (kept := _without_ours(groups)) != groups:
                settings["hooks"][event] = kept
                _drop_empty(settings["hooks"], event)
                _drop_empty(settings, "hooks")

    def remove_server(settings: Settings) -> None:
        if is_our_server(settings.get(agent.servers_key, {}).get(SERVER)):
            del settings[agent.servers_key][SERVER]
            _drop_empty(settings, agent.servers_key)

    return _change("agents uninstall", agent, remove_hooks, remove_server)


def hook_groups(agent: Agent, command: str) -> dict[str, Settings]:
    groups = {}
    for event, matcher in agent.events.items():
        timeout = (30 if event in ("SessionEnd", "Stop") else 10) * agent.ticks_per_second
        hooks = [{"type": "command", "command": command, "timeout": timeout}]
        groups[event] = {**({"matcher": matcher} if matcher else {}), "hooks": hooks}
    return groups


def _change(label: str, agent: Agent, of_hooks: Edit, of_servers: Edit) -> bool:
    edits = {agent.settings(): [of_hooks]}
    if agent.servers:
        edits.setdefault(agent.servers(), []).append(of_servers)
    with writer.locked():
        is_changed = False
        for path in (path for path in edits if label == LABEL or SERVER in textfile.read_or_empty(path)):
            record = writer.apply(label, [_edited(path, agent, edits[path], label != LABEL)], automatic=True)
            is_changed |= record is not None
            if record and path != agent.settings():  # it can hold credentials, and `agents uninstall` is its undo
                journal.discard(record)
    return is_changed


def _edited(path: str, agent: Agent, edits: list[Edit], is_removal: bool) -> FileChange:
    draft, is_toml = writer.OpenFile(path), path.endswith(".toml")
    text = draft.splice.text.plain()
    try:
        parse = structured.toml if is_toml else jsonc.loads if agent.has_comments else json.loads
        settings = parse(text if is_toml or text.strip() else "{}")
    except (ValueError, RecursionError) as error:
        kind = "TOML" if is_toml else "JSON"
        raise Failure(f"{draft.path} is not valid {kind} ({error}), so it was left alone") from None
    _require_shape(draft.path, settings, agent)
    before = copy.deepcopy(settings)
    for edit in edits:
        edit(settings)
    if settings == before:
        return FileChange(draft.path, draft.before, draft.before)
    if is_removal and not is_toml and (original := _original(draft, settings)):
        return original
    new = toml_text.updated(draft.path, text, settings) if is_toml else jsonc.updated(text, settings)
    if is_removal and new.strip() in ("", "{}"):
        return FileChange(draft.path, draft.before, None)
    return draft.replaced_by(new.rstrip("\n") + "\n" if is_toml else new)


def _require_shape(path: str, settings: Any, agent: Agent) -> None:
    for key in ("hooks", agent.servers_key):
        table = settings.get(key, {}) if isinstance(settings, dict) else None
        events = agent.events if key == "hooks" else ()
        if not isinstance(table, dict) or not all(isinstance(table.get(event, []), list) for event in events):
            raise Failure(f"`{key}` in {path} does not have the expected shape, so it was left alone")


def _original(draft: writer.OpenFile, settings: Settings) -> FileChange | None:
    """Returns the bytes from before the install, if the user has changed nothing since."""
    records = (record for record in undo.undoable() if record.label == LABEL and record.files[0][0] == draft.path)
    for change in (record.changes()[0] for record in records):
        earlier = jsonc.loads(textfile.decode(change.before or b"").plain())
        is_same = {key: value for key, value in earlier.items() if value or key not in _EMPTIED} == settings
        if is_same and change.after == draft.before:
            return FileChange(draft.path, draft.before, change.before)
    return None


def _drop_empty(table: Settings, key: str) -> None:
    if not table[key]:
        del table[key]


def _without_ours(groups: Any) -> Any:
    if not isinstance(groups, list):
        return groups
    kept = []
    for group in groups:
        hooks = group.get("hooks") if isinstance(group, dict) else None
        if not isinstance(hooks, list) or not any(map(is_our_hook, hooks)):
            kept.append(group)
        elif others := [hook for hook in hooks if not is_our_hook(hook)]:
            kept.append({**group, "hooks": others})
    return kept
