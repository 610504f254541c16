"""Has each reference traced by its kind, then gathers the evidence on those that do not hold and looks it up."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from itertools import groupby
from typing import NamedTuple

from stilltrue.index.batch import NotReady
from stilltrue.index.dependencies import Dependency
from stilltrue.index.recorder import SearchRefused, Unchecked
from stilltrue.index.shared import Repository
from stilltrue.index.view import RepositoryView
from stilltrue.judge import disclosure, evidence, installed, sure_fixes, table
from stilltrue.judge.case import SILENT, Case, Verdict, silent
from stilltrue.judge.kinds import KINDS
from stilltrue.system import pathnames

Step = Callable[[int, RepositoryView], Verdict]


class Judged(NamedTuple):
    verdicts: list[Verdict]  # one for each case
    dependencies: list[set[Dependency]]  # likewise


def judge_all(
    cases: Sequence[Case], repository: Repository, pool: Executor, load_history: Callable[[], None] = lambda: None
) -> Judged:
    """Judges the cases, and has git answer their questions in batches.

    `load_history` must set `repository.delta` if there are commits. It runs while git answers the first questions.
    """
    judged = Judged([SILENT] * len(cases), [set() for _ in cases])

    def finish(step: Step, numbers: Sequence[int], waiting: dict[int, int]) -> None:
        while waiting := waiting | _try_each(step, cases, numbers, repository, judged):
            with repository.fetching(pool, cheapest := min(waiting.values())):
                numbers = sorted(number for number, cost in waiting.items() if cost == cheapest)
                waiting = {number: cost for number, cost in waiting.items() if cost > cheapest}

    def trace(number: int, view: RepositoryView) -> Verdict:
        return _traced(cases[number], view)

    # Git is asked about a file only once history shows it gone, so until then these would be tried in vain.
    of_files = {number for number, case in enumerate(cases) if KINDS[case.reference.kind].names_files}
    waiting = _try_each(trace, cases, [one for one in range(len(cases)) if one not in of_files], repository, judged)
    with repository.fetching(pool, cost=0):
        load_history()
    finish(trace, sorted(of_files), waiting)
    _review(cases, judged.verdicts)
    broken = [number for number, verdict in enumerate(judged.verdicts) if verdict.is_finding]
    finish(lambda number, view: _decided(cases[number], judged.verdicts[number], view), broken, {})
    return judged


def _makes_claim(case: Case) -> bool:
    return evidence.cue_of(case.reference) != "no claim"


def _traced(case: Case, view: RepositoryView) -> Verdict:
    kind = case.reference.kind
    if not (folder := installed.folder_of(view, case.file.name)):
        return KINDS[kind].judge(case, view)
    verdict = (
        KINDS[kind].judge(case, view) if kind in ("path", "place") or case.reference.form == "argument" else SILENT
    )
    return verdict if pathnames.inside(verdict.path, folder) else silent("installed")


def _decided(case: Case, verdict: Verdict, view: RepositoryView) -> Verdict:
    if not _makes_claim(case):
        return silent("no-claim")
    found = evidence.gather(case, verdict, view)
    if (row := table.decide(found)).rank is None:
        return silent(row.name)
    if (verdict.replacement or verdict.edits) and not sure_fixes.is_sure(case, verdict, found):
        verdict = verdict.in_doubt()
    verdict = verdict._replace(severity=row.rank, reason=row.name)
    # A file's name is no secret, and a list masks what it takes from the code.
    return verdict if case.reference.kind in ("path", "list") else disclosure.masked(case, verdict)


def _try_each(
    step: Step, cases: Sequence[Case], numbers: Sequence[int], repository: Repository, judged: Judged
) -> dict[int, int]:
    """Returns the numbers of the cases that wait for git, each with the cost of what it waits for."""
    waiting, view = {}, RepositoryView(repository)
    for number in numbers:
        case = cases[number]
        view.begin(judged.dependencies[number], may_search=_makes_claim(case))
        try:
            judged.verdicts[number] = step(number, view)
        except SearchRefused:
            judged.verdicts[number] = silent("too-common" if view.may_search else "no-claim")
        except Unchecked as lack:
            unread = Verdict("silent", lack.path, lack.cause, reason="unreadable")
            judged.verdicts[number] = unread if view.may_search else silent("no-claim")
        except NotReady as question:
            waiting[number] = question.cost
    return waiting


def _review(cases: Sequence[Case], verdicts: list[Verdict]) -> None:
    """Lets each kind look at its verdicts on one memory together: a drawing's other entries, or a list's."""
    for _, group in groupby(range(len(cases)), key=lambda number: cases[number].memory):
        numbers = list(group)
        for name in {cases[number].reference.kind for number in numbers if verdicts[number].is_finding}:
            own = [number for number in numbers if cases[number].reference.kind == name]
            reviewed = KINDS[name].review([cases[number] for number in own], [verdicts[number] for number in own])
            for number, verdict in zip(own, reviewed, strict=True):
                verdicts[number] = verdict
