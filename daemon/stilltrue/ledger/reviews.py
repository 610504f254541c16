"""When each job last ran, the trend, and the promotions that the user refused."""

from typing import NamedTuple

from stilltrue.ledger.database import Database


class Job(NamedTuple):
    last_run: float | None
    counted_from: float  # the next run is the first scheduled time after this


class Point(NamedTuple):
    day: str
    fresh: int
    stale: int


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

    def refusals(self, level: str) -> list[str]:
        return [row[0] for row in self._db.rows("SELECT lesson FROM refusals WHERE level = ?", level)]

    def refuse(self, level: str, lesson: str) -> None:
        self._db.rows("INSERT OR IGNORE INTO refusals VALUES (?, ?)", lesson, level)

    def prune(self, before_day: str) -> None:
        self._db.rows("DELETE FROM trend WHERE day < ?", before_day)
