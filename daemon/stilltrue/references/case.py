"""What goes into judging a reference, and what comes out."""

import posixpath
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from stilltrue.model import Commit, MemoryFile, Reference
from stilltrue.text.splice import Edit


class Case(NamedTuple):
    """One reference in its memory. A kind asks about its dates through `view.past`."""

    reference: Reference
    file: MemoryFile
    memory: str  # its id
    source: Callable[[], Commit | None] = lambda: None  # the memory's source commit
    written: Callable[[], Sequence[Commit]] = lambda: ()  # the commit that brought the reference, then later edits
    line: str = ""  # the text of the reference's line

    @property
    def folder(self) -> str:
        """The folder of the memory file, or the root if the file is outside the workspace."""
        return "" if posixpath.isabs(self.file.name) else posixpath.dirname(self.file.name)


class Verdict(NamedTuple):
    status: Literal["holds", "silent", "moved", "removed", "outdated", "unknown"]
    path: str = ""  # where it holds, or where it was looked for
    message: str = ""
    broken_by: Commit | None = None
    moved_to: str | None = None
    edits: tuple[Edit, ...] = ()
    uncommitted: bool = False  # only the tree differs from what the memory says; HEAD agrees
    word: str = ""  # what it rests on within that file, if not the file itself
    line: int = 0  # of the anchor in that file
    replacement: str | None = None  # for the reference's text, where the evidence gives one answer
    suggestions: Sequence[str] = ()
    choices: Sequence[tuple[Edit, ...]] = ()  # suggestions that take other edits than replacing the whole text
    cause: str = ""  # what broke it together with others, if that is more than `message` says
    is_warning: bool = False  # although a commit is named
    misled_commit: Commit | None = None
    # For the git hook: the files and words whose loss could change this verdict. By default, `path` and `word`.
    watch: Sequence[tuple[str, str]] = ()

    @property
    def is_unchecked(self) -> bool:
        """True if the file at `path` could not be read, for the cause in `message`."""
        return self.status == "silent" and bool(self.message)

    @property
    def is_finding(self) -> bool:
        return self.status not in ("holds", "silent")

    def in_doubt(self) -> "Verdict":
        """Returns the same verdict, with its answer as the first suggestion."""
        return self._replace(
            edits=(),
            replacement=None,
            suggestions=[*filter(None, [self.replacement]), *self.suggestions],
            choices=[*filter(None, [self.edits]), *self.choices],
        )


SILENT = Verdict("silent")


@lru_cache(maxsize=1024)
def join(start: str, path: str) -> str | None:
    """Returns the path as seen from the root, or None if it leads out of the workspace."""
    joined = posixpath.normpath(posixpath.join(start, path))
    return None if joined.startswith(("../", "/")) or joined == ".." else "" if joined == "." else joined
