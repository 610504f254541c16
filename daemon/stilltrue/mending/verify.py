"""Runs the commands that a memory gives for checking itself."""

import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stilltrue.errors import Failure
from stilltrue.ledger import Ledger
from stilltrue.model import Memory, Workspace
from stilltrue.notes import claims
from stilltrue.notes.terms import runnable
from stilltrue.system import program_files
from stilltrue.text import textfile

_STDERR = 2  # standard output is kept for our own JSON


class Failed(NamedTuple):
    command: str
    status: int


def scripts(ledger: Ledger, workspace: Workspace, memory: Memory) -> list[list[str]]:
    """Returns the commands of each script. The file is read, because the headings above a memory count too."""
    stored = next(file for file in ledger.checks.files(workspace) if file.name == memory.file)
    parsed = claims.parse(stored.file, textfile.read(stored.path)).claims
    claim = next((claim for claim in parsed if (claim.line, claim.text) == (memory.line, memory.text)), None)
    if claim is None:
        raise Failure(f"{stored.path} has changed since it was checked; run the command again")
    return [commands for lines in runnable.scripts(claim) if (commands := list(_whole_commands(lines)))]


def run(commands: Sequence[str], folder: str) -> Failed | None:
    """Runs the commands in one shell with the caller's environment, and stops at the first that fails."""
    with tempfile.TemporaryDirectory(prefix="stilltrue-") as scratch:
        progress = os.path.join(scratch, "progress")
        steps = (
            f"echo {at} >|{shlex.quote(progress)}\n{{ {command}\n}} || exit\n" for at, command in enumerate(commands)
        )
        done = subprocess.run([_shell(), "-c", "".join(steps)], cwd=folder or None, stdout=_STDERR, check=False)
        return Failed(commands[int(program_files.read(progress) or 0)], done.returncode) if done.returncode else None


def _whole_commands(lines: Sequence[str]) -> Iterator[str]:
    """Joins the lines of a loop, a here-document or a continued command. An unfinished one at the end is dropped."""
    pending: list[str] = []
    for line in lines:
        command = "\n".join(pending := [*pending, line])
        parsed = subprocess.run(
            [_shell(), "-n"], input=os.fsencode(f"{{ {command}\n}}\n"), capture_output=True, check=False
        )
        if not (parsed.returncode or line.endswith("\\")):
            yield command
            pending = []


def _shell() -> str:
    """Notes are nearly always written for bash, whatever the user's own shell is."""
    return shutil.which("bash") or "/bin/sh"
