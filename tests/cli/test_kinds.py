"""What works for paths works for every kind."""

import json

import pytest

from tests.support import Repo, configure

NOTES = "- The shop runs on Node 20.\n- The shop has 2 locale files in `locales/`.\n- The shop starts in `src/a.py`.\n"


@pytest.fixture
def repo():
    files = {".nvmrc": "20\n", "locales/a.json": "{}", "locales/b.json": "[]", "src/a.py": ..., "src/b.py": ...}
    repo = Repo(files={".serena/memories/a.md": NOTES, **files})
    repo.checked = repo.ask("show", repo.memories()[0]["id"])["checked"]
    repo.commit({".nvmrc": "22\n", "locales/c.json": "1"})
    repo.commit({"src/a.py": None})
    return repo


def kinds(repo, *options):
    return [finding["kind"] for finding in repo.findings(*options)]


def test_show_names_each_anchor(repo):
    assert repo.checked[1:] == [{"text": "20", "kind": "version", "file": ".nvmrc", "word": "node"}]
    assert "locales/" in repo.cli("show", repo.memories()[1]["id"]).out.partition("Checked")[2]


def test_skip(repo):
    assert kinds(repo, "--skip", "version", "--skip", "path") == ["count"]
    assert repo.cli("check", "--skip", "version,path").status == 0
    assert kinds(repo) == ["version", "count", "path"]
    repo.write({".stilltrue.toml": 'skip = ["count"]\n'})
    configure('[check]\nskip = ["path"]\n')
    assert kinds(repo) == ["version"]
    assert [memory["state"] for memory in repo.memories()] == ["stale", "unanchored", "unanchored"]


def test_a_name_that_is_no_kind(repo):
    result = repo.cli("check", "--skip", "versions")
    assert (result.status, "versions, which is not a kind" in result.err) == (2, True)
    repo.write({".stilltrue.toml": 'skip = ["versions"]\n'})
    assert "versions, which is not a kind" in repo.cli("check").err


def test_since_sarif_and_dismissal(repo):
    assert kinds(repo, "--since", "HEAD^") == ["path"]
    run = json.loads(repo.cli("check", "--format", "sarif").out)["runs"][0]
    assert {result["ruleId"] for result in run["results"]} <= {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert run["results"][0]["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"] == {"text": "22"}
    repo.cli("dismiss", repo.findings()[0]["id"])
    assert kinds(repo) == ["count", "path"]


def test_recall_withholds_a_version_and_not_a_count(repo):
    assert len(repo.ask("recall", "shop runs on node")["withheld"]) == 1
    assert [hit["state"] for hit in repo.ask("recall", "shop locale files")["recalled"]] == ["suspect"]
