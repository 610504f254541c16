"""What goes into judging a reference, and what comes out."""

import posixpath
from collections.abc import Callable
from typing import Literal, NamedTuple

from stilltrue.model import Commit, Edit, MemoryFile, Reference


class Case(NamedTuple):
    reference: Reference
    file: MemoryFile
    memory: str
    written: Commit | None  # the memory's source commit
    first_named: Callable[[], Commit | None] = lambda: None  # when its file came to name this; costly to find

    def predates(self, commit: Commit | None) -> bool:
        """Whether the memory was written while the thing that this commit took away was still there."""
        if commit is None or self.written is None or self.written.time <= commit.time:
            return True
        named = self.first_named()  # an edit elsewhere in the memory must not hide a reference that is older
        return named is not None and named.time <= commit.time

    @property
    def folder(self) -> str:
        """The folder of the memory file, or the root if the file is outside the workspace."""
        return "" if posixpath.isabs(self.file.name) else posixpath.dirname(self.file.name)


class Verdict(NamedTuple):
    status: Literal["holds", "silent", "moved", "removed", "unknown"]
    path: str = ""  # where it holds, or where it was looked for
    message: str = ""
    broken_by: Commit | None = None
    moved_to: str | None = None
    edits: tuple[Edit, ...] = ()
    uncommitted: bool = False
    unless_named: str = ""  # there is no finding if the code names this file, for then it is made or sought at run time


SILENT = Verdict("silent")


def join(start: str, path: str) -> str | None:
    """None if it leads out of the workspace."""
    joined = posixpath.normpath(posixpath.join(start, path))
    return None if joined.startswith(("../", "/")) or joined == ".." else "" if joined == "." else joined
