"""The log entries of every workspace, grouped by the lesson that they teach."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import NamedTuple

from stilltrue.errors import Failure
from stilltrue.git import layout
from stilltrue.language import likeness
from stilltrue.ledger import Ledger
from stilltrue.model import USER_LEVEL, Memory, Workspace
from stilltrue.notes import dates, logs


class LoggedLesson(NamedTuple):
    """One readable log entry."""

    workspace: Workspace
    memory: Memory
    entry: logs.LogEntry
    repository: str  # the same for clones and worktrees

    @property
    def log(self) -> str:
        return os.path.basename(self.memory.file)

    @property
    def path(self) -> str:
        return os.path.join(self.workspace.path, self.memory.file)

    @property
    def text(self) -> str:
        return " ".join(self.entry.get("content").split())

    @property
    def is_user_level(self) -> bool:
        return self.workspace.path == USER_LEVEL

    @property
    def is_captured(self) -> bool:
        """True if an agent's hook wrote it."""
        return re.match(r"\w+ session ", self.entry.get("source")) is not None

    def tasks(self) -> set[tuple[str, str]]:
        """Returns the entry's Source, and each later task that a repeat added under See Also."""
        later = (item for item in self.entry.listed("see_also") if item.startswith("task:"))
        return {(self.repository, " ".join(name.lower().split())) for name in (self.entry.get("source"), *later)}

    def days(self) -> list[date]:
        linked = (
            dates.iso_or_none(item) for item in self.entry.listed("see_also") if re.match(r"[A-Za-z]+-\d{8}-", item)
        )
        return [day for day in (self.entry.first_seen, self.entry.last_seen) if day] + [
            date.fromisoformat(day) for day in linked if day
        ]


def repository_of(root: str) -> str:
    try:
        repository = layout.of(root) if root != USER_LEVEL else None
    except Failure:
        return root
    return repository.identity() if repository else root


def logged(ledger: Ledger, workspaces: Iterable[Workspace]) -> Iterator[LoggedLesson]:
    """Yields every log entry. A log that several worktrees share outside their trees is read once."""
    seen: set[tuple[str, int]] = set()
    for workspace in workspaces:
        memories = ledger.memories.of(workspace, role="log")
        repository = repository_of(workspace.path) if memories else ""
        for memory in memories:
            place = (os.path.join(workspace.path, memory.file), memory.line)
            for entry in logs.entries(memory.text)[:1] if place not in seen else ():
                seen.add(place)
                if not entry.complaints:
                    yield LoggedLesson(workspace, memory, entry, repository)


def grouped(ledger: Ledger, found: Iterable[LoggedLesson]) -> list[list[LoggedLesson]]:
    """Groups the entries by lesson. A group starts with its user-level entries, then those that the user typed."""
    typed, answers = ledger.captures.typed(), ledger.captures.pairs()
    by_log: dict[str, dict[object, LoggedLesson]] = {}
    for lesson in sorted(
        found, key=lambda s: (not s.is_user_level, s.entry.status != "promoted", s.entry.id not in typed)
    ):
        if lesson.memory.state != "disabled" and lesson.entry.status != "wont_fix":
            # The same tracked entry in a second clone is not a second occurrence.
            copy = (lesson.repository, lesson.entry.id, lesson.text, lesson.entry.get("source"))
            by_log.setdefault(lesson.log, {}).setdefault(copy, lesson)
    return [group for own in by_log.values() for group in _groups(list(own.values()), answers)]


def _groups(own: Sequence[LoggedLesson], answers: dict[frozenset[str], bool]) -> list[list[LoggedLesson]]:
    gists = [likeness.gist(lesson.text) for lesson in own]
    keys = [lesson.entry.get("pattern_key").strip("` ").lower() for lesson in own]
    groups = likeness.groups(gists, keys)
    having = {likeness.key(own[at].text): at for at in range(len(own))} if answers else {}
    for pair in (pair for pair, is_same in answers.items() if is_same and pair <= having.keys()):
        first, *others = (group for group in groups if any(having[key] in group for key in pair))
        for other in others:
            if not any(likeness.contradicts(gists[a], gists[b]) for a in first[:10] for b in other[:10]):
                first[:] = sorted(first + other)
                groups.remove(other)
    return [[own[at] for at in group] for group in groups]
