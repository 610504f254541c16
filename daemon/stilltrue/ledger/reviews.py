"""When each job last ran, the trend, what reviews have said, and what the user answered."""

from collections.abc import Iterable
from typing import NamedTuple

from stilltrue.ledger.database import Database
from stilltrue.model import Workspace


class Job(NamedTuple):
    last_run: float | None
    counted_from: float  # the next run is the first scheduled time after this


class Point(NamedTuple):
    day: str
    fresh: int
    stale: int


class Coverage(NamedTuple):
    """The bytes of a workspace's always-loaded memories in each state."""

    day: str
    confirmed: int = 0
    advice: int = 0  # with what was read without a verdict
    due: int = 0
    unread: int = 0
    stale: int = 0  # with what was read as false

    @property
    def shares(self) -> dict[str, float]:
        return {name: round(size / sum(self[1:]), 3) for name, size in zip(self._fields[1:], self[1:], strict=True)}


class Said(NamedTuple):
    review: str  # the last one that said it
    at: float  # when it was answered, or else last said
    answer: str  # keep, later or none


class Reviews:
    def __init__(self, db: Database) -> None:
        self._db = db

    def jobs(self) -> dict[str, Job]:
        return {row[0]: Job(*row[1:]) for row in self._db.rows("SELECT name, last_run, counted_from FROM jobs")}

    def set_job(self, name: str, job: Job) -> None:
        self._db.rows("INSERT OR REPLACE INTO jobs VALUES (?, ?, ?)", name, *job)

    def trend(self) -> list[Point]:
        return [Point(*row) for row in self._db.rows("SELECT * FROM trend ORDER BY day")]

    def add_point(self, point: Point) -> None:
        self._db.rows("INSERT OR REPLACE INTO trend VALUES (?, ?, ?)", *point)

    def add_coverage(self, workspace: Workspace, coverage: Coverage) -> list[Coverage]:
        """Stores today's coverage, and returns the series, oldest day first."""
        self._db.rows("INSERT OR REPLACE INTO coverage VALUES (?, ?, ?, ?, ?, ?, ?)", workspace.id, *coverage)
        sql = "SELECT * FROM coverage WHERE workspace = ? AND day <= ? ORDER BY day"
        return [Coverage(*row[1:]) for row in self._db.rows(sql, workspace.id, coverage.day)]

    def refusals(self, level: str) -> list[str]:
        return [row[0] for row in self._db.rows("SELECT lesson FROM refusals WHERE level = ?", level)]

    def refuse(self, level: str, lesson: str) -> None:
        self._db.rows("INSERT OR IGNORE INTO refusals VALUES (?, ?)", lesson, level)

    def unrefuse(self, level: str, lesson: str) -> None:
        self._db.rows("DELETE FROM refusals WHERE lesson = ? AND level = ?", lesson, level)

    def said(self) -> dict[str, Said]:
        return {row[0]: Said(*row[1:]) for row in self._db.rows("SELECT key, review, at, answer FROM said")}

    def say(self, review: str, keys: Iterable[str], now: float) -> None:
        sql = """INSERT INTO said VALUES (?, ?, ?, '') ON CONFLICT (key) DO UPDATE
            SET at = excluded.at, review = excluded.review WHERE answer = '' """
        self._db.many(sql, ((key, review, now) for key in keys))

    def answer(self, keys: Iterable[str], answer: str, now: float) -> None:
        with self._db.transaction():
            self._db.many("UPDATE said SET answer = ?, at = ? WHERE key = ?", ((answer, now, key) for key in keys))

    def unsay(self, before: float) -> None:
        """Forgets the items that no review has seen recently, so that they are reported again if they return."""
        self._db.rows("DELETE FROM said WHERE at < ? AND answer != 'keep'", before)

    def prune(self, before_day: str) -> None:
        for table in ("trend", "coverage"):
            self._db.rows(f"DELETE FROM {table} WHERE day < ?", before_day)
