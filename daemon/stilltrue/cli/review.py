"""`review` and `init`."""

import sys
import webbrowser
from pathlib import Path
from typing import Any

import click

from stilltrue import clock, places
from stilltrue import ledger as ledgers
from stilltrue.check import workspace
from stilltrue.cli import common
from stilltrue.edits import log_files, writer
from stilltrue.edits.journal import Change
from stilltrue.errors import Failure
from stilltrue.review import jobs
from stilltrue.review.candidates import Candidate
from stilltrue.service import schedule
from stilltrue.terminal import count


@click.command("review", epilog=common.example("stilltrue review daily --open", "stilltrue review monthly --apply"))
@click.argument("name", default="daily", type=click.Choice(schedule.NAMES))
@click.option("--apply", is_flag=True, help="Also archive in tracked logs (monthly), or promote the logs' candidates.")
@click.option("--open", "open_page", is_flag=True, help="Open the page in a browser.")
@common.format_option
def review_command(name: str, apply: bool, open_page: bool, style: str) -> None:
    """Run a review of every workspace now."""
    settings, now = common.settings(), clock.now()
    with ledgers.opened() as ledger:
        common.everywhere(ledger, settings)
        result = jobs.review(ledger, name, settings, now, apply=apply)
        schedule.record(ledger, name, now)
    if style == "json":
        common.emit(
            report=result.path("md"),
            html=result.path("html"),
            candidates=list(map(as_json, result.candidates)),
            near_misses=list(map(as_json, result.near_misses)),
            archived=result.archived,
            promoted=result.promoted,
            todo=[todo.text for todo in result.todos()],
        )
    else:
        common.warn(f"{item.where}: {item.text}" for item in result.sections[0].items[:20])
        common.say(
            f"{name.capitalize()} review of {count(sum(map(bool, result.states)), 'workspace')}: "
            f"{result.total('fresh')} fresh, {result.total('stale')} stale."
        )
        for verb, number, noun in (("Archived", result.archived, "entry"), ("Promoted", result.promoted, "lesson")):
            if number:
                common.say(f"{verb} {count(number, noun)}. `stilltrue undo --list` shows how to take that back.")
        common.table([("  -", todo.text, todo.command) for todo in result.todos()] or [("Nothing to do.",)])
        common.say(f"Report: {places.short(result.path('html'))}")
    if open_page and not webbrowser.open(Path(result.path("html")).as_uri()):
        common.warn([f"no browser was found; open {result.path('html')} yourself"])


@click.command("init", epilog=common.example("stilltrue init --dry-run", "stilltrue init ."))
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
@click.option("--dry-run", is_flag=True, help="Say what would be written, and write nothing.")
@click.option("--force", is_flag=True, help="Overwrite existing logs with empty templates, after a backup.")
@common.format_option
def init_command(paths: tuple[str, ...], dry_run: bool, force: bool, style: str) -> None:
    """Create the three learnings logs in every workspace, or in these."""
    with ledgers.opened() as ledger:
        roots = [workspace.require(path) for path in paths] or [
            s.root for s in common.everywhere(ledger, common.settings()) if s.root
        ]
    changes: dict[str, Change] = {}
    failures = []
    for root in roots:
        try:
            for change in log_files.templates(f"{root}/{log_files.IN_WORKSPACE}", root, force=force):
                writer.require_writable(change)
                changes |= {change.path: change} if change.before != change.after else {}
        except Failure as error:
            failures.append(str(error))
    if not dry_run:
        writer.apply("init", changes.values())
    common.warn(failures)
    if style == "json":
        common.emit(applied=not dry_run, files=list(changes))
    else:
        for change in changes.values():
            verb = ("Created", "Would create") if change.before is None else ("Overwrote", "Would overwrite")
            common.say(f"{verb[dry_run]} {places.short(change.path)}")
        if not changes:
            common.say(
                "Every workspace has its logs." if roots else "No workspace is known. Run `stilltrue init .` in one."
            )
    sys.exit(2 if failures else 0)


def as_json(candidate: Candidate) -> dict[str, Any]:
    return {
        name: getattr(candidate, name) for name in ("id", "level", "text", "target", "occurrences", "evidence", "lacks")
    }
