"""Puts each reference before the judge of its kind, and applies its tone to the verdict."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from itertools import groupby
from typing import NamedTuple

from stilltrue.model import Reference
from stilltrue.references import disclosure
from stilltrue.references.case import SILENT, Case, Verdict
from stilltrue.references.kinds import KINDS
from stilltrue.references.repository.batch import NotReady
from stilltrue.references.repository.dependencies import Dependency
from stilltrue.references.repository.recorder import SearchRefused, Unchecked
from stilltrue.references.repository.shared import Repository
from stilltrue.references.repository.view import RepositoryView

# What these tones mean for a kind that names files, and for any other. A build "writes `a.js`", which is then no
# claim about the tree; but a class that "emits `saved`" does claim that event.
_BY_KIND = {"output": ("example", "plain"), "made": ("quiet", "plain"), "naming": ("example", "quiet")}


class Judged(NamedTuple):
    verdicts: list[Verdict]  # one for each case
    dependencies: dict[str, set[Dependency]]  # by memory


def judge_all(
    cases: Sequence[Case], repository: Repository, pool: Executor, load_history: Callable[[], None] = lambda: None
) -> Judged:
    """Judges the cases, and has git answer their questions in batches.

    `load_history` must set `repository.delta` if there are commits.

    It runs while git answers the first questions.
    """
    judged = Judged([SILENT] * len(cases), {case.memory: set() for case in cases})
    # Git is asked about a file only once history shows it gone, so until then these would be tried in vain.
    of_files = {number for number, case in enumerate(cases) if KINDS[case.reference.kind].names_files}
    waiting = _try_each(cases, [number for number in range(len(cases)) if number not in of_files], repository, judged)
    with repository.fetching(pool):
        load_history()
    waiting = sorted((*waiting, *of_files))
    while waiting := _try_each(cases, waiting, repository, judged):
        with repository.fetching(pool):
            pass
    _review(cases, judged.verdicts)
    for number, (case, verdict) in enumerate(zip(cases, judged.verdicts, strict=True)):
        if verdict.is_finding and case.reference.kind != "path":  # a file's name is no secret
            judged.verdicts[number] = disclosure.masked(case, verdict)
    return judged


def apply_tone(case: Case, verdict: Verdict, view: RepositoryView) -> Verdict:
    """Keeps a finding only if the words around the reference make a claim that it contradicts."""
    tone, reference = _tone(case.reference), case.reference
    if verdict.is_finding and (reference.is_blamed or reference.tone == "naming" or _is_contradicted(case, verdict)):
        verdict = verdict.in_doubt()
    if not verdict.is_finding or tone == "plain":
        return verdict
    if tone == "guarded":  # "never edit X" is harmless once X is gone, but not once it has another name
        return verdict if verdict.status == "moved" else SILENT
    if not makes_claim(case.reference) or verdict.status == "unknown":
        return SILENT
    if not view.past.predates(case, verdict.broken_by):  # otherwise it was an example of what was really there
        return SILENT
    return verdict._replace(is_warning=True) if case.reference.generic else verdict


def _is_contradicted(case: Case, verdict: Verdict) -> bool:
    """Returns True for a rule that the code may be breaking, and for a line that tells the old from the new."""
    reference, new = case.reference, verdict.replacement or next((edit.new for edit in verdict.edits), "")
    if verdict.status != "outdated":
        return bool(new) and f"`{new}`" in case.line and reference.form != "link"
    rest = f"{case.line[: reference.column - 1]} {case.line[reference.column - 1 + len(reference.text) :]}"
    dotted = (re.escape(number) for number in (new, reference.text) if "." in number)
    return reference.is_rule or any(re.search(rf"(?<![\d.]){number}(?!\d)", rest) for number in dotted)


def _tone(reference: Reference) -> str:
    if reference.tone == "naming" and reference.is_blamed:  # "naming it X breaks the build" is true once X is gone
        return "quiet"
    for_files, for_others = _BY_KIND.get(reference.tone, (reference.tone, reference.tone))
    return for_files if KINDS[reference.kind].names_files else for_others


def makes_claim(reference: Reference) -> bool:
    """Returns False if the reference's tone rules out any finding."""
    is_any_file = _tone(reference) == "example" and reference.generic and KINDS[reference.kind].names_files
    return _tone(reference) != "quiet" and not is_any_file


def _try_each(cases: Sequence[Case], numbers: Sequence[int], repository: Repository, judged: Judged) -> list[int]:
    """Returns the numbers of the cases that wait for git."""
    waiting = []
    for number in numbers:
        case = cases[number]
        view = RepositoryView(repository, may_search=makes_claim(case.reference))
        try:
            judged.verdicts[number] = apply_tone(case, KINDS[case.reference.kind].judge(case, view), view)
        except SearchRefused:
            pass
        except Unchecked as lack:
            if makes_claim(case.reference):
                judged.verdicts[number] = Verdict("silent", lack.path, lack.cause)
        except NotReady:
            waiting.append(number)
            continue
        judged.dependencies[case.memory] |= view.dependencies
    return waiting


def _review(cases: Sequence[Case], verdicts: list[Verdict]) -> None:
    """Lets each kind look at all its verdicts on one memory together."""
    for _, group in groupby(range(len(cases)), key=lambda number: cases[number].memory):
        numbers = list(group)
        for name in {cases[number].reference.kind for number in numbers if verdicts[number].is_finding}:
            own = [number for number in numbers if cases[number].reference.kind == name]
            reviewed = KINDS[name].review([cases[number] for number in own], [verdicts[number] for number in own])
            for number, verdict in zip(own, reviewed, strict=True):
                verdicts[number] = verdict
