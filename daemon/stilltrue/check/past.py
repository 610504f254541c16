"""Walks a branch's history once, and after that only the commits that HEAD gained or lost."""

from collections.abc import Container
from typing import NamedTuple

from stilltrue.git import log
from stilltrue.model import Departure
from stilltrue.references import history
from stilltrue.references.walk import Walk


class Past(NamedTuple):
    walk: Walk
    changes: list[log.Change]
    dropped: frozenset[str] = frozenset()
    merges: tuple[str, ...] = ()
    since: str | None = None

    @property
    def is_continuation(self) -> bool:
        """Whether every commit that the last check saw is still on the branch."""
        return not self.walk.whole and not self.dropped

    def departures(self, first_order: int, present: Container[str] | None) -> list[Departure]:
        """`present` is the tree at HEAD. It is needed only after a merge or a whole walk."""
        rows = history.departures(self.changes, first_order, present if self.walk.whole or self.merges else None)
        if self.merges and self.since and (base := log.merge_base(self.walk.root, self.since, self.walk.head)):
            explained = {row.path for row in rows}
            lost = (
                c.path for c in log.between(self.walk.root, base, self.walk.head) if c.status == "D" and not c.is_folder
            )
            if paths := [path for path in lost if path not in explained]:
                merge = log.commits(self.walk.root, "-1", self.merges[0])[0]
                first = first_order + 2 * len(self.changes)
                rows += (Departure(order, merge, path, None, by_merge=True) for order, path in enumerate(paths, first))
        return rows


def since(root: str, old: str | None, head: str) -> Past:
    if old == head:
        return Past(Walk(root, head, [], whole=False), [], since=old)
    if old and (step := log.step(root, old, head)):
        changes = log.changes(root, f"{old}..{head}")
        return Past(Walk(root, head, changes, whole=False), changes, step.dropped, step.merges, old)
    changes = log.changes(root, head)
    return Past(Walk(root, head, changes, whole=True), changes)
