"""Writes provenance into a memory file, so that it travels with git."""

import os
import re
from collections.abc import Sequence

from stilltrue import clock
from stilltrue.formats import comments, front_matter
from stilltrue.formats.log_writing import Log
from stilltrue.model import Edit, Memory
from stilltrue.splice import Splice


def stamp(splice: Splice, memories: Sequence[Memory]) -> None:
    """Writes the memories' provenance into their file.

    `memories` are those of one file. Prose with nothing to check gets no stamp: agents pay for every word.
    """
    log = Log(os.path.basename(memories[0].file), splice) if memories[0].role == "log" else None
    entries = {entry.line: entry for entry in log.entries if not entry.complaints} if log else {}
    for memory in memories:
        if memory.source is None or memory.state == "disabled":
            continue
        values = {"source_commit": memory.source.id}
        if memory.verified_at:
            values["verified"] = clock.day(memory.verified_at).isoformat()
        if log and memory.line in entries:
            for key, value in values.items():
                log.set(entries[memory.line], key, value)
        elif memory.kind == "workflow":
            _in_front_matter(splice, values)
        elif memory.kind not in ("entry", "condition", "heading") and (memory.paths or memory.confirmed_at):
            _in_comment(splice, memory, values)


def _in_front_matter(splice: Splice, values: dict[str, str]) -> None:
    front = front_matter.read(splice.text.plain().split("\n"))
    sign = ": " if front.fence == "---" else " = "
    new = []
    for key, value in values.items():
        written = f'"{value}"' if key == "source_commit" else value
        pattern = re.compile(rf"({key}\s*[=:]\s*)(\"[^\"]*\"|'[^']*'|[^\s#]*)", re.IGNORECASE)
        found = next(((n, hit) for n in range(1, front.end_line) if (hit := pattern.match(splice.line(n)))), None)
        if found:
            splice.replace(Edit(found[0], found[1].end(1) + 1, found[1][2], written))
        else:
            new.append(f"{key}{sign}{written}")
    if new and front.fence:
        tables = (number for number in range(1, front.end_line) if re.match(r"\[[\w.]+\]", splice.line(number)))
        splice.insert_after(next(tables, front.end_line) - 1, "\n".join(new))
    elif new:
        splice.insert_after(0, "\n".join(["+++", *new, "+++"]))


def _in_comment(splice: Splice, memory: Memory, values: dict[str, str]) -> None:
    verified = f" verified={values['verified']}" if "verified" in values else ""
    comment = f"<!-- stilltrue: source={values['source_commit']}{verified} -->"
    own_line = memory.kind == "code" or splice.line(memory.end_line).lstrip(" \t>").startswith(("```", "~~~"))
    for number in range(memory.line, memory.end_line + 1 + own_line):
        if old := comments.STAMP.search(splice.line(number)):
            splice.replace(Edit(number, old.end() - len(old[0].lstrip()) + 1, old[0].lstrip(), comment))
            return
    last = splice.line(memory.end_line)
    if sum(bool(re.match(r"[\s>]*(?:[-*+] )?(?:```|~~~)", line)) for line in memory.text.split("\n")) % 2:
        return  # an unclosed fence would show the comment as code
    if own_line:
        indent = "" if memory.kind == "code" else last[: len(last) - len(last.lstrip(" \t>"))]
        splice.insert_after(memory.end_line, indent + comment)
    else:
        kept = last.rstrip().removesuffix("|").rstrip() if memory.kind == "row" else last.rstrip()
        splice.replace(Edit(memory.end_line, len(kept) + 1, "", " " + comment))
