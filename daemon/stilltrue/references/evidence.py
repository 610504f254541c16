"""What speaks for a missing path having been there: git's index, history, or in a plain folder an earlier check."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from stilltrue.references import names
from stilltrue.references.history import Fate, History
from stilltrue.references.index import TRACKED_FOLDER, parents
from stilltrue.references.snapshot import Snapshot


class Evidence(NamedTuple):
    snapshot: Snapshot
    history: History
    seen: Collection[str]  # the paths that a plain folder once had

    def fate(self, path: str) -> Fate | None:
        if self.snapshot.is_tracked(path):
            return Fate(path, None, self._staged_move(path) or self.snapshot.untracked_copy(path))
        return Fate(path, None, None) if path in self.seen else self.history.fate(path)

    def latest(self, paths: Iterable[str]) -> Fate | None:
        fates = filter(None, map(self.fate, paths))
        return max(fates, key=lambda fate: fate.commit.time if fate.commit else float("inf"), default=None)

    def is_uncommitted(self, fate: Fate) -> bool:
        return fate.commit is None and fate.path not in self.seen

    def is_output(self, path: str, kinds: frozenset[str] = names.BUILD_OUTPUT) -> bool:
        folders = (folder for folder in (path, *parents(path)) if folder.rpartition("/")[2] in kinds)
        return any(not self.snapshot.is_tracked(folder, TRACKED_FOLDER) for folder in folders)

    def _staged_move(self, path: str) -> str | None:
        """A folder follows the first of its files."""
        moves = self.snapshot.staged_moves()
        if path in moves:
            return moves[path]
        old = next((old for old in moves if old.startswith(path + "/")), None)
        if old is None or not moves[old].endswith(inner := old[len(path) :]):
            return None
        return moves[old].removesuffix(inner)
