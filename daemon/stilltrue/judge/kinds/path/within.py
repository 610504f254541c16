"""The verdict on a path within a workspace. Spelling says how much evidence is needed; history gives it."""

import posixpath
import unicodedata
from typing import Literal

from stilltrue.index.file_roles import role_of
from stilltrue.index.history import PathOutcome
from stilltrue.index.path_index import TRACKED_FOLDER, parents
from stilltrue.index.view import RepositoryView
from stilltrue.judge.case import SILENT, Case, Verdict, join, silent
from stilltrue.judge.kinds import base_folders
from stilltrue.judge.kinds.base_folders import Search
from stilltrue.judge.kinds.path import evidence, excuses, patterns, replacing, revived, rewrite, successors
from stilltrue.language import names
from stilltrue.language.names import is_foreign, is_vendored
from stilltrue.text import globs

_UNICODE_FORMS: tuple[Literal["NFC", "NFD"], ...] = ("NFC", "NFD")
_MODULE_ENDINGS = (".py", ".pyi", ".java", ".kt", "")


def judge(case: Case, view: RepositoryView) -> Verdict:
    verdict = find(case, view)
    if verdict.status == "holds" and (moved := revived.judge(view, case, verdict.path)):
        return moved
    if (
        verdict.moved_to
        and verdict.broken_by
        and revived.is_queue(view, verdict.path, verdict.moved_to, verdict.broken_by)
    ):
        return SILENT  # git keeps no empty folder
    is_excused = verdict.is_finding and (
        excuses.was_passing(view, case, verdict) or view.files.is_ignored(verdict.path)
    )
    return silent("not-in-git") if is_excused else verdict


def find(case: Case, view: RepositoryView) -> Verdict:
    """Looks for the path in the tree, and then in history."""
    search = base_folders.search_for(view, case)
    if search is None or not search.starts or search.target in ("", "."):
        return SILENT
    if case.reference.form == "module":
        return _module(view, case, search)
    if globs.is_glob(search.target):
        return patterns.judge(view, case, search)
    # macOS may store `é` as `e` and an accent, while editors type it as one character.
    for form in () if search.target.isascii() else _UNICODE_FORMS:
        if (other := unicodedata.normalize(form, search.target)) != search.target:
            verdict = _plain(
                view, case, search._replace(target=other, tail=search.tail and unicodedata.normalize(form, search.tail))
            )
            if verdict.status in ("holds", "moved", "removed") and not any(
                view.files.has(join(start, search.target) or "?") for start in search.starts
            ):
                return verdict
    return _plain(view, case, search)


def resolve(view: RepositoryView, case: Case, target: str, **changes: object) -> str | None:
    """Returns the file or folder that a path beside the reference stands for, if it is there."""
    reference = case.reference._replace(**({"kind": "path", "target": target, "details": {}} | changes))  # type: ignore[arg-type]
    verdict = find(case._replace(reference=reference), view)
    return verdict.path if verdict.status == "holds" else None


def _plain(view: RepositoryView, case: Case, search: Search) -> Verdict:
    exact = {path: start for start in reversed(search.starts) if (path := join(start, search.target))}
    exact = dict(reversed(exact.items()))
    if found := next((path for path in exact if view.files.has(path)), None):
        return Verdict("holds", found)
    if not exact or any(view.files.is_opaque(path) for path in exact):
        return SILENT
    tail = search.tail if not excuses.is_loose(case) else None
    elsewhere = [path for path in view.files.ending_in(tail) if not is_foreign(path, tail)] if tail else []
    alive = next((path for path in elsewhere if view.files.has(path)), None)
    outcome = evidence.latest(view, exact)
    if outcome and tail and case.reference.form == "tree" and (sample := excuses.in_scaffold(view, tail)):
        return Verdict("holds", sample)
    if outcome and not (alive and _means_the_other(view, case, search, outcome, exact[outcome.path], elsewhere)):
        return _broken(view, case, outcome, exact[outcome.path])
    if outcome and alive and alive == outcome.successor and _is_from_root(view, case, outcome):
        return _broken(view, case, outcome, exact[outcome.path])._replace(basis="tail")
    if alive and case.reference.form == "link" and excuses.is_claim(case, search) and "/" not in case.reference.bases:
        meant = next(iter(exact))
        message = f"{meant} does not exist, and a link does not lead to {alive}"
        return Verdict("unknown", meant, message, suggestions=[posixpath.relpath(f"/{alive}", f"/{case.folder}")])
    if alive:
        # A skill's `design.md` or `scripts/` stands for any file of that name.
        is_any = (
            case.file.role == "procedure"
            and excuses.is_bare(case.reference)
            and len(elsewhere) + names.is_generic(search.target) > 1
        )
        return silent("namesake") if is_any and case.reference.kind == "path" else Verdict("holds", alive)
    if tail and (outcome := _latest_of_tail(view, case, search, [*elsewhere, *view.history.ending_in(tail)], tail)):
        # A name that a template or an example still has is not taken for a dead one somewhere else.
        samples = (p for p in view.files.ending_in(tail) if p != outcome.successor and not is_vendored(p))
        if sample := next(filter(view.files.has, samples), None):
            return Verdict("holds", sample)
        start = outcome.path.removesuffix(search.target).rstrip("/") if case.reference.form == "tree" else None
        return _broken(view, case, outcome, start, by_tail=True)
    return _respelled(view, case, search, exact) or _unknown(view, case, search, exact)


def _is_from_root(view: RepositoryView, case: Case, outcome: PathOutcome) -> bool:
    """Returns True for a path with a folder in it that was whole when written, and is now only the end of one."""
    return (
        "/" in case.reference.target
        and bool(outcome.commit)
        and all(view.past.had(date.id, outcome.path) for date in view.past.dates(case)[:1])
    )


def _latest_of_tail(
    view: RepositoryView, case: Case, search: Search, paths: list[str], tail: str
) -> PathOutcome | None:
    paths = [*paths, *(path for path in view.files.seen if path.endswith(f"/{tail}"))]
    gone = [path for path in paths if not is_foreign(path, tail) and not view.files.has(path)]
    for start in (start for start in search.starts if start):
        if near := [path for path in gone if path.startswith(start + "/")]:
            return evidence.latest(view, near[:50])
    # A package's own memory that names a common file or a bare folder does not mean one in another package.
    if "/" not in tail and tail.startswith("."):  # a kind of settings file, of which the tests had a sample
        gone = [path for path in gone if role_of(path) == "code"]
    is_common = "/" not in tail and (names.is_generic(tail) or names.extension(tail) in names.DATA)
    return None if case.file.base and is_common else evidence.latest(view, gone[:50])


def _means_the_other(
    view: RepositoryView, case: Case, search: Search, outcome: PathOutcome, start: str, elsewhere: list[str]
) -> bool:
    """Returns True if the memory means another path that ends the same way, and not the one that is gone."""
    reference = case.reference
    if reference.form in excuses.EXACT_FORMS:
        return False
    if not view.past.predates(case, outcome.commit):
        return True
    dates = view.past.dates(case) if view.files.is_tracked(case.file.name) else []
    is_dated = dates and not view.past.may_predate(case, outcome.commit)
    if is_dated and not any(view.past.had(date.id, outcome.path) for date in dates):
        return True  # it was on another line of history
    if reference.form == "tree" or reference.kind == "command" or "exact" in reference.details:
        return False
    within = [path for path in elsewhere if path != outcome.path and (not start or path.startswith(start + "/"))]
    return bool(within) if "/" not in search.target else outcome.successor in within


def _broken(
    view: RepositoryView, case: Case, outcome: PathOutcome, start: str | None, by_tail: bool = False
) -> Verdict:
    if excuses.is_excused(view, case, outcome, by_tail) or (
        not outcome.successor and evidence.is_output(view, outcome.path)
    ):
        return SILENT
    if not start and excuses.is_used_at_run_time(view, case, outcome):
        return SILENT
    view.files.ask_ahead_if_ignored(outcome.path)
    return replacing.of_dead(view, case, outcome, start)


def _respelled(view: RepositoryView, case: Case, search: Search, exact: dict[str, str]) -> Verdict | None:
    """Judges a path as one that is written without its extension, or in another letter case."""
    tail = search.tail or search.target
    if excuses.is_loose(case) and not any(view.files.is_known(posixpath.dirname(path)) for path in exact):
        return None
    is_folder = case.reference.target.endswith("/")
    if "/" in tail and names.extension(tail) not in names.EXTENSIONS - {"js"} and not is_folder:
        if found := next(
            (path for path in view.files.with_stem(tail.removesuffix(".js")) if view.files.has(path)), None
        ):
            return Verdict("holds", found)
        for path, start in exact.items():
            if outcome := evidence.latest(
                view, (p for p in view.history.with_stem(path) if names.extension(p) in names.IMPORTABLE)
            ):
                return _broken(view, case, outcome, start)
    if excuses.is_loose(case) or case.reference.form == "word":
        return None
    for found in (path for path in view.files.ending_in(tail, any_case=True) if view.files.has(path)):
        meant = next((path for path in exact if path.lower() == found.lower()), None)
        if meant is None and search.tail is None:
            continue  # `/orders` is a route, and no folder of that name further down
        if meant is None or not excuses.is_claim(case, search) or ("/" not in tail and case.reference.form != "link"):
            return Verdict("holds", found)
        edits = rewrite.edits(case.reference, view, exact[meant], meant, found, case.file.base)
        return Verdict("unknown", meant, f"{meant} is spelled {found} in this repository", None, found, edits)
    outcome = _latest_of_tail(view, case, search, view.history.ending_in(tail, any_case=True), tail)
    if (
        outcome
        and view.past.predates(case, outcome.commit)
        and (names.extension(tail) or "/" in tail)
        and case.reference.form != "prose"
    ):
        return _broken(view, case, outcome, None, by_tail=True)
    return None


def _unknown(view: RepositoryView, case: Case, search: Search, exact: dict[str, str]) -> Verdict:
    reference, target = case.reference, search.target
    near = [path for path in exact if _has_own_folder(view, path, exact[path])]
    path = (near or list(exact))[0]
    if any(map(view.files.has_folder, exact)):  # an empty folder
        return SILENT
    if not excuses.is_claim(case, search) or evidence.is_output(view, path, names.BUILD_OUTPUT | names.OFTEN_OUTPUT):
        return SILENT
    is_file = names.extension(target) in names.EXTENSIONS
    if reference.form in excuses.EXACT_FORMS:
        presented = reference.form == "import" or is_file or bool(near)
    elif reference.form == "tree":
        is_tracked = view.files.is_tracked
        drawn = [path for path, start in exact.items() if not start or is_tracked(start, TRACKED_FOLDER)]
        path, presented = (drawn or [path])[0], bool(drawn) and (is_file or bool(reference.bases[0]))
    elif "/" not in target:
        presented = reference.sends_reader and reference.form == "span" and is_file
    else:
        in_usual_place = is_file and (names.is_generic(target.partition("/")[0]) or not view.head)
        presented = (bool(near) or in_usual_place) and (is_file or reference.form != "argument")
        presented &= is_file or not (names.extension(target) or "@" in target)  # `pkg/cart.Total`, `a/action@v2`
    if reference.form not in excuses.EXACT_FORMS and target[0] == "." and names.extension(target) in names.DATA - {""}:
        return SILENT  # a tool's own file
    is_bare_name = is_file and reference.form not in excuses.EXACT_FORMS and "/" not in target
    if not presented or (is_bare_name and excuses.is_in_code(view, target)):
        return SILENT
    verdict = Verdict("unknown", path, f"{path} does not exist, and {view.history.never_had}")
    return replacing.offering(view, case, verdict, exact[path], successors.of(view, path, None))


def _has_own_folder(view: RepositoryView, path: str, start: str) -> bool:
    return any(len(parent) > len(start) and view.files.is_folder(parent) for parent in parents(path))


def _module(view: RepositoryView, case: Case, search: Search) -> Verdict:
    parts = search.target.split("/")
    for depth in range(len(parts), 1, -1):
        stem = "/".join(parts[:depth])
        tails = [stem + ending for ending in _MODULE_ENDINGS]
        present = [path for tail in tails for path in view.files.ending_in(tail) if not is_foreign(path, tail)]
        if found := next(filter(view.files.has, present), None):
            return Verdict("holds", found)
        once = [path for tail in tails[:-1] for path in view.history.ending_in(tail) if not is_foreign(path, tail)]
        once += (posixpath.dirname(path) for path in view.history.ending_in(f"{stem}/__init__.py"))
        if outcome := evidence.latest(view, [*present, *once]):
            package = view.files.text(posixpath.join(posixpath.dirname(outcome.path), "__init__.py")) or ""
            return SILENT if parts[depth - 1] in names.identifiers(package) else _broken(view, case, outcome, None)
    return SILENT
