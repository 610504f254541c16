"""The lines that one commit removed and added, in which the successor of a name is sought."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from heapq import nlargest
from re import Pattern
from typing import NamedTuple

from stilltrue.git import search
from stilltrue.git.log import Change
from stilltrue.index.past import Past
from stilltrue.index.recorder import DependencyRecorder, shared
from stilltrue.index.source_text import source_text
from stilltrue.masking import secrets
from stilltrue.model import Commit

_MAX_FILES = 80
_MAX_BYTES = 400_000
_MAX_LINE_CHARS = 300


class Lines(NamedTuple):
    """The removed and added lines of one file, in file order and without indentation."""

    removed: list[str]
    added: list[str]


class CommitLines:
    def __init__(self, recorder: DependencyRecorder, past: Past) -> None:
        self._recorder, self._past = recorder, past

    @shared
    def of(self, change: Change) -> Lines:
        old, new = (_lines(self._past.blob(blob)) for blob in (change.old_blob, change.new_blob))
        return Lines([line for line in old if line not in new], [line for line in new if line not in old])

    def nearest(self, commit: Commit, path: str, wanted: Callable[[Change], object]) -> list[Change]:
        """Returns as many of a commit's changes as are worth reading, those near the path first."""
        changes = (change for change in self._past.changes_in(commit) if change.mode[:3] == "100" and wanted(change))
        return sorted(changes, key=lambda change: -shared_depth(path, change.path))[:_MAX_FILES]

    def stand_ins(self, commit: Commit, path: str, word: str, shape: Pattern[str]) -> Counter[str]:
        """Counts the words of this shape that are new in the edited lines which lost the word, in any file."""
        edited = self.nearest(commit, path, lambda change: change.status == "M")
        having = (change for change in edited if word.encode() in self._past.blob(change.old_blob))
        return Counter(new for change in having for new in _stand_ins(self.of(change), word, shape))


def shared_depth(one: str, other: str) -> int:
    """Returns how many folders two relative paths begin with in common."""
    return len(os.path.commonprefix([one.split("/")[:-1], other.split("/")[:-1]]))  # noqa: RUF071 (these are lists)


def _lines(data: bytes) -> dict[str, None]:
    text = "" if len(data) > _MAX_BYTES else source_text(data)
    return dict.fromkeys(filter(None, (line.strip()[:_MAX_LINE_CHARS] for line in text.split("\n"))))


def _stand_ins(lines: Lines, word: str, shape: Pattern[str]) -> Iterator[str]:
    for old in [line for line in lines.removed if word in line and search.has_word(line, word)][:3]:
        before = shape.findall(old)
        own = set(search.tokens(old))
        likely = nlargest(4, lines.added[:100], key=lambda line: len(own.intersection(search.tokens(line))))
        for new in get_close_matches(old, likely, n=1):
            after = shape.findall(new)
            if any(search.has_word(gone, word) for gone in set(before).difference(after)):
                shown = secrets.from_code(new)
                yield from [one for one in dict.fromkeys(after) if one not in before and one in shown][:2]
