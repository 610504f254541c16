"""Runs the user's agent once without a terminal, and reports the cause if it fails."""

import contextlib
import fcntl
import os
import re
import shutil
import signal
import subprocess
import threading
from collections.abc import Iterator

from stilltrue import homes
from stilltrue.audit import programs
from stilltrue.audit.programs import Reply
from stilltrue.errors import Failure
from stilltrue.masking import secrets
from stilltrue.system import program_files, templates
from stilltrue.text.terminal import gist

_CAUSES = {
    "is rate-limited, so try again later": r"(?i)\b429\b|rate.?limit|usage limit|quota|overloaded|credit balance",
    "is not logged in, so run it in a terminal": r"(?i)\b40[13]\b|log ?in|logged|sign.?in|\b(?:un)?auth|[ _]key\b",
}
_running: set[int] = set()
_stopped = threading.Event()


class OutOfTime(Failure):
    """The agent was terminated because it did not answer in time."""


class Session:
    def __init__(self, name: str, program: str, folder: str, root: str) -> None:
        self.name, self._folder = name, folder
        server = [templates.program(), "mcp", "--read", root]
        self._command = [program, *programs.PROGRAMS[name].arguments(folder, server)]

    def ask(self, prompt: str, seconds: float) -> Reply:
        """Returns the agent's reply. Raises Failure if the agent does not exit successfully."""
        if _stopped.is_set():
            raise Failure("stilltrue is stopping")
        # An agent attaches the file that an `@path` in its prompt names, and a note may name any.
        output, complaint, status = self._run(prompt.replace("@", "＠"), seconds)
        reply = programs.reply_of(self.name, output or complaint)
        if status == 0 and not reply.error:
            return reply._replace(text=reply.text.replace("＠", "@"))
        last = reply.error or "\n".join((complaint.strip() or output).strip().splitlines()[-3:])
        said = f": {gist(secrets.evident(secrets.from_code(last[:2000])), 300)}" if last else ""
        cause = next((cause for cause, pattern in _CAUSES.items() if re.search(pattern, last)), "")
        if status is None and not cause:
            raise OutOfTime(f"{self.name} gave no answer in {seconds:.0f} s, and was terminated{said}")
        raise Failure(f"{self.name} {cause or f'failed with status {status}'}{said}")

    def _run(self, prompt: str, seconds: float) -> tuple[str, str, int | None]:
        """Returns what it printed on each stream, and its status if it ended in time."""
        with subprocess.Popen(
            self._command,
            cwd=self._folder,
            env=os.environ | programs.ENVIRONMENT | {"PWD": self._folder},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as process:
            _running.add(process.pid)
            try:
                return (*process.communicate(prompt, seconds), process.returncode)
            except subprocess.TimeoutExpired as late:
                output, complaint = (os.fsdecode(data or b"") for data in (late.stdout, late.stderr))
                return output, complaint, None
            finally:
                _running.discard(process.pid)
                _kill(process.pid)


@contextlib.contextmanager
def opened(name: str, root: str) -> Iterator[Session]:
    """Opens a session. Agents record each folder that they run in, so all sessions share one and run one at a time."""
    if (program := shutil.which(name)) is None:
        raise Failure(f"{name} is not on PATH; install it, and for the daemon run `stilltrue service install` again")
    folder = program_files.private(homes.state("audit"))
    with open(os.path.join(folder, "lock"), "wb") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Failure("another unattended audit is running; wait for it to end") from None
        yield Session(name, os.path.abspath(program), folder, root)


def stop_all() -> None:
    _stopped.set()
    for pid in list(_running):
        _kill(pid)


def _kill(pid: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(pid, signal.SIGKILL)
