"""The one table that turns evidence into a severity. The first row that fits decides, and gives the reason its name.

A row earns its rank on the corpus: an error needs 97% true, and a row under 70% says nothing.
docs/reference/verdicts.md has each row's record.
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


ROWS = (
    Row("no-claim", None, lambda e: e.cue == "no claim", "its sentence does not say that it is here now"),
    Row(
        "not-to-be-touched",
        None,
        lambda e: e.cue == "guarded" and e.status != "moved",
        "its sentence says never to touch it, which is harmless now that it is gone",
    ),
    Row(
        "made-up-example",
        None,
        lambda e: e.cue == "example" and not e.was_there,
        "it is an example, and was not here when it was written",
    ),
    Row("other-reading", None, lambda e: e.other_reading, "it lives on in a place that no reader understands"),
    Row("record", "note", lambda e: e.is_record, "it stands in a record of its own day"),
    Row(
        "told-with-the-change",
        None,
        lambda e: "with" in (e.written, e.edited),
        "its line was written or edited by the very commit that took it away, and so tells of that",
    ),
    Row("uncommitted", "warning", lambda e: not e.is_committed, "the change is not committed"),
    Row("never-had", "warning", lambda e: e.status == "unknown", "it is presented as ours, and history never had it"),
    Row("loose-anchor", "warning", lambda e: e.basis != "named", "it need not have been copied from there"),
    Row("example", "warning", lambda e: e.cue == "example" and e.is_generic, "it is an example of what was here"),
    Row("lost", "error", lambda e: True, "it was here when it was written, and a commit took it away"),
)

# Why a kind has nothing to say about a reference, before there is any evidence to weigh.
SILENCES = {
    "no-anchor": "nothing here is known to be its original",
    "never-here": "the code did not define it when it was written",
    "still-used": "the code still has the word, but no definition of it was found",
    "too-common": "too many files have the word",
    "installed": "its file was installed from elsewhere, and answers only for its own files",
    "not-in-git": "git ignores it, or it is made by a build or at run time",
    "unreadable": "a file that it rests on cannot be read",
    "sketch": "most of its drawing was never here",
}


def decide(evidence: Evidence) -> Row:
    return next(row for row in ROWS if row.fits(evidence))


def meaning(reason: str) -> str:
    return SILENCES.get(reason) or next(row.meaning for row in ROWS if row.name == reason)
