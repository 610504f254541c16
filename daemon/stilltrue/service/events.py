"""File system events from watchdog, as calls of `hint(folder, name)`. Reads raise none, or we would wake ourselves."""

import errno
import inspect
import os
import sys
import warnings
from collections.abc import Callable
from operator import attrgetter
from typing import Any, Protocol

from stilltrue.model import Problem
from stilltrue.service import presence

Hint = Callable[[str, str], None]


class Source(Protocol):
    def watch(self, folder: str) -> None:
        """Starts to watch a folder. Raises OSError on failure."""

    def unwatch(self, folder: str) -> None: ...

    def is_watching(self, folder: str) -> bool: ...

    def poll(self) -> None:
        """Looks at the folders that send no events. It is called at each sweep."""

    def close(self) -> None: ...


def source(hint: Hint, lost: Callable[[], None]) -> tuple[Source, Problem | None]:
    """Returns the best source of events that works here, and a problem if that is not the usual one."""
    if sys.platform != "linux":
        return _streams(hint), None
    try:
        return Inotify(hint, lost), None
    except (ImportError, AttributeError, TypeError) as error:
        message = f"this watchdog's inotify layer is not the one expected ({error}), so whole trees are watched"
        return _streams(hint), Problem("", message, "upgrade stilltrue")


def _streams(hint: Hint) -> Source:
    from stilltrue.service.streams import Streams

    return Streams(hint)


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

    def poll(self) -> None:
        """Does nothing: every folder has a watch of its own."""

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
