"""The copies of a log entry: in other checkouts, in archives, and in what was promoted from it.

Equal words alone make no copy. Two repositories can each have an entry that is headed "Build failed".
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from stilltrue.edits import archive, meaning, outline
from stilltrue.language import rules
from stilltrue.model import USER_LEVEL
from stilltrue.notes import log_writing, logs
from stilltrue.notes.logs import LogEntry
from stilltrue.profiles.common.profile import LOG_NAMES
from stilltrue.text.splice import Splice

_RULE = re.compile(r"- (.*) <!-- promoted \S+ from (.*?) ?-->")
_CHANGING = (
    "status",
    "priority",
    "tags",
    "see_also",
    "occurrences",
    "last_seen",
    "source_commit",
    "verified",
    "promoted",
)
_ORIGIN = ("id", "type", "source", "date", "first_seen", "heading date")


class Owner(NamedTuple):
    repository: str  # the same for clones and worktrees
    names: frozenset[str]  # of its checkouts' folders, by which a promoted entry names it


class Held(NamedTuple):
    """An entry in a log or an archive."""

    owner: Owner | None  # None for a folder that no workspace has any more
    log: str
    entry: LogEntry
    lines: range


def key_of(text: str) -> str:
    """Returns the words that a lesson keeps when it is promoted."""
    return log_writing.inert(rules.worded(text) or text).lower()


def log_of(path: str) -> str | None:
    """Returns the name of the log that a file is, or is an archive of."""
    name = re.sub(r"-archive-[\d-]+", "", os.path.basename(path))
    return name if name in LOG_NAMES else None


class Copies:
    def __init__(self, owners: Mapping[str, Owner], targets: Iterable[tuple[str, LogEntry]]) -> None:
        """`owners` has each folder of logs, and `targets` each entry with the path of its log."""
        self._owners = owners
        self.found = [Held(self._owner(path), log_of(path) or "", entry, range(0)) for path, entry in targets]
        self._bodies = {_body(one.entry) for one in self.found}

    def may_be_in(self, text: str) -> bool:
        """Returns False if a file cannot hold a copy, which saves parsing most files."""
        letters = re.sub(r"\W", "", text.lower())
        return any(re.sub(r"\W", "", key_of(one.entry.get("content"))) in letters for one in self.found)

    def follow(self, files: Sequence[tuple[str, Splice]]) -> None:
        """Finds the entries in these files that promotion ties to the known ones."""
        others = [one for path, splice in files for one in self.entries(path, splice)]
        while tied := [
            one for one in others if not self.has(one) and any(self._is_tied(one, own) for own in self.found)
        ]:
            self.found += tied

    def follow_edit(self, path: str, before: Splice, after: Splice) -> None:
        """Takes note of the form that an entry had before an edit, such as a fix within it."""
        old, new = list(self.entries(path, before)), list(self.entries(path, after))
        pairs = zip(old, new, strict=True) if len(old) == len(new) else ()
        self.found += [
            was
            for was, now in pairs
            if self.has(now)
            and not self.has(was)
            and was.entry.id == now.entry.id
            and not any(_is_same(was.entry, one.entry) for one in new)
        ]

    def has(self, held: Held) -> bool:
        return any(
            held.owner in (own.owner, None) and held.log == own.log and _is_same(held.entry, own.entry)
            for own in self.found
        )

    def is_rule(self, line: str) -> bool:
        """Returns True for the line of a rule that was promoted from one of the entries."""
        if not (rule := _RULE.match(line)):
            return False
        same = [one.entry for one in self.found if key_of(one.entry.get("content")) == key_of(rule[1])]
        sources = {item.rpartition("/")[2] for entry in same for item in entry.listed("see_also")}
        return rule[2] in sources or any(
            rule[2] == entry.id and (entry.id or entry.status == "promoted") for entry in same
        )

    def delete(self, path: str, splice: Splice) -> list[tuple[int, str]]:
        """Deletes the copies in one file. Returns the line and the words of each."""
        if not log_of(path):
            lines = [(number, line) for number, line in enumerate(splice.lines(), 1) if self.is_rule(line)]
            outline.delete(splice, (number for number, _ in lines))
            return [(number, line.partition(" <!--")[0]) for number, line in lines]
        own = [one for one in self.entries(path, splice) if self.has(one)]
        outline.delete(splice, (number for one in own for number in one.lines))
        if meaning.harm(os.path.basename(path), splice, splice.applied()):  # its neighbours would run together
            for one in own:
                splice.insert_after(one.lines[-1], "---\n\n")
        return [
            (one.lines[0], " ".join(dict.fromkeys(value for _, value in _fields(one.entry, _ORIGIN)))) for one in own
        ]

    def entries(self, path: str, splice: Splice) -> Iterator[Held]:
        if not (log := log_of(path)):
            return
        owner, lines = self._owner(path), splice.lines()
        if log == os.path.basename(path):
            for entry in logs.entries(splice.text.plain()):
                yield Held(owner, log, entry, archive.entry_lines(splice, entry.line, entry.end_line))
            return
        starts = [number for number, line in enumerate(lines, 1) if line.startswith("<!-- archived=")]
        for start, stop in zip(starts, [*starts[1:], len(lines) + 1], strict=False):
            for entry in logs.entries("\n".join(lines[start : stop - 1]))[:1]:
                yield Held(owner, log, entry, range(start, stop))

    def _owner(self, path: str) -> Owner | None:
        return self._owners.get(os.path.dirname(os.path.realpath(path)))

    def _is_tied(self, other: Held, own: Held) -> bool:
        if other.log != own.log or _says(other.entry) != _says(own.entry):
            return False
        # A promoted entry has only the words. An entry beside it that says more is a lesson of its own.
        return was_promoted_to(own, other) or (was_promoted_to(other, own) and _body(other.entry) in self._bodies)


def was_promoted_to(source: Held, personal: Held) -> bool:
    if not source.owner or not personal.owner or personal.owner.repository != USER_LEVEL:
        return False
    items = (item.partition("/") for item in personal.entry.listed("see_also"))
    named = [rest for project, _, rest in items if project in source.owner.names]
    if source.entry.id:
        return source.entry.id in named
    return source.entry.status == "promoted" and any(name.startswith("line ") for name in named)


def _fields(entry: LogEntry, without: Sequence[str] = ()) -> list[tuple[str, str]]:
    named = ((key.partition(":")[0], " ".join(field.value.split())) for key, field in entry.fields.items())
    return [(key, value) for key, value in named if value and key not in (*_CHANGING, *without)]


def _is_same(one: LogEntry, other: LogEntry) -> bool:
    """Returns True if two entries are the same. One with an ID may have gained a field, such as its fix."""
    ours, theirs = set(_fields(one)), set(_fields(other))
    return one.id == other.id and (ours == theirs or (bool(one.id) and (ours < theirs or theirs < ours)))


def _says(entry: LogEntry) -> tuple[str, str]:
    return key_of(entry.get("content")), key_of(entry.get("fix"))


def _body(entry: LogEntry) -> frozenset[str]:
    return frozenset(key_of(value) for _, value in _fields(entry, _ORIGIN))
