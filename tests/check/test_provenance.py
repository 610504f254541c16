import os
import time
from datetime import datetime

from stilltrue import config, ledger
from stilltrue.check import run
from tests.support import AUTH, Repo, entry, put

RULE = "- Keep the public interface small and write a test for each change.\n"


def sources(repo, *options):
    return [memory["source_commit"] for memory in repo.memories(*options)]


def test_the_source_is_the_commit_that_last_changed_the_words(app):
    first = app.head
    second = app.commit({"CLAUDE.md": AUTH + RULE})
    assert sources(app) == [first, second]
    app.commit(
        {"CLAUDE.md": "# Notes\n\n" + RULE.replace("small ", "small\n  ").replace("- ", "* ") + "\nText.\n\n" + AUTH}
    )
    app.move("CLAUDE.md", "AGENTS.md")
    fresh = app.clone("code/clone")
    assert sources(app)[::2] == sources(fresh)[::2] == [second, first]
    third = app.commit({"AGENTS.md": AUTH.replace("refreshed", "renewed")})
    assert sources(app) == [third]
    app.git("commit", "-q", "--amend", "-m", "Reworded")
    assert sources(app) == [app.head]


def test_ids_survive_moving_reflowing_and_small_edits(app):
    app.commit({"CLAUDE.md": AUTH + RULE})
    auth, rule = (memory["id"] for memory in app.memories())
    app.write(
        {
            "CLAUDE.md": "- Something else entirely.\n" + RULE.replace("each", "every"),
            "docs/AGENTS.md": AUTH.replace(" in ", "\n  in "),
        }
    )
    new, *kept = (memory["id"] for memory in app.memories())
    assert kept == [rule, auth]
    assert new not in kept
    assert [event["event"] for event in app.ask("show", rule)["history"]] == ["appeared", "edited"]


def test_an_untracked_memory_gets_the_commit_before_its_date_or_the_head_that_saw_it_appear():
    repo = Repo()
    old = repo.commit({".gitignore": "CLAUDE.local.md\n.workbuddy\n"}, at=datetime(2020, 1, 1).timestamp())
    middle = repo.commit(at=datetime(2021, 1, 1).timestamp())
    repo.commit(at=datetime(2022, 1, 1).timestamp())
    repo.write(
        {"CLAUDE.local.md": RULE, ".workbuddy/self-improve/LEARNINGS.md": entry(1, "Be brief", date="2020-06-01")}
    )
    os.utime(repo.path / "CLAUDE.local.md", (0, datetime(2021, 6, 1).timestamp()))
    assert sources(repo) == [old, middle]
    head = repo.commit()
    repo.write({"CLAUDE.local.md": RULE + "- Ask before you push.\n"})
    assert sources(repo) == [old, middle, head]
    repo.commit()
    assert sources(repo) == [old, middle, head]


def test_a_declared_commit_wins_and_conditions_are_kept(app):
    first = app.head
    workflow = f'+++\ncues = ["hotkey"]\nsource_commit = "{first[:8]}"\n+++\n# Add one\n1. Edit `src/main.py`.\n'
    app.commit(
        {".stilltrue/workflows/a.md": workflow, ".cursor/rules/a.mdc": "---\nglobs: *.py, src/**\n---\nBe brief.\n"}
    )
    by_file = {memory["file"]: memory for memory in app.memories()}
    assert by_file[".stilltrue/workflows/a.md"]["source_commit"] == first
    assert by_file[".stilltrue/workflows/a.md"]["conditions"] == {"cues": ["hotkey"], "exclude": []}
    assert by_file[".cursor/rules/a.mdc"]["conditions"] == {"globs": ["*.py", "src/**"]}


def test_the_verification_date_stands_still_while_the_memory_is_stale(app):
    app.commit({"CLAUDE.md": AUTH + RULE})

    def check(at):
        with ledger.opened() as opened:
            row = run.check(opened, str(app.path), config.load(), now=at)
            return [(memory.state, memory.verified_at, memory.verified_commit) for memory in opened.memories.of(row)]

    check(100)
    good = app.commit({"other.txt": ...})
    assert check(200) == [("fresh", 200, good), ("unanchored", None, None)]
    app.commit({"src/auth.py": None})
    assert check(300)[0] == check(400)[0] == ("stale", 200, good)
    app.git("revert", "--no-edit", "HEAD")
    assert check(500)[0] == ("fresh", 500, app.head)
    history = app.ask("show", app.memories()[0]["id"])["history"]
    assert [event["event"] for event in history] == ["appeared", "stale", "healed"]


def test_a_moved_workspace_keeps_its_history(app, home):
    [memory] = app.memories()
    app.cli("disable", memory["id"])
    app.path = app.path.rename(home / "code/renamed")
    assert [(m["id"], m["state"]) for m in app.memories()] == [(memory["id"], "disabled")]
    assert [row["path"] for row in app.ask("workspaces", "list")["workspaces"]] == [str(app.path)]


def test_an_unchanged_workspace_is_checked_without_git_or_the_parser(app, monkeypatch):
    app.commit({"src/auth.py": None})
    before = app.findings()
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("stilltrue.notes.claims.parse", None)
    put(app.path / "unrelated.txt", str(time.time()))
    assert app.findings() == before != []


def test_words_that_came_through_a_merge_have_their_commit():
    rules = "".join(f"- Rule number {n} of many.\n" for n in range(9))
    repo = Repo(files={"CLAUDE.md": rules})
    repo.git("branch", "side")
    repo.move("CLAUDE.md", "web/CLAUDE.md")
    repo.git("switch", "-q", "side")
    under_its_old_name = repo.commit({"CLAUDE.md": rules + "- From the side.\n"})
    repo.git("switch", "-q", "main")
    repo.git("merge", "--no-commit", "side")
    merge = repo.commit({"web/CLAUDE.md": rules + "- From the side.\n- Typed while merging.\n"})
    repo.commit({"later": ...})
    assert [memory["source_commit"] for memory in repo.memories()[-2:]] == [under_its_old_name, merge]
