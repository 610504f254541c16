"""The verdict on an import that stands for a file or a folder."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from stilltrue.index.history import PathOutcome
from stilltrue.index.readers.comments import is_live
from stilltrue.index.readers.definitions import is_declared
from stilltrue.index.view import RepositoryView
from stilltrue.index.words import CODE
from stilltrue.judge import near_names, tracer
from stilltrue.judge.case import SILENT, Case, Verdict
from stilltrue.judge.kinds.path import evidence, successors
from stilltrue.language import names
from stilltrue.text.patterns import lazy

_SEPARATORS = {"dotted": ".", "quoted": "/", "rust": "::", "php": "\\"}
_ENDINGS = {
    "dotted": (".py", "/__init__.py", ".java", ".kt", ".scala", ""),
    "quoted": (
        ".ts",
        ".tsx",
        ".js",
        ".jsx",
        ".mjs",
        ".vue",
        ".svelte",
        ".rb",
        "/index.ts",
        "/index.tsx",
        "/index.js",
        "",
    ),
    "rust": (".rs", "/mod.rs"),
    "php": (".php",),
}
_ALIAS = lazy(r"[@~#]/|#\w|\$lib/")
_SOURCE_ROOT = lazy(r"(?:^|/)(?:src|lib|java|kotlin|scala|python|app)/$|^$")


def judge(case: Case, view: RepositoryView) -> Verdict:
    style = case.reference.details["style"]
    for prefix, parts in _readings(view, case):
        stem = "/".join(parts)
        tails = [stem + ending for ending in _ENDINGS[style]]
        present = [path for tail in tails for path in view.files.ending_in(tail) if _fits(view, case, path, tail)]
        if found := next(filter(view.files.has, present), None):
            return _judge_items(view, case, found, prefix, stem)
        once = [path for tail in tails for path in view.history.ending_in(tail) if _fits(view, case, path, tail)]
        dates = view.past.dates(case) if once or present else ()
        then = [path for path in (*present, *once) if any(view.past.had(date.id, path) for date in dates)]
        if outcome := evidence.latest(view, then):
            return _broken(view, case, outcome, prefix, stem)
    return SILENT


def judge_never_had(case: Case, view: RepositoryView) -> Verdict:
    """Warns of a Python module that would lie within one of the workspace's packages, and never did."""
    name, parts = case.reference.target, case.reference.target.split(".")
    if case.reference.details["style"] != "dotted" or len(parts) < 2 or case.file.role != "instructions":
        return SILENT
    roots = [
        path
        for path in view.files.ending_in(f"{parts[0]}/__init__.py")
        if _fits(view, case, path, f"{parts[0]}/__init__.py")
    ]
    tails = ("/".join(parts[:2]), "/".join(parts[:2]) + ".py")
    is_known = any(
        view.files.ending_in(tail) or view.history.ending_in(tail) for tail in tails
    ) or view.files.with_stem(tails[0])
    if not roots or is_known or names.is_placeholder("/".join(parts)) or view.words.find(".".join(parts[:2]), is_live):
        return SILENT
    package, items = posixpath.dirname(roots[0]), case.reference.details["items"]
    exports = (
        [parts[0]]
        if items and all(tracer.accepted(roots[0], view.files.read(roots[0]), item, is_live) for item in items)
        else []
    )
    inner = (posixpath.basename(successors.stem(path)) for path in view.files.in_folder(package))
    near = [".".join([parts[0], word, *parts[2:]]) for word in near_names.closest(parts[1], inner)[:2]]
    suggestions = [*exports, *_homes(view, case, roots[0], "", parts[0], rest=""), *near]
    message = f"there is no module {name}, and {view.history.never_had}"
    return Verdict("unknown", roots[0], message, word=name, suggestions=suggestions)


def _readings(view: RepositoryView, case: Case) -> Iterator[tuple[str, list[str]]]:
    """Yields the ways to part the name into a prefix that is no folder, and the names that lead to the file."""
    name, style = case.reference.target, case.reference.details["style"]
    separator = _SEPARATORS[style]
    parts = re.sub(r"\.[jt]sx?$", "", name).split(separator)
    if style == "dotted":
        yield "", parts
        yield from [("", parts[:-1])] if len(parts) > 3 else []  # the last name may be a function of a package
    elif style != "quoted" or _ALIAS.match(name) or _is_alias(view, parts[0]):
        yield from [(parts[0] + separator, parts[1:])] if parts[1:] else []
        yield from [(parts[0] + separator, parts[1:-1])] if style == "rust" and parts[2:] else []
    elif "." in parts[0]:  # a Go package: the module's own name comes first
        own = (
            re.search(r"(?m)^module (\S+)", view.files.text(path) or "") for path in view.files.ending_in("go.mod")[:10]
        )
        yield from (
            (f"{module[1]}/", name[len(module[1]) + 1 :].split("/"))
            for module in own
            if module and name.startswith(f"{module[1]}/")
        )
    elif len(parts) > 1 and not name.startswith("@"):
        yield "", parts


def _is_alias(view: RepositoryView, first: str) -> bool:
    return any(f'"{first}/*"' in (view.files.text(path) or "") for path in view.files.ending_in("tsconfig.json")[:10])


def _fits(view: RepositoryView, case: Case, path: str, tail: str) -> bool:
    """Returns False if the module's first name lies within a package: `import json` does not mean `shop/json.py`."""
    above = path[: len(path) - len(tail)]
    if names.is_foreign(path, tail) or case.reference.details["style"] != "dotted":
        return not names.is_foreign(path, tail)
    if "." not in case.reference.target and not tail.endswith("/__init__.py"):
        return bool(_SOURCE_ROOT.search(above)) and tail.endswith(".py") and "test" not in above
    is_test_package = "." not in case.reference.target and "test" in above
    return not above or not (is_test_package or view.files.is_known(f"{above}__init__.py"))


def _broken(view: RepositoryView, case: Case, outcome: PathOutcome, prefix: str, stem: str) -> Verdict:
    name = case.reference.target
    verdict = Verdict(
        "removed",
        outcome.path,
        f"the module {name} was removed (it was {outcome.path})",
        outcome.commit,
        uncommitted=outcome.commit is None,
    )
    if not outcome.successor:
        if view.files.is_ignored(outcome.path):
            return SILENT
        likely = successors.of(view, outcome.path, outcome.commit)
        written = (_name_for(view, case, outcome.path, path, prefix, stem) for path in likely)
        return verdict._replace(suggestions=[*_homes(view, case, outcome.path, prefix, stem), *filter(None, written)])
    new = _name_for(view, case, outcome.path, outcome.successor, prefix, stem)
    if new == name:
        return SILENT
    return verdict._replace(
        status="moved",
        message=f"the module {name} is now {new or outcome.successor}",
        moved_to=outcome.successor,
        replacement=new,
    )


def _homes(view: RepositoryView, case: Case, old: str, prefix: str, stem: str, rest: str | None = None) -> list[str]:
    """Returns the modules that declare the first name which is imported."""
    items = [item for item in case.reference.details["items"] if item != "type"]
    found = view.words.find_all(items[0], is_declared, CODE._replace(most=12, is_sample=True)) if items else []
    written = (_name_for(view, case, old, home, prefix, stem, rest) for home in sorted({one.path for one in found}))
    return list(filter(None, written))[:3]


def _name_for(
    view: RepositoryView, case: Case, old: str, new: str, prefix: str, stem: str, rest: str | None = None
) -> str | None:
    """Returns how an import would name the new file, if that follows from how it named the old one."""
    above, separator = old[: f"/{old}".rindex(f"/{stem}")], _SEPARATORS[case.reference.details["style"]]
    bare = re.sub(r"(?:/(?:__init__|index|mod))?\.\w+$", "", new)
    if not new.startswith(above) or (not above and re.search(r"(?:^|/)src/", new)):
        root = re.search(r"^(?:.*/)?(?:src|java|kotlin)/", bare) if separator == "." else None
        if not root:
            return None
        above = root[0]
    rest = case.reference.target[len(prefix) + len(stem.replace("/", separator)) :] if rest is None else rest
    parts = bare[len(above) :].split("/")
    return prefix + separator.join(parts) + rest if separator == "/" or all(map(str.isidentifier, parts)) else None


def _judge_items(view: RepositoryView, case: Case, path: str, prefix: str, stem: str) -> Verdict:
    """The module is there. Judges whether a name that is imported from it has gone to another one."""
    holds = Verdict("holds", path)
    items: Sequence[str] = case.reference.details["items"]
    data = view.files.read(path) if items and not view.files.is_folder(path) else None
    if not data or re.search(rb"import \*|export \*|__getattr__", data):
        return holds
    for item in (item for item in items if item != "type" and not tracer.accepted(path, data, item, is_live)):
        if view.files.with_stem(posixpath.join(posixpath.dirname(path), item)) or view.files.is_folder(
            posixpath.join(posixpath.dirname(path), item)
        ):
            continue
        dates = view.past.dates(case)
        if any(tracer.accepted(path, view.past.read(date.id, path), item, is_live) for date in dates):
            homes = list(
                {one.path for one in view.words.find_all(item, is_declared, CODE._replace(most=12, is_sample=True))}
            )
            if not homes and names.as_symbol(item) and not item.istitle():
                continue  # the name is gone altogether, which is the symbol's own finding
            new = [name for home in sorted(homes) if (name := _name_for(view, case, path, home, prefix, stem))]
            verdict = Verdict("outdated", path, f"{path} no longer has {item}", word=item, suggestions=new[:3])
            return tracer.blame(view, verdict, f"uses {item}", tracer.has(path, item, is_live))
    return holds._replace(watch=[(path, item) for item in items])
