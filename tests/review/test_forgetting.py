"""`forget` erases an entry and its copies, nothing else, and for good."""

import os
import pty
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from tests.agents.events import send, teach, transcript, typed
from tests.support import PROGRAM, Repo, ask, captured, cli, entry, put, stored

ERRORS, LEARNINGS = ".learnings/ERRORS.md", ".learnings/LEARNINGS.md"
RULE = "Never deploy to zanzibar by hand."


def failed(*bodies):
    return "# Errors\n\n" + "\n".join(f"## Build failed\n\n{body}\n" for body in bodies)


def id_of(repo, words):
    return next(memory["id"] for memory in repo.memories() if words in memory["text"])


def printed_id(answer):
    return answer["systemMessage"].split("forget ")[1].partition("`")[0]


def test_entries_that_only_share_a_heading_stay(app):
    other = Repo("code/other", {"main.py": ..., ERRORS: failed("The linker was missing.")})
    app.write({ERRORS: failed("The linker was missing.", "The disk was full.")})
    other.findings()
    result = app.cli("forget", id_of(app, "linker"))
    assert "~/code/app/.learnings/ERRORS.md:3: Build failed The linker was missing.\n" in result.out
    assert (app.read(ERRORS), other.read(ERRORS)) == (failed("The disk was full."), failed("The linker was missing."))


def test_the_same_rule_from_another_repository_stays(home):
    one, other = (Repo(f"code/{name}", {"main.py": ...}) for name in ("one", "other"))
    name = printed_id(teach(one, RULE))
    teach(other, RULE)
    assert len(ask("forget", name)["erased"]) == 1
    assert [lesson.get("content") for lesson in captured()] == [RULE]


def test_copies_in_worktrees_and_archives_go(app, home):
    app.commit({LEARNINGS: entry(1, RULE, date="2020-01-01") + entry(2, "Keep this one", date="2020-01-01")})
    task = app.worktree("code/task")
    name = id_of(task, "zanzibar")
    task.git("bisect", "start")  # a review passes it over
    app.ask("review", "monthly", "--apply")
    task.git("bisect", "reset")
    assert len(task.ask("forget", name)["files"]) == 2
    [archive] = app.path.glob(".learnings/*-archive-*")
    assert ["zanzibar" in text or "Keep this" not in text for text in (archive.read_text(), task.read(LEARNINGS))] == [
        False
    ] * 2
    assert stored(home, "zanzibar") == []


@pytest.mark.parametrize(("answer", "left"), [(b"n\n", 1), (b"y\n", 0)])
def test_on_a_terminal_it_asks(app, answer, left):
    name = printed_id(teach(app, RULE))
    ours, theirs = pty.openpty()
    os.write(ours, answer)
    done = subprocess.run([PROGRAM, "forget", name], stdin=theirs, capture_output=True, text=True, timeout=60)
    os.close(ours)
    os.close(theirs)
    assert ("zanzibar" in done.stdout, "Erase that for good?" in done.stderr, len(captured())) == (True, True, left)


def test_an_unrelated_fix_can_still_be_undone(app):
    notes = "- See `src/auth.py`.\n\n```bash\nmake\n```\n"
    app.commit({"CLAUDE.md": notes, ERRORS: "## [ERR-20260101-001] x\n\n### Summary\nIt broke\n```bash\nmake\n```\n"})
    app.move("src/auth.py", "src/tokens.py")
    app.ask("fix", "--yes")
    app.ask("forget", "ERR-20260101-001")
    assert (app.cli("undo").status, app.read("CLAUDE.md")) == (0, notes)


@pytest.mark.parametrize("others", [1, 60], ids=["whole backups", "backups of the changed part"])
def test_other_changes_to_its_log_can_be_undone_and_do_not_bring_it_back(app, home, others):
    log = put(app.path / LEARNINGS, before := "".join(entry(n, f"Old {n}") for n in range(others)).rstrip() + "\n")
    teach(app, "Always tag releases.")
    name = printed_id(teach(app, RULE))
    teach(app, RULE)
    teach(app, "Always squash commits.")
    ask("forget", name)
    assert stored(home, "zanzibar") == []
    changes = ask("undo", "--list")["changes"]
    assert [cli("undo", change["number"]).status for change in changes] == [0, 0]
    assert log.read_text() == before


def test_its_words_from_before_a_fix_go_too(app, home):
    app.commit(
        {ERRORS: failed("Run zanzibar on `src/auth.py`.").replace("Build failed\n\n", "Build failed\n\n### Fix\n")}
    )
    app.move("src/auth.py", "src/tokens.py")
    assert "tokens.py" in app.ask("fix", "--yes")["diff"].partition("ERRORS.md")[2]
    app.ask("forget", id_of(app, "zanzibar"))
    assert stored(home, "zanzibar") == []
    assert (app.cli("undo").status, "src/auth.py" in app.read("CLAUDE.md")) == (0, True)


def test_the_same_transcript_does_not_bring_it_back(app, home):
    path = transcript(typed(RULE), typed("Never ever deploy to zanzibar by hand!"))
    ask("forget", printed_id(send(app, "Stop", transcript_path=path)))
    assert send(app, "Stop", transcript_path=path) is None
    assert (captured(), stored(home, "zanzibar")) == ([], [])
    assert "recorded" in teach(app, RULE)["systemMessage"]


def test_nor_does_a_resumed_session_until_it_is_typed_again(app):
    earlier, later = (typed(RULE, timestamp=(datetime.now(UTC) + timedelta(hours=by)).isoformat()) for by in (-1, 1))
    ask("forget", printed_id(send(app, "Stop", transcript_path=transcript(earlier))))
    assert send(app, "Stop", "resumed", transcript_path=transcript(earlier)) is None
    assert "recorded" in send(app, "Stop", "resumed", transcript_path=transcript(earlier, later))["systemMessage"]


@pytest.mark.parametrize("command", ["show", "forget", "disable"])
def test_the_id_that_a_capture_prints_works_at_once(command):
    far = Repo("elsewhere/deep/far", {"main.py": ...})
    other = Repo("code/other", {"main.py": ..., LEARNINGS: (theirs := entry(1, "Mine", date=datetime.now().date()))})
    name = printed_id(teach(far, RULE))
    assert name in theirs
    other.findings()
    assert cli(command, name).status == 0
    assert (other.read(LEARNINGS), len(captured())) == (theirs, 1 + (command != "forget"))
