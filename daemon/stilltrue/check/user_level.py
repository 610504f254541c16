"""Judges user-level files, which belong to no workspace: only their absolute and `~` paths, and their imports."""

import os
from collections.abc import Container, Sequence
from functools import cache

from stilltrue import globs, places
from stilltrue.errors import GitFailure
from stilltrue.git import content, layout, log
from stilltrue.model import Edit
from stilltrue.references import departures, disk, names
from stilltrue.references.history import History
from stilltrue.references.trail import Trail
from stilltrue.references.verdict import SILENT, Case, Verdict
from stilltrue.shelf import Shelf

_COME_AND_GO = ("/tmp/", "/run/", "/Volumes/", "/mnt/", "/media/")


def judge(cases: Sequence[Case], seen: Container[str], trail: Trail) -> list[Verdict]:
    """`seen` holds the paths that were there at an earlier check."""
    history_of = cache(_history)

    def verdict(case: Case) -> Verdict:
        if (path := _absolute(case)) is None:
            return SILENT
        exists = os.path.lexists(path)
        trail.follow(case.memory)
        trail.note("disk", disk.fact("exists", path, exists))
        if exists:
            return Verdict("holds", path)
        if case.reference.tone != "plain":
            return SILENT
        root = layout.find_root(path)
        past = history_of(root) if root else None
        return (root and past and _from_history(case, path, root, past)) or _without_history(case, path, path in seen)

    return list(map(verdict, cases))


def _absolute(case: Case) -> str | None:
    reference = case.reference
    if reference.tool or reference.kind == "symbol" or globs.is_glob(reference.target):
        return None
    if reference.form == "import":
        return os.path.normpath(os.path.join(os.path.dirname(case.file.name), os.path.expanduser(reference.target)))
    # `/review` is a command, not a file.
    is_absolute = reference.target.startswith("~/") or (reference.target[0] == "/" and "/" in reference.target[1:])
    return places.expand(reference.target) if is_absolute else None


def _from_history(case: Case, path: str, root: str, past: History) -> Verdict | None:
    guesses = None
    while guesses != past.guesses:
        past.learn(root)
        guesses, fate = past.guesses, past.fate(path[len(root) + 1 :])
    if fate is None:
        return None
    reference, shown = case.reference, places.short(path)
    if fate.successor is None:
        return Verdict("removed", path, f"{shown} was removed", fate.commit)
    new = os.path.join(root, fate.successor)
    written = reference.text.removesuffix(names.suffix_of(reference.text))
    text = (new if written.startswith("/") else places.short(new)) + ("/" if written.endswith("/") else "")
    edits = (Edit(reference.line, reference.column, written, text),) if " " not in text else ()
    return Verdict("moved", path, f"{shown} is now {places.short(new)}", fate.commit, new, edits)


def _without_history(case: Case, path: str, was_seen: bool) -> Verdict:
    shown = places.short(path)
    if was_seen and os.path.isdir(os.path.dirname(path)) and not path.startswith(_COME_AND_GO):
        return Verdict("removed", path, f"{shown} was removed")
    is_ours = places.inside(path, places.home()) and not names.is_placeholder(shown) and not names.is_local(path)
    if case.reference.form == "import" or (is_ours and case.file.role == "instructions"):
        return Verdict("unknown", path, f"{shown} does not exist")
    return SILENT


def _history(root: str) -> History | None:
    try:
        repository = layout.of(root)
        if repository is None or (head := repository.head()) is None:
            return None
        tracked = content.tree(root, head)
        rows = departures.in_changes(log.changes(root, head), 0, lambda _: False, lambda _: False)
    except GitFailure:
        return None
    record = departures.Departures()
    record.add(row for row in rows if row.path not in tracked)
    return History(record, Shelf(), Trail(), lambda path: os.path.lexists(f"{root}/{path}"), lambda _: None)
