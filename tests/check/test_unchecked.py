"""What could not be checked is said, and partial clones are judged as far as their trees go."""

import os
import pty
import subprocess
import sys

import pytest

from tests.support import AUTH, Repo, ask, cli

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
