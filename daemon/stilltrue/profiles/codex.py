"""Codex. `AGENTS.md` counts as its file, although most agents load it."""

import json
import os
import re
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from stilltrue import homes
from stilltrue.profiles.common import agent_settings, imports
from stilltrue.profiles.common.entry import Entry, Loss, headings_from, listed
from stilltrue.profiles.common.profile import (
    Dialect,
    Hooks,
    Loading,
    Location,
    Message,
    Outcome,
    Place,
    Profile,
    Servers,
    file_at,
    text_of,
)
from stilltrue.profiles.common.tree import Tree
from stilltrue.text import json_rows, textfile
from stilltrue.text.patterns import lazy

TRUST = "start `codex` in a terminal and trust them, when it asks or under /hooks"
_BUDGET = 32 * 1024
_NAMES = ("AGENTS.override.md", "AGENTS.md")
_IMPORTS = imports.Rules("codex", "Codex", None)
_HEADER = lazy(
    r"(?:(?:Chunk ID|Wall time).*\n)*(?:Exit code:|Process exited with code) (-?\d+)\n"
    r"(?:(?:Wall time|Original token|Total output).*\n)*Output:\n"
)
_WAITS = 10  # of 30 ms each, for Codex to write its transcript
_TAIL_BYTES = 2 * 1024 * 1024


class Settings(NamedTuple):
    budget: int
    fallbacks: tuple[str, ...]
    is_distrusted: bool


def _user_level() -> Iterator[Place]:
    yield from (file_at(homes.codex(name), "codex") for name in reversed(_NAMES))
    yield from (file_at(homes.codex("memories", name), "codex", "notes") for name in ("memory_summary.md", "MEMORY.md"))


def _rule_file() -> str:
    override, usual = map(homes.codex, _NAMES)
    return override if textfile.read_or_empty(override).strip() else usual


def _settings_files(root: str) -> list[str]:
    return [homes.codex("config.toml"), *([f"{root}/.codex/config.toml"] if root else [])]


def _fallbacks(root: str) -> list[str]:
    """Returns the names of the files that it loads in a folder that has no AGENTS.md."""
    return agent_settings.names(agent_settings.latest(_settings_files(root), "project_doc_fallback_filenames"))


def _settings(root: str, main: str) -> Settings:
    budget = agent_settings.latest(_settings_files(root), "project_doc_max_bytes")
    trust = agent_settings.value(homes.codex("config.toml"), "projects", main, "trust_level")
    limit = budget if type(budget) is int and budget >= 0 else _BUDGET
    return Settings(limit, tuple(_fallbacks(root)), trust == "untrusted")


def _at_start(tree: Tree, settings: Settings, folder: str) -> Iterator[Entry]:
    yield from [Entry(path) for path in map(homes.codex, _NAMES) if tree.text(path).strip()][:1]
    room, before = settings.budget, list[str]()
    names = (*_NAMES, *settings.fallbacks)
    chosen = [[path for name in names if tree.has(path := f"{one}/{name}")] for one in tree.down_to(folder)]
    loaded = {os.path.realpath(paths[0]) for paths in chosen if paths}
    for first, *others in filter(None, chosen):
        if settings.is_distrusted or not settings.budget:
            yield Entry(first, "hidden", "your settings exclude it")
            continue
        data = tree.data(first) or b""
        yield _cut(tree, settings.budget, first, room, before) if len(data.rstrip()) > room else Entry(first)
        if data.strip():
            room, before = max(0, room - len(data)), [*before, first]
        yield from imports.with_imports(tree, _IMPORTS, first, tree.root or "/", loaded)
        for path in others:
            message = f"{tree.name(first)} is empty, and hides {tree.name(path)} from Codex; delete it"
            loss = Loss(path, 1, "codex hidden", message, [first]) if not data.strip() and path == others[0] else None
            yield Entry(path, "hidden", f"{tree.name(first)} takes its place", loss=loss)


def _cut(tree: Tree, budget: int, path: str, room: int, before: list[str]) -> Entry:
    line = (tree.data(path) or b"")[:room].count(b"\n") + 1
    limit = f"Codex loads only {budget:,} bytes of instructions"
    limit += f", and {listed(list(map(tree.name, before)))} took {budget - room:,} of them" * bool(before)
    headings = headings_from(tree.text(path), line)
    lost = f"is lost from line {line} on{f', with {listed(headings)}' * bool(headings)}" if room else "is lost whole"
    message = f"{limit}, so {tree.name(path)} {lost}; shorten it, or raise project_doc_max_bytes"
    cause = "" if room else f"{limit}, so those in deeper folders are lost"
    loss = Loss(path, line, "codex cut", message, before, cause=cause)
    return Entry(path, "cut" if room else "hidden", limit, line if room else None, loss)


def _outcome(message: Message) -> Outcome | None:
    """Reads a command's exit status from the transcript, because the hook receives only its output."""
    if not isinstance(output := message.get("tool_response"), str):
        return None
    call, path = text_of(message.get("tool_use_id")), text_of(message.get("transcript_path"))
    for _ in range(_WAITS) if call and os.path.isfile(path) else ():
        if item := _completed_item(path, call):
            return Outcome(bool(item["exit_code"]) if isinstance(item.get("exit_code"), int) else None, output)
        time.sleep(0.03)
    header = _HEADER.match(output)  # as earlier versions send it
    return Outcome(bool(int(header[1])), output[header.end() :]) if header else Outcome(None, output)


def _completed_item(path: str, call: str) -> dict[str, Any] | None:
    lines = (line for line in json_rows.end_of(path, _TAIL_BYTES)[0].split(b"\n") if b'"item_completed"' in line)
    wanted = (line for line in lines if call.encode(errors="replace") in line)
    items = (json_rows.inner(json_rows.parsed(line), "payload", "item") for line in wanted)
    return next((item for item in items if item.get("id") == call), None)


def is_trusted(event: str, number: int, at: int, group: dict[str, Any]) -> bool:
    """Returns True if the user trusted the hook. Codex stores a digest of each, keyed by its position in the file."""
    import hashlib

    name, path = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower(), homes.codex("hooks.json")
    seen = {**group, "event_name": name, "hooks": [{"async": False, "timeout": 600, **group["hooks"][at]}]}
    digest = hashlib.sha256(json.dumps(seen, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode())
    keys = (f"{file}:{name}:{number}:{at}" for file in (path, os.path.realpath(path)))
    states = (agent_settings.value(homes.codex("config.toml"), "hooks", "state", key, "trusted_hash") for key in keys)
    return f"sha256:{digest.hexdigest()}" in states


PROFILE = Profile(
    "codex",
    "Codex",
    homes.codex,
    (
        Location(".agents/skills/**/*.md", "codex", "procedure"),
        Location(".codex/skills/**/*.md", "codex", "procedure"),
        Location("AGENTS.md", "codex", imports=True),
        Location("AGENTS.override.md", "codex"),
    ),
    user_level=_user_level,
    named=_fallbacks,
    settings_files=_settings_files,
    rule_file=_rule_file,
    loading=Loading(_at_start, _settings, skills=(".agents/skills", ".codex/skills"), skill_needs=("description",)),
    dialect=Dialect(outcome=_outcome, cap=(9_600, "utf-8")),
    hooks=Hooks(
        lambda: homes.codex("hooks.json"),
        {"SessionStart": "", "UserPromptSubmit": "", "PreToolUse": "Bash", "PostToolUse": "Bash", "Stop": ""},
    ),
    servers=Servers(lambda: homes.codex("config.toml"), "mcp_servers"),
)
