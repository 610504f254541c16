"""What could not be checked is said, and partial clones are judged as far as their trees go."""

import os
import pty
import re
import subprocess
import sys
import tempfile

import pytest

from tests.support import AUTH, Repo, ask, cli, package, spawn

SERVER = "git -c uploadpack.allowFilter=true -c uploadpack.allowAnySHA1InWant=true upload-pack"


def partial_clone(home, omit):
    origin = Repo("origin")
    script = '{"scripts": {"deploy": "x", "test": "y"}}\n'
    notes = AUTH + "- For example, read `src/db/pool.py`.\n- Ship with `npm run deploy`.\n"
    origin.commit(dict.fromkeys(("src/auth.py", "src/db/pool.py", "src/main.py"), ...) | {"package.json": script})
    origin.commit({"CLAUDE.md": notes})
    origin.commit({"src/auth.py": None, "src/db/pool.py": None, "src/new.py": ...})
    origin.commit({"CLAUDE.md": notes + "- See `src/main.py`.\n", "package.json": '{"scripts": {"test": "y"}}\n'})
    server = f"remote.origin.uploadpack={SERVER}"
    origin.git("clone", "-q", f"--filter={omit}", "-u", SERVER, "-c", server, origin.path.as_uri(), str(home / "part"))
    return home / "part"


def git(root, *arguments):
    subprocess.run(["git", "-C", root, *arguments], check=True, capture_output=True)


def errors(result):
    return [finding["text"] for finding in result["findings"] if finding["severity"] == "error"]


def test_a_clone_without_old_content_proves_paths_and_says_what_it_lacks(home):
    clone = partial_clone(home, "blob:none")
    packs = sorted(os.listdir(clone / ".git/objects/pack"))
    result = ask("check", clone)
    assert errors(result) == ["src/auth.py", "src/db/pool.py"]
    assert "lacks earlier versions of files" in result["problems"][0]
    assert "never had" not in str(result)
    assert sorted(os.listdir(clone / ".git/objects/pack")) == packs
    git(clone, "config", "--unset", "remote.origin.partialclonefilter")
    git(clone, "fetch", "--refetch")
    result = ask("check", clone)
    assert (len(errors(result)), result["problems"]) == (3, [])


def test_a_clone_without_old_folders_judges_its_own_commits(home):
    clone = partial_clone(home, "tree:0")
    git(clone, "rm", "src/main.py")
    git(clone, "commit", "-m", "Drop the entry point")
    result = ask("check", clone)
    assert errors(result) == ["src/main.py"]
    assert "lacks earlier commits' folders" in result["problems"][0]


@pytest.mark.parametrize(("lines", "status"), [(200_000, 0), (200_001, 2)])
def test_a_refused_file_is_status_2(app, lines, status):
    app.write({"AGENTS.md": "\n" * lines})
    result = cli("check", cwd=app.path)
    assert (result.status, "AGENTS.md" in result.err) == (status, bool(status))
    assert cli("check", "CLAUDE.md", cwd=app.path).status == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who has a file open")
def test_a_file_that_is_open_for_writing_is_not_replaced(app):
    app.git("mv", "src/auth.py", "src/login.py")
    app.commit({})
    with open(app.path / "CLAUDE.md", "a") as stream:
        result = cli("fix", "--yes", cwd=app.path)
        stream.write("- A note.\n")
    assert (result.status, "open for writing" in result.err) == (2, True)
    assert cli("fix", "--yes", cwd=app.path).status == 0
    assert app.read("CLAUDE.md") == AUTH.replace("auth", "login") + "- A note.\n"


def test_long_work_shows_progress_on_a_terminal():
    ours, theirs = pty.openpty()
    code = "from stilltrue.cli.console import progress\nwith progress('Checking'): input()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stderr=theirs) as process:
        shown = os.read(ours, 100)
        process.communicate(b"\n")
    os.close(ours)
    os.close(theirs)
    assert shown.decode().startswith("\rChecking… 2 s")


def test_one_lost_object_costs_only_its_commits_renames(app):
    blob = app.git("rev-parse", "HEAD:src/auth.py").strip()
    app.commit({"src/auth.py": None, "src/other.py": ...})
    (app.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert errors(ask("check", app.path)) == ["src/auth.py"]


@pytest.mark.parametrize(
    ("note", "path", "text"),
    [
        ("Ship with `npm run deploy`.", "package.json", package(scripts={"deploy": "x"})),
        ("Stack: React 18", "package.json", package(dependencies={"react": "^18.2.0"})),
        ("State is kept with Zustand.", "package.json", package(dependencies={"zustand": "4"})),
        ("There are 3 locales in `locales.json`.", "locales.json", '["de", "en", "fr"]\n'),
    ],
    ids=["command", "version", "dependency", "count"],
)
def test_a_damaged_file_is_named_and_its_memory_is_not_verified(note, path, text):
    repo = Repo(files={path: text, "src/main.py": ..., "AGENTS.md": f"- {note} See `src/main.py`.\n"})
    [before] = repo.memories()
    repo.commit({path: text[:-3]})
    for _ in range(2):  # the second answer comes from the cache
        result = repo.cli("check", "--format", "json")
        [problem] = result.json["problems"]
        assert (result.status, result.json["findings"], problem in result.err) == (0, [], True)
        assert re.match(rf"{path}: \d references? to it could not be checked", problem)
    [memory] = repo.memories()
    assert (memory["state"], memory["verified_commit"]) == ("unanchored", before["verified_commit"])
    head = repo.commit({path: text})
    assert (repo.ask("check")["problems"], repo.memories()[0]["verified_commit"]) == ([], head)


def test_the_gate_names_a_file_that_the_commit_damages():
    repo = Repo(files={"package.json": package(scripts={"deploy": "x"}), "AGENTS.md": "- Run `npm run deploy`.\n"})
    repo.write({"package.json": "{"})
    repo.git("add", "-A")
    assert "package.json: 1 reference to it could not be checked" in repo.cli("check", "--staged").err


def test_an_agents_unreadable_settings_are_named(app):
    app.findings()
    app.write({".claude/settings.json": '{"claudeMdExcludes": ['})
    [problem] = app.ask("check")["problems"]
    assert problem.startswith(".claude/settings.json: it is not valid JSON")
    app.write({".claude/settings.json": "{}"})
    assert app.ask("check")["problems"] == []


def test_a_review_names_a_workspace_that_it_passed_over(app):
    app.findings()
    app.git("bisect", "start")
    assert "git is in the middle of an operation" in str(ask("review", "daily"))


def test_the_git_hook_says_that_it_could_not_check(app):
    app.commit({"src/auth.py": None})
    tree = app.git("rev-parse", "HEAD^{tree}")
    (app.path / ".git/objects" / tree[:2] / tree[2:]).unlink()
    result = spawn("git-hook", "post-commit", cwd=app.path)
    assert (result.status, result.out.startswith("stilltrue: this commit was not checked: ")) == (0, True)


@pytest.mark.parametrize("oddity", ["sha256", "sparse index", "no temporary folder"])
def test_earlier_versions_are_searched_anywhere(oddity, home, monkeypatch):
    repo = Repo(init=False)
    repo.git("init", "-q", f"--object-format={'sha256' if oddity == 'sha256' else 'sha1'}")
    repo.commit({"src/a.py": "def load_tokens(): ...\n", "lib/b.py": ..., "AGENTS.md": "- Call `load_tokens()`.\n"})
    commit = repo.commit({"src/a.py": "pass\n"})
    if oddity == "sparse index":
        repo.git("sparse-checkout", "set", "--sparse-index", "src")
    if oddity == "no temporary folder":
        monkeypatch.setattr(tempfile, "tempdir", str(home / "missing"))
    assert [(one["text"], one["broken_by"]) for one in repo.findings()] == [("load_tokens()", commit)]
