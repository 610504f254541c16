"""When each review is due. It is decided by the wall clock and the ledger, so sleep and shutdown lose no run."""

import calendar
import re
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from stilltrue import config, homes
from stilltrue.ledger import Ledger
from stilltrue.ledger.reviews import Job
from stilltrue.model import Problem
from stilltrue.system import clock

NAMES = ("daily", "weekly", "monthly")
_SHORTHAND = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


class JobStatus(NamedTuple):
    name: str
    last_run: float | None
    next_run: float | None
    due: bool


class Schedule:
    def __init__(self, settings: config.Settings) -> None:
        self.problems: list[Problem] = []
        self._lines: dict[str, str | None] = {}
        for name in NAMES:
            line = getattr(settings, f"schedule_{name}")
            try:
                self._lines[name] = _five_fields(line)
            except ValueError as error:
                complaint = f"[schedule] {name} = `{line}` is not a cron line ({error})"
                self.problems.append(Problem(homes.settings_file(), complaint, "the default is used"))
                self._lines[name] = _five_fields(getattr(config.Settings(), f"schedule_{name}"))

    def statuses(self, ledger: Ledger, now: float) -> Iterator[JobStatus]:
        jobs, wall = ledger.reviews.jobs(), _wall(now)
        for name in NAMES:
            job = jobs.get(name, Job(None, wall))
            line = self._lines[name]
            fire = _next(line, datetime.fromtimestamp(int(job.counted_from), UTC)) if line else None
            next_run = fire.replace(tzinfo=None).timestamp() if fire else None
            yield JobStatus(name, job.last_run, next_run, fire is not None and fire.timestamp() <= wall)

    def run_due(self, ledger: Ledger, run: Callable[[str], object], now: clock.Clock = clock.now) -> None:
        """Runs the jobs that are due. One counts as run only once it has finished, so a killed one runs again."""
        time.tzset()
        jobs, wall = ledger.reviews.jobs(), _wall(now())
        for name in NAMES:
            # A last run that lies days ahead was recorded by a clock that has since been put right.
            if name not in jobs or jobs[name].counted_from > wall + 2 * clock.DAY:
                ledger.reviews.set_job(name, Job(None, wall))
        for standing in list(self.statuses(ledger, now())):
            if standing.due:
                run(standing.name)
                record(ledger, standing.name, now())


def record(ledger: Ledger, name: str, now: float) -> None:
    old = ledger.reviews.jobs().get(name)
    ledger.reviews.set_job(name, Job(now, max(_wall(now), old.counted_from if old else 0)))


def _wall(moment: float) -> float:
    """Returns what the clock on the wall shows, counted as if it were UTC. An hour that comes twice is one hour."""
    return calendar.timegm(time.localtime(moment))


def _five_fields(line: str) -> str | None:
    """Returns the line as the library takes it, or None if it never fires."""
    line = _SHORTHAND.get(line.strip().lower(), line.strip().lower())
    if line == "off":
        return None
    if len(fields := line.split()) != 5:
        raise ValueError("it needs five fields")
    # A range of weekdays may end on Sunday, and a weekday may be written out.
    weekdays = re.sub(r"([a-z]{3})[a-z]+", r"\1", fields[4])
    line = " ".join([*fields[:4], re.sub(r"\b(?!0|sun)(\w+)-(?:0|sun)\b", r"\1-7", weekdays)])
    _next(line, datetime.now(UTC))
    return line


def _next(line: str, after: datetime) -> datetime | None:
    from cronsim import CronSim, CronSimError

    try:
        return next(CronSim(line, after), None)
    except CronSimError as error:
        raise ValueError(str(error).lower()) from error
