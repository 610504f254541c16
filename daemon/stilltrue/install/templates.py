"""The templates in `hooks/`, `systemd/` and `launchd/`, from a wheel and from a checkout alike."""

import os
import re
import sys
import sysconfig
from pathlib import Path

from stilltrue.errors import Failure

_PACKAGE = Path(__file__).parent.parent


def render(name: str, **values: str) -> str:
    packaged = _PACKAGE / "_templates" / name
    text = (packaged if packaged.exists() else _PACKAGE.parent.parent / name).read_text(encoding="utf-8")
    return re.sub(r"@([A-Z]+)@", lambda found: values[found[1].lower()], text)


def program() -> str:
    """Returns the installed command, by the absolute path that it was started with."""
    for path in (os.path.abspath(sys.argv[0]), os.path.join(sysconfig.get_path("scripts"), "stilltrue")):
        if os.path.basename(path) == "stilltrue" and os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    raise Failure("the stilltrue command was not found; install the package with pipx or uv")
