"""The verdict on a path that a note outside the workspace gives from its own folder, as an auto-memory index does."""

import os

from stilltrue.index.view import RepositoryView
from stilltrue.judge.case import SILENT, Case, Verdict
from stilltrue.system import pathnames
from stilltrue.text import globs


def find(case: Case, view: RepositoryView) -> Verdict | None:
    """Returns None unless the path leads to something beside the note."""
    found = next(filter(view.files.has_outside, _meant(case)), None)
    return Verdict("holds", found) if found else None


def reworded(case: Case, verdict: Verdict) -> Verdict:
    """Returns the workspace's verdict, unless it only failed to find what was never meant to be there."""
    target, meant = case.reference.target, _meant(case)
    if verdict.status != "unknown" or not meant or "/" in target.removeprefix("./") or not target.endswith(".md"):
        return verdict
    message = f"{os.path.basename(target)} is not in {pathnames.short(os.path.dirname(case.file.name))}"
    return Verdict("unknown", meant[0], message) if case.reference.form == "link" else SILENT


def _meant(case: Case) -> list[str]:
    target, folder = case.reference.target, os.path.dirname(case.file.name)
    if not os.path.isabs(folder) or target.startswith(("/", "~")) or globs.is_glob(target):
        return []
    own = os.path.basename(folder) + "/"  # "see memory/testing.md"
    return [
        os.path.normpath(f"{folder}/{path}")
        for path in dict.fromkeys((target, target.removeprefix(own)))
        if path.strip("./")
    ]
