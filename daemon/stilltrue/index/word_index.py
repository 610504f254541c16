"""Remembers which files of the commit have each word that was searched for, so that most checks search nothing."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from stilltrue.git import content, log, search
from stilltrue.index.file_roles import is_searched
from stilltrue.system.paged_map import PagedMap

MAX_PATHS = 6
_OPENERS = ("/*", "<!--", '"""')


class WordIndex:
    """Holds, for a word, a few paths to try first and whether they are all that have it."""

    def __init__(self, table: PagedMap[list[Any]]) -> None:
        self._table = table

    def get(self, word: str) -> tuple[list[str], bool]:
        paths, is_complete = self._table.get(word) or ([], False)
        return paths, is_complete

    def put(self, word: str, paths: Sequence[str]) -> None:
        is_complete = len(paths) <= MAX_PATHS
        self._table[word] = [list(paths) if is_complete else self.get(word)[0], is_complete]

    def watch(self, word: str) -> None:
        """Makes sure that `update` reports the word."""
        if word not in self._table:
            self._table[word] = [[], False]

    def prefer(self, word: str, path: str) -> None:
        """Records a path that a judge accepted, so that it is tried again before any search."""
        paths, is_complete = self.get(word)
        if path not in paths:
            self._table[word] = [[path, *paths][:MAX_PATHS], is_complete]

    def update(self, root: str, changes: Sequence[log.Change]) -> set[tuple[str, str]]:
        """Returns each known word that stands in a changed line, with the path of that file."""
        if not (known := self._table.whole()):
            return set()
        code = [change for change in changes if is_searched(change.path) or is_searched(change.old_path)]
        blobs = content.blobs(root, (blob for change in code for blob in (change.old_blob, change.new_blob)))
        by_token: dict[str, list[str]] = {}
        for word in known:
            by_token.setdefault(search.key_token(word), []).append(word)
        found, doubtful = set(), set()
        for change in code:
            # As for `git grep`, no file's encoding is detected merely because it is in a commit.
            sides = [os.fsdecode(blobs.get(blob, b"")) for blob in (change.old_blob, change.new_blob)]
            old, new = (set(side.split("\n")) for side in sides)
            # A comment can take in lines that are themselves unchanged.
            is_whole = change.status == "R" or any(sides[0].count(mark) != sides[1].count(mark) for mark in _OPENERS)
            changed = _words_in(old | new if is_whole else old ^ new, by_token)
            for word in changed:
                found |= (own := {(word, change.path), (word, change.old_path)})
                is_listed = not {change.path, change.old_path}.isdisjoint(self.get(word)[0])
                if is_listed and not all(search.has_word(side, word) for side in sides):
                    doubtful |= own
        for word in {word for word, _ in found}:
            self._table[word] = [[path for path in self.get(word)[0] if (word, path) not in doubtful], False]
        return found


def _words_in(lines: Iterable[str], by_token: dict[str, list[str]]) -> set[str]:
    text = "\n".join(lines)
    candidates = [word for token in by_token.keys() & search.token_set(text) for word in by_token[token]]
    return search.whole_words(text, candidates)
