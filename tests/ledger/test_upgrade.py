"""A release sets a machine up, and then today's code takes its place."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import AUTH, Repo, ask, inbox, put

PROJECT = Path(__file__).parents[2]
NOTES = AUTH + "- Old: see `lib/old.py`.\n- Start in `src/main.py`.\n- Run `make lint`.\n- Tokens apply `load_key()`.\n"


class Installation:
    """The command at one fixed path, as pipx keeps it across upgrades."""

    def __init__(self, home, release):
        self.program = home / "bin/stilltrue"
        archive = subprocess.run(["git", "-C", PROJECT, "archive", release], capture_output=True)
        if archive.returncode:
            assert not os.environ.get("STILLTRUE_REQUIRE_TOOLS"), archive.stderr
            pytest.skip(f"this checkout lacks the release {release}")
        (home / "release").mkdir()
        subprocess.run(["tar", "-x", "-C", home / "release"], input=archive.stdout, check=True)
        self.use(home / "release")

    def use(self, checkout):
        start = f"import sys\nsys.path.insert(0, {str(checkout / 'daemon')!r})\n"
        start += "from stilltrue.__main__ import main\nmain()\n"
        put(self.program, f"#!{sys.executable}\n{start}").chmod(0o755)

    def __call__(self, repo, *arguments):
        done = subprocess.run(
            [self.program, *arguments, "--format", "json"], cwd=repo.path, capture_output=True, text=True
        )
        assert done.returncode in (0, 1), done.stderr
        return json.loads(done.stdout)


@pytest.fixture
def installed(home, monkeypatch):
    monkeypatch.setenv("STILLTRUE_HOOK_SECONDS", "60")
    return Installation(home, "9ef992d")


def test_hooks_ledger_dismissal_stamp_and_backup(installed):
    code = {
        "src/auth.py": ...,
        "src/main.py": ...,
        "lib/old.py": ...,
        "Makefile": "lint:\n",
        "a.py": "def load_key(): ...\n",
    }
    repo = Repo(files=code | {"CLAUDE.md": NOTES})
    installed(repo, "hooks", "install")
    installed(repo, "stamp")
    repo.commit({"lib/old.py": None})
    assert "made 1 memory stale" in repo.said
    [dismissed] = installed(repo, "check")["findings"]
    installed(repo, "dismiss", dismissed["id"])
    repo.commit({"Makefile": "all:\n"})
    repo.move("src/auth.py", "src/tokens.py")
    stamped = repo.read("CLAUDE.md")
    assert "stilltrue: source=" in stamped
    assert installed(repo, "fix", "--yes")["applied"]
    main = installed(repo, "list")["memories"][2]["id"]
    installed(repo, "verify", main)
    installed(repo, "feedback", main, "wrong")

    def stored():
        kept = ("id", "line", "state", "source_commit", "confirmed_at")
        return (
            [[memory[key] for key in kept] for memory in installed(repo, "list")["memories"]],
            [(finding["id"], finding["broken_by"]) for finding in installed(repo, "check")["findings"]],
            installed(repo, "show", main[:5])["history"],
            installed(repo, "inbox")["notices"],
            [hit["id"] for hit in installed(repo, "recall", "apply load_key")["recalled"]],
        )

    before = stored()
    assert all(before)
    installed.use(PROJECT)
    assert stored() == before
    assert installed(repo, "undo")["undone"][0]["command"] == "fix"
    assert repo.read("CLAUDE.md") == stamped
    commit = repo.commit({"src/main.py": None})
    assert "src/main.py was removed" in repo.said
    assert commit in [notice["commit"] for notice in inbox()]
    assert [ask("feedback", main, "wrong")["state"] for _ in range(2)] == ["stale", "disabled"]
    ask("enable", dismissed["memory"])
    assert dismissed["id"] in [finding["id"] for finding in repo.findings()]


def test_what_a_folder_without_git_once_held(installed):
    folder = Repo("notes", init=False)
    folder.write({"AGENTS.md": AUTH, "src/auth.py": ...})
    assert installed(folder, "check")["findings"] == []
    folder.write({"src/auth.py": None})
    assert folder.verdicts() == [("src/auth.py", "removed", None)]


def test_new_kinds_come_as_one_summary_and_the_old_hooks_take_them_up(installed):
    notes = "- Node 20\n- `retry_limit` (default: 5)\n- Call `load_key()`.\n"
    repo = Repo(
        files={
            "CLAUDE.md": notes,
            ".nvmrc": "20\n",
            "a.py": "retry_limit = 5\n",
            "b.py": "def load_key(): ...\n",
            "c": ...,
        }
    )
    installed(repo, "hooks", "install")
    repo.commit({".nvmrc": "22\n"})
    repo.commit({"a.py": "retry_limit = 3\n", "c": None})
    assert (repo.said, installed(repo, "inbox")["notices"]) == ("", [])
    installed.use(PROJECT)
    assert len(repo.findings()) == 2
    commit = repo.commit({"b.py": "def read_key(): ...\n"})
    assert "load_key is now read_key" in repo.said
    old, new = inbox()
    assert ("2 memories out of date" in old["text"], new["commit"]) == (True, commit)


def test_worktrees_fold_and_those_that_are_gone_take_their_notices_with_them(installed):
    repo = Repo(files={"src/auth.py": ..., "src/main.py": ..., "lib/old.py": ..., "CLAUDE.md": NOTES})
    repo.commit({"lib/old.py": None})
    installed(repo, "hooks", "install")
    kept, removed = repo.worktree("code/kept"), repo.worktree("code/removed")
    for checkout in (repo, kept, removed):
        checkout.commit({"src/auth.py" if checkout is removed else "src/main.py": None})
        checkout.commit({"src/main.py": ...})
    assert len(installed(repo, "inbox")["notices"]) == 3
    repo.remove(removed)
    installed.use(PROJECT)
    assert [notice["workspace"] for notice in inbox()] == [str(repo.path)]
    rows = ask("workspaces", "list")["workspaces"]
    assert [(row["path"], row["repository"]) for row in rows] == [
        (str(one.path), str(repo.path)) for one in (repo, kept)
    ]
