"""The wall clock. Times are whole Unix seconds inside, and ISO 8601 with an offset outside."""

import time
from collections.abc import Callable
from datetime import date, datetime

Clock = Callable[[], float]
DAY = 86_400


def now() -> float:
    return time.time()


def iso(moment: float | None) -> str | None:
    return None if moment is None else datetime.fromtimestamp(int(moment)).astimezone().isoformat()


def day(moment: float) -> date:
    try:
        return date.fromtimestamp(moment)
    except (ValueError, OverflowError, OSError):  # a commit can carry any date
        return date.max


def midnight(when: date) -> float:
    return datetime(max(when.year, 1971), when.month, when.day).timestamp()
