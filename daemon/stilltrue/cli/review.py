"""`review`."""

import webbrowser
from pathlib import Path
from typing import Any

import click

from stilltrue import clock, places
from stilltrue import ledger as ledgers
from stilltrue.cli import checking, console, options
from stilltrue.review import jobs
from stilltrue.review.candidates import Candidate
from stilltrue.service import schedule
from stilltrue.terminal import count


@click.command("review", epilog=options.example("stilltrue review daily --open", "stilltrue review monthly --apply"))
@click.argument("name", default="daily", type=click.Choice(schedule.NAMES))
@click.option("--apply", is_flag=True, help="Also archive in tracked logs (monthly), or promote the logs' candidates.")
@click.option("--open", "open_page", is_flag=True, help="Open the page in a browser.")
@options.format_option
def review_command(name: str, apply: bool, open_page: bool, style: str) -> None:
    """Run a review of every workspace now."""
    settings, now = checking.settings(), clock.now()
    with ledgers.opened() as ledger:
        checking.everywhere(ledger, settings)
        result = jobs.review(ledger, name, settings, now, apply=apply)
        schedule.record(ledger, name, now)
    if style == "json":
        console.emit(
            report=result.path("md"),
            html=result.path("html"),
            candidates=list(map(as_json, result.candidates)),
            near_misses=list(map(as_json, result.near_misses)),
            archived=result.archived,
            promoted=result.promoted,
            todo=[todo.text for todo in result.todos()],
        )
    else:
        console.warn(f"{item.where}: {item.text}" for item in result.sections[0].items[:20])
        console.say(
            f"{name.capitalize()} review of {count(sum(map(bool, result.states)), 'workspace')}: "
            f"{result.total('fresh')} fresh, {result.total('stale')} stale."
        )
        for verb, number, noun in (("Archived", result.archived, "entry"), ("Promoted", result.promoted, "lesson")):
            if number:
                console.say(f"{verb} {count(number, noun)}. `stilltrue undo --list` shows how to take that back.")
        console.table([("  -", todo.text, todo.command) for todo in result.todos()] or [("Nothing to do.",)])
        console.say(f"Report: {places.short(result.path('html'))}")
    if open_page and not webbrowser.open(Path(result.path("html")).as_uri()):
        console.warn([f"no browser was found; open {result.path('html')} yourself"])


def as_json(candidate: Candidate) -> dict[str, Any]:
    return {
        name: getattr(candidate, name) for name in ("id", "level", "text", "target", "occurrences", "evidence", "lacks")
    }
