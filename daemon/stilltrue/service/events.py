"""File system events from watchdog, as calls of `hint(folder, name)`. Reads raise none, or we would wake ourselves."""

import contextlib
import errno
import inspect
import os
import sys
import warnings
from collections.abc import Callable
from operator import attrgetter
from typing import Any, Protocol

from watchdog.events import FileSystemEvent, FileSystemEventHandler

from stilltrue.model import Problem
from stilltrue.service import presence

Hint = Callable[[str, str], None]


class Source(Protocol):
    def watch(self, folder: str) -> None:
        """Raises OSError when it cannot."""

    def unwatch(self, folder: str) -> None: ...

    def is_watching(self, folder: str) -> bool: ...

    def close(self) -> None: ...


def source(hint: Hint, lost: Callable[[], None]) -> tuple[Source, Problem | None]:
    """Returns the best source of events that works here, and a problem if that is not the usual one."""
    if sys.platform != "linux":
        return Observed(hint), None
    try:
        return Inotify(hint, lost), None
    except (ImportError, AttributeError, TypeError) as error:
        message = f"this watchdog's inotify layer is not the one expected ({error}), so few workspaces are watched"
        return Observed(hint), Problem("", message, "the rest are swept every few seconds; upgrade stilltrue")


class Inotify:
    """Uses watchdog's private inotify layer, because its public observer starts a thread for every folder."""

    def __init__(self, hint: Hint, lost: Callable[[], None]) -> None:
        from watchdog.observers import inotify_c

        _require_known_interface(inotify_c)
        flags = inotify_c.InotifyConstants
        self._mask: Any = flags.IN_CREATE | flags.IN_DELETE | flags.IN_MOVED_FROM | flags.IN_MOVED_TO | flags.IN_MODIFY
        self._mask |= flags.IN_MOVE_SELF | flags.IN_ONLYDIR
        self._hint, self._lost = hint, lost
        self._descriptors: dict[str, Any] = {}
        self._folders: dict[Any, str] = {}
        self._id: Any = id(self)
        self._share = (presence.watch_limit() or sys.maxsize) // 2  # the user's editors need watches too
        self._inotify = inotify_c.InotifyFD()
        self._inotify.start()

    def watch(self, folder: str) -> None:
        if len(self._descriptors) >= self._share:
            raise OSError(errno.ENOSPC, "no more folders are watched")
        with warnings.catch_warnings(action="ignore"):  # a renamed folder keeps its descriptor
            descriptor = self._inotify.add_callback(os.fsencode(folder), self._mask, self, self._id)
        self._descriptors.pop(self._folders.get(descriptor, ""), None)
        self._descriptors[folder], self._folders[descriptor] = descriptor, folder

    def unwatch(self, folder: str) -> None:
        if (descriptor := self._descriptors.pop(folder, None)) is not None:
            self._folders.pop(descriptor, None)
            self._inotify.remove_callbacks([(descriptor, self._id)])

    def is_watching(self, folder: str) -> bool:
        return folder in self._descriptors

    def close(self) -> None:
        self._folders.clear()
        self._inotify.stop()

    def on_event(self, event: Any) -> None:
        if (folder := self._folders.get(event.wd)) is not None:
            if event.is_move_self:
                self.unwatch(folder)
            self._hint(folder, os.fsdecode(event.name))

    def on_watch_deleted(self, wd: Any) -> None:
        if (folder := self._folders.pop(wd, None)) is not None:
            self._descriptors.pop(folder, None)
            self._hint(folder, "")

    def on_queue_overflow(self) -> None:
        """Does nothing: no watch is recursive, so none needs repair."""

    def on_events_lost(self) -> None:
        self._lost()


def _require_known_interface(module: Any) -> None:
    """Raises AttributeError or TypeError if the private layer would not take our calls, or would make others."""
    inspect.signature(module.InotifyFD.add_callback).bind("self", "path", "mask", "callback", "id")
    inspect.signature(module.InotifyFD.remove_callbacks).bind("self", "callbacks")
    attrgetter("wd", "name", "is_move_self")(module.InotifyEvent(wd=1, mask=0, cookie=0, name=b""))
    theirs, ours = ({name for name in dir(kind) if name.startswith("on_")} for kind in (module.WatchCallback, Inotify))
    if theirs != ours:
        raise AttributeError(f"its callbacks differ in {', '.join(sorted(theirs ^ ours))}")
    for name in ours:
        expected = inspect.signature(getattr(module.WatchCallback, name)).parameters
        inspect.signature(getattr(Inotify, name)).bind(*expected)


class Observed(FileSystemEventHandler):
    """watchdog's own observer, as on macOS. Each folder costs a thread, so only so many are taken."""

    LIMIT = 44

    def __init__(self, hint: Hint) -> None:
        from watchdog.observers import Observer

        self._hint = hint
        self._watches: dict[str, Any] = {}
        self._folders: dict[str, set[str]] = {}  # those in each watched one
        self._observer = Observer()
        self._observer.start()

    def watch(self, folder: str) -> None:
        if len(self._watches) >= self.LIMIT:
            raise OSError(errno.EBUSY, "no more folders are watched")
        self._folders[folder] = _folders_in(folder)
        self._watches[folder] = self._observer.schedule(self, folder)

    def unwatch(self, folder: str) -> None:
        with contextlib.suppress(KeyError):
            self._observer.unschedule(self._watches.pop(folder))
        self._folders.pop(folder, None)

    def is_watching(self, folder: str) -> bool:
        return folder in self._watches

    def close(self) -> None:
        self._observer.stop()

    def on_any_event(self, event: FileSystemEvent) -> None:
        if event.event_type == "modified" and event.is_directory:
            # On macOS this is all that is said of a new or deleted folder, so the names are compared.
            if (folder := os.fsdecode(event.src_path)) in self._watches:
                before, self._folders[folder] = self._folders.get(folder, set()), _folders_in(folder)
                for name in before ^ self._folders[folder]:
                    self._hint(folder, name)
        elif event.event_type in ("created", "deleted", "moved", "modified"):
            for path in filter(None, (event.src_path, event.dest_path)):
                self._hint(*os.path.split(os.fsdecode(path)))


def _folders_in(folder: str) -> set[str]:
    return set(next(os.walk(folder), ("", (), ()))[1])
