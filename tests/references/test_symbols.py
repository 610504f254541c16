import re

import pytest

from tests.support import Repo, put


@pytest.mark.parametrize(
    ("span", "code"),
    [
        ("refresh_token()", "def refresh_token(): ...\n"),
        ("TokenStore", "export class TokenStore {}\n"),
        ("Provider::ProviderResponse", "ProviderResponse = Data.define\n"),
        ("store.loadAll", "func (s *Store) loadAll() {\n"),
        ("API_TIMEOUT", "wait(os.environ['API_TIMEOUT'])\n"),
    ],
)
def test_a_symbol_is_followed_until_no_file_has_it(span, code):
    repo = Repo(files={"a.code": code, "AGENTS.md": f"It will call `{span}` for that.\n"})
    assert [memory["state"] for memory in repo.memories()] == ["fresh"]
    repo.commit({"a.code": "\n", "b.code": "x\n" + code})
    assert repo.findings() == []
    commit = repo.commit({"b.code": "x\n", "CHANGELOG.md": f"Dropped {span}\n"})
    repo.commit({"c.code": ...})
    for options in ((), ("--no-ledger",)):
        assert [(f["kind"], f["text"], f["broken_by"]) for f in repo.findings(*options)] == [("symbol", span, commit)]
    repo.commit({"c.code": code})
    assert repo.findings() == []


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Prefer `useEffect` there.", "import { useEffect } from 'react'\nuseEffect(f)\n"),
        ("Do not use `current_family`.", "def current_family; end\n"),
        ("Call `never_written()`.", "pass\n"),
        ("Name it well, e.g. `TokenStore`.", "class TokenStore: ...\n"),
    ],
)
def test_no_error_without_a_definition_and_a_claim(text, code):
    repo = Repo(files={"a.code": code, "AGENTS.md": text + "\n"})
    repo.commit({"a.code": "\n"})
    assert repo.findings() == []


def test_a_symbol_first_named_after_it_went_is_no_error():
    repo = Repo(files={"a.py": "def load_all(): ...\n", "AGENTS.md": "Be brief.\n"})
    repo.commit({"a.py": "\n"})
    repo.write({"AGENTS.md": "Be brief.\n\nThe library has `load_all()`.\n"})
    assert repo.findings() == []


def test_drift_is_a_note_in_show_until_the_memory_is_confirmed(app):
    [memory] = app.memories()
    app.commit({"src/auth.py": "all = 'new'\n"})
    assert app.findings() == []
    assert [(f["status"], f["severity"], f["column"]) for f in app.ask("show", memory["id"])["findings"]] == [
        ("changed", "note", 28)
    ]
    assert app.cli("verify", memory["id"]).status == 0
    assert app.ask("show", memory["id"])["findings"] == []


@pytest.mark.parametrize("reworded", ["The cart comes from `load_cart`.", "Always go through `cart.load_cart()`."])
def test_rewording_keeps_a_finding_beside_a_longer_name(reworded):
    items, longer = "def load_cart_items(): ...\n", "- Items: `load_cart_items`.\n"
    repo = Repo(files={"a.py": items, "AGENTS.md": longer})
    repo.commit({"a.py": items + "def load_cart(): ...\n", "AGENTS.md": longer + "- Use `load_cart`.\n"})
    commit = repo.commit({"a.py": items})
    assert len(repo.findings()) == 1
    repo.commit({"AGENTS.md": f"{longer}- {reworded}\n"})
    for options in ((), ("--no-ledger",)):
        assert [finding["broken_by"] for finding in repo.findings(*options)] == [commit]


@pytest.mark.parametrize("is_known", [False, True])
def test_auto_memory_that_names_a_function_removed_before_the_file_was_seen(is_known):
    repo = Repo(files={"a.py": "def load_cart(): ...\n", "AGENTS.md": "Be brief.\n"})
    commit = repo.commit({"a.py": "pass\n"})
    repo.commit({"b.py": ...})
    assert not is_known or repo.findings() == []
    put(f".claude/projects/{re.sub(r'[^A-Za-z0-9]', '-', str(repo.path))}/memory/MEMORY.md", "- Call `load_cart()`.\n")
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


def test_a_function_in_a_file_that_git_is_told_not_to_diff_is_alive():
    repo = Repo(files={"a.py": "def load_cart(): ...\n", "AGENTS.md": "Call `load_cart()`.\n"})
    repo.commit({"a.py": "pass\n", "b.py": "import os\ndef load_cart(): ...\n", ".gitattributes": "b.py -diff\n"})
    assert repo.findings() == []
