"""`fix`, `stamp` and `undo`."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import click

from stilltrue import clock, config, places
from stilltrue import ledger as ledgers
from stilltrue.check import marks
from stilltrue.cli import common, diagnostics
from stilltrue.edits import archive, checked, stamps, writer
from stilltrue.edits.journal import Change
from stilltrue.errors import Failure
from stilltrue.ledger import Ledger
from stilltrue.model import Finding, Workspace
from stilltrue.terminal import count

_diff_option = click.option("--diff", "preview", is_flag=True, help="Show the change and make none.")


@click.command("fix", epilog=common.example("stilltrue fix", "stilltrue fix --diff CLAUDE.md"))
@common.path_argument
@_diff_option
@common.yes_option
@common.format_option
def fix_command(path: str, preview: bool, yes: bool, style: str) -> None:
    """Rewrite moved references, and settle removed ones with you."""
    settings = common.settings()
    with ledgers.opened(optional=preview) as ledger:
        scope = common.scope_of(path, ledger, settings)
        workspace = common.checked(ledger, scope, settings)
        findings = _open(ledger, workspace, scope)
        changes, fixed, failures = _plan(ledger, workspace, [finding for finding in findings if finding.edits])
        common.warn(failures)
        diff = writer.diff(changes, workspace.path)
        if style == "text" or not (preview or yes):
            common.show_diff(diff, err=style == "json")
        applied = bool(changes) and not preview and common.confirm(f"Update {count(len(fixed), 'reference')}?", yes)
        if applied:
            writer.apply("fix", changes)
        if style == "text" and not preview:
            if applied:
                common.say(f"Updated {count(len(fixed), 'reference')}. `stilltrue undo` takes it back.")
            if not yes:
                _settle_removed(ledger, scope, settings)
        left = _open(ledger, common.checked(ledger, scope._replace(file=None), settings), scope)
        ledger.notices.publish_count()
    if style == "json":
        common.emit(applied=applied, fixed=[f.id for f in fixed], remaining=[f.id for f in left], diff=diff)
    elif not findings:
        common.warn(["nothing to fix"]) if preview else common.say("Nothing to fix.")
    else:
        by_hand = (finding for finding in left if not finding.edits)
        common.warn(f"{f.file}:{f.line}: {f.message}; edit it, or run `stilltrue dismiss {f.id}`" for f in by_hand)
    sys.exit(2 if failures else 0)


@click.command("stamp", epilog=common.example("stilltrue stamp AGENTS.md"))
@common.path_argument
@_diff_option
@common.format_option
def stamp_command(path: str, preview: bool, style: str) -> None:
    """Write each memory's provenance into its file."""
    settings = common.settings()
    with ledgers.opened() as ledger:
        scope = common.scope_of(path, ledger, settings)
        workspace = common.checked(ledger, scope, settings)
        if workspace.head is None:
            raise Failure(f"a stamp names a commit, and {workspace.path or path} has none")
        changes = []
        for name, memories in groupby(ledger.memories.of(workspace), key=lambda memory: memory.file):
            if scope.holds(name):
                draft = checked.draft(ledger, workspace, name)
                stamps.stamp(draft.splice, list(memories))
                changes += [change for change in [draft.change()] if change.before != change.after]
        if not preview and writer.apply("stamp", changes):
            common.checked(ledger, scope, settings)
    if style == "json":
        common.emit(applied=not preview, files=[change.path for change in changes])
    elif preview:
        common.show_diff(writer.diff(changes, workspace.path))
    else:
        common.say(
            f"Stamped {count(len(changes), 'file')}. `stilltrue undo` takes it back."
            if changes
            else "The stamps are up to date."
        )


@click.command("undo", epilog=common.example("stilltrue undo", "stilltrue undo --list"))
@click.argument("number", required=False)
@click.option("--list", "listing", is_flag=True, help="Show the changes that can be taken back.")
@common.format_option
def undo_command(number: str | None, listing: bool, style: str) -> None:
    """Take back the last change that stilltrue made to your files."""
    writer.recover()
    rows: list[dict[str, Any]] = [
        {
            "number": int(r.id.partition("-")[0]),
            "at": clock.iso(r.at),
            "command": r.label,
            "files": [row[0] for row in r.files],
        }
        for r in (writer.undoable() if listing else [writer.undo(number)])
    ]
    if style == "json":
        common.emit(**{"changes" if listing else "undone": rows})
        return
    for row in rows:
        files = ", ".join(places.short(str(path)) for path in row["files"])
        common.say(
            f"{row['number']:>4}  {row['at']}  {row['command']}: {files}"
            if listing
            else f"Undid `{row['command']}`: restored {files}."
        )


def _open(ledger: Ledger, workspace: Workspace, scope: common.Scope) -> list[Finding]:
    found = (finding for finding in ledger.checks.findings(workspace) if scope.holds(finding.file))
    return [
        finding for finding in found if finding.severity == "error" or (finding.severity == "warning" and finding.edits)
    ]


def _plan(
    ledger: Ledger, workspace: Workspace, findings: Sequence[Finding]
) -> tuple[list[Change], list[Finding], list[str]]:
    changes, fixed, failures = [], [], []
    for name, group in groupby(findings, key=lambda finding: finding.file):
        own = list(group)
        try:
            draft = checked.draft(ledger, workspace, name)
            for edit in (edit for finding in own for edit in finding.edits):
                draft.splice.replace(edit)
            writer.require_writable(change := draft.change())
        except Failure as error:
            failures.append(str(error))
        else:
            changes.append(change)
            fixed += own
    return changes, fixed, failures


def _settle_removed(ledger: Ledger, scope: common.Scope, settings: config.Settings) -> None:
    asked: set[str] = set()
    while True:
        # Each answer may move every line below it.
        workspace = common.checked(ledger, scope._replace(file=None), settings)
        finding = next((f for f in _open(ledger, workspace, scope) if not f.edits and f.id not in asked), None)
        if finding is None:
            return
        asked.add(finding.id)
        click.echo("\n" + diagnostics.render(finding, os.path.realpath("."), colour="NO_COLOR" not in os.environ))
        answer = common.ask("Edit the file, archive the memory, dismiss the finding, skip or quit?", "eadsq", "s")
        if answer in (None, "q"):
            return
        if answer == "e":
            _edit(checked.draft(ledger, workspace, finding.file), finding.line)
        elif answer == "a":
            memory, now = marks.find(ledger, finding.memory), clock.now()
            changes = archive.move(checked.draft(ledger, workspace, finding.file), [memory], now)
            writer.apply("archive", changes)
            marks.archived(ledger, memory, now, changes[0].path)
            common.say(f"Moved it to {places.short(changes[0].path)}.")
        elif answer == "d":
            marks.dismiss(ledger, finding, clock.now())


def _edit(draft: writer.Draft, line: int) -> None:
    """The editor gets a copy, so that the change goes through the writer and can be undone."""
    editor = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi")
    knows_lines = os.path.basename(editor[0]) in ("vi", "vim", "nvim", "nano", "emacs", "emacsclient", "micro", "kak")
    folder = tempfile.mkdtemp(prefix="stilltrue-")
    copy = os.path.join(folder, os.path.basename(draft.path))
    with open(copy, "wb") as stream:
        stream.write(draft.before or b"")
    if subprocess.run([*editor, *[f"+{line}"] * knows_lines, copy], check=False).returncode == 0:
        try:
            with open(copy, "rb") as stream:
                writer.apply("edit", [Change(draft.path, draft.before, stream.read())])
        except Failure as error:
            raise Failure(f"{error}; your edit is in {copy}") from None
    shutil.rmtree(folder)
