import os
import plistlib
import shlex
import socket
import subprocess
import sys
import tempfile

import pytest

from stilltrue.system import templates
from tests.support import PROGRAM, cli, inbox, put, tool, wait_for


@pytest.fixture(autouse=True)
def program(home, monkeypatch):
    path = home / "my 100% <tools> & co/stilltrue"
    path.parent.mkdir()
    path.symlink_to(PROGRAM)
    monkeypatch.setattr(templates, "program", lambda: str(path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "odd %h config"))
    return str(path)


def settings_of(unit, key):
    return [
        shlex.split(line.partition("=")[2].replace("%%", "%"))
        for line in unit.split("\n")
        if line.startswith(f"{key}=")
    ]


def test_systemd_accepts_the_unit(home):
    unit = put("stilltrue.service", cli("service", "print", "systemd").out)
    verified = subprocess.run(
        [tool("systemd-analyze"), "verify", "--user", "--man=no", unit],
        capture_output=True,
        text=True,
        env=os.environ | {"XDG_RUNTIME_DIR": str(home)},
    )
    assert verified.returncode == 0
    assert "stilltrue.service" not in verified.stderr


def test_the_units_own_command_and_environment_report_readiness(app, start, home, program):
    put("odd %h config/stilltrue/config.toml", '[discovery]\nexclude = ["skipped"]\n')
    app.commit({"src/auth.py": None})
    app.clone("code/skipped")
    unit = cli("service", "print", "systemd").out
    [command] = settings_of(unit, "ExecStart")
    assert command == [program, "daemon"]
    with tempfile.TemporaryDirectory() as short, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as readiness:
        readiness.bind(f"{short}/notify")
        readiness.settimeout(30)
        environment = dict(value.split("=", 1) for [value] in settings_of(unit, "Environment"))
        daemon = start(command, env=environment | {"HOME": str(home), "NOTIFY_SOCKET": f"{short}/notify"})
        assert readiness.recv(99) == b"READY=1"
        daemon.settle()
        assert [notice["workspace"] for notice in inbox()] == [str(app.path)]
        assert (daemon.stop(), readiness.recv(99)) == (0, b"STOPPING=1")


def test_the_property_list_parses_and_its_command_runs(app, start, home, program):
    agent = plistlib.loads(cli("service", "print", "launchd").out.encode())
    assert (agent["ProgramArguments"], agent["KeepAlive"]) == ([program, "daemon"], {"SuccessfulExit": False})
    start(agent["ProgramArguments"], env=agent["EnvironmentVariables"] | {"HOME": str(home)}).settle()
    app.commit({"src/auth.py": None})
    assert len(wait_for(inbox)) == 1


@pytest.mark.parametrize(
    ("platform", "manager", "verbs"),
    [
        ("linux", "systemctl", ["enable", "restart", "disable"]),
        ("darwin", "launchctl", ["enable", "bootstrap", "bootout"]),
    ],
)
def test_install_and_uninstall_talk_to_the_manager(home, monkeypatch, platform, manager, verbs):
    """A stand-in takes the manager's place: a test may not touch the real one."""
    put(f"bin/{manager}", '#!/bin/sh\necho "$@" >> "$HOME/calls"\ntest ! -e "$HOME/absent"\n').chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")
    monkeypatch.setattr(sys, "platform", platform)
    assert cli("service", "install").status == 0
    [definition] = [*home.rglob("*.service"), *home.rglob("*.plist")]
    cli("service", "uninstall")
    assert not definition.exists()
    assert set(verbs) <= set((home / "calls").read_text().split())
    put("absent", "")
    refused = cli("service", "install")
    assert (refused.status, definition.exists()) == (2, False)
    assert "`stilltrue daemon` in the foreground" in refused.err
    assert "`stilltrue daemon` in the foreground" in cli("setup", "--yes").out


@pytest.mark.parametrize(("known", "folder"), [("", ".config"), ("XDG_CONFIG_HOME=$HOME/theirs", "theirs")])
def test_the_unit_goes_where_the_manager_looks_and_not_where_the_shell_points(home, monkeypatch, known, folder):
    put("bin/systemctl", f'#!/bin/sh\necho "{known}"\n').chmod(0o755)
    put("odd %h config/systemd/user/stilltrue.service", "from an earlier version")
    monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")
    monkeypatch.setattr(sys, "platform", "linux")
    cli("service", "install")
    assert list(home.rglob("*.service")) == [home / folder / "systemd/user/stilltrue.service"]
