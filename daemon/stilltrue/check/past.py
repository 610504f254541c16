"""Walks a branch's history once, and after that only the commits that HEAD gained or lost."""

from typing import NamedTuple

from stilltrue.check.basis import Basis
from stilltrue.formats import locations
from stilltrue.git import log
from stilltrue.model import Commit
from stilltrue.references import departures
from stilltrue.references.departures import Departure, Departures
from stilltrue.references.index import TRACKED_FILE
from stilltrue.references.walk import Walk

MAX_UNDONE = 200  # commits


class Past(NamedTuple):
    walk: Walk
    changes: list[log.Change]
    since: str = ""
    merges: tuple[str, ...] = ()
    dropped: frozenset[str] = frozenset()  # the commits that left the branch
    undone: list[log.Change] | None = None  # what those had changed, unless they are many or include a merge

    def net(self) -> list[log.Change]:
        """What the move from the old head to the new one comes to."""
        paths = {change.path for change in self.changes if change.status == "M"}
        if len(paths) == len(self.changes) and not self.merges and not self.dropped:
            return self.changes
        return log.between(self.walk.root, self.since, self.walk.head)

    def record(self, basis: Basis) -> None:
        """Brings the record of departures up to the head. The index of paths must be there already."""
        retired = set() if self.undone is None else set(basis.facts.retired)
        kept: list[Departure] = []
        if self.undone is None:
            old = () if self.walk.whole else Departures(basis.shelf).all()
            kept = [row for row in old if row.commit.id not in self.dropped]
            basis.clear([*departures.SHELVES, "renames"] if self.walk.whole else departures.SHELVES)
        record, first = Departures(basis.shelf), basis.facts.next_order
        record.add(kept)
        for path in log.paths_in(self.undone or ()):
            record.remove(path, self.dropped)
        paths, may_hide = basis.paths(), self.walk.whole or bool(self.merges)
        rows = departures.in_changes(
            self.changes, first, lambda path: may_hide and not paths.bits(path) & TRACKED_FILE, record.has_file
        )
        record.add(rows)
        first += 2 * len(self.changes)
        unexplained = [path for path in self._lost_in_merges() if not record.has_file(path)]
        merge = Commit(self.merges[0] if self.merges else "", 0, "")
        record.add(Departure(order, merge, path, None, by_merge=True) for order, path in enumerate(unexplained, first))
        gone = (*unexplained, *(row.path for row in (*kept, *rows)))
        retired.update(path for path in gone if locations.classify("", path))
        basis.note(walked=True, next_order=first + len(unexplained), retired=sorted(filter(record.has_file, retired)))

    def _lost_in_merges(self) -> list[str]:
        root, head = self.walk.root, self.walk.head
        base = self.merges and (log.merge_base(root, self.since, head) if self.dropped else self.since)
        changes = log.between(root, base, head) if base else []
        return [change.path for change in changes if change.status == "D" and not change.is_folder]


def since(root: str, old: str | None, head: str) -> Past:
    if old == head:
        return Past(Walk(root, head, [], whole=False, on_top=True), [], head, undone=[])
    if old and (step := log.step(root, old, head)):
        changes = log.changes(root, f"{old}..{head}")
        undone: list[log.Change] | None = None
        if len(step.dropped) <= MAX_UNDONE and not step.drops_a_merge:
            undone = log.changes(root, f"{head}..{old}") if step.dropped else []
        walk = Walk(root, head, changes, whole=False, on_top=not step.merges)
        return Past(walk, changes, old, step.merges, step.dropped, undone)
    changes = log.changes(root, head)
    return Past(Walk(root, head, changes, whole=True, on_top=True), changes)
