"""Opens, migrates and guards the SQLite file."""

import contextlib
import fcntl
import os
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from stilltrue import homes
from stilltrue.errors import Damaged, Expected, Failure
from stilltrue.ledger import migrations
from stilltrue.system import program_files

LOST = (
    "Memories, provenance and findings are rebuilt from your files. Dismissals, confirmations, disabled memories, "
    "readings that were not exported, refused promotions, entries waiting in the inbox, memory history and statistics "
    "could not be rebuilt."
)
_KEPT_FREE_PAGES = 8
_UNSCRUBBED = "counters WHERE name = 'findings to scrub'"


class TooNew(Failure):
    """A later version of stilltrue wrote the ledger."""


class Database:
    def __init__(self, connection: sqlite3.Connection, path: str = "") -> None:
        self._connection, self._path, self.persistent = connection, path, bool(path)
        self._inode = os.stat(path).st_ino if path else 0
        connection.row_factory = _restore

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._guard():
            return self._connection.execute(sql, _storable(values)).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def unpacked(self, sql: str, *values: object) -> list[str]:
        """Returns a column of texts that were stored with `pack`."""
        with self._guard():
            cursor = self._connection.cursor()
            cursor.row_factory = None
            rows = cursor.execute(sql, values).fetchall()
        try:
            return [zlib.decompress(data).decode() for (data,) in rows]
        except (zlib.error, TypeError) as error:
            raise self.damaged() from error

    def many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self._guard():
            self._connection.executemany(sql, map(_storable, rows))

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        if self._connection.in_transaction:
            yield
            return
        self.rows("BEGIN IMMEDIATE")
        try:
            yield
            self.rows("COMMIT")
        finally:
            if self._connection.in_transaction:
                self._connection.rollback()

    def migrate(self) -> None:
        with self._guard():
            for number in range(self.version(), len(migrations.STEPS)):
                script = f"BEGIN IMMEDIATE; {migrations.STEPS[number]} PRAGMA user_version = {number + 1}; COMMIT;"
                self._connection.executescript(script)

    def is_scrubbed(self) -> bool:
        return not self.value(f"SELECT 1 FROM {_UNSCRUBBED}")

    def scrub(self) -> None:
        if not self.is_scrubbed():
            from stilltrue.ledger import scrubbing

            scrubbing.run(self)
            self.compact()
            self.rows(f"DELETE FROM {_UNSCRUBBED}")

    def version(self) -> int:
        found = int(self.value("PRAGMA user_version"))
        if found > len(migrations.STEPS):
            self.close()
            raise TooNew(
                f"{self._path} has format {found}, and this version reads up to {len(migrations.STEPS)}; "
                "it was left untouched, so upgrade stilltrue"
            )
        return found

    def give_back(self) -> None:
        """Returns the space of deleted rows to the file system, if it is a good part of the file."""
        free, total = self.value("PRAGMA freelist_count"), self.value("PRAGMA page_count")
        if self.persistent and free > max(_KEPT_FREE_PAGES, total / 20):
            with contextlib.suppress(Failure):  # a full disk or a busy ledger: the next removal tries again
                self.compact()

    def compact(self) -> None:
        self.rows("INSERT INTO search (search) VALUES ('optimize')")
        self.rows("VACUUM")
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def is_current(self) -> bool:
        """Returns False once the file has been deleted or set aside."""
        try:
            return os.stat(self._path).st_ino == self._inode
        except OSError:
            return False

    def close(self) -> None:
        self._connection.close()

    @contextlib.contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or "Could not decode" in str(error):
                raise self.damaged() from error
            if isinstance(error, sqlite3.OperationalError):
                raise Failure(f"the ledger {self._path} cannot be used: {error}") from error
            raise

    def damaged(self) -> Damaged:
        """Sets the file aside, and returns the error to raise."""
        kept = f"{self._path}.damaged-{time.strftime('%Y%m%d-%H%M%S')}"
        story = f"the ledger was damaged and has been set aside as {kept}"
        if self.is_current():
            with contextlib.suppress(OSError):
                os.replace(self._path, kept)
                program_files.save(_marker(), story)
                os.replace(f"{self._path}-wal", f"{kept}-wal")
        return Damaged(story)


def pack(text: str) -> bytes:
    return zlib.compress(text.encode(), 1)


def open_in_memory() -> Database:
    db = Database(sqlite3.connect(":memory:", isolation_level=None))
    db.migrate()
    return db


def open_copy() -> Database:
    """Returns what the ledger holds, in memory; or an empty one if it cannot be read either."""
    path, copy = homes.data("ledger.db"), sqlite3.connect(":memory:", isolation_level=None)
    # Without a log, nobody has the ledger open, and SQLite could not make one to read it.
    mode = "ro" if os.path.exists(f"{path}-wal") else "ro&immutable=1"
    try:
        with contextlib.closing(sqlite3.connect(uri(path, mode), uri=True)) as source:
            source.backup(copy)
        db = Database(copy)
        db.migrate()
    except (sqlite3.Error, Expected):
        return open_in_memory()
    return _ready(db)


def open_file(timeout: float) -> Database:
    path = homes.data("ledger.db")
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise Failure(f"the ledger {path} cannot be written")
    with contextlib.suppress(Damaged, FileNotFoundError):
        if os.path.getsize(path):
            db = _connect(path, timeout)
            if db.version() == len(migrations.STEPS) and db.is_scrubbed():
                return _ready(db)
            db.close()
    with open(
        os.open(f"{program_files.private(homes.data())}/ledger.lock", os.O_CREAT | os.O_WRONLY, 0o600), "wb"
    ) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return _create_or_migrate(path, timeout)


def _create_or_migrate(path: str, timeout: float) -> Database:
    if os.path.exists(path) and os.path.getsize(path):
        db = _connect(path, timeout)
        db.migrate()
        db.scrub()
        return _ready(db)
    # Built under another name, so that no other process can meet a half-made ledger or an old one's journal.
    draft = f"{path}.new"
    for leftover in (f"{name}{end}" for name in (path, draft) for end in ("-wal", "-shm", "-journal", "")):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(leftover)
    os.close(os.open(draft, os.O_CREAT | os.O_WRONLY, 0o600))
    with contextlib.closing(_connect(draft, timeout)) as db:
        db.rows("PRAGMA synchronous = OFF")
        db.migrate()
        if os.path.exists(_marker()):
            with open(_marker(), encoding="utf-8", errors="replace") as marker:
                story = marker.read()
            row = (os.urandom(4).hex(), time.time(), f"{story[:1].upper()}{story[1:]}. {LOST}")
            db.rows("INSERT INTO notices VALUES (?, 'ledger', NULL, ?, ?, NULL, '', 0)", *row)
            db.many("INSERT INTO outbox VALUES (?, ?, 0)", [(row[0], "desktop"), (row[0], "command")])
        db.rows("PRAGMA journal_mode = WAL")
    os.replace(draft, path)
    with contextlib.suppress(OSError):
        program_files.save(_marker(), "the ledger was deleted")
    return _ready(_connect(path, timeout))


def _marker() -> str:
    """The file that holds the message to show if the ledger is found missing."""
    return homes.state("ledger-story")


def uri(path: str, mode: str) -> str:
    return "file:" + "".join(f"%{byte:02x}" for byte in os.fsencode(path)) + f"?mode={mode}"


def _connect(path: str, timeout: float) -> Database:
    try:
        return Database(sqlite3.connect(uri(path, "rw"), timeout=timeout, isolation_level=None, uri=True), path)
    except sqlite3.OperationalError as error:
        raise Failure(f"the ledger {path} cannot be opened: {error}") from error


def _ready(db: Database) -> Database:
    db.rows("PRAGMA foreign_keys = ON")
    db.rows("PRAGMA synchronous = NORMAL")
    db.rows("PRAGMA journal_size_limit = 1000000")
    return db


def _storable(values: Sequence[object]) -> list[object]:
    return [_text(value) if type(value) is str and not value.isascii() else value for value in values]


def _text(value: str) -> str | bytes:
    """Returns a name that is not valid UTF-8 as bytes, since SQLite cannot keep it as TEXT."""
    try:
        value.encode()
    except UnicodeEncodeError:
        return value.encode(errors="surrogatepass")
    return value


def _restore(_cursor: sqlite3.Cursor, row: tuple[Any, ...]) -> tuple[Any, ...]:
    if bytes not in map(type, row):
        return row
    return tuple(value.decode(errors="surrogatepass") if type(value) is bytes else value for value in row)
