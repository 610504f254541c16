"""What agents did with memory: counters, corrections in a row, and what each session has already seen."""

from stilltrue.ledger.database import Database
from stilltrue.model import Memory, Workspace


class Usage:
    def __init__(self, db: Database) -> None:
        self._db = db

    def counters(self) -> dict[str, float]:
        return dict(self._db.rows("SELECT name, value FROM counters WHERE name NOT LIKE 'wanted %'"))

    def wanted(self) -> dict[str, float]:
        """Returns how often each memory has matched a task."""
        return dict(self._db.rows("SELECT substr(name, 8), value FROM counters WHERE name LIKE 'wanted %'"))

    def add(self, **amounts: float) -> None:
        sql = "INSERT INTO counters VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = value + excluded.value"
        with self._db.transaction():
            self._db.many(sql, (row for row in amounts.items() if row[1]))

    def strike(self, workspace: Workspace, memory: Memory) -> int:
        """Counts one more consecutive correction. An edit resets the count."""
        sql = """INSERT INTO strikes VALUES (?, ?, ?, 1) ON CONFLICT (memory, workspace) DO UPDATE
            SET count = iif(words = excluded.words, count + 1, 1), words = excluded.words RETURNING count"""
        return int(self._db.value(sql, workspace.id, memory.id, memory.words))

    def clear_strikes(self, workspace: Workspace, memory: Memory) -> None:
        self._db.rows("DELETE FROM strikes WHERE workspace = ? AND memory = ?", workspace.id, memory.id)

    def marks(self, session: str) -> dict[str, str]:
        return dict(self._db.rows("SELECT mark, value FROM session_marks WHERE session = ? ORDER BY at", session))

    def lesson_marks(self) -> list[tuple[str, str, str]]:
        """Returns the session, the mark and the value of each mark that holds the words of a lesson."""
        kinds = "mark LIKE 'said %' OR mark LIKE 'rule %' OR mark LIKE 'failed %'"
        return self._db.rows(f"SELECT session, mark, value FROM session_marks WHERE {kinds}")

    def with_mark(self, mark: str) -> list[tuple[str, str]]:
        """Returns each session that has the mark, with its value."""
        return self._db.rows("SELECT session, value FROM session_marks WHERE mark = ?", mark)

    def mark(self, session: str, mark: str, now: float, value: str = "") -> bool:
        """Records that a session has seen something. Returns False if it had this mark already."""
        sql = "INSERT OR IGNORE INTO session_marks VALUES (?, ?, ?, ?) RETURNING 1"
        return bool(self._db.rows(sql, session, mark, value, now))

    def unmark(self, session: str, mark: str) -> None:
        self._db.rows("DELETE FROM session_marks WHERE session = ? AND mark = ?", session, mark)

    def prune(self, before: float) -> None:
        self._db.rows("DELETE FROM session_marks WHERE at < ?", before)
        self._db.rows(
            "DELETE FROM counters WHERE name LIKE 'wanted %' AND substr(name, 8) NOT IN (SELECT id FROM memories)"
        )
