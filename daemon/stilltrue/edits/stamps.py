"""Writes provenance into a memory file, so that it travels with git."""

import os
import re
from collections.abc import Sequence
from itertools import accumulate

from stilltrue import front_matter
from stilltrue.edits import meaning
from stilltrue.model import Memory
from stilltrue.notes import comments, syntax
from stilltrue.notes.log_writing import Log
from stilltrue.system import clock
from stilltrue.text.splice import Edit, Splice

_OWN_LINE = 0  # as an edit's column: its text goes on a new line below
_CONTAINERS = re.compile(r"(?: {0,3}(?:> ?|(?:[-*+]|\d+[.)]) {1,4}))*")
_TAKE_A_COMMENT = ("paragraph_open", "tr_open", "heading_open", "html_block")


def is_wanted(memory: Memory) -> bool:
    """Returns True if a memory should get a stamp. Prose with nothing to check gets none, to save context."""
    if memory.source is None or memory.state == "disabled" or memory.kind in ("condition", "heading"):
        return False
    return memory.kind in ("entry", "workflow") or bool(memory.paths or memory.confirmed_at)


def stamp(splice: Splice, memories: Sequence[Memory]) -> None:
    """Writes the provenance of one Markdown file's memories into it."""
    wanted = [(memory, _values(memory)) for memory in memories if is_wanted(memory)]
    if memories[0].role == "log":
        log = Log(os.path.basename(memories[0].file), splice)
        entries = {entry.line: entry for entry in log.entries if not entry.complaints}
        for memory, values in wanted:
            for key, value in values.items() if memory.line in entries else ():
                log.set(entries[memory.line], key, value)
    elif memories[0].role == "workflow":
        for _, values in wanted:
            _in_front_matter(splice, values)
    elif wanted:
        prose = _prose_lines(splice)
        edits = [_comment(splice, memory, values, memory.end_line in prose) for memory, values in wanted]
        _apply(splice, _invisible(splice, edits, syntax.rendered(splice.lines())))


def _values(memory: Memory) -> dict[str, str]:
    verified = {"verified": clock.day(memory.verified_at).isoformat()} if memory.verified_at else {}
    return {"source_commit": memory.source.id if memory.source else "", **verified}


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


def _prose_lines(splice: Splice) -> set[int]:
    """Returns the lines at whose end a comment is only a comment. Code and link definitions are not among them."""
    lines = splice.lines()
    front = front_matter.read(lines).end_line
    tokens = syntax.viewer().parse("\n".join([""] * front + lines[front:]))
    return {number + 1 for one in tokens if one.type in _TAKE_A_COMMENT and one.map for number in range(*one.map)}


def _comment(splice: Splice, memory: Memory, values: dict[str, str], ends_in_prose: bool) -> Edit:
    verified = f" verified={values['verified']}" if "verified" in values else ""
    comment = f"<!-- stilltrue: source={values['source_commit']}{verified}{_reading(memory)} -->"
    is_below = bool(comments.STAMP.fullmatch(splice.line(memory.end_line + 1).lstrip(" \t>").rstrip()))
    for number in range(memory.line, memory.end_line + 1 + is_below):
        if old := comments.STAMP.search(splice.line(number)):
            return Edit(number, old.end() - len(old[0].lstrip()) + 1, old[0].lstrip(), comment)
    if not ends_in_prose:
        margin = found[0] if (found := _CONTAINERS.match(splice.line(memory.line))) else ""
        return Edit(memory.end_line, _OWN_LINE, "", re.sub("[^>]", " ", margin) + comment)
    last = splice.line(memory.end_line).rstrip()
    kept = re.sub(r"\s*(?<!\\)\|$", "", last) if memory.kind == "row" or last.lstrip().startswith("|") else last
    return Edit(memory.end_line, len(kept) + 1, "", " " + comment)


def _reading(memory: Memory) -> str:
    """Formats a reading for a stamp. It is informational, since another clone cannot watch it without its evidence."""
    if not (memory.is_confirmed and memory.read):
        return ""
    paths = [path for path in memory.paths if re.fullmatch(r"[^\s<>|,]+", path) and "--" not in path]
    fitting = [path for path, end in zip(paths, accumulate(len(one) + 1 for one in paths), strict=True) if end <= 80]
    return f" paths={','.join(fitting)}" * bool(fitting) + f" read on {clock.day(memory.read.at)}"


def _invisible(splice: Splice, edits: list[Edit], rendered: str) -> list[Edit]:
    """Returns the edits that leave the file's rendering unchanged. A stamp in an open fence, for example, does not."""
    _apply(trial := Splice(splice.text), edits)
    after = trial.applied()
    if syntax.rendered(after.lines()) == rendered and not meaning.harm("notes.md", trial, after):
        return edits
    halves = (edits[: len(edits) // 2], edits[len(edits) // 2 :]) if edits[1:] else ()
    return [edit for half in halves for edit in _invisible(splice, half, rendered)]


def _apply(splice: Splice, edits: Sequence[Edit]) -> None:
    for edit in edits:
        splice.insert_after(edit.line, edit.new) if edit.column == _OWN_LINE else splice.replace(edit)
