"""The record of each change: the files' bytes before and after. It lives beside the ledger, and outlives it."""

import json
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stilltrue import places
from stilltrue.errors import Failure

FORMAT = 1


class FileChange(NamedTuple):
    """None stands for a file that is not there."""

    path: str  # with links resolved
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

    @property
    def number(self) -> int:
        return int(self.id.partition("-")[0])

    def changes(self) -> list[FileChange]:
        return [FileChange(str(path), _load(before), _load(after)) for path, before, after in self.files]


def folder(*parts: str) -> str:
    return places.data("backups", *parts)


def pending() -> str:
    """Returns the file that names the change under way."""
    return folder("pending")


def write(
    label: str, changes: Sequence[FileChange], folders: list[str], now: float, automatic: bool, undoes: str
) -> Record:
    serial = int(max(_ids(), default="0").partition("-")[0]) + 1
    stamp = time.strftime("%Y%m%d-%H%M%S", time.localtime(now))
    record = Record(f"{serial:08d}-{stamp}", label, now, [], folders, automatic, undoes)
    places.save(pending(), record.id)  # first, or a kill could leave the record of a change that was never made
    own = places.private(folder(record.id))
    elsewhere = os.environ.get("SELF_IMPROVE_BACKUP_DIR")
    try:
        for number, change in enumerate(changes):
            name = f"{os.path.basename(change.path)[:100]}.{stamp}.{serial}-{number}"
            backups = places.private(places.expand(elsewhere)) if elsewhere and change.before is not None else own
            record.files.append(
                [change.path, _keep(f"{backups}/{name}.bak", change.before), _keep(f"{own}/{name}.new", change.after)]
            )
        _keep(f"{own}/record.json", json.dumps({"format": FORMAT, **record._asdict()}).encode())
    except OSError:
        discard(record)
        raise
    return record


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
    for _, before, _ in record.files:
        if before and os.path.exists(before):
            os.unlink(before)
    shutil.rmtree(folder(record.id), ignore_errors=True)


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
