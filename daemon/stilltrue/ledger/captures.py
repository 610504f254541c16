"""The log entries that were captured on this machine, and their erasure."""

from collections.abc import Sequence

from stilltrue.ledger.database import Database

_UNSEEN = "captures to look over"
_HOLDERS = {
    "memories": "gone_at IS NOT NULL AND instr(text, ?1)",
    "notices": "instr(text, ?1) OR instr(payload, ?1)",
    "session_marks": "instr(mark, ?1) OR instr(value, ?1)",
    "refusals": "instr(lesson, ?1)",
}
# A notice that offers to forget entries is closed once none of them is left.
_SETTLE = """UPDATE notices SET closed = 1 WHERE kind IN ('secret', 'echo')
    AND NOT EXISTS (SELECT 1 FROM memories WHERE role = 'log' AND gone_at IS NULL AND instr(payload, memories.id))"""


class Captures:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, entry_id: str, words: str) -> None:
        """`words` is a digest of the entry's content."""
        self._db.rows("INSERT OR REPLACE INTO captures VALUES (?, ?)", entry_id, words)

    def has(self, entry_id: str, words: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM captures WHERE id = ? AND words = ?", entry_id, words))

    def ids_of(self, day: str) -> set[str]:
        """`day` is written as in an ID."""
        return {row[0] for row in self._db.rows("SELECT id FROM captures WHERE instr(id, ?)", day)}

    def take_upgrade_mark(self) -> bool:
        """Returns True once after an upgrade from a version that captured with less care."""
        is_set = bool(self._db.value("SELECT 1 FROM counters WHERE name = ?", _UNSEEN))
        return is_set and bool(self._db.rows("DELETE FROM counters WHERE name = ? RETURNING 1", _UNSEEN))

    def erase(self, texts: Sequence[str]) -> None:
        """Deletes the rows that quote one of the texts, and leaves no trace of them in the file."""
        with self._db.transaction():
            for table, holds in _HOLDERS.items():
                self._db.many(f"DELETE FROM {table} WHERE {holds}", ([text] for text in texts))
            self._db.rows(_SETTLE)
            self._db.rows("DELETE FROM session_marks WHERE mark LIKE 'failed %'")
        self._db.compact()
