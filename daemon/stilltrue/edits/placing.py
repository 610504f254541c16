"""Adds lines to a Markdown file where they come under the right heading and lead-in, and nothing else moves."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from stilltrue.notes import comments, structure
from stilltrue.notes.structure import Leaf
from stilltrue.text.splice import Splice


class Addition(NamedTuple):
    lines: Sequence[str]
    headings: tuple[str, ...] = ()  # as `structure.words_of` gives them, the outermost first
    leads: tuple[str, ...] = ()  # the same for the paragraph that introduces the lines, and for their table's head
    lead_lines: Sequence[str] = ()  # those as they are written
    kind: str = "item"  # list items and table rows can join their like

    @property
    def is_introduced(self) -> bool:
        """True if it has a lead-in beside any head of a table."""
        return len(self.leads) > (self.kind == "row")


class Outline:
    """The blocks of one text, with the words of what they stand under."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.lines, self.leaves = lines, structure.leaves(lines)
        self.at = {leaf.lines[0]: leaf for leaf in self.leaves}
        headings = [leaf for leaf in self.leaves if leaf.level]
        titles = [leaf for leaf in headings if leaf.level == 1]
        self._title = self.section_of(titles[0]) if titles and titles == headings[:1] else ()

    def words(self, numbers: Sequence[int]) -> tuple[str, ...]:
        """Returns the words of the blocks that start at these lines."""
        return tuple(structure.words_of(self.lines, self.at[number]) for number in numbers if number in self.at)

    def section_of(self, leaf: Leaf) -> tuple[str, ...]:
        """Returns the headings that a block stands under, with itself if it is one."""
        return self.words((*leaf.headings, *leaf.lines[: bool(leaf.level)]))

    def titled(self, headings: tuple[str, ...]) -> tuple[str, ...]:
        """Puts headings that come without a title under this text's, if it has one."""
        return headings if headings and headings[0].startswith("# ") else self._title + headings

    def kind_of(self, leaf: Leaf) -> str:
        is_quote = bool(leaf.items) and self.lines[leaf.items[0] - 1].lstrip().startswith(">")
        return "quote" if is_quote else "item" if leaf.items else leaf.kind


def add(splice: Splice, addition: Addition) -> None:
    """Headings and a lead-in that the file lacks are added too."""
    outline = Outline(splice.lines())
    wanted = outline.titled(addition.headings)
    sections = {outline.section_of(leaf): leaf for leaf in outline.leaves if leaf.level}
    depth = max(size for size in range(len(wanted) + 1) if not size or wanted[:size] in sections)
    heading = sections.get(wanted[:depth])
    below = [leaf for leaf in outline.leaves if heading is None or heading.lines[0] in leaf.headings]
    # A new heading goes before the first one that would otherwise be its parent. Text goes before any heading.
    level = wanted[depth].index(" ") if wanted[depth:] else 7
    own = list(takewhile(lambda leaf: not 0 < leaf.level < level, below))
    peers = [
        leaf
        for leaf in (() if wanted[depth:] else own)
        if outline.kind_of(leaf) == addition.kind in ("item", "row") and outline.words(leaf.leads) == addition.leads
    ]
    if peers:
        _insert(splice, peers[-1].lines[-1], addition.lines, is_joined=True)
        return
    lines = [*(line for title in wanted[depth:] for line in (title, "")), *addition.lead_lines, *addition.lines]
    if not wanted[depth:] and not addition.is_introduced and addition.kind != "paragraph":
        # After a lead-in of the file's, it would be taken for part of what that introduces.
        own = list(takewhile(lambda leaf: not structure.introduces(outline.lines, leaf), own))
    above = [*filter(None, [heading]), *own]
    _insert(splice, above[-1].lines[-1] if above else 0 if below else len(splice), lines, is_joined=False)


def _insert(splice: Splice, after: int, lines: Sequence[str], is_joined: bool) -> None:
    after += bool(comments.STAMP.fullmatch(splice.line(after + 1).lstrip(" \t>").rstrip()))
    while after and not splice.line(after).strip():
        after -= 1
    above, below = "\n" * bool(after and not is_joined), "\n\n" * bool(splice.line(after + 1).strip())
    splice.insert_after(after, above + "\n".join(lines).rstrip("\n") + below)
