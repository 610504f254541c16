"""Tells whether the program on disk is still the one that a daemon runs."""

import contextlib
import hashlib
import os
import sys
from collections.abc import Iterator

import stilltrue
from stilltrue.errors import Failure
from stilltrue.system import digests, templates


def digest() -> str:
    """Returns a value that is the same for any two installations of the same code."""
    return hashlib.sha256("".join(map(digests.file_digest, _sources())).encode()).hexdigest()[:32]


class Program:
    """The program as it was when this process started."""

    def __init__(self) -> None:
        try:
            self.command = [templates.program()]
        except Failure:
            self.command = [sys.executable, "-P", "-m", "stilltrue"]
        self._paths = [self.command[0], *_sources()]
        self._at_start = self._last_seen = self._stats()

    def is_replaced(self) -> bool:
        return self._stats() != self._at_start

    def is_settled(self) -> bool:
        """Returns True if no file has changed since the last call, as one would in the middle of an installation."""
        before, self._last_seen = self._last_seen, self._stats()
        return before == self._last_seen

    def _stats(self) -> int:
        found = []
        for path in self._paths:
            with contextlib.suppress(OSError):
                about = os.stat(path)
                found.append((path, about.st_size, about.st_mtime_ns))
        return hash(tuple(found))


def _sources() -> Iterator[str]:
    for folder, folders, names in os.walk(os.path.dirname(stilltrue.__file__)):
        folders[:] = sorted(name for name in folders if name != "__pycache__")
        yield from (f"{folder}/{name}" for name in sorted(names) if name.endswith(".py"))
