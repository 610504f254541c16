"""The ways to put a notice in front of the user. Each raises Failure if it could not."""

import contextlib
import html
import json
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

from stilltrue.errors import Failure, cause
from stilltrue.model import Notice
from stilltrue.system import clock, pathnames

PATIENCE = 10
_running: set[int] = set()


def as_json(notice: Notice) -> dict[str, Any]:
    same = {name: getattr(notice, name) for name in ("id", "kind", "workspace", "text", "commit")}
    return {**same, "created_at": clock.iso(notice.created_at)}


def desktop(notice: Notice) -> None:
    title, _, body = notice.text.partition("\n")
    if sys.platform == "darwin":
        notification_centre(title, body)
    else:
        _freedesktop(title, body)


def notification_centre(title: str, body: str) -> None:
    script = (
        "on run argv",
        'display notification (item 2 of argv) with title "stilltrue" subtitle (item 1 of argv)',
        "end run",
    )
    _run(["osascript", *(part for line in script for part in ("-e", line)), "--", title, body], b"")


def command(arguments: Sequence[str], notice: Notice, parts: Sequence[Notice]) -> None:
    """Runs the user's notify command. `parts` are the notices that this one stands for."""
    message = {"version": 1, **as_json(notice), "notices": list(map(as_json, parts))}
    _run([os.path.expanduser(arguments[0]), *arguments[1:]], json.dumps(message).encode() + b"\n")


def stop_all() -> None:
    for pid in list(_running):
        _kill(pid)


def _kill(pid: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(pid, signal.SIGKILL)


def _run(arguments: list[str], message: bytes) -> None:
    try:
        process = subprocess.Popen(
            arguments,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=pathnames.home(),
            start_new_session=True,
        )
    except OSError as error:
        raise Failure(cause(error)) from error
    with process:
        _running.add(process.pid)
        try:
            process.communicate(message, timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            _kill(process.pid)
            raise Failure(f"{arguments[0]} hung for {PATIENCE} s and was stopped") from None
        finally:
            _running.discard(process.pid)
    if process.returncode:
        raise Failure(f"{arguments[0]} exited with {process.returncode}")


def _freedesktop(title: str, body: str) -> None:
    from jeepney import DBusAddress, new_method_call
    from jeepney.io.blocking import open_dbus_connection
    from jeepney.wrappers import DBusErrorResponse, unwrap_msg

    runtime = os.environ.get("XDG_RUNTIME_DIR")
    bus = os.environ.get("DBUS_SESSION_BUS_ADDRESS") or (runtime and f"unix:path={runtime}/bus")
    if not bus:
        raise Failure("there is no desktop session (no D-Bus session bus)")
    service = DBusAddress(
        "/org/freedesktop/Notifications", "org.freedesktop.Notifications", "org.freedesktop.Notifications"
    )
    try:
        with open_dbus_connection(bus) as connection:

            def call(*message: Any) -> Any:
                return unwrap_msg(connection.send_and_get_reply(new_method_call(service, *message), timeout=PATIENCE))

            # The title is never read as markup, and the body only by a server that says so.
            body = html.escape(body, quote=False) if "body-markup" in call("GetCapabilities")[0] else body
            call("Notify", "susssasa{sv}i", ("stilltrue", 0, "dialog-warning", title, body, [], {}, -1))
    except (OSError, DBusErrorResponse, ValueError, RuntimeError) as error:
        raise Failure(f"the notification service rejected it ({cause(error)})") from error
