"""Questions to the work tree, and their answers as facts that a later check can test without judging anything."""

import os
import stat
from collections.abc import Callable
from typing import Literal

from stilltrue import places, textfile
from stilltrue.errors import Unreadable

Question = Literal["present", "exists", "folder", "digest"]

_LITTER = frozenset(("__pycache__", ".DS_Store", "node_modules", ".pytest_cache", ".mypy_cache"))


def is_present(root: str, path: str) -> bool:
    """A folder that a move left behind, with nothing but caches in it, does not count."""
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
    """None for a file that cannot be read, or that a link leads to outside the workspace."""
    try:
        real = os.path.realpath(os.path.join(root, path), strict=True)
        return textfile.read_bytes(real) if places.inside(real, root) else None
    except (Unreadable, OSError, ValueError):
        return None


def digest(data: bytes | None) -> str:
    return "" if data is None else textfile.digest(data)


_ANSWERS: dict[str, Callable[[str, str], object]] = {
    "present": is_present,
    "exists": lambda root, path: os.path.lexists(os.path.join(root, path)),
    "folder": lambda root, path: os.path.isdir(os.path.join(root, path)),
    "digest": lambda root, path: digest(read_within(root, path)),
}


def fact(question: Question, path: str, answer: object) -> str:
    return f"{question} {answer} {path}"


def still_holds(root: str, stated: str) -> bool:
    question, answer, path = stated.split(" ", 2)
    return str(_ANSWERS[question](root, path)) == answer
