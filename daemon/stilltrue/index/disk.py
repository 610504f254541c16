"""Queries about the work tree. Each answer is recorded as a fact that a later check can test cheaply."""

import os
import stat
from collections.abc import Callable
from typing import Literal

from stilltrue.errors import Unreadable
from stilltrue.git import layout
from stilltrue.system import digests, pathnames
from stilltrue.text import textfile

Question = Literal["present", "folder", "digest", "outside", "refs"]

NEVER_HOLDS = "present never ."  # stands for whatever cannot be tested

_LITTER = frozenset(("__pycache__", ".DS_Store", "node_modules", ".pytest_cache", ".mypy_cache"))


def is_present(root: str, path: str) -> bool:
    """Returns True if the path exists, unless it is a folder with nothing but caches in it, as a move leaves behind."""
    full = os.path.join(root, path)
    try:
        if not stat.S_ISDIR(os.lstat(full).st_mode):
            return True
    except (OSError, ValueError):
        return False
    try:
        with os.scandir(full) as entries:
            return any(entry.name not in _LITTER and is_present(full, entry.name) for entry in entries)
    except (OSError, RecursionError):
        return True


def read_within(root: str, path: str) -> bytes | None:
    """Returns a file's bytes, or None if it cannot be read or a link leads it out of the workspace."""
    try:
        real = os.path.realpath(os.path.join(root, path), strict=True)
        return textfile.read_bytes(real) if pathnames.inside(real, root) else None
    except (Unreadable, OSError, ValueError):
        return None


def digest(data: bytes | None) -> str:
    return "" if data is None else digests.digest(data)


def outside_digest(path: str) -> str:
    """Returns the digest of a file that git reads on our behalf, wherever it is."""
    return digest(read_within("/", path))


_ANSWERS: dict[str, Callable[[str, str], object]] = {
    "present": is_present,
    "folder": lambda root, path: os.path.isdir(os.path.join(root, path)),
    "digest": lambda root, path: digest(read_within(root, path)),
    "outside": lambda _, path: outside_digest(path),
    "refs": lambda root, _: (repository := layout.of(root)) and repository.state_of_refs(),
}


def fact(question: Question, path: str, answer: object) -> str:
    return f"{question} {answer} {path}"


def made_absolute(root: str, stated: str) -> str:
    """Returns the same fact in a form that can be tested from any workspace."""
    question, answer, path = stated.split(" ", 2)
    return f"{'outside' if question == 'digest' else question} {answer} {os.path.join(root, path)}"


def still_holds(root: str, stated: str) -> bool:
    question, answer, path = stated.split(" ", 2)
    return str(_ANSWERS[question](root, path)) == answer


def stat_of(root: str, stated: str, read_at: float | None = None) -> str:
    """Returns a value that stays the same for as long as a fact about a file's content holds, if there is one."""
    question, _, path = stated.split(" ", 2)
    return digests.settled_stat(os.path.join(root, path), read_at) if question == "digest" else ""
