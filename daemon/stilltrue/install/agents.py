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
from stilltrue.install.registrations import SERVER, has_hooks, is_our_hook, is_our_server
from stilltrue.profiles.known import HOOKS, PROFILES
from stilltrue.system import templates
from stilltrue.text import jsonc, structured, textfile

LABEL, _REMOVAL = "agents install", "agents uninstall"
_EMPTIED = ("hooks", "mcpServers", "mcp_servers")

Settings = dict[str, Any]
Edit = Callable[[Settings], None]


def install(name: str) -> bool:
    """Adds the hooks and the server to an agent's settings. Returns True if anything had to change."""
    hooks, servers = HOOKS[name], PROFILES[name].servers
    if hooks.form == "plugin":
        return _put_plugin(LABEL, name, templates.render(f"hooks/{name}.js", program=json.dumps(templates.program())))
    # `|| true`: status 2 would block the agent, and a shell gives that for a broken program too.
    groups = hook_groups(name, shlex.quote(templates.program()), "|| true")

    def add_hooks(settings: Settings) -> None:
        if hooks.form == "flat":
            settings.setdefault("version", 1)
        table = settings.setdefault("hooks", {})
        for event, group in groups.items():
            if group not in table.get(event, []):
                table[event] = [*_without_ours(table.get(event, [])), group]

    def add_server(settings: Settings) -> None:
        assert servers
        table = settings.setdefault(servers.key, {})
        if SERVER not in table or is_our_server(table[SERVER]):  # otherwise it is the user's own
            # Codex hands a server none of these by itself.
            variables = {key: os.environ[key] for key in homes.VARIABLES if os.environ.get(key)}
            wanted = {"command": templates.program(), "args": ["mcp"], **({"env": variables} if variables else {})}
            table[SERVER] = {**servers.fields, **table.get(SERVER, {}), **wanted}

    return _change(LABEL, name, add_hooks, add_server)


def uninstall(name: str) -> bool:
    hooks, servers = HOOKS[name], PROFILES[name].servers
    if hooks.form == "plugin":
        return has_hooks(name) and _put_plugin(_REMOVAL, name, None)

    def remove_hooks(settings: Settings) -> None:
        for event, groups in list(settings.get("hooks", {}).items()):
            if (kept := _without_ours(groups)) != groups:
                settings["hooks"][event] = kept
                _drop_empty(settings["hooks"], event)
                _drop_empty(settings, "hooks")
        if list(settings) == ["version"]:
            settings.clear()

    def remove_server(settings: Settings) -> None:
        if servers and is_our_server(settings.get(servers.key, {}).get(SERVER)):
            del settings[servers.key][SERVER]
            _drop_empty(settings, servers.key)

    return _change(_REMOVAL, name, remove_hooks, remove_server)


def hook_groups(name: str, program: str, ending: str) -> dict[str, Settings]:
    """Returns the entry for each event. `ending` follows the options in its command."""
    hooks, groups = HOOKS[name], {}
    for event, matcher in hooks.events.items():
        command = f"{program} agent-hook --agent {name}{hooks.options.get(event, hooks.options.get('', ''))} {ending}"
        timeout = (30 if event.lower() in ("sessionend", "stop") else 10) * hooks.ticks_per_second
        hook = {"type": "command", "command": command, "timeout": timeout}
        groups[event] = ({"matcher": matcher} if matcher else {}) | (
            hook if hooks.form == "flat" else {"hooks": [hook]}
        )
    return groups


def _put_plugin(label: str, name: str, text: str | None) -> bool:
    with writer.locked():
        draft = writer.OpenFile(HOOKS[name].file())
        if draft.before and not has_hooks(name):
            raise Failure(f"{draft.path} was not written by stilltrue, so it was not changed")
        change = FileChange(draft.path, draft.before, text.encode() if text else None)
        return writer.apply(label, [change], automatic=True) is not None


def _change(label: str, name: str, of_hooks: Edit, of_servers: Edit) -> bool:
    edits = {HOOKS[name].file(): [of_hooks]}
    if servers := PROFILES[name].servers:
        edits.setdefault(servers.file(), []).append(of_servers)
    with writer.locked():
        is_changed = False
        for path in (path for path in edits if label == LABEL or SERVER in textfile.read_or_empty(path)):
            record = writer.apply(label, [_edited(path, name, edits[path], label != LABEL)], automatic=True)
            is_changed |= record is not None
            if record and path != HOOKS[name].file():  # it can hold credentials, and `agents uninstall` is its undo
                journal.discard(record)
    return is_changed


def _edited(path: str, name: str, edits: list[Edit], is_removal: bool) -> FileChange:
    draft, is_toml = writer.OpenFile(path), path.endswith(".toml")
    text = draft.splice.text.plain()
    try:
        parse = structured.toml if is_toml else jsonc.loads if HOOKS[name].has_comments else json.loads
        settings = parse(text if is_toml or text.strip() else "{}")
    except (ValueError, RecursionError) as error:
        kind = "TOML" if is_toml else "JSON"
        raise Failure(f"{draft.path} is not valid {kind} ({error}), so it was not changed") from None
    _require_shape(draft.path, settings, name)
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


def _require_shape(path: str, settings: Any, name: str) -> None:
    servers = PROFILES[name].servers
    for key in ("hooks", *([servers.key] if servers else ())):
        table = settings.get(key, {}) if isinstance(settings, dict) else None
        events = HOOKS[name].events if key == "hooks" else ()
        if not isinstance(table, dict) or not all(isinstance(table.get(event, []), list) for event in events):
            raise Failure(f"`{key}` in {path} does not have the expected shape, so it was not changed")


def _original(draft: writer.OpenFile, settings: Settings) -> FileChange | None:
    """Returns the bytes from before the install, if the user has changed nothing since."""
    records = (record for record in undo.undoable() if record.label == LABEL and record.files[0][0] == draft.path)
    for change in (record.changes()[0] for record in records):
        earlier = jsonc.loads(textfile.decode(change.before or b"").plain())
        kept = {key: value for key, value in earlier.items() if value or key not in _EMPTIED}
        if kept | {"version": 1} == settings | {"version": 1} and change.after == draft.before:
            return FileChange(draft.path, draft.before, change.before)
    return None


def _drop_empty(table: Settings, key: str) -> None:
    if not table[key]:
        del table[key]


def _without_ours(groups: Any) -> Any:
    if not isinstance(groups, list):
        return groups
    kept = []
    for group in (group for group in groups if not is_our_hook(group)):
        hooks = group.get("hooks") if isinstance(group, dict) else None
        if not isinstance(hooks, list) or not any(map(is_our_hook, hooks)):
            kept.append(group)
        elif others := [hook for hook in hooks if not is_our_hook(hook)]:
            kept.append({**group, "hooks": others})
    return kept
