"""`fix`."""

import os
import sys

import click

from stilltrue import clock, config, marks, places
from stilltrue import ledger as ledgers
from stilltrue.cli import checking, console, diagnostics, editor, options
from stilltrue.edits import checked, writer
from stilltrue.edits.diff import unified
from stilltrue.ledger import Ledger
from stilltrue.mending import fixes
from stilltrue.model import Finding, Workspace
from stilltrue.terminal import count


@click.command("fix", epilog=options.example("stilltrue fix", "stilltrue fix --diff CLAUDE.md"))
@options.path_argument
@options.diff_option
@options.yes_option
@options.format_option
def fix_command(path: str, preview: bool, yes: bool, style: str) -> None:
    """Rewrite moved references, and settle removed ones with you."""
    settings = checking.settings()
    with ledgers.opened(optional=preview) as ledger:
        scope = checking.scope_of(path, ledger, settings)
        workspace = checking.checked(ledger, scope, settings)
        findings = _open(ledger, workspace, scope)
        changes, fixed, failures = fixes.plan(ledger, workspace, findings)
        console.warn(failures)
        diff = unified(changes, workspace.path)
        if style == "text" or not (preview or yes):
            console.show_diff(diff, err=style == "json")
        applied = bool(changes) and not preview and console.confirm(f"Update {count(len(fixed), 'reference')}?", yes)
        if applied:
            writer.apply("fix", changes)
        if style == "text" and not preview:
            if applied:
                console.say(f"Updated {count(len(fixed), 'reference')}. `stilltrue undo` takes it back.")
            if not yes:
                _settle_removed(ledger, scope, settings)
        left = _open(ledger, checking.checked(ledger, scope._replace(file=None), settings), scope)
        ledger.notices.publish_count()
    if style == "json":
        console.emit(applied=applied, fixed=[f.id for f in fixed], remaining=[f.id for f in left], diff=diff)
    elif not findings and preview:
        console.warn(["nothing to fix"])  # standard output is for the diff alone
    elif not findings:
        console.say("Nothing to fix.")
    else:
        by_hand = (finding for finding in left if not finding.edits)
        console.warn(f"{f.file}:{f.line}: {f.message}; edit it, or run `stilltrue dismiss {f.id}`" for f in by_hand)
    sys.exit(2 if failures else 0)


def _open(ledger: Ledger, workspace: Workspace, scope: checking.Scope) -> list[Finding]:
    return fixes.worth_fixing(finding for finding in ledger.checks.findings(workspace) if scope.holds(finding.file))


def _settle_removed(ledger: Ledger, scope: checking.Scope, settings: config.Settings) -> None:
    asked: set[str] = set()
    while True:
        # Each answer may move every line below it.
        workspace = checking.checked(ledger, scope._replace(file=None), settings)
        finding = next((f for f in _open(ledger, workspace, scope) if not f.edits and f.id not in asked), None)
        if finding is None:
            return
        asked.add(finding.id)
        click.echo("\n" + diagnostics.render(finding, os.path.realpath("."), colour="NO_COLOR" not in os.environ))
        answer = console.ask("Edit the file, archive the memory, dismiss the finding, skip or quit?", "eadsq", "s")
        if answer in (None, "q"):
            return
        if answer == "e":
            editor.edit(checked.open_file(ledger, workspace, finding.file), finding.line)
        elif answer == "a":
            console.say(f"Moved it to {places.short(fixes.archive_memory(ledger, workspace, finding, clock.now()))}.")
        elif answer == "d":
            marks.dismiss(ledger, finding, clock.now())
