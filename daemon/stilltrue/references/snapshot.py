"""What a workspace holds at this moment: the commit's tree and the disk."""

import os
import posixpath
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice

from stilltrue import globs, places, textfile
from stilltrue.errors import Unreadable
from stilltrue.git import content, log

_VENDORED = frozenset(("vendor", "vendored", "third_party", "node_modules"))
_FOREIGN = _VENDORED | {"fixtures", "testdata", "examples", "templates"}
_LITTER = frozenset(("__pycache__", ".DS_Store", "node_modules", ".pytest_cache", ".mypy_cache"))


def parents(path: str) -> Iterator[str]:
    """Nearest first, without the root."""
    while path := path.rpartition("/")[0]:
        yield path


def is_foreign(path: str, tail: str = "") -> bool:
    """Whether the part of a path before its tail leads into someone else's code."""
    return not _FOREIGN.isdisjoint(path[: len(path) - len(tail)].split("/"))


def is_vendored(path: str) -> bool:
    return not _VENDORED.isdisjoint(path.split("/"))


def on_disk(root: str, path: str) -> bool:
    """A folder that a move left behind, with nothing but caches in it, does not count."""
    full = os.path.join(root, path)
    if not os.path.isdir(full) or os.path.islink(full):
        return os.path.lexists(full)
    try:
        with os.scandir(full) as entries:
            return any(entry.name not in _LITTER and on_disk(full, entry.name) for entry in entries)
    except (OSError, RecursionError):
        return True


class Snapshot:
    """Remembers what it was asked, so that the next check can tell whether any answer has changed."""

    def __init__(
        self,
        root: str,
        head: str | None,
        tracked: Mapping[str, content.Entry],
        listing: Iterable[str],
        is_repository: bool,
    ) -> None:
        self.is_repository = is_repository
        self.root, self.head, self.tracked = root, head, tracked
        self.files = sorted({*tracked, *listing})
        self.tracked_folders = _folders(tracked)
        self.folders = self.tracked_folders | _folders(path for path in self.files if path not in tracked)
        self.probes: dict[str, bool] = {}
        self.read_files: dict[str, bytes | None] = {}
        self.used_index = False

    def is_tracked(self, path: str) -> bool:
        return path in self.tracked or path in self.tracked_folders

    def is_known(self, path: str) -> bool:
        return path in self._by_name.get(path.rpartition("/")[2].lower(), ())

    def has(self, path: str) -> bool:
        if path not in self.probes:
            self.probes[path] = on_disk(self.root, path)
        if self.probes[path]:
            # Where the file system ignores case, a wrong spelling must not pass for the right one.
            return self.is_known(path) or self.other_case(path) is None
        return self.is_tracked(path) and path in self._sparse

    def other_case(self, path: str) -> str | None:
        lower = path.lower()
        return next(
            (p for p in self._by_name.get(lower.rpartition("/")[2], ()) if p != path and p.lower() == lower), None
        )

    def is_opaque(self, path: str) -> bool:
        """Within a submodule or behind a link, where this history says nothing."""
        modes = (self.tracked[parent].mode for parent in parents(path) if parent in self.tracked)
        return any(mode in (content.LINK, content.SUBMODULE) for mode in modes)

    def is_behind_link(self, path: str) -> bool:
        return any(os.path.islink(f"{self.root}/{parent}") for parent in parents(path))

    def ending_in(self, tail: str, any_case: bool = False) -> Iterator[str]:
        """Tracked or on disk, shortest first."""
        wanted = f"/{tail.lower() if any_case else tail}"
        for path in self._by_name.get(tail.rpartition("/")[2].lower(), ()):
            if f"/{path.lower() if any_case else path}".endswith(wanted):
                yield path

    def with_stem(self, tail: str) -> Iterator[str]:
        """Files that are `tail` with some extension, as an import would name them."""
        paths = self._by_stem.get(tail.rpartition("/")[2], ())
        return (path for path in paths if f"/{path.rpartition('.')[0]}".endswith(f"/{tail}"))

    def matching(self, pattern: str) -> Iterator[str]:
        match = globs.matcher(pattern)
        return (path for paths in (self.files, sorted(self.folders)) for path in paths if match(path))

    def text(self, path: str) -> str | None:
        """A file of the work tree. Never one that a link leads to outside it."""
        if path not in self.read_files:
            self.read_files[path] = read_within(self.root, path)
        try:
            return None if (data := self.read_files[path]) is None else textfile.decode(data).plain()
        except Unreadable:
            return None

    def untracked_copy(self, path: str) -> str | None:
        """Where a tracked file has gone that was moved without telling git."""
        if path not in self.tracked:
            return None
        ending = posixpath.splitext(path)[1]
        others = islice((other for other in self.files if other not in self.tracked and other.endswith(ending)), 100)
        return next(
            (other for other in others if content.is_blob(read_within(self.root, other), self.tracked[path].blob)), None
        )

    @cached_property
    def staged_moves(self) -> dict[str, str]:
        self.used_index = True
        changes = log.staged(self.root, self.head) if self.head else []
        return {change.old_path: change.path for change in changes if change.status == "R"}

    @cached_property
    def _sparse(self) -> set[str]:
        self.used_index = True
        left_out = {path for path, tag in content.index(self.root).items() if tag == "S"}
        return left_out | _folders(left_out)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in sorted((*self.files, *sorted(self.folders)), key=len):
            index.setdefault(path.rpartition("/")[2].lower(), []).append(path)
        return index

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in self.files:
            index.setdefault(path.rpartition("/")[2].rpartition(".")[0], []).append(path)
        return index


def read_within(root: str, path: str) -> bytes | None:
    try:
        real = os.path.realpath(posixpath.join(root, path))
        return textfile.read_bytes(real) if places.inside(real, root) else None
    except (Unreadable, ValueError):
        return None


def _folders(paths: Iterable[str]) -> set[str]:
    folders = {path.rpartition("/")[0] for path in paths} - {""}
    return folders | {parent for folder in folders for parent in parents(folder)}
