import os
import subprocess
import sys

import pytest

from stilltrue import templates
from tests.support import AUTH, PROGRAM, Repo, ask, cli, configure, inbox, put, wait_for


def executable(path, text):
    put(path, text).chmod(0o755)
    return path


def listing(folder):
    return {
        str(path): (
            path.lstat().st_mode,
            os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes(),
        )
        for path in folder.rglob("*")
    }


@pytest.fixture
def program(home, monkeypatch):
    """The real command behind a wrapper that counts its starts, at an awkward path."""
    path = executable(home / "it's 100%/stilltrue", f'#!/bin/sh\necho >> "$HOME/starts"\nexec "{PROGRAM}" "$@"\n')
    monkeypatch.setattr(templates, "program", lambda: str(path))
    monkeypatch.setenv("STILLTRUE_HOOK_SECONDS", "60")
    return path


def test_a_commit_prints_what_it_broke_and_an_ordinary_one_starts_no_python(app, program, home):
    app.commit({"Makefile": "lint:\nall:\n", "AGENTS.md": "Run `make lint`.\n"})
    app.cli("hooks", "install")
    app.commit({"src/main.py": "edited\n", "new.py": ...})
    assert (app.said, (home / "starts").exists()) == ("", False)
    app.move("src/auth.py", "src/tokens.py")
    assert app.said.startswith(
        "stilltrue: this commit made 1 memory stale\n\nerror[moved]: src/auth.py is now src/tokens.py"
    )
    app.commit({"Makefile": "all:\n"})
    assert "Makefile has no target lint any more" in app.said
    assert "auth.py" not in app.said
    configure("[hooks]\nreport = false\n")
    app.commit({"src/tokens.py": None})
    assert app.said == ""


def test_a_merge_prints_what_it_broke(app, program):
    clone = app.clone("clone")
    clone.cli("hooks", "install")
    app.commit({"src/auth.py": None})
    assert "this merge made 1 memory stale" in clone.git("pull", "-q")


def test_a_hook_brings_its_repository_to_the_daemon(start, program):
    repo = Repo("odd/place", {"src/auth.py": ..., "AGENTS.md": AUTH})
    repo.cli("hooks", "install")
    start().settle()
    repo.commit({"a.txt": ...})
    repo.commit({"src/auth.py": None})
    assert [notice["workspace"] for notice in wait_for(inbox)] == [str(repo.path)]


def test_an_existing_hook_keeps_its_name_neighbours_arguments_input_and_status(app, program):
    hooks = app.path / ".git/hooks"
    script = (
        "import os, sys\nhere, name = os.path.split(sys.argv[0])\nprint(name, open(here + '/helper').read(), "
        "sys.argv[1:2], len(sys.stdin.read().split()))\nsys.exit(3)\n"
    )
    executable(hooks / "post-rewrite", f"#!{sys.executable}\n{script}")
    put(hooks / "helper", "helped")
    executable(app.path / "tools/hook", "#!/bin/sh\necho linked; exit 1\n")
    (hooks / "post-checkout").symlink_to("../../tools/hook")
    before = listing(app.path / ".git")
    app.cli("hooks", "install")
    app.cli("hooks", "install")
    assert app.ask("hooks", "status")["hooks"][0]["state"] == "installed"
    app.cli("hooks", "uninstall")
    assert listing(app.path / ".git") == before
    app.cli("hooks", "install")
    assert app.git("commit", "-q", "--amend", "-m", "Again") == "post-rewrite helped ['amend'] 2"
    switched = app.run_git("switch", "-qc", "topic")
    assert (switched.returncode, switched.stderr) == (1, "linked\n")


@pytest.mark.parametrize(
    "fault",
    [None, "#!/bin/sh\necho Traceback; echo Traceback >&2; exit 1\n", "#!/bin/sh\nexec sleep 600\n", "\x7fELF garbage"],
)
def test_commits_go_on_silently_when_stilltrue_is_gone_or_broken(app, program, fault, monkeypatch):
    monkeypatch.delenv("STILLTRUE_HOOK_SECONDS")
    app.cli("hooks", "install")
    program.unlink() if fault is None else program.write_text(fault)
    app.commit({"src/auth.py": None})
    assert app.said == ""


@pytest.mark.parametrize("ours_first", [True, False])
def test_beside_the_real_pre_commit(app, program, ours_first):
    def pre_commit(*arguments):
        subprocess.run([sys.executable, "-m", "pre_commit", *arguments], cwd=app.path, check=True, capture_output=True)

    hook = "{id: a, name: theirs, entry: 'true', language: system, always_run: true, stages: [post-commit]}"
    app.commit({".pre-commit-config.yaml": f"repos:\n- repo: local\n  hooks: [{hook}]\n"})
    if ours_first:
        app.cli("hooks", "install")
    pre_commit("install", "-t", "post-commit")
    app.cli("hooks", "install")
    pre_commit("install", "-t", "post-commit")
    app.commit({"src/auth.py": None})
    assert (app.said.count("theirs"), app.said.count("made 1 memory stale")) == (1, 1)
    app.cli("hooks", "uninstall")
    app.commit()
    assert "theirs" in app.said
    pre_commit("validate-manifest", os.path.join(os.path.dirname(__file__), "../../.pre-commit-hooks.yaml"))


def test_with_a_hooks_path_it_says_what_to_add_and_that_line_works(app, program):
    app.git("config", "core.hooksPath", ".githooks")
    said = app.cli("hooks", "install").out
    assert app.git("status", "--porcelain") == ""
    line = next(line for line in said.split("\n") if ".githooks/post-commit:" in line).partition(":  ")[2]
    executable(app.path / ".githooks/post-commit", f"#!/bin/sh\n{line}\n")
    app.commit({"src/auth.py": None})
    assert "made 1 memory stale" in app.said


def test_husky_and_lefthook_are_named(app, program):
    executable(app.path / ".git/hooks/post-commit", "#!/bin/sh\nlefthook run post-commit\n")
    assert "lefthook-local.yml" in app.cli("hooks", "install").out
    app.git("config", "core.hooksPath", ".husky/_")
    advice = app.cli("hooks", "install").out
    app.write({".husky/post-commit": advice.partition("app/.husky/post-commit:")[2].partition("\n")[0]})
    assert app.cli("hooks", "install").out == "~/code/app: installed: through the line that you added for husky\n"
    assert "stilltrue" not in app.read(".git/hooks/post-commit")


def test_a_read_only_git_folder_and_replaced_hooks_are_named_in_status(app, program):
    other = app.clone("code/other")
    (app.path / ".git/hooks").chmod(0o555)
    assert cli("hooks", "install", "--all").status == 2
    (app.path / ".git/hooks").chmod(0o755)
    executable(other.path / ".git/hooks/post-commit", "#!/bin/sh\n")
    problems = "\n".join(ask("status")["problems"])
    assert "is read-only" in problems
    assert "something removed or replaced them" in problems


def test_a_repository_of_another_user_is_named(app, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert "belongs to another user" in app.cli("check").err
    assert any("safe.directory" in problem for problem in ask("status")["problems"])


def test_setup_asks_can_be_repeated_and_uninstall_puts_everything_back(app, program, start, home):
    app.commit({"src/auth.py": None})
    executable(app.path / ".git/hooks/post-commit", "#!/bin/sh\necho mine\n")
    before = listing(home / "code")
    declined = cli("setup", "--no-service", stdin="n\n")
    assert "Found 1 workspace with 1 memory; 1 stale already" in declined.out
    assert listing(home / "code") == before
    assert [cli("setup", "--yes", "--no-service").status for _ in range(2)] == [0, 0]
    assert listing(home / "code") != before
    daemon = start().settle()
    later = app.clone("src/later")
    wait_for(lambda: ask("status")["hooks"] == 2)
    daemon.stop()
    assert cli("uninstall").status == 0
    assert listing(home / "code") == before
    assert not (later.path / ".git/hooks/post-commit").exists()
    assert (home / ".local/share/stilltrue/ledger.db").exists()
    cli("uninstall", "--purge", "--yes")
    assert not (home / ".local/share/stilltrue").exists()
