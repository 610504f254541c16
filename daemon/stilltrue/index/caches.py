"""What is known of a repository between checks, and how each part follows HEAD."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from stilltrue.index import disk, path_index
from stilltrue.index.dependencies import Dependency, lines_subject, word_subject
from stilltrue.index.history_cache import HistoryCache
from stilltrue.index.path_index import PathIndex
from stilltrue.model import Commit
from stilltrue.system.paged_map import Tables

if TYPE_CHECKING:  # a repeat check loads nothing that runs git
    from stilltrue.git.log import Change
    from stilltrue.index.commit_delta import CommitDelta

_ANSWERS = ("by file", "by word", "by commit", "words")


class RepositoryCache:
    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self._open_answers()

    @property
    def paths(self) -> PathIndex:
        return PathIndex(self.tables["paths"])

    def clear_answers(self) -> None:
        """Drops the cached search results, for when HEAD has moved too far to follow incrementally."""
        self.tables.clear(*_ANSWERS)
        self._open_answers()

    def clear_removals(self) -> None:
        from stilltrue.index import removed_paths

        self.tables.clear(*removed_paths.TABLES)

    def advance(self, delta: "CommitDelta") -> tuple[set[Dependency], set[str]]:
        """Follows new commits. Returns the contents and words that changed, and the paths that came or went."""
        from stilltrue.git.log import paths_in
        from stilltrue.index.file_roles import areas_of
        from stilltrue.index.word_index import WordIndex

        changes = [change for change in (*delta.changes, *(delta.undone or ()), *delta.net) if not change.is_folder]
        touched, undone = paths_in(changes), paths_in(delta.undone or ())
        for path in touched:
            self.by_file.expire(path) if delta.is_on_top and path not in undone else self.by_file.forget(path)
        changed: set[Dependency] = {("content", path) for path in touched}
        for word, path in WordIndex(self.tables["words"]).update(delta.root, changes):
            self.by_word.forget(word)
            changed.add(("lines", lines_subject(path, word)))
            changed.update(("word", word_subject(word, area)) for area in areas_of(path))
        came_or_went = paths_in(change for change in changes if change.status != "M")
        folders = self._reindex(delta.root, delta.net, came_or_went) if came_or_went else set()
        return changed, came_or_went | folders | _refilled(delta.changes)

    def record_removals(self, delta: "CommitDelta") -> set[str]:
        """Brings the removed paths up to the head, and returns those that it added. `paths` must be current."""
        from stilltrue.git.log import paths_in
        from stilltrue.index.removed_paths import Removal, RemovedPaths, in_changes

        kept: list[Removal] = []
        if delta.undone is None:
            old = () if delta.is_whole else RemovedPaths(self.tables).all()
            kept = [row for row in old if row.commit.id not in delta.dropped]
            self.clear_removals()
            self.tables.clear(*["renames"] if delta.is_whole else [])
        record, first = RemovedPaths(self.tables), self.tables["counters"].get("removals") or 0
        record.add(kept)
        for path in paths_in(delta.undone or ()):
            record.remove(path, delta.dropped)
        paths, may_hide = self.paths, delta.is_whole or bool(delta.merges)
        rows = in_changes(
            delta.changes,
            first,
            lambda path: may_hide and not paths.bits(path) & path_index.TRACKED_FILE,
            record.has_file,
        )
        record.add(rows)
        first += 2 * len(delta.changes)
        unexplained = [path for path in delta.lost_in_merges() if not record.has_file(path)]
        merge = Commit(delta.merges[0] if delta.merges else "", 0, "")
        record.add(Removal(order, merge, path, None, by_merge=True) for order, path in enumerate(unexplained, first))
        self.tables["counters"]["removals"] = first + len(unexplained)
        return {*unexplained, *(row.path for row in (*kept, *rows))}

    def was_removed(self, path: str) -> bool:
        from stilltrue.index.removed_paths import RemovedPaths

        return RemovedPaths(self.tables).has_file(path)

    def _open_answers(self) -> None:
        self.by_file, self.by_word, self.by_commit = (HistoryCache(self.tables[name]) for name in _ANSWERS[:3])

    def _reindex(self, root: str, net: Sequence["Change"], came_or_went: set[str]) -> set[str]:
        """Updates the index of paths. Returns the folders that came or went, even if only in between."""
        paths = self.paths
        # Deletions first, since a file may take a folder's place.
        for change in sorted((change for change in net if change.status != "M"), key=lambda c: c.status != "D"):
            bits = 0 if change.status == "D" else path_index.bits_of(change.mode)
            if disk.is_present(root, change.path):
                bits |= path_index.DISK_FOLDER if change.is_folder else path_index.DISK_FILE
            paths.set(change.path, bits)
        folders = path_index.folders_of(came_or_went)
        gone = {folder for folder in folders if not paths.bits(folder) & path_index.TRACKED_FOLDER}
        return gone | {change.path for change in net if change.is_folder and change.status != "M"}


def _refilled(changes: Sequence["Change"]) -> set[str]:
    """Returns the folders that one of several commits may have emptied, and a later one filled again."""
    if len({change.commit for change in changes}) < 2:
        return set()
    left = path_index.folders_of(change.old_path for change in changes if change.status in ("D", "R"))
    return left & path_index.folders_of(change.path for change in changes if change.status in ("A", "R"))
