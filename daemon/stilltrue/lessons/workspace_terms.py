"""The names that a workspace or this machine has, and that typed text may therefore keep."""

import contextlib
import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator

from stilltrue.errors import Failure
from stilltrue.git import content, layout, log, search
from stilltrue.index.source_text import source_text
from stilltrue.masking import secrets, shapes

_NO_TERMS = ("*.env", "*.env.*", "*secret*", "*credential*", "*.pem", "*.key", "*.min.js", "*.map")
_FILES, _LINES, _MAX_BYTES = 8, 20, 1024 * 1024  # that are read for one token
_MAX_TOKENS = 400
_NAME = re.compile(r"[\w@./:-]{1,100}", re.ASCII)


class WorkspaceTerms:
    """A `secrets.Known`. It asks git about each token once."""

    def __init__(self, root: str | None) -> None:
        self._root = root
        self._answers: dict[str, bool] = {}

    def __call__(self, tokens: Collection[str]) -> set[str]:
        if new := [token for token in sorted(tokens) if token not in self._answers][:_MAX_TOKENS]:
            self._answers |= dict.fromkeys(new, False) | dict.fromkeys(filter(self._is_on_disk, new), True)
            names = [token for token in new if not self._answers[token] and _NAME.fullmatch(token)]
            with contextlib.suppress(Failure):  # what git cannot vouch for is masked
                if names and self._root and layout.is_root(self._root):
                    self._answers |= dict.fromkeys(_in_repository(self._root, names), True)
        return {token for token in tokens if self._answers.get(token)}

    def expect(self, texts: Iterable[str]) -> None:
        """Asks about the tokens of all these texts in one search."""
        wanted: set[str] = set()

        def collect(tokens: Collection[str]) -> set[str]:
            wanted.update(tokens)
            return set()

        for text in texts:
            secrets.mask(text, collect)
        self(wanted)

    def _is_on_disk(self, token: str) -> bool:
        if "\0" in token or len(token) > 1000:
            return False
        path = os.path.join(self._root or "/", os.path.expanduser(token))
        return os.path.lexists(path) or bool(shutil.which(token)) or token == os.path.basename(self._root or "")


def _in_repository(root: str, tokens: list[str]) -> Iterator[str]:
    """Yields the commits and branches, the parts of paths, and the words that the files have as other than a secret."""
    yield from log.resolve(root, [token for token in tokens if re.fullmatch(r"\w[\w./-]*", token)])
    names = [token for token in tokens if not shapes.is_generated(token)]
    entries = content.staged(root)
    paths = "\n".join(entries)
    yield from (name for name in names if search.has_word(paths, name))
    files = {word: sorted(hits)[:_FILES] for word, hits in search.in_tree(root, search.INDEX, names, _NO_TERMS).items()}
    blobs = content.blobs(root, (entries[path].blob for own in files.values() for path in own), _MAX_BYTES)
    for word in files.keys() & set(names):
        texts = (source_text(blobs.get(entries[path].blob, b"")) for path in files[word])
        lines = [line[:1000] for text in texts for line in text.split("\n") if search.has_word(line[:1000], word)]
        kept = [word in secrets.from_code(line) for line in lines[:_LINES]]
        if sum(kept) * 2 > len(kept):
            yield word
