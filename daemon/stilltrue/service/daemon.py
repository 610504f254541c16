"""The daemon's main loop, which turns file system hints into checks and notices."""

import contextlib
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence

import structlog

from stilltrue import config, homes
from stilltrue import ledger as ledgers
from stilltrue.edits import writer
from stilltrue.errors import Damaged, Expected, Failure, cause
from stilltrue.git import process
from stilltrue.ledger import Ledger, TooNew
from stilltrue.ledger.notices import CHANNELS
from stilltrue.model import USER_LEVEL, Problem
from stilltrue.notices import channels
from stilltrue.notices.notifier import Notifier
from stilltrue.service import heap, presence, timers
from stilltrue.service.checker import Checker
from stilltrue.service.discoverer import DISCOVER, SHRINK, SPOOL, Discoverer
from stilltrue.service.queue import Queue, Task
from stilltrue.service.retries import Retries
from stilltrue.service.schedule import Schedule
from stilltrue.service.watcher import Watcher
from stilltrue.system import clock, pathnames, program_files
from stilltrue.text.terminal import count
from stilltrue.workspaces import access, locate, spool

WORKERS = 3
SWEEP_SECONDS = 12
SLOW_SWEEPS, SLOWEST_SWEEPS = 10, 50  # every so many sweeps, more is looked at
REVIEW_SECONDS = 30
_SETTLE = 0.03  # git and editors touch several files for one act

log = structlog.get_logger("stilltrue.daemon")


class Daemon:
    def __init__(
        self,
        also: Sequence[str],
        say: Callable[[str], None],
        on_new: Callable[[str], None],
        now: clock.Clock = clock.now,
        is_outdated: Callable[[Exception | None], bool] = lambda _: False,
    ) -> None:
        """`also` are workspaces to take on, `say` prints for a person, and `on_new` hears of each new workspace.

        `is_outdated` is asked at each sweep, and with each error, whether an upgrade has ended this daemon's time.
        """
        self._is_outdated = is_outdated
        self._also, self._say, self._now = also, say, now
        self._settings = config.load()
        self._schedule = Schedule(self._settings)
        self._local = threading.local()
        self._stopping = threading.Event()
        self._publishing, self._reviewing = threading.Lock(), threading.Lock()
        self._published: tuple[object, float] = (None, 0)
        self._problems: dict[str, list[Problem]] = {}
        self._retries, self._review_retries = Retries(), Retries()
        self._sweeps, self._collector = 0, heap.Collector()
        self._introduced = False
        self._queue = Queue(self._publish)
        self._watcher = Watcher(self._hint, self._settings.watch_events)
        self._checker = Checker(self._queue, self._watcher, say, on_new)
        self._discoverer = Discoverer(self._queue, self._watcher)
        self._notifiers = [
            Notifier(name, lambda: self._queue.last_activity, lambda: len(self._queue) > 0) for name in CHANNELS
        ]

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        for root in self._also:
            locate.register(self._ledger(), root, "command")
        self._ledger()
        self._queue.put(DISCOVER, urgent=True)
        threads = [threading.Thread(target=self._work, daemon=True) for _ in range(WORKERS)]
        threads += (
            threading.Thread(target=self._deliver, args=[notifier], daemon=True) for notifier in self._notifiers
        )
        for thread in threads:
            thread.start()
        scheduler = timers.start({self.sweep: SWEEP_SECONDS, self.review: REVIEW_SECONDS})
        log.info("started", pid=os.getpid())
        try:
            yield
        finally:
            self._stopping.set()
            scheduler.shutdown(wait=False)
            self._queue.close()
            self._watcher.close()
            process.stop_all()
            channels.stop_all()
            if session := sys.modules.get("stilltrue.audit.session"):  # it is loaded only for an unattended audit
                session.stop_all()
            self._wake_notifiers()
            deadline = time.monotonic() + 2
            for thread in threads:
                thread.join(max(0, deadline - time.monotonic()))
            log.info("stopped")

    def sweep(self) -> None:
        with self._guarded("sweep"):
            if self._is_outdated(None):
                return
            self._sweeps += 1
            self._collector.give_back()
            slow, slowest = self._sweeps % SLOW_SWEEPS == 0, self._sweeps % SLOWEST_SWEEPS == 0
            self._watcher.sweep(all_heads=slow, all_files=slowest)
            self._ledger()
            if os.path.isdir(folder := homes.data("captures")) and os.listdir(folder):
                from stilltrue.lessons import recording

                recording.drain(self._ledger(), self._settings)
            again = self._retries.take_due()
            if slow:  # a new memory file deep in a tree raises no event, so workspaces in use are walked again
                again += self._checker.in_use()
            for root in [*again, DISCOVER] if slowest else again:
                self._queue.put(root)
            if slow:
                self._wake_notifiers()

    def review(self) -> None:
        def job(name: str) -> None:
            from stilltrue.review import jobs

            started = time.monotonic()
            jobs.review(self._ledger(), name, self._settings, self._now(), notify=True)
            self._collector.after_task(time.monotonic() - started)
            if self._stopping.is_set():
                raise Failure("the daemon stopped during the review")
            log.info("reviewed", job=name)
            for root, states in self._ledger().memories.counts().items():
                if "stale" in states:  # it may have found what no event showed
                    self._queue.put(root)
            self._wake_notifiers()

        with self._reviewing:
            if self._introduced and not self._review_retries.is_pausing("review"):
                with self._guarded("review", self._review_retries):
                    self._schedule.run_due(self._ledger(), job, self._now)
                    self._review_retries.succeeded("review")

    def _hint(self, key: str, thorough: bool) -> None:
        # A worktree's files change in a rush when it is made and when it is removed.
        is_slow = key == DISCOVER or (thorough and self._checker.is_linked(key))
        self._queue.put(key, thorough=thorough, urgent=True, delay=0.3 if is_slow else _SETTLE)

    def _ledger(self) -> Ledger:
        """This thread's connection. When the file turns out to be a new one, every workspace is checked again."""
        ledger: Ledger | None = getattr(self._local, "ledger", None)
        if ledger is None or not ledger.is_current():
            if ledger:
                ledger.close()
                self._local.ledger = None
            ledger = self._local.ledger = ledgers.connect()
            if self._introduced and not ledger.workspaces.get(USER_LEVEL):
                locate.register(ledger, USER_LEVEL, "user")
                for key in self._watcher.followed():
                    self._queue.put(key)
                self._wake_notifiers()
        try:
            ledger.require_known_format()
        except TooNew:  # which has closed the connection
            self._local.ledger = None
            raise
        return ledger

    @contextlib.contextmanager
    def _guarded(self, what: str, retries: Retries | None = None) -> Iterator[None]:
        """Catches whatever goes wrong with one piece of work, so that the rest goes on and `status` says so."""
        try:
            yield
            self._problems.pop(what, None)
        except Exception as error:
            if self._stopping.is_set() or self._is_outdated(error):
                return
            denial = access.denial(what) if os.path.isabs(what) else None
            problem = denial or Problem(what, cause(error), "it will be tried again")
            if self._problems.get(what) != [problem]:
                log.warning("failed", what=what, cause=cause(error), exc_info=not isinstance(error, Expected | OSError))
            self._problems[what] = [problem]
            if retries:
                retries.failed(what)
            if isinstance(error, Damaged):
                self._queue.put(DISCOVER)
        self._publish()

    def _work(self) -> None:
        while task := self._queue.take():
            started = time.monotonic()
            with self._guarded(task.root, self._retries):
                if self._do(task):
                    self._retries.succeeded(task.root)
                else:
                    self._retries.postponed(task.root)
            self._queue.done(task)
            self._collector.after_task(time.monotonic() - started)
            self._wake_notifiers()

    def _reload(self) -> None:
        loaded = config.load()
        if loaded.problems:  # a file that is half edited must not switch the user's exclusions or notifier off
            defaults = config.Settings()._asdict()
            loaded = self._settings._replace(**{k: v for k, v in loaded._asdict().items() if v != defaults[k]})
        if loaded != self._settings:
            self._settings, self._schedule = loaded, Schedule(loaded)
            log.info("settings reloaded", problems=list(map(str, loaded.problems)))
            for notifier in self._notifiers:
                notifier.reset_backoff()

    def _discover(self) -> None:
        self._reload()
        survey = self._discoverer.discover(self._ledger(), self._settings)
        self._problems["registries"] = survey.problems
        for root in survey.dropped:
            self._checker.forget(root)
            self._problems.pop(root, None)
            self._retries.succeeded(root)
        if not self._introduced:
            self._introduce(sorted(filter(os.path.isdir, survey.roots)), survey.problems)

    def _introduce(self, roots: list[str], problems: list[Problem]) -> None:
        with self._guarded("an interrupted change"):
            writer.recover()
        with self._guarded("the entries that were captured before the upgrade"):
            if self._ledger().captures.take_upgrade_mark():
                from stilltrue.review import unwanted

                unwanted.offer(self._ledger(), self._now())
        shown = [*map(pathnames.short, roots[:10]), *(["…"] if roots[10:] else [])]
        self._say("\n  ".join([f"Watching {count(len(roots), 'workspace')}", *shown]))
        for problem in (*self._settings.problems, *self._schedule.problems, *problems):
            self._say(str(problem))
        self._queue.put(SPOOL)
        with contextlib.suppress(OSError):
            program_files.save(f"{spool.folder()}/.probe", "")  # its event shows that this file system sends them
        self._introduced = True
        threading.Timer(2, self.review).start()  # a run that was missed need not wait for the first tick

    def _do(self, task: Task) -> bool:
        """Does one task of the queue. Returns False if it has to wait."""
        root = task.root
        if root == DISCOVER:
            self._discover()
        elif root == SHRINK:
            self._discoverer.shrink(self._ledger())
        elif root == SPOOL:
            self._discoverer.drain_spool(self._ledger(), self._settings)
        elif root != USER_LEVEL and self._settings.excludes(root):
            pass
        elif denial := root and access.denial(root):
            raise Failure(denial.message)
        elif self._checker.is_there(self._ledger(), root):
            return self._checker.check(task, self._ledger(), self._settings, self._now())
        elif self._checker.lose(root):  # it may have been moved, or be a worktree that was removed
            self._queue.put(DISCOVER, delay=0.3)
        return True

    def _deliver(self, notifier: Notifier) -> None:
        wait: float | None = 0
        while not self._stopping.is_set():
            notifier.wake.wait(wait)
            notifier.wake.clear()
            wait = SWEEP_SECONDS
            with self._guarded(f"the {notifier.channel} notifier"):
                wait = None if self._stopping.is_set() else notifier.deliver(self._ledger(), self._settings)

    def _wake_notifiers(self) -> None:
        for notifier in self._notifiers:
            notifier.wake.set()

    def _publish(self) -> None:
        with self._publishing:
            problems = [problem for found in list(self._problems.values()) for problem in found]
            problems += (*self._watcher.problems(), *filter(None, (notifier.problem for notifier in self._notifiers)))
            pending, (last, at) = len(self._queue), self._published
            state = (bool(pending), problems)
            if not self._stopping.is_set() and (state != last or (pending and time.monotonic() > at + 0.25)):
                presence.publish(pending=pending, problems=problems, watches=self._watcher.counts())
                self._published = (state, time.monotonic())
