"""`init`."""

import sys

import click

from stilltrue import ledger as ledgers
from stilltrue.cli import checking, console, options
from stilltrue.edits import log_files, writer
from stilltrue.edits.journal import FileChange
from stilltrue.errors import Failure
from stilltrue.system import pathnames
from stilltrue.workspaces import locate


@click.command("init", epilog=options.example("stilltrue init --dry-run", "stilltrue init ."))
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
@click.option("--dry-run", is_flag=True, help="List the files without writing them.")
@click.option("--force", is_flag=True, help="Overwrite existing logs with empty templates, after a backup.")
@options.format_option
def init_command(paths: tuple[str, ...], dry_run: bool, force: bool, style: str) -> None:
    """Create the three learnings logs in every workspace, or in each PATH."""
    if not dry_run:
        writer.recover()
    with ledgers.opened() as ledger:
        roots = [locate.require(path) for path in paths] or [
            s.root for s in checking.everywhere(ledger, checking.settings()) if s.root
        ]
    changes: dict[str, FileChange] = {}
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
    console.warn(failures)
    if style == "json":
        console.emit(applied=not dry_run, files=list(changes))
    else:
        for change in changes.values():
            verb = ("Created", "Would create") if change.before is None else ("Overwrote", "Would overwrite")
            console.say(f"{verb[dry_run]} {pathnames.short(change.path)}")
        if not changes and not failures:
            console.say(
                "Every workspace has its logs." if roots else "No workspace is known. Run `stilltrue init .` in one."
            )
    sys.exit(2 if failures else 0)
