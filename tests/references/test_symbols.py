import pytest

from tests.support import Repo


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
