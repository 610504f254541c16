"""The corpus's runner, on a corpus of one made-up repository, and the shape of the real one's data."""

import json
from collections import Counter

import pytest

from benchmarks.corpus import __main__ as corpus
from benchmarks.corpus import changes, labels, repositories
from benchmarks.corpus.maintainers import REPLAYS
from benchmarks.corpus.repositories import DATA, State
from benchmarks.corpus.runs import Result, Results
from tests.support import Repo, put

NOTES = "Tokens are in `src/auth.py`.\n\n- `src/a.py`\n- `src/b.py`\n- `src/c.py`\n\nCarts are in `src/cart.py`.\n"
PLACE = {"repo": "acme/shop", "file": "AGENTS.md"}


@pytest.fixture
def shop():
    """Its maintainers correct one path, add to a list, and leave another path stale."""
    repo = Repo("upstream/acme/shop.git", {f"src/{name}.py": ... for name in ("a", "b", "c", "auth", "cart")})
    repo.commit({"AGENTS.md": NOTES})
    repo.git("mv", "src/auth.py", "src/tokens.py")
    repo.corrected = repo.commit({"AGENTS.md": NOTES.replace("auth", "tokens")})
    longer = repo.read("AGENTS.md").replace("c.py`\n", "c.py`\n- `src/till.py`\n")
    repo.added = repo.commit({"src/till.py": ..., "AGENTS.md": longer})
    repo.move("src/cart.py", "src/basket.py")
    repo.git("config", "--global", f"url.{repo.path.parents[1]}/.insteadOf", "https://github.com/")
    put("data/repositories.csv", f"name,commit,half,quick\nacme/shop,{repo.head},tuning,yes\n")
    for one in (*labels.SUBJECTS, *REPLAYS):
        put(f"data/{one.name}.jsonl", "")
    return repo


@pytest.fixture
def run(home, capsys):
    def run(*options):
        status = corpus.main([f"{home}/clones", f"--data={home}/data", f"--cache={home}/cache", *options])
        return status, "".join(capsys.readouterr())

    return run


def test_it_clones_asks_for_labels_scores_them_and_keeps_results(shop, run, home):
    [mined] = map(json.loads, run("--mine=corrections")[1].splitlines())
    assert (mined["commit"], mined["line"], mined["was"], mined["now"]) == (
        (shop.corrected, 1, "src/auth.py", "src/tokens.py")
    )
    put("data/corrections.jsonl", json.dumps(mined | {"kind": "path"}))
    put("data/additions.jsonl", run("--mine=additions")[1])
    status, out = run("--evidence", "--missed")
    row = PLACE | {"line": 8, "kind": "path", "text": "src/cart.py"}
    assert status == 0
    assert f"unlabelled in findings: {json.dumps(row)}\n    path `src/cart.py`" in out
    assert "| Corrections found: path | 100% (1 of 1) |" in out
    assert "| Corrections whose new words are offered first | 100% (1 of 1) |" in out
    assert "| Additions found: partial lists | 100% (1 of 1) |" in out
    assert "missed in" not in out

    put("data/findings.jsonl", json.dumps(row | {"label": "true", "cause": "moved"}))
    (home / "clones").rename(home / "elsewhere")
    out = run()[1]
    assert "| Errors by kind: path | 100% (1 of 1) |" in out
    assert "| Errors in instructions and rules | 100% (1 of 1) |" in out
    assert ("unlabelled in findings" in out, (home / "clones").exists()) == (False, False)


def test_a_repository_that_cannot_be_cloned_is_named(shop, run):
    shop.relocate("gone")
    status, out = run()
    assert (status, "left out: acme/shop: git clone failed" in out) == (1, True)


def test_a_bad_label_is_named(shop, run):
    put("data/fresh.jsonl", json.dumps(PLACE | {"line": 3, "paths": [], "label": "fine", "cause": "x"}))
    status, out = run()
    assert (status, "fresh.jsonl" in out, "('right', 'wrong')" in out) == (2, True, True)


def test_what_is_new_gone_and_changed():
    def results(lines, severity, state):
        common = {"file": "a.md", "column": 1, "kind": "path", "text": "x", "severity": severity, "message": "no x"}
        result = Result([common | {"line": line} for line in lines], [{"file": "a.md", "line": 9, "state": state}], 0)
        return Results({("a/b", State("abc")): result}, [], [])

    before, now = results([1, 2], "error", "fresh"), results([2, 3], "warning", "unanchored")
    assert list(changes.between(before, before, {})) == []
    assert list(changes.between(before, now, {("a/b a.md:1", "path", "x"): "false"})) == [
        "changed severity: a/b a.md:2 warning, unlabelled: no x (at abc)",
        "new: a/b a.md:3 warning, unlabelled: no x (at abc)",
        "gone: a/b a.md:1 error, false: no x (at abc)",
        "fresh is now unanchored: a/b a.md:9 (at abc)",
    ]


def test_the_real_data_is_about_listed_repositories_and_labels_nothing_twice():
    listed = repositories.listed(DATA)
    assert {one.half for one in listed if one.is_quick} == {"tuning"}
    for one in (*labels.SUBJECTS, *REPLAYS):
        assert {row["repo"] for row in labels.rows(DATA / f"{one.name}.jsonl")} <= {one.name for one in listed}
    for subject in labels.SUBJECTS:
        assert labels.labelled(subject, {}, DATA) == []  # which reads and checks every label
        assert max(Counter(map(subject.key, labels.rows(DATA / f"{subject.name}.jsonl"))).values()) == 1
