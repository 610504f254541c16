"""`kill -9` at seeded moments. Afterwards every file is whole, and doing it again loses and doubles nothing."""

import json
import random
import shutil
import signal
import subprocess
import sys
import time
from datetime import date
from pathlib import Path

import pytest

from tests.agents.events import teach, transcript, typed
from tests.support import AUTH, SOAK, Repo, captured, cli, entry, inbox, put, wait_for

LOG = ".workbuddy/self-improve/LEARNINGS.md"
# Random delays would mostly land in start-up, so the command kills itself just before one of its steps: a change to a
# file, or an SQL statement. It writes a NUL for each step that it lives through. So does the process that it forks at
# a session's end, which dies with it.
DYING = """
import itertools, os, sqlite3, sys
from stilltrue.__main__ import main
sort, last, numbers, connect = sys.argv.pop(1), int(sys.argv.pop(1)), itertools.count(), sqlite3.connect
first, tally = os.getpid(), os.dup(2)
def step(own):
    if own == sort and next(numbers) == last:
        os.kill(first, 9)
        os.kill(os.getpid(), 9)
    elif own == sort:
        os.write(tally, b"\\0")
def count(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event in ("os.rename", "os.remove", "os.utime"):
        step("file")
def traced(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(lambda _: step("sql"))
    return connection
sqlite3.connect = traced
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
    ("workspaces", "adopt", "--yes"),
    ("forget",),
]
ROUNDS = 170 if SOAK else 3
STEPS = {}


def kill(command, seed, cwd, stdin=""):
    """Two seeds in three go through the changes to files in turn, from the middle. The third picks a statement."""
    sort, home = "sql" if seed % 3 == 2 else "file", Path.home()

    def run(step):
        arguments = [sys.executable, "-B", "-c", DYING, sort, str(step), *command]
        return subprocess.run(arguments, cwd=cwd, input=stdin.encode(), capture_output=True, timeout=60)

    if (key := (command[0], sort)) not in STEPS:
        spare = shutil.copytree(home, home.with_name("spare"), symlinks=True)
        STEPS[key] = run(-1).stderr.count(b"\0")
        shutil.rmtree(home)
        spare.rename(home)
    if not (steps := STEPS[key]) and sort == "sql":  # it opens no ledger
        kill(command, seed + 1, cwd, stdin)
        return
    step = random.Random(seed).randrange(steps) if sort == "sql" else (steps // 2 + seed - seed // 3) % steps
    # The number of steps varies a little from run to run.
    assert run(step).returncode == -signal.SIGKILL or step > steps * 0.8


def users_files(home):
    folders = (home / "code", home / ".workbuddy", home / ".claude")
    return {
        path: path.read_bytes()
        for folder in folders
        for path in folder.rglob("*")
        if path.is_file() and ".git" not in path.parts
    }


@pytest.mark.parametrize("seed", range(ROUNDS))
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
    if command == ("forget",):
        command += (next(memory["id"] for memory in repo.memories() if "Always lint" in memory["text"]),)
    if "adopt" in command:
        task = repo.worktree("elsewhere/task")
        task.remember({"MEMORY.md": "- [One](one.md)\n- [Two](two.md)\n", "one.md": "First.\n", "two.md": "Second.\n"})
        task.findings()
        repo.remove(task)
    before = users_files(home)
    kill(command, seed, repo.path)
    interrupted = {path: data for path, data in users_files(home).items() if not path.name.endswith(".stilltrue-tmp")}
    assert repo.cli(*command).status == 0 or command[0] in ("undo", "forget")
    after = users_files(home)
    assert after != before
    assert all(interrupted.get(path) in (before.get(path), after.get(path)) for path in {*before, *after, *interrupted})
    assert not any(path.name.endswith(".stilltrue-tmp") for path in after)
    if command[0] == "review":
        assert b"".join(after.values()).count(b"Long gone") == 2
    if command[0] == "promote":
        assert (after[home / LOG].count(b"Always lint"), b"".join(after.values()).count(b"to user-level")) == (1, 2)
    if command[0] == "forget":
        assert not any(b"Always lint" in path.read_bytes() for path in home.rglob("*.bak"))
    if "adopt" in command:
        assert sorted(path.name for path in repo.remember({}).iterdir()) == ["MEMORY.md", "one.md", "two.md"]


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_a_capture_is_killed(seed):
    repo = Repo(files={"main.py": ...})
    repo.write({LOG: entry(1, "Always lint first")})
    said = transcript(typed("Always tag releases."))
    event = {"hook_event_name": "SessionEnd", "session_id": "s", "cwd": str(repo.path), "transcript_path": said}
    kill(("agent-hook",), seed, repo.path, json.dumps(event))
    teach(repo, "Always tag releases.", session="s")
    lessons = [(one.get("content"), one.get("occurrences") or "1") for one in captured()]
    assert lessons == [("Always lint first", "1"), ("Always tag releases.", "1")]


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
