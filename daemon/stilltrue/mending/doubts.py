"""The memories that nothing contradicts, but whose anchors were rewritten most since they were confirmed.

What a sentence says about behaviour takes reading. These are the ones worth it.
"""

import contextlib
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from stilltrue.git.objects import ObjectReader
from stilltrue.index.files import decoded
from stilltrue.index.readers.definitions import definition
from stilltrue.index.words import occurrences
from stilltrue.language import words
from stilltrue.model import Anchor, Memory, Workspace

_COMPARED = ("dependency", "version", "value", "count")  # the check has judged all that these say
_LEAST = 0.05
_A_REWRITE = 10  # lines
_PER_LOST_TERM = 0.35
_MAX_BYTES = 300_000
_MAX_BLOCK_LINES = 120
_SAYS_SOMETHING = 2  # words of its own, beside the names in it


class Doubt(NamedTuple):
    memory: Memory
    line: int  # at which it names the anchor
    anchor: Anchor
    since: str
    share: float  # of the anchor that is different now
    lost: list[str]  # the sentence's terms that the anchor had then, and has no more
    terms: set[str]
    old: str
    new: str

    @property
    def weight(self) -> float:
        """A change to one line, or somewhere in a whole file, may be nothing to the sentence. Its lost words are."""
        size = math.sqrt(min(1, self.share * (self.old.count("\n") + 1) / _A_REWRITE))
        return self.share * size * (1 if self.anchor.word else 0.6) + _PER_LOST_TERM * min(len(self.lost), 3)


def ranked(workspace: Workspace, memories: Iterable[Memory]) -> list[Doubt]:
    """Returns the doubt that weighs most for each memory that has any, the heaviest first."""
    if workspace.head is None:
        return []
    with contextlib.closing(ObjectReader(workspace.path)) as objects:
        versions = _Versions(objects, workspace.head)
        own = (max(_of(memory, versions), key=lambda one: one.weight, default=None) for memory in memories)
        found = [doubt for doubt in own if doubt and doubt.weight >= _LEAST]
    found.sort(key=lambda doubt: (-doubt.weight, doubt.memory.file, doubt.line))
    repeats: Counter[tuple[str, str]] = Counter()
    turns: list[tuple[int, int, Doubt]] = []
    for doubt in found:  # every anchor has its turn before any has a second
        turns.append((repeats[doubt.anchor[1:3]], len(turns), doubt))
        repeats[doubt.anchor[1:3]] += 1
    return [doubt for *_, doubt in sorted(turns)]


class _Versions:
    def __init__(self, objects: ObjectReader, head: str) -> None:
        self._objects, self.head = objects, head
        self.terms: Callable[[str], set[str]] = cache(lambda text: set(words.terms(" ".join(set(text.split())))))
        self._text = cache(self._text_of)

    def pair(self, since: str, anchor: Anchor) -> tuple[str, str]:
        """Returns the anchor then and now, or two empty texts if it is the same or cannot be compared."""
        old, new = (self._objects.find(commit, anchor.path) for commit in (since, self.head))
        if not old or not new or old == new or old.is_folder != new.is_folder:
            return "", ""
        if old.is_folder:
            then, now = (
                sorted(name for name, _ in self._objects.children(at, anchor.path)) for at in (since, self.head)
            )
            return "\n".join(then), "\n".join(now)
        return _part(anchor, self._text(old.id)), _part(anchor, self._text(new.id))

    def _text_of(self, blob: str) -> str:
        data = self._objects.blob(blob) or b""
        return (len(data) <= _MAX_BYTES and decoded(data)) or ""


def _of(memory: Memory, versions: _Versions) -> Iterator[Doubt]:
    since = memory.confirmed_commit or (memory.source and memory.source.id)
    if not since or since == versions.head or memory.role == "journal" or memory.state not in ("fresh", "suspect"):
        return
    lines = memory.text.split("\n")
    for anchor in (anchor for anchor in memory.anchors if anchor.kind not in _COMPARED and anchor.path[:1] != "/"):
        at = next((at for at, line in enumerate(lines) if anchor.text in line), 0)
        sentence = lines[at] if memory.kind == "code" or len(lines) > 8 else memory.text
        terms = set(words.terms(sentence)).difference(words.terms(f"{anchor.text} {anchor.path}"))
        old, new = versions.pair(since, anchor) if len(terms) >= _SAYS_SOMETHING else ("", "")
        if old and new and (share := _difference(old, new)):
            lost = sorted(terms & versions.terms(old) - versions.terms(new))
            yield Doubt(memory, memory.line + at, anchor, since, share, lost, terms, old, new)


def _part(anchor: Anchor, text: str) -> str:
    """Returns the block that defines the anchor's word, or all of the text if it has none."""
    if not anchor.word:
        return text
    every = occurrences(anchor.path, text.encode(errors="replace"), anchor.word)
    found = [one for one in every if not re.match(r"[:-]\w", one.after) and not re.search(r"\w[:-]$", one.before)]
    if not (own := next(filter(definition, found), found[0] if found else None)):
        return ""
    lines = text.split("\n")[own.line - 1 :][:_MAX_BLOCK_LINES]
    depth = len(lines[0]) - len(lines[0].lstrip())
    outside = re.compile(rf"\s{{0,{depth}}}(?![)\]{{}}]|end\b)\S")
    end = next((at for at, line in enumerate(lines) if at and outside.match(line)), len(lines))
    return "\n".join(lines[:end])


def _difference(old: str, new: str) -> float:
    """Returns 0 for the same lines in any order and layout, and 1 if none is the same. A loss counts double."""
    before, after = (Counter("".join(line.split()) for line in text.split("\n") if line.strip()) for text in (old, new))
    kept = (before & after).total()
    return 1 - kept * 3 / (2 * before.total() + after.total()) if before else 0
