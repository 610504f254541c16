"""A slash command or a skill of the repository, which is a file that has its name."""

import re
from collections.abc import Callable, Iterator

from stilltrue.index.view import RepositoryView
from stilltrue.judge.case import SILENT, Case, Verdict
from stilltrue.judge.kinds.path import evidence, successors
from stilltrue.language import names
from stilltrue.model import Reference
from stilltrue.notes.terms.mention import Mention
from stilltrue.text.patterns import lazy

_NAME = r"[a-z][a-z0-9]*(?:[-_.:][a-z0-9]+)*"
_SLASH = lazy(rf"(?:^|(?<=[\s`(*]))/({_NAME})(?=$|[\s`)*,]|\.(?:\s|$))")
_SKILL = lazy(rf"[`*]({_NAME})[`*]+ skill\b|\bskill [`*]+({_NAME})[`*]")
_BORROWED = lazy(r"(?i)\b(?:bundled|built-in|global|upstream|plug-?in(?:['’]s)?|user-level) [`*]*$")
_FILE = lazy(
    r"(?:^|/)\.[\w-]+/(?:(?:commands?|prompts|workflows)/(.+?)(?:\.prompt)?\.(?:md|toml)|skills/([^/]+)/SKILL\.md)$"
)
# The agents have these of their own, so they work whether or not the repository defines them.
_BUILT_IN = names.words(
    "init review help clear compact context config memory model plan status resume debug doctor security-review "
    "simplify"
)


def extract(line: Mention) -> Iterator[Reference]:
    for found in _SLASH.finditer(line.text) if "/" in line.text else ():
        if not re.search(r"\b(?:GET|POST|PUT|PATCH|DELETE)\W*$", line.text[: found.start()]):
            yield line.part("command", found.span(), found[1], form="word", details={"tool": "prompt"})
    for found in _SKILL.finditer(line.text) if "skill" in line.text else ():
        yield line.part(
            "command",
            found.span(found.lastindex or 1),
            found[1] or found[2],
            found.span(),
            form="word",
            details={"tool": "prompt", "is_borrowed": bool(_BORROWED.search(line.text[: found.start()]))},
        )


def judge(case: Case, view: RepositoryView) -> Verdict:
    name = case.reference.target
    last = name.rpartition(":")[2]
    tails = (f"{last}.md", f"{last}.prompt.md", f"{last}.toml", f"{last}/SKILL.md")

    def among(ending_in: Callable[[str], list[str]]) -> list[str]:
        return [path for tail in tails for path in ending_in(tail) if not names.is_foreign(path)]

    present = among(view.files.ending_in)
    # A plug-in's `commands/` or `skills/` folder serves as well.
    if found := next(
        (
            path
            for path in present
            if re.search(r"(?:commands?|prompts|skills|workflows)/", path) and view.files.has(path)
        ),
        None,
    ):
        return Verdict("holds", found, word=name, watch=[(found, "-")])
    once = [path for path in (*present, *among(view.history.ending_in)) if name in _names_of(path)]
    then = [path for path in once if any(view.past.had(date.id, path) for date in view.past.dates(case))]
    if (
        name in _BUILT_IN
        or case.reference.details.get("is_borrowed")
        or not (outcome := evidence.latest(view, then))
        or view.files.is_ignored(outcome.path)
    ):
        return SILENT
    text = case.reference.text
    verdict = Verdict(
        "removed",
        outcome.path,
        f"{text} was removed (it was {outcome.path})",
        outcome.commit,
        uncommitted=not outcome.commit,
        word=name,
    )
    if new := _names_of(outcome.successor or "")[:1]:
        renamed = text.replace(name, new[0])
        return verdict._replace(
            status="moved", message=f"{text} is now {renamed}", moved_to=outcome.successor, replacement=renamed
        )
    likely = (_names_of(path)[:1] for path in successors.of(view, outcome.path, outcome.commit))
    return verdict._replace(suggestions=[text.replace(name, new) for own in likely for new in own])


def _names_of(path: str) -> list[str]:
    """Returns the names that invoke a command. One in a folder works with or without the `folder:` prefix."""
    found = _FILE.search(path)
    name = (found[1] or found[2]) if found and "/.github/workflows/" not in f"/{path}" else ""
    return [name.replace("/", ":"), name.rpartition("/")[2]] if name else []
