"""What became of the paths that a branch once had."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import NamedTuple

from stilltrue import globs
from stilltrue.git import log
from stilltrue.model import Commit, Departure
from stilltrue.references.snapshot import parents

_EMPTY_BLOBS = (
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
)


class Fate(NamedTuple):
    path: str
    commit: Commit | None  # None while the deletion is not committed, and in a plain folder
    successor: str | None


def departures(changes: Sequence[log.Change], first_order: int, present: Container[str] | None) -> list[Departure]:
    """From a walk of history. Given the tree at its end, also the files that only a merge can have dropped."""
    moves = {
        (c.commit.id, _folder(c.old_path), _folder(c.path)) for c in changes if c.status == "R" and not _is_empty(c)
    }
    empty = Counter(c.commit.id for c in changes if c.status in "DR" and _is_empty(c))
    adding = {change.commit.id for change in changes if change.status == "A"}
    found: list[Departure] = []
    alive: dict[str, Departure] = {}
    # A rename can give two rows, each with an order of its own.
    for order, change in zip(count(first_order, 2), changes):
        if change.status in "DR":
            # Git pairs any two empty files. Among several, that is a move only if their neighbours went the same way.
            way = (change.commit.id, _folder(change.old_path), _folder(change.path))
            moved = change.status == "R" and (way in moves or empty[change.commit.id] == 1)
            unpaired = "" if change.commit.id in adding and not _is_empty(change) else None
            found.append(Departure(order, change.commit, change.old_path, change.path if moved else unpaired))
            alive.pop(change.old_path, None)
        if change.status in "AR":
            alive[change.path] = Departure(order + 1, change.commit, change.path, None, by_merge=True)
    return found + [row for path, row in alive.items() if present is not None and path not in present]


class History:
    def __init__(
        self,
        rows: Iterable[Departure],
        exists: Callable[[str], bool],
        merge_that_dropped: Callable[[str], Commit | None],
    ) -> None:
        self._exists, self._merge_that_dropped = exists, merge_that_dropped
        self._by_path: dict[str, list[Departure]] = {}
        for row in sorted(rows, key=_when):
            self._by_path.setdefault(row.path, []).append(row)
        self._fates: dict[str, Fate | None] = {}
        self.renames: dict[str, dict[str, str]] = {}
        self.wanted: set[str] = set()  # commits whose renames were needed and not known
        self.guesses = 0  # rises with every answer that was given without them

    def learn(self, renames: dict[str, dict[str, str]]) -> None:
        """Comparing contents is costly, so it is done only for the commits that a reference leads to."""
        self.renames |= renames
        self.wanted = set()

    def had(self, path: str) -> bool:
        return path in self._by_path or path in self._under

    def paths(self) -> Iterable[str]:
        return self._by_path

    def fate(self, path: str) -> Fate | None:
        """For a file or folder that is not there now. None if it never was."""
        if path in self._fates:
            return self._fates[path]
        guesses, self._fates[path] = self.guesses, None  # ends a cycle of folders that moved into each other
        if last := self._last(path):
            self._fates[path] = Fate(path, last.commit, self._follow(last))
        elif path in self._under:
            self._fates[path] = self._folder_fate(path)
        return self._fates[path] if guesses == self.guesses else self._fates.pop(path)

    def ending_in(self, tail: str, any_case: bool = False) -> list[str]:
        paths = self._by_name.get(tail.rpartition("/")[2].lower(), ())
        fold = str.lower if any_case else str
        return [path for path in paths if fold(f"/{path}").endswith(fold(f"/{tail}"))]

    def with_stem(self, path: str) -> list[str]:
        folder = self._under.get(_folder(path), ()) if "/" in path else self._by_path
        return [old for old in folder if old.rpartition(".")[0] == path]

    def matching(self, pattern: str) -> Iterator[str]:
        match = globs.matcher(pattern)
        return (path for paths in (self._by_path, self._under) for path in paths if match(path))

    def former_names(self, path: str) -> set[str]:
        found, todo = set(), [path]
        while todo:
            for earlier in self._came_from.get(todo.pop(), ()):
                todo += () if earlier in found else (earlier,)
                found.add(earlier)
        return found - {path}

    def _last(self, path: str) -> Departure | None:
        rows = self._by_path.get(path, [])
        if rows and rows[-1].by_merge and (merge := self._merge_that_dropped(path)):
            return rows[-1]._replace(commit=merge)
        return next((row for row in reversed(rows) if not row.by_merge), None)

    def _paired(self, row: Departure) -> Departure:
        if row.successor != "":
            return row
        if row.commit.id not in self.renames:
            self.wanted.add(row.commit.id)
            self.guesses += 1
        return row._replace(successor=self.renames.get(row.commit.id, {}).get(row.path))

    def _follow(self, row: Departure) -> str | None:
        """The last name in its chain of renames that is there now."""
        chain: list[Departure] = []
        step: Departure | None = row
        while step and (step := self._paired(step)).successor and step not in chain:
            chain.append(step)
            later = [other for other in self._by_path.get(step.successor or "", ()) if not other.by_merge]
            step = next(
                (other for other in later if _when(other) > _when(chain[-1]) and other.commit != chain[-1].commit), None
            )
        return next(
            (link.successor for link in reversed(chain) if link.successor and self._exists(link.successor)), None
        )

    def _folder_fate(self, folder: str) -> Fate | None:
        # A file that a merge dropped takes a process to date, so it is asked about only if it was the last to go.
        newest = max(self._under[folder], key=lambda path: _when(self._by_path[path][-1]))
        rows = [row for path in self._under[folder] if not (row := self._by_path[path][-1]).by_merge]
        last = self._last(newest) or max(rows, key=_when, default=None)
        if last is None:
            return None
        final = [row for row in rows if row.commit == last.commit]
        return Fate(folder, last.commit, self._destination(folder, final) or self._destination(folder, rows))

    def _destination(self, folder: str, rows: list[Departure]) -> str | None:
        """The folder to which at least half of these files went, each keeping its place within it."""
        votes = Counter(
            row.successor.removesuffix(row.path[len(folder) :])
            for row in map(self._paired, rows)
            if row.successor and row.successor.endswith(row.path[len(folder) :])
        ).most_common(2)
        if not votes or votes[0][1] * 2 < len(rows) or (len(votes) > 1 and votes[0][1] == votes[1][1]):
            return None
        if self._exists(votes[0][0]):
            return votes[0][0]
        onward = self.fate(votes[0][0])
        return onward.successor if onward else None

    @cached_property
    def _under(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in self._by_path:
            for parent in parents(path):
                index.setdefault(parent, []).append(path)
        return index

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in sorted({*self._by_path, *self._under}):
            index.setdefault(path.rpartition("/")[2].lower(), []).append(path)
        return index

    @cached_property
    def _came_from(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for row in (row for rows in self._by_path.values() for row in rows):
            if row.successor:
                index.setdefault(row.successor, []).append(row.path)
        return index


def _when(row: Departure) -> tuple[int, int]:
    return row.commit.time, row.order


def _folder(path: str) -> str:
    return path.rpartition("/")[0]


def _is_empty(change: log.Change) -> bool:
    return change.old_blob in _EMPTY_BLOBS
