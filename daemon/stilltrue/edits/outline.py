"""What stands around some lines of a Markdown file, and what is left empty when they are taken out."""

import re
from collections.abc import Collection, Iterable
from itertools import groupby

from stilltrue.text.splice import Splice

FENCE = re.compile(r"[\s>]*(?:(?:[-*+]|\d+[.)]) +)?(?:```|~~~)")
TABLE_RULE = re.compile(r"[\s>]*\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?)?\s*$")
_LEAD_IN = re.compile(r"(?![-*+] |\d+[.)] )[^\s#|>].*[:：]\**\s*$")
_INTRODUCED = re.compile(r"\s*(?:[-*+] |\d+[.)] |\||```|~~~)")


def fenced_blocks(splice: Splice) -> list[range]:
    """Returns the lines of each fenced block, with its fences."""
    fences = [number for number in range(1, len(splice) + 1) if FENCE.match(splice.line(number))]
    return [range(first, last + 1) for first, last in zip(fences[::2], [*fences[1::2], len(splice)], strict=False)]


def runs(numbers: Iterable[int]) -> list[range]:
    """Returns the stretches of consecutive numbers."""
    groups = (list(run) for _, run in groupby(enumerate(sorted(numbers)), key=lambda row: row[1] - row[0]))
    return [range(run[0][1], run[-1][1] + 1) for run in groups]


def emptied(splice: Splice, taken: Collection[int], first: int) -> range:
    """Returns the lines just above `first` that would introduce nothing: a table's head, a lead-in, headings."""

    def next_line(number: int, step: int, skipped: Collection[int] = ()) -> int:
        number += step
        while 0 < number <= len(splice) and (number in skipped or not splice.line(number).strip()):
            number += step
        return number

    if any(first in block[1:] for block in fenced_blocks(splice)):
        return range(0)
    top, below = first, splice.line(next_line(first, 1, taken))
    while (above := next_line(top, -1)) > 0 and above not in taken:
        line, level = splice.line(above), _level(splice.line(above))
        is_heading = level > 1 and (not below or 0 < _level(below) <= level or below.strip() == "---")
        is_lead_in = _LEAD_IN.match(line) and not splice.line(above - 1).strip() and not _INTRODUCED.match(below)
        if TABLE_RULE.match(line) and not below.lstrip().startswith("|"):
            top = above - 1
        elif is_heading or is_lead_in:
            top = above
        else:
            break
    return range(top, first)


def delete(splice: Splice, numbers: Iterable[int]) -> None:
    """Deletes the lines, and a blank line beside them where two would meet, or one would meet a fence."""
    blocks = fenced_blocks(splice)
    openings, closings = {block[0] for block in blocks}, {block[-1] for block in blocks}
    for run in runs(numbers):
        before, after = run[0] - 1, run[-1] + 1
        is_open_above = not splice.line(before).strip()
        if is_open_above and (after in closings or after > len(splice)):
            splice.delete(before, run[-1])
        else:
            splice.delete(run[0], run[-1] + (not splice.line(after).strip() and (is_open_above or before in openings)))


def _level(line: str) -> int:
    return len(found[1]) if (found := re.match(r"(#{1,6})\s", line)) else 0
