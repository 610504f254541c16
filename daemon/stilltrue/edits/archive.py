"""Moves memories, whole and with their provenance, out of the file that an agent loads."""

import os
from collections.abc import Sequence

from stilltrue import clock, places
from stilltrue.edits.journal import FileChange
from stilltrue.edits.writer import OpenFile
from stilltrue.model import Memory


def destination(memory: Memory, now: float) -> str:
    path = os.path.join(memory.workspace, memory.file)
    if memory.role == "log":
        return f"{path.removesuffix('.md')}-archive-{clock.day(now)}.md"
    # Beside a rule file, the agent would load the archive too.
    folder = (
        places.data("archive")
        if os.path.isabs(memory.file)
        else os.path.join(memory.workspace, ".stilltrue", "archive")
    )
    return os.path.join(folder, f"{clock.day(now)}.md")


def move(source: OpenFile, memories: Sequence[Memory], now: float) -> list[FileChange]:
    """Returns the changes that move memories to the archive.

    `memories` are of the one file `source`. The archive comes first, so that a kill cannot lose one.
    """
    target, splice = OpenFile(destination(memories[0], now), memories[0].workspace), source.splice
    for memory in memories:
        first, last = (1, len(splice)) if memory.kind == "workflow" else (memory.line, memory.end_line)
        text = "\n".join(splice.line(number) for number in range(first, last + 1))
        if memory.kind == "entry" and splice.line(first).startswith("#"):
            rule = next((n for n in range(last + 1, last + 4) if splice.line(n).strip()), last)
            last, text = (rule, f"{text}\n\n---") if splice.line(rule).strip() == "---" else (last, text)
        target.splice.append(f"<!-- {_provenance(memory, now)} -->\n{text}")
        spare_gap = not splice.line(last + 1).strip() and not splice.line(first - 1).strip()
        splice.delete(first, last + spare_gap)
    emptied = source.change()._replace(after=None) if memories[0].kind == "workflow" else source.change()
    return [target.change(), emptied]


def _provenance(memory: Memory, now: float) -> str:
    facts = {
        "archived": clock.day(now),
        "id": memory.id,
        "from": f"{places.short(memory.file)}:{memory.line}",
        "source_commit": memory.source and memory.source.id,
        "verified": memory.verified_at and clock.day(memory.verified_at),
        "verified_commit": memory.verified_commit,
        "paths": ",".join(memory.paths),
    }
    return " ".join(f"{key}={value}" for key, value in facts.items() if value).replace("-->", "-- >")
