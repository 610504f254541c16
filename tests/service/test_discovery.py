import json
import os
import sqlite3

import pytest

from tests.support import AUTH, Repo, ask, configure, put


def found():
    return {
        os.path.relpath(row["path"], os.environ["HOME"]): row["found_by"]
        for row in ask("workspaces", "scan")["workspaces"]
    }


def workbuddy(home, *paths):
    (home / ".workbuddy").mkdir()
    connection = sqlite3.connect(home / ".workbuddy/workbuddy.db", isolation_level=None)
    connection.execute("CREATE TABLE workspaces (path TEXT, last_opened_at INTEGER)")
    connection.executemany("INSERT INTO workspaces VALUES (?, 1)", [[str(path)] for path in paths])
    return connection


def test_roots_are_walked_within_bounds(app, home):
    for path in ("src/a/b", "code/node_modules/x", "code/1/2/3/4/5/6", "code/old/x", "Documents/x"):
        Repo(path)
    put("projects/notes/CLAUDE.md", AUTH)
    (home / "code/loop").symlink_to(home / "code")
    app.git("worktree", "add", "-q", home / "linked")
    configure('[discovery]\nexclude = ["~/code/old"]\n')
    assert found() == {"code/app": "root", "src/a/b": "root", "projects/notes": "root", "linked": "worktree"}


def test_the_agents_registries(home):
    w, c, x, g = (Repo(name).path for name in "wcxg")
    workbuddy(home, w, home / "gone").close()
    put(".claude.json", json.dumps({"apiKey": "hunter2", "projects": {str(c): {}, str(home): {}}}))
    put(".codex/config.toml", f'[projects."{x}"]\ntrust_level = "trusted"\n')
    put(".gemini/projects.json", json.dumps({"projects": {str(g): "g"}}))
    assert found() == {"w": "workbuddy", "c": "claude", "x": "codex", "g": "gemini"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".workbuddy/workbuddy.db", "hunter2" * 99),
        (".workbuddy/workbuddy.db", ""),
        (".claude.json", '{"key": hunter2'),
        (".gemini/projects.json", '{"projects": ["hunter2"]}'),
        (".codex/config.toml", "hunter2"),
    ],
)
def test_a_bad_registry_is_named_but_never_quoted(app, name, content):
    put(name, content)
    assert found() == {"code/app": "root"}
    problems = "\n".join(ask("status")["problems"])
    assert name in problems
    assert "hunter2" not in problems


def test_a_locked_registry(app, home):
    connection = workbuddy(home, app.path)
    connection.execute("BEGIN EXCLUSIVE")
    assert any("locked" in problem for problem in ask("status")["problems"])
    connection.close()


def test_an_unmounted_workspace_is_skipped_not_forgotten(app, home):
    [memory] = app.memories()
    (home / "code").rename(home / "unplugged")
    assert (found(), ask("check", "--all")["workspaces"]) == ({"code/app": "command"}, [])
    (home / "unplugged").rename(home / "code")
    assert app.memories()[0]["id"] == memory["id"]


def test_a_project_that_codex_marks_untrusted_is_not_taken():
    levels = {Repo(f"odd/{level}").path: level for level in ("trusted", "untrusted")}
    put(".codex/config.toml", "".join(f'[projects."{path}"]\ntrust_level = "{one}"\n' for path, one in levels.items()))
    assert [row["path"].rpartition("/")[2] for row in ask("workspaces", "scan")["workspaces"]] == ["trusted"]


def test_a_submodule_with_memory_is_found_and_a_damaged_list_is_named(app):
    Repo("code/app/my lib", {"AGENTS.md": AUTH})
    app.write({".gitmodules": '<<<<<<< HEAD\n[submodule "a"]\n'})
    assert ".gitmodules: its submodules were not looked for" in app.cli("workspaces", "scan").err
    app.write({".gitmodules": '[submodule "a"]\n\tpath = "my lib"  # vendored\n'})
    assert found()["code/app/my lib"] == "submodule"
