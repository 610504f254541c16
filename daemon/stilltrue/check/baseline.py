"""A team's baseline: the known findings that it will fix later, and its false alarms.

An entry has no id and no line number, because those differ between clones and change with every edit.
"""

import json
import os
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

from stilltrue.errors import Unreadable
from stilltrue.model import BASELINE, Finding, Problem
from stilltrue.notes.comments import squash
from stilltrue.system import pathnames
from stilltrue.system.digests import digest_of
from stilltrue.system.spelling import composed
from stilltrue.text import textfile

KNOWN, FALSE_ALARM = "known", "false-alarm"
_MAX_BYTES = 32 * 1024 * 1024


class Entry(NamedTuple):
    """One line of the file. This is a stored format: add keys, and never change one."""

    file: str
    kind: str
    text: str
    state: str
    line_digest: str = ""  # tells apart the places where a file has the same words
    nth: int = 1  # tells apart entries that are otherwise the same, since a merge may repeat a line
    missing: tuple[str, ...] = ()  # what a list lacked

    def dumped(self) -> str:
        own = {key: value for key, value in self._asdict().items() if value != self._field_defaults.get(key)}
        return json.dumps(own, ensure_ascii=not f"{self.file}{self.text}{''.join(self.missing)}".isprintable())


def entry_for(finding: Finding, state: str) -> Entry:
    digest = "" if finding.kind == "loading" else digest_of(squash(finding.excerpt))
    return Entry(finding.file, *_subject(finding), state, digest, missing=tuple(finding.missing))


class Baseline:
    def __init__(self, entries: Iterable[Entry] = (), problems: Sequence[Problem] = ()) -> None:
        self.entries, self.problems = sorted(set(entries)), problems
        self._by_subject: dict[tuple[str, ...], list[Entry]] = {}
        for entry in self.entries:
            self._by_subject.setdefault((entry.state, entry.kind, composed(entry.text)), []).append(entry)

    def known(self, findings: Sequence[Finding], files: Collection[str]) -> dict[str, Entry]:
        """Returns the entry of each known finding, by its id. An entry covers one finding, so a further one is new.

        `files` are the names of the workspace's memory files.
        """
        found: dict[str, Entry] = {}
        taken: set[Entry] = set()
        for is_exact in (True, False):
            for finding in (one for one in findings if one.id not in found) if self.entries else ():
                free = [one for one in self._fitting(KNOWN, finding, files) if one not in taken]
                if free and is_exact:
                    digest = entry_for(finding, KNOWN).line_digest
                    free = [one for one in free if one.line_digest == digest]
                if free:
                    taken.add(found.setdefault(finding.id, free[0]))
        return found

    def false_alarm(self, finding: Finding, files: Collection[str], lines: Callable[[], Iterable[str]]) -> Entry | None:
        """Returns the false alarm that covers a finding.

        An entry matches its own line, or any line with the same words once its own is no longer among `lines`.
        """
        if not (fitting := self._fitting(FALSE_ALARM, finding, files)):
            return None
        digest = entry_for(finding, FALSE_ALARM).line_digest
        if exact := next((one for one in fitting if one.line_digest == digest), None):
            return exact
        present = {digest_of(squash(line)) for line in lines() if finding.text in line}
        return next((one for one in fitting if one.line_digest not in present), None)

    def _fitting(self, state: str, finding: Finding, files: Collection[str]) -> list[Entry]:
        """Returns the entries that could cover a finding.

        An entry whose file was removed matches its line in any file.
        """
        return [
            entry
            for entry in self._by_subject.get((state, *map(composed, _subject(finding))), ())
            if composed(entry.file) == composed(finding.file)
            or (entry.file not in files and entry.line_digest == entry_for(finding, state).line_digest)
            if set(finding.missing) <= set(entry.missing) and not os.path.isabs(finding.file)
        ]


def load(root: str) -> Baseline:
    """Reads the baseline. A file with any error yields no entries, so that it hides no finding."""
    path = os.path.join(root, BASELINE)
    if not root or not os.path.lexists(path):
        return Baseline()
    try:
        if not pathnames.inside(os.path.realpath(path), root):
            raise Unreadable("it is a symbolic link that points outside the workspace")
        lines = textfile.read(path, _MAX_BYTES).split("\n")
        return Baseline(_entry(number, line) for number, line in enumerate(lines, 1) if line.strip())
    except Unreadable as error:
        return Baseline(problems=[Problem(BASELINE, f"it was ignored, because {error}")])


def _subject(finding: Finding) -> tuple[str, str]:
    """Returns the kind and text that identify a finding.

    A `loading` finding's text is omitted, as any edit shifts it.
    """
    return finding.kind, "" if finding.kind == "loading" else finding.text


def _entry(number: int, line: str) -> Entry:
    if line.startswith(("<<<<<<<", "=======", ">>>>>>>", "|||||||")):
        raise Unreadable(f"line {number} is a merge's conflict marker; delete the markers, and keep both sides")
    try:
        row: Any = Entry._field_defaults | json.loads(line)
        entry = Entry._make(row[key] for key in Entry._fields)
        texts = (*entry[:5], *entry.missing)
        if (
            all(isinstance(one, str) for one in texts)
            and type(entry.nth) is int
            and entry.state in (KNOWN, FALSE_ALARM)
        ):
            return entry._replace(missing=tuple(entry.missing))
    except (ValueError, TypeError, KeyError, RecursionError):
        pass
    raise Unreadable(f"line {number} is not an entry; correct or delete that line")
