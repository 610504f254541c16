"""The verdict on a glob: it holds while anything matches, and is broken by whatever took the last match away."""

from stilltrue.index.batch import gather
from stilltrue.index.history import History, PathOutcome
from stilltrue.index.view import RepositoryView
from stilltrue.judge.case import SILENT, Case, Verdict, join
from stilltrue.judge.kinds.base_folders import Search
from stilltrue.judge.kinds.path import evidence, replacing, rewrite, successors
from stilltrue.language import names
from stilltrue.text import globs


def judge(view: RepositoryView, case: Case, search: Search) -> Verdict:
    files, history = view.files, view.history
    starts = {pattern: start for start in search.starts if (pattern := join(start, search.target))}
    patterns = (*starts, f"**/{search.target}")
    for pattern in patterns:
        if found := next(filter(files.has, files.matching(pattern)), None):
            return Verdict("holds", found)
    if case.reference.form != "condition" and not globs.fixed_folder(search.target):
        return SILENT  # `*.log` is a kind of file, not a place
    for pattern in patterns:
        once = (*files.matching(pattern), *history.matching(pattern), *filter(globs.matcher(pattern), files.seen))
        if outcome := evidence.latest(view, (path for path in once if pattern in starts or not names.is_foreign(path))):
            return _broken(view, case, search, outcome, pattern, starts.get(pattern))
    return SILENT


def _broken(
    view: RepositoryView, case: Case, search: Search, last: PathOutcome, pattern: str, start: str | None
) -> Verdict:
    """Judges a glob whose last match is gone. `start` is None if it matched only as a tail."""
    is_weak = start is None or case.file.role == "procedure"
    if evidence.is_output(view, last.path) or (is_weak and not view.past.predates(case, last.commit)):
        return SILENT
    uncommitted = evidence.is_uncommitted(view, last)
    if start is not None and (new := _moved(pattern, last, view.history)):
        edits = rewrite.edits(case.reference, view, start, pattern, new, case.file.base)
        verdict = Verdict("moved", last.path, f"{pattern} is now {new}", last.commit, new, edits, uncommitted)
        folders = (globs.fixed_folder(pattern), globs.fixed_folder(new))
        return verdict.in_doubt() if replacing.changes_meaning(view, case, *folders, last.commit) else verdict
    message = f"nothing matches {search.target} any more"
    verdict = Verdict("removed", last.path, message, last.commit, uncommitted=uncommitted)
    ending, written = names.extension(last.successor or ""), case.reference.text
    if (
        ending
        and names.extension(pattern)
        and globs.matcher(f"{successors.stem(pattern)}.{ending}")(last.successor or "")
    ):
        return verdict._replace(suggestions=[f"{successors.stem(written)}.{ending}"])
    return verdict


def _moved(pattern: str, last: PathOutcome, history: History) -> str | None:
    """Returns the pattern in its folder's new place, if every match that moved went there."""
    folder = globs.fixed_folder(pattern)
    if not (folder and last.successor and last.successor.endswith(last.path[len(folder) :])):
        return None
    new = last.successor.removesuffix(last.path[len(folder) :]) + pattern[len(folder) :]
    outcomes = gather(history.outcome, history.matching(pattern))
    return (
        new
        if all(globs.matcher(new)(outcome.successor) for outcome in outcomes if outcome and outcome.successor)
        else None
    )
