"""The release with ledger format 5 sets a machine up, and then today's code takes its place."""

import json
import subprocess

import pytest

from tests.agents.events import transcript, typed
from tests.ledger.test_upgrade import PROJECT, Installation
from tests.support import AUTH, Repo, ask, captured, entry, inbox, put, stored

KEY = "k9Xw2LqT7vZp4RbN8mCd_" + "Zq81" * 20
NOTE = "- `JWT_SECRET` defaults to `localdev`.\n"


@pytest.fixture
def installed(home, monkeypatch):
    monkeypatch.setenv("STILLTRUE_HOOK_SECONDS", "60")
    return Installation(home, "32962de")


def teach(installed, repo, text, session="s1"):
    event = {"hook_event_name": "Stop", "session_id": session, "cwd": str(repo.path)}
    message = json.dumps(event | {"transcript_path": transcript(typed(text))})
    return subprocess.run([installed.program, "agent-hook"], input=message, capture_output=True, text=True).stdout


def test_all_that_it_stored_opens(installed):
    notes = AUTH + "- See `lib/old.py`.\n- Start in `src/main.py`.\n- Run `make lint`.\n"
    code = {"src/auth.py": ..., "src/main.py": ..., "lib/old.py": ..., "Makefile": "lint:\n"}
    repo = Repo(files=code | {"CLAUDE.md": notes, ".gitignore": ".learnings\n"})
    log = put(repo.path / ".learnings/LEARNINGS.md", "".join(entry(n, f"Old {n}") for n in range(60)))
    installed(repo, "hooks", "install")
    installed(repo, "stamp")
    repo.commit({"lib/old.py": None})
    installed(repo, "dismiss", installed(repo, "check")["findings"][0]["id"])
    repo.commit({"Makefile": "all:\n"})
    repo.move("src/auth.py", "src/tokens.py")
    before_fix, before_capture = repo.read("CLAUDE.md"), log.read_text()
    installed(repo, "fix", "--yes")
    assert "recorded" in teach(installed, repo, "Always tag releases.")
    main = next(one["id"] for one in installed(repo, "list")["memories"] if "main.py" in one["text"])
    installed(repo, "verify", main)
    installed(repo, "review", "daily")

    def state():
        kept = ("id", "line", "state", "source_commit", "confirmed_at")
        added_since = {"reason": None, "missing": None}
        return (
            [[memory[key] for key in kept] for memory in installed(repo, "list")["memories"]],
            [finding | added_since for finding in installed(repo, "check")["findings"]],
            installed(repo, "show", main)["history"],
            installed(repo, "inbox")["notices"],
            installed(repo, "undo", "--list")["changes"],
            installed(repo, "status")["jobs"],
        )

    before = state()
    assert all(before)
    installed.use(PROJECT)
    assert state() == before
    assert teach(installed, repo, "Always tag releases.") == ""
    assert [ask("undo", change["number"])["undone"][0]["command"] for change in before[4][:2]] == ["capture", "fix"]
    assert (repo.read("CLAUDE.md"), log.read_text()) == (before_fix, before_capture)
    repo.commit({"src/main.py": None})
    assert "src/main.py was removed" in repo.said


@pytest.mark.parametrize("key", [KEY, "opensesame"])
@pytest.mark.parametrize("fate", ["open", "undone", "unmounted"])
def test_a_key_that_its_findings_quoted_is_scrubbed(installed, home, start, key, fate):
    repo = Repo(files={"CLAUDE.md": NOTE, ".env": "JWT_SECRET=localdev\n"})
    daemon = start((installed.program, "daemon")).settle()
    repo.commit({".env": f"JWT_SECRET={key}\n"})
    installed(repo, "check")
    daemon.settle().stop()
    installed(repo, "review", "weekly")
    if fate == "undone":
        installed(repo, "fix", "--yes")
        installed(repo, "undo")
        installed(repo, "check")
    assert len(set(stored(home, key[:12]))) >= 3
    if fate == "unmounted":
        repo.relocate("away/app")
    installed.use(PROJECT)
    ask("status")
    assert stored(home, key[:12]) == []
    if fate != "unmounted":
        assert repo.findings()[0]["message"].startswith("JWT_SECRET is [secret] in")


@pytest.mark.parametrize("value", ["postgres://app:{}@db/app", "a&b<{}>_*c"])
def test_so_is_one_within_a_value_or_with_characters_that_reports_escape(installed, home, value):
    repo = Repo(files={"CLAUDE.md": NOTE, "app.py": 'JWT_SECRET = "localdev"\n'})
    repo.commit({"app.py": f'JWT_SECRET = "{value.format("sunflower")}"\n'})
    installed(repo, "review", "weekly")
    assert any(name.endswith(".html") for name in stored(home, "sunflower"))
    installed.use(PROJECT)
    ask("status")
    assert stored(home, "sunflower") == []


def test_a_key_that_its_fix_wrote_is_named_and_can_be_taken_back(installed):
    repo = Repo(files={"CLAUDE.md": NOTE, ".env": "JWT_SECRET=localdev\n"})
    repo.commit({".env": f"JWT_SECRET={KEY}\n"})
    installed(repo, "fix", "--yes")
    installed.use(PROJECT)
    assert "copied a credential into ~/code/app/CLAUDE.md" in inbox()[-1]["text"]
    ask("undo")
    assert repo.read("CLAUDE.md") == NOTE


def test_a_password_that_it_captured_is_offered_for_erasure(installed, app, home):
    installed(app, "check")
    teach(installed, app, "Always log in with Winter2026!q on staging.")
    teach(installed, app, "Always ask zorblax first.", "s2")
    installed(app, "check")
    installed.use(PROJECT)
    [notice] = inbox()
    ask("inbox", "accept", notice["id"])
    assert ([one.get("content") for one in captured()], stored(home, "Winter2026")) == (
        ["Always ask zorblax first."],
        [],
    )
