"""A number of files, of lines or of the entries of one list, which was right when it was written."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from stilltrue.index.file_roles import role_of
from stilltrue.index.files import decoded
from stilltrue.index.view import RepositoryView, Unchecked
from stilltrue.judge import swaps, tracer
from stilltrue.judge.case import SILENT, Case, Verdict
from stilltrue.judge.kinds import base_folders
from stilltrue.judge.kinds.kind import Kind, Sample
from stilltrue.judge.kinds.path import within
from stilltrue.language import names
from stilltrue.language.words import stem
from stilltrue.model import Details, Reference
from stilltrue.notes.terms.mention import Mention
from stilltrue.text import structured
from stilltrue.text.patterns import lazy

_COUNT = lazy(
    r"(?i)(?P<about>~ ?|\b(?:about|around|roughly|approximately|nearly) )?(?P<least>\b(?:over|more than|at least) )?"
    r"(?<![\w.,:/#$<>=-])(?P<number>\d{1,3}(?:,\d{3})+|\d{1,5})"
    r"(?P<plus>\+)?\** (?P<what>(?:[a-z][\w-]* ){0,2}?(?:[a-z]{2,}s|loc))\b"
)
_MAY_COUNT = lazy(r"\d\+?\** ")  # most lines fail this, and far sooner
_NOT_A_STOCK = lazy(
    r"(?i)(?:\b(?:max\w*|min\w*|most|under|than|first|last|top|up to|within|every|only|limit\w*|exceeds?|step|phase)|"
    r"[<>≤≥–]|\d ?(?:-|to|or|of))[\s:(*]*$"
)
_UNITS = names.words(
    "seconds secs minutes mins hours days weeks months years ms times spaces chars characters bytes tokens words is "
    "has as was"
)
_FILES = ("file", "modul")  # stems that say only that files are counted
_PARSERS: dict[str, Callable[[str], Any]] = {
    "json": json.loads,
    "toml": structured.toml,
    "yml": structured.yaml,
    "yaml": structured.yaml,
}
_SLACK = {"exact": 0.0, "about": 0.2, "least": 0.0}
_MIN_UNNAMED = 5  # a smaller number matches some folder by chance


def extract(mention: Mention) -> Iterator[Reference]:
    assert mention.around
    if mention.around.language not in (None, "tree") or not _MAY_COUNT.search(mention.text):
        return
    paths = [
        one for one in mention.around.mentions if one.value and one.form in ("span", "prose", "word", "link", "tree")
    ]
    for found in _COUNT.finditer(mention.text):
        nouns = found["what"].lower().split()
        if (
            nouns[-1] in _UNITS
            or _NOT_A_STOCK.search(mention.text[: found.start()][-20:])
            or int(found["number"].replace(",", "")) < 2
        ):
            continue
        nearest = sorted(paths, key=lambda one: abs(one.column - found.start()))[:2]
        details: Details = {
            "how": "about" if found["about"] else "least" if found["plus"] or found["least"] else "exact",
            "nouns": list(map(stem, nouns)),
            "plural": nouns[-1],
            "paths": [(one.form, one.value, list(one.bases)) for one in nearest],
        }
        number = found["number"]
        yield mention.part(
            "count",
            found.span("number"),
            number.replace(",", ""),
            found.span(),
            dated_by=(number, found["what"].split()[-1]),
            details=details,
        )


def judge(case: Case, view: RepositoryView) -> Verdict:
    if view.head is None:
        return SILENT
    details = case.reference.details
    resolved = (
        within.resolve(view, case, value, form=form, bases=[*bases, *case.reference.bases])
        for form, value, bases in details["paths"]
    )
    named = [path for path in resolved if path and view.files.is_tracked(path)]
    if details["nouns"][-1] in ("line", "loc"):
        return _in_file(view, case, named[0], _lines) if named and not view.files.is_folder(named[0]) else SILENT
    for path in dict.fromkeys((*named, *_namesakes(view, case, named))):
        if view.files.is_folder(path):
            verdict = _in_folder(view, case, path)
        else:
            verdict = _in_file(view, case, path, lambda data, path=path: _entries(path, data, details["nouns"]))  # type: ignore[misc]
        if verdict.status != "silent":
            return verdict if path in named else verdict.in_doubt()
    return SILENT


def _namesakes(view: RepositoryView, case: Case, named: Sequence[str]) -> list[str]:
    """Returns the folders and data files that the count may be about although its line does not name them."""
    details = case.reference.details
    beside = [posixpath.dirname(path) for path in named if "/" in path and not view.files.is_folder(path)]
    if int(case.reference.target) < _MIN_UNNAMED or case.file.role == "procedure":
        return []
    nouns = [noun for noun in details["nouns"] if noun not in _FILES]
    plurals = (
        [details["plural"]]
        if details["nouns"][-1] not in _FILES
        else [f"{noun}{end}" for noun in nouns[-1:] for end in ("s", "es", "")]
    )
    found = [path for name in plurals for path in (*view.files.ending_in(name), *view.files.with_stem(name))]
    own = [
        path for path in found if view.files.is_tracked(path) and not names.is_foreign(path) and role_of(path) == "code"
    ]
    return [*beside, *base_folders.folders(view, case)[: 1 if case.reference.bases else 0], *own[:4]]


def _in_file(view: RepositoryView, case: Case, path: str, measure: Callable[[bytes], int | None]) -> Verdict:
    is_lines = measure is _lines
    data = view.files.read(path) or b""
    if (now := measure(data)) is None and not _is_damaged(path, data):
        return SILENT
    if _fits(case, now, slack=0.1 if is_lines else 0):
        return Verdict("holds", path, word=case.reference.details["plural"], watch=[(path, "")])

    def holds(data: bytes) -> bool:
        return _fits(case, measure(data), slack=0.1 if is_lines else 0)

    for date in view.past.dates(case):
        old = tracer.name_at(view, date, path)
        if old and _fits(case, measure(view.past.read(date.id, old) or b""), slack=0.05 if is_lines else 0):
            if now is None:
                raise Unchecked(path)
            return tracer.blame(
                view, _outdated(case, path, now), f"count {case.reference.target} {case.reference.details}", holds, old
            )
    return SILENT


def _in_folder(view: RepositoryView, case: Case, folder: str) -> Verdict:
    nouns = case.reference.details["nouns"]
    now = _tallies(
        folder,
        [
            path[len(folder) + 1 :]
            for path in view.files.tracked(f"{folder}/**", lambda path: path.startswith(f"{folder}/"))
        ],
        nouns,
    )
    if not folder or not now:
        return SILENT

    def tallies_at(revision: str) -> dict[str, int]:
        return _tallies(folder, view.past.files_under(revision, folder), nouns)

    for date in view.past.dates(case):
        if ways := [way for way, number in tallies_at(date.id).items() if _fits(case, number) and way in now]:
            if any(_fits(case, now[way]) for way in ways):
                return Verdict("holds", folder, word=case.reference.details["plural"], watch=[(folder, "+")])
            commits = view.past.comings_and_goings(folder)
            commit = next(
                (one for one in commits[:100] if _fits(case, tallies_at(f"{one.id}^").get(ways[0]))),
                commits[0] if commits else None,
            )
            return _outdated(case, folder, now[ways[0]])._replace(broken_by=commit) if commit else SILENT
    return SILENT


def _tallies(folder: str, paths: Sequence[str], nouns: Sequence[str]) -> dict[str, int]:
    """Returns each way in which someone may count these things in a folder, the likeliest first."""
    paths = [path for path in paths if not posixpath.basename(path).startswith(".")]
    real = [
        path for path in paths if not re.match(r"(?i)_|(?:index|mod|readme|claude|agents)\.", posixpath.basename(path))
    ]
    found = {
        f"named {noun}": sum(noun in map(stem, swaps.split(posixpath.basename(path).lower())) for path in real)
        for noun in nouns
    }
    if nouns[-1] in _FILES or not set(nouns).isdisjoint(map(stem, swaps.split(folder.lower())[-2:])):
        direct = [path for path in real if "/" not in path]
        found |= {"direct": len(direct), "source": sum(role_of(path) == "code" for path in direct)}
        found |= {"all direct": sum("/" not in path for path in paths), "below": len(real), "all below": len(paths)}
        found |= {
            f"direct {end}": sum(names.extension(path) == end for path in direct)
            for end in sorted({*map(names.extension, direct)})
        }
        found |= {f"direct named {noun}": sum(noun in path.lower() for path in direct) for noun in nouns}
        if nouns[-1] not in _FILES:
            found["folders"] = len({path.partition("/")[0] for path in real if "/" in path})
    return {way: number for way, number in found.items() if number}


def _lines(data: bytes) -> int:
    return len(data.splitlines())


def _document(path: str, data: bytes) -> Any:
    parse = _PARSERS.get(names.extension(path))
    try:
        return parse(decoded(data) or "") if parse else None
    except (ValueError, RecursionError):
        return None


def _is_damaged(path: str, data: bytes) -> bool:
    return names.extension(path) in _PARSERS and _document(path, data) is None


def _entries(path: str, data: bytes, nouns: Sequence[str]) -> int | None:
    """Returns the length of the list in a data file that has the noun as its key, or else as the file's name."""
    document = _document(path, data)
    if isinstance(document, dict):
        document = next((value for key, value in document.items() if stem(str(key).lower()) == nouns[-1]), document)
    return len(document) if isinstance(document, list | dict) else None


def _fits(case: Case, number: int | None, slack: float = 0) -> bool:
    written, how = int(case.reference.target), case.reference.details["how"]
    if number is None:
        return False
    return number >= written if how == "least" else abs(number - written) <= written * (_SLACK[how] + slack)


def _outdated(case: Case, path: str, now: int) -> Verdict:
    reference, plural = case.reference, case.reference.details["plural"]
    text = f"{now:,}" if "," in reference.text else str(now)
    message = f"{path} has {now:,} {plural}, no longer {reference.text}"
    return Verdict("outdated", path, message, word=plural, line=1, replacement=text, basis="count")


KIND = Kind(
    "count",
    ("line",),
    extract,
    judge,
    Sample(
        "There are 2 locale files in `locales/`.",
        {"locales/de.json": "{}\n", "locales/en.json": "{}\n"},
        {"locales/fr.json": "{}\n"},
        "outdated",
        "warning",
    ),
    names_files=True,
)
