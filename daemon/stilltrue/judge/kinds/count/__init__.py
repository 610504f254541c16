"""A number of a set's members, or of a file's lines, which was right when it was written."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from stilltrue.index.file_roles import role_of
from stilltrue.index.readers import members
from stilltrue.index.source_text import source_text
from stilltrue.index.view import RepositoryView, Unchecked
from stilltrue.judge import tracer
from stilltrue.judge.case import SILENT, Case, Verdict
from stilltrue.judge.kinds import base_folders
from stilltrue.judge.kinds.count import measures, wording
from stilltrue.judge.kinds.kind import Kind, Sample
from stilltrue.judge.kinds.lists import folders, in_files, sets
from stilltrue.judge.kinds.lists.source import Source
from stilltrue.judge.kinds.path import within
from stilltrue.language import names

_SLACK = {"exact": 0.0, "about": 0.2, "least": 0.0}
_MIN_UNNAMED = 5  # a smaller number matches some folder by chance


def judge(case: Case, view: RepositoryView) -> Verdict:
    found = _verdicts(view, case) if view.head else ()
    return next((verdict for verdict in found if verdict.status != "silent"), SILENT)


def _verdicts(view: RepositoryView, case: Case) -> Iterator[Verdict]:
    """Yields one for each set that the count may be about, the likeliest first."""
    details = case.reference.details
    nouns, is_lines = details["nouns"], details["nouns"][-1] in ("line", "loc")
    if "entries" in details and not is_lines and case.file.role != "procedure":
        of_list = case._replace(reference=case.reference._replace(bases=details["list_bases"]))
        yield from (_in_set(view, case, source) for source in sets.of(view, of_list))
    if details["name"] and not is_lines and (found := in_files.type_named(view, details["name"])):
        path, read = found
        measure = partial(_entries, read, path)
        yield _in_file(view, case, path, measure, f"{details['name']} in {path}")
    resolved = (
        within.resolve(view, case, value, form=form, bases=[*bases, *case.reference.bases])
        for form, value, bases in details["paths"]
    )
    named = [path for path in resolved if path and view.files.is_tracked(path)]
    if is_lines:
        yield from (_in_file(view, case, path, measures.lines) for path in named[:1] if not view.files.is_folder(path))
        return
    guessed = _named_by_noun(view, case) if all(map(view.files.is_folder, named)) else ()
    for path in dict.fromkeys((*named, *guessed)):
        if view.files.is_folder(path):
            verdict = _in_folder(view, case, path)
        elif role_of(path) == "test" and nouns[-1] in ("test", "case", "spec"):
            verdict = _in_file(view, case, path, lambda data: members.tests(source_text(data)))
        else:
            verdict = _in_file(view, case, path, partial(measures.entries, path, nouns=nouns))
        yield verdict if path in named else verdict.in_doubt()
    if details["plural"] in ("packages", "crates", "workspaces") and not named and case.file.role != "procedure":
        yield _in_set(view, case, folders.packages(view, {})).in_doubt()


def _entries(read: in_files.Reader, path: str, data: bytes) -> int | None:
    return len(read(path, source_text(data))) or None


def _named_by_noun(view: RepositoryView, case: Case) -> Sequence[str]:
    """Returns the folders and data files that have the name of what is counted. "Files" are in its heading's folder."""
    details = case.reference.details
    if int(case.reference.target) < _MIN_UNNAMED or case.file.role == "procedure":
        return []
    nouns, is_files = (
        [noun for noun in details["nouns"] if noun not in measures.FILES],
        details["nouns"][-1] in measures.FILES,
    )
    plurals = [f"{noun}{end}" for noun in nouns[-1:] for end in ("s", "es", "")] if is_files else [details["plural"]]
    found = [path for name in plurals for path in (*view.files.ending_in(name), *view.files.with_stem(name))]
    own = [
        path for path in found if view.files.is_tracked(path) and not names.is_foreign(path) and role_of(path) == "code"
    ]
    return [*base_folders.folders(view, case)[: bool(case.reference.bases)], *own[:4]]


def _in_set(view: RepositoryView, case: Case, source: Source) -> Verdict:
    def fits(revision: str | None) -> bool:
        return _fits(case, len(source.alike(revision)))

    if fits(None):
        return Verdict("holds", source.path, word=case.reference.details["plural"], watch=source.watch)
    if not any(fits(date.id) for date in view.past.dates(case)):
        return SILENT
    commit = next((one for one in source.changes()[:100] if fits(f"{one.id}^") and not fits(one.id)), None)
    verdict = _outdated(case, source.path, len(source.alike(None)), source.title)
    return verdict._replace(broken_by=commit) if commit else SILENT


def _in_file(
    view: RepositoryView, case: Case, path: str, measure: Callable[[bytes], int | None], title: str = ""
) -> Verdict:
    is_lines = measure is measures.lines
    data = view.files.read(path) or b""
    if (now := measure(data)) is None and not measures.is_damaged(path, data):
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
            return tracer.blame(view, _outdated(case, path, now, title), _question(case), holds, old)
    return SILENT


def _in_folder(view: RepositoryView, case: Case, folder: str) -> Verdict:
    nouns = case.reference.details["nouns"]
    now = measures.tallies(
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
        return measures.tallies(folder, view.past.files_under(revision, folder), nouns)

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


def _fits(case: Case, number: int | None, slack: float = 0) -> bool:
    written, how = int(case.reference.target), case.reference.details["how"]
    if number is None:
        return False
    return number >= written if how == "least" else abs(number - written) <= written * (_SLACK[how] + slack)


def _question(case: Case) -> str:
    details = case.reference.details
    return " ".join(("count", details["how"], case.reference.target, details["name"], *details["nouns"]))


def _outdated(case: Case, path: str, now: int, title: str = "") -> Verdict:
    reference, plural = case.reference, case.reference.details["plural"]
    text = f"{now:,}" if "," in reference.text else str(now)
    if reference.text.isalpha() and now < len(wording.NUMERALS):
        text = wording.NUMERALS[now] if reference.text.islower() else wording.NUMERALS[now].capitalize()
    message = f"{title or path} has {now:,} {plural}, no longer {reference.text}"
    return Verdict("outdated", path, message, word=plural, line=1, replacement=text, basis="count")


KIND = Kind(
    "count",
    ("line",),
    wording.extract,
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
