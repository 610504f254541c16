"""What a workspace holds at this moment: the commit's tree and the disk. Each question is noted on the trail."""

import os
import posixpath
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice

from stilltrue import globs, textfile
from stilltrue.errors import Unreadable
from stilltrue.git import content, log
from stilltrue.references import disk, index
from stilltrue.references.index import PathIndex, parents
from stilltrue.references.trail import Trail


class Snapshot:
    def __init__(
        self, root: str, head: str | None, paths: PathIndex, tree: Mapping[str, content.TreeEntry], trail: Trail
    ) -> None:
        """`tree` is as much of the commit's tree as has been read already."""
        self.root, self.head, self.trail = root, head, trail
        self._paths, self._tree = paths, tree
        self.has = trail.cached(self._has)
        self._bytes = trail.cached(self._read)

    def is_known(self, path: str) -> bool:
        return bool(self._bits(path))

    def is_folder(self, path: str) -> bool:
        return bool(self._bits(path) & index.FOLDER)

    def is_tracked(self, path: str, kinds: int = index.TRACKED) -> bool:
        return bool(self._bits(path) & kinds)

    def is_folder_on_disk(self, path: str) -> bool:
        """Even an empty one."""
        answer = os.path.isdir(os.path.join(self.root, path))
        self.trail.note("disk", disk.fact("folder", path, answer))
        return answer

    def is_opaque(self, path: str) -> bool:
        """Within a submodule or behind a link, where this history says nothing."""
        return any(self._bits(parent) & index.OPAQUE for parent in parents(path))

    def is_behind_link(self, path: str) -> bool:
        return any(os.path.islink(f"{self.root}/{parent}") for parent in parents(path))

    def ending_in(self, tail: str, any_case: bool = False) -> list[str]:
        """Tracked or on disk, shortest first."""
        fold = str.lower if any_case else str
        named, wanted = self._named_like(tail), fold(f"/{tail}")
        found = (path for path in named if fold(f"/{path}").endswith(wanted))
        return sorted(found, key=lambda path: (len(path), not named[path] & index.FILE, path))

    def with_stem(self, tail: str) -> list[str]:
        """Files that are `tail` with some extension, as an import would name them."""
        files = (path for path, bits in self._named_like(tail).items() if bits & index.FILE)
        return sorted(path for path in files if f"/{path.rpartition('.')[0]}".endswith(f"/{tail}"))

    def matching(self, pattern: str) -> Iterator[str]:
        yield from filter(globs.matcher(pattern), self._everything)
        self.trail.note("pattern", pattern)  # whoever stops at a match does not care what else comes or goes

    def text(self, path: str) -> str | None:
        """A file of the work tree. Never one that a link leads to outside it."""
        try:
            return None if (data := self._bytes(path)) is None else textfile.decode(data).plain()
        except Unreadable:
            return None

    def depend_on(self, path: str) -> None:
        """For a file that git reads on our behalf."""
        self._bytes(path)

    def committed_instead(self, path: str) -> bytes | None:
        """What the commit has in a tracked file, if that is not what the work tree has."""
        blob = self._blob(path)
        return None if content.is_blob(self._bytes(path), blob) else content.blobs(self.root, [blob]).get(blob, b"")

    def untracked_copy(self, path: str) -> str | None:
        """Where a tracked file has gone that was moved without telling git."""
        if not self.is_tracked(path, index.TRACKED_FILE):
            return None
        self.trail.note("always")
        ending, blob = posixpath.splitext(path)[1], self._blob(path)
        others = islice((other for other in self._untracked if other.endswith(ending)), 100)
        return next((other for other in others if content.is_blob(disk.read_within(self.root, other), blob)), None)

    def staged_moves(self) -> dict[str, str]:
        self.trail.note("always")
        return self._staged_moves

    def _bits(self, path: str) -> int:
        self.trail.note("path", path.lower())
        return self._paths.bits(path)

    def _named_like(self, path: str) -> Mapping[str, int]:
        self.trail.note("name", index.key_of(path))
        return self._paths.named_like(path)

    def _has(self, path: str) -> bool:
        is_present = disk.is_present(self.root, path)
        self.trail.note("disk", disk.fact("present", path, is_present))
        if is_present:
            # Where the file system ignores case, a wrong spelling must not pass for the right one.
            return self.is_known(path) or path.lower() not in map(str.lower, self._paths.named_like(path))
        if not self.is_tracked(path):
            return False
        self.trail.note("always")
        return path in self._sparse

    def _read(self, path: str) -> bytes | None:
        data = disk.read_within(self.root, path)
        self.trail.note("content", path)
        self.trail.note("disk", disk.fact("digest", path, disk.digest(data)))
        return data

    def _blob(self, path: str) -> str:
        return self._tree[path].blob if path in self._tree else content.object_id(self.root, f"{self.head}:{path}")

    @cached_property
    def _everything(self) -> list[str]:
        """Files, then folders."""
        rows = sorted(self._paths.everything())
        return [path for kind in (index.FILE, index.FOLDER) for path, bits in rows if bits & kind]

    @cached_property
    def _untracked(self) -> list[str]:
        return sorted(path for path, bits in self._paths.everything() if bits & index.FILE == index.DISK_FILE)

    @cached_property
    def _staged_moves(self) -> dict[str, str]:
        changes = log.staged(self.root, self.head) if self.head else []
        return {change.old_path: change.path for change in changes if change.status == "R"}

    @cached_property
    def _sparse(self) -> set[str]:
        left_out = {path for path, tag in content.index(self.root).items() if tag == "S"}
        return left_out | index.folders_of(left_out)
