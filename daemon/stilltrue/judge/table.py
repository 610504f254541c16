"""The one table that turns evidence into a severity. The first row that fits decides, and gives the reason its name.

docs/reference/verdicts.md has each row's record on the corpus.
"""

from collections.abc import Callable
from typing import NamedTuple

from stilltrue.judge.evidence import Evidence
from stilltrue.model import Severity


class Row(NamedTuple):
    name: str
    rank: Severity | None  # None says nothing
    fits: Callable[[Evidence], object]
    meaning: str


def _tells_of_it(evidence: Evidence) -> bool:
    """Returns True if the text describes the change: it came with the change, or gained a "not" or "was" since."""
    is_late = evidence.edited in ("with", "after") and evidence.hedge in ("past", "denial")
    return is_late or (evidence.written == "with" and not evidence.is_new_file and not evidence.is_entry)


def _is_late(evidence: Evidence) -> bool:
    """Returns True if the line was edited at or after the change, so that its old words may be intentional."""
    return evidence.edited == "with" or (evidence.edited == "after" and evidence.hedge != "none")


ROWS = (
    Row("no-claim", None, lambda e: e.cue == "no claim", "the sentence does not claim that it exists now"),
    Row("work-ended", "error", lambda e: e.kind == "git", "the work that it calls pending or current has ended"),
    Row("left-behind", "warning", lambda e: e.kind == "list" and not e.is_record, "the listed set has gained a member"),
    Row(
        "guarded",
        None,
        lambda e: e.cue == "guarded" and e.status != "moved",
        "the note forbids touching it, and it no longer exists",
    ),
    Row(
        "made-up",
        None,
        lambda e: e.cue == "example" and not e.was_there,
        "it is an example that never existed in this repository",
    ),
    Row("other-reading", None, lambda e: e.other_reading, "it still appears in a file format that is not parsed"),
    Row(
        "tells-of-it",
        None,
        _tells_of_it,
        "the commit that removed it wrote this line, or the line says that it was removed",
    ),
    Row(
        "hedged",
        None,
        lambda e: e.status == "unknown" and e.hedge != "none",
        "it never existed, and the note does not claim that it does",
    ),
    Row("record", "note", lambda e: e.is_record, "it is in a dated record, such as a journal"),
    Row(
        "cited-line", "note", lambda e: e.basis == "line" and e.role != "instructions", "the line number is incidental"
    ),
    Row("uncommitted", "warning", lambda e: not e.is_committed, "the change is not committed"),
    Row(
        "never-had",
        "warning",
        lambda e: e.status == "unknown",
        "it is presented as part of this repository, but no commit had it",
    ),
    Row("loose-anchor", "warning", lambda e: e.basis != "named", "it may not refer to the code that changed"),
    Row(
        "example",
        "warning",
        lambda e: e.cue == "example" and e.is_generic,
        "it is an example that names something since removed",
    ),
    Row(
        "written-later",
        "warning",
        lambda e: e.written == "after",
        "it had already been removed when this line was written",
    ),
    Row("edited-later", "warning", _is_late, "the line was edited when it was removed, or qualified afterwards"),
    Row("past-tense", "warning", lambda e: e.hedge == "past", "the sentence may describe the past"),
    Row(
        "file-lost",
        "error",
        lambda e: e.kind == "path" or e.form == "argument",
        "git recorded the file's removal or rename",
    ),
    Row("task-lost", "error", lambda e: e.kind == "command", "the task was removed from the file that defined it"),
    Row("name-lost", "error", lambda e: e.kind in ("symbol", "module", "option", "place"), "its definition went"),
    Row("fact-changed", "error", lambda e: e.kind in ("dependency", "version", "value"), "its declaration changed"),
    Row("changed", "warning", lambda e: True, "the code that it was copied from has changed"),
)

# A reading is somebody's claim, and has no evidence of the kind that the rows weigh.
READ_AS_FALSE = Row("read-as-false", "warning", lambda e: False, "an agent read it as false, and its evidence holds")

# Why a kind has nothing to say about a reference, before there is any evidence to weigh.
SILENCES = {
    "no-anchor": "no matching code was found",
    "never-here": "the code did not define it when it was written",
    "still-used": "the code still has the word, but no definition of it was found",
    "namesake": "files with that name exist, but it may not refer to them",
    "too-common": "too many files have the word",
    "installed": "its file was installed from elsewhere, and only its own files are checked",
    "any-project": "its skill names the other package manager too, so it is not specific to this project",
    "not-in-git": "git ignores it, or it is made by a build or at run time",
    "unreadable": "a file that it depends on cannot be read",
    "goes-on": "git has no record that it ended",
    "unseen": "this clone never had that branch or tag",
    "other-project": "its number belongs to another repository",
    "selection": "the list was not meant to be complete",
    "sketch": "most entries of its drawn tree never existed",
}


def decide(evidence: Evidence) -> Row:
    return next(row for row in ROWS if row.fits(evidence))


def meaning(reason: str) -> str:
    return SILENCES.get(reason) or next(row.meaning for row in ROWS if row.name == reason)
