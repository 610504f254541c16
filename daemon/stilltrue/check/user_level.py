"""Judges user-level files, which belong to no workspace: only their absolute and `~` paths, and their imports."""

import os
from collections.abc import Sequence
from functools import cache

from stilltrue import globs, places
from stilltrue.check.basis import Basis
from stilltrue.errors import GitFailure
from stilltrue.git import content, layout, log
from stilltrue.model import Edit
from stilltrue.references import history, names
from stilltrue.references.verdict import SILENT, Case, Verdict


def judge(cases: Sequence[Case], old: Basis, basis: Basis) -> list[Verdict]:
    history_of = cache(_history)
    verdicts = []
    for case in cases:
        path = _absolute(case)
        if path is not None:
            basis.probes[path] = os.path.lexists(path)
        if path is None or (not basis.probes[path] and case.reference.tone != "plain"):
            verdicts.append(SILENT)
        elif basis.probes[path]:
            verdicts.append(Verdict("holds", path))
        else:
            root = layout.find_root(path)
            verdicts.append(_missing(case, path, root or "", history_of(root) if root else None, old))
    return verdicts


def _absolute(case: Case) -> str | None:
    reference = case.reference
    if reference.tool or reference.kind == "symbol" or globs.is_glob(reference.target):
        return None
    if reference.form == "import":
        return os.path.normpath(os.path.join(os.path.dirname(case.file.name), os.path.expanduser(reference.target)))
    # `/review` is a command, not a file.
    is_absolute = reference.target.startswith("~/") or (reference.target[0] == "/" and "/" in reference.target[1:])
    return places.expand(reference.target) if is_absolute else None


def _missing(case: Case, path: str, root: str, past: history.History | None, old: Basis) -> Verdict:
    reference, shown = case.reference, places.short(path)
    while past and (fate := past.fate(path[len(root) + 1 :])):
        if past.wanted:
            past.learn(log.renames(root, past.wanted))
            continue
        if fate.successor is None:
            return Verdict("removed", path, f"{shown} was removed", fate.commit)
        new = os.path.join(root, fate.successor)
        written = reference.text.removesuffix(names.suffix_of(reference.text))
        text = (new if written.startswith("/") else places.short(new)) + "/" * written.endswith("/")
        edits = (Edit(reference.line, reference.column, written, text),) if " " not in text else ()
        return Verdict("moved", path, f"{shown} is now {places.short(new)}", fate.commit, new, edits)
    parent = os.path.dirname(path)
    if (
        path in old.seen
        and os.path.isdir(parent)
        and not path.startswith(("/tmp/", "/run/", "/Volumes/", "/mnt/", "/media/"))
    ):
        return Verdict("removed", path, f"{shown} was removed")
    is_ours = places.inside(path, places.home()) and not names.is_placeholder(shown) and not names.is_local(path)
    if reference.form == "import" or (is_ours and case.file.role == "instructions"):
        return Verdict("unknown", path, f"{shown} does not exist")
    return SILENT


def _history(root: str) -> history.History | None:
    try:
        repository = layout.of(root)
        if repository is None or (head := repository.head()) is None:
            return None
        tracked = content.tree(root, head)
        rows = history.departures(log.changes(root, head), 0, None)
    except GitFailure:
        return None
    rows = [row for row in rows if row.path not in tracked]
    return history.History(rows, lambda path: os.path.lexists(f"{root}/{path}"), lambda _: None)
