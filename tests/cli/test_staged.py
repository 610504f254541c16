"""`check --staged`, alone and as a gate."""

import pytest

from stilltrue.judge import dispatch
from stilltrue.judge.kinds import KINDS
from tests.support import AUTH, PROGRAM, Repo, put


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


@pytest.mark.parametrize("before", [["check"], ["check", "--staged"]])
def test_a_check_before_the_commit_takes_nothing_from_the_gate_or_the_git_hook(program, before):
    code = {"tidy.py": 'parser.add_argument("--force")\n', "server.js": "const PORT = 3000;\n", "src/auth.py": ...}
    notes = f"- Run `python tidy.py --force`.\n- It serves on port 3000.\n{AUTH}"
    for name in ("tidy.py", "server.js", "src/auth.py"):
        repo = Repo(f"code/{name.replace('/', '-')}", {**code, "src/main.py": ..., "AGENTS.md": notes})
        repo.cli("hooks", "install")
        repo.write({name: {"tidy.py": "pass\n", "server.js": "const PORT = 4000;\n"}.get(name)})
        repo.git("add", "-A")
        repo.cli(*before)
        [finding] = repo.findings("--staged")
        repo.commit()
        assert f"id {finding['id']}" in repo.said


def test_the_gate_judges_only_what_the_commit_may_break(app, monkeypatch):
    code = "def price_cart(cart):\n    return 1\n"
    app.commit({"shop.py": code, "AGENTS.md": "- Call `price_cart()`.\n"})
    app.cli("check")
    judged, judge_all = [], dispatch.judge_all
    monkeypatch.setattr(dispatch, "judge_all", lambda cases, *rest: judged.extend(cases) or judge_all(cases, *rest))
    app.commit({"shop.py": code.replace("1", "2")})
    app.write({"shop.py": code.replace("(cart)", "(cart, tax)") + "price_cart([])\n"})
    app.git("add", "-A")
    assert (staged(app), judged) == ([], [])
    app.write({"shop.py": f'"""\n{code}"""\n'})
    app.git("add", "-A")
    staged(app)
    assert {case.file.name for case in judged} == {"AGENTS.md"}


def test_the_gate_sees_a_note_that_came_or_moved_since_the_last_check(app):
    app.cli("check")
    app.commit({"AGENTS.md": "- Start at `src/main.py`.\n", "src/other.py": ...})
    app.git("rm", "-q", "src/main.py")
    assert staged(app) == [("src/main.py", "error")]
    app.commit()
    app.cli("check")
    app.git("mv", "AGENTS.md", "GEMINI.md")
    assert staged(app) == []


def test_the_gate_sees_a_version_that_stands_within_a_word():
    project = "<Project><PropertyGroup>\n<TargetFramework>net8.0</TargetFramework>\n</PropertyGroup></Project>\n"
    repo = Repo(files={"shop.csproj": project, "AGENTS.md": "It targets .NET 8.\n"})
    repo.cli("check")
    repo.write({"shop.csproj": project.replace("8", "9")})
    repo.git("add", "-A")
    assert staged(repo) == [("8", "error")]


def test_of_an_edited_memory_the_gate_judges_the_new_words_and_what_the_commit_breaks(monkeypatch):
    code = "def load_cart(): ...\ndef save_cart(): ...\n"
    note = "- Call `load_cart()` first, and do so before anything else in a request.\n- Call `save_cart()` last.\n"
    repo = Repo(files={"src/cart.py": code, "AGENTS.md": note})
    repo.cli("check")
    judged, judge_all = [], dispatch.judge_all
    monkeypatch.setattr(dispatch, "judge_all", lambda cases, *rest: judged.extend(cases) or judge_all(cases, *rest))
    repo.write({"AGENTS.md": note.replace("request.", "request, as `src/kart.py` does.")})
    repo.git("add", "-A")
    assert staged(repo) == [("src/kart.py", "warning")]
    assert {case.reference.text for case in judged} == {"src/kart.py"}
    repo.write({"src/cart.py": "def other(): ...\n"})
    repo.git("add", "-A")
    assert {"load_cart", "save_cart"} <= {text.strip("()") for text, _ in staged(repo)}


def test_of_a_memory_the_gate_judges_only_the_references_that_the_commit_may_break(monkeypatch):
    files = {"load.py": "def load_cart(): ...\n", "save.py": "def save_cart(): ...\n"}
    repo = Repo(files={**files, "AGENTS.md": "- Call `load_cart()`, and then `save_cart()`.\n"})
    repo.cli("check")
    judged, judge_all = [], dispatch.judge_all
    monkeypatch.setattr(dispatch, "judge_all", lambda cases, *rest: judged.extend(cases) or judge_all(cases, *rest))
    repo.write({"save.py": "pass\n"})
    repo.git("add", "-A")
    assert [text.strip("()") for text, _ in staged(repo)] == ["save_cart"]
    assert {case.reference.target for case in judged} == {"save_cart"}
