"""What goes into judging a reference, and what comes out."""

import posixpath
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from stilltrue.model import Commit, MemoryFile, Reference, Severity
from stilltrue.text.patterns import lazy
from stilltrue.text.splice import Edit

_SENTENCE_END = lazy(r"[.!?;](?:\s|$)|[。！？；]")

# How a reference is tied to its anchor. With any but the first, it need not be a copy of it.
Basis = Literal[
    "named",  # it is that very file, name or declared value
    "tail",  # a whole path that is now the end of a longer one
    "floor",  # a lower bound that has fallen behind, and is still true
    "minority",  # a version that one manifest still gives, and most others have left
    "setting",  # a value that may only show how to set its key
    "literal",  # a number or a string, which a line of the code had beside a word of its sentence
    "several",  # one of several places that have it, and its sentence does not tell which
    "count",
    "line",  # a line's number
    "flag",  # a flag without its program
    "mention",  # a name in running text or in sample code for which no other came, or a package's bare name
    "any project",  # what a skill says to run, in whichever project it is used
]


class Case(NamedTuple):
    """One reference in its memory. A kind asks about its dates through `view.past`."""

    reference: Reference
    file: MemoryFile
    memory: str  # its id
    source: Callable[[], Commit | None] = lambda: None  # the memory's source commit
    written: Callable[[], Sequence[Commit]] = lambda: ()  # the commit that brought the reference, then later edits
    line: str = ""  # the text of the reference's line
    is_record: bool = False  # it stands in a journal, or in a part of a memory that tells of its own day
    topic: str = ""  # the headings above it
    note: Callable[[], str] = str  # the text of its whole file
    written_with: Callable[[Sequence[str]], Sequence[Commit]] = lambda _: ()  # as `written`, for any words of the file

    @property
    def rest_of_sentence(self) -> str:
        """The words before and after the reference, as far as its sentence and its line go."""
        start = self.reference.column - 1
        before, after = self.line[:start], self.line[start + len(self.reference.text) :]
        return f"{_SENTENCE_END.split(before)[-1]} {_SENTENCE_END.split(after)[0]}"

    @property
    def folder(self) -> str:
        """The folder of the memory file, or the root if the file is outside the workspace."""
        return "" if posixpath.isabs(self.file.name) else posixpath.dirname(self.file.name)


class Verdict(NamedTuple):
    status: Literal["holds", "silent", "moved", "removed", "outdated", "unknown", "incomplete"]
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
    missing: Sequence[str] = ()  # the names that a list lacks
    addition: tuple[str, tuple[Edit, ...]] | None = None  # the text that would add them, and its edits
    cause: str = ""  # what broke it together with others, if that is more than `message` says
    basis: Basis = "named"
    replaced_file: str = ""  # the file that `path` took the place of
    severity: Severity = "warning"  # the table gives this and the next, never a kind
    reason: str = ""  # the name of its row, or of the silence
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
        """Returns the same verdict, with its replacement downgraded to the first suggestion."""
        return self._replace(
            edits=(),
            replacement=None,
            suggestions=[*filter(None, [self.replacement]), *self.suggestions],
            choices=[*filter(None, [self.edits]), *self.choices],
        )


@cache
def silent(reason: str) -> Verdict:
    """Returns a verdict with no finding. `reason` is a name in `table.SILENCES`, or the name of a row."""
    return Verdict("silent", reason=reason)


SILENT = silent("no-anchor")


@lru_cache(maxsize=1024)
def join(start: str, path: str) -> str | None:
    """Returns the path as seen from the root, or None if it leads out of the workspace."""
    joined = posixpath.normpath(posixpath.join(start, path))
    return None if joined.startswith(("../", "/")) or joined == ".." else "" if joined == "." else joined
