"""The inbox, the findings that each notice reported, and what each channel still has to send."""

import contextlib
import os
from collections.abc import Iterable
from typing import NamedTuple

from stilltrue import homes
from stilltrue.ledger.database import Database
from stilltrue.model import Finding, Notice, Workspace
from stilltrue.system import program_files

CHANNELS = ("desktop", "command")
_COLUMNS = "n.id, kind, nullif(w.path, ''), created_at, text, commit_id, payload"
_TABLES = "notices n LEFT JOIN workspaces w ON w.id = n.workspace"
_IS_ALARM = "f.severity = 'error' AND json_extract(f.data, '$.is_known') IS NOT 1"
# A notice about findings is open for just as long as one of them is still an error, and is not known.
_OPEN = f"""NOT closed AND (kind NOT IN ('commit', 'edit', 'scan') OR EXISTS (
    SELECT 1 FROM told t JOIN findings f ON f.id = t.finding AND f.workspace = t.workspace
    WHERE t.notice = n.id AND t.present AND {_IS_ALARM}))
    AND (kind != 'feedback' OR EXISTS (SELECT 1 FROM memories m
    WHERE m.id = n.payload AND m.workspace = n.workspace AND disabled_by = 'feedback' AND gone_at IS NULL))"""


class Told(NamedTuple):
    broken_by: str | None
    notice: str
    present: bool
    is_rejected: bool
    kind: str  # of the notice


class Notices:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(
        self,
        kind: str,
        workspace: Workspace | None,
        now: float,
        text: str,
        *,
        commit: str | None = None,
        payload: str = "",
        quiet: float | None = 0,
    ) -> str:
        """Stores a notice and returns its id.

        It is sent once nothing has happened for `quiet` seconds. With None it goes to the inbox alone.
        """
        notice_id = os.urandom(4).hex()
        with self._db.transaction():
            row = (notice_id, kind, workspace and workspace.id, now, text, commit, payload)
            self._db.rows("INSERT INTO notices VALUES (?, ?, ?, ?, ?, ?, ?, 0)", *row)
            if quiet is not None:
                self._db.many("INSERT INTO outbox VALUES (?, ?, ?)", ((notice_id, name, quiet) for name in CHANNELS))
        return notice_id

    def open(self) -> list[Notice]:
        sql = f"SELECT {_COLUMNS} FROM {_TABLES} WHERE {_OPEN} ORDER BY created_at, n.rowid"
        return [Notice(*row) for row in self._db.rows(sql)]

    def with_errors(self) -> list[str]:
        """Returns the workspaces that have an error which a notice has reported."""
        sql = f"""SELECT DISTINCT w.path FROM told t JOIN findings f ON f.id = t.finding AND f.workspace = t.workspace
            JOIN notices n ON n.id = t.notice JOIN workspaces w ON w.id = t.workspace
            WHERE NOT closed AND {_IS_ALARM} ORDER BY w.path"""
        return [row[0] for row in self._db.rows(sql)]

    def count(self) -> int:
        return int(self._db.value(f"SELECT count(*) FROM notices n WHERE {_OPEN}"))

    def publish_count(self) -> None:
        """Keeps the file that a shell prompt can read without starting anything."""
        if self._db.persistent:
            with contextlib.suppress(OSError):
                program_files.save(homes.state("count"), f"{self.count()}\n")

    def close(self, notice_id: str) -> None:
        self._db.rows("UPDATE notices SET closed = 1 WHERE id = ?", notice_id)

    def get(self, notice_id: str) -> Notice | None:
        return next(
            (Notice(*row) for row in self._db.rows(f"SELECT {_COLUMNS} FROM {_TABLES} WHERE n.id = ?", notice_id)), None
        )

    def of_kind(self, kind: str) -> list[tuple[Notice, bool]]:
        """Returns the notices, each with whether a person has closed it."""
        rows = self._db.rows(f"SELECT {_COLUMNS}, closed FROM {_TABLES} WHERE kind = ? ORDER BY n.rowid", kind)
        return [(Notice(*row[:-1]), bool(row[-1])) for row in rows]

    def rewrite(self, notice: Notice, workspace: Workspace) -> None:
        """Stores a notice's new words, commit and workspace. It is not sent again."""
        sql = "UPDATE notices SET workspace = ?, text = ?, commit_id = ?, payload = ? WHERE id = ?"
        self._db.rows(sql, workspace.id, notice.text, notice.commit, notice.payload, notice.id)

    def delete(self, notice_id: str) -> None:
        self._db.rows("DELETE FROM notices WHERE id = ?", notice_id)

    def told(self, workspace: Workspace) -> dict[str, Told]:
        sql = """SELECT finding, broken_by, notice, present, closed, kind FROM told t JOIN notices n ON n.id = notice
            WHERE t.workspace = ?"""
        return {
            row[0]: Told(row[1], row[2], bool(row[3]), bool(row[4]), row[5]) for row in self._db.rows(sql, workspace.id)
        }

    def tell(self, workspace: Workspace, notice_id: str, findings: Iterable[Finding]) -> None:
        rows = ((f.id, workspace.id, f.last_cause and f.last_cause.id, notice_id) for f in findings)
        self._db.many("INSERT OR REPLACE INTO told VALUES (?, ?, ?, ?, 1)", rows)

    def mark_absent(self, workspace: Workspace, finding_ids: Iterable[str]) -> None:
        self._db.many(
            "UPDATE told SET present = 0 WHERE workspace = ? AND finding = ?",
            ([workspace.id, id] for id in finding_ids),
        )

    def untell(self, workspace: Workspace, finding_ids: Iterable[str]) -> None:
        self._db.many(
            "DELETE FROM told WHERE workspace = ? AND finding = ?", ([workspace.id, id] for id in finding_ids)
        )

    def unsent(self, channel: str) -> list[tuple[Notice, float]]:
        """Returns the open notices that the channel has still to send, each with its quiet time."""
        if not self._db.value("SELECT 1 FROM outbox WHERE channel = ? LIMIT 1", channel):
            return []
        self._db.rows(
            f"DELETE FROM outbox WHERE NOT EXISTS (SELECT 1 FROM notices n WHERE n.id = outbox.notice AND {_OPEN})"
        )
        sql = f"""SELECT {_COLUMNS}, quiet FROM {_TABLES} JOIN outbox o ON o.notice = n.id
            WHERE channel = ? ORDER BY n.rowid"""
        return [(Notice(*row[:-1]), row[-1]) for row in self._db.rows(sql, channel)]

    def sent(self, channel: str, notices: Iterable[Notice]) -> None:
        with self._db.transaction():
            self._db.many(
                "DELETE FROM outbox WHERE notice = ? AND channel = ?", ((notice.id, channel) for notice in notices)
            )

    def prune(self, before: float) -> None:
        still_told = "EXISTS (SELECT 1 FROM told WHERE notice = n.id AND present)"
        self._db.rows(
            f"DELETE FROM notices AS n WHERE created_at < ? AND NOT ({_OPEN}) AND NOT {still_told} AND kind NOT IN "
            "('stranded', 'secret', 'echo')",
            before,
        )
