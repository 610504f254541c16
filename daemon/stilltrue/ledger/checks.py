"""What a check leaves behind: findings, and the caches that make the next one cheap."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from stilltrue.ledger.database import Database
from stilltrue.model import Commit, Departure, Edit, Finding, Workspace

_STORED = [name for name in Finding._fields if name != "workspace"]
_FINDINGS = "SELECT w.path, f.data FROM findings f JOIN workspaces w ON w.id = f.workspace"


class StoredFile(NamedTuple):
    name: str
    path: str
    agent: str
    role: str
    digest: str
    parsed: str = ""


class Checks:
    def __init__(self, db: Database) -> None:
        self._db = db

    def basis(self, workspace: Workspace) -> tuple[str, bool]:
        """The basis, and whether the result that rests on it may still be reused."""
        rows = self._db.rows("SELECT basis, valid FROM bases WHERE workspace = ?", workspace.id)
        return (rows[0][0], bool(rows[0][1])) if rows else ("", False)

    def set_basis(self, workspace: Workspace, basis: str, valid: bool) -> None:
        self._db.rows("INSERT OR REPLACE INTO bases VALUES (?, ?, ?)", workspace.id, basis, valid)

    def files(self, workspace: Workspace, parsed: bool = False) -> list[StoredFile]:
        sql = (
            f"SELECT name, path, agent, role, digest{', parsed' * parsed} FROM files WHERE workspace = ? ORDER BY name"
        )
        return [StoredFile(*row) for row in self._db.rows(sql, workspace.id)]

    def set_files(self, workspace: Workspace, files: Sequence[StoredFile]) -> None:
        old = {file.name: file for file in self.files(workspace)}
        changed = (file for file in files if old.get(file.name) != file._replace(parsed=""))
        self._db.many(
            "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", ((workspace.id, *f) for f in changed)
        )
        gone = old.keys() - {file.name for file in files}
        self._db.many("DELETE FROM files WHERE workspace = ? AND name = ?", ((workspace.id, name) for name in gone))

    def departures(self, workspace: Workspace) -> list[Departure]:
        sql = "SELECT position, commit_id, time, subject, path, successor, by_merge FROM departures WHERE workspace = ?"
        rows = self._db.rows(sql, workspace.id)
        return [Departure(row[0], Commit(*row[1:4]), row[4], row[5], bool(row[6])) for row in rows]

    def next_position(self, workspace: Workspace) -> int:
        return int(self._db.value("SELECT max(position) FROM departures WHERE workspace = ?", workspace.id) or 0) + 1

    def change_departures(
        self, workspace: Workspace, dropped: Iterable[str] | None, added: Iterable[Departure]
    ) -> None:
        """`dropped` names the commits that left the branch; None starts over."""
        if dropped is None:
            self._db.rows("DELETE FROM departures WHERE workspace = ?", workspace.id)
        elif dropped := list(dropped):
            sql = "DELETE FROM departures WHERE workspace = ? AND commit_id IN (SELECT value FROM json_each(?))"
            self._db.rows(sql, workspace.id, json.dumps(dropped))
        rows = ((workspace.id, row.order, *row.commit, row.path, row.successor, row.by_merge) for row in added)
        self._db.many("INSERT OR REPLACE INTO departures VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def findings(self, workspace: Workspace | None = None) -> list[Finding]:
        where, values = ("WHERE w.id = ?", [workspace.id]) if workspace else ("", [])
        found = [_finding(*row) for row in self._db.rows(f"{_FINDINGS} {where}", *values)]
        return sorted(found, key=lambda finding: (finding.workspace, finding.file, finding.line, finding.column))

    def findings_like(self, prefix: str) -> list[Finding]:
        return [
            _finding(*row) for row in self._db.rows(f"{_FINDINGS} WHERE f.id BETWEEN ? AND ? || 'z'", prefix, prefix)
        ]

    def set_findings(self, workspace: Workspace, findings: Iterable[Finding]) -> None:
        self._db.rows("DELETE FROM findings WHERE workspace = ?", workspace.id)
        rows = (
            (f.id, workspace.id, f.memory, f.severity, json.dumps({n: getattr(f, n) for n in _STORED}))
            for f in findings
        )
        self._db.many("INSERT OR REPLACE INTO findings VALUES (?, ?, ?, ?, ?)", rows)

    def dismissed(self, workspace: Workspace) -> set[str]:
        return {row[0] for row in self._db.rows("SELECT finding FROM dismissals WHERE workspace = ?", workspace.id)}

    def dismiss(self, workspace: Workspace, finding: Finding) -> None:
        self._db.rows("INSERT OR IGNORE INTO dismissals VALUES (?, ?, ?)", finding.id, workspace.id, finding.memory)

    def undismiss(self, memory_id: str) -> None:
        self._db.rows("DELETE FROM dismissals WHERE memory = ?", memory_id)


def _finding(workspace: str, data: str) -> Finding:
    values: dict[str, Any] = json.loads(data)
    for name in ("broken_by", "source"):
        values[name] = Commit(*values[name]) if values[name] else None
    values["edits"] = tuple(Edit(*edit) for edit in values["edits"])
    return Finding(workspace=workspace, **values)
