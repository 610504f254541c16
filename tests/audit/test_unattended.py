"""`audit --with` and the monthly review, with a stand-in for Claude Code. tests/real_agents has the real ones."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.audit.shop import KIND, MODES, NET, RETRIES, RETRY, due, memory, read, shop
from tests.support import PROGRAM, ask, cli, configure, executable, inbox, spawn, wait_for

# Each call does what the next line of ~/script says. By default it calls every memory advice.
STAND_IN = """\
import json, os, pathlib, re, sys, time
home, prompt = pathlib.Path.home(), sys.stdin.read()
number = len(list(home.glob("prompt-*")))
(home / f"prompt-{number}").write_text(prompt)
def say(result, **more):
    print(json.dumps({"type": "result", "result": result, "total_cost_usd": 0.25, **more}))
def answer(**more):
    ids = re.findall(r"(?m)^\\[(\\w+)\\]", prompt)
    say("Here they are:\\n" + "\\n".join(json.dumps({"id": id, "verdict": "advice", **more}) for id in ids))
def hang():
    (home / "pid").write_text(f"{os.getpid()}\\n")
    time.sleep(100)
exec([*(home / "script").read_text().splitlines(), *["answer()"] * 99][number])
"""
MANY = "".join(f"- Rule number {number} is to be kept.\n" for number in range(70))


@pytest.fixture
def script(home, monkeypatch):
    executable(home / "bin/claude", f"#!{sys.executable}\n{STAND_IN}")
    monkeypatch.setenv("PATH", str(home / "bin"), prepend=os.pathsep)
    (home / "script").write_text("")
    return lambda *lines: (home / "script").write_text("\n".join(lines))


def run(repo, *options):
    return spawn("audit", "--with", "claude", *options, cwd=repo.path)


def has_ended(home):
    return not Path(f"/proc/{(home / 'pid').read_text().strip()}/cwd").exists()


def test_it_goes_in_batches_up_to_the_cap_and_says_what_it_cost(script):
    repo = shop(MANY)
    result = run(repo, "--memories", "40")
    assert result.status == 0
    assert result.out == "Recorded 40 readings: 40 advice. 30 left, at the cap on memories. claude reports $0.50.\n"
    assert "up to memory 40; 30 readings so far, 40 left" in result.err
    assert (run(repo, "--format", "json").json["left"], due(repo)) == (0, [])
    assert memory(repo, "Rule")["reading"]["reader"] == "claude"


def test_what_was_refused_gets_one_more_try(script, home):
    repo = shop(f"- {RETRY}\n")
    script(*(f"answer(verdict='true', evidence=[{item}])" for item in (RETRIES | {"quote": "RETRIES = 4"}, RETRIES)))
    assert run(repo, "--format", "json").json["refused"] == []
    assert "the nearest is line 3: RETRIES = 3" in (home / "prompt-1").read_text()
    assert memory(repo)["paths"] == ["src/net.py"]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("say('Not logged in · Please run /login', is_error=True); sys.exit(1)", "claude is not logged in"),
        ("say('API Error: 429', is_error=True)", "claude is rate-limited"),
        ("sys.exit('error: unknown option')", "claude failed with status 1: error: unknown option"),
        ("say('I like turtles.')", 'no answer that could be recorded: it said "I like turtles."'),
        ("print('<html>')", "no answer that could be recorded"),
        ('say(\'{"id": "abcdef", "verdict": "true"}\')', "no memory of this workspace has that id"),
    ],
)
def test_a_failure_is_named_and_what_was_recorded_is_kept(script, step, message):
    repo = shop(MANY)
    script("answer()", step)
    result = run(repo)
    assert (result.status, message in result.err, len(due(repo))) == (2, True, 40), result.err


def test_an_agent_that_hangs_is_ended(script, home):
    script("hang()")
    result = run(shop(), "--minutes", "0.03")
    assert (result.status, "claude gave no answer in" in result.err, has_ended(home)) == (2, True, True)


def test_ending_the_command_ends_the_agent_and_only_one_runs_at_a_time(script, home):
    repo = shop(MANY)
    script("answer()", "hang()")
    with subprocess.Popen([PROGRAM, "audit", "--with", "claude"], cwd=repo.path, stderr=subprocess.DEVNULL) as first:
        wait_for(lambda: (home / "pid").exists() and (home / "pid").read_text())
        assert "another unattended audit is running" in run(repo).err
        first.send_signal(signal.SIGTERM)
    assert (has_ended(home), len(due(repo))) == (True, 40)


def test_an_answer_about_words_that_were_edited_meanwhile_is_refused(script):
    repo = shop()
    script(f"p = pathlib.Path('{repo.path}/CLAUDE.md'); p.write_text(p.read_text().replace('three', 'six')); answer()")
    run(repo)
    assert due(repo) == [(RETRY.replace("three", "six"), "unread")]


def test_a_missing_agent_is_named(monkeypatch):
    repo = shop()
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    result = spawn("audit", "--with", "codex", cwd=repo.path)
    assert (result.status, "codex is not on PATH" in result.err) == (2, True)


def test_the_monthly_review_audits_only_the_listed_workspaces_and_only_when_asked_to(script, home):
    listed, other = shop(), shop(path="code/other")
    ask("review", "monthly")
    configure('[audit]\nagent = "claude"\nworkspaces = ["~/code/gone", "~/code/app"]\nmemories = 2\n')
    ask("review", "weekly")
    assert list(home.glob("prompt-*")) == []
    found = ask("review", "monthly")
    assert (due(listed), len(due(other))) == ([(KIND, "unread")], 3)
    assert "Recorded 2 readings" in Path(found["report"]).read_text()
    assert ["it was not audited" in one for one in found["problems"]] == [True]
    script("", "sys.exit('Please log in')")
    assert any("claude is not logged in" in one for one in ask("review", "monthly")["problems"])
    configure('[audit]\nagent = "cursor"\n')
    assert "must be one of claude, codex, gemini" in cli("review", "monthly").err


def test_reviews_give_the_shares_and_one_thing_to_do():
    repo = shop("".join(f"- Statement number {number} is so.\n" for number in range(5)))
    read(repo, {"file": "src/net.py"}, words="number 0")
    read(repo, RETRIES, words="number 1")
    read(repo, {"file": "src/net.py"}, words="number 2", verdict="false")
    repo.commit({"src/net.py": NET.replace("= 3", "= 5"), "web/CLAUDE.md": f"- {MODES}\n"})
    found = ask("review", "weekly")
    shares = {"confirmed": 0.2, "advice": 0, "due": 0.2, "unread": 0.4, "stale": 0.2}
    assert found["audit"] == [{"workspace": str(repo.path), **shares}]
    assert [(one["text"], one["command"]) for one in found["decisions"]] == [
        ("Audit 3 memories", "stilltrue audit ~/code/app")
    ]
    assert "| ~/code/app | 20% | 0% | 20% | 40% | 20% |\n" in Path(found["report"]).read_text()
    assert inbox() == []
    assert json.dumps(ask("review", "monthly")["audit"]) == json.dumps(found["audit"])
