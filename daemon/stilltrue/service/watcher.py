"""Turns events into hints about workspaces, and backs them up with a sweep of `stat` calls."""

import contextlib
import errno
import os
import threading
import time
from collections.abc import Callable, Sequence

from stilltrue.model import Problem
from stilltrue.service import events
from stilltrue.service.interests import Interest, Interests

_LIMIT_REMEDY = "raise fs.inotify.max_user_watches and max_user_instances with sysctl"
_REMEDIES = {
    errno.ENOSPC: _LIMIT_REMEDY,
    errno.EMFILE: _LIMIT_REMEDY,
    errno.EBUSY: "keep them below fewer folders, and list those under [discovery] roots",
}


class Watcher:
    """Watches paths under keys. A key is a workspace's root, or any other name that the caller wants hints for."""

    def __init__(self, hint: Callable[[str, bool], None], use_events: bool = True) -> None:
        """`hint` gets the key, and whether anything but git's own files changed."""
        self._hint = hint
        self._interests: dict[str, Interests] = {}
        # Thousands of keys wait for the same name in the home folder, so each interest is tested once for all.
        self._by_folder: dict[str, dict[Interest, set[str]]] = {}
        self._pulses: dict[str, int] = {}
        self._edits: dict[str, int] = {}
        self._unwatched: set[str] = set()
        self._used_at: dict[str, float] = {}
        self._devices: dict[str, int] = {}
        self._speaking: set[int | None] = set()  # the devices from which an event has come
        self._lock = threading.RLock()
        self._spare: set[str] = set()  # the keys that give their watches up to any workspace
        self._given_up: set[str] = set()  # those that have, since they were last followed
        self._remedy = ""  # for the limit that was met
        self._source: events.Source | None = None
        self._fallback: Problem | None = None
        try:
            if use_events:
                self._source, self._fallback = events.source(self._on_event, self._on_loss)
        except OSError:
            self._remedy = _LIMIT_REMEDY

    def follow(self, key: str, interests: Interests, is_in_use: bool = False, is_spare: bool = False) -> None:
        """Watches a key's paths.

        If watches run out, it takes those of a spare key, or an active workspace those of an idle one.
        """
        with self._lock:
            self._spare.update([key] if is_spare else [])
            old = self._interests.get(key, Interests(()))
            self._interests[key] = interests
            self._pulses[key], self._edits[key] = _signature(interests.pulse), _signature(interests.files)
            with contextlib.suppress(OSError, IndexError):
                self._devices[key] = os.stat(interests.folders[0].folder).st_dev
            for interest in interests.folders:
                self._by_folder.setdefault(interest.folder, {}).setdefault(interest, set()).add(key)
            self._release(key, set(old.folders).difference(interests.folders))
            wanted = dict.fromkeys(interest.folder for interest in interests.folders)
            if is_in_use:
                self._used_at[key] = time.monotonic()
            self._unwatched.discard(key)
            self._given_up.discard(key)
            if [folder for folder in wanted if not self._watch(folder, key, is_in_use)]:
                self._unwatched.add(key)

    def forget(self, key: str) -> None:
        with self._lock:
            self._release(key, set(self._interests.pop(key, Interests(())).folders))
            self._unwatched.discard(key)
            self._pulses.pop(key, None)
            self._edits.pop(key, None)
            self._devices.pop(key, None)
            self._used_at.pop(key, None)

    def followed(self) -> list[str]:
        return list(self._interests)

    def sweep(self, all_heads: bool, all_files: bool) -> None:
        """Polls the paths that have no watch or whose file system has sent no event, and on request all others."""
        if self._source:
            self._source.poll()
        are_all_heard = len(self._devices) == len(self._interests) and self._speaking >= set(self._devices.values())
        if are_all_heard and not (all_heads or all_files or self._unwatched):
            return
        for key, interests in list(self._interests.items()):
            is_heard = key not in self._unwatched and self._devices.get(key) in self._speaking
            if (all_heads or not is_heard) and _signature(interests.pulse) != self._pulses.get(key):
                self._hint(key, False)
            files_too = all_files or key in self._unwatched or (all_heads and not is_heard)
            if files_too and _signature(interests.files) != self._edits.get(key):
                self._hint(key, True)

    def counts(self) -> dict[str, int]:
        roots = {key for key in self.followed() if key.startswith("/")}
        return {"watched": len(roots - self._unwatched), "swept": len(roots & self._unwatched)}

    def problems(self) -> list[Problem]:
        found = [self._fallback] if self._fallback else []
        if self._remedy and self._unwatched - self._spare:
            message = "there are not enough file watches, so idle workspaces are only polled every few seconds"
            found.append(Problem("", message, self._remedy))
        return found

    def close(self) -> None:
        if self._source:
            self._source.close()

    def _watch(self, folder: str, key: str, is_in_use: bool) -> bool:
        while self._source and not self._source.is_watching(folder):
            try:
                self._source.watch(folder)
            except OSError as error:
                self._remedy = _REMEDIES.get(error.errno or 0, self._remedy)
                if error.errno not in (errno.ENOSPC, errno.EBUSY) or not self._make_room(key, is_in_use):
                    return False
        return self._source is not None

    def _make_room(self, claimant: str, is_in_use: bool) -> bool:
        """Leaves a spare key to the sweep, or else the workspace used longest ago. Returns False if none may be."""
        key = min(self._spare - self._given_up, default=None) if claimant not in self._spare else None
        if key is None and is_in_use:
            # A start follows the workspaces from the latest used to the earliest.
            others = (key for key in reversed(self._interests) if key.startswith("/") and key not in self._unwatched)
            key = min(
                (one for one in others if one != claimant), key=lambda one: self._used_at.get(one, 0), default=None
            )
        if key is None or self._source is None:
            return False
        self._unwatched.add(key)
        self._given_up |= self._spare & {key}
        for folder in {interest.folder for interest in self._interests[key].folders}:
            if all(keys <= self._unwatched for keys in self._by_folder[folder].values()):
                self._source.unwatch(folder)
        return True

    def _release(self, key: str, interests: set[Interest]) -> None:
        for interest in interests:
            own = self._by_folder[interest.folder]
            own[interest].discard(key)
            if not own[interest]:
                del own[interest]
            if not own:
                del self._by_folder[interest.folder]
                if self._source:
                    self._source.unwatch(interest.folder)

    def _on_event(self, folder: str, name: str) -> None:
        # Without the lock: an observer holds its own while it calls this, and `follow` needs both.
        thorough: dict[str, bool] = {}
        for interest, keys in list(self._by_folder.get(folder, {}).items()):
            for key in list(keys) if interest.wants(name) else ():
                thorough[key] = thorough.get(key, False) or not interest.is_git
        for key, is_thorough in thorough.items():
            self._hint(key, is_thorough)
        if thorough:
            with contextlib.suppress(OSError):
                self._speaking.add(os.stat(folder).st_dev)

    def _on_loss(self) -> None:
        for key in self.followed():
            self._hint(key, True)


def _signature(paths: Sequence[str]) -> int:
    total = 0
    for path in paths:
        try:
            about = os.stat(path)
        except OSError:
            continue
        total = hash((total, about.st_mtime_ns, about.st_size, about.st_ino))
    return total
