"""One repository, however many worktrees."""

import shutil

import pytest

from stilltrue.check import evaluate
from tests.support import AUTH, Repo, ask, cli, inbox, put, wait_for

NOTES = AUTH + "- Start in `src/main.py`.\n- Old: see `lib/old.py`.\n"


@pytest.fixture
def app(program):
    """One memory is stale on main, and its notice is in the inbox."""
    repo = Repo(
        files={"src/auth.py": ..., "src/main.py": ..., "lib/old.py": ..., "lib/new.py": ..., "CLAUDE.md": NOTES}
    )
    repo.commit({"lib/old.py": None})
    cli("setup", "--yes", "--no-service")
    return repo


def texts():
    return [notice["text"] for notice in inbox()]


def problems():
    return [problem for problem in ask("status")["problems"] if "daemon" not in problem]


@pytest.mark.parametrize("place", ["code/task", "code/app/.claude/worktrees/task", "elsewhere/task"])
def test_a_worktree_tells_only_what_it_broke_and_leaves_nothing(app, start, notified, place):
    daemon, first = start().settle(), texts()
    task = app.worktree(place)
    task.commit({"other.txt": ...})
    commit = task.commit({"src/auth.py": None}, "Drop auth")
    daemon.settle()
    [new] = [text for text in texts() if text not in first]
    assert new.startswith(f'app (task): {commit[:7]} "Drop auth" made 1 memory stale')
    assert [row["repository"] for row in ask("workspaces", "list")["workspaces"]] == [str(app.path)] * 2
    assert "1, with 1 worktree" in cli("status").out
    assert [(f["workspace"], f["text"]) for f in ask("check", "--all")["findings"]].count(
        (str(task.path), "lib/old.py")
    ) == 0
    app.remove(task)
    wait_for(lambda: cli("inbox", "--count").out == "1\n")
    assert (texts(), problems(), len(ask("workspaces", "list")["workspaces"])) == (first, [], 1)
    again = app.worktree(place, "-b", "again")
    again.commit({"src/main.py": None})
    assert "src/main.py was removed" in again.said


def test_a_new_worktree_judges_only_what_differs(app, monkeypatch):
    app.write({"CLAUDE.local.md": "- Mine: `lib/new.py`.\n"})
    app.findings()
    judged, judge = [], evaluate.Evaluation._judge

    def counting(self, selection, pool):
        judged.extend(parsed.claim.text for parsed in selection.memories)
        return judge(self, selection, pool)

    monkeypatch.setattr(evaluate.Evaluation, "_judge", counting)
    task = app.worktree("task")
    assert task.verdicts() == [("lib/old.py", "removed", None)]
    assert (judged, [memory["file"] for memory in task.memories()]) == ([], ["CLAUDE.md"] * 3)
    task.write({"src/main.py": None})
    assert [text for text, *_ in task.verdicts()] == ["src/main.py", "lib/old.py"]
    assert len(app.findings()) == 1


def test_a_dismissal_holds_in_every_worktree_and_outlives_its_own(app):
    one, two = app.worktree("one"), app.worktree("two")
    two.findings()
    one.cli("dismiss", one.findings()[0]["id"])
    app.remove(one)
    assert (problems(), app.findings(), two.findings(), app.worktree("three").findings()) == ([], [], [], [])


def test_a_locked_worktree_is_waited_for_and_a_deleted_one_is_not(app):
    locked, deleted = app.worktree("disk/locked", "--lock"), app.worktree("deleted")
    for task in (locked, deleted):
        task.findings()
        shutil.rmtree(task.path)
    assert [row["path"] for row in ask("workspaces", "list")["workspaces"]] == [str(app.path), str(locked.path)]


def test_the_ledger_gives_space_back(app, home):
    app.commit({"AGENTS.md": "".join(f"- Rule {number} is about `src/main.py`.\n" for number in range(1500))})
    app.findings()
    ledger = home / ".local/share/stilltrue/ledger.db"
    before, tasks = ledger.stat().st_size, [app.worktree(f"task{number}") for number in range(3)]
    for task in tasks:
        task.findings()
    assert ledger.stat().st_size > 2 * before
    for task in tasks:
        app.remove(task)
    assert problems() == []
    assert ledger.stat().st_size < 1.2 * before


def test_a_moved_repository_keeps_its_history_and_its_notices_name_the_new_path(app):
    memory = app.memories()[0]["id"]
    app.cli("verify", memory)
    history, [notice] = ask("show", memory)["history"], inbox()
    app.relocate("src/shop")
    cli("workspaces", "scan")
    [moved] = inbox()
    assert (moved["id"], moved["workspace"]) == (notice["id"], str(app.path))
    assert (moved["text"][:5], moved["text"][-11:]) == ("shop:", " ~/src/shop")
    assert (ask("show", memory)["history"], problems()) == (history, [])


def test_an_old_commit_checked_out_detached_raises_nothing(app, start):
    old = app.commit({"src/auth.py": None})
    app.commit({"CLAUDE.md": "- Be brief.\n"})
    assert texts() == []
    daemon = start().settle()
    app.git("switch", "-q", "--detach", old)
    app.worktree("review", "--detach", old).findings()
    assert len(app.findings()) == 2
    daemon.settle()
    assert texts() == []


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_rejected_notice_stays_rejected_after_a_squash(app, is_linked):
    first = texts()
    task = app.worktree("task") if is_linked else app.git("switch", "-c", "task") and app
    commit = task.commit({"src/auth.py": None})
    task.commit({"other.txt": ...})
    cli("inbox", "reject", next(notice["id"] for notice in inbox() if notice["commit"] == commit))
    app.remove(task) if is_linked else app.git("switch", "-q", "main")
    assert texts() == first
    app.git("merge", "-q", "--squash", "task")
    app.commit(message="Squashed")
    assert ("src/auth.py was removed" in app.said, texts()) == (True, first)


def test_after_an_amend_or_a_squash_the_notice_has_the_new_subject(app):
    task = app.worktree("task")
    task.commit({"src/auth.py": None}, "WIP")
    task.git("commit", "-q", "--amend", "-m", "Drop auth")
    assert [f'{task.head[:7]} "Drop auth"' in text for text in texts()] == [False, True]
    app.git("merge", "-q", "--squash", "task")
    commit = app.commit(message="Sign in by token (#12)")
    app.remove(task)
    assert [text.startswith(f'app: {commit[:7]} "Sign in by token (#12)"') for text in texts()] == [False, True]


def test_a_submodule_that_is_not_checked_out_is_not_removed(app):
    library = Repo("library", {"core.py": ...})
    app.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "deps/library")
    app.commit({"CLAUDE.md": "- It is in `deps/library/`, mostly `deps/library/core.py`.\n"})
    assert (app.worktree("task").findings(), app.clone("clone").findings()) == ([], [])


def test_copies_in_ignored_build_output_are_not_memory(app):
    app.commit({".gitignore": "out/\nbundle/\nmine/\n"})
    app.write({"out/CLAUDE.md": "- See `lib/old.py`.\n", "bundle/CLAUDE.md": NOTES, "mine/CLAUDE.md": "- Be brief.\n"})
    assert {memory["file"] for memory in app.memories()} == {"CLAUDE.md", "mine/CLAUDE.md"}


def test_a_home_folder_that_is_a_repository_is_not_one_workspace(home):
    Repo(".").git("commit", "--allow-empty", "-m", "Dotfiles")
    for client in ("acme", "globex"):
        put(f"clients/{client}/AGENTS.md", f"- Deploy the invoices service of {client} by hand.\n")
    for folder in ("", "clients/acme", "clients/globex"):
        cli("check", cwd=home / folder)
    hits = ask("recall", "deploy the invoices service", cwd=home / "clients/acme")["recalled"]
    assert ["acme" in hit["text"] for hit in hits] == [True]


def test_worktrees_of_a_bare_repository_fold_together(app, home):
    app.git("clone", "-q", "--bare", app.path, home / "bare.git")
    bare = Repo("bare.git", init=False)
    main, task = bare.worktree("trees/main", "main"), bare.worktree("trees/task")
    main.cli("dismiss", main.findings()[0]["id"])
    assert task.findings() == []


def test_with_reftable_a_worktree_knows_its_own_commits(new_git, program):
    repo = Repo(init=False)
    repo.git("init", "-q", "--ref-format=reftable", "-b", "main")
    repo.commit({"src/auth.py": ..., "src/main.py": ..., "lib/old.py": ..., "CLAUDE.md": NOTES})
    repo.commit({"lib/old.py": None})
    cli("setup", "--yes", "--no-service")
    repo.worktree("task").commit({"src/auth.py": None})
    assert ["lib/old.py" in text for text in texts()] == [True, False]
