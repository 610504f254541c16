import contextlib
import os
import resource
import signal
import sqlite3
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from stilltrue import config, ledger
from stilltrue.check import run
from stilltrue.ledger import migrations
from tests.support import AUTH, Repo, ask, inbox, put, spawn, wait_for

LEDGER = ".local/share/stilltrue/ledger.db"


@pytest.fixture
def before_git(home, monkeypatch):
    """Runs a line of shell just before a `git log` of ours, then the real git."""

    def install(line):
        script = (
            f'#!/bin/sh\nPATH="{os.environ["PATH"]}"\ncase "$*" in *--no-pager*" log "*) {line};; esac\nexec git "$@"\n'
        )
        put("bin/git", script).chmod(0o755)
        monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")

    return install


@pytest.mark.parametrize("fault", ["garbage", "middle", "deleted"])
def test_a_damaged_ledger_is_rebuilt_and_the_user_is_told(app, home, fault):
    app.commit({"src/auth.py": None})
    before, path = app.verdicts(), home / LEDGER
    data = path.read_bytes()
    path.unlink() if fault == "deleted" else path.write_bytes(
        b"x" * 9999 if fault == "garbage" else data[:4096] + b"x" * len(data[4096:])
    )
    assert app.verdicts() == before
    [notice] = inbox()
    assert "Dismissals" in notice["text"]
    assert len(list(path.parent.glob("ledger.db.damaged-*[0-9]"))) >= (fault != "deleted")


@pytest.mark.parametrize("harm", ["UPDATE pages SET data = x'00'", "DELETE FROM pages"])
def test_a_damaged_page_of_the_basis_is_damage_too(app, home, harm):
    app.findings()
    with contextlib.closing(sqlite3.connect(home / LEDGER)) as connection, connection:
        connection.execute(harm)
    app.commit({"src/auth.py": None})
    assert app.verdicts() == [("src/auth.py", "removed", None)]
    assert "damaged" in inbox()[0]["text"]


def test_the_daemon_outlives_its_ledger(app, start, home):
    other = app.clone("code/other")
    start().settle()
    (home / LEDGER).unlink()
    app.commit({"src/auth.py": None})
    wait_for(lambda: {notice["workspace"] for notice in inbox()} == {None, str(app.path)})
    other.commit({"src/auth.py": None})
    wait_for(lambda: len(inbox()) == 3)


def test_a_ledger_from_a_newer_version_is_refused_untouched(app, home):
    app.findings()
    connection = sqlite3.connect(home / LEDGER)
    assert connection.execute("PRAGMA user_version").fetchone() == (len(migrations.STEPS),)
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    before = (home / LEDGER).read_bytes()
    for command in ("check", "daemon", "status"):
        result = spawn(command, cwd=app.path)
        assert (result.status, "has format 99" in result.err) == (2, True)
    assert (home / LEDGER).read_bytes() == before


def test_with_no_room_for_the_ledger_nothing_is_lost(app, start):
    start().settle().stop()
    commit = app.commit({"src/auth.py": None})
    result = spawn("review", cwd=app.path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert (result.status, result.err.count("\n")) == (2, 1)
    start().settle()
    assert [notice["commit"] for notice in inbox()] == [commit]


def test_twenty_commands_at_once_beside_the_daemon(app, start):
    start().settle()
    commit = app.commit({"src/auth.py": None})
    commands = [
        command
        for n in range(4)
        for command in (("check",), ("list",), ("remember", f"note {n}"), ("recall", "tokens"), ("stats",))
    ]
    with ThreadPoolExecutor(20) as pool:
        results = list(pool.map(lambda command: spawn(*command, cwd=app.path), commands))
    assert [(result.status, result.err) for result in results] == [
        (int(command == ("check",)), "") for command in commands
    ]
    assert ask("memory")["content"].count("note") == 4
    assert [notice["commit"] for notice in wait_for(inbox)] == [commit]


def test_twenty_checks_that_each_have_something_to_store(app):
    app.write({"src/auth.py": None})  # a deletion that is not committed is judged at every check
    together = threading.Barrier(20)

    def check(_):
        with ledger.opened() as opened:
            together.wait()
            row = run.check(opened, str(app.path), config.Settings())
            return [finding.severity for finding in opened.checks.findings(row)]

    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(check, range(20))) == [["warning"]] * 20


def test_a_workspace_deleted_mid_check_keeps_its_record(app, before_git, home):
    [memory] = app.memories()
    app.commit({"src/auth.py": None})
    before_git(f'mv "{app.path}" "{home}/away"')
    assert spawn("check", app.path).status == 2
    (home / "bin/git").unlink()
    (home / "away").rename(app.path)
    assert [(row["id"], row["state"]) for row in app.memories()] == [(memory["id"], "stale")]


def test_a_history_rewritten_and_pruned_mid_check(app, before_git):
    app.commit({"other": ...})
    app.findings()
    app.commit({"src/auth.py": None})
    rewrite = (
        "git reset -q --soft HEAD~2 && git commit -qm Squashed && git reflog expire --expire=now --all && git "
        "gc -q --prune=now"
    )
    before_git(f'mkdir "$HOME/once" 2>/dev/null && (cd "{app.path}" && {rewrite}) </dev/null')
    assert [finding["broken_by"] for finding in app.findings()] == [app.head]
    assert app.git("log", "-1", "--format=%s") == "Squashed"


def test_a_hung_git_is_stopped_and_the_other_workspaces_go_on(app, before_git, start, monkeypatch):
    stuck = Repo("code/stuck", {"AGENTS.md": AUTH})
    before_git('case "$2" in *stuck) echo $$ >> "$HOME/pids"; exec sleep 600;; esac')
    monkeypatch.setenv("STILLTRUE_GIT_TIMEOUT", "3")
    app.commit({"src/auth.py": None})
    start()
    wait_for(inbox)
    wait_for(lambda: any(f"{stuck.path}: git log did not answer" in problem for problem in ask("status")["problems"]))
    first = (Path.home() / "pids").read_text().split()[0]  # the daemon may be trying again by now
    with pytest.raises(ProcessLookupError):
        os.kill(int(first), 0)


def test_without_git_there_is_one_sentence(app):
    assert spawn("check", cwd=app.path, env=os.environ | {"PATH": ""}) == (
        2,
        "",
        "stilltrue: git was not found on PATH; install it\n",
    )


@pytest.mark.skipif(sys.platform != "linux", reason="it fills inotify's queue")
def test_an_overflowing_event_queue_loses_no_notice(app, start):
    daemon = start().settle()
    daemon.process.send_signal(signal.SIGSTOP)
    with (app.path / "a").open("wb", 0) as one, (app.path / "b").open("wb", 0) as other:
        for _ in range(min(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()), 600_000)):
            one.write(b"x")
            other.write(b"x")
    commit = app.commit({"src/auth.py": None, "a": None, "b": None})
    daemon.process.send_signal(signal.SIGCONT)
    assert [notice["commit"] for notice in wait_for(inbox)] == [commit]
