"""Archives what a finding is about, and no more: one command of a block, one item of a nested list, or the memory."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from stilltrue.edits import archive, checked, outline, writer
from stilltrue.edits.journal import FileChange
from stilltrue.ledger import Ledger
from stilltrue.mending import marks
from stilltrue.model import Finding, Memory, Workspace
from stilltrue.text.splice import Splice

_ITEM = re.compile(r"[\s>]*(?:[-*+]|\d+[.)])\s")
_INDENT = re.compile(r"[\s│┃├└┣┗─━|]*(?:[`+\\]?--+ )?")
_COMMENT = re.compile(r"\s*(?:#|//)")


class Archiving(NamedTuple):
    changes: list[FileChange]  # the archives first
    sources: list[FileChange]  # those of the memory files among them
    whole: list[Memory]


def plan(ledger: Ledger, workspace: Workspace, findings: Sequence[Finding], now: float) -> Archiving:
    archives: dict[str, writer.OpenFile] = {}
    sources, whole = [], []
    for name, group in groupby(findings, key=lambda finding: finding.file):
        source, pieces = checked.open_file(ledger, workspace, name), list[Memory]()
        for memory_id, own in groupby(group, key=lambda finding: finding.memory):
            memory = marks.current(ledger, workspace.path, memory_id)
            parts = _parts(source.splice, memory, (finding.line for finding in own))
            pieces += parts or [memory]
            whole += [] if parts else [memory]
        path = archive.destination(pieces[0], now)
        target = archives.setdefault(path, writer.OpenFile(path, workspace.path))
        sources.append(archive.take(source, target, pieces, now))
    return Archiving([*(target.unguarded_change() for target in archives.values()), *sources], sources, whole)


def apply(ledger: Ledger, planned: Archiving, now: float) -> str:
    """Carries out the plan, and returns the path of the archive."""
    writer.apply("archive", planned.changes)
    for memory in planned.whole:
        marks.archived(ledger, memory, now, planned.changes[0].path)
    return planned.changes[0].path


def _parts(splice: Splice, memory: Memory, numbers: Iterable[int]) -> list[Memory]:
    """Returns the stretches of a memory that hold these lines, or nothing if that would leave nothing of worth."""
    if memory.kind in ("entry", "workflow"):
        return []
    lines = range(memory.line, memory.end_line + 1)
    fences = [number for number in lines if outline.FENCE.match(splice.line(number))]
    taken = {line for number in numbers for line in _stretch(splice, lines, fences, number)}
    for opening, closing in zip(fences[::2], fences[1::2], strict=False):
        inside = [number for number in range(opening + 1, closing) if splice.line(number).strip()]
        if taken.intersection(inside) and all(n in taken or _COMMENT.match(splice.line(n)) for n in inside):
            taken.update(range(opening, closing + 1))
    if all(number in taken or not splice.line(number).strip() for number in lines):
        return []
    return [memory._replace(line=run[0], end_line=run[-1]) for run in outline.runs(taken)]


def _stretch(splice: Splice, lines: range, fences: Sequence[int], number: int) -> range:
    """Returns the lines of the command, the tree's entry, the list item or the paragraph that this line is in."""
    first = last = number
    if sum(fence < number for fence in fences) % 2:
        while splice.line(first - 1).endswith("\\"):
            first -= 1
        while (
            last + 1 in lines
            and last + 1 not in fences
            and (splice.line(last).endswith("\\") or _is_under(splice, last + 1, first))
        ):
            last += 1
        is_alone = not splice.line(last + 1).strip() or last + 1 in fences or _COMMENT.match(splice.line(last + 1))
        while is_alone and _COMMENT.match(splice.line(first - 1)):  # the comment was about this command only
            first -= 1
        return range(first, last + 1)
    if splice.line(number).lstrip().startswith("|"):
        return range(number, number + 1)
    while first > lines[0] and not _ITEM.match(splice.line(first)) and splice.line(first - 1).strip():
        first -= 1
    while last + 1 in lines and (_is_under(splice, last + 1, first) or _continues(splice.line(last + 1))):
        last += 1
    return lines if first == lines[0] else range(first, last + 1)


def _is_under(splice: Splice, number: int, head: int) -> bool:
    own, above = (len(found[0]) if (found := _INDENT.match(splice.line(at))) else 0 for at in (number, head))
    return own > above and own < len(splice.line(number))


def _continues(line: str) -> bool:
    return bool(line.strip()) and not _ITEM.match(line) and not outline.FENCE.match(line)
