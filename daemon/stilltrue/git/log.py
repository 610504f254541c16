"""Questions about commits and what they changed. Each is one process, however many paths it is about."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from stilltrue.errors import GitFailure, GitUnavailable
from stilltrue.git.process import run
from stilltrue.model import Commit

_FORMAT = ("--format=%x01%H %ct %s", "--encoding=UTF-8", "--no-notes", "-z")
_RAW = ("--raw", "--no-abbrev", "--root", "--no-textconv", "--no-ext-diff", "--no-relative", "--ignore-submodules=none")


class Change(NamedTuple):
    commit: Commit
    status: str  # A, D, M, R or T
    path: str  # for a rename, where it went
    old_path: str
    old_blob: str
    new_blob: str
    is_folder: bool = False


class Step(NamedTuple):
    """How HEAD got from one commit to another."""

    dropped: frozenset[str]
    merges: tuple[str, ...]


def changes(root: str, *revisions: str) -> list[Change]:
    """Oldest first, on every merged branch too."""
    options = ("--no-merges", "--date-order")
    try:
        found = _log(root, revisions, (), *options, "-M", "-l1000")
    except GitUnavailable:
        raise
    except GitFailure:  # a blob is missing, as in a partial clone; exact renames need none
        found = _log(root, revisions, (), *options, "-M100%")
    return found[::-1]


def versions(root: str, revisions: str, paths: Iterable[str]) -> list[Change]:
    """The changes to these files, newest first, with those that a merged branch made and took back."""
    return _log(root, [revisions], paths, "--no-renames", "--date-order", "--full-history", "--no-merges")


def dropping_merges(root: str, head: str, paths: Iterable[str]) -> list[Change]:
    options = ("--merges", "--full-history", "--diff-merges=separate", "--no-renames", "--diff-filter=D")
    return _log(root, [head], paths, *options, "--date-order")


def occurrence_changes(root: str, revisions: str, word: str, paths: Iterable[str]) -> list[Change]:
    """The commits that changed how often a word stands in these files, newest first."""
    return _log(root, [revisions], paths, "--no-renames", "--date-order", f"-S{word}")


def recent(root: str, *revisions: str, limit: int) -> list[Change]:
    return _log(root, revisions, (), "--no-merges", "-M100%", f"--max-count={limit}")


def between(root: str, old: str, new: str) -> list[Change]:
    """Folders that came or went are listed too."""
    output = run(root, "diff-tree", "-r", "-t", "-z", *_RAW, "--no-renames", old, new)
    return list(_parse(output, Commit(new, 0, "")))


def staged(root: str, head: str) -> list[Change]:
    output = run(root, "diff-index", "--cached", "-z", *_RAW, "-M", head)
    return list(_parse(output, Commit(head, 0, "")))


def step(root: str, old: str, new: str) -> Step | None:
    """None when the old commit has been pruned."""
    try:
        rows = run(root, "rev-list", "--left-right", "--parents", f"{old}...{new}", "--").decode().splitlines()
    except GitUnavailable:
        raise
    except GitFailure:
        return None
    return Step(
        frozenset(row[1:].split()[0] for row in rows if row[0] == "<"),
        tuple(row[1:].split()[0] for row in rows if row[0] == ">" and row.count(" ") > 1),
    )


def commits(root: str, *revisions: str) -> list[Commit]:
    """Newest first."""
    return [_commit(row) for row in run(root, "log", *_FORMAT, *revisions, "--").split(b"\0") if row]


def resolve(root: str, names: Iterable[str]) -> dict[str, Commit]:
    """The commits that these names stand for. A name that git does not know is left out."""
    names = [name for name in dict.fromkeys(names) if name and "\n" not in name]
    if not names:
        return {}
    asked = os.fsencode("".join(f"{name}^{{commit}}\n" for name in names))
    rows = os.fsdecode(run(root, "cat-file", "--batch-check=%(objectname)", stdin=asked)).split("\n")
    ids = {name: row for name, row in zip(names, rows, strict=False) if " " not in row}
    known = {commit.id: commit for commit in commits(root, "--no-walk", *set(ids.values()))} if ids else {}
    return {name: known[found] for name, found in ids.items()}


def merge_base(root: str, one: str, other: str) -> str | None:
    return run(root, "merge-base", one, other, ok=(0, 1)).decode().strip() or None


def first_commit(root: str, head: str) -> str:
    return run(root, "rev-list", "--max-parents=0", "--first-parent", head, "--").decode().split()[-1]


def _log(root: str, revisions: Iterable[str], paths: Iterable[str], *options: str) -> list[Change]:
    # Standard input has no length limit, but is read by lines: a newline in a name is matched by a wildcard.
    specs = [f":(glob){path}".replace("\n", "?") if "\n" in path else f":(literal){path}" for path in paths]
    asked = os.fsencode("".join(f"{line}\n" for line in (*revisions, "--", *specs)))
    return list(_parse(run(root, "log", *_FORMAT, *_RAW, *options, "--stdin", stdin=asked), Commit("", 0, "")))


def _commit(row: bytes) -> Commit:
    commit, time, subject = [*row[1:].decode(errors="replace").split(" ", 2), "", ""][:3]
    return Commit(commit, int(time) if time.isdecimal() else 0, subject[:200])


def _parse(output: bytes, commit: Commit) -> Iterator[Change]:
    fields = iter(output.split(b"\0"))
    for field in fields:
        field = field.lstrip(b"\n")
        if field.startswith(b"\x01"):
            commit = _commit(field)
        elif field.startswith(b":"):
            old_mode, new_mode, old_blob, new_blob, status = field.decode().split(" ")
            old_path = path = next(fields).decode(errors="surrogateescape")
            if status[0] in "RC":
                path = next(fields).decode(errors="surrogateescape")
            yield Change(commit, status[0], path, old_path, old_blob, new_blob, "040000" in (old_mode[1:], new_mode))
