"""How HEAD has moved since the last check. At a first check, that is all of history."""

from bisect import bisect_left
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from stilltrue.git import log
from stilltrue.model import Commit

MAX_UNDONE = 200  # commits
_NO_BLOB = "0"


@dataclass
class CommitDelta:
    root: str
    head: str
    changes: list[log.Change]  # made by the commits that HEAD gained, oldest first
    since: str = ""  # the earlier head, or nothing if `changes` is all of history
    merges: tuple[str, ...] = ()  # among the commits that HEAD gained
    dropped: frozenset[str] = frozenset()  # the commits that left the branch
    undone: list[log.Change] | None = None  # what they changed; None if too many, or with a merge

    @property
    def is_whole(self) -> bool:
        return not self.since

    @property
    def is_on_top(self) -> bool:
        """True if every change in `changes` is newer than every change outside it."""
        return not self.merges

    @cached_property
    def net(self) -> list[log.Change]:
        """The difference between the earlier head and this one."""
        paths = {change.path for change in self.changes if change.status == "M"}
        if len(paths) == len(self.changes) and not self.merges and not self.dropped:
            return self.changes
        return log.between(self.root, self.since, self.head)

    def lost_in_merges(self) -> list[str]:
        """Returns the files that a merge among the new commits may have deleted."""
        base = self.merges and self.dropped and log.merge_base(self.root, self.since, self.head)
        changes = log.between(self.root, base, self.head) if base else self.net if self.merges else []
        return [change.path for change in changes if change.status == "D" and not change.is_folder]

    def recent(self, paths: Collection[str]) -> list[log.Change]:
        """Returns the changes to these files that are in hand, newest first. A rename is a deletion and an addition."""
        numbers = sorted({number for path in paths for number in self._by_path.get(path, ())}, reverse=True)
        return [half for number in numbers for half in _halves(self.changes[number]) if half.path in paths]

    def ever(self, paths: Collection[str]) -> list[log.Change]:
        """Returns all changes to these files, as `recent` does, and asks git for those that are not in hand."""
        if self.is_whole or not paths:
            return self.recent(paths)
        return [change for change in log.versions(self.root, self.head, paths) if change.path in paths]

    def adding(self, path: str) -> list[Commit]:
        """Returns the commits in hand that added this file, or one in this folder, newest first."""
        start, end = (bisect_left(self._added, (f"{path}{mark}",)) for mark in "/0")  # "0" follows "/"
        numbers = sorted((number for _, number in self._added[start:end]), reverse=True)
        return list(dict.fromkeys(self.changes[number].commit for number in numbers))

    @cached_property
    def _added(self) -> list[tuple[str, int]]:
        return sorted((f"{one.path}/", number) for number, one in enumerate(self.changes) if one.status in "AR")

    @cached_property
    def _by_path(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for number, change in enumerate(self.changes):
            found.setdefault(change.path, []).append(number)
            if change.status == "R":
                found.setdefault(change.old_path, []).append(number)
        return found


def since(root: str, old: str | None, head: str) -> CommitDelta:
    """Walks all of history if there is no earlier head, or if git has pruned it."""
    if old == head:
        return CommitDelta(root, head, [], head, undone=[])
    if old and (move := log.step(root, old, head)):
        undone: list[log.Change] | None = None
        if len(move.dropped) <= MAX_UNDONE and not move.drops_a_merge:
            undone = log.changes(root, f"{head}..{old}") if move.dropped else []
        return CommitDelta(root, head, log.changes(root, f"{old}..{head}"), old, move.merges, move.dropped, undone)
    return CommitDelta(root, head, log.changes(root, head))


def _halves(change: log.Change) -> Iterator[log.Change]:
    if change.status == "R":
        yield change._replace(status="D", path=change.old_path, new_blob=_NO_BLOB)
        yield change._replace(status="A", old_path=change.path, old_blob=_NO_BLOB)
    else:
        yield change
