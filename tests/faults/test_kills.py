"""`kill -9` at seeded moments. Afterwards every file is whole, and doing it again loses and doubles nothing."""

import random
import signal
import subprocess
import sys
import time
from datetime import date

import pytest

from tests.support import AUTH, SOAK, Repo, cli, entry, inbox, put, wait_for

LOG = ".workbuddy/self-improve/LEARNINGS.md"
# Random delays would mostly land in start-up, so the command kills itself just before its Nth change to the disk.
DYING = """
import os, sys
from stilltrue.__main__ import main
left = int(sys.argv.pop(1))
def count(event, arguments):
    global left
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event in ("os.rename", "os.remove", "os.utime"):
        left -= 1
        if left < 0:
            os.kill(os.getpid(), 9)
sys.addaudithook(count)
main()
"""
COMMANDS = [
    ("fix", "--yes"),
    ("stamp",),
    ("promote", "--all", "--yes"),
    ("review", "monthly", "--apply"),
    ("init", "--force"),
    ("undo",),
    ("memory", "clear"),
    ("agents", "install", "claude"),
]


def users_files(home):
    folders = (home / "code", home / ".workbuddy", home / ".claude")
    return {
        path: path.read_bytes()
        for folder in folders
        for path in folder.rglob("*")
        if path.is_file() and ".git" not in path.parts
    }


@pytest.mark.parametrize("seed", range(225 if SOAK else 2))
@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_a_writing_command_is_killed(home, command, seed):
    put(".claude/settings.json", "{}")
    put(".config/stilltrue/config.toml", '[memory]\npath = "~/.workbuddy/me.md"\n')
    put(".workbuddy/me.md", "- mine\n")
    log = entry(1, "Always lint first", date=date.today(), occurrences=2) + entry(
        2, "Long forgotten", date="2020-01-01"
    )
    repo, _ = (
        Repo(
            f"code/site{n}",
            {"src/auth.py": f"{n}\n", "AGENTS.md": AUTH, "CLAUDE.md": AUTH, LOG: log.replace("forgotten", f"gone {n}")},
        )
        for n in range(2)
    )
    repo.move("src/auth.py", "src/tokens.py")
    cli("check", "--all")
    if command == ("undo",):
        repo.cli("fix", "--yes")
    before = users_files(home)
    step = random.Random(f"{command}{seed}").randrange(1, 24)
    subprocess.run([sys.executable, "-c", DYING, str(step), *command], cwd=repo.path, capture_output=True, timeout=60)
    interrupted = {path: data for path, data in users_files(home).items() if not path.name.endswith(".stilltrue-tmp")}
    assert repo.cli(*command).status == 0 or command == ("undo",)
    after = users_files(home)
    assert after != before
    assert all(interrupted.get(path) in (before.get(path), after.get(path)) for path in {*before, *after, *interrupted})
    assert not any(path.name.endswith(".stilltrue-tmp") for path in after)
    if command[0] == "review":
        assert b"".join(after.values()).count(b"Long gone") == 2
    if command[0] == "promote":
        assert (after[home / LOG].count(b"Always lint"), b"".join(after.values()).count(b"to user-level")) == (1, 2)


def test_the_daemon_is_killed(start, notified):
    rounds, chance = 200 if SOAK else 5, random.Random(1)
    repo = Repo(
        files={
            "AGENTS.md": "".join(f"- See `src/m{n}.py`.\n" for n in range(rounds)),
            **{f"src/m{n}.py": ... for n in range(rounds + 1)},
        }
    )
    commits = []
    for number in range(rounds):
        daemon = start()
        if number == 0 or chance.random() < 0.7:
            daemon.settle()
        commits.append(repo.commit({f"src/m{number}.py": None}))
        time.sleep(chance.random() * 0.4)  # the moment of the kill, not a wait
        daemon.stop(signal.SIGKILL)
    start().settle()
    assert sorted(notice["commit"] for notice in inbox()) == sorted(commits)
    wait_for(lambda: {part["commit"] for message in notified() for part in message["notices"]} == set(commits))
