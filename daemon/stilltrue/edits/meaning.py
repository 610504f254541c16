"""Detects edits that would break a file, or change the meaning of a line that they do not touch."""

import contextlib
from collections.abc import Callable, Sequence

from stilltrue import front_matter
from stilltrue.errors import Unreadable
from stilltrue.notes import logs, structure, syntax
from stilltrue.profiles.common.profile import LOG_NAMES
from stilltrue.text import structured
from stilltrue.text.splice import Splice


def harm(name: str, splice: Splice, after: Splice) -> str:
    """Describes any side effect of the edits in `splice`, or returns an empty string. `after` is the edited text."""
    if splice.text.content == after.text.content or not splice.text.content.strip():
        return ""
    try:
        is_markdown = syntax.is_markdown(name, splice.text.plain())
        if lost := _formats(splice.lines(), is_markdown) - _formats(after.lines(), is_markdown):
            return f"{min(lost)} would no longer be valid"
        if name in LOG_NAMES:
            return _to_entries(splice, after)
        return _to_blocks(splice, after) if is_markdown else ""
    except Unreadable as error:
        return str(error)


def _formats(lines: list[str], is_markdown: bool) -> set[str]:
    """Returns what a program can parse of the text."""
    front, found = front_matter.read(lines or [""]), set[str]()
    parts: list[tuple[str, Callable[[str], object], list[str]]] = []
    if not is_markdown:
        parts += [("its JSON", structured.loose_json, lines), ("its TOML", structured.toml, lines)]
        parts += [("its YAML", structured.yaml, lines)]
    if front.fence == "---":
        parts.append(("its front matter", structured.yaml, lines[: front.end_line - 1]))
    for name, parse, own in parts:
        with contextlib.suppress(ValueError, RecursionError):
            found.update([name] if isinstance(parse("\n".join(own)), dict | list) else ())
    return found


def _to_blocks(splice: Splice, after: Splice) -> str:
    moves, extensions = splice.moves(), splice.extensions()
    new = {number: leaf for leaf in structure.leaves(after.lines()) for number in leaf.lines}
    for leaf in structure.leaves(splice.lines()):
        if not (kept := [number for number in _filled(splice, leaf.lines) if number in moves]):
            continue
        now = new.get(moves[kept[0]])
        if now is None or now.kind != leaf.kind:
            return f"line {kept[0]} would be parsed differently; edit the file yourself"
        own = [number for number in _filled(after, now.lines) if number not in extensions]
        if leaf.kind != "front matter" and own != [moves[number] for number in kept]:
            is_open = leaf.kind == "code" and leaf.lines[-1] == len(splice)
            remedy = "close its fence" if is_open else "edit the file yourself"
            return f"other lines would become part of the block at line {kept[0]}; {remedy}"
        for old_above, new_above in zip(leaf[2:5], now[2:5], strict=True):
            assert isinstance(old_above, tuple)
            if tuple(map(moves.get, old_above)) != new_above:
                return f"line {kept[0]} would move under another heading or parent; edit the file yourself"
    return ""


def _filled(splice: Splice, numbers: Sequence[int]) -> list[int]:
    return [number for number in numbers if splice.line(number).strip()]


def _to_entries(splice: Splice, after: Splice) -> str:
    moves, edited = splice.moves(), splice.edited()
    new = {entry.line: entry for entry in logs.entries(after.text.plain())}
    for entry in (entry for entry in logs.entries(splice.text.plain()) if entry.line in moves):
        now = new.get(moves[entry.line])
        kept = (
            key
            for key, field in entry.fields.items()
            if field.value and edited.isdisjoint(range(field.line, field.end_line + 1))
        )
        # A second field of one name has its line in its key.
        values = {field.value for field in now.fields.values()} if now else set()
        if now is None or any(entry.get(key) not in (values if ":" in key else [now.get(key)]) for key in kept):
            return (
                f"the entry at line {entry.line} would be parsed differently; check it for an unclosed fence or comment"
            )
    return ""
