"""What an import names: a module of the repository's own languages, one of its packages, or a path alias."""

import re
from collections.abc import Iterator

from stilltrue.index.view import RepositoryView
from stilltrue.judge.case import SILENT, Case, Verdict
from stilltrue.judge.kinds.kind import Kind, Sample
from stilltrue.judge.kinds.module import files, packages
from stilltrue.model import Reference
from stilltrue.notes.terms.mention import Mention
from stilltrue.text.patterns import lazy

# Each way of importing, with how its names are joined.
_IMPORTS = (
    ("dotted", lazy(r"\s*(?:>>> )?from (?P<name>[A-Za-z_][\w.]*) import \(?(?P<items>[\w, ]*)")),
    (
        "dotted",
        lazy(
            r"\s*(?:>>> )?(?:import(?: static)?|using) (?P<name>[A-Za-z_]\w*(?:\.\w+)+)"
            r"(?:\.\*)?(?: as \w+)?;?\s*(?:$|#|//)"
        ),
    ),
    (
        "quoted",
        lazy(
            r""".*?(?:(?:\{(?P<items>[\w, ]*)\} )?\bfrom |^\s*import (?:\w+ )?|\b(?:require|import)\(|^\s*require )"""
            r"""["'](?P<name>[\w@~#$][\w@./-]*)["']"""
        ),
    ),
    ("quoted", lazy(r"""\s*(?:\w+ )?"(?P<name>\w+\.\w+/[\w./-]+)"\s*$""")),
    ("rust", lazy(r"\s*(?:pub )?use (?P<name>[a-z_]\w*(?:::[a-z_]\w*)+)")),
    ("php", lazy(r"\s*use (?P<name>[A-Z]\w*(?:\\\w+)+)")),
)
_PACKAGE = lazy(r"(?P<name>@[\w.-]+/[\w.-]+(?:/[\w./-]+)?)")
_OWN_NAME = lazy(r"[a-z]\w*(?:-\w+)+")


def extract(mention: Mention) -> Iterator[Reference]:
    if mention.around and mention.around.language in (None, "tree"):
        return
    if not mention.around and _OWN_NAME.fullmatch(mention.text):
        yield mention.reference("module", mention.text, {"style": "own"}, generic=True)
        return
    forms = _IMPORTS if mention.around else (*_IMPORTS, ("quoted", re.compile(f"{_PACKAGE.pattern}$")))
    for style, found in ((style, form.match(mention.text)) for style, form in forms):
        if found:
            items = [item.split()[0] for item in (found.groupdict().get("items") or "").split(",") if item.strip()]
            yield mention.part("module", found.span("name"), found["name"], details={"style": style, "items": items})
            return


def judge(case: Case, view: RepositoryView) -> Verdict:
    if view.head is None:
        return SILENT
    if case.reference.details["style"] == "own":
        return packages.of_own_package(view, case, case.reference.target)._replace(basis="mention")
    for way in (files.judge, files.judge_never_had, packages.judge, packages.judge_by_imports):
        if (verdict := way(case, view)).status != "silent":
            is_sample = case.file.role == "procedure" and case.reference.form == "line" and verdict.status == "removed"
            return verdict._replace(basis="mention") if is_sample else verdict
    return SILENT


KIND = Kind(
    "module",
    ("inline", "line"),
    extract,
    judge,
    Sample(
        "```python\nfrom till.sums import total\n```",
        {"till/sums.py": "def total(): ...\n", "till/main.py": "pass\n"},
        {"till/sums.py": None},
        "removed",
    ),
)
