"""After a commit, only the memories that it can have affected are judged again."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from types import SimpleNamespace

import pytest

from stilltrue import config, ledger
from stilltrue.check import evaluate, run
from stilltrue.check.cache import invalidation
from stilltrue.judge import dispatch
from stilltrue.system import paged_map
from tests.support import Repo

NOTES = {
    "AGENTS.md": "".join(f"- Part {n} is in `src/part{n}/index.py`.\n" for n in range(20)),
    "CLAUDE.md": "- Run `make lint`.\n- Call `load_token`.\n- Guides are `docs/*.md`.\n- Mind `lib/old.py`.\n",
}
CODE = {
    **{f"src/part{n}/index.py": ... for n in range(20)},
    "Makefile": "lint:\n",
    "token.py": "def load_token(): ...\n",
    "docs/a.md": ...,
    "lib/old.py": ...,
    "spare": ...,
}


@pytest.fixture
def judged(monkeypatch):
    """Gives a function that checks as the daemon does after a commit, and says what came before the judges."""
    heard, judge = [], dispatch.judge_all

    def listen(cases, *rest):
        heard.extend(case.reference.text for case in cases if case.reference.kind in ("path", "command", "symbol"))
        return judge(cases, *rest)

    def check(repo):
        heard.clear()
        with ledger.opened() as opened:
            row = run.check(opened, str(repo.path), config.Settings(), after_commit=True)
            return set(heard), [(finding.text, finding.status) for finding in opened.checks.findings(row)]

    monkeypatch.setattr(dispatch, "judge_all", listen)
    monkeypatch.setattr(invalidation, "SMALL_TREE", 0)
    return check


@pytest.mark.parametrize(
    ("change", "broken"),
    [
        ({"src/part3/index.py": "edited"}, None),
        ({"spare": None, "src/new.py": "new"}, None),
        ({"token.py": "import os\ndef load_token(): ...\n"}, None),
        ({"docs/b.md": "more"}, None),
        ({"src/part3/index.py": None}, "src/part3/index.py"),
        ({"Makefile": "all:\n"}, "make lint"),
        ({"token.py": "pass\n"}, "load_token"),
        ({"docs/a.md": None}, "docs/*.md"),
    ],
)
def test_a_commit_has_only_what_it_touches_judged(judged, change, broken):
    repo = Repo(files=NOTES | CODE)
    assert len(judged(repo)[0]) == 24
    repo.commit(change)
    assert judged(repo) == (({broken}, [(broken, "removed")]) if broken else (set(), []))


def test_an_edit_has_only_its_own_file_judged(judged):
    repo = Repo(files=NOTES | CODE)
    judged(repo)
    repo.commit({"CLAUDE.md": "- Mind `lib/old.py` and `spare/`.\n"})
    assert judged(repo)[0] == {"lib/old.py", "spare/"}
    assert len(repo.memories()) == 21


def test_a_successor_that_no_memory_names_is_followed(judged):
    repo = Repo(files=NOTES | CODE)
    judged(repo)
    repo.move("lib/old.py", "lib/new.py")
    assert judged(repo)[1] == [("lib/old.py", "moved")]
    repo.commit({"lib/new.py": None})
    assert judged(repo) == ({"lib/old.py"}, [("lib/old.py", "removed")])
    repo.git("revert", "--no-edit", "HEAD")
    assert judged(repo)[1] == [("lib/old.py", "moved")]


def test_the_first_memory_file_is_seen_in_its_commit(judged):
    repo = Repo(files=CODE)
    judged(repo)
    repo.commit({"lib/old.py": None})
    assert judged(repo) == (set(), [])
    repo.commit(NOTES)
    assert judged(repo)[1] == [("lib/old.py", "removed")]


def test_a_new_import_is_followed_in_its_commit(judged):
    repo = Repo(files=NOTES | CODE | {"docs/a.md": "- See `src/part1/gone.py`.\n"})
    judged(repo)
    repo.commit({"CLAUDE.md": "@docs/a.md\n"})
    assert judged(repo)[1] == [("src/part1/gone.py", "unknown")]


def test_in_a_small_workspace_an_ignored_file_stands_in_at_once(judged, monkeypatch):
    monkeypatch.setattr(invalidation, "SMALL_TREE", 100)
    repo = Repo(files={"AGENTS.md": "- Keys are in `vault.py`.\n", "src/vault.py": ..., ".gitignore": "local/\n"})
    judged(repo)
    repo.commit({"local/vault.py": repo.read("src/vault.py"), "src/vault.py": None})
    assert judged(repo) == ({"vault.py"}, [])


def test_a_target_that_was_back_only_in_the_work_tree_keeps_its_commit():
    repo = Repo(files=NOTES | CODE)
    commit = repo.commit({"Makefile": "all:\n"})
    repo.write({"Makefile": "lint:\n"})
    assert repo.findings() == []
    repo.git("checkout", "Makefile")
    assert [finding["broken_by"] for finding in repo.findings()] == [commit]


def test_a_paged_map_reads_and_writes_only_the_pages_that_are_asked_for():
    first = paged_map.PagedMap()
    first.fill({f"key {n}": [n] for n in range(1000)})
    stored, read = first.pages(), []
    again = paged_map.PagedMap(stored.total, lambda numbers: [stored.changed[read.append(n) or n] for n in numbers])
    again.setdefault("key 7", []).append(8)
    assert (again.get("key 7"), len(read)) == ([7, 8], 1)
    assert again.whole() == first.whole() | {"key 7": [7, 8]}
    assert list(again.pages().changed) == read[:1]


def test_an_amend_and_a_switch_have_only_what_they_touch_judged(judged):
    repo = Repo(files=NOTES | CODE)
    repo.git("branch", "before")
    repo.commit({"lib/old.py": None})
    judged(repo)
    repo.git("commit", "-q", "--amend", "-m", "Reworded")
    assert judged(repo) == ({"lib/old.py"}, [("lib/old.py", "removed")])
    assert [finding["broken_by"] for finding in repo.findings()] == [repo.head]
    repo.git("switch", "-q", "before")
    assert judged(repo) == ({"lib/old.py"}, [])


def test_no_verdict_depends_on_when_a_thread_runs(monkeypatch):
    class AsLateAsCanBe(ThreadPoolExecutor):
        def submit(self, function, *arguments):
            result = cache(lambda: function(*arguments))
            return SimpleNamespace(result=lambda timeout=None: result(), cancel=lambda: None)

    monkeypatch.setattr(evaluate, "ThreadPoolExecutor", AsLateAsCanBe)
    repo = Repo(files=NOTES | CODE)
    repo.commit({"lib/old.py": None})
    assert repo.verdicts() == [("lib/old.py", "removed", None)]
    assert [memory["state"] for memory in repo.memories()].count("fresh") == 23
