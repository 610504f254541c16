"""Keeps the columns of tables, drawn trees and commented commands in line when a name in them changes its length."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from stilltrue.edits import outline
from stilltrue.text.splice import Edit, Splice
from stilltrue.text.terminal import width

_BEFORE_PIPE = re.compile(r"(?:(?<! ) +|(?<![\\ ]))(?=\|)")
_BEFORE_REMARK = re.compile(r"(?<=[^\s│┃|─])(?: {2,}+(?=[^\s│┃├└])| (?=#|//|<-|←|→|[—–-] ))")


class Gap(NamedTuple):
    """The padding before a column."""

    line: int
    start: int  # an offset
    size: int
    column: int  # at which it ends on the screen


def replace(splice: Splice, edits: Iterable[Edit]) -> None:
    """Makes the edits, and takes up their growth in the padding. A column that has too little is widened."""
    growth: dict[int, list[tuple[int, int]]] = {}
    for edit in sorted(set(edits)):
        splice.replace(edit)
        growth.setdefault(edit.line, []).append((edit.column - 1, width(edit.new) - width(edit.old)))
    fenced = {number: block for block in outline.fenced_blocks(splice) for number in block}
    done: set[int] = set()
    for number in list(growth):
        if number not in done:
            block = fenced.get(number) or _paragraph(splice, number)
            done.update(block)
            for column in _columns(splice, block):
                _pad(splice, column, growth)


def _paragraph(splice: Splice, number: int) -> range:
    first = last = number
    while splice.line(first - 1).strip() and not outline.FENCE.match(splice.line(first - 1)):
        first -= 1
    while splice.line(last + 1).strip() and not outline.FENCE.match(splice.line(last + 1)):
        last += 1
    return range(first, last + 1)


def _columns(splice: Splice, block: range) -> Iterator[list[Gap]]:
    """Yields, from left to right, the gaps that end at the same place in several lines."""
    rule = next((number for number in block if outline.TABLE_RULE.match(splice.line(number))), None)
    by_column: dict[int, list[Gap]] = {}
    for number in block:
        line = splice.line(number)
        for found in (_BEFORE_PIPE if rule else _BEFORE_REMARK).finditer(line):
            gap = Gap(number, found.start(), len(found[0]), width(line[: found.end()]))
            by_column.setdefault(gap.column, []).append(gap)
    for _, gaps in sorted(by_column.items()):
        # In a table that nobody lined up, two rows may still agree by chance.
        is_padded = any(gap.size > 1 for gap in gaps) or len(gaps) == len(block)
        if len(gaps) > 1 and is_padded and (not rule or len(gaps) * 2 > len(block)):
            yield gaps


def _pad(splice: Splice, gaps: list[Gap], growth: dict[int, list[tuple[int, int]]]) -> None:
    grown = {gap: sum(by for at, by in growth.get(gap.line, ()) if at < gap.start) for gap in gaps}
    is_table = splice.line(gaps[0].line).startswith("|", gaps[0].start + gaps[0].size)
    wider = max(0, *(grown[gap] - gap.size + min(gap.size, 1 if is_table else 2) for gap in gaps))
    for gap in gaps:
        line, more = splice.line(gap.line), wider - grown[gap]
        if more and is_table and outline.TABLE_RULE.match(line):
            splice.replace(Edit(gap.line, line.rindex("-", 0, gap.start) + 1, "-", "-" * (1 + more)))
        elif more:
            splice.replace(Edit(gap.line, gap.start + 1, " " * gap.size, " " * (gap.size + more)))
        growth.setdefault(gap.line, []).append((gap.start, more))
