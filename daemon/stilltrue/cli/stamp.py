"""`stamp`."""

import sys
from itertools import groupby

import click

from stilltrue import ledger as ledgers
from stilltrue import places
from stilltrue.check import shared_memory
from stilltrue.cli import checking, console, options
from stilltrue.edits import checked, stamps, writer
from stilltrue.edits.diff import unified
from stilltrue.errors import Failure
from stilltrue.git import branches, layout
from stilltrue.terminal import count


@click.command("stamp", epilog=options.example("stilltrue stamp AGENTS.md"))
@options.path_argument
@options.diff_option
@options.format_option
def stamp_command(path: str, preview: bool, style: str) -> None:
    """Write each memory's provenance into its file."""
    if not preview:
        writer.recover()
    settings = checking.settings()
    with ledgers.opened() as ledger:
        scope = checking.scope_of(path, ledger, settings)
        workspace = checking.checked(ledger, scope, settings)
        if workspace.head is None:
            raise Failure(f"a stamp names a commit, and {workspace.path or path} has none")
        changes, failures = [], []
        files, repository = {file.name: file.file for file in ledger.checks.files(workspace)}, layout.of(workspace.path)
        objection = shared_memory.objection(branches.standing(repository)) if repository else ""
        for name, memories in groupby(ledger.memories.of(workspace), key=lambda memory: memory.file):
            if not scope.holds(name):
                continue
            if objection and shared_memory.is_shared(workspace.path, files[name]):
                console.warn([f"{places.short(name)} was left alone: {objection}"])
                continue
            try:
                draft = checked.open_file(ledger, workspace, name)
            except Failure as error:
                failures.append(str(error))
                continue
            stamps.stamp(draft.splice, list(memories))
            changes += [change for change in [draft.change()] if change.before != change.after]
        console.warn(failures)
        if not preview and writer.apply("stamp", changes):
            checking.checked(ledger, scope, settings)
    if style == "json":
        console.emit(applied=not preview, files=[change.path for change in changes])
    elif preview:
        console.show_diff(unified(changes, workspace.path))
    elif changes or not failures:
        console.say(
            f"Stamped {count(len(changes), 'file')}. `stilltrue undo` takes it back."
            if changes
            else "The stamps are up to date."
        )
    sys.exit(2 if failures else 0)
