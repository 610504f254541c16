"""What agents have read, for all checkouts of a repository. Unlike a verdict, a reading cannot be worked out again."""

from collections.abc import Iterable
from typing import NamedTuple

from stilltrue.ledger.database import Database
from stilltrue.model import Workspace

KEPT = 3  # readings of the same words, each of which may hold on another branch


class Row(NamedTuple):
    memory: str
    words: str  # a digest of the memory, or of one of its lines
    at: float
    data: str  # as `readings.rows` writes it


class Readings:
    def __init__(self, db: Database) -> None:
        self._db = db

    def of(self, workspace: Workspace) -> list[Row]:
        """Returns a repository's readings, newest first."""
        sql = "SELECT memory, words, at, data FROM readings WHERE repository = ? ORDER BY number DESC"
        return [Row(*row) for row in self._db.rows(sql, _repository(workspace))]

    def last_number(self, workspace: Workspace) -> int:
        """Returns a number that rises with each reading."""
        return self._db.value("SELECT max(number) FROM readings WHERE repository = ?", _repository(workspace)) or 0

    def concerned_since(self, workspace: Workspace, number: int) -> set[str]:
        """Returns the ids of the memories that were read after that number, and of their copies."""
        sql = """WITH new AS (SELECT memory FROM readings WHERE repository = ?1 AND number > ?2)
            SELECT id FROM memories WHERE workspace = ?3 AND gone_at IS NULL
            AND (id IN new OR words IN (SELECT words FROM memories WHERE id IN new))"""
        return {row[0] for row in self._db.rows(sql, _repository(workspace), number, workspace.id)}

    def add(self, workspace: Workspace, row: Row, kept: int) -> None:
        """Stores a reading, and keeps only a limited number of earlier readings of the same text."""
        with self._db.transaction():
            self.trim(workspace, row.memory, [row.words], kept)
            self._db.rows("INSERT INTO readings VALUES (NULL, ?, ?, ?, ?, ?)", _repository(workspace), *row)

    def trim(self, workspace: Workspace, memory: str, words: Iterable[str], kept: int) -> None:
        sql = """DELETE FROM readings WHERE number IN (SELECT number FROM readings
            WHERE repository = ? AND memory = ? AND words = ? ORDER BY number DESC LIMIT -1 OFFSET ?)"""
        self._db.many(sql, ((_repository(workspace), memory, one, kept) for one in words))

    def prune(self, before: float) -> None:
        """Drops the old readings of memories that no checkout knows any more."""
        sql = """DELETE FROM readings WHERE at < ? AND memory NOT IN (SELECT id FROM memories)
            AND words NOT IN (SELECT words FROM memories)"""
        self._db.rows(sql, before)


def _repository(workspace: Workspace) -> str:
    return workspace.repository or workspace.path
