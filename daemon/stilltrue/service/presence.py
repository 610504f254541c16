"""One daemon a user, and what it tells other processes about itself."""

import contextlib
import fcntl
import json
import os
import socket
import time
from collections.abc import Iterator
from functools import cache
from typing import Any

from stilltrue import homes
from stilltrue.errors import Failure
from stilltrue.service import version
from stilltrue.system import program_files


@contextlib.contextmanager
def sole_instance() -> Iterator[None]:
    """Holds the lock that keeps a second daemon out. The kernel drops it however the process ends."""
    program_files.private(homes.state())
    with open(os.open(homes.state("daemon.lock"), os.O_CREAT | os.O_WRONLY, 0o600), "wb") as lock:
        deadline = time.monotonic() + 0.3  # `status` holds the lock for an instant when it looks
        while not _take(lock.fileno(), fcntl.LOCK_EX):
            if time.monotonic() > deadline:
                raise Failure(f"the daemon is already running (pid {(report() or {}).get('pid', 'unknown')})")
            time.sleep(0.02)
        publish(pending=1)
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                os.unlink(homes.state("daemon.json"))


def publish(**facts: object) -> None:
    with contextlib.suppress(OSError):
        program_files.save(homes.state("daemon.json"), json.dumps({"pid": os.getpid(), "program": _program(), **facts}))


@cache
def _program() -> str:
    return version.digest()


def is_other_version(daemon: dict[str, Any]) -> bool:
    """Returns True if the daemon that published this runs other code than this process. Early releases did not say."""
    return "pid" in daemon and daemon.get("program") != _program()


def report() -> dict[str, Any] | None:
    """Returns what the running daemon last published, or None if none is running."""
    try:
        with open(homes.state("daemon.lock"), "rb") as lock:
            if _take(lock.fileno(), fcntl.LOCK_SH):
                return None
        return dict(json.loads(program_files.read(homes.state("daemon.json"))))
    except OSError:
        return None
    except ValueError:
        return {"pending": 1}


def tell_service_manager(state: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.sendto(state.encode(), "\0" + address[1:] if address[0] == "@" else address)


def _take(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def watch_limit() -> int | None:
    """Returns how many inotify watches all of the user's programs may have. A container can set a lower limit."""
    names = ("fs/inotify/max_user_watches", "user/max_inotify_watches")
    texts = (program_files.read(f"/proc/sys/{name}").strip() for name in names)
    return min((int(text) for text in texts if text.isdecimal()), default=None)
