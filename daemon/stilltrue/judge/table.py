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
    """Words that came with the change, or a "not" or a "was" that came then or later, are about the change."""
    is_late = evidence.edited in ("with", "after") and evidence.hedge in ("past", "denial")
    return is_late or (evidence.written == "with" and not evidence.is_new_file and not evidence.is_entry)


def _is_late(evidence: Evidence) -> bool:
    """Whoever edited the line at or after the change may have left the old words on purpose."""
    return evidence.edited == "with" or (evidence.edited == "after" and evidence.hedge != "none")


ROWS = (
    Row("no-claim", None, lambda e: e.cue == "no claim", "its sentence does not say that it is here now"),
    Row("work-ended", "error", lambda e: e.kind == "git", "what it calls pending or in force is over"),
    Row("left-behind", "warning", lambda e: e.kind == "list" and not e.is_record, "its set has gained a member"),
    Row(
        "guarded", None, lambda e: e.cue == "guarded" and e.status != "moved", "it is never to be touched, and is gone"
    ),
    Row("made-up", None, lambda e: e.cue == "example" and not e.was_there, "it is an example that was never here"),
    Row("other-reading", None, lambda e: e.other_reading, "it lives on in a place that no reader understands"),
    Row("tells-of-it", None, _tells_of_it, "it went as these words came, or they say that it went"),
    Row("hedged", None, lambda e: e.status == "unknown" and e.hedge != "none", "it was never here, nor is said to be"),
    Row("record", "note", lambda e: e.is_record, "it stands in a record of its own day"),
    Row("cited-line", "note", lambda e: e.basis == "line" and e.role != "instructions", "a line was cited in passing"),
    Row("uncommitted", "warning", lambda e: not e.is_committed, "the change is not committed"),
    Row("never-had", "warning", lambda e: e.status == "unknown", "it is presented as ours, and history never had it"),
    Row("loose-anchor", "warning", lambda e: e.basis != "named", "it need not be a copy of its anchor"),
    Row("example", "warning", lambda e: e.cue == "example" and e.is_generic, "it is an example of what was here"),
    Row("written-later", "warning", lambda e: e.written == "after", "it was gone when these words were written"),
    Row("edited-later", "warning", _is_late, "its line was edited when it went, or hedged after that"),
    Row("past-tense", "warning", lambda e: e.hedge == "past", "its sentence may tell of the past"),
    Row("file-lost", "error", lambda e: e.kind == "path" or e.form == "argument", "git saw the file go or move"),
    Row("task-lost", "error", lambda e: e.kind == "command", "the file that defined the task dropped it"),
    Row("name-lost", "error", lambda e: e.kind in ("symbol", "module", "option", "place"), "its definition went"),
    Row("fact-changed", "error", lambda e: e.kind in ("dependency", "version", "value"), "its declaration changed"),
    Row("changed", "warning", lambda e: True, "what it was copied from has changed"),
)

# A reading is somebody's claim, and has no evidence of the kind that the rows weigh.
READ_AS_FALSE = Row("read-as-false", "warning", lambda e: False, "an agent read it as false, and its evidence holds")

# Why a kind has nothing to say about a reference, before there is any evidence to weigh.
SILENCES = {
    "no-anchor": "nothing here is known to be its original",
    "never-here": "the code did not define it when it was written",
    "still-used": "the code still has the word, but no definition of it was found",
    "namesake": "files of that name are here, but it need not mean one of them",
    "too-common": "too many files have the word",
    "installed": "its file was installed from elsewhere, and answers only for its own files",
    "any-project": "its skill names the other package manager too, and so is for any project",
    "not-in-git": "git ignores it, or it is made by a build or at run time",
    "unreadable": "a file that it rests on cannot be read",
    "goes-on": "git shows no end of it",
    "unseen": "this clone never had that branch or tag",
    "other-project": "its number is another repository's",
    "selection": "its list was not meant to be whole",
    "sketch": "most of its drawing was never here",
}


def decide(evidence: Evidence) -> Row:
    return next(row for row in ROWS if row.fits(evidence))


def meaning(reason: str) -> str:
    return SILENCES.get(reason) or next(row.meaning for row in ROWS if row.name == reason)
