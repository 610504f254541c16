"""A stored result is used only while a check from nothing would give the same."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import stilltrue
from stilltrue.check.cache import rules
from tests.support import AUTH, Repo, configure, listing, put, spawn


@pytest.mark.parametrize("where", ["default", "setting", "exclude"])
def test_an_ignore_rule_outside_the_work_tree(app, home, where):
    app.commit({"src/auth.py": None})
    app.git("worktree", "add", "-q", home / "linked")
    linked = Repo("linked", init=False)
    assert len(linked.findings()) == 1
    path = put(
        {"default": ".config/git/ignore", "setting": "mine", "exclude": app.path / ".git/info/exclude"}[where],
        "auth.py\n",
    )
    if where == "setting":
        app.git("config", "--global", "core.excludesFile", "~/mine")
    assert linked.findings() == linked.findings("--no-ledger") == []
    path.write_text("")
    assert len(linked.findings()) == 1


def test_other_rules_drop_the_cache_and_keep_what_cannot_be_rebuilt(monkeypatch):
    folder = Repo("notes", init=False)
    folder.write({"AGENTS.md": AUTH, "src/auth.py": ...})
    assert folder.findings() == []
    folder.write({"src/auth.py": None})
    assert folder.verdicts() == [("src/auth.py", "removed", None)]
    monkeypatch.setattr(rules, "digest", lambda: "other")
    assert folder.verdicts() == [("src/auth.py", "removed", None)]
    monkeypatch.setattr(rules, "digest", lambda: "and other")
    monkeypatch.setattr("stilltrue.judge.kinds.references", lambda _, claims, __: [[] for _ in claims])
    assert folder.verdicts() == []


def test_the_digest_covers_every_module_that_a_check_loads(app, home):
    app.commit({"src/auth.py": None})
    script = (
        "import sys; from stilltrue import config, ledger; from stilltrue.check import run;"
        f"run.check(ledger.connect(), {str(app.path)!r}, config.Settings());"
        "print(*(m.__file__ for name, m in sys.modules.items() if name.startswith('stilltrue')), sep='\\n')"
    )
    package = Path(stilltrue.__file__).parent
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.splitlines()
    copy, digests = shutil.copytree(package, home / "copy"), {rules.digest()}
    for path in loaded:
        with (copy / Path(path).relative_to(package)).open("a") as source:
            source.write("# edited\n")
        digests.add(rules.digest.__wrapped__(str(copy)))
    assert len(digests) == len(loaded) + 1 > 50


def test_a_check_leaves_the_environment_alone(app, monkeypatch):
    monkeypatch.setenv("GIT_DIR", "/nowhere")
    assert [memory["state"] for memory in app.memories()] == ["fresh"]
    assert os.environ["GIT_DIR"] == "/nowhere"


def test_a_repeat_check_decodes_nothing_but_sees_settings_saved_another_way(app, home):
    def check(*options):
        result = spawn("check", *options, cwd=app.path, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
        return result.status, "chardet" in result.err

    app.commit({"src/auth.py": None, ".stilltrue.toml": 'ignore = ["docs/é.md"]\n', ".claude/settings.json": "{}"})
    configure("# Mine\n")
    assert [check() for _ in range(3)][::2] == [(1, True), (1, False)]
    app.write({".stilltrue.toml": 'ignore = ["src/auth.py"]  # é\n'.encode("utf-16")})
    before = listing(home / ".local")
    assert (check("--no-ledger"), listing(home / ".local")) == ((0, True), before)
    assert [check(), check()] == [(0, True), (0, False)]
