"""The verdict on a glob: it holds while anything matches, and is broken by whatever took the last match away."""

from stilltrue import globs
from stilltrue.references import names, restyle
from stilltrue.references.evidence import Evidence
from stilltrue.references.history import Fate, History
from stilltrue.references.starts import Reading
from stilltrue.references.verdict import SILENT, Case, Verdict, join


def judge(case: Case, reading: Reading, evidence: Evidence) -> Verdict:
    snapshot, history, seen = evidence
    starts = {pattern: start for start in reading.starts if (pattern := join(start, reading.target))}
    patterns = (*starts, f"**/{reading.target}")
    for pattern in patterns:
        if found := next(filter(snapshot.has, snapshot.matching(pattern)), None):
            return Verdict("holds", found)
    if case.reference.form != "condition" and not globs.fixed_folder(reading.target):
        return SILENT  # `*.log` is a kind of file, not a place
    for pattern in patterns:
        once = (*snapshot.matching(pattern), *history.matching(pattern), *filter(globs.matcher(pattern), seen))
        if fate := evidence.latest(path for path in once if pattern in starts or not names.is_foreign(path)):
            return _broken(case, reading, evidence, fate, pattern, starts.get(pattern))
    return SILENT


def _broken(case: Case, reading: Reading, evidence: Evidence, last: Fate, pattern: str, start: str | None) -> Verdict:
    """`start` is None if the pattern matched only as a tail."""
    is_weak = start is None or case.reference.tone != "plain" or case.file.role == "procedure"
    if evidence.is_output(last.path) or (is_weak and not case.predates(last.commit)):
        return SILENT
    uncommitted = evidence.is_uncommitted(last)
    if start is not None and (new := _moved(pattern, last, evidence.history)):
        edits = restyle.edits(case.reference, evidence.snapshot.root, start, pattern, new, case.file.base)
        return Verdict("moved", last.path, f"{pattern} is now {new}", last.commit, new, edits, uncommitted)
    message = f"nothing matches {reading.target} any more"
    return Verdict("removed", last.path, message, last.commit, uncommitted=uncommitted)


def _moved(pattern: str, last: Fate, history: History) -> str | None:
    """The pattern in its folder's new place, if every match that moved went there."""
    folder = globs.fixed_folder(pattern)
    if not (folder and last.successor and last.successor.endswith(last.path[len(folder) :])):
        return None
    new = last.successor.removesuffix(last.path[len(folder) :]) + pattern[len(folder) :]
    fates = map(history.fate, history.matching(pattern))
    return new if all(globs.matcher(new)(fate.successor) for fate in fates if fate and fate.successor) else None
