"""Writes a list's missing items in its own form, order and alignment."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from stilltrue.judge.kinds.lists.source import Member, Source
from stilltrue.judge.kinds.path.successors import stem
from stilltrue.model import Shape
from stilltrue.notes.terms import drawn_trees
from stilltrue.notes.terms.mention import Word
from stilltrue.text.patterns import lazy
from stilltrue.text.splice import Edit
from stilltrue.text.terminal import width

_CLOSERS = lazy(r"(?:[^`\]\n]*`(?!\w))?[*_]*(?:\]\([^)]*\)|(?:#[\w-]*)?\))?[*_]*")
_SEPARATOR = lazy(r"(\s+)((?:#|//|←|<-|→|[-–—─]+) +)|()([:：]\**\s*)|(\s\s+)()")
_MARKER = lazy(r"[\s>]*(?:[-*+]|(\d+)[.)]) ")


class Offer(NamedTuple):
    text: str  # the new lines, or the new spans of a sentence
    edits: tuple[Edit, ...]


class _Row(NamedTuple):
    item: Word
    member: Member


def offer(
    file: str, lines: Sequence[str], shape: Shape, source: Source, missing: Sequence[Member], said: Sequence[str]
) -> Offer:
    """Returns the edit that adds the missing members. `said` has a description for each, which may be empty."""
    now = source.members(None)
    rows = sorted((_Row(item, now[name]) for name, item in source.listed.items()), key=lambda row: row.item[1:])
    if shape == "sentence":
        return _in_sentence(lines, rows, missing)
    added: dict[int, list[str]] = {}  # by the line after which they go
    for member, description in zip(missing, said, strict=True):
        alike = [row for row in rows if row.member.sort == member.sort]
        described = (row for row in alike if _SEPARATOR.search(lines[row.item.line - 1], row.item.column))
        model = next(described, alike[-1])
        is_numbered = (marker := _MARKER.match(lines[model.item.line - 1])) and marker[1]
        following = None if is_numbered else _following(rows, member) or _following(alike, member)
        after = following.item.line - 1 if following else _end(lines, (alike if shape == "tree" else rows)[-1], shape)
        own, others = lines[model.item.line - 1], [lines[row.item.line - 1] for row in rows]
        write = _table_row if shape == "rows" and own.lstrip().startswith("|") else _row
        row = write(own, others, model, member, description)
        if is_numbered and (last := _MARKER.match(lines[rows[-1].item.line - 1])) and last[1]:
            row = row.replace(is_numbered, str(int(last[1]) + 1 + len(added.get(after, ()))), 1)
        added.setdefault(after, []).append(row)
    edits = _rejoined(lines, rows, added) if shape == "tree" else []
    edits += (Edit(after, 1, "", "\n".join(own), file) for after, own in added.items())
    return Offer("\n".join(row for after in sorted(added) for row in added[after]), tuple(edits))


def _following(rows: Sequence[_Row], member: Member) -> _Row | None:
    """Returns the row before which the member goes, if the rows are in alphabetical order."""
    words = [row.member.word.lower() for row in rows]
    later = (row for row, word in zip(rows, words, strict=True) if word > member.word.lower())
    return next(later, None) if words == sorted(words) and words[1:] else None


def _end(lines: Sequence[str], row: _Row, shape: Shape) -> int:
    """Returns the last line of an item, with all that stands under it."""
    if shape == "tree":
        return drawn_trees.end_of(lines, row.item.line - 1) + 1
    last, indent = row.item.line, len(re.split(r"\S", lines[row.item.line - 1])[0])
    while last < len(lines) and (
        lines[last - 1].endswith("\\")
        or len(re.split(r"\S", lines[last].rstrip())[0]) > indent
        or (_MARKER.match(lines[row.item.line - 1]) and re.match(r"\s*\w(?!\d*[.)] )", lines[last]))
    ):
        last += 1
    return last


def _renamed(text: str, model: _Row, member: Member) -> str:
    old, new = model.member.word, member.word
    if " " in old:  # a route
        (old_method, _), (method, path) = old.split(" ", 1), new.split(" ", 1)
        return re.sub(r"/[\w{}:<>\[\]./-]*", lambda _: path, text.replace(old_method, method, 1), count=1)
    spellings = {stem(old): stem(new), old: new}
    pattern = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    by_lower = {word.lower(): other for word, other in spellings.items()}
    # Only the last of its kind in a path is the member: `api/api.py`.
    return re.sub(rf"(?i)(?<![\w-])(?:{pattern})(?![\w-]|/(?:{pattern})\b)", lambda one: by_lower[one[0].lower()], text)


def _row(line: str, others: Sequence[str], model: _Row, member: Member, description: str) -> str:
    start = model.item.column - 1
    end = start + len(model.item.text)
    is_spanned = line.count("`", 0, start) % 2
    closers = _CLOSERS.match(line, end) if is_spanned else re.compile(r"=|\**(?:\]\([^)]*\)|\))?\**").match(line, end)
    closing = closers[0] if closers else ""
    kept = closing[closing.index("`") :] if is_spanned and "`" in closing else closing
    head = _labelled(_renamed(line[:end] + "=" * (is_spanned and closing[:1] == "=") + kept, model, member), member)
    gap = _SEPARATOR.search(line, end + len(closing))
    if not (gap and description):
        return head
    space, mark = (part for part in gap.groups() if part is not None)
    column = width(line[: gap.start()] + space)
    is_aligned = any(other[:column].endswith("  ") for other in others) and len(space) > 0
    return head + (" " * max(column - width(head), 1 + (not mark)) if is_aligned else space) + mark + description


def _labelled(text: str, member: Member) -> str:
    """Replaces a label or a link's title, which was the other member's."""

    def label(found: re.Match[str]) -> str:
        return found[0] if stem(member.word) in found[0] or "`" in found[0] else stem(member.word)

    return re.sub(
        r"(?<=\*\*)\w[^*]*?(?=:?\*\*)|(?<=\[)[^\]]{2,}(?=\]\()|(?<=[-*.] )\w[^`:]*(?=: `)", label, text, count=1
    )


def _table_row(line: str, others: Sequence[str], model: _Row, member: Member, description: str) -> str:
    old = re.split(r"(?<!\\)\|", line)
    inner = range(1, len(old) - (not old[-1].strip()))
    own = line.count("|", 0, model.item.column - 1)
    span = range(own, own + model.item.text.count("|") + 1)
    new = dict.fromkeys(inner, "")
    for at in inner:
        cell = old[at].strip()
        is_name = at in span or (re.fullmatch(r"`[^`]*`|\S+", cell) and _renamed(cell, model, member) != cell)
        new[at] = _labelled(_renamed(cell, model, member), member) if is_name else ""
    if free := [at for at in inner if not new[at]]:
        new[free[0]] = stem(member.word) if free[0] == 1 and own > 1 else ""
        longest = max(free, key=lambda at: len(old[at]))
        new[longest] = description or new[longest]
    is_aligned = len({width(other) for other in others}) == 1
    cells = (f" {new[at]} " + " " * (width(old[at]) - width(new[at]) - 2) * is_aligned for at in inner)
    return f"{old[0]}|{'|'.join(cells)}|"


def _rejoined(lines: Sequence[str], rows: Sequence[_Row], added: dict[int, list[str]]) -> list[Edit]:
    """Gives the new rows of a drawing their branches, and returns the edits that carry its line down to them."""
    last = rows[-1].item
    corner = lines[last.line - 1].rfind("└", 0, last.column - 1)
    for own in added.values():
        own[:] = (re.sub("└", "├", row, count=1) for row in own)
    after = max(added)
    if corner < 0 or after < last.line:
        return []
    added[after][-1] = added[after][-1].replace("├", "└", 1)
    below = (number for number in range(last.line + 1, after + 1) if lines[number - 1][corner : corner + 1] == " ")
    return [Edit(last.line, corner + 1, "└", "├"), *(Edit(number, corner + 1, " ", "│") for number in below)]


def _in_sentence(lines: Sequence[str], rows: Sequence[_Row], missing: Sequence[Member]) -> Offer:
    """Adds members to a list within a sentence. The word "and" stays before the last item."""

    def opening(row: _Row) -> int:
        return lines[row.item.line - 1].rfind("`", 0, row.item.column)

    def span(row: _Row) -> str:
        line = lines[row.item.line - 1]
        return line[opening(row) : line.find("`", row.item.column - 1) + 1]

    first = lines[rows[0].item.line - 1][opening(rows[0]) + len(span(rows[0])) :]
    glue = next(iter(re.findall(r"^(?: \([^()]*\))?( ?[/、|] ?)", first)), ", ")
    spans = {member: _renamed(span(rows[0]), rows[0], member) for member in missing}
    new: dict[_Row | None, list[str]] = {}  # by the span before which they go
    for member, text in spans.items():
        new.setdefault(_following(rows, member), []).append(text)
    last, line = rows[-1], lines[rows[-1].item.line - 1]
    word = re.search(r",? (?:and|or) $|\s*[和与或]\s*$", line[: opening(last)])
    if line.startswith(" (", opening(last) + len(span(last))) or not line[: opening(last)].strip():
        new.setdefault(rows[-2], []).extend((*new.pop(last, ()), *new.pop(None, ())))
    ending = [*new.pop(last, ()), span(last), *new.pop(None, ())]
    edits = [Edit(row.item.line, opening(row) + 1, "`", glue.join([*own, "`"])) for row, own in new.items() if row]
    if ending[1:]:
        start = word.start() if word else opening(last)
        text = f"{glue}{glue.join(ending[:-1])}{word[0]}{ending[-1]}" if word else glue.join(ending)
        edits.append(Edit(last.item.line, start + 1, line[start : opening(last)] + span(last), text))
    return Offer(glue.join(spans.values()), tuple(edits))
