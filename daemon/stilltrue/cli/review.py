"""`review`."""

import webbrowser
from pathlib import Path

import click

from stilltrue import ledger as ledgers
from stilltrue.cli import checking, console, deciding, options
from stilltrue.errors import Failure
from stilltrue.review import chores, jobs
from stilltrue.review.candidates import Candidate
from stilltrue.review.report import Report
from stilltrue.service import schedule
from stilltrue.system import clock, pathnames
from stilltrue.text.terminal import count


@click.command("review", epilog=options.example("stilltrue review daily --open", "stilltrue review weekly --decide"))
@click.argument("name", default="daily", type=click.Choice(schedule.NAMES))
@click.option(
    "--apply", is_flag=True, help="Promote log entries that qualify. Monthly: archive expired entries of tracked logs."
)
@click.option("--open", "open_page", is_flag=True, help="Open the page in a browser.")
@click.option("--all", "everything", is_flag=True, help="List all items, not only the first ten.")
@click.option("--decide", is_flag=True, help="Ask about each thing to do, and remember the answers.")
@options.format_option
def review_command(name: str, apply: bool, open_page: bool, everything: bool, decide: bool, style: str) -> None:
    """Run a review of every workspace now."""
    if decide and style == "json":
        raise Failure("--decide asks questions, so it cannot be used with --format json")
    settings, now = checking.settings(), clock.now()
    with ledgers.opened() as ledger:
        checking.everywhere(ledger, settings)
        result = jobs.review(ledger, name, settings, now, apply=apply)
        schedule.record(ledger, name, now)
        if decide:
            chosen = chores.of(result.decisions) if everything else result.todo
            deciding.walk(ledger, [one for chore in chosen for one in chore.decisions], settings)
            result = jobs.review(ledger, name, settings, clock.now(), is_repeat=True)
    if style == "json":
        console.emit(
            report=result.path("md"),
            html=result.path("html"),
            candidates=list(map(Candidate.as_json, result.candidates)),
            near_misses=list(map(Candidate.as_json, result.near_misses)),
            archived=result.archived,
            promoted=result.promoted,
            todo=[chore.text for chore in result.todo],
            decisions=[decision.as_json() for decision in result.decisions],
            workspaces=result.workspaces,
            audit=[{"workspace": root, **course[-1].shares} for root, course in result.coverage.items()],
            problems=list(map(str, result.problems)),
        )
    else:
        _show(result, everything and not decide)
    if open_page and not webbrowser.open(Path(result.path("html")).as_uri()):
        console.warn([f"no browser was found; open {result.path('html')} yourself"])


def _show(result: Report, everything: bool) -> None:
    console.warn(result.problems[:20])
    console.say(
        f"{result.name.capitalize()} review of {count(result.workspaces, 'workspace')}: "
        f"{result.total('fresh')} fresh, {result.total('stale')} stale."
    )
    for verb, number, noun in (("Archived", result.archived, "entry"), ("Promoted", result.promoted, "lesson")):
        if number:
            console.say(f"{verb} {count(number, noun)}. To revert that, see `stilltrue undo --list`.")
    for section in (one for one in result.changes if one.is_open and one.items and not everything):
        console.say(
            "\n".join([f"{section.title}: {len(section.items)}", *(f"  {one.text}" for one in section.items[:5])])
        )
    for number, chore in enumerate(result.todo, 1):
        console.say(f"{number:>2}. {chore.text}")
        for one in chore.shown if chore.decisions[1:] else ():
            console.say(f"    - {': '.join(filter(None, (one.where, one.text)))}")
        where = "" if chore.decisions[1:] else chore.decisions[0].where
        console.say("    " + "; ".join(filter(None, (where, f"run: {chore.command}"))), dim=True)
    if not result.todo:
        console.say(result.nothing_to_do)
    for section in (*result.changes, *result.lists()) if everything else ():
        lines = (f"  {': '.join(filter(None, item))}" for item in section.items)
        if section.items:
            console.say("\n".join([f"{section.title}:", *lines]))
    if (rest := len(result.unshown)) and not everything:
        console.say(f"{rest} more: `stilltrue review {result.name} --all` lists them.")
    console.say(f"Report: {pathnames.short(result.path('html'))}")
