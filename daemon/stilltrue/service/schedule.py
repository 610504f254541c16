"""When each review is due. It is decided by the wall clock and the ledger, so sleep and shutdown lose no run."""

import calendar
import re
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from stilltrue import clock, config, places
from stilltrue.ledger import Ledger
from stilltrue.ledger.reviews import Job
from stilltrue.model import Problem

NAMES = ("daily", "weekly", "monthly")
_DAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat", "sun")
_SHORTHAND = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}


class JobStatus(NamedTuple):
    name: str
    last_run: float | None
    next_run: float | None
    due: bool


class Schedule:
    def __init__(self, settings: config.Settings) -> None:
        self.problems: list[Problem] = []
        self._triggers: dict[str, list[Any]] = {}
        for name in NAMES:
            line = getattr(settings, f"schedule_{name}")
            try:
                self._triggers[name] = _triggers(line)
            except ValueError as error:
                complaint = f"[schedule] {name} = `{line}` is not a cron line ({error})"
                self.problems.append(Problem(places.settings_file(), complaint, "the default is used"))
                self._triggers[name] = _triggers(getattr(config.Settings(), f"schedule_{name}"))

    def statuses(self, ledger: Ledger, now: float) -> Iterator[JobStatus]:
        jobs, wall = ledger.reviews.jobs(), _wall(now)
        for name in NAMES:
            job = jobs.get(name, Job(None, wall))
            after = datetime.fromtimestamp(int(job.counted_from) + 1, UTC)
            fires = filter(None, (trigger.get_next_fire_time(None, after) for trigger in self._triggers[name]))
            fire = min(fires, default=None)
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


def _triggers(line: str) -> list[Any]:
    from apscheduler.triggers.cron import CronTrigger

    line = _SHORTHAND.get(line.strip().lower(), line.strip().lower())
    if line == "off":
        return []
    if len(fields := line.split()) != 5:
        raise ValueError("it needs five fields")
    minute, hour, day, month, weekday = fields
    shared = {"minute": minute, "hour": hour, "month": month, "timezone": UTC}
    days = [{"day": day, "day_of_week": _weekdays(weekday)}]
    if not day.startswith("*") and not weekday.startswith("*"):  # cron then takes either
        days = [{"day": day}, {"day": "*", "day_of_week": _weekdays(weekday)}]
    return [CronTrigger(**shared, **one) for one in days]


def _weekdays(field: str) -> str:
    """Returns cron's weekdays by name, because APScheduler counts from Monday and cron from Sunday."""
    chosen: list[str] = []
    for part in field.split(","):
        numbered = re.sub("[a-z]+", lambda name: str(_DAYS.index(name[0][:3])) if name[0][:3] in _DAYS else "?", part)
        found = re.fullmatch(r"([0-7])(?:-([0-7]))?(?:/([1-7]))?", numbered.replace("*", "0-6"))
        days = (
            _DAYS[int(found[1]) : (int(found[2]) or 7 if found[2] else int(found[1])) + 1 : int(found[3] or 1)]
            if found
            else ()
        )
        if not days:
            raise ValueError(f"`{part}` is not a weekday")
        chosen += days
    return ",".join(dict.fromkeys(chosen))
