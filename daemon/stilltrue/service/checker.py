"""What the daemon does with one workspace: wait if git is busy, check it, watch it, and tell what is new."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator

import structlog

from stilltrue import config, homes
from stilltrue.check import run
from stilltrue.check.cache.store import CheckCache
from stilltrue.git import layout
from stilltrue.ledger import Ledger
from stilltrue.model import USER_LEVEL, Workspace
from stilltrue.notices.announce import announce
from stilltrue.service import interests
from stilltrue.service.queue import Queue, Task
from stilltrue.service.watcher import Watcher
from stilltrue.system import pathnames, program_files
from stilltrue.text.terminal import count
from stilltrue.workspaces import worktrees

_INTRODUCED = 11  # so many workspaces get a line of their own at the start
_LOCK_WAITS = 40  # of 50 ms each; after that an index.lock is taken to be left over
_WORKTREE_WAITS = 400  # of 250 ms each
_IN_USE_SECONDS = 3600
_LONG_QUEUE = 10
_TURN_SECONDS = 0.05
_COARSEST_TIMES = 2  # seconds, as some file systems keep them

log = structlog.get_logger("stilltrue.daemon")


class Checker:
    def __init__(
        self, queue: Queue, watcher: Watcher, say: Callable[[str], None], on_new: Callable[[str], None]
    ) -> None:
        self._queue, self._watcher, self._say, self._on_new = queue, watcher, say, on_new
        self._checked: set[str] = set()
        self._linked: set[str] = set()
        self._moved_at: dict[str, float] = {}
        self._counted_at = 0.0
        self._installing, self._turn = threading.Lock(), threading.Lock()

    def in_use(self) -> list[str]:
        """Returns the ten workspaces whose HEAD moved most lately, within the last hour."""
        latest = sorted(self._moved_at.copy().items(), key=lambda row: -row[1])[:10]
        return [root for root, at in latest if at > time.time() - _IN_USE_SECONDS]

    def is_linked(self, root: str) -> bool:
        return root in self._linked

    def is_there(self, ledger: Ledger, root: str) -> bool:
        if row := ledger.workspaces.get(root):
            return root == USER_LEVEL or worktrees.is_present(row)
        return root == USER_LEVEL or layout.is_root(root) or (os.path.isdir(root) and root not in self._linked)

    def forget(self, root: str) -> None:
        self._checked.discard(root)
        self._linked.discard(root)
        self._moved_at.pop(root, None)

    def lose(self, root: str) -> bool:
        """Waits for a workspace that is not there. Returns whether it was there until now."""
        self._watcher.follow(root, interests.Interests((), [root]))
        was_there = root in self._checked or root in self._linked
        self._checked.discard(root)
        return was_there

    def check(self, task: Task, ledger: Ledger, settings: config.Settings, now: float) -> bool:
        """Checks one workspace and tells what is new. Returns False if it has to be tried again later."""
        root, started = task.root, time.time()
        repository = layout.of(root) if root != USER_LEVEL else None
        before = ledger.workspaces.get(root)
        if repository and repository.is_linked:
            self._linked.add(root)
            if self._is_early(task, repository):
                self._queue.put(root, thorough=task.thorough, urgent=True, delay=0.25, postponed=task.postponed + 1)
                return True
        if root not in self._checked or (repository and repository.operation()):
            is_start = not task.urgent and len(self._queue) >= _LONG_QUEUE
            with self._in_turn() if is_start else contextlib.nullcontext():
                watched = self._follow(ledger, root, before, settings)[1]
                if is_start and before and repository and _is_untouched(ledger, before, repository, watched):
                    self._tell(ledger, before, now)
                    return True
        if repository and repository.operation():
            return False
        if repository and os.path.exists(f"{repository.git_dir}/index.lock") and task.postponed < _LOCK_WAITS:
            self._queue.put(root, thorough=task.thorough, urgent=True, delay=0.05, postponed=task.postponed + 1)
            return True
        workspace = run.check(ledger, root, settings, now=now, after_commit=not task.thorough, found_by="root")
        has_moved = bool(workspace.announced) and workspace.announced_head != workspace.head
        files = self._follow(ledger, root, workspace, settings, has_moved)[0]
        if repository and repository.operation():
            return False
        if has_moved:
            self._moved_at[root] = started
        self._tell(ledger, workspace, now)
        log.info("checked", workspace=workspace.path, head=workspace.head, memories=workspace.memories)
        if (repository and repository.head() != workspace.head) or any(_changed_since(path, started) for path in files):
            self._queue.put(root, urgent=True)  # it changed before the watches were in place
        return True

    @contextlib.contextmanager
    def _in_turn(self) -> Iterator[None]:
        """Serializes the workers during short system calls, unless one hangs.

        In parallel, they would spend as much time again on contention for the interpreter lock.
        """
        has_turn = self._turn.acquire(timeout=_TURN_SECONDS)
        try:
            yield
        finally:
            if has_turn:
                self._turn.release()

    def _is_early(self, task: Task, repository: layout.Layout) -> bool:
        """Returns True while git fills a new worktree, or the main checkout that it will start from is checked."""
        is_filling = program_files.read(f"{repository.git_dir}/locked").strip() == "initializing"
        is_awaited = repository.repository not in self._checked and self._queue.has(repository.repository)
        return (is_filling or is_awaited) and task.postponed < _WORKTREE_WAITS

    def _follow(
        self, ledger: Ledger, root: str, workspace: Workspace | None, settings: config.Settings, is_in_use: bool = False
    ) -> tuple[list[str], interests.Interests]:
        """Returns the memory files, and all that is now watched."""
        files = [file.path for file in ledger.checks.files(workspace)] if workspace else []
        refs_too = workspace is not None and bool(files) and _rests_on_refs(ledger, workspace)
        self._watcher.follow(root, watched := interests.of_workspace(root, files, settings, refs_too), is_in_use)
        return files, watched

    def _tell(self, ledger: Ledger, workspace: Workspace, now: float) -> None:
        name = pathnames.short(workspace.path) or "User level"
        if workspace.path not in self._checked:
            self._checked.add(workspace.path)
            if workspace.memories and not workspace.is_linked and len(self._checked) <= _INTRODUCED:
                self._say(
                    f"{name}: {count(workspace.memories, 'memory')}, {len(ledger.memories.stale(workspace))} stale"
                )
            for problem in () if workspace.is_linked else workspace.problems:
                self._say(f"{name}: {problem}")
        for text in announce(ledger, workspace, now, publish=False):
            log.info("notice", workspace=workspace.path, text=text)
            self._say(text)
        # Counting takes a look at every notice, so a long scan does it only now and then.
        if len(self._queue) < _LONG_QUEUE or time.monotonic() > self._counted_at + 2:
            self._counted_at = time.monotonic()
            ledger.notices.publish_count()
        if workspace.path and not workspace.announced and not workspace.is_linked:
            with self._installing:
                self._on_new(workspace.path)


def _is_untouched(ledger: Ledger, row: Workspace, repository: layout.Layout, watched: interests.Interests) -> bool:
    """Returns True if a daemon that had been running since the last check would have had no hint."""
    if row.failure or not row.checked_at or row.checked_at > time.time() or not row.announced or repository.operation():
        return False
    paths = (*watched.pulse, *watched.files, f"{row.path}/{config.TEAM_FILE}", homes.settings_file())
    if repository.head() != row.head or any(_changed_since(path, row.checked_at - _COARSEST_TIMES) for path in paths):
        return False
    return CheckCache(ledger, row, repository.extent()).is_valid


def _rests_on_refs(ledger: Ledger, workspace: Workspace) -> bool:
    repository = layout.of(workspace.path) if workspace.path != USER_LEVEL else None
    return repository is not None and CheckCache(ledger, workspace, repository.extent()).rests_on_refs


def _changed_since(path: str, moment: float) -> bool:
    try:
        return moment <= os.stat(path).st_ctime <= time.time()
    except OSError:
        return False
