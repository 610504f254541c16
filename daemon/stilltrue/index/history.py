"""What became of the paths that a branch once had."""

import posixpath
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from stilltrue.index.batch import NotReady, gather
from stilltrue.index.files import Files
from stilltrue.index.path_index import key_of
from stilltrue.index.recorder import DependencyRecorder, shared
from stilltrue.index.removed_paths import Removal, RemovedPaths
from stilltrue.model import Commit
from stilltrue.text import globs

_TELLING_LINES = 4
_MAX_DROPPED = 200


class PathOutcome(NamedTuple):
    path: str
    commit: Commit | None  # None while the deletion is not committed, and in a folder without git
    successor: str | None


class History:
    def __init__(self, recorder: DependencyRecorder, files: Files) -> None:
        self._recorder, self._repository, self._files = recorder, recorder.repository, files

    @property
    def never_had(self) -> str:
        """The phrase for messages that says that no commit had something."""
        if self._repository.is_shallow:
            return "this clone is shallow"
        if self._repository.is_partial:
            return "this partial clone cannot tell whether it ever was"
        return "this branch's history never had it" if self._repository.head else "there is no commit that had it"

    def had(self, path: str) -> bool:
        self._recorder.note("path", path.lower())
        return self._removed.has(path)

    @shared
    def outcome(self, path: str) -> PathOutcome | None:
        """Returns what became of a file or folder that is not there now, or None if it never was."""
        return self._outcome(path, ())

    def removals_under(self, folder: str) -> list[Removal]:
        """Returns the last removal of each file that the folder has lost."""
        rows = (self._removed.of(path) for path in (self._removed.files_under(folder) if self.had(folder) else ()))
        return [own[-1] for own in ([row for row in some if not row.by_merge] for some in rows) if own]

    def destination(self, folder: str, rows: list[Removal]) -> str | None:
        """Returns the folder that now holds most of these files."""
        return self._destination(folder, rows, (folder,))

    def ending_in(self, tail: str, any_case: bool = False) -> list[str]:
        fold = str.lower if any_case else str
        return sorted(path for path in self._named_like(tail) if fold(f"/{path}").endswith(fold(f"/{tail}")))

    def with_stem(self, path: str) -> list[str]:
        return sorted(old for old in self._named_like(path) if old.rpartition(".")[0] == path)

    def matching(self, pattern: str, test: Callable[[str], bool] | None = None) -> list[str]:
        self._recorder.note("pattern", pattern)
        return list(filter(test or globs.matcher(pattern), self._everything()))

    def former_names(self, path: str) -> set[str]:
        found: set[str] = set()
        todo = [path]
        while todo:
            new = set(self._removed.predecessors(todo.pop())) - found
            found |= new
            todo += new
        return found - {path}

    @property
    def _removed(self) -> RemovedPaths:
        if self._repository.head and self._repository.delta is None:
            raise NotReady
        return self._repository.removed

    @shared
    def _everything(self) -> list[str]:
        return list(self._removed.paths())

    def _named_like(self, path: str) -> list[str]:
        self._recorder.note("name", key_of(path))
        return self._removed.named_like(path)

    def _rows(self, path: str) -> list[Removal]:
        self._recorder.note("path", path.lower())
        return self._removed.of(path)

    def _outcome(self, path: str, visited: tuple[str, ...]) -> PathOutcome | None:
        """Works as `outcome`. `visited` ends a cycle of folders that moved into each other."""
        if last := self._last(path):
            return PathOutcome(path, last.commit, self._follow(last))
        return None if path in visited else self._folder_outcome(path, (*visited, path))

    def _last(self, path: str) -> Removal | None:
        rows = self._rows(path)
        if rows and rows[-1].by_merge:
            deletions = (change for change in self._repository.merges.get(path) if change.status == "D")
            if merge := next(deletions, None):
                return rows[-1]._replace(commit=merge.commit, successor="")
        return next((row for row in reversed(rows) if not row.by_merge), None)

    def _paired(self, row: Removal) -> Removal:
        """Fills in where an edited file went. Comparing contents is costly, so it is done only when a verdict asks."""
        if row.successor != "":
            return row
        known = self._repository.cache.tables["renames"]
        if row.commit.id not in known:
            self._recorder.require_search()
            known[row.commit.id] = self._repository.renames.get(row.commit.id)
        return row._replace(successor=(known.get(row.commit.id) or {}).get(row.path))

    def _firmly_paired(self, row: Removal) -> Removal:
        """Works as `_paired`, but needs more evidence than similarity for very short files, which all look alike."""
        paired = self._paired(row)
        if row.successor or not paired.successor:
            return paired
        old, new, objects = row.path, paired.successor, self._repository.objects
        way = (posixpath.dirname(old), posixpath.dirname(new))
        if way[0] == way[1] and key_of(old) == key_of(new):
            return paired
        before = objects.file(f"{row.commit.id}^", old) or objects.file(f"{row.commit.id}^2", old) or b""
        after = objects.file(row.commit.id, new) or b""
        if before == after or len(_substance(before) & set(map(bytes.strip, after.splitlines()))) >= _TELLING_LINES:
            return paired
        pairs = self._repository.cache.tables["renames"].get(row.commit.id) or {}
        alike = sum(tuple(map(posixpath.dirname, pair)) == way for pair in pairs.items())
        return paired if alike > 1 and way[0] != way[1] else paired._replace(successor=None)

    def _follow(self, row: Removal) -> str | None:
        """Returns the last name in a chain of renames that is there now."""
        chain: list[Removal] = []
        step: Removal | None = row
        while step and (step := self._firmly_paired(step)).successor and step not in chain:
            chain.append(last := step)
            onward = (other for other in self._rows(step.successor) if not other.by_merge)
            step = next((other for other in onward if other.when() > last.when() and other.commit != last.commit), None)
            if step is None and last.successor and not self._files.is_tracked(last.successor):
                step = dropped if (dropped := self._last(last.successor)) and dropped.by_merge else None
        return next(filter(self._files.has, (link.successor for link in reversed(chain) if link.successor)), None)

    def _folder_outcome(self, folder: str, visited: tuple[str, ...]) -> PathOutcome | None:
        latest = [self._removed.of(path)[-1] for path in self._removed.files_under(folder)]
        if not latest:
            return None
        rows = [row for row in latest if not row.by_merge]
        # A file that a merge dropped takes a search to date, so it is asked about only if it was the last to go.
        last = self._last(max(latest, key=Removal.when).path) or max(rows, key=Removal.when, default=None)
        if last is None:
            return None
        if last.by_merge:
            rows += filter(None, gather(self._last, [row.path for row in latest if row.by_merge][:_MAX_DROPPED]))
        final = [row for row in rows if row.commit == last.commit]
        successor = self._destination(folder, final, visited) or self._destination(folder, rows, visited)
        return PathOutcome(folder, last.commit, successor)

    def _destination(self, folder: str, rows: list[Removal], visited: tuple[str, ...]) -> str | None:
        """Returns the folder to which at least half of these files went, each keeping its place within it."""
        votes = Counter(
            row.successor.removesuffix(row.path[len(folder) :])
            for row in gather(self._paired, rows)
            if row.successor and row.successor.endswith(row.path[len(folder) :])
        ).most_common(2)
        if not votes or votes[0][1] * 2 < len(rows) or (len(votes) > 1 and votes[0][1] == votes[1][1]):
            return None
        if self._files.has(votes[0][0]):
            return votes[0][0]
        onward = self._outcome(votes[0][0], visited)
        return onward.successor if onward else None


def _substance(data: bytes) -> set[bytes]:
    """Returns a file's lines, without a template's comments unless they are all that it has."""
    lines = {line.strip() for line in data.splitlines() if len(line.strip(b" \t-{}[]();,")) > 1}
    return {line for line in lines if not line.startswith((b"# ", b"//", b"/*", b"* "))} or lines
