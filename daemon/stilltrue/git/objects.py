"""Reads objects one at a time through a git process that stays open, which is far cheaper than one process each."""

import os
import selectors
import subprocess
from collections.abc import Iterator
from typing import NamedTuple

from stilltrue.git import process

MAX_BYTES = 8 * 1024 * 1024


class ObjectInfo(NamedTuple):
    id: str
    type: str
    size: int


class ObjectReader:
    """An object is named by its id or as `COMMIT:PATH`. Use it from one thread, and close it."""

    def __init__(self, root: str) -> None:
        self._checks, self._contents = _CatFile(root, "--batch-check"), _CatFile(root, "--batch")

    def info(self, name: str) -> ObjectInfo | None:
        return self._checks.ask(name)

    def blob(self, name: str) -> bytes | None:
        """Returns a file's bytes, or None if there is no such file or it is over the size limit."""
        info, data = self._read(name)
        return data if info and info.type == "blob" else None

    def children(self, name: str) -> Iterator[tuple[str, bool]]:
        """Yields the name of each entry of a tree, and whether it is a folder."""
        info, data = self._read(name)
        at = 0
        while info and info.type == "tree" and at < len(data):
            end = data.index(b"\0", at)
            mode, _, child = data[at:end].partition(b" ")
            yield os.fsdecode(child), mode == b"40000"
            at = end + 1 + len(info.id) // 2

    def close(self) -> None:
        self._checks.close()
        self._contents.close()

    def _read(self, name: str) -> tuple[ObjectInfo | None, bytes]:
        info = self._contents.ask(name)
        data = self._contents.take(info.size + 1) if info and info.size <= MAX_BYTES else None
        if info and data is None:
            self._contents.close()
        return (None, b"") if data is None else (info, data[:-1])


class _CatFile:
    """One `git cat-file`. It is started when needed, and again after a partial clone's missing object has ended it."""

    def __init__(self, root: str, mode: str) -> None:
        self._root, self._mode = root, mode
        self._process: subprocess.Popen[bytes] | None = None
        self._buffer = bytearray()

    def ask(self, name: str) -> ObjectInfo | None:
        if not name.strip("0") or any(char in name for char in "\n\r\0"):
            return None
        if self._process is None:
            self._process = process.start(self._root, "cat-file", self._mode, stderr=subprocess.DEVNULL)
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

    def _fill(self) -> bool:
        """Reads more output. Returns False if git has ended."""
        assert self._process and self._process.stdout
        with selectors.PollSelector() as selector:
            selector.register(self._process.stdout, selectors.EVENT_READ)
            if not selector.select(process.timeout()):
                raise process.no_answer("cat-file")
        chunk = os.read(self._process.stdout.fileno(), 65536)
        self._buffer += chunk
        if not chunk:
            status = self._process.wait()
            self.close()
            process.require_not_stopped("cat-file", status)
        return bool(chunk)
