"""The files of a view's tree, and which of them HEAD has."""

import contextlib
import os
import posixpath
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import islice

from stilltrue.errors import Unreadable
from stilltrue.git import content
from stilltrue.index import disk, path_index
from stilltrue.index.batch import NotReady, gather
from stilltrue.index.dependencies import lines_subject
from stilltrue.index.path_index import parents
from stilltrue.index.recorder import DependencyRecorder, SearchRefused, shared
from stilltrue.text import globs, textfile


class Files:
    def __init__(self, recorder: DependencyRecorder) -> None:
        self._recorder, self._repository = recorder, recorder.repository

    @shared
    def has(self, path: str) -> bool:
        """Returns True if the file or folder is in the tree, or is only left out by a sparse checkout."""
        is_present = self._repository.tree.has(path)
        self._recorder.note("disk", disk.fact("present", path, is_present))
        if is_present:
            # Where the file system ignores case, a wrong spelling must not pass for the right one.
            named = self._repository.paths.named_like(path)
            return self.is_known(path) or path.lower() not in map(str.lower, named)
        if not self.is_tracked(path):
            return False
        if self._bits(path) & path_index.SUBMODULE:  # it is not checked out
            return True
        self._recorder.note("always")
        return path in self._repository.outside_sparse_checkout

    def has_outside(self, path: str) -> bool:
        """Returns True if an absolute path is on disk, whichever tree the view stands on."""
        answer = disk.is_present("/", path)
        self._recorder.note("disk", disk.fact("present", path, answer))
        return answer

    def is_known(self, path: str) -> bool:
        """Returns True if HEAD or the tree has the path."""
        return bool(self._bits(path))

    def is_folder(self, path: str) -> bool:
        return bool(self._bits(path) & path_index.FOLDER)

    def is_tracked(self, path: str, kinds: int = path_index.TRACKED) -> bool:
        return bool(self._bits(path) & kinds)

    def has_folder(self, path: str) -> bool:
        """Returns True if the folder exists in the tree, even when it is empty."""
        answer = self._repository.tree.has_folder(path)
        self._recorder.note("disk", disk.fact("folder", path, answer))
        return answer

    def is_opaque(self, path: str) -> bool:
        """Returns True for a path within a submodule or behind a link, of which this history says nothing."""
        return "/" in path and self._is_opaque_folder(path.rpartition("/")[0])

    def is_ignored(self, path: str) -> bool:
        """Returns True if git ignores the path, where it was or where its folder is now."""
        if self._repository.layout is None:
            return False
        self._recorder.require_search()
        folder, name = posixpath.split(path)
        asked = [posixpath.join(one, name) for one in self._folders_to_ask_about(folder)]
        spellings = [*asked, *(f"{place}/" for place in asked if "." not in name[1:])]
        return any(gather(self._repository.ignored.get, spellings))

    def ask_ahead_if_ignored(self, path: str) -> None:
        """Queues the query of `is_ignored` without waiting, so that git answers it in one batch with others."""
        with contextlib.suppress(NotReady, SearchRefused):
            self.is_ignored(path)

    def ending_in(self, tail: str, any_case: bool = False) -> list[str]:
        """Returns the known paths that end in these whole names, shortest first."""
        fold = str.lower if any_case else str
        named, wanted = self._named_like(tail), fold(f"/{tail}")
        found = (path for path in named if fold(f"/{path}").endswith(wanted))
        return sorted(found, key=lambda path: (len(path), not named[path] & path_index.FILE, path))

    def with_stem(self, tail: str) -> list[str]:
        """Returns the files that end in `tail` and an extension, as an import would name them."""
        files = (path for path, bits in self._named_like(tail).items() if bits & path_index.FILE)
        return sorted(path for path in files if f"/{path.rpartition('.')[0]}".endswith(f"/{tail}"))

    def matching(self, pattern: str) -> Iterator[str]:
        for kind in (path_index.FILE, path_index.FOLDER):
            yield from filter(globs.matcher(pattern), _within(self._sorted(kind), pattern))
        self._recorder.note("pattern", pattern)  # whoever stops at a match does not care what else comes or goes

    def tracked(self, pattern: str, test: Callable[[str], bool] | None = None) -> list[str]:
        """Returns the tracked files that match a glob. `test` must give the same answers, only sooner."""
        self._recorder.note("pattern", pattern)
        return list(filter(test or globs.matcher(pattern), _within(self._sorted(path_index.TRACKED_FILE), pattern)))

    @shared
    def in_folder(self, folder: str) -> list[str]:
        """Returns the files and folders that HEAD has directly in a folder."""
        self._recorder.note("pattern", posixpath.join(folder, "*"))
        repository = self._repository
        children = repository.objects.children(repository.head, folder) if repository.head else []
        return [posixpath.join(folder, name) for name, _ in children]

    def read(self, path: str) -> bytes | None:
        """Returns a file's bytes in the tree, or None if it has none or a link leads it out of the workspace."""
        self._recorder.note("content", path)
        self.watch_if_edited(path)
        return self.read_uncommitted(path)

    def watch_if_edited(self, path: str, word: str = "") -> None:
        """Has the git hook and the gate watch a file, or a word in it, if it has edits that are not committed.

        Such an edit can take a verdict's anchor, and leave the verdict silent until its commit.
        """
        if self._is_edited(path):
            self._recorder.note("lines", lines_subject(path, word))

    @shared
    def read_uncommitted(self, path: str) -> bytes | None:
        """Works as `read`, but the caller depends only on the disk, and notes which part of the commit matters."""
        data = self._repository.tree.read(path)
        self._recorder.note("disk", disk.fact("digest", path, disk.digest(data)))
        return self._committed(path) if data is None and self.is_tracked(path) and self.has(path) else data

    @shared
    def text(self, path: str) -> str | None:
        return decoded(self.read(path))

    def committed_instead(self, path: str) -> bytes | None:
        """Returns what HEAD has in a tracked file, or None if the tree has the same."""
        return None if content.is_blob(self.read(path), self._blob(path)) else self._committed(path) or b""

    def untracked_copy(self, path: str) -> str | None:
        """Returns where a tracked file has gone that was moved without telling git."""
        if not self.is_tracked(path, path_index.TRACKED_FILE):
            return None
        self._recorder.note("always")
        ending, blob, tree = posixpath.splitext(path)[1], self._blob(path), self._repository.tree
        others = islice((other for other in self._untracked() if other.endswith(ending)), 100)
        return next((other for other in others if content.is_blob(tree.read(other), blob)), None)

    def staged_moves(self) -> dict[str, str]:
        self._recorder.note("always")
        return self._repository.staged_moves

    @property
    def seen(self) -> Collection[str]:
        """The paths that a folder without git had at earlier checks."""
        return self._repository.seen

    def _bits(self, path: str) -> int:
        self._recorder.note("path", path.lower())
        return self._repository.paths.bits(path)

    def _named_like(self, path: str) -> Mapping[str, int]:
        self._recorder.note("name", path_index.key_of(path))
        return self._repository.paths.named_like(path)

    @shared
    def _is_opaque_folder(self, folder: str) -> bool:
        return any(self._bits(one) & path_index.OPAQUE for one in (folder, *parents(folder)))

    @shared
    def _folders_to_ask_about(self, folder: str) -> list[str]:
        """Returns the folder and those that it may have become, and depends on their rules for what to ignore."""
        folders = list(filter(self._can_ask_git_about, (*(self.ending_in(folder) if "/" in folder else []), folder)))
        self._depend_on_outside_rules()
        for one in {"", *folders, *(parent for own in folders for parent in parents(own))}:
            self.read(posixpath.join(one, ".gitignore"))
        return folders

    def _can_ask_git_about(self, folder: str) -> bool:
        """Returns False for a folder behind a link or in a submodule. Git gives up on its whole list at one."""
        is_linked = any(os.path.islink(f"{self._repository.root}/{one}") for one in (folder, *parents(folder)))
        return not folder or not (self._is_opaque_folder(folder) or is_linked)

    @shared
    def _is_edited(self, path: str) -> bool:
        blob = self._blob(path) if self._repository.paths.bits(path) & path_index.TRACKED_FILE else ""
        return bool(blob) and not content.is_blob(self._repository.read(path), blob)

    def _blob(self, path: str) -> str:
        repository = self._repository
        if path in repository.entries:
            return repository.entries[path].blob
        item = repository.objects.find(repository.head, path) if repository.head else None
        return item.id if item else ""

    def _committed(self, path: str) -> bytes | None:
        return self._repository.objects.blob(self._blob(path))

    @shared
    def _depend_on_outside_rules(self) -> None:
        for path in self._repository.ignore_sources:
            self._recorder.note("disk", disk.fact("outside", path, disk.outside_digest(path)))

    @shared
    def _sorted(self, kind: int) -> list[str]:
        return sorted(path for path, bits in self._repository.paths.everything() if bits & kind)

    @shared
    def _untracked(self) -> list[str]:
        rows = self._repository.paths.everything()
        return sorted(path for path, bits in rows if bits & path_index.FILE == path_index.DISK_FILE)


def decoded(data: bytes | None) -> str | None:
    """Returns the text with plain line ends, or None if there are no bytes or they are not text."""
    try:
        return None if data is None else textfile.decode(data).plain()
    except Unreadable:
        return None


def _within(paths: list[str], pattern: str) -> list[str]:
    """Returns the stretch of sorted paths that begin as the pattern does."""
    folder = globs.fixed_folder(pattern).strip("/")
    return paths[bisect_left(paths, folder) : bisect_left(paths, f"{folder}0")] if folder else paths  # "0" follows "/"
