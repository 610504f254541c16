"""Plays one small story: a note is committed beside some files, then a change is."""

import json

from tests.support import Repo


def package(**sections):
    return json.dumps(sections, indent=2) + "\n"


def fenced(language, code):
    return f"```{language}\n{code}\n```"


def after(note, before, change):
    """Returns kind, text, status, severity and the first words offered for each finding."""
    repo = Repo(files={**before, "AGENTS.md": note + "\n"})
    assert repo.findings() == []
    commit = repo.commit(change)
    found = repo.findings()
    repo.commit({"later": ...})
    assert found == repo.findings() == repo.findings("--no-ledger")
    assert [finding["broken_by"] for finding in found] == [commit] * len(found)
    for finding in found:
        assert note.split("\n")[finding["line"] - 1].startswith(finding["text"], finding["column"] - 1)
    offers = [finding["replacement"] or next(iter(finding["suggestions"]), None) for finding in found]
    return [(f["kind"], f["text"], f["status"], f["severity"], offer) for f, offer in zip(found, offers, strict=True)]


def swapped(note, path, text, old, new, others=None):
    """Works as `after`, for a change that replaces some words in one file."""
    assert old in text
    return after(note, {path: text, **(others or {})}, {path: text.replace(old, new)})
