"""The templates in `hooks/`, `systemd/` and `launchd/`, from a wheel and from a checkout alike."""

import os
import re
import sys

from stilltrue.errors import Failure

_PACKAGE = os.path.dirname(os.path.dirname(__file__))


def render(name: str, **values: str) -> str:
    packaged = os.path.join(_PACKAGE, "_templates", name)
    with open(
        packaged if os.path.exists(packaged) else os.path.join(_PACKAGE, "../..", name), encoding="utf-8"
    ) as file:
        return re.sub(r"@([A-Z]+)@", lambda found: values[found[1].lower()], file.read())


def program() -> str:
    """Returns the installed command, by the absolute path that it was started with."""
    import sysconfig

    for path in (os.path.abspath(sys.argv[0]), os.path.join(sysconfig.get_path("scripts"), "stilltrue")):
        if os.path.basename(path) == "stilltrue" and os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    raise Failure("the stilltrue command was not found; install the package with pipx or uv")
