"""What a review points out beside stale memories. Each function gives the items of one section."""

import os
import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from stilltrue import clock, places, textfile
from stilltrue.check import drift
from stilltrue.formats import locations, user_memory
from stilltrue.language import likeness
from stilltrue.ledger import Ledger
from stilltrue.ledger.checks import StoredFile
from stilltrue.model import Memory, Workspace
from stilltrue.terminal import count, gist

UNTOUCHED_DAYS = 90
NOTE_DAYS = 7


class Item(NamedTuple):
    where: str
    text: str


def about(memory: Memory, text: str | None = None) -> Item:
    return Item(
        f"{places.short(os.path.join(memory.workspace, memory.file))}:{memory.line}", text or gist(memory.text, 140)
    )


def recent_notes(ledger: Ledger, workspace: Workspace, now: float) -> Iterator[Item]:
    days = {(clock.day(now) - timedelta(days=back)).isoformat() for back in range(NOTE_DAYS)}
    notes = (
        memory
        for memory in ledger.memories.of(workspace, role="journal")
        if locations.journal_date(memory.file) in days
    )
    return (about(memory) for memory in notes if memory.kind == "section" or memory.agent != "workbuddy")


def rewritten(workspace: Workspace, memories: Sequence[Memory]) -> Iterator[Item]:
    by_id = {memory.id: memory for memory in memories}
    for finding in drift.findings(workspace, memories):
        yield about(by_id[finding.memory], f"{finding.message}. If it still holds: stilltrue verify {finding.memory}")


def duplicates(memories: Sequence[Memory]) -> Iterator[Item]:
    """Finds repeated rules within what one agent loads. The same rule in two agents' files is there on purpose."""
    by_agent: dict[str, list[Memory]] = {}
    for memory in memories:
        if (
            memory.kind in ("bullet", "paragraph")
            and memory.role in ("instructions", "notes")
            and len(memory.text) > 15
        ):
            by_agent.setdefault(memory.agent, []).append(memory)
    for own in by_agent.values():
        for first, *others in likeness.groups([likeness.gist(memory.text) for memory in own]):
            for at in others:
                if own[at].paths == own[first].paths and not own[at].text.rstrip("*").endswith(":"):
                    yield about(
                        own[at], f"repeats {places.short(own[first].file)}:{own[first].line}: {gist(own[at].text, 100)}"
                    )


def untouched(memories: Sequence[Memory], now: float) -> Iterator[Item]:
    for memory in memories:
        age = int(now - max(memory.edited_at, memory.confirmed_at or 0)) // clock.DAY
        if (
            memory.state == "unanchored"
            and memory.role in ("instructions", "notes", "workflow")
            and age >= UNTOUCHED_DAYS
        ):
            yield about(memory, f"{count(age, 'day')}: {gist(memory.text, 100)} (stilltrue verify {memory.id})")


def oversized(files: Sequence[StoredFile]) -> Iterator[Item]:
    for file in files:
        name, text = os.path.basename(file.name), textfile.read_or_empty(file.path)
        size, lines = len(text.encode(errors="replace")), len(text.splitlines())
        if _is_index(file) and (lines > 200 or size > 25_000):
            limit = "Claude Code loads only its first 200 lines or 25 KB"
        elif file.agent == "codex" and name.startswith("AGENTS") and size > 32 * 1024:
            limit = "by default Codex loads only 32 KiB of instructions"
        elif (
            file.agent in ("codewhale", "stilltrue")
            and name.lower() == "memory.md"
            and size > user_memory.MAX_BLOCK_BYTES
        ):
            limit = "user memory is cut at 100 KiB"
        else:
            continue
        yield Item(places.short(file.path), f"{lines:,} lines and {size:,} bytes; {limit}")


def unlinked(files: Sequence[StoredFile]) -> Iterator[Item]:
    for file in files:
        folder, name = os.path.split(file.path)
        if file.agent == "claude" and file.role in ("notes", "journal") and name != "MEMORY.md":
            is_read = any(other.path == f"{folder}/MEMORY.md" for other in files)  # and so not a link to elsewhere
            index = textfile.read_or_empty(f"{folder}/MEMORY.md").replace("%20", " ") if is_read else ""
            if not re.search(rf"(?<![\w-])(?:{re.escape(name)}|\[\[{re.escape(name[:-3])}\]\])", index):
                yield Item(places.short(file.path), "MEMORY.md does not link it, so the agent will not find it")


def _is_index(file: StoredFile) -> bool:
    return file.agent == "claude" and file.role == "notes" and os.path.basename(file.path) == "MEMORY.md"
