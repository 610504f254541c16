"""Runs git so that a repository cannot make it run, fetch or lock anything."""

import contextlib
import os
import shutil
import signal
import subprocess
import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

from stilltrue.errors import GitFailure, GitUnavailable

_OPTIONS = (
    *("--no-pager", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-c", "log.follow=false"),
    *("-c", "diff.orderFile=/dev/null", "-c", "submodule.recurse=false", "-c", "color.ui=never"),
    *("-c", "grep.lineNumber=false", "-c", "grep.column=false", "-c", "log.mailmap=false"),
)
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    # A partial clone would fetch missing objects by whatever transport it names.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
}
# Git reads the whole index even to compare two commits, so where it is not the subject, git is given none.
_NO_INDEX = {"GIT_INDEX_FILE": "/stilltrue-gives-git-no-index"}
_ABOUT_THE_INDEX = ("ls-files", "diff-index")
_KEPT = ("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_SSH", "GIT_CONFIG_", "GIT_EXEC_PATH", "GIT_PYTHON_", "GIT_TEST_")

_running: set["subprocess.Popen[bytes]"] = set()
_stopped = threading.Event()
_loading = threading.Lock()


def run(root: str, *arguments: str, stdin: bytes | None = None, ok: Sequence[int] = (0,)) -> bytes:
    with _loading:
        runner = _runner()
    if _stopped.is_set():
        raise GitUnavailable("stilltrue is stopping")
    index = {} if arguments[0] in _ABOUT_THE_INDEX else _NO_INDEX
    handle = runner.execute(
        ["git", "-C", root, *_OPTIONS, *arguments],
        as_process=True,
        istream=None if stdin is None else subprocess.PIPE,
        # The ceiling keeps a damaged `.git` from being answered for by a repository further up.
        env={**_ENVIRONMENT, **index, "GIT_CEILING_DIRECTORIES": os.path.dirname(root)},
        start_new_session=True,
    )
    process = handle.proc
    _running.add(process)
    try:
        output, complaint = process.communicate(stdin, timeout=_timeout())
    except subprocess.TimeoutExpired:
        raise GitUnavailable(f"git {arguments[0]} did not answer within {_timeout():g} s") from None
    finally:
        _kill(process)
        process.wait()
        _running.discard(process)
    if process.returncode < 0:
        raise GitUnavailable(f"git {arguments[0]} was stopped by signal {-process.returncode}")
    if process.returncode not in ok:
        raise GitFailure(_explain(root, complaint.decode(errors="replace")))
    return bytes(output)


def stop_all() -> None:
    """End every git that this process started, and start no more."""
    _stopped.set()
    for process in list(_running):
        _kill(process)


def _kill(process: "subprocess.Popen[bytes]") -> None:
    if process.returncode is None:
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)


def _timeout() -> float:
    try:
        return float(os.environ.get("STILLTRUE_GIT_TIMEOUT", ""))
    except ValueError:
        return 120


@cache
def _runner() -> Any:
    # A hook inherits GIT_DIR and GIT_INDEX_FILE, which would point every command at the hook's repository.
    for name in [name for name in os.environ if name.startswith("GIT_") and not name.startswith(_KEPT)]:
        del os.environ[name]
    if shutil.which("git") is None:
        raise GitUnavailable("git was not found on PATH; install it")
    try:
        from git.cmd import Git  # late: it costs a tenth of a second, and an unchanged workspace needs no git
    except ImportError as error:
        raise GitUnavailable("git is on PATH but does not run") from error
    return Git("/")


def _explain(root: str, complaint: str) -> str:
    if "dubious ownership" in complaint or "unsafe repository" in complaint:
        return f"{root} belongs to another user, so git refuses to read it; if you trust it, add it to safe.directory"
    lines = complaint.strip().splitlines() or ["no reason given"]
    fatal = next((line for line in lines if line.startswith("fatal: ")), lines[0])
    return f"git failed: {fatal.removeprefix('fatal: ')}"
