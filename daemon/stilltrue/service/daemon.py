"""Wires the parts together: hints in, checks and notices out."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence

import structlog

from stilltrue import clock, config, places
from stilltrue import ledger as ledgers
from stilltrue.check import spool
from stilltrue.check import workspace as workspaces
from stilltrue.edits import writer
from stilltrue.errors import Damaged, Expected, Failure, cause
from stilltrue.git import process
from stilltrue.ledger import Ledger
from stilltrue.ledger.notices import CHANNELS
from stilltrue.model import USER_LEVEL, Problem
from stilltrue.service import channels, discovery, interests, presence, timers
from stilltrue.service.checker import Checker
from stilltrue.service.courier import Courier
from stilltrue.service.interests import Interests
from stilltrue.service.queue import Queue, Task
from stilltrue.service.schedule import Schedule
from stilltrue.service.watcher import Watcher
from stilltrue.terminal import count

WORKERS = 3
SWEEP_SECONDS = 12
SLOW_SWEEPS, SLOWEST_SWEEPS = 10, 50  # every so many sweeps, more is looked at
REVIEW_SECONDS = 30
_SETTLE = 0.03  # git and editors touch several files for one act
_WATCHED_CONTAINERS = 500
# Chores share the queue with workspaces. No root can have these names.
_DISCOVER, _SPOOL = "discover", "spool"

log = structlog.get_logger("stilltrue.daemon")


class Daemon:
    def __init__(
        self,
        also: Sequence[str],
        say: Callable[[str], None],
        on_new: Callable[[str], None],
        now: clock.Clock = clock.now,
    ) -> None:
        """`also` are workspaces to take on, `say` prints for a person, and `on_new` hears of each new workspace."""
        self._also, self._say, self._now = also, say, now
        self._settings = config.load()
        self._schedule = Schedule(self._settings)
        self._local = threading.local()
        self._stopping = threading.Event()
        self._publishing, self._reviewing = threading.Lock(), threading.Lock()
        self._published: tuple[object, float] = (None, 0)
        self._problems: dict[str, list[Problem]] = {}
        self._retry: set[str] = set()  # those that failed or had to wait: no event may come for them
        self._sweeps = 0
        self._introduced = False
        self._queue = Queue(self._publish)
        self._watcher = Watcher(self._hint, self._settings.watch_events)
        self._checker = Checker(self._queue, self._watcher, say, on_new)
        self._couriers = [
            Courier(name, lambda: self._queue.last_activity, lambda: len(self._queue) > 0) for name in CHANNELS
        ]

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        for root in self._also:
            workspaces.register(self._ledger(), root, "command")
        self._ledger()
        self._queue.put(_DISCOVER, urgent=True)
        threads = [threading.Thread(target=self._work, daemon=True) for _ in range(WORKERS)]
        threads += (threading.Thread(target=self._deliver, args=[courier], daemon=True) for courier in self._couriers)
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
            self._wake_couriers()
            deadline = time.monotonic() + 2
            for thread in threads:
                thread.join(max(0, deadline - time.monotonic()))
            log.info("stopped")

    def sweep(self) -> None:
        with self._guarded("sweep"):
            self._sweeps += 1
            slow, slowest = self._sweeps % SLOW_SWEEPS == 0, self._sweeps % SLOWEST_SWEEPS == 0
            self._watcher.sweep(all_heads=slow, all_files=slowest)
            self._ledger()
            # A new memory file deep in a tree raises no event, so workspaces in use are walked again.
            again = [*(self._checker.in_use() if slow else ()), *(self._retry.copy() if self._sweeps % 2 else ())]
            for root in [*again, *[_DISCOVER] * slowest]:
                self._queue.put(root)
            if slow:
                self._wake_couriers()

    def review(self) -> None:
        def job(name: str) -> None:
            from stilltrue.review import jobs

            jobs.review(self._ledger(), name, self._settings, self._now(), notify=True)
            if self._stopping.is_set():
                raise Failure("the daemon stopped during the review")
            log.info("reviewed", job=name)
            for root, states in self._ledger().memories.counts().items():
                if "stale" in states:  # it may have found what no event showed
                    self._queue.put(root)
            self._wake_couriers()

        with self._reviewing, self._guarded("review"):
            if self._introduced:
                self._schedule.run_due(self._ledger(), job, self._now)

    def _hint(self, key: str, thorough: bool) -> None:
        self._queue.put(key, thorough=thorough, urgent=True, delay=0.3 if key == _DISCOVER else _SETTLE)

    def _ledger(self) -> Ledger:
        """This thread's connection. When the file turns out to be a new one, every workspace is checked again."""
        ledger: Ledger | None = getattr(self._local, "ledger", None)
        if ledger is None or not ledger.is_current():
            if ledger:
                ledger.close()
                self._local.ledger = None
            ledger = self._local.ledger = ledgers.connect()
            if self._introduced and not ledger.workspaces.get(USER_LEVEL):
                workspaces.register(ledger, USER_LEVEL, "user")
                for key in self._watcher.followed():
                    self._queue.put(key)
                self._wake_couriers()
        return ledger

    @contextlib.contextmanager
    def _guarded(self, what: str) -> Iterator[None]:
        """Whatever goes wrong with one piece of work, the rest goes on and `status` says so."""
        try:
            yield
            self._problems.pop(what, None)
        except Exception as error:
            if self._stopping.is_set():
                return
            problem = Problem(what, cause(error), "it will be tried again")
            if self._problems.get(what) != [problem]:
                log.warning("failed", what=what, cause=cause(error), exc_info=not isinstance(error, Expected | OSError))
            self._problems[what] = [problem]
            if isinstance(error, Damaged):
                self._queue.put(_DISCOVER)
        self._publish()

    def _work(self) -> None:
        while task := self._queue.take():
            self._retry.add(task.root)
            with self._guarded(task.root):
                if task.root == _DISCOVER:
                    finished = self._discover()
                elif task.root == _SPOOL:
                    finished = self._drain_spool()
                else:
                    finished = self._check(task)
                if finished:
                    self._retry.discard(task.root)
            self._queue.done(task)
            self._wake_couriers()

    def _reload(self) -> None:
        loaded = config.load()
        if loaded.problems:  # a file that is half edited must not switch the user's exclusions or notifier off
            defaults = config.Settings()._asdict()
            loaded = self._settings._replace(**{k: v for k, v in loaded._asdict().items() if v != defaults[k]})
        if loaded != self._settings:
            self._settings, self._schedule = loaded, Schedule(loaded)
            log.info("settings reloaded", problems=list(map(str, loaded.problems)))
            for courier in self._couriers:
                courier.forgive()

    def _discover(self) -> bool:
        self._reload()
        ledger, settings = self._ledger(), self._settings
        self._watcher.follow(_SPOOL, Interests([interests.of_folder(spool.folder())], [spool.folder()]))
        result = discovery.scan(ledger, settings)
        self._problems["registries"] = result.problems
        self._follow_containers(result.containers)
        roots = {USER_LEVEL, *(row.path for row in ledger.workspaces.all() if not settings.excludes(row.path))}
        followed = set(self._watcher.followed()) - {_DISCOVER, _SPOOL}
        for root in followed - roots:
            self._watcher.forget(root)
            self._problems.pop(root, None)
        new = (roots - followed).union(result.new)
        # Where watches are scarce, those that were used lately get them.
        for root in (USER_LEVEL, *(row.path for row in ledger.workspaces.recently_active(-1))):
            if root in new:
                self._queue.put(root)
        if not self._introduced:
            self._introduce(sorted(root for root in roots if os.path.isdir(root)), result.problems)
        return True

    def _follow_containers(self, containers: list[str]) -> None:
        settings_file = places.settings_file()
        wanted = [interests.of_file(path) for path in (settings_file, os.path.realpath(settings_file))]
        roots = self._settings.roots() if self._settings.discovery_roots else map(places.home, config.USUAL_ROOTS)
        wanted += (interests.of_file(root) for root in roots)
        folders = sorted(containers, key=lambda folder: folder.count("/"))[:_WATCHED_CONTAINERS]
        wanted += (interests.Interest(folder, folders_only=True) for folder in folders)
        self._watcher.follow(_DISCOVER, Interests(wanted, [settings_file], folders))

    def _introduce(self, roots: list[str], problems: list[Problem]) -> None:
        with self._guarded("an interrupted change"):
            writer.recover()
        self._say(
            f"Watching {count(len(roots), 'workspace')}"
            + "".join(f"\n  {places.short(root)}" for root in roots[:10])
            + "\n  …" * (len(roots) > 10)
        )
        for problem in (*self._settings.problems, *self._schedule.problems, *problems):
            self._say(str(problem))
        self._queue.put(_SPOOL)
        with contextlib.suppress(OSError):
            places.save(f"{spool.folder()}/.probe", "")  # its event shows that this file system sends them
        self._introduced = True
        threading.Timer(2, self.review).start()  # a run that was missed need not wait for the first tick

    def _drain_spool(self) -> bool:
        self._watcher.follow(_SPOOL, Interests([interests.of_folder(spool.folder())], [spool.folder()]))
        for root in spool.drain():
            if not self._settings.excludes(root):
                workspaces.register(self._ledger(), root, "hook")
                self._queue.put(root, thorough=False, urgent=True)
        return True

    def _check(self, task: Task) -> bool:
        if task.root != USER_LEVEL and self._settings.excludes(task.root):
            return True
        if task.root == USER_LEVEL or os.path.isdir(task.root):
            return self._checker.check(task, self._ledger(), self._settings, self._now())
        if self._checker.lose(task.root):  # it may have been moved
            self._queue.put(_DISCOVER, delay=0.3)
        return True

    def _deliver(self, courier: Courier) -> None:
        wait: float | None = 0
        while not self._stopping.is_set():
            courier.wake.wait(wait)
            courier.wake.clear()
            wait = SWEEP_SECONDS
            with self._guarded(f"the {courier.channel} notifier"):
                wait = None if self._stopping.is_set() else courier.deliver(self._ledger(), self._settings)

    def _wake_couriers(self) -> None:
        for courier in self._couriers:
            courier.wake.set()

    def _publish(self) -> None:
        with self._publishing:
            problems = [problem for found in list(self._problems.values()) for problem in found]
            problems += (*self._watcher.problems(), *filter(None, (courier.problem for courier in self._couriers)))
            pending, (last, at) = len(self._queue), self._published
            state = (bool(pending), problems)
            if not self._stopping.is_set() and (state != last or (pending and time.monotonic() > at + 0.25)):
                presence.publish(pending=pending, problems=problems, watches=self._watcher.counts())
                self._published = (state, time.monotonic())
