import os
import resource

import pytest

from stilltrue.cli import console
from tests.support import AUTH, Repo, entry, put, spawn

WORKFLOW = '+++\ncues = ["hotkey"]\n+++\n# Add one\n\n## Steps\n1. Edit `src/main.py`.\n\n## Checks\n- `{}`\n'


@pytest.fixture
def moved(app):
    app.move("src/auth.py", "src/tokens.py")
    return app


@pytest.fixture
def removed(app):
    app.commit({"CLAUDE.md": "- Be brief.\n" + AUTH + "- Be kind.\n"})
    app.commit({"src/auth.py": None})
    return app


def test_fix_shows_the_diff_and_asks(moved):
    assert "+- Tokens are refreshed in `src/tokens.py`." in moved.cli("fix", "--diff").out
    assert moved.cli("fix", stdin="n\n").status == 0
    assert "pass --yes" in moved.cli("fix").err
    assert moved.read("CLAUDE.md") == AUTH
    moved.cli("fix", stdin="y\n")
    assert "src/tokens.py" in moved.read("CLAUDE.md")


def test_fix_keeps_the_mode_and_the_link_and_undo_restores_the_bytes(moved):
    moved.git("mv", "CLAUDE.md", "AGENTS.md")
    (moved.path / "CLAUDE.md").symlink_to("AGENTS.md")
    (moved.path / "AGENTS.md").chmod(0o640)
    moved.cli("fix", "--yes", "CLAUDE.md")
    assert "tokens.py" in moved.read("CLAUDE.md")
    assert ((moved.path / "CLAUDE.md").is_symlink(), (moved.path / "AGENTS.md").stat().st_mode & 0o777) == (True, 0o640)
    assert moved.cli("undo").status == 0
    assert moved.read("AGENTS.md") == AUTH
    assert "nothing to undo" in moved.cli("undo").err


def test_undo_never_overwrites_a_later_edit(moved):
    moved.cli("fix", "--yes")
    moved.write({"CLAUDE.md": "mine\n"})
    result = moved.cli("undo")
    assert (result.status, moved.read("CLAUDE.md")) == (2, "mine\n")
    assert ".bak" in result.err


def test_a_file_edited_while_fix_waits_is_left_alone(moved, monkeypatch):
    monkeypatch.setattr(console, "ask", lambda *_: moved.write({"CLAUDE.md": "mine\n"}) or "y")
    result = moved.cli("fix")
    assert (result.status, moved.read("CLAUDE.md")) == (2, "mine\n")
    assert "has changed since it was read" in result.err


def test_a_read_only_file_is_named_and_the_others_are_mended(app):
    app.commit({"AGENTS.md": AUTH})
    app.move("src/auth.py", "src/tokens.py")
    (app.path / "CLAUDE.md").chmod(0o444)
    result = app.cli("fix", "--yes")
    assert (result.status, app.read("CLAUDE.md")) == (2, AUTH)
    assert "CLAUDE.md is read-only" in result.err
    assert "tokens.py" in app.read("AGENTS.md")


def test_a_write_that_runs_out_of_room_leaves_the_file_whole(moved):
    text = AUTH + "<!--\n" + "filler\n" * 300_000 + "-->\n"
    text = text.replace("filler\nfiller\n", "filler filler\n")
    moved.commit({"CLAUDE.md": text})
    moved.findings()
    result = spawn(
        "fix",
        "--yes",
        cwd=moved.path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000)),
    )
    assert (result.status, moved.read("CLAUDE.md") == text) == (2, True)
    assert "nothing was changed: file too large" in result.err
    assert moved.git("status", "--porcelain") == ""


def test_a_removed_reference_is_never_guessed(removed):
    before = removed.read("CLAUDE.md")
    assert "stilltrue dismiss" in removed.cli("fix", "--yes").err
    assert removed.read("CLAUDE.md") == before


def test_a_removed_reference_can_be_archived_and_brought_back(removed):
    removed.cli("fix", stdin="a\n")
    assert removed.read("CLAUDE.md") == "- Be brief.\n- Be kind.\n"
    [archive] = (removed.path / ".stilltrue/archive").iterdir()
    assert AUTH in archive.read_text()
    assert "source_commit=" in archive.read_text()
    assert len(removed.memories("--state", "archived")) == 1
    removed.cli("undo")
    assert removed.git("status", "--porcelain") == ""
    assert len(removed.memories("--state", "stale")) == 1


def test_a_removed_reference_can_be_edited(removed, monkeypatch):
    editor = put("editor", '#!/bin/sh\necho "- See \\`src/main.py\\`." > "$1"\n')
    editor.chmod(0o755)
    monkeypatch.setenv("EDITOR", str(editor))
    removed.cli("fix", stdin="e\n")
    assert removed.read("CLAUDE.md") == "- See `src/main.py`.\n"


def test_dismiss_disable_and_enable(removed):
    [finding] = removed.findings()
    for verb, name in (("dismiss", finding["id"]), ("disable", finding["memory"][:6])):
        assert removed.cli(verb, name).status == 0
        removed.commit({"src/main.py": verb})
        assert removed.findings() == []
        removed.cli("enable", finding["memory"])
        assert len(removed.findings()) == 1
    removed.cli("fix", stdin="d\n")
    assert removed.findings() == []
    assert "no memory has the id" in removed.cli("dismiss", "ffffffff").err


def test_stamps_are_idempotent_and_travel_without_history(app):
    notes = AUTH + "- Be brief.\n\n| a |\n| - |\n| `src/main.py` |\n\n```sh\npython src/main.py\n```\n"
    log = ".workbuddy/self-improve/LEARNINGS.md"
    app.commit(
        {"CLAUDE.md": notes, log: entry(1, "See `src/main.py`"), ".stilltrue/workflows/a.md": WORKFLOW.format("true")}
    )
    before = app.memories()
    assert len(app.ask("stamp")["files"]) == 3
    assert app.ask("stamp")["files"] == []
    assert [(m["id"], m["text"], m["source_commit"]) for m in app.memories()] == [
        (m["id"], m["text"], m["source_commit"]) for m in before
    ]
    assert "- Be brief.\n" in app.read("CLAUDE.md")
    app.commit()
    cloned = app.clone("shallow", "--depth", "1").memories()
    assert [m["source_commit"] for m in cloned if m["paths"]] == [m["source_commit"] for m in before if m["paths"]]


def test_verify_runs_checks_only_after_showing_them_and_asking():
    repo = Repo(files={"src/main.py": ..., ".stilltrue/workflows/a.md": WORKFLOW.format("touch ran && test -e ok")})
    [memory] = repo.memories()
    refused = repo.cli("verify", memory["id"], "--run", stdin="n\n")
    assert "$ touch ran && test -e ok" in refused.err
    assert not os.path.exists(repo.path / "ran")
    assert spawn("verify", memory["id"], "--run", stdin="y\n").status == 1
    assert repo.memories()[0]["confirmed_at"] is None
    repo.write({"ok": ""})
    assert spawn("verify", memory["id"], "--run", "--yes").status == 0
    assert repo.memories()[0]["confirmed_at"] is not None


def test_a_stale_memory_cannot_be_verified(removed):
    assert "is stale" in removed.cli("verify", removed.findings()[0]["memory"]).err


@pytest.mark.parametrize(("editor", "cause"), [("no-such-editor -w", "was not found"), ("'vi", "not a command line")])
def test_an_editor_that_cannot_start_is_named(removed, monkeypatch, editor, cause):
    monkeypatch.setenv("EDITOR", editor)
    result = removed.cli("fix", stdin="e\n")
    assert (result.status, cause in result.err) == (2, True)
