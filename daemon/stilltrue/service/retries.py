"""Work that failed or had to wait, and for which no event may come."""

import time
from typing import NamedTuple

SOONEST, LATEST = 20, 600  # seconds


class _Retry(NamedTuple):
    at: float
    pause: float


class Retries:
    """Schedules retries. Each consecutive failure doubles the pause, so that a hung disk cannot occupy a worker."""

    def __init__(self) -> None:
        self._retries: dict[str, _Retry] = {}

    def failed(self, key: str) -> None:
        old = self._retries.get(key)
        self._set(key, min(old.pause * 2, LATEST) if old else SOONEST)

    def postponed(self, key: str) -> None:
        self._set(key, SOONEST)

    def succeeded(self, key: str) -> None:
        self._retries.pop(key, None)

    def is_pausing(self, key: str) -> bool:
        retry = self._retries.get(key)
        return retry is not None and time.monotonic() < retry.at

    def take_due(self) -> list[str]:
        """Returns the keys whose pause is over. A key is not given again while its try is under way."""
        due = {key: retry for key, retry in self._retries.copy().items() if retry.at <= time.monotonic()}
        self._retries |= {key: retry._replace(at=float("inf")) for key, retry in due.items()}
        return list(due)

    def _set(self, key: str, pause: float) -> None:
        self._retries[key] = _Retry(time.monotonic() + pause, pause)
