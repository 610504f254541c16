"""Delivers one channel's pending notices. A burst becomes one message, and a failed delivery is retried."""

import os
import threading
import time
from collections.abc import Callable, Sequence

from stilltrue import config
from stilltrue.errors import Failure
from stilltrue.ledger import Ledger
from stilltrue.model import Notice, Problem
from stilltrue.notices import channels
from stilltrue.text.terminal import count, safe

_LONGEST_HOLD = 60
_LONGEST_RETRY = 300
REMEDIES = {
    "desktop": "notices wait in `stilltrue inbox`; set [notify] desktop = false if this machine has no desktop",
    "command": "notices wait in `stilltrue inbox`; check [notify] command in the settings",
}


class Notifier:
    def __init__(self, channel: str, last_activity: Callable[[], float], is_busy: Callable[[], bool]) -> None:
        self.channel, self.wake = channel, threading.Event()
        self.problem: Problem | None = None
        self._last_activity, self._is_busy = last_activity, is_busy
        self._holding_since: float | None = None
        self._retry, self._retry_at, self._in_a_run = 0.0, 0.0, False

    def reset_backoff(self) -> None:
        """Lets the next try go ahead at once, for when the settings have changed."""
        self._retry = self._retry_at = 0
        self.wake.set()

    def deliver(self, ledger: Ledger, settings: config.Settings) -> float | None:
        """Returns the seconds after which it wants to be called again, if it does."""
        now = time.monotonic()
        if now < self._retry_at:
            return self._retry_at - now
        if self._in_a_run and self._is_busy() and now < (self._holding_since or now) + _LONGEST_HOLD:
            return 0.5
        owed, self._in_a_run = ledger.notices.unsent(self.channel), False
        notices = [notice for notice, _ in owed]
        if not owed or self.channel not in channels_of(settings):
            if owed and not settings.problems:  # a broken setting may be what turned the channel off
                ledger.notices.sent(self.channel, notices)
            self._holding_since = self.problem = None
            return None
        self._holding_since = self._holding_since or now
        if (wait := self._hold([quiet for _, quiet in owed], self._holding_since, now)) > 0:
            return wait
        try:
            send(self.channel, settings, notices)
        except Failure as error:
            self.problem = Problem("", f"the {self.channel} notifier failed: {error}", REMEDIES[self.channel])
            self._retry = min(self._retry * 2 or 1, _LONGEST_RETRY)
            self._retry_at = time.monotonic() + self._retry
            return self._retry
        ledger.notices.sent(self.channel, notices)
        self._holding_since, self.problem, self._retry, self._in_a_run = None, None, 0, False
        return 0

    def _hold(self, quiets: Sequence[float], since: float, now: float) -> float:
        """Returns how many seconds to delay the notices.

        The user's own commit is reported at once, and anything else once activity stops.
        """
        quiet = min(quiets)
        self._in_a_run = quiet >= 0.5 or len(quiets) > 1
        if self._in_a_run:
            quiet_from = now if self._is_busy() else self._last_activity()
            return min(quiet_from + quiet, since + _LONGEST_HOLD) - now
        return since + quiet - now


def channels_of(settings: config.Settings) -> list[str]:
    """Returns the channels that are enabled."""
    return ["desktop"] * settings.notify_desktop + ["command"] * bool(settings.notify_command)


def send(channel: str, settings: config.Settings, notices: Sequence[Notice]) -> None:
    if channel == "desktop":
        channels.desktop(digest(notices))
    else:
        channels.command(settings.notify_command, digest(notices), notices)


def digest(notices: Sequence[Notice]) -> Notice:
    if len(notices) == 1:
        return notices[0]
    roots = list(dict.fromkeys(notice.workspace for notice in notices))
    where = safe(os.path.basename(roots[0] or "")) if len(roots) == 1 and roots[0] else count(len(roots), "workspace")
    lines = [
        f"{count(len(notices), 'notice')} about {where}",
        *(notice.text.partition("\n")[0] for notice in notices[:3]),
    ]
    text = "\n".join([*lines, "Run: stilltrue inbox"])
    return Notice(notices[-1].id, "digest", roots[0] if len(roots) == 1 else None, notices[-1].created_at, text)
