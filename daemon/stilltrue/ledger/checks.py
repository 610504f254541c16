"""The stored results of a check: its findings and its caches."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from stilltrue.ledger import seeding
from stilltrue.ledger.database import Database, pack
from stilltrue.model import Commit, Finding, MemoryFile, Problem, Role, Workspace
from stilltrue.text.splice import Edit

if TYPE_CHECKING:
    from stilltrue.system.paged_map import Pages

# Each field of a finding, with the key that it has in the released formats.
_KEYS = {name: name for name in Finding._fields if name != "workspace"} | {
    "misled_commit": "obeyed_by",
    "why_read_only": "held",
    "is_error_once_merged": "is_coming",
}
_CHECKOUTS = "SELECT id FROM workspaces WHERE id = ? OR repository = nullif(?, '')"
_FINDINGS = "SELECT w.path, f.data FROM findings f JOIN workspaces w ON w.id = f.workspace"


class StoredFile(NamedTuple):
    """A `MemoryFile` as it was last read."""

    name: str
    path: str
    agent: str
    role: Role
    base: str
    sections: bool
    imports: bool
    digest: str
    problems: tuple[Problem, ...]

    @property
    def file(self) -> MemoryFile:
        return MemoryFile(*self[:5], bool(self.sections), bool(self.imports))


class ConcurrentChange(Exception):
    """The workspace or its stored check changed under a check, which has to start again."""


class Checks:
    def __init__(self, db: Database) -> None:
        self._db = db

    def cache_summary(self, workspace: Workspace) -> tuple[str, bool]:
        """Returns the summary, and whether the result that rests on the cache may still be reused."""
        rows = self._db.rows("SELECT overview, valid FROM caches WHERE workspace = ?", workspace.id)
        return (rows[0][0], bool(rows[0][1])) if rows else ("", False)

    def set_cache_summary(self, workspace: Workspace, summary: str) -> None:
        self._db.rows("INSERT OR REPLACE INTO caches VALUES (?, ?, 1)", workspace.id, summary)

    def drop_cache(self, workspace: Workspace) -> None:
        with self._db.transaction():
            for table in ("caches", "pages"):
                self._db.rows(f"DELETE FROM {table} WHERE workspace = ?", workspace.id)
            self._db.rows("UPDATE workspaces SET revision = revision + 1 WHERE id = ?", workspace.id)

    def pages(self, workspace: Workspace, name: str, numbers: Sequence[int]) -> list[str]:
        sql = """SELECT data FROM pages
            WHERE workspace = ? AND name = ? AND number IN (SELECT value FROM json_each(?))"""
        rows = self._db.unpacked(sql, workspace.id, name, json.dumps(numbers))
        if self._db.value("SELECT revision FROM workspaces WHERE id = ?", workspace.id) != workspace.revision:
            raise ConcurrentChange
        if len(rows) < len(numbers):
            raise self._db.damaged()
        return rows

    def set_pages(self, workspace: Workspace, name: str, pages: "Pages") -> None:
        if pages.anew:
            self._db.rows("DELETE FROM pages WHERE workspace = ? AND name = ?", workspace.id, name)
        rows = ((workspace.id, name, number, pack(text)) for number, text in pages.changed.items())
        self._db.many("INSERT OR REPLACE INTO pages VALUES (?, ?, ?, ?)", rows)

    def seed(self, source: Workspace, target: Workspace) -> None:
        """Gives a checkout that has never been checked the stored check of another."""
        with self._db.transaction():
            known = "SELECT count(*) FROM workspaces WHERE id = ? AND revision = ?"
            if self._db.value(known, target.id, target.revision) and self.cache_summary(source)[0]:
                seeding.copy(self._db, source, target)
                files = (
                    file._replace(path=f"{target.path}/{file.name}")
                    if file.path == f"{source.path}/{file.name}"
                    else file
                    for file in self.files(source)
                )
                self.change_files(target, (), files)

    def seen(self, workspace: Workspace) -> set[str]:
        """Returns the paths that a folder without git had at earlier checks.

        Unlike the cache, they cannot be rebuilt.
        """
        return set(json.loads(self._db.value("SELECT paths FROM seen WHERE workspace = ?", workspace.id) or "[]"))

    def set_seen(self, workspace: Workspace, paths: Iterable[str]) -> None:
        self._db.rows("INSERT OR REPLACE INTO seen VALUES (?, ?)", workspace.id, json.dumps(sorted(paths)))

    def files(self, workspace: Workspace) -> list[StoredFile]:
        sql = f"SELECT {', '.join(StoredFile._fields)} FROM files WHERE workspace = ? ORDER BY name"
        return [
            StoredFile._make((*row, tuple(Problem(*problem) for problem in json.loads(problems)) if problems else ()))
            for *row, problems in self._db.rows(sql, workspace.id)
        ]

    def problems(self, workspace: Workspace, is_wanted: Callable[[str], bool]) -> list[Problem]:
        """Returns the workspace's problems, without those of the memory files whose names `is_wanted` refuses."""
        others = {problem for file in self.files(workspace) if not is_wanted(file.name) for problem in file.problems}
        return [problem for problem in workspace.unchecked if problem not in others]

    def change_files(self, workspace: Workspace, old: Iterable[StoredFile], new: Iterable[StoredFile]) -> None:
        before, after = set(old), set(new)
        gone = ((workspace.id, file.name) for file in before - after)
        self._db.many("DELETE FROM files WHERE workspace = ? AND name = ?", gone)
        rows = ((workspace.id, *f[:-1], json.dumps(f.problems) if f.problems else "") for f in after - before)
        self._db.many("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def findings(self, workspace: Workspace | None = None) -> list[Finding]:
        where, values = ("WHERE w.id = ?", [workspace.id]) if workspace else ("", [])
        found = [loaded(*row) for row in self._db.rows(f"{_FINDINGS} {where}", *values)]
        return sorted(found, key=lambda finding: (finding.workspace, finding.file, finding.line, finding.column))

    def findings_like(self, prefix: str) -> list[Finding]:
        return [loaded(*row) for row in self._db.rows(f"{_FINDINGS} WHERE f.id BETWEEN ? AND ? || 'z'", prefix, prefix)]

    def set_findings(self, workspace: Workspace, memories: Iterable[str], findings: Iterable[Finding]) -> None:
        """Replaces all the findings that these memories had."""
        sql = "DELETE FROM findings WHERE workspace = ? AND memory IN (SELECT value FROM json_each(?))"
        self._db.rows(sql, workspace.id, json.dumps(list(memories)))
        rows = ((f.id, workspace.id, f.memory, f.severity, dumped(f)) for f in findings)
        self._db.many("INSERT OR REPLACE INTO findings VALUES (?, ?, ?, ?, ?)", rows)

    def dismissed(self, workspace: Workspace) -> set[str]:
        """Returns the findings that were dismissed in any checkout of the repository."""
        sql = f"SELECT finding FROM dismissals WHERE workspace IN ({_CHECKOUTS})"
        return {row[0] for row in self._db.rows(sql, workspace.id, workspace.repository)}

    def dismiss(self, workspace: Workspace, finding: Finding) -> None:
        self._db.rows("INSERT OR IGNORE INTO dismissals VALUES (?, ?, ?)", finding.id, workspace.id, finding.memory)
        sql = f"DELETE FROM findings WHERE workspace IN ({_CHECKOUTS}) AND id = ?"
        self._db.rows(sql, workspace.id, workspace.repository, finding.id)

    def deferred(self, workspace: Workspace) -> set[str]:
        """Returns the findings that were postponed in any checkout of the repository."""
        sql = f"SELECT finding FROM deferrals WHERE workspace IN ({_CHECKOUTS})"
        return {row[0] for row in self._db.rows(sql, workspace.id, workspace.repository)}

    def defer(self, workspace: Workspace, finding: Finding) -> None:
        self._db.rows("INSERT OR IGNORE INTO deferrals VALUES (?, ?, ?)", finding.id, workspace.id, finding.memory)

    def undismiss(self, workspace: Workspace, memory_id: str) -> None:
        """Restores a memory's dismissed and postponed findings."""
        for table in ("dismissals", "deferrals"):
            sql = f"DELETE FROM {table} WHERE workspace IN ({_CHECKOUTS}) AND memory = ?"
            self._db.rows(sql, workspace.id, workspace.repository, memory_id)


def dumped(finding: Finding) -> str:
    return json.dumps({key: getattr(finding, name) for name, key in _KEYS.items()})


def loaded(workspace: str, data: str) -> Finding:
    stored = json.loads(data)
    values: dict[str, Any] = {name: stored[key] for name, key in _KEYS.items() if key in stored}
    for name in ("broken_by", "source", "misled_commit"):
        values[name] = Commit(*values[name]) if values.get(name) else None
    values["edits"] = tuple(Edit(*edit) for edit in values["edits"])
    values["choices"] = [tuple(Edit(*edit) for edit in edits) for edits in values.get("choices", ())]
    values["anchor"] = values.get("anchor") and tuple(values["anchor"])
    return Finding(workspace=workspace, **values)
