"""Finds the replacement for a dead path, and how safe it is. A safe one must keep the sentence true."""

import posixpath
import re
from collections.abc import Sequence

from stilltrue.git import search
from stilltrue.index.file_roles import role_of
from stilltrue.index.history import PathOutcome
from stilltrue.index.path_index import parents
from stilltrue.index.view import RepositoryView, shared
from stilltrue.judge import near_names
from stilltrue.judge.case import Case, Verdict
from stilltrue.judge.kinds.path import evidence, rewrite, successors
from stilltrue.judge.kinds.path.excuses import AGENT_FILES
from stilltrue.judge.kinds.path.successors import Successor
from stilltrue.language import names
from stilltrue.model import Commit
from stilltrue.text.patterns import lazy
from stilltrue.text.splice import Edit

# What lies in one of these is no longer what a note recommends.
_RETIRED = names.words("archive archived archives _archive attic deprecated legacy obsolete old retired trash")
# These say who may use what lies in them.
_STANDING = _RETIRED | names.words("internal private public pkg experimental unstable vendor contrib")
_PACKAGE_FILE = lazy(r"/(?:__init__|index|mod)\.\w+")
_SPLIT = 0.25  # of a renamed file's lines, so many went to other files


def of_dead(view: RepositoryView, case: Case, outcome: PathOutcome, start: str | None) -> Verdict:
    """Returns the finding on a path that is gone. `start` is as `rewrite.edits` takes it."""
    path, commit = outcome.path, outcome.commit
    uncommitted, cause = evidence.is_uncommitted(view, outcome), _cause(view, outcome)
    verdict = Verdict("removed", path, f"{path} was removed", commit, uncommitted=uncommitted, cause=cause)
    start = _start_now(view, case, start)
    new = outcome.successor or (commit and successors.converted(view, path, commit))
    if not new:
        return offering(view, case, verdict, start, _by_names(view, case, successors.of(view, path, commit)))
    split = verdict._replace(message=f"{path} was split")
    verdict = verdict._replace(status="moved", message=f"{path} is now {new}", moved_to=new)
    if _became_package(view, case, path, new):
        return verdict._replace(edits=_edits(view, case, start, path, posixpath.dirname(new)))
    if heirs := _heirs_of_name(view, path, new, commit):
        return offering(view, case, verdict, start, [*heirs, new])
    if parts := _parts(view, path, new, commit):
        likely = _by_names(view, case, [part.path for part in parts])
        return offering(view, case, verdict if parts[0].share >= 0.5 else split, start, likely)
    verdict = verdict._replace(edits=_edits(view, case, start, path, new))
    if case.reference.target.startswith("/") and view.files.is_folder(new) and case.reference.form != "link":
        return verdict.in_doubt()  # it may be the address of a page
    is_run = case.reference.kind == "command" and names.extension(path) != names.extension(new)
    return (
        verdict.in_doubt()
        if is_run or _is_another_file(view, path, new, commit) or changes_meaning(view, case, path, new, commit)
        else verdict
    )


def offering(view: RepositoryView, case: Case, verdict: Verdict, start: str | None, paths: Sequence[str]) -> Verdict:
    """Adds these paths as suggestions, each written the way that the reference is."""
    needs_file = case.reference.kind == "command" or case.reference.form == "import" or case.reference.fragment
    usable = (path for path in paths if not (needs_file and view.files.is_folder(path)))
    return verdict._replace(
        choices=[edits for path in usable if (edits := _edits(view, case, start, verdict.path, path))]
    )


def changes_meaning(view: RepositoryView, case: Case, old: str, new: str, commit: Commit | None) -> bool:
    """Returns True if what was said of the old place need not hold for the new one."""
    differing = set(old.lower().split("/")) ^ set(new.lower().split("/"))
    if not _RETIRED.isdisjoint(differing.intersection(new.lower().split("/"))):
        return True
    if not view.files.is_folder(new):
        return case.reference.target in AGENT_FILES and posixpath.basename(new) != case.reference.target
    is_renamed = near_names.likeness(posixpath.basename(old), posixpath.basename(new)) < near_names.RELATED
    has_new_standing, is_rule = not _STANDING.isdisjoint(differing), case.reference.is_rule
    is_merged = view.past.had(f"{commit.id}^", new) if commit else view.files.is_tracked(new)
    return (is_rule and has_new_standing) or (
        is_renamed and (is_rule or is_merged or posixpath.basename(new) in _STANDING)
    )


def _edits(view: RepositoryView, case: Case, start: str | None, old: str, new: str) -> tuple[Edit, ...]:
    reference, is_folder = case.reference, view.files.is_folder(new)
    is_beside = posixpath.dirname(old) == posixpath.dirname(new)
    if start is None and "/" not in reference.target.strip("/") and reference.form != "module":
        name = posixpath.basename(new)
        is_findable = name == posixpath.basename(old) or (is_beside and view.files.ending_in(name) == [new])
        start = None if is_findable else case.file.base
    return rewrite.edits(reference, view, start, old, new, case.file.base, is_folder)


def _start_now(view: RepositoryView, case: Case, start: str | None) -> str | None:
    """Returns where the folder is that a heading, a `cd` or a drawing sets. That text gets a fix of its own."""
    reference = case.reference
    if not start or view.files.has(start) or posixpath.basename(start) in reference.details.get("titles", ()):
        return start
    outcome = evidence.outcome(view, start)
    return (outcome and outcome.successor) or start


def _cause(view: RepositoryView, outcome: PathOutcome) -> str:
    """Returns the fate of the outermost folder that went with the path, which other findings may share."""
    folder = posixpath.dirname(outcome.path)
    return (folder and _fate(view, folder, outcome.commit)) or _own_fate(view, outcome.path, outcome.commit)


@shared
def _fate(view: RepositoryView, folder: str, commit: Commit | None) -> str:
    return next(filter(None, (_own_fate(view, one, commit) for one in reversed([folder, *parents(folder)]))), "")


def _own_fate(view: RepositoryView, path: str, commit: Commit | None) -> str:
    if view.files.has(path) or not (own := evidence.outcome(view, path)) or own.commit != commit:
        return ""
    return f"{path} is now {own.successor}" if own.successor else f"{path} was removed"


def _became_package(view: RepositoryView, case: Case, old: str, new: str) -> bool:
    """Returns True if `a.py` is now `a/__init__.py` among other files, and the text can name a folder instead."""
    folder, reference = successors.stem(old), case.reference
    is_name = reference.kind == "path" and reference.form in ("span", "prose", "tree") and not reference.fragment
    return is_name and _is_package_file(new, folder) and len(view.files.in_folder(folder)) > 1


def _heirs_of_name(view: RepositoryView, old: str, new: str, commit: Commit | None) -> list[str]:
    """Returns the files that the commit added under the old one's name, while its content went to another name."""
    name, folder = posixpath.basename(old), successors.stem(old)
    if not commit or name == posixpath.basename(new) or names.is_generic(name) or view.files.is_folder(new):
        return []
    added = _added_under(view, commit)
    heirs = sorted({*added.get(name, ()), *added.get(f"{folder}/", ())} - {new})
    # An empty `__init__.py` has only made the folder a package.
    return [path for path in heirs if role_of(path) == role_of(old) and (view.files.read(path) or b"").strip()]


@shared
def _added_under(view: RepositoryView, commit: Commit) -> dict[str, list[str]]:
    """Returns the files that a commit added by their names, and a package's own file also by its `folder/`."""
    found: dict[str, list[str]] = {}
    for path in (change.path for change in view.past.changes_in(commit) if change.status == "A"):
        folder, name = posixpath.split(path)
        for key in (name, f"{folder}/") if _is_package_file(path, folder) else (name,):
            found.setdefault(key, []).append(path)
    return found


def _is_package_file(path: str, folder: str) -> bool:
    return path.startswith(folder) and _PACKAGE_FILE.fullmatch(path, len(folder)) is not None


def _is_another_file(view: RepositoryView, old: str, new: str, commit: Commit | None) -> bool:
    """Returns True if both the name and a good part of the content are new."""
    is_alike = (
        near_names.likeness(*(successors.stem(posixpath.basename(path)) for path in (old, new))) >= near_names.RELATED
    )
    if not commit or is_alike or view.files.is_folder(new) or not view.past.had(commit.id, new):
        return False
    changes = [change for change in view.past.changes_in(commit) if change.path in (old, new)]
    return successors.shares(view, old, changes).get(new, 1) < 1 - _SPLIT


def _parts(view: RepositoryView, old: str, new: str, commit: Commit | None) -> list[Successor]:
    """Returns the files that a file was split into, although git calls the first of them its new name."""
    if not commit or view.files.is_folder(new):
        return []
    if view.past.read(f"{commit.id}^", old) == view.past.read(commit.id, new):
        return []
    changes = [change for change in view.past.changes_in(commit) if change.path in (old, new)]
    own = successors.shares(view, old, changes).get(new, 1)
    others = (
        [one for one in successors.of_file(view, old, commit) if one.path != new and one.share]
        if own <= 1 - _SPLIT
        else []
    )
    return [Successor(new, own), *others] if sum(one.share for one in others) >= _SPLIT else []


def _by_names(view: RepositoryView, case: Case, paths: Sequence[str]) -> list[str]:
    """Puts first the files that have the identifiers which the reference's line names."""
    spans = re.findall(r"`([^`]+)`", case.line) if len(paths) > 1 else []
    wanted = {name for span in spans if not names.as_path(span) and (name := names.as_symbol(span))}
    if not wanted:
        return list(paths)
    texts = {path: "" if view.files.is_folder(path) else view.files.text(path) or "" for path in paths}
    return sorted(paths, key=lambda path: -sum(search.has_word(texts[path], name) for name in wanted))
