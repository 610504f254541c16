import json
import os

import click
import pytest

from stilltrue.cli.main import stilltrue
from tests.support import AUTH, cli, put, spawn


def test_check_prints_like_a_compiler(app):
    first, commit = app.head, app.move("src/auth.py", "src/auth/tokens.py", "Split the auth module")
    result = spawn("check", cwd=app.path)
    assert result.status == 1
    assert result.out.split("\n")[:5] == [
        "error[moved]: src/auth.py is now src/auth/tokens.py",
        " --> CLAUDE.md:1:28",
        "  |",
        "1 | - Tokens are refreshed in `src/auth.py`.",
        "  |                            ^^^^^^^^^^^",
    ]
    assert f"written at {first[:7]}" in result.out
    assert f'broken by {commit[:7]} "Split the auth module"' in result.out


def test_json_has_the_keys_of_the_contract(app):
    app.commit({"src/auth.py": None})
    report = app.ask("check")
    assert report["workspaces"] == [{"path": str(app.path), "head": app.head, "memories": 1, "references": 1}]
    assert set(report["findings"][0]) >= set(
        ("id workspace file line column text kind status severity broken_by moved_to memory").split()
    )
    [memory] = app.memories("--state", "stale")
    assert set(memory) >= set(
        ("id workspace file line text state source_commit paths verified_at verified_commit").split()
    )
    assert (memory["id"], memory["paths"]) == (report["findings"][0]["memory"], ["src/auth.py"])
    assert set(app.ask("status")) >= {"daemon", "workspaces", "pending", "jobs", "problems"}
    assert app.memories("--state", "fresh") == []


def test_github_and_sarif(app):
    app.move("src/auth.py", "src/tokens.py", "100% done")
    line = app.cli("check", "--format", "github").out
    assert line.startswith(
        "::error file=CLAUDE.md,line=1,col=28,endColumn=39,title=stilltrue moved::src/auth.py is now"
    )
    assert "100%25 done" in line
    document = json.loads(app.cli("check", "--format", "sarif").out)
    [result] = document["runs"][0]["results"]
    assert (document["version"], result["ruleId"], result["level"]) == ("2.1.0", "moved", "error")
    assert result["locations"][0]["physicalLocation"]["region"] == {"startLine": 1, "startColumn": 28, "endColumn": 39}
    assert result["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"] == {"text": "src/tokens.py"}


def test_since_keeps_what_the_branch_broke_or_wrote(app):
    app.commit({"CLAUDE.md": AUTH + "- Start in `src/main.py`.\n", "src/old.py": ...})
    app.commit({"src/auth.py": None, "src/old.py": None})
    app.git("switch", "-qc", "topic")
    assert app.cli("check", "--since", "main").status == 0
    app.commit({"src/main.py": None, "AGENTS.md": "See `src/old.py`.\n"})
    assert [finding["text"] for finding in app.findings("--since", "main")] == ["src/old.py", "src/main.py"]
    assert "not a commit" in app.cli("check", "--since", "nope").err
    assert "--unshallow" in app.clone("shallow", "--depth", "1").cli("check", "--since", "origin/main").err


def test_check_needs_no_writable_home(app):
    app.commit({"src/auth.py": None})
    result = spawn("check", cwd=app.path, env=os.environ | {"HOME": str(put("a-file", ""))})
    assert (result.status, result.err) == (1, "")


def test_state_is_readable_by_its_owner_alone(app, home):
    cli("remember", "be brief")
    cli("review", "daily")
    paths = [
        path
        for folder in (".local/share/stilltrue", ".local/state/stilltrue")
        for path in (home / folder, *(home / folder).rglob("*"))
    ]
    assert len(paths) > 8
    assert [path for path in paths if path.stat().st_mode & 0o077] == []


def commands(group=stilltrue, prefix=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        yield (*prefix, name)
        if isinstance(command := group.get_command(context, name), click.Group):
            yield from commands(command, (*prefix, name))


@pytest.mark.parametrize("command", list(commands()), ids=" ".join)
def test_every_help_has_an_example(command):
    assert f"stilltrue {command[0]}" in cli(*command, "--help").out.partition("Example:")[2]


def test_shell_completion():
    assert "_STILLTRUE_COMPLETE=bash_complete" in cli("completion", "bash").out
    asked = {"_STILLTRUE_COMPLETE": "bash_complete", "COMP_WORDS": "stilltrue review w", "COMP_CWORD": "2"}
    assert spawn(env=os.environ | asked).out == "plain,weekly\n"


def test_an_ascii_locale_changes_nothing(app):
    app.move("src/auth.py", "src/café.py")
    result = spawn(
        "check", cwd=app.path, env=os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    )
    assert "src/auth.py is now src/café.py" in result.out


def test_the_summary_of_one_file_counts_that_file_alone(app):
    app.commit({"AGENTS.md": "- Read `src/auth.py`.\n"})
    assert cli("check", app.path / "AGENTS.md").out == "Checked 1 reference in 1 memory: nothing is stale.\n"
