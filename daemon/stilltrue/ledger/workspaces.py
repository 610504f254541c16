"""The workspaces that are known, and how each one's last check ended."""

import json
from collections.abc import Sequence
from typing import Any

from stilltrue.ledger.database import Database
from stilltrue.model import USER_LEVEL, Problem, Workspace

_SELECT = """SELECT id, path, found_by, identity, revision, head, checked_at, active_at, announced, announced_head,
    failure, problems, memories, refs FROM workspaces"""


class Workspaces:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, path: str) -> Workspace | None:
        return next(map(_workspace, self._db.rows(f"{_SELECT} WHERE path = ?", path)), None)

    def all(self) -> list[Workspace]:
        """Returns every workspace but the user level."""
        return list(map(_workspace, self._db.rows(f"{_SELECT} WHERE path != ? ORDER BY path", USER_LEVEL)))

    def recently_active(self, limit: int) -> list[Workspace]:
        """Returns the workspaces, the one used last first. A limit of -1 is none."""
        sql = f"{_SELECT} WHERE path != ? ORDER BY active_at DESC LIMIT ?"
        return list(map(_workspace, self._db.rows(sql, USER_LEVEL, limit)))

    def like(self, identity: str, head: str | None) -> list[Workspace]:
        return list(map(_workspace, self._db.rows(f"{_SELECT} WHERE identity = ? OR head = ?", identity, head)))

    def add(self, path: str, found_by: str, identity: str, active_at: float) -> Workspace:
        with self._db.transaction():
            sql = "INSERT OR IGNORE INTO workspaces (path, found_by, identity, active_at) VALUES (?, ?, ?, ?)"
            self._db.rows(sql, path, found_by, identity, active_at)
            return _workspace(self._db.rows(f"{_SELECT} WHERE path = ?", path)[0])

    def move(self, workspace: Workspace, path: str, identity: str) -> None:
        self._db.rows(
            "UPDATE OR IGNORE workspaces SET path = ?, identity = ? WHERE id = ?", path, identity, workspace.id
        )
        self.invalidate(workspace.id)

    def set_found_by(self, workspace: Workspace, found_by: str) -> None:
        self._db.rows("UPDATE workspaces SET found_by = ? WHERE id = ?", found_by, workspace.id)

    def remove(self, path: str) -> None:
        self._db.rows("DELETE FROM workspaces WHERE path = ?", path)

    def invalidate(self, workspace_id: int) -> None:
        """Has the next check start over, because something that the last one relied on has changed."""
        with self._db.transaction():
            self._db.rows("UPDATE workspaces SET revision = revision + 1 WHERE id = ?", workspace_id)
            self._db.rows("UPDATE caches SET valid = 0 WHERE workspace = ?", workspace_id)

    def claim(self, workspace: Workspace) -> bool:
        """Returns True if nothing else has stored a check since `workspace` was read. Call it within a transaction."""
        sql = "UPDATE workspaces SET revision = revision + 1 WHERE id = ? AND revision = ? RETURNING id"
        return bool(self._db.rows(sql, workspace.id, workspace.revision))

    def checked(self, workspace: Workspace, head: str | None, now: float) -> None:
        active = now if workspace.checked_at and head != workspace.head else workspace.active_at
        sql = "UPDATE workspaces SET head = ?, checked_at = ?, active_at = ?, failure = NULL WHERE id = ? AND head IS ?"
        self._db.rows(sql, head, now, active, workspace.id, workspace.head)

    def summarise(self, workspace: Workspace, memories: int, references: int, problems: Sequence[Problem]) -> None:
        sql = "UPDATE workspaces SET memories = ?, refs = ?, problems = ? WHERE id = ?"
        self._db.rows(sql, memories, references, json.dumps(problems), workspace.id)

    def failed(self, path: str, cause: str) -> None:
        self._db.rows("UPDATE workspaces SET failure = ? WHERE path = ?", cause, path)

    def announced(self, workspace: Workspace) -> None:
        self._db.rows(
            "UPDATE workspaces SET announced = 1, announced_head = ? WHERE id = ?", workspace.head, workspace.id
        )


def _workspace(row: Sequence[Any]) -> Workspace:
    problems = tuple(Problem(*problem) for problem in json.loads(row[11]))
    return Workspace._make((*row[:8], bool(row[8]), row[9], row[10], problems, *row[12:]))
