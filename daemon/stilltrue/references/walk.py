"""The changes to chosen files, taken from a walk of history that is already in hand where there is one."""

from collections.abc import Collection, Iterator, Sequence

from stilltrue.git import log

_NO_BLOB = "0"


class Walk:
    def __init__(self, root: str, head: str, changes: Sequence[log.Change], whole: bool, on_top: bool) -> None:
        """`changes` are oldest first: all of history if `whole`, otherwise those since the last check.

        With `on_top`, no change outside them is newer than any of them.
        """
        self.root, self.head, self.whole, self.on_top, self._changes = root, head, whole, on_top, changes

    def recent(self, paths: Collection[str]) -> list[log.Change]:
        """Newest first, with a rename as a deletion and an addition."""
        touching = (change for change in reversed(self._changes) if change.path in paths or change.old_path in paths)
        return [half for change in touching for half in _halves(change) if half.path in paths]

    def ever(self, paths: Collection[str]) -> list[log.Change]:
        if self.whole or not paths:
            return self.recent(paths)
        return [change for change in log.versions(self.root, self.head, paths) if change.path in paths]


def _halves(change: log.Change) -> Iterator[log.Change]:
    if change.status == "R":
        yield change._replace(status="D", path=change.old_path, new_blob=_NO_BLOB)
        yield change._replace(status="A", old_path=change.path, old_blob=_NO_BLOB)
    else:
        yield change
