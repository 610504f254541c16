"""The record of each change: the files' bytes before and after. It lives beside the ledger, and outlives it."""

import contextlib
import json
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stilltrue import homes
from stilltrue.errors import Failure
from stilltrue.system import digests, pathnames, program_files
from stilltrue.text import textfile

FORMAT = 3  # a record is written in the earliest format that can hold it: 2 has `span`, and 3 `has_links`
LINK = b"\0symbolic link to\0"  # with its target after it, this stands for the bytes of a link that is itself changed
ERASING = "forget"  # the label of a change whose record goes as soon as it has landed
_SMALL = 4096  # bytes


class FileChange(NamedTuple):
    """One file's content before and after a change. None means that the file does not exist."""

    path: str  # with links resolved, unless the link itself is changed
    before: bytes | None
    after: bytes | None


class Record(NamedTuple):
    id: str
    label: str
    at: float
    files: list[list[str | None]]  # each path, with where its bytes before and after are kept
    folders: list[str]  # those that the change made
    automatic: bool = False  # a bare `undo` passes over it
    undoes: str = ""
    # If set, only the changed part of the one file is kept: its offset, and a digest of the whole file afterwards.
    span: tuple[int, str] | None = None
    has_links: bool = False

    @property
    def number(self) -> int:
        return int(self.id.partition("-")[0])

    def changes(self) -> list[FileChange]:
        kept = [FileChange(str(path), _load(before), _load(after)) for path, before, after in self.files]
        if self.span is None or digests.file_digest(kept[0].path) != self.span[1]:
            return kept  # with a span, these parts do not match the file either, so nothing is undone
        return self.widened(textfile.read_bytes(kept[0].path)) or kept

    def widened(self, after: bytes | None) -> list[FileChange] | None:
        """Returns the whole change of a record with a span, or None if `after` is not what the change left."""
        if self.span is None or after is None or digests.digest(after) != self.span[1]:
            return None
        (path, old, new), start = self.files[0], self.span[0]
        before = after[:start] + (_load(old) or b"") + after[start + len(_load(new) or b"") :]
        return [FileChange(str(path), before, after)]

    def copies(self) -> Iterator[tuple[str, bytes]]:
        """Yields each file with whatever is still kept of it."""
        kept = ((str(path), copy) for path, *own in self.files for copy in own if copy and os.path.exists(copy))
        return ((path, _load(copy) or b"") for path, copy in kept)


def is_link(data: object) -> bool:
    return isinstance(data, bytes) and data.startswith(LINK)


def folder(*parts: str) -> str:
    return homes.data("backups", *parts)


def pending() -> str:
    """Returns the file that names the change under way."""
    return folder("pending")


def write(
    label: str, changes: Sequence[FileChange], folders: list[str], now: float, automatic: bool, undoes: str
) -> Record:
    serial = int(max(_ids(), default="0").partition("-")[0]) + 1
    stamp = time.strftime("%Y%m%d-%H%M%S", time.localtime(now))
    has_links = any(is_link(side) for change in changes for side in change[1:])
    record = Record(f"{serial:08d}-{stamp}", label, now, [], folders, automatic, undoes, has_links=has_links)
    program_files.save(pending(), record.id)  # first, or a kill could leave the record of a change that was never made
    own = program_files.private(folder(record.id))
    elsewhere = os.environ.get("SELF_IMPROVE_BACKUP_DIR")
    try:
        for number, change in enumerate(changes):
            name = f"{os.path.basename(change.path)[:100]}.{stamp}.{serial}-{number}"
            backups = (
                program_files.private(pathnames.expand(elsewhere)) if elsewhere and change.before is not None else own
            )
            record.files.append(
                [change.path, _keep(f"{backups}/{name}.bak", change.before), _keep(f"{own}/{name}.new", change.after)]
            )
        _keep(f"{own}/record.json", _dumped(record).encode())
    except OSError:
        discard(record)
        raise
    return record


def shrink(record: Record) -> None:
    """Keeps only the changed part of one large file that is changed often. Call it once the change has landed."""
    path, before, after = record.changes()[0]
    if len(record.files) > 1 or not before or not after or len(before) < _SMALL:
        return
    start, *parts = _changed_part(before, after)
    kept = [_keep(folder(record.id, name), data) for name, data in zip(("old", "new"), parts, strict=True)]
    small = record._replace(files=[[path, *kept]], span=(start, digests.digest(after)))
    program_files.save(folder(record.id, "record.json"), _dumped(small))
    for whole in filter(None, record.files[0][1:]):
        os.unlink(whole)


def rewrite(record: Record, changes: Sequence[FileChange]) -> None:
    """Replaces the stored content of a record's files."""
    sides: list[Sequence[bytes | None]] = [change[1:] for change in changes]
    if record.span:
        _, before, after = changes[0]
        start, *sides[0] = _changed_part(before or b"", after or b"")
        span = start, digests.digest(after or b"")
        program_files.save(folder(record.id, "record.json"), _dumped(record._replace(span=span)))
    for (_, *copies), own in zip(record.files, sides, strict=True):
        for copy, data in zip(copies, own, strict=True):
            if copy and data is not None:
                program_files.save(copy, data)


def _changed_part(before: bytes, after: bytes) -> tuple[int, bytes, bytes]:
    """Returns the offset of the part that differs, and its bytes in both versions."""
    start = len(os.path.commonprefix([before, after]))  # noqa: RUF071 (these are bytes, not paths)
    same = len(os.path.commonprefix([before[start:][::-1], after[start:][::-1]]))  # noqa: RUF071
    return start, before[start : len(before) - same], after[start : len(after) - same]


def _dumped(record: Record) -> str:
    values = {key: value for key, value in record._asdict().items() if value or key not in ("span", "has_links")}
    return json.dumps({"format": 3 if record.has_links else 2 if record.span else 1, **values})


def records() -> Iterator[Record]:
    """Returns the recorded changes, newest first."""
    return filter(None, map(read, sorted(_ids(), reverse=True)))


def read(record_id: str) -> Record | None:
    try:
        with open(folder(record_id, "record.json"), "rb") as stream:
            values = json.load(stream)
    except (OSError, ValueError):  # it was cut short before anything was changed
        return None
    if values.pop("format") > FORMAT:
        raise Failure(f"the backup {record_id} was made by a later version; upgrade stilltrue")
    return Record(**values)


def discard(record: Record) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(folder(record.id, "record.json"))  # first, or a kill could leave a record without its copies
    for _, before, _ in record.files:
        if before and os.path.exists(before):
            os.unlink(before)
    shutil.rmtree(folder(record.id), ignore_errors=True)


def discard_unfinished() -> None:
    """Deletes the copies that a kill left without a record. Call it with the writer's lock."""
    for record_id in _ids():
        path = folder(record_id, "record.json")
        if not (os.path.exists(path) and os.path.getsize(path)):
            shutil.rmtree(folder(record_id), ignore_errors=True)


def _ids() -> list[str]:
    return [name for name in os.listdir(folder()) if name[:8].isdecimal()] if os.path.isdir(folder()) else []


def _keep(path: str, data: bytes | None) -> str | None:
    if data is None:
        return None
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
    return path


def _load(path: str | None) -> bytes | None:
    if path is None:
        return None
    with open(path, "rb") as stream:
        return stream.read()
