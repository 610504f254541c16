"""The verdict on an import that stands for a package: one of the workspace's own, or a dependency."""

import re
from functools import partial

from stilltrue.index.readers.comments import is_live
from stilltrue.index.readers.manifests.declaration import Declaration, key_of
from stilltrue.index.view import RepositoryView, Unchecked
from stilltrue.index.words import CODE, Occurrence
from stilltrue.judge import swaps, tracer
from stilltrue.judge.case import SILENT, Case, Verdict
from stilltrue.judge.kinds import declared, dependency
from stilltrue.text.patterns import lazy

_IMPORT_LINE = lazy(r"\s*(?:import|from|using|use|package|namespace)\b")
_SHAPE = lazy(r"[\w.]*\w")


def judge(case: Case, view: RepositoryView) -> Verdict:
    name, style = case.reference.target, case.reference.details["style"]
    if style == "quoted":
        package = "/".join(name.split("/")[: 3 if "." in name.partition("/")[0] else 2 if name[0] == "@" else 1])
    else:
        package = re.split(r"[.:\\]", name)[0]
    if len(package) < 3:
        return SILENT
    verdict = of_own_package(view, case, package)
    return verdict if verdict.status != "silent" else dependency.judge_package(view, case, package)


def of_own_package(view: RepositoryView, case: Case, name: str) -> Verdict:
    """Judges the name of a package that the workspace builds."""
    key = key_of(name)
    for one in declared.now(view, key):
        return Verdict("holds", one.path, word=one.declaration.name)
    if not declared.may_have_had(view, name):
        return SILENT
    is_own = partial(_is_project, name)
    anchor = next(
        (one for date in view.past.dates(case) for one in declared.at(view, date, key) if is_own(one.declaration)), None
    )
    if anchor is None:
        return SILENT
    path = tracer.current_name(view, anchor.path) or anchor.path
    if (present := declared.in_file(view, path, view.files.read(path))) is None:
        raise Unchecked(path)
    verdict = Verdict("removed", path, f"the package {name} was removed (it was in {anchor.path})", word=name)
    if new := next((one.name for one in present if one.subject == "project" and one.name), None):
        if "-" in new and case.reference.details.get("style") not in (None, "quoted", "own"):
            return SILENT  # the name of a Python distribution need not be that of its module
        text = case.reference.text.replace(name, new)
        verdict = verdict._replace(status="moved", message=f"the package {name} is now {new}", replacement=text)
    return tracer.blame(view, verdict, f"is {name}", declared.test_for(view, path, is_own), anchor.path)


def judge_by_imports(case: Case, view: RepositoryView) -> Verdict:
    """Judges a namespace that no file stands for, as in C# or generated code, by what the code itself imports."""
    parts = case.reference.target.split(".")
    if case.reference.details["style"] != "dotted" or len(parts) < 2:
        return SILENT
    readings = [".".join(parts), *([".".join(parts[:-1])] if len(parts) > 3 else [])]
    view.words.expect(*readings)
    for name in readings:
        if found := view.words.find(name, is_live, CODE._replace(roles=("code", "test"))):
            return Verdict("holds", found.path, word=name)
        anchors = tracer.grounded(view, case, name, _is_import, CODE)
        if change := anchors and tracer.last_loss(
            view, [one.path for one in anchors], name, "imports", _is_import, CODE
        ):
            new = swaps.swaps(view.past.blob(change.old_blob), tracer.new_side(view, change), name, _SHAPE)
            is_own = any(re.match(r"\s*(?:package|namespace)\b", one.before) for one in anchors)
            if is_own or (new and new[0].word.split(".")[:2] == parts[:2] and len(parts) > 3):
                # The swap takes in the rest of the import, which the namespace does not have.
                rest = re.match(r"[\w.]*", anchors[0].after)
                new = [swap._replace(word=swap.word.removesuffix(rest[0] if rest else "")) for swap in new]
                texts = [case.reference.text.replace(name, swap.word) for swap in new[:1]]
                verdict = Verdict(
                    "removed",
                    change.path,
                    f"no code imports {name} any more",
                    change.commit,
                    word=name,
                    suggestions=texts,
                )
                if new and new[0].is_sure:
                    return verdict._replace(
                        status="moved", message=f"{name} is now {new[0].word}", replacement=texts[0], suggestions=()
                    )
                return verdict
    return SILENT


def _is_project(name: str, one: Declaration) -> bool:
    return one.subject == "project" and name in (one.name, one.name.rpartition("/")[2])


def _is_import(found: Occurrence) -> bool:
    return bool(_IMPORT_LINE.match(found.before))
