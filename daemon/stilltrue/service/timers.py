"""The daemon's recurring work, on APScheduler."""

from collections.abc import Callable, Mapping
from datetime import UTC
from typing import Any


def start(jobs: Mapping[Callable[[], None], float]) -> Any:
    """Runs each function every so many seconds, each on a thread of its own. Stop it with `shutdown`."""
    from apscheduler.executors.pool import ThreadPoolExecutor
    from apscheduler.schedulers.background import BackgroundScheduler

    # By default a run that is a second late is dropped, and after a laptop's sleep every run is late.
    defaults = {"coalesce": True, "misfire_grace_time": None, "max_instances": 1}
    scheduler = BackgroundScheduler(
        timezone=UTC, job_defaults=defaults, executors={"default": ThreadPoolExecutor(len(jobs))}
    )
    for function, seconds in jobs.items():
        scheduler.add_job(function, "interval", seconds=seconds)
    scheduler.start()
    return scheduler
