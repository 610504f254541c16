"""Goes through the findings that `fix` cannot decide alone, and asks about each cause once."""

import os
import sys
from collections.abc import Callable, Sequence

import click

from stilltrue.cli import console, editor
from stilltrue.edits import checked, writer
from stilltrue.edits.diff import unified
from stilltrue.errors import Failure
from stilltrue.mending import archiving, fixes, marks
from stilltrue.mending.fixes import Mender
from stilltrue.model import Finding
from stilltrue.notices import causes, excerpts
from stilltrue.notices.causes import Cause
from stilltrue.system import clock, pathnames

_PLACES_SHOWN = 40


def settle(mender: Mender, is_wanted: Callable[[Finding], bool]) -> None:
    asked: set[str] = set()
    apart: set[str] = set()  # findings that are to be asked about one at a time
    # Each answer may move every line below it, so the workspace is checked again.
    while waiting := [
        f for f in mender.open_findings() if is_wanted(f) and not (f.edits or f.why_read_only) and f.id not in asked
    ]:
        cause = causes.of(waiting)[0]
        if not cause.is_one_thing and cause.findings[0].id in apart:
            cause = causes.of(f for f in cause.findings if f.message == cause.findings[0].message)[0]
        answer = _ask(cause)
        if answer in (None, "q"):
            return
        (apart if answer == "o" else asked).update(finding.id for finding in cause.findings)
        _act(mender, cause.findings, answer or "")
        if answer in ("e", "a"):
            mender.open_findings()
            writer.apply("fix", mender.plan([]).changes)  # drops from the baseline what that has mended


def _ask(cause: Cause) -> str | None:
    colour, first = "NO_COLOR" not in os.environ, cause.findings[0]
    shown = (
        cause._replace(findings=[first._replace(suggestions=()), *cause.findings[1:]]) if cause.is_one_thing else cause
    )
    click.echo("\n" + excerpts.render(shown, os.path.realpath("."), colour, _PLACES_SHOWN))
    offered = first.suggestions if cause.is_one_thing else ()
    for number, suggestion in enumerate(offered, 1):
        for at, line in enumerate(suggestion.split("\n")):
            console.say(f"  {' ' if at else number}  {line}")
    numbers, them = "".join(str(at + 1) for at in range(len(offered))), "them" if cause.findings[1:] else "it"
    choices = ["write a suggestion by its number"] * bool(offered) + ["take them one by one"] * (not cause.is_one_thing)
    question = ", ".join([*choices, f"edit the file, archive {them}, dismiss {them}, skip or quit?"])
    return console.ask(question.capitalize(), numbers + "o" * (not cause.is_one_thing) + "eadsq", "s")


def _act(mender: Mender, findings: Sequence[Finding], answer: str) -> None:
    if answer == "e":
        opened = checked.open_file(mender.ledger, mender.workspace, findings[0].file)
        editor.edit(opened.path, opened.before, findings[0].line)
    elif answer == "a":
        _archive(mender, findings)
    elif answer == "d":
        for finding in findings:
            marks.dismiss(mender.ledger, finding, clock.now())
    elif answer.isdecimal():
        planned = mender.plan(fixes.choosing(findings, int(answer)))
        console.warn([*planned.failures, *planned.left_alone])
        console.show_diff(unified(planned.changes, mender.workspace.path))
        writer.apply("fix", planned.changes)


def _archive(mender: Mender, findings: Sequence[Finding]) -> None:
    objections = [mender.sharing.objection(finding) for finding in findings]
    console.warn(filter(None, objections))
    wanted = [finding for finding, objection in zip(findings, objections, strict=True) if not objection]
    try:
        planned = archiving.plan(mender.ledger, mender.workspace, wanted, clock.now())
    except Failure as error:
        console.warn([str(error)])
        return
    console.show_diff(unified(planned.sources, mender.workspace.path))
    # Answers from a pipe were written without sight of the diff, so another question would only put them out of step.
    if wanted and (not sys.stdin.isatty() or console.ask("Take these lines out?", "yn", "y") == "y"):
        where = pathnames.short(archiving.apply(mender.ledger, planned, clock.now()))
        console.say(f"Moved to {where}. To revert it, run `stilltrue undo`.")
