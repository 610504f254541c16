"""Copies one checkout's stored check to another of the same repository, which then need only judge the difference."""

from stilltrue.ledger.database import Database
from stilltrue.ledger.memories import COLUMNS
from stilltrue.model import Workspace

_MEMORIES = ", ".join(name for name in COLUMNS if name != "workspace")
_COPIES = (
    "INSERT INTO caches SELECT ?2, overview, valid FROM caches WHERE workspace = ?1",
    "INSERT INTO pages SELECT ?2, name, number, data FROM pages WHERE workspace = ?1",
    "INSERT INTO findings SELECT id, ?2, memory, severity, data FROM findings WHERE workspace = ?1",
    f"""INSERT INTO memories (workspace, {_MEMORIES})
        SELECT ?2, {_MEMORIES} FROM memories WHERE workspace = ?1 AND gone_at IS NULL""",
    """INSERT INTO search (rowid, scope, terms) SELECT new.number, 'w' || ?2, terms FROM memories old
        JOIN search ON search.rowid = old.number JOIN memories new ON new.id = old.id AND new.workspace = ?2
        WHERE old.workspace = ?1""",
    """UPDATE workspaces SET revision = revision + 1, (head, checked_at, problems, memories, refs) =
        (SELECT head, checked_at, problems, memories, refs FROM workspaces WHERE id = ?1) WHERE id = ?2""",
)


def copy(db: Database, source: Workspace, target: Workspace) -> None:
    """Call it within a transaction, for a target that has never been checked. The files are left to the caller."""
    for sql in _COPIES:
        db.rows(sql, source.id, target.id)
