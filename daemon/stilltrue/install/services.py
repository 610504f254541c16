"""The only code that talks to the service manager: systemd's user instance, or launchd."""

import contextlib
import html
import os
import re
import shutil
import subprocess
import sys
import time
from abc import ABC, abstractmethod

from stilltrue import config, homes
from stilltrue.errors import Failure
from stilltrue.system import pathnames, program_files, templates


def environment() -> dict[str, str]:
    """Returns the variables that the service must carry, since it gets no shell profile."""
    agent = config.load().audit_agent
    programs = ("git", agent, "node") if agent else ("git",)  # an agent may be a script for Node
    folders = [os.path.dirname(os.path.abspath(found)) for found in map(shutil.which, programs) if found]
    folders += (
        os.path.dirname(templates.program()),
        pathnames.home(".local", "bin"),
        "/usr/local/bin",
        "/usr/bin",
        "/bin",
    )
    own = {
        "XDG_CONFIG_HOME": homes.config_home().rstrip("/"),
        "XDG_DATA_HOME": os.path.dirname(homes.data()),
        "XDG_STATE_HOME": os.path.dirname(homes.state()),
    }
    inherited = {name: os.environ[name] for name in homes.VARIABLES if os.environ.get(name)}
    return {"PATH": ":".join(dict.fromkeys(folders)), **inherited, **own}


class ServiceManager(ABC):
    name: str
    path: str
    former_path = ""  # where an earlier version put the definition

    @abstractmethod
    def definition(self) -> str: ...

    @abstractmethod
    def is_available(self) -> bool: ...

    @abstractmethod
    def start(self) -> None:
        """Starts or restarts the service, and enables it at login."""

    @abstractmethod
    def stop(self) -> None: ...

    def forget(self) -> None:
        self.stop()

    def is_installed(self) -> bool:
        return os.path.exists(self.path)

    def require(self) -> None:
        if not self.is_available():
            raise Failure(
                f"no service manager is available ({self.name} is missing, as in a container or WSL); run "
                "`stilltrue daemon` in the foreground instead"
            )

    def install(self) -> None:
        self.require()
        self._remove()
        program_files.save(self.path, self.definition())
        os.chmod(self.path, 0o644)
        self.start()

    def uninstall(self) -> None:
        if self.is_installed() or os.path.exists(self.former_path):
            with contextlib.suppress(Failure):  # it was not loaded
                self.forget()
            self._remove(self.path)

    def _remove(self, *paths: str) -> None:
        former = [self.former_path] if os.path.realpath(self.former_path) != os.path.realpath(self.path) else []
        for path in filter(os.path.isfile, (*former, *paths)):
            os.unlink(path)


class Systemd(ServiceManager):
    name = "systemd"
    _UNIT = "stilltrue.service"

    def __init__(self) -> None:
        # The manager does not see a variable that only the shell has set.
        own = re.search(r"(?m)^XDG_CONFIG_HOME=(?:\$')?(/.*?)'?$", _output("systemctl", "--user", "show-environment"))
        self.path = os.path.join(own[1] if own else pathnames.home(".config"), "systemd", "user", self._UNIT)
        self.former_path = homes.config_home("systemd", "user", self._UNIT)

    def definition(self) -> str:
        def quoted(text: str) -> str:
            return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%").replace("\n", "\\n") + '"'

        program = quoted(templates.program())
        if any(char in templates.program() for char in "\"'\\"):  # systemd refuses these in a program's own path
            program = f"/usr/bin/env {program.replace('$', '$$')}"
        lines = (f"Environment={quoted(f'{name}={value}')}" for name, value in environment().items())
        return templates.render(f"systemd/{self._UNIT}", program=program, environment="\n".join(lines))

    def is_available(self) -> bool:
        return _answers("systemctl", "--user", "show-environment")

    def start(self) -> None:
        _call("systemctl", "--user", "daemon-reload")
        _call("systemctl", "--user", "enable", self._UNIT)
        _call("systemctl", "--user", "restart", self._UNIT)

    def stop(self) -> None:
        _call("systemctl", "--user", "stop", self._UNIT)

    def forget(self) -> None:
        _call("systemctl", "--user", "disable", "--now", self._UNIT)


class Launchd(ServiceManager):
    name = "launchd"
    _LABEL = "dev.stilltrue.daemon"

    def __init__(self) -> None:
        self.path = pathnames.home("Library", "LaunchAgents", f"{self._LABEL}.plist")
        self._domain = f"gui/{os.getuid()}"

    def definition(self) -> str:
        rows = (
            f"    <key>{name}</key>\n    <string>{html.escape(value)}</string>" for name, value in environment().items()
        )
        return templates.render(
            f"launchd/{self._LABEL}.plist", program=html.escape(templates.program()), environment="\n".join(rows)
        )

    def is_available(self) -> bool:
        return _answers("launchctl", "print", self._domain)

    def start(self) -> None:
        with contextlib.suppress(Failure):
            self.stop()
        _call("launchctl", "enable", f"{self._domain}/{self._LABEL}")  # launchd remembers a label that was disabled
        # `bootout` returns before the old process has gone, and until then `bootstrap` fails.
        for _ in range(20):
            if _answers("launchctl", "bootstrap", self._domain, self.path):
                return
            time.sleep(0.25)
        _call("launchctl", "bootstrap", self._domain, self.path)

    def stop(self) -> None:
        _call("launchctl", "bootout", f"{self._domain}/{self._LABEL}")


def manager(name: str | None = None) -> ServiceManager:
    return Launchd() if (name or ("launchd" if sys.platform == "darwin" else "systemd")) == "launchd" else Systemd()


def _call(*command: str) -> str:
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=60, check=False, stdin=subprocess.DEVNULL
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(f"`{' '.join(command)}` could not be run: {error}") from None
    if done.returncode:
        raise Failure(f"`{' '.join(command)}` failed: {' '.join(done.stderr.split()) or f'status {done.returncode}'}")
    return done.stdout


def _output(*command: str) -> str:
    with contextlib.suppress(Failure):
        return _call(*command)
    return ""


def _answers(*command: str) -> bool:
    try:
        _call(*command)
    except Failure:
        return False
    return True
