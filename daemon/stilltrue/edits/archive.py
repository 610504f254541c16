"""Moves memories, whole and with their provenance, out of the file that an agent loads."""

import os
from collections.abc import Sequence
from itertools import chain, islice

from stilltrue import homes
from stilltrue.edits import outline
from stilltrue.edits.journal import FileChange
from stilltrue.edits.writer import OpenFile
from stilltrue.model import Memory
from stilltrue.system import clock, pathnames
from stilltrue.text.splice import Splice


def destination(memory: Memory, now: float) -> str:
    path = os.path.join(memory.workspace, memory.file)
    if memory.role == "log":
        return f"{path.removesuffix('.md')}-archive-{clock.day(now)}.md"
    # Beside a rule file, the agent would load the archive too.
    folder = (
        homes.data("archive") if os.path.isabs(memory.file) else os.path.join(memory.workspace, ".stilltrue", "archive")
    )
    return os.path.join(folder, f"{clock.day(now)}.md")


def move(source: OpenFile, memories: Sequence[Memory], now: float) -> list[FileChange]:
    """Returns the changes that move memories to the archive.

    `memories` are of the one file `source`. The archive comes first, so that a kill cannot lose one.
    """
    target = OpenFile(destination(memories[0], now), memories[0].workspace)
    emptied = take(source, target, memories, now)
    return [target.unguarded_change(), emptied]


def take(source: OpenFile, target: OpenFile, memories: Sequence[Memory], now: float) -> FileChange:
    """Adds the memories' lines to the archive `target`, and returns the change that takes them out of `source`."""
    splice = source.splice
    stretches = [_lines(splice, memory) for memory in memories]
    taken = {number for lines in stretches for number in lines}
    for memory, lines in zip(memories, stretches, strict=True):
        frame = outline.emptied(splice, taken, lines[0]) if memory.role != "log" else range(0)
        text = "\n".join(map(splice.line, (*frame, *lines)))
        target.splice.append(f"<!-- {_provenance(memory, now)} -->\n{text}")
        taken.update(frame)
    if memories[0].kind == "workflow":
        return FileChange(source.path, source.before, None)
    outline.delete(splice, taken)
    return source.change()


def entry_lines(splice: Splice, first: int, last: int) -> range:
    """Returns the lines of a log entry. One under a heading takes the rule that ends it."""
    rule, following = islice(chain((n for n in range(last + 1, len(splice) + 1) if splice.line(n).strip()), (0, 0)), 2)
    # Unless a heading comes next, the rule is also what ends the entry before this one.
    is_own = splice.line(rule).strip() == "---" and (not following or splice.line(following).startswith("#"))
    return range(first, (rule if is_own and splice.line(first).startswith("#") else last) + 1)


def _lines(splice: Splice, memory: Memory) -> range:
    if memory.kind == "entry":
        return entry_lines(splice, memory.line, memory.end_line)
    return range(1, len(splice) + 1) if memory.kind == "workflow" else range(memory.line, memory.end_line + 1)


def _provenance(memory: Memory, now: float) -> str:
    facts = {
        "archived": clock.day(now),
        "id": memory.id,
        "from": f"{pathnames.short(memory.file)}:{memory.line}",
        "source_commit": memory.source and memory.source.id,
        "verified": memory.verified_at and clock.day(memory.verified_at),
        "verified_commit": memory.verified_commit,
        "paths": ",".join(memory.paths),
    }
    return " ".join(f"{key}={value}" for key, value in facts.items() if value).replace("-->", "-- >")
