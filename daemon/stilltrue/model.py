"""The core data types.

Paths are relative to the workspace's root unless absolute, and lines and columns start at 1. They are named tuples,
because importing dataclasses alone would take a sixth of the prompt hook's time.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypedDict

from stilltrue.text.splice import Edit

Role = Literal["instructions", "procedure", "notes", "journal", "log", "workflow"]
State = Literal["fresh", "stale", "suspect", "unanchored", "disabled", "archived"]
Status = Literal["moved", "removed", "outdated", "unknown", "unloaded", "incomplete"]
Severity = Literal["error", "warning", "note"]
# How a reference is written, which says how sure we are that it is one.
Form = Literal[
    "inline",  # any code span
    "span",  # a path in a code span
    "prose",  # a path in running text
    "word",  # a plain word that its context shows to be a folder
    "link",
    "import",  # an `@path` that the agent loads
    "tree",  # an entry of a drawn tree
    "argument",  # of a command
    "script",  # a file that a command runs
    "target",  # what a task runner is asked for
    "condition",  # a glob in front matter
    "module",  # a dotted name
    "code",  # a path or a name within source code
    "command",  # one command of a shell line, with its words
    "list",  # the first item of a list of names
    "line",  # a whole line of text or code, in which a kind looks for its own patterns
]
# What the words around a reference make of it. `judge.evidence.cue_of` says what each allows.
Tone = Literal["plain", "output", "example", "naming", "made", "guarded", "quiet"]
Shape = Literal["tree", "rows", "sentence"]  # of a list
Conditions = dict[str, list[str]]
Answer = Literal["true", "false", "advice", "unknown"]  # an agent's, after it has read a memory against the code
Due = Literal["", "unread", "edited", "evidence"]  # why a memory waits to be read

STATES: tuple[State, ...] = ("fresh", "stale", "suspect", "unanchored", "disabled", "archived")
FILE_KINDS = ("loading", "copy")  # the kinds of finding that are about a file, and not about a reference
MAX_REFERENCES = 50_000  # in one file
TEAM_READINGS = ".stilltrue/readings.jsonl"
BASELINE = ".stilltrue/baseline.jsonl"
USER_LEVEL = ""  # stands for a workspace's path where the files belong to none


class Commit(NamedTuple):
    id: str
    time: int
    subject: str


class Problem(NamedTuple):
    """Something that could not be read or done, while the rest went on."""

    where: str
    message: str
    remedy: str = ""

    @property
    def is_refusal(self) -> bool:
        """True if a memory file, or a folder that may hold some, was left unchecked."""
        return self.message.startswith(("it was skipped", "it was not read", "it and later", "this folder cannot be"))

    def __str__(self) -> str:
        sentence = self.message if not self.where or self.where in self.message else f"{self.where}: {self.message}"
        return f"{sentence}; {self.remedy}" if self.remedy else sentence


class MemoryFile(NamedTuple):
    name: str  # from the root, or absolute if outside the workspace
    path: str  # absolute, with links resolved
    agent: str
    role: Role
    base: str = ""  # the folder that its relative paths start from
    sections: bool = False  # each `##` section is one memory
    imports: bool = False  # `@path` loads another file


class Passage(NamedTuple):
    """A stretch of a memory's source. Comments are blanked out, so offsets match the file."""

    kind: Literal["prose", "code", "paths", "condition"]
    line: int
    text: str
    language: str = ""
    context: tuple[str, ...] = ()  # parent bullets, the introducing line, then headings; nearest first
    group: int = 0  # the first line of the list or table that it is an item of


class Claim(NamedTuple):
    """A memory as its file has it, before the ledger gives it an id."""

    kind: str
    line: int
    end_line: int
    text: str
    passages: tuple[Passage, ...] = ()
    key: str = ""  # a name of its own, such as a log entry's ID
    conditions: Conditions = {}  # noqa: RUF012 (never changed in place)
    declared_commit: str | None = None
    declared_verified: str | None = None
    date: str | None = None
    ignored: bool = False
    past: Sequence[tuple[int, int]] = ()  # the first and last line of each part that tells what once happened
    topic: str = ""  # the nearest headings and the line that introduces it
    is_partial: bool = False  # one of its lines was too long to be read
    is_selection: bool = False  # a comment says that its list is not meant to be whole


class Details(TypedDict, total=False):
    """What else the wording says about a reference. It is cached as JSON, so a tuple comes back as a list."""

    # path
    exact: bool  # a command needs it at that very place
    label: tuple[int, int, str]  # the line, column and text of a link's label that repeats the path
    titles: Sequence[str]  # those of its bases that are only a heading's words
    # command and dependency
    tool: str  # whose task it is
    package: str  # the package or file that the runner is limited to
    after: Sequence[str]  # the tasks before it on the line
    beside: Sequence[str]  # words of its passage that may name its package
    through: str  # the program that starts it, such as npx
    is_borrowed: bool  # a slash command that is said to be another program's
    is_installed: bool  # the command works only while a manifest lists it
    is_portable: bool  # the words would be the same with another package manager
    is_entry: bool  # an item in a list of libraries
    # symbol, module and option
    owner: str  # what stands before the member
    is_plain_word: bool  # without its owner, it could be any word
    arguments: Sequence[str]
    function: str  # whose parameter it is
    parameters: Sequence[str]
    route: str  # its method, or nothing
    style: str  # how an import joins its names
    items: Sequence[str]  # what is imported from it
    program: str
    parent: str  # the subcommand before it
    # version, value and count
    keys: Sequence[str]  # the names under which the code may have it
    files: Sequence[str]  # the others that its line names
    is_floor: bool
    is_required: bool
    is_tag: bool  # of an image
    is_in_code: bool  # it stands in a fenced block
    how: str  # the way in which it is stated
    literal: str  # what to trace it as where no key is found
    nouns: Sequence[str]
    plural: str
    list_bases: Sequence[str]  # those of the list beside it
    paths: Sequence[tuple[Form, str, Sequence[str]]]  # the nearest on its line, each with its bases
    # list, and a count beside one
    shape: Shape
    entries: Sequence[tuple[str, int, int]]  # the text, line and column of each item
    is_longest: bool  # no other list of the file has more of its program's commands
    is_spanned: bool  # its items are code spans
    is_chosen: bool  # a word such as "key" or "some" leads up to it
    goes_on: bool  # it ends in "…" or "etc.", or is marked as a selection
    # git
    project: str  # the `owner/name` that it is said to belong to
    # place
    line: int
    heading: str
    name: str


class Reference(NamedTuple):
    """Something checkable that a memory names."""

    kind: str
    form: Form
    text: str  # as written
    line: int
    column: int
    target: str  # the path, script or identifier that it means
    tone: Tone = "plain"
    bases: Sequence[str] = ()  # folders that its context sets, nearest first
    bases_only: bool = False  # it resolves from `bases` alone
    sends_reader: bool = False  # the text sends its reader there
    fragment: str = ""  # what follows a path, such as `:12`, `#setup` or `::test_login`
    generic: bool = False  # in an example, these words could stand for anything
    is_rule: bool = False  # it says how things ought to be, so the code may be what is wrong
    is_blamed: bool = False  # the sentence says that it is wrong, which may be for its name alone
    dated_by: Sequence[str] = ()  # the words whose arrival on a line dates it; by default its text
    details: Details = Details()


class Finding(NamedTuple):
    id: str
    workspace: str
    memory: str
    file: str
    line: int
    column: int
    text: str
    kind: str
    status: Status
    severity: Severity
    message: str
    excerpt: str
    broken_by: Commit | None = None
    moved_to: str | None = None
    edits: tuple[Edit, ...] = ()
    source: Commit | None = None
    verified_at: float | None = None
    replacement: str | None = None  # what `fix` writes in place of `text`
    suggestions: Sequence[str] = ()  # likely replacements, best first
    anchor: tuple[str, int] | None = None  # the file and line that the words were copied from
    misled_commit: Commit | None = None  # a later commit that followed the stale memory, or outgrew the list too
    choices: Sequence[tuple[Edit, ...]] = ()  # the edits for each of `suggestions`
    cause: str = ""  # what broke it together with others, if that is more than `message` says
    why_read_only: str = ""  # why this checkout may not rewrite it
    is_error_once_merged: bool = False  # a warning that will be an error once this branch is merged
    subject: Sequence[str] = ("", "")  # the file that it is about, and the word in that file if any
    reason: str = ""  # the row of the decision table that gave its severity
    missing: Sequence[str] = ()  # the names that a list lacks
    found_at: str | None = None  # the new HEAD at which it became an error, whichever commit broke it
    is_known: bool = False  # it is in the baseline or was put off, so it still counts as stale but raises no alarm

    @property
    def last_cause(self) -> Commit | None:
        """The commit whose author should be notified."""
        return self.misled_commit or self.broken_by

    def as_json(self) -> dict[str, object]:
        same = ("file", "line", "column", "text", "kind", "status", "severity", "moved_to", "memory", "message")
        return {
            "id": self.id,
            "workspace": self.workspace or None,
            **{name: getattr(self, name) for name in same},
            "broken_by": self.broken_by and self.broken_by.id,
            "reason": self.reason or self.status,
            "fixable": bool(self.edits),
            "replacement": self.replacement,
            "suggestions": list(self.suggestions),
            "missing": list(self.missing),
            "anchor": self.anchor and {"file": self.anchor[0], "line": self.anchor[1]},
        }


class Anchor(NamedTuple):
    """Where a reference was last seen to hold: a path, and a word in that file unless the path itself is meant."""

    text: str
    path: str
    word: str = ""
    kind: str = ""


class Citation(NamedTuple):
    """One piece of a reading's evidence."""

    sort: Literal["quote", "file", "members", "absent"]
    path: str  # empty for the root
    text: str = ""  # the quote, with its secrets masked; or the path or word that is absent
    within: str = ""  # the definition that the quote stands in
    times: int = 1  # how often it stands there
    ends_line: bool = False
    in_comment: bool = False
    names: tuple[str, ...] = ()  # a folder's members
    is_path: bool = False  # what is absent is no word to search for


class Reading(NamedTuple):
    """What one reader said of a memory, or of one of its lines."""

    memory: str  # its id, or nothing if the reading came from the team's file
    words: str  # as `Memory.words`
    file: str
    folder: str  # as `MemoryFile.base`
    heading: str  # a digest of what stands above it, if the same words may mean something else elsewhere
    verdict: Answer
    evidence: tuple[Citation, ...]
    why: str
    correction: str
    reader: str
    at: float
    commit: str | None

    @property
    def is_foreign(self) -> bool:
        return not self.memory


class Loss(NamedTuple):
    """A piece of evidence that no longer holds."""

    line: int  # of the memory file, if the reading was of that line alone
    path: str
    message: str
    commit: Commit | None
    old_path: str  # the file in which the change can be seen, as it was called before it
    text: str  # as `Citation.text`


class Read(NamedTuple):
    """The combined state of a memory's readings in one checkout."""

    verdict: Answer
    at: float
    commit: str | None
    reader: str
    is_foreign: bool
    unread_lines: tuple[int, ...] = ()
    losses: tuple[Loss, ...] = ()
    evidence: tuple[Citation, ...] = ()  # each at the path that it has now


class Memory(NamedTuple):
    id: str
    workspace: str
    file: str
    line: int
    end_line: int
    kind: str
    role: Role
    agent: str
    key: str
    text: str
    words: str  # a digest of the text without its layout
    state: State = "unanchored"
    source: Commit | None = None
    source_kind: str = ""  # declared, history, seen or dated
    paths: tuple[str, ...] = ()
    anchors: tuple[Anchor, ...] = ()
    conditions: Conditions = {}  # noqa: RUF012 (never changed in place)
    verified_at: float | None = None
    verified_commit: str | None = None
    confirmed_at: float | None = None
    confirmed_commit: str | None = None
    edited_at: float = 0
    stale_since: float | None = None
    disabled_by: str = ""  # user or feedback
    gone_at: float | None = None
    references: int = 0  # how many of them had a verdict
    due: Due = ""
    read: Read | None = None

    @property
    def is_confirmed(self) -> bool:
        """True if it was read as true, and all the evidence holds."""
        return self.read is not None and self.read.verdict == "true" and not self.due


class Workspace(NamedTuple):
    id: int
    path: str
    found_by: str
    identity: str
    revision: int  # rises with every stored check, so that two at once cannot overwrite each other
    head: str | None
    checked_at: float | None
    active_at: float
    announced: bool  # its first scan has had its summary
    announced_head: str | None
    failure: str | None  # why its last check did not finish
    problems: tuple[Problem, ...]
    memories: int
    references: int
    repository: str = ""  # as `Layout.repository`; its own path without git, and empty until that is known

    @property
    def is_linked(self) -> bool:
        """True for a linked worktree."""
        return self.repository not in ("", self.path)

    @property
    def unchecked(self) -> list[Problem]:
        """The problems that may hide findings, most serious first."""
        failures = [Problem("", f"the last check failed: {self.failure}")] if self.failure else []
        return [*failures, *sorted(self.problems, key=lambda problem: not problem.is_refusal)]

    def as_json(self) -> dict[str, object]:
        return {"path": self.path, "head": self.head, "memories": self.memories, "references": self.references}


class Notice(NamedTuple):
    id: str
    kind: str
    workspace: str | None
    created_at: float
    text: str
    commit: str | None = None
    payload: str = ""
