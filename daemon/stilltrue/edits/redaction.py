"""Removes text from the backups, so that each change can be undone without restoring that text."""

from collections.abc import Callable

from stilltrue.edits import journal, staging
from stilltrue.edits.journal import FileChange
from stilltrue.errors import Failure


def redact(without: Callable[[FileChange], FileChange], is_quoted: Callable[[str, bytes], bool]) -> None:
    """Rewrites the backups.

    Call it with the writer's lock, before the text is removed from the files themselves. `without` receives each
    change, newest first. `is_quoted` tests a backup that holds only part of a file.
    """
    journal.discard_unfinished()
    earlier: dict[str, bytes | None] = {}  # each file as it was before the changes that have been gone through
    for record in list(journal.records()):
        try:
            if record.span and (path := str(record.files[0][0])) not in earlier:
                earlier[path] = staging.current(path)
            changes = record.widened(earlier[path]) if record.span else record.changes()
        except (Failure, FileNotFoundError):
            changes = None
        if changes is None:  # it cannot be undone as things stand
            if any(is_quoted(path, data) for path, data in record.copies()):
                journal.discard(record)
            continue
        earlier |= {change.path: change.before for change in changes}
        redacted = list(map(without, changes))
        if all(change.before == change.after for change in redacted):
            journal.discard(record)
        elif redacted != changes:
            journal.rewrite(record, redacted)
