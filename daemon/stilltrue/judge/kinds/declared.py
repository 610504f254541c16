"""What a workspace's manifests declare, now and at a reference's dates. Versions, dependencies and others share it."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from stilltrue.git import search
from stilltrue.index.file_roles import role_of
from stilltrue.index.readers.manifests import table
from stilltrue.index.readers.manifests.declaration import Declaration, key_of
from stilltrue.index.view import RepositoryView, Unchecked, shared
from stilltrue.judge.case import Case
from stilltrue.judge.kinds import base_folders
from stilltrue.language import names
from stilltrue.masking import secrets
from stilltrue.model import Commit
from stilltrue.system import pathnames

_MAX_VERSIONS = 5000
_MAX_MANIFESTS = 150  # the shallowest ones


class Declared(NamedTuple):
    path: str
    declaration: Declaration


def now(view: RepositoryView, key: str) -> list[Declared]:
    """Returns the declarations in the tree that answer to a key. The empty key stands for every project's own."""
    return _index_now(view).get(key, [])


def all_now(view: RepositoryView) -> dict[str, list[Declared]]:
    return _index_now(view)


def at(view: RepositoryView, commit: Commit, key: str) -> list[Declared]:
    """Works as `now`, for an earlier commit."""

    def declared() -> list[tuple[str, Declaration]]:
        """Returns a manifest's declarations with credentials masked, because a version can be a URL with a token."""
        found = _index_at(view, commit.id).get(key, [])
        return [
            (path, one._replace(version=secrets.from_code(one.version)) if "://" in one.version else one)
            for path, one in found
        ]

    rows = view.past.remember(commit, f"declares {key}", declared)
    return [Declared(path, Declaration(*row)) for path, row in rows]


def in_commit(view: RepositoryView, revision: str) -> list[Declared]:
    """Returns the projects of an earlier revision."""
    return _index_at(view, revision).get("", [])


def may_have_had(view: RepositoryView, name: str) -> bool:
    """Returns False if no manifest ever had this name. Most words of a note are ruled out so, without being dated."""
    known = _words_ever(view)
    return known is None or key_of(name) in known or known.issuperset(search.tokens(name.lower().replace("_", " ")))


def in_file(view: RepositoryView, path: str, data: bytes | None) -> tuple[Declaration, ...] | None:
    """Returns None if the file cannot be understood."""
    return () if data is None else _parse(view, path, data)


def require_readable(view: RepositoryView, case: Case, key: str) -> None:
    """Raises Unchecked if a manifest that had the key when the reference was written cannot be understood now."""
    damaged = _damaged(view)
    for date in view.past.dates(case)[:1] if damaged and view.may_search else ():
        if path := next((one.path for one in nearest(view, case, at(view, date, key)) if one.path in damaged), None):
            raise Unchecked(path)


def test_for(view: RepositoryView, path: str, wanted: Callable[[Declaration], bool]) -> Callable[[bytes], bool]:
    """Returns a test of whether a version of a manifest has such a declaration."""
    return lambda data: any(map(wanted, in_file(view, path, data) or ()))


def nearest(view: RepositoryView, case: Case, found: Iterable[Declared]) -> list[Declared]:
    """Returns those in the files that the memory most likely means: one that it names, or else the closest."""
    if len(found := list(found)) < 2:
        return found
    named = case.reference.details.get("files", ())
    folders = [folder for folder in base_folders.folders(view, case) if folder] or [""]

    said = set(re.findall(r"[\w-]+", case.line[: case.reference.column - 1].lower()))  # as in "Backend: Node 20"

    def distance(one: Declared) -> tuple[int, ...]:
        home = _home(one.path)
        if any(f"/{one.path}".endswith(f"/{name}") for name in named):
            return 0, 0
        if home and not said.isdisjoint(home.lower().split("/")[-1:]):
            return 0, 1
        above = [len(home) for folder in folders if not home or pathnames.inside(folder, home)]
        is_below = any(not folder or pathnames.inside(home, folder) for folder in folders)
        return (1 if above else 2 if is_below else 3, -max(above, default=0))

    ranked = [((distance(one)[0] > 0, one.declaration.is_weak, distance(one)), one) for one in found]
    best = min((rank for rank, _ in ranked), default=None)
    return [one for rank, one in ranked if rank == best]


def line_of(view: RepositoryView, one: Declared) -> int:
    """Returns the line that most likely holds a declaration."""
    lines = (view.files.text(one.path) or "").split("\n")
    name, number = one.declaration.name.rpartition(":")[2], one.declaration.number
    word = "version" if one.declaration.subject == "project" else name
    scores = [2 * (bool(number) and number in line) + (word.lower() in line.lower()) for line in lines]
    return scores.index(max(scores)) + 1


def _home(path: str) -> str:
    """Returns the folder that a manifest speaks for."""
    folder = posixpath.dirname(path)
    for inner in (".github/workflows", "gradle/wrapper", "gradle", "requirements"):
        if f"/{folder}".endswith(f"/{inner}"):
            return folder.removesuffix(inner).rstrip("/")
    return posixpath.dirname(folder) if folder.endswith(".xcodeproj") else folder


def _own(paths: Iterable[str]) -> list[str]:
    own = (path for path in paths if not names.is_foreign(path) and role_of(path) not in ("sample", "record"))
    own = (path for path in own if ".devcontainer/" not in path)  # one way to work on it, and no requirement
    return sorted(set(own), key=lambda path: (_home(path).count("/") + bool(_home(path)), path))[:_MAX_MANIFESTS]


@shared
def _paths_now(view: RepositoryView) -> list[str]:
    return _own(view.files.tracked(table.PATTERN, table.is_manifest))


@shared
def _damaged(view: RepositoryView) -> set[str]:
    return {path for path in _paths_now(view) if in_file(view, path, view.files.read(path)) is None}


@shared
def _paths_ever(view: RepositoryView) -> list[str]:
    return _own([*_paths_now(view), *view.history.matching(table.PATTERN, table.is_manifest)])


@shared
def _words_ever(view: RepositoryView) -> set[str] | None:
    if (lines := view.past.every_line(set(_paths_ever(view)), _MAX_VERSIONS)) is None:
        return None
    runs = {os.fsdecode(run) for run in re.findall(rb"[\w@./:-]+", b"\n".join(lines).lower())}
    parts = {part for run in runs for part in (run, *re.split("[/:]", run))}
    return {*map(key_of, parts), *search.tokens(" ".join(runs).replace("_", " "))}


@shared
def _index_now(view: RepositoryView) -> dict[str, list[Declared]]:
    return _index(view, ((path, view.files.read(path)) for path in _paths_now(view)))


@shared
def _index_at(view: RepositoryView, commit: str) -> dict[str, list[Declared]]:
    return _index(view, ((path, view.past.read(commit, path)) for path in _paths_ever(view)))


def _index(view: RepositoryView, files: Iterable[tuple[str, bytes | None]]) -> dict[str, list[Declared]]:
    found: dict[str, list[Declared]] = {}
    for path, data in files:
        for key, one in _keyed(view, path, data) if data else ():
            found.setdefault(key, []).append(one)
    return found


@shared
def _keyed(view: RepositoryView, path: str, data: bytes) -> list[tuple[str, Declared]]:
    declarations = _parse(view, path, data) or ()
    return [(key, Declared(path, one)) for one in declarations for key in one.keys]


@shared
def _parse(_view: RepositoryView, path: str, data: bytes) -> tuple[Declaration, ...] | None:
    return table.parse(path, data)
