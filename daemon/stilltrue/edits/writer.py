"""Changes users' files: backup first, atomically, never over someone else's edit, and all of a change or none."""

import contextlib
import errno
import fcntl
import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator

from stilltrue.edits import journal, staging
from stilltrue.edits.journal import FileChange, Record
from stilltrue.errors import Failure, Unreadable, cause
from stilltrue.git import layout, links
from stilltrue.notes import conflicts
from stilltrue.system import clock, pathnames, program_files
from stilltrue.text import textfile
from stilltrue.text.splice import Splice

_held = threading.local()


class OpenFile:
    """A file as it was read, and the edits that are wanted in it. `root` is the workspace that names it, if any."""

    def __init__(self, path: str, root: str = "") -> None:
        if root and pathnames.inside(path, root) and _escapes(root, path[len(root) + 1 :]):
            raise Failure(f"{path} was not written, because a tracked symbolic link points outside the workspace")
        self.path = os.path.realpath(path)
        self.before = staging.current(self.path)
        try:
            self.splice = Splice(textfile.decode(self.before or b""))
        except Unreadable as error:
            raise Failure(f"{path} cannot be changed, because {error}") from None
        for problem in conflicts.problems(path, self.splice.text.plain()):
            raise Failure(str(problem))

    def settle(self) -> None:
        """Makes the edits so far part of the text. Raises Failure if they change the meaning of any other line."""
        from stilltrue.edits import meaning

        after = self.splice.applied()
        if harm := meaning.harm(os.path.basename(self.path), self.splice, after):
            raise Failure(f"{self.path} was not changed, because {harm}")
        self.splice = after

    def change(self) -> FileChange:
        self.settle()
        return self.unguarded_change()

    def unguarded_change(self) -> FileChange:
        """Returns the change without checking for side effects.

        Use it for archives and for deliberate restructuring.
        """
        return FileChange(self.path, self.before, self.splice.result())

    def replaced_by(self, text: str) -> FileChange:
        old = self.splice.text
        return FileChange(self.path, self.before, old.encode(old.with_line_ends(text)))


@contextlib.contextmanager
def locked() -> Iterator[None]:
    """Keeps other stilltrue processes from writing. Hold it from reading a file until writing it."""
    if getattr(_held, "lock", False):
        yield
        return
    with open(
        os.open(f"{program_files.private(journal.folder())}/lock", os.O_CREAT | os.O_WRONLY, 0o600), "wb"
    ) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        _held.lock = True
        try:
            staging.finish_interrupted()
            yield
        finally:
            _held.lock = False


def recover() -> None:
    """Completes a change that a kill cut short. Call it before reading the files that a new change starts from."""
    if os.path.exists(journal.pending()):
        with locked():
            pass


def apply(
    label: str, wanted: Iterable[FileChange], *, automatic: bool = False, undoes: str = "", now: float | None = None
) -> Record | None:
    """Replaces the files in the order given. Returns the record, or None if there was nothing to change."""
    changes = [change for change in wanted if change.before != change.after]
    if not changes:
        return None
    with locked():
        for change in changes:
            require_writable(change)
        folders = sorted({folder for change in changes for folder in staging.missing_folders(change.path)})
        record = None
        try:
            record = journal.write(label, changes, folders, clock.now() if now is None else now, automatic, undoes)
            for change in changes:
                staging.stage(change)
            for change in changes:
                require_writable(change)
        except (OSError, Failure) as error:
            if record:
                staging.abandon(record, changes)
            raise Failure(f"nothing was changed: {cause(error)}") from error
        for change in changes:
            staging.swap(change)
        staging.close(record)
    return record


def record(label: str, change: FileChange) -> None:
    """Records a change made by another program, so that `undo` can revert it."""
    if change.before != change.after:
        with locked():
            journal.write(label, [change], [], clock.now(), automatic=False, undoes="")
            os.unlink(journal.pending())


def require_writable(change: FileChange) -> None:
    folder = os.path.dirname(change.path)
    if os.path.realpath(folder) != folder or staging.current(change.path) != change.before:
        raise Failure(f"{change.path} has changed since it was read, so it was not changed; run the command again")
    if change.before is not None and not journal.is_link(change.before):
        about = os.stat(change.path)
        if not about.st_mode & 0o222 or not os.access(change.path, os.W_OK):
            raise Failure(f"{change.path} is read-only")
        if about.st_nlink > 1 and change.after is not None:
            raise Failure(f"{change.path} has hard links, which replacing it would break")
        if _is_open_for_writing(change.path):
            raise Failure(
                f"{change.path} is open for writing in another program, whose text would be lost; close it first"
            )


def _is_open_for_writing(path: str) -> bool:
    """Returns True if another process has the file open for writing. Only Linux can tell, through read leases."""
    if sys.platform != "linux":
        return False
    with open(path, "rb") as stream:
        # Whoever opens the file during the lease has a signal sent here, and the usual one would end this process.
        fcntl.fcntl(stream, fcntl.F_SETSIG, signal.SIGURG)
        try:
            fcntl.fcntl(stream, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError as error:  # another user's file has no leases, and on a network a refusal proves nothing
            return error.errno == errno.EAGAIN and _has_leases(os.path.dirname(path))
    return False


def _has_leases(folder: str) -> bool:
    """Returns True if the file system supports read leases."""
    import tempfile  # late: few writes need it

    try:
        with tempfile.TemporaryFile(dir=folder) as stream:
            fcntl.fcntl(stream, fcntl.F_SETLEASE, fcntl.F_WRLCK)
    except OSError:
        return False
    return True


def _escapes(root: str, name: str) -> bool:
    from stilltrue.git import content

    return links.escapes(root, name, lambda: content.index(root) if layout.of(root) else ())
