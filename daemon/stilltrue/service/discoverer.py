"""Keeps the daemon's set of workspaces current: discovery, the folders in which a clone may appear, and the spool."""

import os
import time
from typing import NamedTuple

from stilltrue import config, homes
from stilltrue.git import layout
from stilltrue.ledger import Ledger
from stilltrue.model import USER_LEVEL, Problem
from stilltrue.service import discovery, interests
from stilltrue.service.interests import Interests
from stilltrue.service.queue import Queue
from stilltrue.service.watcher import Watcher
from stilltrue.system import clock, pathnames
from stilltrue.workspaces import locate, spool, stranded

# Chores share the queue with workspaces. No root can have these names.
DISCOVER, SPOOL, SHRINK = "discover", "spool", "shrink"

_WATCHED_CONTAINERS = 500
_SHRINK_AFTER = 1.5  # seconds


class Survey(NamedTuple):
    roots: set[str]
    dropped: set[str]  # followed until now, but removed or excluded since
    problems: list[Problem]


class Discoverer:
    def __init__(self, queue: Queue, watcher: Watcher) -> None:
        self._queue, self._watcher = queue, watcher
        self._dropped_at = 0.0

    def discover(self, ledger: Ledger, settings: config.Settings) -> Survey:
        self._follow_spool()
        result = discovery.scan(ledger, settings)
        stranded.announce(ledger, clock.now())
        self._follow_containers(result.containers, settings)
        # Where watches are scarce, those that were used lately get them.
        known = (row.path for row in sorted(ledger.workspaces.recently_active(-1), key=lambda row: row.is_linked))
        roots = [USER_LEVEL, *(root for root in known if not settings.excludes(root))]
        followed, new = set(self._watcher.followed()) - {DISCOVER, SPOOL}, set(result.new)
        dropped = followed.difference(roots)
        for root in dropped:
            self._watcher.forget(root)
            self._dropped_at = time.monotonic()
            self._queue.put(SHRINK, delay=_SHRINK_AFTER)
        for root in roots:
            if root in new or root not in followed:
                self._queue.put(root)
        return Survey(set(roots), dropped, result.problems)

    def shrink(self, ledger: Ledger) -> None:
        """Returns the ledger's free space to the file system, once workspaces have stopped disappearing."""
        if time.monotonic() < self._dropped_at + _SHRINK_AFTER:
            self._queue.put(SHRINK, delay=_SHRINK_AFTER)
        else:
            ledger.give_back()

    def drain_spool(self, ledger: Ledger, settings: config.Settings) -> None:
        self._follow_spool()
        for root in spool.drain():
            if not settings.excludes(root) and (layout.is_root(root) or ledger.workspaces.get(root)):
                locate.register(ledger, root, "hook")
                self._queue.put(root, thorough=False, urgent=True)

    def _follow_spool(self) -> None:
        self._watcher.follow(SPOOL, Interests([interests.of_folder(spool.folder())], [spool.folder()]))

    def _follow_containers(self, containers: list[str], settings: config.Settings) -> None:
        settings_file = homes.settings_file()
        roots = settings.roots() if settings.discovery_roots else map(pathnames.home, config.USUAL_ROOTS)
        wanted = [interests.of_file(path) for path in (settings_file, os.path.realpath(settings_file), *roots)]
        folders = sorted(containers, key=lambda folder: folder.count("/"))[:_WATCHED_CONTAINERS]
        wanted += (interests.Interest(folder, folders_only=True) for folder in folders)
        self._watcher.follow(DISCOVER, Interests(wanted, [settings_file], folders), is_spare=True)
