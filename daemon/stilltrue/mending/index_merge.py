"""Adds the memories of one auto-memory index to another. Each moves whole, with its lead-in and its headings."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from stilltrue.edits import placing
from stilltrue.edits.placing import Addition, Outline
from stilltrue.edits.writer import OpenFile
from stilltrue.notes import structure
from stilltrue.notes.structure import Leaf

_IGNORE = re.compile(r"\s*<!--\s*stilltrue\W*ignore\s*-->\s*")
Statement = tuple[tuple[str, ...], tuple[str, ...], str]  # a block's headings, its parents and its words


def merge(index: OpenFile, text: str) -> None:
    """Adds one index's memories to another, except those that it already has in the same place."""
    if not index.splice.text.content.strip():
        if text.strip():
            index.splice.append(text.strip("\n"))
            index.settle()
        return
    own, loaded = Outline(text.split("\n")), Outline(index.splice.lines())
    have = {_statement(loaded, leaf, loaded) for leaf in loaded.leaves}
    missing = [
        _addition(own, leaves, lines)
        for leaves, lines in _memories(own)
        if any(_statement(own, leaf, loaded) not in have for leaf in leaves)
    ]
    for place, group in groupby(missing, key=lambda one: one._replace(lines=())):
        gap = [""] * (place.kind not in ("item", "row"))
        lines = [line for one in group for line in (*gap, *one.lines)][len(gap) :]
        placing.add(index.splice, place._replace(lines=lines))
        index.settle()
    # Outside of any memory there are only comments, and headings with nothing under them.
    covered = {number for leaves, lines in _memories(own) for number in lines}
    covered.update(number for leaf in own.leaves for number in leaf.lines)
    rest = "\n".join(line for number, line in enumerate(own.lines, 1) if number not in covered and line.strip(" \t>"))
    for remark in re.findall(r"(?s)<!--.*?-->", rest):
        if remark not in index.splice.text.plain() and "stilltrue" not in remark:  # ours would apply to other lines
            index.splice.append(remark)
            index.settle()


def _statement(outline: Outline, leaf: Leaf, target: Outline) -> Statement:
    headings = target.titled(outline.section_of(leaf))
    return headings, outline.words((*leaf.leads, *leaf.items)), structure.words_of(outline.lines, leaf)


def _memories(outline: Outline) -> Iterator[tuple[list[Leaf], range]]:
    """Yields each list item with its children, each row, and each other block that leads into nothing."""
    leads = {number for leaf in outline.leaves for number in leaf.leads}
    parents = {number for leaf in outline.leaves for number in leaf.headings}
    for first, group in groupby(outline.leaves, key=lambda leaf: (*leaf.items, leaf.lines[0])[0]):
        leaves = list(group)
        if leaves[0].items or not (first in leads or first in parents or leaves[0].kind in ("front matter", "rule")):
            yield leaves, range(first, leaves[-1].lines[-1] + 1)


def _addition(outline: Outline, leaves: Sequence[Leaf], numbers: range) -> Addition:
    first, kind = leaves[0], outline.kind_of(leaves[0])
    if first.level:
        return Addition((), outline.section_of(first), kind=kind)
    lines = [outline.lines[number - 1] for number in numbers]
    if numbers[0] > 1 and _IGNORE.fullmatch(above := outline.lines[numbers[0] - 2]):
        lines[0:0] = [re.sub(r"\S.*", "", lines[0]) + above.strip()]
    if kind == "item":  # with any indentation left, it could become a child of the item above it
        margin = len(lines[0]) - len(lines[0].lstrip(" "))
        lines = [re.sub(rf"^ {{0,{margin}}}", "", line) for line in lines]
    leads = [outline.at[number] for number in first.leads if number < numbers[0]]
    lead_lines = [
        line
        for lead in leads
        for line in (*outline.lines[lead.lines[0] - 1 : lead.lines[-1]], *[""] * (lead.kind == "paragraph"))
    ]
    return Addition(
        lines, outline.section_of(first), outline.words([lead.lines[0] for lead in leads]), lead_lines, kind
    )
