"""A repository is data: it cannot run anything, reach outside itself, steer a terminal or take long."""

import os

import pytest

from tests.support import AUTH, Repo, cli, inbox, put

WORKFLOW = '+++\ncues = ["x"]\n+++\n## Checks\n- `touch ~/ran`\n- `make lint`\n'


def everything(repo, statuses=(0, 1)):
    commands = [
        ("check",),
        ("list",),
        ("fix", "--diff"),
        ("stamp", "--diff"),
        ("learn",),
        ("review", "weekly"),
        ("review", "monthly"),
        ("hooks", "status"),
        ("recall", "tokens"),
    ]
    results = [repo.cli(*command) for command in commands]
    assert {result.status for result in results} <= set(statuses), results
    return "".join(result.out + result.err for result in results)


def test_programs_that_git_settings_and_attributes_name_are_never_run(home):
    trap = put("trap", '#!/bin/sh\ntouch "$HOME/ran"\n')
    trap.chmod(0o755)
    notes = AUTH + "- Call `load_all()`, see `src/main.py`, `src/never.py`.\n"
    repo = Repo(
        files={
            "src/auth.py": "def load_all(): ...\n",
            "src/main.py": ...,
            "AGENTS.md": notes,
            ".stilltrue/workflows/a.md": WORKFLOW,
        }
    )
    repo.commit(
        {
            "src/auth.py": None,
            "Makefile": "$(shell touch ~/ran)\nlint:\n",
            ".gitattributes": "* filter=x diff=x\n",
            ".stilltrue.toml": f'command = ["{trap}"]\n',
        }
    )
    repo.write({"src/main.py": None, "AGENTS.md": notes + "- More.\n"})
    keys = (
        "core.fsmonitor core.pager pager.log core.editor core.sshCommand diff.external diff.x.textconv "
        "diff.x.command filter.x.clean filter.x.smudge gpg.program"
    )
    for key in keys.split():
        repo.git("config", key, trap)
    repo.git("config", "log.showSignature", "true")
    assert "load_all is no longer in the code" in everything(repo)
    assert not (home / "ran").exists()
    repo.run_git("status")
    assert (home / "ran").exists(), "the trap itself must work"


def test_a_partial_clone_fetches_nothing(app, home):
    app.commit(
        {"src/auth.py": None, "src/tokens.py": app.read("src/auth.py") + "# more\n", "CLAUDE.md": AUTH + "- More.\n"}
    )
    app.git("config", "uploadpack.allowFilter", "true")
    clone = app.clone("code/partial", "--filter=blob:none")
    clone.git("config", "remote.origin.uploadpack", "touch ~/ran; git-upload-pack")
    clone.git("config", "protocol.file.allow", "always")
    assert "src/auth.py was removed" in everything(clone)
    assert not (home / "ran").exists()


@pytest.mark.parametrize(
    "name",
    ["--output=pwned", "-rf", ":(glob)*", "a\x1b[2Jb", "line\nbreak", "\udcff\udcfe", "$(touch pwned)", "\u202eevil"],
)
def test_odd_names_stay_text(name, start):
    repo = Repo(files={f"{name}/AGENTS.md": AUTH + "- \x1b]0;title\x07 `src/auth.py`\n", "src/auth.py": ...})
    repo.move("src/auth.py", f"{name}/{name}.py", "\x1b[31m red")
    assert [finding["moved_to"] for finding in repo.findings()] == [f"{name}/{name}.py"] * 2
    start().settle()
    shown = everything(repo) + cli("inbox").out + inbox()[0]["text"] + repo.cli("check", "--format", "github").out
    assert not set(shown) & set("\x1b\x07\u202e")
    assert not (repo.path / "pwned").exists()


def test_tracked_links_and_imports_never_lead_outside(app, home):
    secret = put("private/rules/CLAUDE.md", "hunter2 is in `src/auth.py`\n")
    for name, target in {
        "AGENTS.md": secret,
        ".claude": "../../private",
        ".workbuddy": "../../private",
        "GEMINI.md": "GEMINI.md",
        ".cursorrules": ".git/config",
        "hop": secret,
    }.items():
        (app.path / name).symlink_to(target)
    app.commit(
        {"CLAUDE.md": "@../../private/rules/CLAUDE.md @~/private/rules/CLAUDE.md @.claude/rules/CLAUDE.md @CLAUDE.md\n"}
    )
    (app.path / "CLAUDE.local.md").symlink_to("hop")
    app.move("src/auth.py", "src/tokens.py")
    shown = everything(app, statuses=(0, 2))
    assert ("hunter2" in shown, "repositoryformatversion" in shown) == (False, False)
    assert "AGENTS.md: it was not read, because a tracked symbolic link points outside" in shown
    refused = app.cli("init", ".")
    assert "tracked symbolic link" in refused.err and "has its logs" not in refused.out
    app.cli("fix", "--yes")
    assert [path.read_text() for path in (home / "private").rglob("*.md")] == ["hunter2 is in `src/auth.py`\n"]


def test_a_fifo_or_a_device_is_not_opened(app):
    for name in ("AGENTS.md", ".stilltrue.toml", "package.json"):
        os.mkfifo(app.path / name)
    (app.path / "GEMINI.md").symlink_to("/dev/zero")
    app.write({"CLAUDE.md": AUTH + "- Run `npm test`.\n"})
    assert app.cli("check").err.count("it is not a regular file") == 3


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("x\n" * 5_000_000, "KiB"),
        ("\n" * 250_000, "lines"),
        ("> " * 500 + "x", "levels"),
        ("- x\n" * 21_000, "memories"),
    ],
    ids=["size", "lines", "nesting", "count"],
)
def test_past_a_limit_that_file_alone_is_refused(app, text, limit):
    app.commit({"src/auth.py": None})
    app.write({"AGENTS.md": text})
    result = app.cli("check")
    assert (result.status, "AGENTS.md: it was skipped" in result.err, limit in result.err) == (2, True, True)


@pytest.mark.parametrize(
    "piece",
    ["[", "](", "`", "`` `", "<!--", "*a", "a/", "{a,", "`a/*` ", "| a ", "@a.md ", "不要a/", " ", "`not` ", "../"],
)
def test_markdown_built_to_be_slow_is_read_to_the_end(app, piece):
    line = piece * (20_000 // len(piece))
    app.commit(
        {
            "CLAUDE.md": f"x{line}\n\n```\n{line}\n```\n\n{AUTH}",
            "src/auth.py": None,
            ".learnings/ERRORS.md": f"- **ID**: a\n  {line}\n",
        }
    )
    assert "src/auth.py" in [finding["text"] for finding in app.findings()]
