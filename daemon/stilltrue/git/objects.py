"""Reads objects one at a time through a git process that stays open, which is far cheaper than one process each."""

import contextlib
import os
import re
import select
import subprocess
from functools import lru_cache
from typing import NamedTuple

from stilltrue.git import partial, process

MAX_BYTES = 8 * 1024 * 1024
_KEPT_BYTES = 24 * 1024 * 1024


class ObjectInfo(NamedTuple):
    id: str
    type: str
    size: int


class TreeItem(NamedTuple):
    id: str
    is_folder: bool


class ObjectReader:
    """Reads objects from one thread, and must be closed. It walks and caches trees itself, as commits share most."""

    def __init__(self, root: str) -> None:
        self._git = _CatFile(root)
        self._blobs: dict[str, bytes | None] = {}  # the least recently used first
        self._kept_bytes = 0
        self._tree = lru_cache(maxsize=2048)(self._items)

    def find(self, revision: str, path: str) -> TreeItem | None:
        """Returns what a commit has at a path. The empty path is its root, which is missing if the commit is."""
        item = TreeItem(f"{revision}^{{tree}}", True)
        if not self._tree(item.id):
            return None
        for name in filter(None, path.split("/")):
            if not item.is_folder or not (inner := self._tree(item.id).get(os.fsencode(name))):
                return None
            item = TreeItem(inner[1].hex(), inner[0] == b"40000")
        return item

    def file(self, revision: str, path: str) -> bytes | None:
        item = self.find(revision, path)
        return self.blob(item.id) if item and not item.is_folder else None

    def children(self, revision: str, folder: str) -> list[tuple[str, bool]]:
        """Returns the name of each entry of a folder, and whether it is a folder itself."""
        item = self.find(revision, folder)
        items = self._tree(item.id) if item and item.is_folder else {}
        return [(os.fsdecode(name), mode == b"40000") for name, (mode, _) in items.items()]

    def close(self) -> None:
        self._git.close()
        self._blobs, self._kept_bytes = {}, 0
        self._tree.cache_clear()

    def blob(self, blob: str) -> bytes | None:
        """Returns a file's bytes, or None if there is no such object or it is over the size limit."""
        if blob in self._blobs:
            data = self._blobs.pop(blob)
        else:
            info, read = self.read(blob)
            data = read if info and info.type == "blob" else None
            self._kept_bytes += len(data or b"")
            while self._kept_bytes > _KEPT_BYTES:
                self._kept_bytes -= len(self._blobs.pop(next(iter(self._blobs))) or b"")
        self._blobs[blob] = data
        return data

    def _items(self, tree: str) -> dict[bytes, tuple[bytes, bytes]]:
        """Returns the mode and the id of each name in a tree."""
        info, data = self.read(tree)
        rows = re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(info.id) // 2), data) if info else ()
        return {name: (mode, id) for mode, name, id in rows}

    def read(self, name: str) -> tuple[ObjectInfo | None, bytes]:
        """Returns any object as git stores it."""
        info = self._git.ask(name)
        data = self._git.take(info.size + 1) if info and info.size <= MAX_BYTES else None
        if info and data is None:
            self._git.close()
        return (None, b"") if data is None else (info, data[:-1])


class _CatFile:
    """One `git cat-file`. It is started when needed, and again if an object has ended it."""

    def __init__(self, root: str) -> None:
        self._root, self._timeout = root, process.timeout()
        self._process: subprocess.Popen[bytes] | None = None
        self._buffer, self._lent = bytearray(), contextlib.ExitStack()

    def ask(self, name: str) -> ObjectInfo | None:
        if not name.strip("0") or any(char in name for char in "\n\r\0"):
            return None
        if self._process is None:
            options = self._lent.enter_context(partial.without_remote(self._root))
            self._process = process.start(self._root, *options, "cat-file", "--batch", stderr=subprocess.DEVNULL)
        try:
            assert self._process.stdin
            self._process.stdin.write(os.fsencode(name) + b"\n")
            self._process.stdin.flush()
        except BrokenPipeError:
            pass  # the read below finds that it has ended
        while (end := self._buffer.find(b"\n")) < 0:
            if not self._fill():
                return None
        parts = os.fsdecode(self.take(end + 1) or b"").split()
        return ObjectInfo(parts[0], parts[1], int(parts[2])) if len(parts) == 3 and parts[2].isdecimal() else None

    def take(self, size: int) -> bytes | None:
        while len(self._buffer) < size:
            if not self._fill():
                return None
        data = bytes(self._buffer[:size])
        del self._buffer[:size]
        return data

    def close(self) -> None:
        if self._process:
            process.finish(self._process)
        self._process, self._buffer = None, bytearray()
        self._lent.close()

    def _fill(self) -> bool:
        """Reads more output. Returns False if git has ended."""
        assert self._process and self._process.stdout
        output = select.poll()
        output.register(self._process.stdout, select.POLLIN)
        if not output.poll(self._timeout * 1000):
            raise process.no_answer("cat-file")
        chunk = os.read(self._process.stdout.fileno(), 65536)
        self._buffer += chunk
        if not chunk:
            status = self._process.wait()
            self.close()
            process.require_not_stopped("cat-file", status)
        return bool(chunk)
