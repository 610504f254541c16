"""The folders from which a reference may be meant."""

import posixpath
from typing import NamedTuple

from stilltrue.index.view import RepositoryView, shared
from stilltrue.judge.case import Case, join
from stilltrue.system import pathnames


class Search(NamedTuple):
    """Where to look for a path."""

    target: str  # relative, with no trailing slash
    starts: tuple[str, ...]  # likeliest first
    tail: str | None  # what another path would have to end in to be the one meant


def search_for(view: RepositoryView, case: Case) -> Search | None:
    """Returns None for a path that is outside the workspace."""
    reference, target = case.reference, case.reference.target
    if target.startswith(("/", "~/")):
        if (inner := view.within(full := pathnames.expand(target))) is not None:
            return Search(inner, ("",), None)
        if target[0] == "~" or pathnames.inside(full, pathnames.home()):
            return None
        target = target.strip("/")
        return Search(target, tuple(dict.fromkeys((case.file.base, ""))), None)
    target = posixpath.normpath(target)
    tail = None if target.startswith("../") else target
    if reference.form == "tree":
        return _in_drawing(view, case, target)
    if reference.form in ("link", "import"):
        rooted = "/" in reference.bases
        starts = [case.file.base, ""] if rooted else [case.folder, case.file.base, ""]
        return Search(target, tuple(dict.fromkeys(starts[: 1 if reference.form == "import" else 3])), tail)
    return Search(target, folders(view, case), tail)


def folders(view: RepositoryView, case: Case) -> tuple[str, ...]:
    """Returns the folders, likeliest first. There are none if a `cd` leads somewhere that this workspace never had."""
    reference, base = case.reference, case.file.base
    starts = [folder for named in reference.bases for folder in _find_folders(view, base, named)]
    if not reference.bases_only:
        own = [case.folder] if case.file.role == "procedure" else []
        starts += [*own, base, "", case.folder]
    elif not starts and reference.bases[0].rpartition("/")[2] == view.name:
        starts = [""]  # `git clone …` and `cd project`
    return tuple(dict.fromkeys(starts))


def _in_drawing(view: RepositoryView, case: Case, target: str) -> Search:
    drawn, *context = case.reference.bases
    around = [
        *(folder for named in context for folder in _find_folders(view, case.file.base, named)),
        case.file.base,
        "",
    ]
    top, _, below = drawn.partition("/")
    if top and not _find_folders(view, case.file.base, top):
        drawn = below  # the drawing starts with the project's own name
    starts = (join(start, drawn) for start in around)
    return Search(target, tuple(dict.fromkeys(s for s in starts if s is not None)), join(drawn, target))


@shared
def _find_folders(view: RepositoryView, base: str, named: str) -> list[str]:
    """Returns the folders, present or past, that a heading or a `cd` may mean."""
    inner = view.within(pathnames.expand(named)) if named.startswith(("/", "~")) else None
    exact = [join(base, named), join("", named)] if inner is None else [inner]
    found = [path for path in exact if path is not None and (not path or _was_ever(view, path))]
    if found or not (tail := join("", named)):
        return found
    return [*filter(view.files.is_folder, view.files.ending_in(tail)), *view.history.ending_in(tail)][:4]


def _was_ever(view: RepositoryView, path: str) -> bool:
    return view.files.is_folder(path) or view.history.had(path)
