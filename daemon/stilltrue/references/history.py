"""What became of the paths that a branch once had. Each question is noted on the trail."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from stilltrue import globs
from stilltrue.git import log
from stilltrue.model import Commit
from stilltrue.references.departures import Departure, Departures
from stilltrue.references.index import key_of
from stilltrue.references.trail import Need, Trail
from stilltrue.shelf import Shelf


class Fate(NamedTuple):
    path: str
    commit: Commit | None  # None while the deletion is not committed, and in a plain folder
    successor: str | None


class History:
    def __init__(
        self,
        departures: Departures,
        renames: Shelf[dict[str, str]],
        trail: Trail,
        exists: Callable[[str], bool],
        merge_that_dropped: Callable[[str], Commit | None],
    ) -> None:
        """`renames` holds, for each commit whose contents have been compared, where its edited files went."""
        self._departures, self._renames, self._trail = departures, renames, trail
        self._exists, self._merge_that_dropped = exists, merge_that_dropped
        self._fates: dict[str, tuple[Fate | None, set[Need]]] = {}
        self._wanted: set[str] = set()  # commits whose renames were needed and not known
        self.guesses = 0  # rises with every answer that was given without them

    def learn(self, root: str) -> None:
        """Ends the guessing. Comparing contents is costly, so it is done only for commits that a reference led to."""
        for commit, renames in log.renames(root, self._wanted).items():
            self._renames[commit] = renames
        self._wanted = set()

    def had(self, path: str) -> bool:
        self._trail.note("path", path.lower())
        return self._departures.has(path)

    def fate(self, path: str) -> Fate | None:
        """For a file or folder that is not there now. None if it never was."""
        if path in self._fates:
            return self._trail.replay(self._fates[path])
        guesses, self._fates[path] = self.guesses, (None, set())  # ends a cycle of folders that moved into each other
        self._fates[path] = self._trail.record(self._find_fate, path)
        return self._trail.replay(self._fates[path] if guesses == self.guesses else self._fates.pop(path))

    def ending_in(self, tail: str, any_case: bool = False) -> list[str]:
        fold = str.lower if any_case else str
        return sorted(path for path in self._named_like(tail) if fold(f"/{path}").endswith(fold(f"/{tail}")))

    def with_stem(self, path: str) -> list[str]:
        return sorted(old for old in self._named_like(path) if old.rpartition(".")[0] == path)

    def matching(self, pattern: str) -> list[str]:
        self._trail.note("pattern", pattern)
        return list(filter(globs.matcher(pattern), self._everything))

    def former_names(self, path: str) -> set[str]:
        found: set[str] = set()
        todo = [path]
        while todo:
            new = set(self._departures.predecessors(todo.pop())) - found
            found |= new
            todo += new
        return found - {path}

    @cached_property
    def _everything(self) -> list[str]:
        return list(self._departures.paths())

    def _named_like(self, path: str) -> list[str]:
        self._trail.note("name", key_of(path))
        return self._departures.named_like(path)

    def _rows(self, path: str) -> list[Departure]:
        self._trail.note("path", path.lower())
        return self._departures.of(path)

    def _find_fate(self, path: str) -> Fate | None:
        last = self._last(path)
        return Fate(path, last.commit, self._follow(last)) if last else self._folder_fate(path)

    def _last(self, path: str) -> Departure | None:
        rows = self._rows(path)
        if rows and rows[-1].by_merge and (merge := self._merge_that_dropped(path)):
            return rows[-1]._replace(commit=merge)
        return next((row for row in reversed(rows) if not row.by_merge), None)

    def _paired(self, row: Departure) -> Departure:
        if row.successor != "":
            return row
        renames = self._renames.get(row.commit.id)
        if renames is None:
            self._wanted.add(row.commit.id)
            self.guesses += 1
        return row._replace(successor=renames.get(row.path) if renames else None)

    def _follow(self, row: Departure) -> str | None:
        """The last name in its chain of renames that is there now."""
        chain: list[Departure] = []
        step: Departure | None = row
        while step and (step := self._paired(step)).successor and step not in chain:
            chain.append(last := step)
            onward = (other for other in self._rows(last.successor or "") if not other.by_merge)
            step = next((other for other in onward if other.when() > last.when() and other.commit != last.commit), None)
        return next(filter(self._exists, (link.successor for link in reversed(chain) if link.successor)), None)

    def _folder_fate(self, folder: str) -> Fate | None:
        latest = [self._departures.of(path)[-1] for path in self._departures.files_under(folder)]
        if not latest:
            return None
        rows = [row for row in latest if not row.by_merge]
        # A file that a merge dropped takes a process to date, so it is asked about only if it was the last to go.
        last = self._last(max(latest, key=Departure.when).path) or max(rows, key=Departure.when, default=None)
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
