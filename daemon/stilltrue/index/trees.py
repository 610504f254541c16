"""The trees that a view can read: the work tree, the index or a commit."""

import os
from collections.abc import Mapping
from typing import Protocol

from stilltrue.git import content, search
from stilltrue.git.objects import ObjectReader
from stilltrue.index import disk
from stilltrue.index.path_index import folders_of


class Tree(Protocol):
    name: str  # as `git.search.in_tree` takes it

    def has(self, path: str) -> bool: ...

    def has_folder(self, path: str) -> bool:
        """Returns True if the folder exists, even when it is empty."""

    def read(self, path: str) -> bytes | None: ...


class WorkTree:
    name = search.WORK_TREE

    def __init__(self, root: str) -> None:
        self._root = root

    def has(self, path: str) -> bool:
        return disk.is_present(self._root, path)

    def has_folder(self, path: str) -> bool:
        return os.path.isdir(os.path.join(self._root, path))

    def read(self, path: str) -> bytes | None:
        return disk.read_within(self._root, path)


class GitTree:
    """The index or a commit."""

    def __init__(self, name: str, entries: Mapping[str, content.TreeEntry], objects: ObjectReader) -> None:
        self.name, self._entries, self._objects = name, entries, objects
        self._folders = folders_of(entries)

    def has(self, path: str) -> bool:
        return not path or path in self._entries or path in self._folders

    def has_folder(self, path: str) -> bool:
        return path in self._folders

    def read(self, path: str) -> bytes | None:
        return self._objects.blob(self._entries[path].blob) if path in self._entries else None
