"""Changes users' files: backup first, atomically, never over someone else's edit, and all of a change or none."""

import contextlib
import difflib
import fcntl
import os
import shutil
import stat
import threading
from collections.abc import Iterable, Iterator, Sequence

from stilltrue import clock, places, textfile
from stilltrue.edits import journal
from stilltrue.edits.journal import Change, Record
from stilltrue.errors import Failure, Unreadable, cause
from stilltrue.git import layout, links
from stilltrue.splice import Splice

_held = threading.local()


class Draft:
    """A file as it was read, and the edits that are wanted in it. `root` is the workspace that names it, if any."""

    def __init__(self, path: str, root: str = "") -> None:
        if root and places.inside(path, root) and _escapes(root, path[len(root) + 1 :]):
            raise Failure(f"{path} was not written, because a tracked link leads it out of the workspace")
        self.path = os.path.realpath(path)
        self.before = _current(self.path)
        try:
            self.splice = Splice(textfile.decode(self.before or b""))
        except Unreadable as error:
            raise Failure(f"{path} cannot be changed, because {error}") from None

    def change(self) -> Change:
        return Change(self.path, self.before, self.splice.result())

    def replaced_by(self, text: str) -> Change:
        return Change(self.path, self.before, self.splice.text.encode(text.replace("\n", self.splice.text.newline)))


@contextlib.contextmanager
def locked() -> Iterator[None]:
    """Hold it from reading a file to writing it, and no other stilltrue process can get between."""
    if getattr(_held, "lock", False):
        yield
        return
    with open(os.open(f"{places.private(journal.folder())}/lock", os.O_CREAT | os.O_WRONLY, 0o600), "wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        _held.lock = True
        try:
            _finish_interrupted()
            yield
        finally:
            _held.lock = False


def recover() -> None:
    if os.path.exists(journal.pending()):
        with locked():
            pass


def apply(
    label: str, wanted: Iterable[Change], *, automatic: bool = False, undoes: str = "", now: float | None = None
) -> Record | None:
    """Files are replaced in the order given. None if there was nothing to change."""
    changes = [change for change in wanted if change.before != change.after]
    if not changes:
        return None
    with locked():
        for change in changes:
            require_writable(change)
        folders = sorted({folder for change in changes for folder in _missing_folders(change.path)})
        record = None
        try:
            record = journal.write(label, changes, folders, clock.now() if now is None else now, automatic, undoes)
            for change in changes:
                _stage(change)
            for change in changes:
                require_writable(change)
        except (OSError, Failure) as error:
            if record:
                _abandon(record, changes)
            raise Failure(f"nothing was changed: {cause(error)}") from error
        for change in changes:
            _swap(change)
        os.unlink(journal.pending())
    return record


def require_writable(change: Change) -> None:
    if os.path.realpath(change.path) != change.path or _current(change.path) != change.before:
        raise Failure(f"{change.path} has changed since it was read, so it was left alone; run the command again")
    if change.before is not None:
        about = os.stat(change.path)
        if not about.st_mode & 0o222 or not os.access(change.path, os.W_OK):
            raise Failure(f"{change.path} is read-only")
        if about.st_nlink > 1:
            raise Failure(f"{change.path} has hard links, which replacing it would break")


def undoable() -> list[Record]:
    """Newest first."""
    everything = list(journal.records())
    undone = {record.undoes for record in everything}
    return [record for record in everything if not record.undoes and record.id not in undone]


def undo(name: str | None = None) -> Record:
    with locked():
        records = (r for r in undoable() if (r.id.partition("-")[0].lstrip("0") == name if name else not r.automatic))
        record = next(records, None)
        if record is None:
            raise Failure(
                f"there is no change {name} to undo; `stilltrue undo --list` shows them"
                if name
                else "there is nothing to undo"
            )
        reverse = [Change(change.path, change.after, change.before) for change in reversed(record.changes())]
        for change, (_, backup, _) in zip(reverse, reversed(record.files), strict=True):
            if _current(change.path) != change.before:
                kept = f"; its earlier bytes are in {backup}" if backup else ""
                raise Failure(f"{change.path} was edited after `{record.label}`, so nothing was undone{kept}")
        apply(f"undo {record.label}", reverse, undoes=record.id)
        _remove_folders(record)
        return record


def diff(changes: Iterable[Change], root: str = "") -> str:
    lines: list[str] = []
    for change in changes:
        name = change.path[len(root) + 1 :] if root and places.inside(change.path, root) else change.path.lstrip("/")
        old, new = (textfile.decode(data or b"").lines() for data in (change.before, change.after))
        rows = difflib.unified_diff(old, new, "/dev/null" if change.before is None else f"a/{name}", f"b/{name}")
        lines += (row.rstrip("\r\n") + "\n" for row in rows)
    return "".join(lines)


def _escapes(root: str, name: str) -> bool:
    from stilltrue.git import content

    return links.escapes(root, name, lambda: content.index(root) if layout.of(root) else ())


def _current(path: str) -> bytes | None:
    try:
        return textfile.read_bytes(path) if os.path.lexists(path) else None
    except Unreadable as error:
        raise Failure(f"{path} cannot be changed, because {error}") from None


def _staged(change: Change) -> str:
    folder, name = os.path.split(change.path)
    return f"{folder}/.{name[:200]}.stilltrue-tmp"


def _missing_folders(path: str) -> Iterator[str]:
    while not os.path.lexists(path := os.path.dirname(path)):
        yield path


def _stage(change: Change) -> None:
    if change.after is None:
        return
    ours = places.inside(change.path, os.path.realpath(places.data()))
    folder, staged = os.path.dirname(change.path), _staged(change)
    places.private(folder) if ours else os.makedirs(folder, exist_ok=True)
    with contextlib.suppress(FileNotFoundError):
        os.unlink(staged)
    mode = 0o600 if ours or change.before is not None else 0o666
    with open(os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as stream:
        if change.before is not None:
            about = os.stat(change.path)
            with contextlib.suppress(PermissionError):
                os.fchown(stream.fileno(), about.st_uid, about.st_gid)
            shutil.copystat(change.path, staged)
            os.fchmod(stream.fileno(), stat.S_IMODE(about.st_mode))
        stream.write(change.after)
        stream.flush()
        os.utime(staged)
        os.fsync(stream.fileno())


def _swap(change: Change) -> None:
    if change.after is None:
        os.unlink(change.path)
    else:
        os.replace(_staged(change), change.path)


def _abandon(record: Record, changes: Sequence[Change]) -> None:
    for path in map(_staged, changes):
        with contextlib.suppress(OSError):
            os.unlink(path)
    _remove_folders(record)
    journal.discard(record)
    with contextlib.suppress(FileNotFoundError):
        os.unlink(journal.pending())


def _remove_folders(record: Record) -> None:
    for folder in reversed(record.folders):
        with contextlib.suppress(OSError):
            os.rmdir(folder)


def _finish_interrupted() -> None:
    """After a kill: a change that had begun to land is completed, and one that had not is forgotten."""
    if not os.path.exists(journal.pending()):
        return
    if record := journal.read(textfile.read_or_empty(journal.pending())):
        changes = record.changes()
        first = changes[0]
        begun = _current(first.path) == first.after or (
            # Or it landed and was edited since: its staged copy is gone while the later ones are still there.
            first.after is not None and not os.path.exists(_staged(first)) and os.path.exists(_staged(changes[-1]))
        )
        if not begun:
            _abandon(record, changes)
            return
        for change in changes:
            if _current(change.path) == change.before:
                _stage(change)
                _swap(change)
            with contextlib.suppress(FileNotFoundError):
                os.unlink(_staged(change))
    os.unlink(journal.pending())
