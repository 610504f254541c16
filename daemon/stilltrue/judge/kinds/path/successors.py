"""The files and folders that may have taken a dead path's place, the likeliest first."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stilltrue.git.log import Change
from stilltrue.index.batch import gather
from stilltrue.index.commit_lines import shared_depth
from stilltrue.index.file_roles import role_of
from stilltrue.index.path_index import key_of, parents
from stilltrue.index.view import RepositoryView, shared
from stilltrue.judge import near_names
from stilltrue.language import names
from stilltrue.model import Commit
from stilltrue.text.patterns import lazy

_MOST = 6
_SWEEPING = 5000  # files. Each dead path would be compared with all that such a commit changed.
_PATH_IN_LINE = lazy(r"[\w@.-]+(?:(?:/|::)[\w@.-]+)*")
# A file keeps its purpose, and the program that runs it, when its extension changes within one of these.
_FAMILIES = tuple(
    map(names.words, ("js jsx mjs cjs ts tsx mts cts", "json jsonc json5 yaml yml toml", "md mdx mdc rst txt",
                      "css scss sass less", "java kt", "gradle kts", "c cc cpp", "h hpp", "sh bash zsh"))
)  # fmt: skip


class Successor(NamedTuple):
    path: str
    share: float = 0  # of the old file's lines that it took over


def stem(path: str) -> str:
    return posixpath.splitext(path)[0] if names.extension(path) in names.EXTENSIONS else path


def is_same_sort(one: str, other: str) -> bool:
    endings = {names.extension(one), names.extension(other)}
    return len(endings) == 1 or any(endings <= family for family in _FAMILIES)


@shared
def of(view: RepositoryView, path: str, commit: Commit | None) -> list[str]:
    """Returns what is there now, for a path that this commit took away. With no commit, only names can tell."""
    if not view.may_suggest(path):
        return []
    found: list[str] = []
    if commit:
        found += _of_folder(view, path, commit) or [one.path for one in of_file(view, path, commit)]
    is_split = stem(path) != path and view.files.is_folder(stem(path))
    if is_split and (not commit or any(one.startswith(f"{stem(path)}/") for one in found[:1]) or not found):
        found.insert(0, stem(path))
    ordered = dict.fromkeys((*found, *_namesakes(view, path, bool(commit))))
    return [one for one in ordered if one != path and view.files.has(one)][:_MOST]


def of_file(view: RepositoryView, path: str, commit: Commit) -> list[Successor]:
    """Returns the files that got the old one's lines, its importers or a name like its own, under today's names."""
    if len(view.past.changes_in(commit)) > _SWEEPING:
        return []
    rows = view.past.remember(commit, f"successors of {path}", lambda: _in_commit(view, path, commit))
    now = gather(lambda row: _current(view, row[0]), rows)
    return [Successor(name, share) for name, (_, share) in zip(now, rows, strict=True) if name]


def converted(view: RepositoryView, path: str, commit: Commit) -> str | None:
    """Returns the one file that the commit added in the same place, with another extension of the same sort."""
    added = [other for other in _added_by_stem(view, commit).get(stem(path), ()) if is_same_sort(path, other)]
    return _current(view, added[0]) if len(added) == 1 else None


@shared
def _added_by_stem(view: RepositoryView, commit: Commit) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for change in view.past.changes_in(commit):
        if change.status == "A":
            found.setdefault(stem(change.path), []).append(change.path)
    return found


def _namesakes(view: RepositoryView, path: str, is_dead: bool) -> Iterator[str]:
    """Yields the paths with nearly this name in the same folder, then those with this very name elsewhere."""
    folder, name = posixpath.split(path)
    beside = view.files.in_folder(folder)
    yield from (other for other in beside if stem(other) == stem(path))
    same_sort = {stem(posixpath.basename(other)): other for other in beside if is_same_sort(path, other)}
    yield from (same_sort[near] for near in near_names.closest(stem(name), same_sort)[:2])
    tails = [
        "/".join(path.split("/")[-2:]),
        *([] if names.is_generic(name) or (is_dead and stem(name) == name) else [name]),
    ]
    for tail in tails:
        if 0 < len(found := [one for one in view.files.ending_in(tail) if not names.is_foreign(one, tail)]) <= 3:
            yield from sorted(found, key=lambda one: -shared_depth(path, one))


def _current(view: RepositoryView, path: str) -> str | None:
    outcome = None if view.files.is_tracked(path) else view.history.outcome(path)
    return outcome.successor if outcome else path if view.files.is_tracked(path) else None


def _in_commit(view: RepositoryView, path: str, commit: Commit) -> list[tuple[str, float]]:
    changes = view.past.changes_in(commit)
    deleted = next((change for change in changes if change.path == path and change.status == "D"), None)
    if deleted is None:
        return []
    others = view.lines.nearest(commit, path, lambda change: change.status != "D" and _may_succeed(path, change.path))
    taken, scores = shares(view, path, [deleted, *others]), Counter[str]()
    for other, share in taken.items():
        scores[other] += round(300 * share)
    for other in _imported_instead(view, path, commit):
        scores[other] += 100
    added = [c.path for c in changes if c.status == "A" and _may_succeed(path, c.path)]
    lost = [c.path for c in changes if c.status == "D" and _may_succeed(path, c.path)]
    for other in sorted(added, key=lambda one: -shared_depth(path, one))[:200]:
        is_beside = posixpath.dirname(other) in (posixpath.dirname(path), stem(path))
        alike = near_names.likeness(*(stem(posixpath.basename(one)) for one in (path, other)))
        is_named = alike >= (near_names.RELATED if is_beside else near_names.NEAR) and not names.is_generic(
            key_of(path)
        )
        is_exchange = len(lost) == 1 and (len(added) == 1 or (is_beside and len(added) <= 4))
        if other in scores or is_named or is_exchange or other.startswith((f"{stem(path)}/", f"{stem(path)}.")):
            scores[other] += round(10 + 80 * alike + 20 * is_beside)
    return [(other, taken.get(other, 0)) for other, _ in scores.most_common(_MOST)]


def _may_succeed(path: str, other: str) -> bool:
    is_same_role = (role_of(path) == "test") == (role_of(other) == "test")
    return stem(path) == stem(other) or (is_same_role and is_same_sort(path, other))


def shares(view: RepositoryView, path: str, changes: Sequence[Change]) -> dict[str, float]:
    """Returns, for each changed file that got a good part of the lines of one that was deleted, how large a part."""
    removed = (line for change in changes if change.path == path for line in view.lines.of(change).removed)
    old = {line for line in removed if len(line) > 12 and not _is_import(line)}
    taken = {change.path: len(old.intersection(view.lines.of(change).added)) for change in changes if old}
    least = max(1 if len(old) < 20 else 2, len(old) / 20)
    return {other: round(lines / len(old), 2) for other, lines in taken.items() if lines >= least}


def _is_import(line: str) -> bool:
    return line.startswith(("import ", "from ", "use ", "using ", "#include", "require", "package "))


def _imported_instead(view: RepositoryView, path: str, commit: Commit) -> list[str]:
    """Returns the files that are named now in the lines that named the old one."""
    name = posixpath.basename(stem(path))
    if len(name) < 3 or names.is_generic(name):
        return []
    found = []
    for written, _ in view.lines.stand_ins(commit, path, name, _PATH_IN_LINE).most_common(4):
        bare = stem(written) if names.extension(written) in names.EXTENSIONS else written
        parts = [part for part in re.split(r"[/.:]", bare) if part.strip("@")]
        for tail in ("/".join(parts[-size:]) for size in (3, 2, 1) if parts):
            files = [
                one for one in (*view.files.with_stem(tail), *view.files.ending_in(tail)) if _may_succeed(path, one)
            ]
            if files:
                found.append(max(files, key=lambda one: shared_depth(path, one)))
                break
    return list(dict.fromkeys(found))


def _of_folder(view: RepositoryView, folder: str, commit: Commit) -> list[str]:
    """Returns where most of a folder's last files went, then the related folders that the commit made beside it."""
    last = [row.path for row in view.history.removals_under(folder) if row.commit == commit][:60]
    if not last or view.past.read(f"{commit.id}^", folder):
        return []
    moved = [one.successor for one in gather(view.history.outcome, last) if one and one.successor]
    if not moved:
        moved = [own[0].path for own in gather(lambda path: of_file(view, path, commit), last[:4]) if own]
    holders = Counter(parent for path in moved for parent in parents(path))
    # A folder that held the old one says nothing about where its files are.
    most = [one for one, number in holders.items() if number * 2 > len(moved) and not folder.startswith(f"{one}/")]
    homes = Counter(map(posixpath.dirname, moved))
    above, name = posixpath.split(folder)
    made = {
        child: posixpath.join(above, child)
        for child, is_folder in view.past.children(commit.id, above)
        if is_folder and not view.past.had(f"{commit.id}^", posixpath.join(above, child))
    }
    related = near_names.closest(name, made, 0 if len(made) == 1 else near_names.RELATED)
    found = (*sorted(most, key=len)[-1:], *(home for home, _ in homes.most_common(2)), *map(made.get, related))
    return list(filter(None, found))
