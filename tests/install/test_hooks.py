import os
import shutil
import subprocess
import sys

import pytest

from stilltrue.install import configured_hooks
from tests.support import AUTH, Repo, ask, cli, configure, executable, inbox, listing, put, tool, wait_for


@pytest.fixture(autouse=True)
def hooks_are_files(monkeypatch):
    """As with git before 2.54, whichever one is installed."""
    monkeypatch.setattr(configured_hooks, "is_supported", lambda: False)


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
    done = cli("uninstall")
    assert (done.status, done.out.startswith("No service was installed.")) == (0, True)
    assert listing(home / "code") == before
    assert not (later.path / ".git/hooks/post-commit").exists()
    assert (home / ".local/share/stilltrue/ledger.db").exists()
    cli("uninstall", "--purge", "--yes")
    assert not (home / ".local/share/stilltrue").exists()


@pytest.mark.parametrize("has_older_hook", [False, True])
def test_a_line_that_the_user_adds_to_our_hook_keeps_running(app, program, has_older_hook):
    hook, older = app.path / ".git/hooks/post-commit", "older\n" * has_older_hook
    if has_older_hook:
        executable(hook, "#!/bin/sh\necho older\n")
    app.cli("hooks", "install")
    hook.write_text(hook.read_text() + "echo mine\n")
    for command in ("install", "uninstall", "install", "uninstall"):
        assert app.cli("hooks", command).status == 0
        app.commit()
        assert app.said == older + "mine"
    assert "stilltrue.sh" not in hook.read_text()


def test_a_hook_that_others_link_to_is_called_by_each_name(app, program):
    hooks = app.path / ".git/hooks"
    executable(hooks / "post-commit", '#!/bin/sh\necho "as ${0##*/}"\n')
    for name in ("pre-commit", "post-checkout"):
        (hooks / name).symlink_to("post-commit")
    before = listing(hooks)
    app.cli("hooks", "install")
    assert app.git("switch", "-qc", "topic") == "as post-checkout"
    app.commit({"src/auth.py": None})
    lines = app.said.split("\n")
    assert (lines[0], app.said.count("made 1 memory stale"), lines[-1]) == ("as pre-commit", 1, "as post-commit")
    app.cli("hooks", "uninstall")
    assert listing(hooks) == before


def test_a_repository_that_uses_lfs_is_left_to_the_daemon(app, program):
    app.commit({".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n"})
    assert "the daemon covers it" in app.cli("hooks", "install").out
    subprocess.run([tool("git-lfs"), "install", "--local"], cwd=app.path, check=True, capture_output=True)
    assert not [problem for problem in ask("status")["problems"] if "hook" in problem]


def test_a_deleting_commit_in_a_new_worktree_is_reported(app, program):
    app.cli("hooks", "install")
    app.findings()
    linked = app.worktree("linked")
    linked.commit({"src/auth.py": None})
    assert "this commit made 1 memory stale" in linked.said


def test_a_check_that_gives_up_says_so_and_the_daemon_finishes_it(app, program, start, monkeypatch):
    app.cli("hooks", "install")
    start().settle()
    monkeypatch.setenv("STILLTRUE_HOOK_SECONDS", "0.151")
    slow_timer = executable(app.path.parent / "bin/sleep", f"#!/bin/sh\nexec {shutil.which('sleep')} 20\n")
    monkeypatch.setenv("PATH", str(slow_timer.parent), prepend=os.pathsep)
    commit = app.commit({"src/auth.py": None})
    assert app.said == "stilltrue: the check of this commit did not finish in 0.151 s; the daemon will finish it"
    assert [notice["commit"] for notice in wait_for(inbox)] == [commit]


def test_status_names_hooks_whose_program_has_moved(app, program):
    app.cli("hooks", "install")
    program.unlink()
    assert any(f"run {program}, which no longer exists" in problem for problem in ask("status")["problems"])
    assert app.ask("hooks", "status")["hooks"][0]["state"] == "missing"


def test_uninstall_reaches_renamed_and_copied_repositories_and_names_the_rest(app, program, home):
    lost = app.clone("code/lost")
    cli("hooks", "install", "--all")
    shutil.copytree(app.path, home / "code/copy")
    app.relocate("code/renamed")
    lost.relocate("out/of/reach")
    done = cli("uninstall")
    assert [path.parts[-4] for path in home.glob("**/.git/hooks/post-commit")] == ["reach"]
    assert "~/code/lost were not removed" in done.err
    assert "code/app" not in done.err


def test_a_removed_submodule_needs_no_remedy(app, program):
    library = Repo("library", {"AGENTS.md": "- Be brief.\n"})
    app.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "lib")
    app.commit()
    cli("hooks", "install", "--all")
    assert ask("status")["hooks"] == 2
    app.git("submodule", "deinit", "-q", "lib")
    assert not [problem for problem in ask("status")["problems"] if "lib" in problem]
    app.git("rm", "-q", "lib")
    assert not [problem for problem in ask("status")["problems"] if "lib" in problem]
