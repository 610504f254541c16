"""Absolute paths as text: from the home folder, within one another, and shortened for showing."""

import os


def home(*parts: str) -> str:
    return os.path.join(os.path.expanduser("~"), *parts)


def expand(path: str) -> str:
    """Returns a path from a setting as an absolute one. `~` and relative paths start at the home folder."""
    return os.path.normpath(home(os.path.expanduser(path)))


def inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def short(path: str) -> str:
    return "~" + path[len(home()) :] if inside(path, home()) and home() != "/" else path


def for_a_shell(path: str) -> str:
    import shlex

    return "~/" + shlex.quote(own[2:]) if (own := short(path)).startswith("~/") else shlex.quote(path)
