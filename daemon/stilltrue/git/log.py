"""Queries about commits and their changes. Each starts one process, however many paths it covers."""

import contextlib
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import reduce
from itertools import pairwise
from operator import or_
from typing import NamedTuple

from stilltrue.errors import GitFailure
from stilltrue.git import partial
from stilltrue.git.process import run
from stilltrue.model import Commit

_FORMAT = ("--format=%x01%H %ct %s", "--encoding=UTF-8", "--no-notes", "-z")
_RAW = ("--raw", "--no-abbrev", "--root", "--no-textconv", "--no-ext-diff", "--no-relative", "--ignore-submodules=none")
_WALKING = ("--no-walk", "--date-order", "--max-count", "--merges", "--no-merges")  # options that choose commits


class Change(NamedTuple):
    commit: Commit
    status: str  # A, D, M, R or T
    path: str  # for a rename, where it went
    old_path: str
    old_blob: str
    new_blob: str
    mode: str = ""  # the new one, or for a deletion the old
    similarity: int = 0  # of a rename, in percent

    @property
    def is_folder(self) -> bool:
        return self.mode == "040000"


class Message(NamedTuple):
    commit: Commit
    text: str
    number: int  # in one answer, a commit has a higher one than any that came after it


class HeadMove(NamedTuple):
    """How HEAD got from one commit to another."""

    dropped: frozenset[str]
    merges: tuple[str, ...]  # among the commits that it gained
    drops_a_merge: bool


def paths_in(changes: Iterable[Change]) -> set[str]:
    """Returns every path that the changes touch, with both ends of a rename."""
    return {path for change in changes for path in (change.path, change.old_path)}


def changes(root: str, *revisions: str) -> list[Change]:
    """Returns the changes, oldest first, on merged branches too.

    Only exact renames are paired, which needs no content.
    """
    return _log(root, revisions, (), "--no-merges", "--date-order", "-M100%")[::-1]


def renames(root: str, commits: Collection[str]) -> dict[str, dict[str, str]]:
    """Returns, for each commit, where each file that it renamed and edited went."""
    found: dict[str, dict[str, str]] = {commit: {} for commit in commits}
    for change in _similar(root, commits) if commits else ():
        if change.similarity >= 50 or _named_alike(change.old_path, change.path):
            found[change.commit.id].setdefault(change.old_path, change.path)
    return found


def _similar(root: str, commits: Collection[str]) -> list[Change]:
    """Pairs files by their content, in those of the commits that have all of it."""
    options = ("--no-walk", "--diff-merges=separate", "-M30%", "-l3000", "--diff-filter=R")
    if not partial.is_partial(root):
        with contextlib.suppress(GitFailure):  # an object is missing all the same
            return _log(root, commits, (), *options)
    whole = _with_content(root, commits)
    return _log(root, whole, (), *options) if whole else []


def _with_content(root: str, commits: Collection[str]) -> set[str]:
    """Returns those of the commits whose added and deleted files are all there to be compared."""
    changes = _log(root, commits, (), "--no-walk", "--diff-merges=separate", "--no-renames", "--diff-filter=AD")
    blobs = [(c.commit.id, c.old_blob if c.status == "D" else c.new_blob) for c in changes if c.mode != "160000"]
    there = partial.present(root, [blob for _, blob in blobs])
    return {commit for commit, _ in blobs} - {commit for commit, blob in blobs if blob not in there}


def _named_alike(old: str, new: str) -> bool:
    """Returns True if two names agree enough to pair files that share less than git's bar of half their content."""
    one, other = (set(re.findall(r"[^\W_]+", os.path.splitext(os.path.basename(path))[0])) for path in (old, new))
    return len(one & other) * 2 > len(one | other) and not one <= {"index", "init", "main", "mod", "README"}


def versions(root: str, revisions: str, paths: Iterable[str], author: str = "") -> list[Change]:
    """Returns the changes to these files, newest first, with those that a merged branch made and took back.

    `author` is an email address.
    """
    own = ("--fixed-strings", "--regexp-ignore-case", f"--author=<{author}>") if author else ()
    return _log(root, [revisions], paths, "--no-renames", "--date-order", "--full-history", "--no-merges", *own)


def changes_in(root: str, commits: Collection[str]) -> dict[str, list[Change]]:
    """Returns what each of these commits changed."""
    found: dict[str, list[Change]] = {}
    for change in _log(root, commits, (), "--no-walk", "--no-renames", "--diff-merges=first-parent"):
        found.setdefault(change.commit.id, []).append(change)
    return found


def comings_and_goings(root: str, head: str, folders: Collection[str]) -> dict[str, list[Commit]]:
    """Returns, for each folder, the commits that added or deleted a file in it, newest first."""
    changes = _log(
        root, [head], folders, "--no-renames", "--date-order", "--full-history", "--no-merges", "--diff-filter=AD"
    )
    return {
        folder: list({c.commit: None for c in changes if f"{c.path}/".startswith(f"{folder}/")}) for folder in folders
    }


def merges(root: str, head: str, paths: Iterable[str]) -> list[Change]:
    """Returns how each merge differs from each of its parents in these files, newest first."""
    options = ("--merges", "--full-history", "--diff-merges=separate", "--no-renames", "--date-order")
    return _log(root, [head], paths, *options)


def recent(root: str, *revisions: str, limit: int) -> list[Change]:
    return _log(root, revisions, (), "--no-merges", "-M100%", f"--max-count={limit}")


def between(root: str, old: str, new: str) -> list[Change]:
    """Returns the difference between two commits, with the folders that came or went."""
    output = run(root, "diff-tree", "-r", "-t", "-z", *_RAW, "--no-renames", old, new)
    return list(_parse(output, Commit(new, 0, "")))


def along(root: str, commits: Sequence[str]) -> list[Change]:
    """Returns how each of these commits differs from the one before it in the list, in that order."""
    if partial.is_partial(root) and len(partial.with_folders(root, commits)) < len(set(commits)):
        return []
    pairs = "".join(f"{new} {old}\n" for old, new in pairwise(commits)).encode()
    output = run(root, "diff-tree", "--stdin", *_FORMAT, "-r", *_RAW, "--no-renames", stdin=pairs)
    return list(_parse(output, Commit("", 0, "")))


def ancestors(root: str, pairs: Collection[tuple[str, str]]) -> dict[tuple[str, str], bool]:
    """Tells for each pair of commits whether the first is the second or one of its ancestors."""
    bits = {commit: 1 << number for number, commit in enumerate({first for first, _ in pairs})}
    tips = "".join(f"{second}\n" for second in {second for _, second in pairs})
    tips += f"^{next(iter(bits))}^@\n" if len(bits) == 1 else ""
    output = run(root, "rev-list", "--ignore-missing", "--parents", "--topo-order", "--stdin", stdin=tips.encode())
    reached: dict[str, int] = {}
    for commit, *parents in map(str.split, reversed(output.decode().splitlines())):
        reached[commit] = reduce(or_, (reached.get(parent, 0) for parent in parents), bits.get(commit, 0))
    return {(first, second): bool(reached.get(second, 0) & bits[first]) for first, second in pairs}


def staged(root: str, head: str) -> list[Change]:
    output = run(root, "diff-index", "--cached", "-z", *_RAW, "-M", head)
    return list(_parse(output, Commit(head, 0, "")))


def step(root: str, old: str, new: str) -> HeadMove | None:
    """Returns how HEAD got from one commit to the other, or None if the old one has been pruned."""
    try:
        rows = run(root, "rev-list", "--left-right", "--parents", f"{old}...{new}", "--").decode().splitlines()
    except GitFailure:
        return None
    return HeadMove(
        frozenset(row[1:].split()[0] for row in rows if row[0] == "<"),
        tuple(row[1:].split()[0] for row in rows if row[0] == ">" and row.count(" ") > 1),
        any(row[0] == "<" and row.count(" ") > 1 for row in rows),
    )


def commits(root: str, *revisions: str) -> list[Commit]:
    """Returns the commits that `git log` lists for these revisions, newest first."""
    return [_commit(row) for row in os.fsdecode(run(root, "log", *_FORMAT, *revisions, "--")).split("\0") if row]


def saying(root: str, tips: Sequence[str], texts: Collection[str]) -> dict[str, list[Message]]:
    """Returns, for each text, the commits that lead to these tips and have it in their message."""
    options = ("--format=%x01%H %ct %s%x02%B", "--date-order", "--fixed-strings", *(f"--grep={text}" for text in texts))
    output = run(root, "log", *_FORMAT, *options, "--ignore-missing", *tips, "--") if tips else b""
    rows = (row.partition("\x02") for row in os.fsdecode(output).split("\0") if row)
    found = [Message(_commit(head), body.replace("\r", ""), number) for number, (head, _, body) in enumerate(rows)]
    return {text: [one for one in found if text in one.text] for text in texts}


def touching(root: str, head: str, paths: Iterable[str], limit: int) -> list[Commit]:
    """Returns the commits that explain how these files came to be as they are, newest first."""
    specs = (f":(literal){path}" for path in paths)
    rows = os.fsdecode(run(root, "log", *_FORMAT, "--topo-order", f"--max-count={limit}", head, "--", *specs))
    return [_commit(row) for row in rows.split("\0") if row]


def resolve(root: str, names: Iterable[str]) -> dict[str, Commit]:
    """Returns the commits that these names stand for. A name that git does not know is left out."""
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
    return run(root, "rev-list", "--max-parents=0", "--first-parent", head, "--").decode().strip()


def _log(root: str, revisions: Iterable[str], paths: Iterable[str], *options: str) -> list[Change]:
    # Standard input has no length limit, but is read by lines: a newline in a name is matched by a wildcard.
    specs = [f":(glob){path}".replace("\n", "?") if "\n" in path else f":(literal){path}" for path in paths]
    revisions = list(revisions)

    def ask(commits: Sequence[str], *own: str) -> list[Change]:
        asked = os.fsencode("".join(f"{line}\n" for line in (*commits, "--", *specs)))
        return list(_parse(run(root, "log", *_FORMAT, *_RAW, *own, "--stdin", stdin=asked), Commit("", 0, "")))

    try:
        return ask(revisions, *options)
    except GitFailure:
        if not partial.is_partial(root):
            raise
    walking = [option for option in options if option.startswith(_WALKING)]
    commits = partial.comparable(root, revisions, *walking)
    return ask(commits, *(one for one in options if one not in walking), "--no-walk=unsorted") if commits else []


def _commit(row: str) -> Commit:
    commit, time, subject = [*row[1:].split(" ", 2), "", ""][:3]
    return Commit(commit, int(time) if time.isdecimal() else 0, subject[:200])


def _parse(output: bytes, commit: Commit) -> Iterator[Change]:
    fields = iter(output.decode(errors="surrogateescape").split("\0"))
    for field in fields:
        if field.startswith("\x01"):
            commit = _commit(field)
        elif field.startswith((":", "\n:")):
            old_mode, new_mode, old_blob, new_blob, status = field.split(" ")
            old_path = next(fields)
            path = next(fields) if status[0] in "RC" else old_path
            mode = old_mode[-6:] if status == "D" else new_mode
            yield Change(commit, status[0], path, old_path, old_blob, new_blob, mode, int(status[1:] or 0))
