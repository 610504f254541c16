"""Works out what `fix` would write, and carries out the choices that a person makes about the rest."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from stilltrue import marks
from stilltrue.edits import archive, checked, writer
from stilltrue.edits.journal import FileChange
from stilltrue.errors import Failure
from stilltrue.ledger import Ledger
from stilltrue.model import Finding, Workspace


class Plan(NamedTuple):
    changes: list[FileChange]
    fixed: list[Finding]
    failures: list[str]  # one for each file that cannot be written


def worth_fixing(findings: Iterable[Finding]) -> list[Finding]:
    """Returns the errors, and the warnings that can be rewritten."""
    return [f for f in findings if f.severity == "error" or (f.severity == "warning" and f.edits)]


def plan(ledger: Ledger, workspace: Workspace, findings: Sequence[Finding]) -> Plan:
    result = Plan([], [], [])
    for name, group in groupby((finding for finding in findings if finding.edits), key=lambda finding: finding.file):
        own = list(group)
        try:
            file = checked.open_file(ledger, workspace, name)
            for edit in (edit for finding in own for edit in finding.edits):
                file.splice.replace(edit)
            writer.require_writable(change := file.change())
        except Failure as error:
            result.failures.append(str(error))
        else:
            result.changes.append(change)
            result.fixed.extend(own)
    return result


def archive_memory(ledger: Ledger, workspace: Workspace, finding: Finding, now: float) -> str:
    """Moves a finding's memory out of its file, and returns the path of the archive."""
    memory = marks.current(ledger, workspace.path, finding.memory)
    changes = archive.move(checked.open_file(ledger, workspace, finding.file), [memory], now)
    writer.apply("archive", changes)
    marks.archived(ledger, memory, now, changes[0].path)
    return changes[0].path
