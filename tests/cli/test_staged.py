"""`check --staged`, alone and as a gate."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from stilltrue.judge.kinds import KINDS
from tests.support import AUTH, PROGRAM, Repo, put

PROJECT = Path(__file__).parents[2]


def staged(repo, *options):
    return [(finding["text"], finding["severity"]) for finding in repo.findings("--staged", *options)]


@pytest.fixture
def gated(app):
    put(app.path / ".git/hooks/pre-commit", f"#!/bin/sh\nexec {PROGRAM} check --staged\n").chmod(0o755)
    return app


@pytest.mark.parametrize("name", [name for name in KINDS if name != "git"])  # what is staged has no message yet
def test_every_kind_is_judged_as_it_will_be_after_the_commit(name):
    kind = KINDS[name]
    repo = Repo(files={**kind.sample.before, "AGENTS.md": kind.sample.note})
    repo.write(kind.sample.after)
    assert staged(repo) == []
    repo.git("add", "-A")
    before = repo.findings("--staged")
    assert before == repo.findings("--staged", "--no-ledger")
    repo.commit()
    assert [finding | {"broken_by": None} for finding in repo.findings()] == before != []


def test_only_what_this_commit_breaks_counts(app):
    app.commit({"src/auth.py": None})
    app.write({"src/main.py": "pass\n"})
    app.git("add", "-A")
    assert (app.cli("check").status, app.cli("check", "--staged").status) == (1, 0)
    app.write({"AGENTS.md": AUTH})
    app.git("add", "-A")
    assert [finding["file"] for finding in app.findings("--staged")] == ["AGENTS.md"]


def test_the_index_counts_and_not_the_work_tree(app):
    app.git("rm", "-q", "--cached", "src/auth.py")
    assert staged(app) == [("src/auth.py", "error")]
    app.write({"CLAUDE.md": "- Nothing.\n"})
    assert staged(app) == [("src/auth.py", "error")]
    app.git("add", "CLAUDE.md")
    assert staged(app) == []


def test_it_writes_nothing_into_the_repository_and_stores_no_finding(app):
    app.git("update-index", "--split-index")
    app.git("rm", "-q", "--cached", "src/auth.py")
    files = {path: path.read_bytes() for path in (app.path / ".git").rglob("*") if path.is_file()}
    assert app.cli("check", "--staged").status == 1
    assert files == {path: path.read_bytes() for path in (app.path / ".git").rglob("*") if path.is_file()}
    assert app.findings() == []


def test_a_first_commit_and_a_folder_without_git():
    repo = Repo()
    repo.write({"CLAUDE.md": AUTH, "src/auth.py": ...})
    repo.git("add", "-A")
    assert staged(repo) == []
    plain = Repo("plain", init=False)
    plain.write({"CLAUDE.md": AUTH})
    assert "needs a git repository" in plain.cli("check", "--staged").err


def test_a_merge_answers_only_for_what_neither_side_had(app):
    app.git("checkout", "-qb", "side")
    app.commit({"src/auth.py": None, "src/main.py": None})
    app.git("checkout", "-q", "main")
    app.commit({"AGENTS.md": "- Start at `src/main.py`.\n"})
    app.git("merge", "--no-commit", "side")
    assert staged(app) == [("src/main.py", "error")]


@pytest.mark.parametrize("how", [["-a"], ["src/auth.py"]])
def test_the_gate_reads_the_index_that_git_names(gated, how):
    gated.write({"src/auth.py": None})
    done = gated.run_git("commit", "-m", "Drop", *how)
    assert (done.returncode, "src/auth.py was removed" in done.stderr) == (1, True)


def test_a_staged_rename_is_mended_before_the_commit_lands(gated):
    text = "def price_cart(cart):\n    return sum(cart.prices)\n"
    gated.commit({"shop.py": text, "AGENTS.md": "Call `price_cart()`.\n"})
    gated.write({"shop.py": text.replace("price_cart", "price_basket")})
    gated.git("add", "-A")
    assert gated.run_git("commit", "-m", "Rename").returncode == 1
    gated.cli("fix", "--yes")
    gated.git("commit", "-am", "Rename")
    assert gated.git("show", "HEAD:AGENTS.md") == "Call `price_basket()`."


def test_the_pre_commit_hook_stops_the_breaking_commit_and_not_the_next(app, monkeypatch):
    def pre_commit(*arguments):
        return subprocess.run([sys.executable, "-m", "pre_commit", *arguments], cwd=app.path, capture_output=True)

    monkeypatch.setenv("PATH", f"{os.path.dirname(PROGRAM)}:{os.environ['PATH']}")
    hook = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())[0] | {"language": "system"}
    app.commit({".pre-commit-config.yaml": yaml.safe_dump({"repos": [{"repo": "local", "hooks": [hook]}]})})
    pre_commit("install")
    app.write({"src/auth.py": None})
    assert app.run_git("commit", "-am", "Drop").returncode == 1
    app.git("commit", "-am", "Drop", "--no-verify")
    app.commit({"src/main.py": "pass\n"})
    assert pre_commit("run", "--all-files").returncode == 1


def test_the_actions_steps_on_a_shallow_checkout_of_a_pull_request(app, home):
    app.commit({"old.md": ..., "AGENTS.md": "Read `old.md`.\n"})
    app.commit({"old.md": None})
    app.git("checkout", "-qb", "change")
    app.commit({"src/auth.py": None})
    checkout = app.clone("runner/work", "--depth", "1", "--branch", "change")
    action, source = yaml.safe_load((PROJECT / "action.yml").read_text()), home / "runner/action"
    shutil.copytree(PROJECT, source, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    inputs = {name: about["default"] for name, about in action["inputs"].items()} | {
        "python": sys.executable,
        "sarif": "out.sarif",
    }
    runner = {"RUNNER_TEMP": str(home / "runner"), "GITHUB_ACTION_PATH": str(source), "GITHUB_BASE_REF": "main"}
    done = []
    for step in action["runs"]["steps"]:
        given = {name: inputs[value.strip("${} ").removeprefix("inputs.")] for name, value in step["env"].items()}
        command = [step["shell"], "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        done.append(
            subprocess.run(command, cwd=checkout.path, env=os.environ | runner | given, capture_output=True, text=True)
        )
    assert [step.returncode for step in done] == [0, 1], done[0].stderr
    assert [line.partition(",")[0] for line in done[1].stdout.splitlines()] == ["::error file=CLAUDE.md"]
    rules = yaml.safe_load(checkout.read("out.sarif"))["runs"][0]["tool"]["driver"]["rules"]
    assert all(rule["fullDescription"]["text"] and rule["help"]["text"] for rule in rules)
