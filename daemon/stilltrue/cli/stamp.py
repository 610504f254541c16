"""`stamp`."""

import sys
from collections.abc import Sequence
from itertools import groupby

import click

from stilltrue import ledger as ledgers
from stilltrue.check import shared_memory
from stilltrue.cli import checking, console, options
from stilltrue.edits import checked, stamps, writer
from stilltrue.edits.diff import unified
from stilltrue.edits.journal import FileChange
from stilltrue.errors import Failure
from stilltrue.git import branches, layout
from stilltrue.model import Memory
from stilltrue.notes import syntax
from stilltrue.notes.conflicts import is_conflict
from stilltrue.system import pathnames
from stilltrue.text.terminal import count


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
                console.warn([f"{pathnames.short(name)} was not changed: {objection}"])
                continue
            try:
                changes += _stamped(checked.open_file(ledger, workspace, name), list(memories))
            except Failure as error:
                failures.append(str(error))
        # A file with conflict markers is among the failures.
        unchecked = [one for one in ledger.checks.problems(workspace, scope.holds) if not is_conflict(one)]
        console.warn(problems := [*map(str, unchecked), *failures])
        if not preview and writer.apply("stamp", changes):
            checking.checked(ledger, scope, settings)
    if style == "json":
        console.emit(applied=not preview, files=[change.path for change in changes], problems=problems)
    elif preview:
        console.show_diff(unified(changes, workspace.path))
    elif changes or not failures:
        console.say(
            f"Stamped {count(len(changes), 'file')}. To revert it, run `stilltrue undo`."
            if changes
            else f"The stamps{' on what was checked' * bool(unchecked)} are up to date."
        )
    sys.exit(2 if failures or any(problem.is_refusal for problem in unchecked) else 0)


def _stamped(draft: writer.OpenFile, memories: Sequence[Memory]) -> list[FileChange]:
    if not syntax.is_markdown(draft.path, draft.splice.text.plain()):
        if any(map(stamps.is_wanted, memories)):
            console.warn([f"{pathnames.short(memories[0].file)} gets no stamps, because it is not Markdown"])
        return []
    stamps.stamp(draft.splice, memories)
    return [change for change in [draft.change()] if change.before != change.after]
