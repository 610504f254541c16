"""The workspaces that are waiting for a check: one entry each, however many hints arrive."""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple


class Task(NamedTuple):
    root: str
    thorough: bool  # look at the whole work tree, not only at new commits
    due: float
    postponed: int = 0
    urgent: bool = False


class Queue:
    """A work queue in which events go before background work, so that a long first scan delays no notice."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._urgent: dict[str, Task] = {}
        self._background: dict[str, Task] = {}
        self._running: set[str] = set()
        self._ready = threading.Condition()
        self._on_change, self._closed = on_change, False
        self.last_activity = 0.0

    def __len__(self) -> int:
        return len(self._urgent) + len(self._background) + len(self._running)

    def has(self, root: str) -> bool:
        return root in self._urgent or root in self._background or root in self._running

    def put(
        self, root: str, *, thorough: bool = True, urgent: bool = False, delay: float = 0, postponed: int = 0
    ) -> None:
        with self._ready:
            urgent = urgent or root in self._urgent
            task = Task(root, thorough, time.monotonic() + delay, postponed, urgent)
            if old := self._urgent.get(root) or self._background.pop(root, None):
                task = task._replace(thorough=thorough or old.thorough, due=min(task.due, old.due))
            (self._urgent if urgent else self._background)[root] = task
            self.last_activity = time.monotonic()
            self._ready.notify()
        self._on_change()

    def take(self) -> Task | None:
        """Waits for a task whose workspace no other worker has. None once the queue is closed."""
        with self._ready:
            while not self._closed:
                now, soonest = time.monotonic(), None
                for lane in (self._urgent, self._background):
                    for task in (task for task in lane.values() if task.root not in self._running):
                        if task.due <= now:
                            self._running.add(task.root)
                            return lane.pop(task.root)
                        soonest = min(task.due, soonest or task.due)
                self._ready.wait(None if soonest is None else soonest - now)
        return None

    def done(self, task: Task) -> None:
        with self._ready:
            self._running.discard(task.root)
            self._ready.notify_all()
        self._on_change()

    def close(self) -> None:
        with self._ready:
            self._closed = True
            self._ready.notify_all()
