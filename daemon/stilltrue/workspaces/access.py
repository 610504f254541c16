"""Folders that this process may not read, and those that macOS asks the user about."""

import os
import sys

from stilltrue.model import Problem
from stilltrue.system import pathnames, spelling

_GUARDED = ("Desktop", "Documents", "Downloads", "Library/Mobile Documents", "Library/CloudStorage", "/Volumes")


def is_guarded(path: str) -> bool:
    """Returns True if a service that looks there has macOS show a prompt, or is refused. It does not look."""
    folders = (spelling.folded(pathnames.home(name)) for name in _GUARDED)
    return sys.platform == "darwin" and any(pathnames.inside(spelling.folded(path), folder) for folder in folders)


def denial(folder: str) -> Problem | None:
    """Returns a problem if a folder may not be read. The usual tests cannot tell such a folder from a missing one."""
    try:
        os.scandir(folder).close()
    except PermissionError:
        if sys.platform != "darwin":
            return Problem(folder, "permission to read it is denied", "check its permissions, or those of its parents")
        program = os.path.realpath(sys.executable)
        remedy = f"in System Settings > Privacy & Security, allow {program} under Files & Folders or Full Disk Access"
        return Problem(folder, "permission to read it is denied", f"{remedy}, then run `stilltrue service start`")
    except OSError:
        pass
    return None
