"""The list by which the git hook tells, without starting Python, whether a commit may have broken a memory.

Its first line is the commit at which it was made. Each other line is a path, a tab, and one of these:

    a word      the file loses a line with that word, and gains none in its place that has the word in the same setting
    nothing     the file changes at all
    -N          the file gets more than N lines shorter
    +           a file is added in this folder
    >           a file or a folder is added right in this folder, which is `.` for the root
    words       with no path: a commit's message has them
    *           with no path: any commit, since a memory file could not be read
"""

import contextlib
import os
import re
from collections.abc import Iterable

from stilltrue import homes
from stilltrue.system import program_files, templates

ALWAYS = ("", "*")


def shared_script() -> str:
    return homes.data("hooks", "stilltrue.sh")


def is_wanted() -> bool:
    """Returns True if git hooks have been installed anywhere."""
    return os.path.exists(shared_script())


def exists(root: str) -> bool:
    return os.path.exists(_path(root))


def write(root: str, head: str, entries: Iterable[tuple[str, str]]) -> None:
    """Writes the watch list. A failure is harmless: the hook then starts Python for every commit."""
    lines = (f"{path}\t{word if word.isprintable() else ''}\n" for path, word in entries if path.isprintable())
    with contextlib.suppress(OSError):
        program_files.save(_path(root), f"{head}\n{''.join(lines)}")
        _renew_script()


def advance(root: str, head: str) -> None:
    """Keeps the old entries for a new commit that could not be checked, so that the next one is not held up too."""
    rows = (line.partition("\t") for line in program_files.read(_path(root)).split("\n")[1:-1])
    write(root, head, ((path, word) for path, _, word in rows))


def remove(root: str) -> None:
    with contextlib.suppress(OSError):
        os.unlink(_path(root))
        folder = os.path.dirname(_path(root))
        while folder != homes.state("watched"):
            os.rmdir(folder)  # until one is not empty
            folder = os.path.dirname(folder)


def _path(root: str) -> str:
    return homes.state(f"watched{root}", ".list")


def _renew_script() -> None:
    """Replaces the script that an earlier version installed. It keeps the program and the folder that it names."""
    old = program_files.read(shared_script())
    if found := re.search(r"(?ms)^program=(.*?)\nstate=(.*?)\n\[ -x", old):
        new = templates.render("hooks/stilltrue.sh", program=found[1], state=found[2])
        if new != old:
            program_files.save(shared_script(), new)
