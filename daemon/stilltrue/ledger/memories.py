"""Memories with their provenance, their history and the index that recall searches."""

import json
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from stilltrue.ledger.database import Database
from stilltrue.model import Anchor, Citation, Commit, Loss, Memory, Read, Workspace
from stilltrue.system import clock

TOPIC_MARK = "/"  # among a memory's search terms, it stands before those of its headings
# A fresh memory was verified by its workspace's last check, so a check that changes nothing writes one row.
_SELECT = """SELECT m.id, w.path, file, line, end_line, kind, role, agent, key, text, words, state, source_commit,
    source_time, source_subject, source_kind, paths, anchors, conditions,
    iif(state = 'fresh' AND gone_at IS NULL, w.checked_at, verified_at),
    iif(state = 'fresh' AND gone_at IS NULL, w.head, verified_commit),
    confirmed_at, confirmed_commit, edited_at, stale_since, disabled_by, gone_at, m.refs, due, read
    FROM memories m JOIN workspaces w ON w.id = m.workspace"""
# Without the plus, SQLite would read a whole workspace by the index on `file`, to spare itself a sort of a few rows.
_IN_ORDER = "ORDER BY +file, line"
COLUMNS = (
    "id workspace file line end_line kind role agent key text words state source_commit source_time "
    "source_subject source_kind paths anchors conditions verified_at verified_commit confirmed_at "
    "confirmed_commit edited_at stale_since disabled_by gone_at refs due read"
).split()
_UPSERT = (
    f"INSERT INTO memories ({', '.join(COLUMNS)}) VALUES ({', '.join('?' * len(COLUMNS))}) "
    f"ON CONFLICT (id, workspace) DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in COLUMNS[2:])}"
)


class MemoryEvent(NamedTuple):
    memory: str
    at: float
    what: str
    detail: str = ""
    commit: str | None = None


class Match(NamedTuple):
    memory: Memory
    terms: list[str]
    topic: list[str]  # the terms of its headings


class Memories:
    def __init__(self, db: Database) -> None:
        self._db = db

    def of(self, workspace: Workspace, *, gone_too: bool = False, role: str | None = None) -> list[Memory]:
        where = "w.id = ?" + ("" if gone_too else " AND gone_at IS NULL") + (" AND role = ?" if role else "")
        return self._select(f"{where} {_IN_ORDER}", workspace.id, *([role] if role else []))

    def in_file(self, workspace: Workspace, name: str) -> list[Memory]:
        return self._select("w.id = ? AND file = ? AND gone_at IS NULL ORDER BY line", workspace.id, name)

    def gone(self, workspace: Workspace) -> list[Memory]:
        return self._select(f"w.id = ? AND gone_at IS NOT NULL {_IN_ORDER}", workspace.id)

    def get(self, workspace_path: str, memory_id: str) -> Memory | None:
        return next(iter(self._select("m.id = ? AND w.path = ?", memory_id, workspace_path)), None)

    def with_ids(self, workspace: Workspace, ids: Iterable[str]) -> list[Memory]:
        where = f"m.id IN (SELECT value FROM json_each(?)) AND +m.workspace = ? AND gone_at IS NULL {_IN_ORDER}"
        return self._select(where, json.dumps(list(ids)), workspace.id)

    def stale(self, workspace: Workspace) -> list[Memory]:
        return self._select(f"w.id = ? AND state = 'stale' AND gone_at IS NULL {_IN_ORDER}", workspace.id)

    def without_evidence(self, workspace: Workspace) -> list[Memory]:
        return self._select(f"w.id = ? AND due = 'evidence' AND gone_at IS NULL {_IN_ORDER}", workspace.id)

    def like(self, prefix: str) -> list[Memory]:
        return self._select("m.id BETWEEN ? AND ? || 'z' ORDER BY w.id LIMIT 1000", prefix, prefix)

    def named(self, key: str) -> list[Memory]:
        """Returns the log entries that have this ID of their own."""
        return self._select("key = ? AND gone_at IS NULL ORDER BY w.id LIMIT 1000", key)

    def taken(self, ids: Sequence[str], except_in: Iterable[Workspace]) -> set[str]:
        sql = """SELECT id FROM memories WHERE id IN (SELECT value FROM json_each(?))
            AND workspace NOT IN (SELECT value FROM json_each(?))"""
        return {row[0] for row in self._db.rows(sql, json.dumps(ids), json.dumps([row.id for row in except_in]))}

    def ids_by_words(self, workspaces: Iterable[Workspace], files: Collection[str]) -> dict[tuple[str, str], list[str]]:
        """Returns the ids that these workspaces use in these files, by the file's name and the digest of the words."""
        found: dict[tuple[str, str], dict[str, None]] = {}
        sql = "SELECT file, words, id FROM memories WHERE workspace = ? AND gone_at IS NULL ORDER BY line"
        for file, words, id in (row for workspace in workspaces for row in self._db.rows(sql, workspace.id)):
            if file in files:
                found.setdefault((file, words), {})[id] = None
        return {name: list(ids) for name, ids in found.items()}

    def counts(self) -> dict[str, dict[str, int]]:
        """Returns the number of memories by workspace and state."""
        sql = """SELECT w.path, state, count(*) FROM memories m JOIN workspaces w ON w.id = m.workspace
            WHERE gone_at IS NULL OR state = 'archived' GROUP BY w.id, state"""
        found: dict[str, dict[str, int]] = {}
        for path, state, number in self._db.rows(sql):
            found.setdefault(path, {})[state] = number
        return found

    def unanchored(self, workspace: Workspace) -> dict[str, int]:
        """Returns how many memories of each file have nothing that could be checked."""
        sql = """SELECT file, count(*) FROM memories
            WHERE workspace = ? AND gone_at IS NULL AND state = 'unanchored' AND refs = 0 GROUP BY file"""
        return {row[0]: row[1] for row in self._db.rows(sql, workspace.id)}

    def put(self, workspace: Workspace, memories: Iterable[Memory]) -> None:
        self._db.many(_UPSERT, (_row(workspace.id, memory) for memory in memories))

    def index(self, workspace: Workspace, terms: dict[str, list[str]]) -> None:
        """Stores each memory's search terms. An empty list takes a memory out of the index."""
        # One statement for all, since FTS5 writes a segment after each. CROSS JOIN fixes the order of the loops.
        rows = "FROM json_each(?) AS given CROSS JOIN memories AS m ON m.id = given.key AND m.workspace = ?"
        given = json.dumps({id: " ".join(found) for id, found in terms.items()}), workspace.id
        self._db.rows(f"DELETE FROM search WHERE rowid IN (SELECT number {rows})", *given)
        insert = (
            f"INSERT INTO search (rowid, scope, terms) SELECT number, ?, given.value {rows} WHERE given.value != ''"
        )
        self._db.rows(f"{insert} ORDER BY number", f"w{workspace.id}", *given)

    def search(self, workspaces: Sequence[Workspace], terms: Sequence[str], limit: int) -> list[Match]:
        """Returns the best matches for any of the terms."""
        query = f"{_scope(workspaces)} AND terms: ({' OR '.join(map(_quoted, terms))})"
        sql = "SELECT rowid, terms FROM search WHERE search MATCH ? ORDER BY bm25(search, 0, 1) LIMIT ?"
        hits = ((number, *text.partition(TOPIC_MARK)) for number, text in self._db.rows(sql, query, limit))
        return [
            Match(memory, own.split(), topic.split())
            for number, own, _, topic in hits
            for memory in self._select("number = ?", number)
        ]

    def frequencies(self, workspaces: Sequence[Workspace], terms: Sequence[str]) -> dict[str, int]:
        """Returns the number of memories that have each term."""
        sql = "SELECT count(*) FROM search WHERE search MATCH ?"
        return {term: self._db.value(sql, f"{_scope(workspaces)} AND terms: {_quoted(term)}") for term in terms}

    def record(self, workspace: Workspace, events: Iterable[MemoryEvent]) -> None:
        self._db.many("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", ((workspace.id, *event) for event in events))

    def history(self, memory: Memory) -> list[MemoryEvent]:
        sql = """SELECT e.* FROM events e JOIN workspaces w ON w.id = workspace
            WHERE memory = ? AND path = ? ORDER BY e.rowid"""
        return [MemoryEvent(*row[1:]) for row in self._db.rows(sql, memory.id, memory.workspace)]

    def changed_since(self, moment: float, what: str) -> list[Memory]:
        return self._select(
            "(m.id, m.workspace) IN (SELECT memory, workspace FROM events WHERE at > ? AND what = ?)", moment, what
        )

    def prune(self, before: float) -> None:
        self._db.rows("DELETE FROM memories WHERE gone_at < ?", before)
        self._db.rows("DELETE FROM events WHERE at < ? AND what != 'appeared'", before)

    def _select(self, where: str, *values: object) -> list[Memory]:
        return [_memory(row) for row in self._db.rows(f"{_SELECT} WHERE {where}", *values)]


def _scope(workspaces: Sequence[Workspace]) -> str:
    return f"scope: ({' OR '.join(f'w{workspace.id}' for workspace in workspaces)})"


def _quoted(term: str) -> str:
    return '"' + term.replace('"', "") + '"'


def _dump(value: object) -> str:
    return json.dumps(value) if value else ""


def _row(workspace_id: int, m: Memory) -> tuple[object, ...]:
    return (
        *(m.id, workspace_id, m.file, m.line, m.end_line, m.kind, m.role, m.agent, m.key, m.text, m.words, m.state),
        *(m.source or (None, None, None)),
        *(m.source_kind, _dump(m.paths), _dump(m.anchors), _dump(m.conditions), m.verified_at, m.verified_commit),
        *(m.confirmed_at, m.confirmed_commit, m.edited_at, m.stale_since, m.disabled_by, m.gone_at, m.references),
        *(m.due, _dump(m.read)),
    )


def _memory(row: Sequence[Any]) -> Memory:
    paths = tuple(json.loads(row[16])) if row[16] else ()
    anchors = tuple(Anchor(*anchor) for anchor in json.loads(row[17])) if row[17] else ()
    source = Commit(*row[12:15]) if row[12] else None
    values: list[Any] = [*row[:12], source, row[15], paths, anchors, json.loads(row[18]) if row[18] else {}, *row[19:]]
    for at in (17, 19):  # when it was verified and confirmed, perhaps by a clock that has since been set back
        if values[at] is not None and values[at] > (now := clock.now()):
            values[at] = now
    return Memory._make((*values[:-1], _read(*json.loads(row[-1])) if row[-1] else None))


def _read(*values: Any) -> Read:
    *said, lines, losses, evidence = values
    restored = (Loss(*one)._replace(commit=one[3] and Commit(*one[3])) for one in losses)
    cited = (citation._replace(names=tuple(citation.names)) for citation in map(Citation._make, evidence))
    return Read._make((*said, tuple(lines), tuple(restored), tuple(cited)))
