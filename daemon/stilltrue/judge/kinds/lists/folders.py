"""The sets whose members are paths: what a folder holds, and a workspace's packages."""

import posixpath
import re
from collections.abc import Sequence
from functools import cache

from stilltrue.index.file_roles import role_of
from stilltrue.index.path_index import OPAQUE
from stilltrue.index.readers import descriptions
from stilltrue.index.readers.manifests.declaration import key_of
from stilltrue.index.view import RepositoryView
from stilltrue.judge.case import Case, join
from stilltrue.judge.kinds import base_folders, declared
from stilltrue.judge.kinds.lists.source import Member, Source
from stilltrue.judge.kinds.path.successors import stem
from stilltrue.language import names
from stilltrue.notes.terms.lists import LEAST
from stilltrue.notes.terms.mention import Word
from stilltrue.text.patterns import lazy

# Each of these is a sort of its own, so that it is a member only if the list has its like.
_APART = lazy(
    r"(?i)(?P<hidden>\.)|(?P<helper>test(?:[a-rt-z]|s\w)\w*$|\w+test$|.*(?:conftest|test.?(?:util|helper|support)|"
    r"(?<![a-z])(?:mock|fake|fixture|snapshot)))|(?P<test>(?:.*[._-])?(?:tests?|specs?|stories)(?:$|[._-]))|"
    r"(?P<frame>_|(?:index|mod|main|lib|doc|readme|claude|agents|gemini|changelog|license|package)\.)|"
    r"(?P<made>(?:.*[._-])?(?:gen|generated|pb2?|g|d|min|freezed|lock)(?:$|\.))"
)


def of_folder(view: RepositoryView, case: Case, items: Sequence[Word]) -> Source | None:
    votes = _votes(view, case, items)
    starts = _starts(view, case)

    def rank(folder: str) -> tuple[bool, int, int]:
        """Ranks a folder. One that the list's context names ranks above one that merely matches more items."""
        return folder in starts and bool(folder), len(votes[folder]), -folder.count("/") - bool(folder)

    least = max(LEAST, len(set(_tails(case, items))) // 2 + 1)
    is_near = (lambda _: True) if "/" in items[0].text.strip("/") else lambda one: one.startswith(case.file.base)
    if not (fitting := sorted(one for one in votes if len(votes[one]) >= least and (one in starts or is_near(one)))):
        return None
    folder, *others = sorted(fitting, key=rank, reverse=True)
    listed = votes[folder]
    # Folders that fit equally well must be copies of each other, as those of two agents' skills are.
    equals = (one for one in (folder, *others) if rank(one) == rank(folder))
    if len({tuple(map(posixpath.basename, view.files.in_folder(one))) for one in equals}) > 1:
        return None
    has_endings = any(names.extension(item.text) for item in listed.values())

    @cache
    def members(revision: str | None) -> dict[str, Member]:
        children = view.past.children(revision or view.head or "", folder)
        return {name: _member(folder, name, is_folder, has_endings) for name, is_folder in children}

    listed = {name: item for name, item in listed.items() if name in members(None)}
    return Source(
        folder or ".",
        f"{folder}/" if folder else "the root folder",
        listed,
        members,
        lambda member: view.past.arrival(member.place),
        lambda: view.past.comings_and_goings(folder) if folder else [],
        lambda member: _description(view, member.place),
        [(folder or ".", ">")],
        is_root=not folder,
    )


def of_packages(view: RepositoryView, items: Sequence[Word]) -> Source | None:
    """Returns the workspace packages that the items name. Packages are alike if their folders are siblings."""
    projects = (
        (one.declaration.name, item)
        for item in items
        for one in declared.now(view, key_of(item.text))
        if one.declaration.subject == "project" and one.declaration.name == item.text and "/" in one.path
    )
    listed = dict(projects)
    return packages(view, listed) if len(listed) >= max(LEAST, len(items) // 2 + 1) else None


def packages(view: RepositoryView, listed: dict[str, Word]) -> Source:
    def members(revision: str | None) -> dict[str, Member]:
        found = declared.now(view, "") if revision is None else declared.in_commit(view, revision)
        inner = ((one.declaration.name, one.path) for one in found if one.declaration.name and "/" in one.path)
        return {name: Member(name, name, re.sub(r"[^/]*/(?=[^/]*$)", "*/", path), path) for name, path in inner}

    sorts = {member.sort for name, member in members(None).items() if name in listed or not listed}
    homes = sorted({sort.rpartition("*/")[0].rstrip("/") or "." for sort in sorts})
    return Source(
        homes[0] if homes else ".",
        "the workspace",
        listed,
        members,
        lambda member: view.past.arrival(member.place),
        lambda: sorted(
            {one for home in homes for one in view.past.comings_and_goings(home)}, key=lambda one: -one.time
        ),
        lambda member: _description(view, member.place),
        [(home, ">") for home in homes],
    )


def _member(folder: str, name: str, is_folder: bool, has_endings: bool) -> Member:
    path, apart = posixpath.join(folder, name), _APART.match(name)
    if not folder and (names.is_generic(name) or not is_folder):  # any project's root comes to have these
        return Member(name, name, f"own {name}", path)
    group = (apart.lastgroup if apart else "test" if role_of(name + "/" * is_folder) == "test" else "") or ""
    ending = "/" if is_folder else names.extension(name).removesuffix("x")
    return Member(name, name if has_endings or is_folder else stem(name), f"{group} {ending}", path)


def _starts(view: RepositoryView, case: Case) -> tuple[str, ...]:
    """Returns the folders that the list's place names, the likeliest first."""
    if case.reference.details["shape"] != "tree":
        return base_folders.folders(view, case)
    search = base_folders.search_for(view, case._replace(reference=case.reference._replace(form="tree", target="x")))
    return search.starts if search else ()


def _tails(case: Case, items: Sequence[Word]) -> list[str]:
    """Returns what each item's path ends in. Of `api/README.md` and `db/README.md`, that is the folder."""
    paths = [(join(case.folder, one.text) if one.text.startswith("../") else one.text) or "" for one in items]
    paths = [path.removeprefix("./").strip("/") for path in paths]
    while all("/" in path for path in paths) and len({posixpath.basename(path) for path in paths}) == 1:
        paths = [posixpath.dirname(path) for path in paths]
    return paths


def _votes(view: RepositoryView, case: Case, items: Sequence[Word]) -> dict[str, dict[str, Word]]:
    """Returns, for each folder, the items that name something in it."""
    votes: dict[str, dict[str, Word]] = {}
    is_drawn = case.reference.details["shape"] == "tree"
    starts, drawn = _starts(view, case), case.reference.bases[0] if is_drawn else ""
    misses = 0
    for item, tail in zip(items, _tails(case, items), strict=True):
        found = [
            path for path in _paths(view, tail) if posixpath.dirname(path) in starts or not names.is_foreign(path, tail)
        ]
        if (misses := misses + (not found)) * 2 > len(items):
            return {}
        for folder, name in map(posixpath.split, found):
            if not is_drawn or folder in starts or f"/{folder}".endswith(f"/{drawn}") or not drawn:
                votes.setdefault(folder, {}).setdefault(name, item)
    return votes


def _paths(view: RepositoryView, tail: str) -> list[str]:
    """Returns the tracked paths that end in `tail`, without symbolic links."""
    found = (*view.files.ending_in(tail, any_case=True), *view.files.with_stem(tail)) if tail else ()
    return [path for path in found if view.files.is_tracked(path) and not view.files.is_tracked(path, OPAQUE)]


def _description(view: RepositoryView, path: str) -> str:
    files = [f"{path}/{name}" for name in descriptions.INTRODUCTIONS] if view.files.is_folder(path) else [path]
    texts = ((file, view.files.text(file) or "") for file in files if view.files.is_tracked(file))
    return next(filter(None, (descriptions.of_file(*pair) for pair in texts)), "")
