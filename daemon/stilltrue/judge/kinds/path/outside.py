"""The verdict on a path in a user-level file. Only absolute and `~` paths, and imports, say which file they mean."""

import os

from stilltrue.index.view import RepositoryView
from stilltrue.judge.case import SILENT, Case, Verdict
from stilltrue.judge.kinds.path import within
from stilltrue.language import names
from stilltrue.system import pathnames
from stilltrue.text import globs

_COME_AND_GO = ("/tmp/", "/run/", "/Volumes/", "/mnt/", "/media/")


def judge(case: Case, view: RepositoryView) -> Verdict:
    if (path := _absolute(case)) is None:
        return SILENT
    if view.files.has(path) or view.files.has_folder(path):
        return Verdict("holds", path)
    return view.judge_around(path, lambda inner: _in_repository(case, inner, path)) or _without_history(
        case, view, path
    )


def _absolute(case: Case) -> str | None:
    reference = case.reference
    if globs.is_glob(reference.target):
        return None
    if reference.form == "import":
        return os.path.normpath(os.path.join(os.path.dirname(case.file.name), os.path.expanduser(reference.target)))
    # `/review` is a command, not a file.
    is_absolute = reference.target.startswith("~/") or (reference.target[0] == "/" and "/" in reference.target[1:])
    return pathnames.expand(reference.target) if is_absolute else None


def _in_repository(case: Case, view: RepositoryView, path: str) -> Verdict | None:
    """Returns what the repository's own check would say, with absolute paths. None if it knows nothing of the path."""
    inner = path[len(view.root) + 1 :]
    if not view.files.is_tracked(inner) and not view.history.had(inner):
        return SILENT if view.files.is_ignored(inner) else None
    verdict = within.judge(case._replace(reference=case.reference._replace(target=path)), view)
    if not verdict.is_finding:
        return verdict._replace(path=verdict.path and path)
    if verdict.moved_to is None:
        return verdict._replace(path=path, message=f"{pathnames.short(path)} was removed", cause="", choices=())
    new = os.path.join(view.root, verdict.moved_to)
    edits = tuple(edit for edit in verdict.edits if " " not in edit.new)
    if not case.reference.text.startswith(("/", "~", "$")):  # a relative import
        edits = tuple(edit._replace(new=os.path.relpath(new, os.path.dirname(case.file.name))) for edit in edits)
    message = f"{pathnames.short(path)} is now {pathnames.short(new)}"
    return verdict._replace(path=path, message=message, moved_to=new, edits=edits, cause="", choices=())


def _without_history(case: Case, view: RepositoryView, path: str) -> Verdict:
    shown = pathnames.short(path)
    if path in view.files.seen and view.files.has_folder(os.path.dirname(path)) and not path.startswith(_COME_AND_GO):
        return Verdict("removed", path, f"{shown} was removed")
    is_ours = pathnames.inside(path, pathnames.home()) and not names.is_placeholder(shown) and not names.is_local(path)
    if case.reference.form == "import" or (is_ours and case.file.role == "instructions"):
        return Verdict("unknown", path, f"{shown} does not exist")
    return SILENT
