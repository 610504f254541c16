"""Events on macOS, where a stream reports a whole tree for the price of one folder.

So a few streams, such as one for `~/code`, cover all the folders that are wanted, and their events are filtered.
Folders that every program writes below, such as the home folder, get no stream, and are listed at each sweep.
"""

import contextlib
import errno
import os
from collections.abc import Callable
from typing import Any

from watchdog.events import (
    DirCreatedEvent,
    DirDeletedEvent,
    DirMovedEvent,
    FileCreatedEvent,
    FileDeletedEvent,
    FileModifiedEvent,
    FileMovedEvent,
    FileSystemEvent,
    FileSystemEventHandler,
)

from stilltrue.git import layout
from stilltrue.system import pathnames, spelling

MAX_STREAMS = 64  # each costs a thread
_CROWDED = (".cache", ".config", ".local/share", ".local/state", "Desktop", "Documents", "Downloads")
_CROWDED_TREES = ("Library",)
_CHANGES: list[type[FileSystemEvent]] = [
    *(DirCreatedEvent, DirDeletedEvent, DirMovedEvent),
    *(FileCreatedEvent, FileDeletedEvent, FileModifiedEvent, FileMovedEvent),
]


class Streams(FileSystemEventHandler):
    """An event source built on watchdog's public observer."""

    def __init__(self, hint: Callable[[str, str], None]) -> None:
        from watchdog.observers import Observer

        self._hint, self._home = hint, spelling.real(pathnames.home())
        self._watches: dict[str, Any] = {}  # by the top of each stream
        self._covered: dict[str, set[str]] = {}  # the folders that each stream is kept for
        self._tops: dict[str, str] = {}  # by folder
        self._spellings: dict[str, set[str]] = {}  # events spell a folder as the disk does, and git may not
        self._listed: dict[str, dict[str, tuple[int, ...]]] = {}
        self._ended: set[str] = set()  # a stream ends when its top is moved or deleted
        self._observer = Observer()
        self._observer.start()

    def watch(self, folder: str) -> None:
        if self._is_crowded(folder):
            self._listed[folder] = _listing(folder)
            return
        for ended in list(self._ended):
            self._end(ended)
        top = next((top for top in self._watches if pathnames.inside(folder, top)), None) or self._top_for(folder)
        if top not in self._watches:
            if len(self._watches) >= MAX_STREAMS:
                raise OSError(errno.EBUSY, "no more folders are watched")
            self._watches[top] = self._observer.schedule(self, top, recursive=True, event_filter=_CHANGES)
        self._tops[folder] = top
        self._covered.setdefault(top, set()).add(folder)
        self._spellings.setdefault(spelling.folded(folder), set()).add(folder)

    def unwatch(self, folder: str) -> None:
        self._listed.pop(folder, None)
        if top := self._tops.get(folder):
            self._drop(folder)
            if not self._covered[top]:
                self._end(top)

    def is_watching(self, folder: str) -> bool:
        return folder in self._listed or (folder in self._tops and self._tops[folder] not in self._ended)

    def poll(self) -> None:
        for folder, before in list(self._listed.items()):
            if (now := _listing(folder)) != before and folder in self._listed:
                self._listed[folder] = now
                for name in {name for name, _ in before.items() ^ now.items()}:
                    self._hint(folder, name)

    def close(self) -> None:
        self._observer.stop()

    def on_any_event(self, event: FileSystemEvent) -> None:
        for path in map(os.fsdecode, filter(None, (event.src_path, event.dest_path))):
            parent, name = os.path.split(path)
            for folder in list(self._spellings.get(spelling.folded(parent), ())):
                self._hint(folder, name)
            if event.is_directory and event.event_type != "created":  # nothing is said of what lay in it
                self._ended.update(top for top in list(self._watches) if pathnames.inside(top, path))
                self._hint_within(path)

    def _hint_within(self, path: str) -> None:
        """Sends hints for the watched folders below a removed one.

        Unwatched folders, such as build output, are skipped.
        """
        if path in self._watches or spelling.folded(path) in self._spellings:
            for folder in [folder for folder in list(self._tops) if pathnames.inside(folder, path)]:
                self._hint(folder, "")

    def _is_crowded(self, folder: str) -> bool:
        return any(pathnames.inside(f"{self._home}/{name}", folder) for name in (*_CROWDED, *_CROWDED_TREES))

    def _top_for(self, folder: str) -> str:
        """Returns the highest folder above this one that holds only the user's own work, or one program's files."""
        own = pathnames.inside(folder, self._home)
        if not own or any(pathnames.inside(folder, f"{self._home}/{name}") for name in _CROWDED_TREES):
            root = layout.find_root(folder)
            return root if root and not self._is_crowded(root) else folder
        while not self._is_crowded(parent := os.path.dirname(folder)):
            folder = parent
        return folder

    def _drop(self, folder: str) -> None:
        self._covered[self._tops.pop(folder)].discard(folder)
        self._spellings[key := spelling.folded(folder)].discard(folder)
        if not self._spellings[key]:
            del self._spellings[key]

    def _end(self, top: str) -> None:
        for folder in list(self._covered.get(top, ())):
            self._drop(folder)
        self._covered.pop(top, None)
        self._ended.discard(top)
        with contextlib.suppress(KeyError):
            self._observer.unschedule(self._watches.pop(top))


def _listing(folder: str) -> dict[str, tuple[int, ...]]:
    """Returns what tells each entry from a later one. A folder that macOS guards is not looked into."""
    found = {}
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with contextlib.suppress(OSError):
                about = entry.stat(follow_symlinks=False) if entry.is_file(follow_symlinks=False) else None
                found[entry.name] = (entry.inode(), *((about.st_mtime_ns, about.st_size) if about else ()))
    return found
