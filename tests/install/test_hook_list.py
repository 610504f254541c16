"""The git hook starts Python for the commits that can break a memory, and for hardly any other."""

import pytest

from stilltrue.system import templates
from tests.support import PROGRAM, Repo, configure, inbox, package, put

NOTES = "- Call `load_cart()`.\n- React 18\n- Run `npm run lint`.\n- See `long.py:30` and `doc/api/`.\n"
CODE = "def load_cart():\n    return 1\n"
MANIFEST = package(scripts={"lint": "a"}, dependencies={"react": "^18.2.0", "other": "1.0.0"})
LONG = "x = 1\n" * 50


@pytest.fixture
def repo(home, monkeypatch):
    wrapper = put("bin/stilltrue", f'#!/bin/sh\necho >> "$HOME/starts"\nexec "{PROGRAM}" "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setattr(templates, "program", lambda: str(wrapper))
    monkeypatch.setenv("STILLTRUE_HOOK_SECONDS", "60")
    files = {"AGENTS.md": NOTES, "my cårt.py": CODE, "package.json": MANIFEST, "long.py": LONG, "doc/api/a.md": ...}
    repo = Repo("code/my app", files)
    repo.cli("hooks", "install")
    repo.starts = lambda: (
        put("starts", (home / "starts").read_text() if (home / "starts").exists() else "").stat().st_size
    )
    return repo


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"my cårt.py": CODE.replace("load_cart", "load_cart_now")}, "load_cart is now load_cart_now"),
        ({"my cårt.py": "# load_cart is gone\n"}, "load_cart is no longer in the code"),
        ({"package.json": MANIFEST.replace("18.2.0", "19.0.1")}, "react is 19.0.1"),
        ({"package.json": MANIFEST.replace('"lint"', '"check"')}, "the script lint of package.json is now check"),
        ({"long.py": "x = 1\n" * 20}, "has only 20 lines"),
    ],
)
def test_the_committer_is_told(repo, change, told):
    repo.commit({"other.py": ...})
    repo.commit(change)
    assert (told in repo.said, repo.starts()) == (True, 1)


def test_edits_beside_the_words_start_nothing(repo):
    repo.commit({"my cårt.py": CODE.replace("1", "2")})
    repo.commit({"my cårt.py": CODE.replace("()", "(user)")})
    repo.commit({"package.json": MANIFEST.replace("1.0.0", "2.0.0").replace('"a"', '"b"')})
    repo.commit({"long.py": "x = 1\n" * 40, "new.py": ...})
    assert repo.starts() == 0


@pytest.mark.parametrize("name", ["AGENTS.md", "web/CLAUDE.md", ".cursor/rules/a.mdc"])
def test_a_new_memory_renews_the_list(repo, name):
    repo.commit({"b.py": "def save_cart(): ...\n", name: "Call `save_cart()`.\n"})
    repo.commit({"b.py": "pass\n"})
    assert "save_cart is no longer in the code" in repo.said


def test_whoever_obeys_a_stale_note_is_told(repo):
    repo.move("doc", "docs")
    commit = repo.commit({"doc/api/b.md": ...})
    assert "doc/api/b.md was put in the old place" in repo.said
    assert [notice["commit"] for notice in inbox()] == [commit]


@pytest.mark.parametrize("settings", ["", "[hooks]\nreport = false\n"])
def test_a_missing_list_costs_one_start(repo, home, settings):
    configure(settings)
    next((home / ".local/state/stilltrue/watched").rglob(".list")).unlink()
    for name in "abc":
        repo.commit({name: ...})
    assert repo.starts() == 1


@pytest.mark.parametrize(
    ("note", "name", "before", "after"),
    [
        ("Run `make docs`.", "Makefile", "docs:\n\ttrue\n", "docs-html:\n\ttrue\n"),
        ("Run `npm run lint`.", "package.json", package(scripts={"lint": "a"}), package(scripts={"lint:js": "a"})),
        ("`MAX_RETRIES` defaults to 3.", "a.py", "MAX_RETRIES = 3\n", "MAX_RETRIES = 5  # was 3\n"),
        ("`MAX_RETRIES` defaults to 3.", "a.py", "MAX_RETRIES = 3\n", "MAX_RETRIES = 5\nMAX_DEPTH = 3\n"),
        ("`RATIO` defaults to 3.", "a.py", "RATIO = 3\n", "RATIO = 3.5\n"),
        ("Call `load_cart()`.", "a.py", "def load_cart(): ...\n", "def fetch(): ...  # was load_cart()\n"),
        ("Call `load_cart()`.", "a.js", "function load_cart() {}\n", "// function load_cart() {}\n"),
        ("Call `load_cart()`.", "a.js", "function load_cart() {}\n", "/*\nfunction load_cart() {}\n*/\n"),
        ("Run `make docs`.", "Makefile", "docs:\n\ttrue\n.PHONY: docs\n", "site: x\n\techo docs\n.PHONY: docs\n"),
        ("There are 2 locales in `locales.json`.", "locales.json", '["de", "en"]\n', '["de", "en", "fr"]\n'),
    ],
)
def test_the_old_word_in_an_added_line_hides_nothing(program, note, name, before, after):
    repo = Repo(files={"AGENTS.md": f"- {note}\n", name: before})
    repo.cli("hooks", "install")
    repo.commit({name: after})
    errors = [finding["message"] for finding in repo.findings() if finding["severity"] == "error"]
    assert [message in repo.said for message in errors] == [True] * len(errors)
    assert errors or "locales" in note


def test_a_note_that_is_stale_when_it_is_merged_is_told_once(repo):
    repo.commit({"gone/old.py": ...})
    repo.git("switch", "-qc", "notes")
    written = repo.commit({"AGENTS.md": NOTES + "- See `gone/old.py`.\n"})
    repo.git("switch", "-q", "main")
    repo.commit({"gone/old.py": None})
    assert "gone/old.py was removed" in repo.git("merge", "--no-edit", written)
    repo.commit({"AGENTS.md": NOTES + "- See `gone/old.py`.\n- Be brief.\n"})
    assert repo.said == ""


def test_so_is_one_that_the_code_no_longer_excuses(repo):
    repo.commit({"data/scoring.json": ..., "app.js": 'load("scoring.json")\n', "CLAUDE.md": "- Edit `scoring.json`.\n"})
    repo.commit({"data/scoring.json": None})
    assert repo.said == ""
    repo.commit({"app.js": "load()\n"})
    assert "scoring.json was removed" in repo.said


@pytest.mark.parametrize(
    ("name", "whole", "broken"),
    [
        ("doc/api/a.md", "a\n", None),
        ("my cårt.py", CODE, "pass\n"),
        ("package.json", MANIFEST, MANIFEST.replace("18", "19")),
    ],
)
def test_what_came_back_unseen_and_goes_again_is_told_again(repo, name, whole, broken):
    for content in (broken, whole, broken):
        repo.commit({name: content})
        assert ("made 1 memory stale" in repo.said) == (content == broken)


def test_a_number_that_counts_nothing_does_not_make_every_commit_start_python(repo):
    note = "## Development\n\n### Style\n- Use Next.js 15 App Router conventions\n"
    manifest = package(dependencies={"next": "15.3.3"})
    repo.commit({"package.json": manifest, "AGENTS.md": note})
    before = repo.starts()
    repo.commit({"other.py": ...})
    assert repo.starts() == before
