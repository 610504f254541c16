"""Follows the evidence of the memories that a check judges, and makes a finding of one that was read as false."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Executor

from stilltrue.check.provenance.identity import ParsedMemory
from stilltrue.index.dependencies import Dependency
from stilltrue.index.shared import Repository
from stilltrue.index.view import RepositoryView
from stilltrue.judge import table
from stilltrue.ledger import Ledger
from stilltrue.masking import secrets
from stilltrue.model import Finding, Problem, Reading, Workspace
from stilltrue.readings import rows, standing, team_file
from stilltrue.readings.standing import Followed, Readings, Standing
from stilltrue.system import clock
from stilltrue.system.digests import digest_of
from stilltrue.text.splice import Edit
from stilltrue.text.terminal import gist

_MARKER = re.compile(r"[\s>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?")


def known(
    ledger: Ledger, workspace: Workspace, memory_files: Collection[str], now: float
) -> tuple[Readings, list[Problem]]:
    own = [rows.loaded(row.data, row.memory) for row in ledger.readings.of(workspace)]
    shared, problems = team_file.load(workspace.path, memory_files, now)
    return Readings([*own, *shared]), problems


def standings(
    readings: Readings,
    memories: Sequence[ParsedMemory],
    repository: Repository,
    pool: Executor,
    dependencies: dict[str, set[Dependency]],
) -> list[Standing]:
    """Adds what each memory's evidence rests on to `dependencies`."""
    view = RepositoryView(repository)

    def of(parsed: ParsedMemory) -> Standing:
        if read := readings.of(parsed.id, parsed.file, parsed.claim):
            view.begin(dependencies.setdefault(parsed.id, set()), may_search=True)
        return readings.standing(parsed.id, parsed.file, parsed.claim, standing.follow(view, read))

    return repository.answer_each(pool, of, memories)


def findings(root: str, parsed: ParsedMemory, found: Standing) -> Iterator[Finding]:
    for one in found.followed:
        if one.reading.verdict == "false" and one.holds:
            yield _finding(root, parsed, one)


def _finding(root: str, parsed: ParsedMemory, followed: Followed) -> Finding:
    (line, text), reading, row = followed.part, followed.reading, table.READ_AS_FALSE
    excerpt, place = text.partition("\n")[0], followed.traces[0].path
    said, right = _unmarked(text), _unmarked(reading.correction)
    column = len(text) - len(said) + 1
    edit = _edit(line, text, text[: column - 1] + right) if right and secrets.MASK not in right else None
    assert row.rank
    return Finding(
        digest_of(parsed.id, "reading", reading.words),
        *(root, parsed.id, parsed.file.name, line, column, excerpt[column - 1 :].rstrip()),
        *("reading", "outdated", row.rank, _message(reading, place), excerpt),
        suggestions=[right] if edit else [],
        choices=[(edit,)] if edit else [],
        subject=(place, ""),
        reason=row.name,
    )


def _message(reading: Reading, place: str) -> str:
    who = f"{gist(reading.reader, 40) or 'an agent'}{', in another clone,' * reading.is_foreign}"
    why = f": {gist(reading.why or reading.correction, 300)}" if reading.why or reading.correction else ""
    return f"{who} read this as false on {clock.day(reading.at)}{why}" + f" (see {place})" * bool(place)


def _unmarked(text: str) -> str:
    return _MARKER.sub("", text, count=1)


def _edit(line: int, old: str, new: str) -> Edit | None:
    """Returns the edit that puts in the words that differ, if they stand on one line."""
    before, after = (list(re.finditer(r"\S+", text)) for text in (old, new))
    words = [[found[0] for found in side] for side in (before, after)]
    if words[0] == words[1] or not all(words):
        return None
    # At least one word of each side is in the edit, so that it neither leaves nor lacks a space.
    most = min(map(len, words)) - 1
    head = min(most, len(os.path.commonprefix(words)))  # noqa: RUF071 (these are lists)
    tail = min(most - head, len(os.path.commonprefix([side[::-1] for side in words])))  # noqa: RUF071
    start, end = before[head].start(), before[-1 - tail].end()
    if "\n" in old[start:end]:
        return None
    written = " ".join(new[after[head].start() : after[-1 - tail].end()].splitlines())
    return Edit(line + old.count("\n", 0, start), start - old.rfind("\n", 0, start), old[start:end], written)
