"""Puts the files of a change in place: each is written beside its target and then renamed over it."""

import contextlib
import os
import shutil
import stat
from collections.abc import Iterator, Sequence

from stilltrue import homes
from stilltrue.edits import journal
from stilltrue.edits.journal import FileChange, Record
from stilltrue.errors import Failure, Unreadable
from stilltrue.system import pathnames, program_files
from stilltrue.text import textfile


def current(path: str) -> bytes | None:
    if os.path.islink(path):
        return journal.LINK + os.fsencode(os.readlink(path))
    try:
        return textfile.read_bytes(path) if os.path.lexists(path) else None
    except Unreadable as error:
        raise Failure(f"{path} cannot be changed, because {error}") from None


def _staged(change: FileChange) -> str:
    folder, name = os.path.split(change.path)
    return f"{folder}/.{name[:200]}.stilltrue-tmp"


def missing_folders(path: str) -> Iterator[str]:
    while not os.path.lexists(path := os.path.dirname(path)):
        yield path


def stage(change: FileChange) -> None:
    if change.after is None:
        return
    ours = pathnames.inside(change.path, os.path.realpath(homes.data()))
    folder, staged = os.path.dirname(change.path), _staged(change)
    if ours:
        program_files.private(folder)
    os.makedirs(folder, exist_ok=True)
    with contextlib.suppress(FileNotFoundError):
        os.unlink(staged)
    if journal.is_link(change.after):
        os.symlink(change.after.removeprefix(journal.LINK), staged)
        return
    mode = 0o600 if ours or change.before is not None else 0o666
    with open(os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as stream:
        if change.before is not None and not journal.is_link(change.before):
            about = os.stat(change.path)
            with contextlib.suppress(PermissionError):
                os.fchown(stream.fileno(), about.st_uid, about.st_gid)
            shutil.copystat(change.path, staged)
            os.fchmod(stream.fileno(), stat.S_IMODE(about.st_mode))
        stream.write(change.after)
        stream.flush()
        os.utime(staged)
        os.fsync(stream.fileno())


def swap(change: FileChange) -> None:
    if change.after is None:
        os.unlink(change.path)
    else:
        os.replace(_staged(change), change.path)


def abandon(record: Record, changes: Sequence[FileChange]) -> None:
    for path in map(_staged, changes):
        with contextlib.suppress(OSError):
            os.unlink(path)
    remove_folders(record)
    journal.discard(record)
    with contextlib.suppress(FileNotFoundError):
        os.unlink(journal.pending())


def remove_folders(record: Record) -> None:
    for folder in reversed(record.folders):
        with contextlib.suppress(OSError):
            os.rmdir(folder)


def finish_interrupted() -> None:
    """Completes a change that had begun to land when its process was killed, and forgets one that had not."""
    if not os.path.exists(journal.pending()):
        return
    if record := journal.read(program_files.read(journal.pending())):
        changes = record.changes()
        first = changes[0]
        begun = current(first.path) == first.after or (
            # Or it landed and was edited since: its staged copy is gone while the later ones are still there.
            first.after is not None and not os.path.lexists(_staged(first)) and os.path.lexists(_staged(changes[-1]))
        )
        if not begun:
            abandon(record, changes)
            return
        for change in changes:
            if current(change.path) == change.before:
                stage(change)
                swap(change)
            with contextlib.suppress(FileNotFoundError):
                os.unlink(_staged(change))
    journal.discard_unfinished()
    close(record)


def close(record: Record | None) -> None:
    """Ends the change that is under way."""
    if record and record.label == journal.ERASING:
        journal.discard(record)
    os.unlink(journal.pending())
