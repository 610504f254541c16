"""The log entries that were captured on this machine, and their erasure."""

from collections.abc import Iterable

from stilltrue.ledger.database import Database
from stilltrue.model import Memory, Workspace

_UNSEEN = "captures to look over"
# A notice that offers to forget entries is closed once none of them is left.
_SETTLE = """UPDATE notices SET closed = 1 WHERE kind IN ('secret', 'echo')
    AND NOT EXISTS (SELECT 1 FROM memories WHERE role = 'log' AND gone_at IS NULL AND instr(payload, memories.id))"""


class Captures:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, entry_id: str, words: str, root: str, typed_at: float | None = None) -> None:
        """Records a captured entry.

        `words` is a digest of its content, and `root` is the workspace whose log has it.
        """
        self._db.rows("INSERT OR REPLACE INTO captures VALUES (?, ?, ?, ?)", entry_id, words, root, typed_at)

    def typed(self) -> dict[str, tuple[str, float]]:
        """Returns the entries that are the user's own rules, each with its digest and when they last said it."""
        rows = self._db.rows("SELECT id, words, typed_at FROM captures WHERE typed_at IS NOT NULL")
        return {row[0]: row[1:] for row in rows}

    def roots(self) -> list[str]:
        """Returns the workspaces that have a capture, the one with the latest first."""
        sql = "SELECT workspace FROM captures WHERE workspace != '' GROUP BY workspace ORDER BY max(rowid) DESC"
        return [row[0] for row in self._db.rows(sql)]

    def pairs(self) -> dict[frozenset[str], bool]:
        """Returns whether two lessons are one, by their keys, where the user or an agent has said so."""
        return {frozenset(row[:2]): bool(row[2]) for row in self._db.rows("SELECT * FROM pairs")}

    def pair(self, one: str, other: str, is_same: bool) -> None:
        """Records whether two lessons are the same. A pair that the user has kept apart is never joined."""
        sql = "INSERT INTO pairs VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET is_same = is_same AND excluded.is_same"
        self._db.rows(sql, *sorted((one, other)), is_same)

    def root_of(self, entry_id: str) -> str | None:
        root: str | None = self._db.value("SELECT workspace FROM captures WHERE id = ?", entry_id)
        return root

    def has(self, entry_id: str, words: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM captures WHERE id = ? AND words = ?", entry_id, words))

    def ids_of(self, day: str) -> set[str]:
        """Returns the IDs that any known log has for a day, which is written as in an ID."""
        sql = "SELECT id FROM captures WHERE instr(id, ?1) UNION SELECT key FROM memories WHERE instr(key, ?1)"
        return {row[0] for row in self._db.rows(sql, day)}

    def take_upgrade_mark(self) -> bool:
        """Returns True once after an upgrade from a version that captured with less care."""
        is_set = bool(self._db.value("SELECT 1 FROM counters WHERE name = ?", _UNSEEN))
        return is_set and bool(self._db.rows("DELETE FROM counters WHERE name = ? RETURNING 1", _UNSEEN))

    def bury(self, words: str, session: str, now: float) -> None:
        """Records that a lesson with this digest, which the session had seen, was forgotten."""
        self._db.rows("INSERT OR REPLACE INTO forgotten VALUES (?, ?, ?)", words, session, now)

    def burials(self, words: str) -> dict[str, float]:
        """Returns when the lesson with this digest was forgotten, for each session that had seen it."""
        return dict(self._db.rows("SELECT session, at FROM forgotten WHERE words = ?", words))

    def erase(self, memories: Iterable[tuple[Workspace, Memory]]) -> None:
        """Deletes these memories, and leaves no trace in the file of any row that was deleted."""
        with self._db.transaction():
            rows = [(workspace.id, memory.id) for workspace, memory in memories]
            self._db.many("DELETE FROM readings WHERE memory = ?", (row[1:] for row in rows))
            self._db.many("DELETE FROM memories WHERE workspace = ? AND id = ?", rows)
            self._db.rows(_SETTLE)
        self._db.compact()
