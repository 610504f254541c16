"""The view stands on any tree, and records what it was asked."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from stilltrue.check import reading
from stilltrue.git import search
from stilltrue.index import shared
from stilltrue.index.view import RepositoryView
from stilltrue.index.view import shared as once_a_check
from stilltrue.judge import dispatch
from stilltrue.judge.case import Case
from stilltrue.model import MemoryFile
from stilltrue.text import textfile
from tests.support import Repo

NOTES = "- `src/a.py`\n- `src/b.py`\n- `make one`\n- `make two`\n- `load_one()`\n- `load_two()`\n"


def broken(repo, tree):
    file = MemoryFile("AGENTS.md", str(repo.path / "AGENTS.md"), "codex", "instructions")
    cases = [
        Case(reference, file, "")
        for own in reading.read(file, lambda file: textfile.read_bytes(file.path)).references
        for reference in own
    ]
    with contextlib.closing(shared.opened(str(repo.path), tree)) as repository, ThreadPoolExecutor() as pool:
        verdicts = dispatch.judge_all(cases, repository, pool).verdicts
    return {case.reference.text for case, verdict in zip(cases, verdicts, strict=True) if verdict.is_finding}


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        ("HEAD", set()),
        (search.INDEX, {"src/a.py", "make one", "load_one()"}),
        (search.WORK_TREE, {"src/b.py", "make two", "load_two()"}),
    ],
)
def test_each_tree_gets_its_own_verdicts(tree, expected):
    code = "def load_one(): ...\ndef load_two(): ...\n"
    repo = Repo(files={"AGENTS.md": NOTES, "src/a.py": ..., "src/b.py": ..., "Makefile": "one:\ntwo:\n", "c.py": code})
    repo.write({"src/a.py": None, "Makefile": "two:\n", "c.py": "def load_two(): ...\n"})
    repo.git("add", "-A")
    repo.write({"src/a.py": ..., "src/b.py": None, "Makefile": "one:\n", "c.py": "def load_one(): ...\n"})
    assert broken(repo, repo.head if tree == "HEAD" else tree) == expected


def test_a_shared_result_is_computed_once_and_recorded_for_each_view(app):
    calls = []

    @once_a_check
    def size(view, path):
        calls.append(path)
        return len(view.files.read(path))

    with contextlib.closing(shared.opened(str(app.path))) as repository:
        first, second, third = (RepositoryView(repository) for _ in range(3))
        assert size(first, "src/auth.py") == size(second, "src/auth.py") == len(app.read("src/auth.py"))
    assert calls == ["src/auth.py"]
    assert ("content", "src/auth.py") in first.dependencies == second.dependencies
    assert third.dependencies == set()
