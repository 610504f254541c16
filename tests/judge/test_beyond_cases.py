"""Verdicts that a case file cannot show: other commands, files outside the repository, dates, damage and size."""

import unicodedata

import pytest

from tests.support import Repo


@pytest.mark.parametrize(("name", "successor"), [("lib/auth.py", "lib/auth.py"), ("lib/other.py", None)])
def test_a_mostly_rewritten_file_has_moved_only_if_its_name_agrees(app, name, successor):
    lines = [f"line {number:04} of the file\n" for number in range(160)]
    app.commit({"src/auth.py": "".join(lines[:100])})
    app.commit({"src/auth.py": None, name: "".join(lines[60:])})
    assert [moved_to for _, _, moved_to in app.verdicts()] == [successor]


def test_what_never_existed_is_a_warning_that_fails_only_when_strict(app):
    app.commit({"CLAUDE.md": "See `src/billing.py` and [the guide](guide.md).\n"})
    assert [(f["status"], f["severity"], f["broken_by"]) for f in app.findings()] == [("unknown", "warning", None)] * 2
    assert (app.cli("check").status, app.cli("check", "--strict").status) == (0, 1)


def test_names_with_spaces_and_other_scripts():
    repo = Repo(
        "code/my ápp",
        {
            "docs/My Notes.md": ...,
            "docs/设计.md": ...,
            "AGENTS.md": "`docs/My Notes.md`, [x](docs/My%20Notes.md)，见docs/设计.md里的说明\n",
        },
    )
    repo.move("docs", "wiki")
    repo.cli("fix", "--yes")
    assert repo.read("AGENTS.md") == "`wiki/My Notes.md`, [x](wiki/My%20Notes.md)，见wiki/设计.md里的说明\n"


def test_a_dead_path_in_a_journal_is_a_note(app):
    app.commit({"CLAUDE.md": None, ".workbuddy/memory/2026-05-08.md": "## Today\nFixed `src/auth.py`.\n"})
    app.commit({"src/auth.py": None})
    assert [finding["severity"] for finding in app.findings()] == ["note"]
    assert app.cli("check", "--strict").status == 0


def test_obeying_a_stale_note_does_not_heal_it():
    repo = Repo(
        files={"AGENTS.md": "Endpoints are documented in `doc/api/`\n", "doc/api/a.md": ..., "doc/api/b.md": ...}
    )
    move = repo.move("doc", "docs")
    assert len(repo.findings()) == 1
    repo.commit({"doc/api/c.md": ...})
    for options in ((), ("--no-ledger",), ("--since", "HEAD^")):
        assert [(f["moved_to"], f["broken_by"]) for f in repo.findings(*options)] == [("docs/api", move)]
    repo.commit({f"doc/api/{name}.md": ... for name in "defg"})
    assert repo.findings() == []


@pytest.mark.parametrize(("written", "stored"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_an_accent_may_be_stored_either_way(written, stored):
    path = unicodedata.normalize(stored, "docs/café.md")
    repo = Repo(
        files={"AGENTS.md": unicodedata.normalize(written, "See `docs/café.md`.\n"), path: ..., "docs/a.md": ...}
    )
    assert [memory["state"] for memory in repo.memories()] == ["fresh"]
    commit = repo.commit({path: None})
    assert [finding["broken_by"] for finding in repo.findings()] == [commit]


@pytest.mark.parametrize(("added", "expected"), [(5, []), (100, [("moved", "warning", "a.py:150")])])
def test_a_line_that_moved_far_is_a_warning(added, expected):
    code = "".join(f"statement_number = {number}\n" for number in range(1000))
    repo = Repo(files={"AGENTS.md": "See `a.py:50`.\n", "a.py": code})
    assert repo.findings() == []
    repo.commit({"a.py": "\n" * added + code})
    for options in ((), ("--no-ledger",)):
        assert [(f["status"], f["severity"], *f["suggestions"]) for f in repo.findings(*options)] == expected


def test_a_submodule_that_is_not_checked_out():
    repo = Repo(files={"AGENTS.md": "The parser is in `parser/`.\n"})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{repo.head},parser")
    repo.git("commit", "-qm", "Add the parser")
    (repo.path / "parser").mkdir()
    assert repo.findings() == []


def test_past_the_limit_dead_names_are_still_reported_but_without_suggestions():
    notes = "".join(f"- Read `src/{number}/handler.py` first.\n" for number in range(502))
    repo = Repo(files={"AGENTS.md": notes, **{f"src/{number}/handlers.py": "" for number in range(502)}})
    found = [one["suggestions"] for one in repo.findings()]
    assert found == [[f"src/{number}/handlers.py"] for number in range(500)] + [[], []]


@pytest.mark.parametrize("is_known", [False, True])
def test_auto_memory_that_names_a_function_removed_before_the_file_was_seen(is_known):
    repo = Repo(files={"a.py": "def load_cart(): ...\n", "AGENTS.md": "Be brief.\n"})
    commit = repo.commit({"a.py": "pass\n"})
    repo.commit({"b.py": ...})
    assert not is_known or repo.findings() == []
    repo.remember({"MEMORY.md": "- Call `load_cart()`.\n"})
    assert [(f["text"], f["broken_by"]) for f in repo.findings()] == [("load_cart()", commit)]


def test_a_removal_that_is_not_committed_is_a_warning_and_is_withheld():
    code = "def load_cart(): ...\n"
    repo = Repo(files={"a.py": code, ".serena/memories/cart.md": "- The basket total comes from `load_cart()`.\n"})
    assert repo.findings() == []
    repo.write({"a.py": "pass\n"})
    assert [(f["status"], f["severity"], f["broken_by"]) for f in repo.findings()] == [("removed", "warning", None)]
    assert len(repo.ask("recall", "basket total")["withheld"]) == 1
    repo.write({"new.py": code})
    assert repo.findings() == []
    assert len(repo.ask("recall", "basket total")["recalled"]) == 1


def test_a_missing_object_hides_no_other_file():
    repo = Repo(files={"cart.py": "def load_cart(): ...\n", "big.js": "lost\n", "CLAUDE.md": "Call `load_cart()`.\n"})
    blob = repo.git("rev-parse", "HEAD:big.js")
    repo.commit({"cart.py": "pass\n", "big.js": "kept\n"})
    (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert [finding["text"] for finding in repo.findings()] == ["load_cart()"]


def test_commits_are_ordered_by_ancestry_not_by_their_dates():
    repo = Repo(files={"AGENTS.md": "Start in auth.py, on Node 20.\n", "src/auth.py": ..., ".nvmrc": "20\n"})
    commit = repo.commit({"src/auth.py": None, ".nvmrc": "22\n"}, at=1_000_000_000)
    assert [finding["broken_by"] for finding in repo.findings()] == [commit] * 2


def test_show_gives_the_reason_for_each_silence_and_the_summary_counts_bare_memories():
    note = "- Be brief.\n- See `src/a.py`, not `src/b.py`. Use `useState` and `made_up()`.\n"
    repo = Repo(files={"AGENTS.md": note, "src/a.py": ..., "src/b.py": ..., "a.ts": "useState(1)\n"})
    repo.commit({"src/b.py": None})
    assert "nothing is stale. 1 memory had nothing to check." in repo.cli("check").out
    name = repo.memories()[1]["id"]
    assert [(one["text"], one["reason"]) for one in repo.ask("show", name)["not_checked"]] == [
        ("src/b.py", "no-claim"),
        ("useState", "still-used"),
        ("made_up()", "never-here"),
    ]
    assert "the code still has the word" in repo.cli("show", name).out
