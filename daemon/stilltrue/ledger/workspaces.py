"""The workspaces that are known, and how each one's last check ended."""

import json
import time
from collections.abc import Sequence
from typing import Any

from stilltrue.ledger.database import Database
from stilltrue.model import USER_LEVEL, Problem, Workspace

_SELECT = """SELECT id, path, found_by, identity, revision, head, checked_at, active_at, announced, announced_head,
    failure, problems, memories, refs, repository FROM workspaces"""
_NAME = "substr(path, length(rtrim(path, replace(path, '/', ''))) + 1)"  # the last part; it has an index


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

    def siblings(self, workspace: Workspace) -> list[Workspace]:
        """Returns the other checkouts of its repository, the main one first."""
        sql = f"{_SELECT} WHERE repository = nullif(?, '') AND id != ? ORDER BY path != repository, active_at DESC"
        return list(map(_workspace, self._db.rows(sql, workspace.repository, workspace.id)))

    def with_same_notes(self, workspace: Workspace) -> list[Workspace]:
        """Returns the other workspaces that have one of its memories."""
        sql = f"""{_SELECT} WHERE id != ?1 AND id IN
            (SELECT workspace FROM memories WHERE words IN (SELECT words FROM memories WHERE workspace = ?1))"""
        return list(map(_workspace, self._db.rows(sql, workspace.id)))

    def former_paths(self) -> dict[str, str]:
        """Returns the workspace that each former path belongs to now."""
        return dict(self._db.rows("SELECT f.path, w.path FROM former_paths f JOIN workspaces w ON w.id = workspace"))

    def add_former_path(self, path: str, workspace: Workspace) -> None:
        self._db.rows("INSERT OR REPLACE INTO former_paths VALUES (?, ?)", path, workspace.id)

    def set_repository(self, workspace: Workspace, repository: str) -> Workspace:
        self._db.rows("UPDATE workspaces SET repository = ? WHERE id = ?", repository, workspace.id)
        return workspace._replace(repository=repository)

    def like(self, identity: str, name: str) -> list[Workspace]:
        """Returns the workspaces that are the same folder on disk, or whose folder has this name."""
        sql = f"{_SELECT} WHERE identity = ? OR {_NAME} = ?"
        return list(map(_workspace, self._db.rows(sql, identity, name)))

    def add(self, path: str, found_by: str, identity: str, active_at: float, repository: str = "") -> Workspace:
        with self._db.transaction():
            # SQLite gives a removed row's id out again, so a check that is still running must not meet its revision.
            sql = """INSERT OR IGNORE INTO workspaces (path, found_by, identity, active_at, repository, revision)
                VALUES (?, ?, ?, ?, ?, ?)"""
            self._db.rows(sql, path, found_by, identity, active_at, repository, time.time_ns() // 1000)
            return _workspace(self._db.rows(f"{_SELECT} WHERE path = ?", path)[0])

    def move(self, workspace: Workspace, path: str, identity: str) -> None:
        with self._db.transaction():
            sql = "UPDATE OR IGNORE workspaces SET path = ?, identity = ? WHERE id = ?"
            self._db.rows(sql, path, identity, workspace.id)
            for table in ("workspaces", "readings"):
                self._db.rows(f"UPDATE {table} SET repository = ? WHERE repository = ?", path, workspace.path)
            self._db.rows("DELETE FROM former_paths WHERE path = ?", path)
            self.add_former_path(workspace.path, workspace)
            self.invalidate(workspace.id)

    def set_found_by(self, workspace: Workspace, found_by: str) -> None:
        self._db.rows("UPDATE workspaces SET found_by = ? WHERE id = ?", found_by, workspace.id)

    def remove(self, path: str) -> None:
        self._db.rows("DELETE FROM workspaces WHERE path = ?", path)

    def bequeath(self, workspace: Workspace, heir: Workspace) -> None:
        """Moves a worktree's dismissals and rejected notices to another checkout, before its row is deleted."""
        rejected = "SELECT id FROM notices WHERE workspace = ?1 AND closed AND kind IN ('commit', 'edit', 'scan')"
        for sql in (
            "UPDATE OR IGNORE dismissals SET workspace = ?2 WHERE workspace = ?1",
            "UPDATE OR IGNORE deferrals SET workspace = ?2 WHERE workspace = ?1",
            f"UPDATE OR IGNORE told SET workspace = ?2, present = 0 WHERE workspace = ?1 AND notice IN ({rejected})",
            f"UPDATE notices SET workspace = ?2, text = '' WHERE id IN ({rejected})",
            "UPDATE notices SET workspace = ?2 WHERE workspace = ?1 AND kind = 'capture' AND NOT closed",
        ):
            self._db.rows(sql, workspace.id, heir.id)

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
