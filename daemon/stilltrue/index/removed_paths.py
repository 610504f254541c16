"""The record of every file that left a branch, kept so that one path can be looked up without reading the rest."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

from stilltrue.git import log
from stilltrue.index.path_index import key_of
from stilltrue.model import Commit
from stilltrue.system.paged_map import PagedMap, Tables

TABLES = ("removals", "former children", "former names", "predecessors")

_EMPTY_BLOBS = (
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
)


class Removal(NamedTuple):
    """A commit deleted or renamed the file at `path`.

    A row with `by_merge` records that the file arrived at `commit`. If it is gone with no later row, a merge did that.
    """

    order: int
    commit: Commit
    path: str
    successor: str | None  # empty while unknown: the commit added files too, but none with the same content
    by_merge: bool = False

    def when(self) -> tuple[int, int]:
        return self.commit.time, self.order


def in_changes(
    changes: Sequence[log.Change], first_order: int, is_gone: Callable[[str], bool], was_removed: Callable[[str], bool]
) -> list[Removal]:
    """Returns the removals in a walk of history. `was_removed` tells which paths have rows from before the walk."""
    moves = {_way(change) for change in changes if change.status == "R" and not _is_empty(change)}
    empty = Counter(change.commit.id for change in changes if change.status in "DR" and _is_empty(change))
    adding = {change.commit.id for change in changes if change.status == "A"}
    found: list[Removal] = []
    arrivals: dict[str, list[tuple[int, Commit]]] = {}
    # A rename can give two rows, each with an order of its own.
    for order, change in zip(count(first_order, 2), changes):
        if change.status in "DR":
            # Git pairs any two empty files. Among several, that is a move only if their neighbours went the same way.
            moved = change.status == "R" and (_way(change) in moves or empty[change.commit.id] == 1)
            unpaired = "" if change.commit.id in adding and not _is_empty(change) else None
            found.append(Removal(order, change.commit, change.old_path, change.path if moved else unpaired))
        if change.status in "AR":
            arrivals.setdefault(change.path, []).append((order + 1, change.commit))
    left = {row.path: row.order for row in found}
    for path, own in arrivals.items():
        # Most files arrive once, and then stay or leave in the open. Those need no row for their arrival.
        if len(own) > 1 or was_removed(path) or (left[path] < own[0][0] if path in left else is_gone(path)):
            found += (Removal(order, commit, path, None, by_merge=True) for order, commit in own)
    return found


class RemovedPaths:
    def __init__(self, tables: Tables) -> None:
        self._rows, self._children, self._names, self._predecessors = (tables[name] for name in TABLES)

    def add(self, rows: Iterable[Removal]) -> None:
        for row in rows:
            self._enter(row.path)
            self._rows.setdefault(row.path, []).append(_stored(row))
            if row.successor:
                self._predecessors.setdefault(row.successor, []).append(row.path)

    def remove(self, path: str, commits: Container[str]) -> None:
        """Takes out what these commits did to a file, since they have left the branch."""
        for row in self.of(path):
            if row.commit.id in commits:
                _take(self._rows, path, _stored(row))
                if row.successor:
                    _take(self._predecessors, row.successor, path)
        while path and not self.has(path) and path in self.named_like(path):
            _take(self._names, key_of(path), path)
            child, path = path, path.rpartition("/")[0]
            if path:
                _take(self._children, path, child)

    def of(self, path: str) -> list[Removal]:
        """Returns a file's rows, oldest first."""
        rows = (Removal(row[0], Commit(*row[1:4]), path, *row[4:]) for row in self._rows.get(path) or ())
        return sorted(rows, key=Removal.when)

    def all(self) -> Iterator[Removal]:
        return (row for path in self._rows.whole() for row in self.of(path))

    def has_file(self, path: str) -> bool:
        return path in self._rows

    def has(self, path: str) -> bool:
        """Returns True if a file was removed at this path or below it."""
        return path in self._rows or path in self._children

    def paths(self) -> Iterator[str]:
        """Yields every file that was removed, then every folder that held one."""
        return (path for table in (self._rows, self._children) for path in sorted(table.whole()))

    def files_under(self, folder: str) -> list[str]:
        found: list[str] = []
        folders = [folder]
        while folders:
            children = self._children.get(folders.pop()) or []
            found += (path for path in children if path in self._rows)
            folders += children
        return found

    def named_like(self, path: str) -> list[str]:
        return self._names.get(key_of(path)) or []

    def predecessors(self, path: str) -> list[str]:
        return self._predecessors.get(path) or []

    def _enter(self, path: str) -> None:
        """Adds a new path and any of its folders that are new."""
        is_new = not self.has(path)
        while is_new:
            self._names.setdefault(key_of(path), []).append(path)
            child, path = path, path.rpartition("/")[0]
            is_new = bool(path) and not self.has(path)
            if path:
                self._children.setdefault(path, []).append(child)


def _stored(row: Removal) -> list[Any]:
    return [row.order, *row.commit, row.successor, row.by_merge]


def _take(table: PagedMap[list[Any]], key: str, item: object) -> None:
    items = table.setdefault(key, [])
    items.remove(item)
    if not items:
        table.pop(key)


def _way(change: log.Change) -> tuple[str, str, str]:
    return change.commit.id, change.old_path.rpartition("/")[0], change.path.rpartition("/")[0]


def _is_empty(change: log.Change) -> bool:
    return change.old_blob in _EMPTY_BLOBS
