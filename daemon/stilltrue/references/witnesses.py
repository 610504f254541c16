"""For each word that a memory names, one file of the code that has it. A commit is then read, not the whole tree."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import Executor
from fnmatch import fnmatchcase
from typing import Any

from stilltrue.git import content, log
from stilltrue.shelf import Shelf

SHELVES = ("witnesses", "witnessed")
NOT_CODE = (
    "*.md *.mdc *.mdx *.markdown *.txt *.rst *.adoc *.cursorrules *.windsurfrules *.clinerules *.goosehints "
    "*.lock *-lock.json *-lock.yaml *.sum *.svg *.map *.min.js *.snap *.golden *.csv *.jsonl *.log *.patch *.diff "
    "*cassettes/* *testdata/* *.stilltrue.toml"
).split()

_NOWHERE = ""


class Witnesses:
    def __init__(self, root: str, shelf: Callable[[str], Shelf[Any]]) -> None:
        self._root = root
        self._path_of, self._words_in = map(shelf, SHELVES)

    def of(self, word: str) -> str | None:
        path: str | None = self._path_of.get(word)
        return path or None

    def search(self, head: str, words: Iterable[str], pool: Executor) -> Callable[[], None]:
        """Starts to look for the words that are not known yet. Returns a function that waits for the result."""
        unknown = frozenset(word for word in words if word not in self._path_of)
        search = pool.submit(content.grep, self._root, head, unknown, NOT_CODE)

        def finish() -> None:
            hits = search.result()
            for word in unknown:
                if word not in self._path_of:  # another search may have had it too
                    self._set(word, min((path for path, _ in hits.get(word, ())), default=_NOWHERE))

        return finish

    def update(self, net: Sequence[log.Change], steps: Sequence[log.Change]) -> set[str]:
        """`net` is what the `steps` come to together. Returns the words whose witness is not what it was."""
        held = {word: change.path for change in net for word in self._words_in.pop(change.path) or ()}
        absent = self._words_in.get(_NOWHERE) or []
        if not held and not absent:
            return set()
        code = {change.path: change for change in net if _is_code(change)}
        # A word that came and went again was removed by a later commit than the one on record.
        passing = [blob for c in (*net, *steps) if absent and _is_code(c) for blob in (c.old_blob, c.new_blob)]
        blobs = content.blobs(self._root, [*passing, *(change.new_blob for change in code.values())])
        texts = {path: blobs.get(change.new_blob, b"") for path, change in code.items()}
        changed = {word for word in absent if _is_in(word, blobs.values())}
        self._words_in[_NOWHERE] = [word for word in absent if word not in changed]
        for word in changed:
            self._path_of.pop(word)
        for word, old in held.items():
            new = next((path for path in (old, *texts) if _is_in(word, [texts.get(path, b"")])), None)
            if new:
                self._set(word, new)
            else:
                self._path_of.pop(word)
            if new != old:
                changed.add(word)
        return changed

    def _set(self, word: str, path: str) -> None:
        self._path_of[word] = path
        self._words_in.setdefault(path, []).append(word)


def _is_code(change: log.Change) -> bool:
    paths = (change.path, change.old_path)
    return not change.is_folder and not all(any(fnmatchcase(path, kind) for kind in NOT_CODE) for path in paths)


def _is_in(word: str, texts: Collection[bytes]) -> bool:
    """As `git grep` sees it: a whole word, in a file that is not binary."""
    plain = word.encode()
    whole = rb"\b%s\b" % re.escape(plain)
    return any(plain in text and b"\0" not in text[:8000] and re.search(whole, text) for text in texts)
