"""Reverts a change, provided that its files have not been edited since."""

from stilltrue.edits import journal, staging, writer
from stilltrue.edits.journal import FileChange, Record
from stilltrue.errors import Failure


def undoable() -> list[Record]:
    """Returns the changes that can be reverted, newest first."""
    everything = list(journal.records())
    undone = {record.undoes for record in everything}
    return [record for record in everything if not record.undoes and record.id not in undone]


def undo(name: str | None = None) -> Record:
    with writer.locked():
        record = _find(name)
        reverse = [FileChange(change.path, change.after, change.before) for change in reversed(record.changes())]
        for change, (_, backup, _) in zip(reverse, reversed(record.files), strict=True):
            if staging.current(change.path) != change.before:
                kept = f"; its previous content is in {backup}" if backup else ""
                raise Failure(f"{change.path} was edited after `{record.label}`, so nothing was undone{kept}")
        writer.apply(f"undo {record.label}", reverse, undoes=record.id)
        staging.remove_folders(record)
        return record


def _find(number: str | None) -> Record:
    """Returns the change with this number, or else the last one that a person asked for."""
    for record in undoable():
        if str(record.number) == number if number else not record.automatic:
            return record
    if number:
        raise Failure(f"there is no change {number} to undo; `stilltrue undo --list` shows them")
    raise Failure("there is nothing to undo")
