"""Finds lists that were complete when last extended, and whose set has gained members since."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence, Set
from fnmatch import fnmatchcase
from functools import lru_cache

from stilltrue.index.batch import gather
from stilltrue.index.view import RepositoryView
from stilltrue.judge.case import SILENT, Case, Verdict, silent
from stilltrue.judge.kinds.kind import Kind, Sample
from stilltrue.judge.kinds.lists import new_lines, sets
from stilltrue.judge.kinds.lists.source import Member, Source
from stilltrue.judge.kinds.path.successors import stem
from stilltrue.judge.kinds.symbol.routes import segments
from stilltrue.masking import secrets
from stilltrue.model import Commit, Reference
from stilltrue.notes.terms.lists import LEAST
from stilltrue.notes.terms.mention import Mention
from stilltrue.system import pathnames
from stilltrue.text import globs
from stilltrue.text.patterns import lazy

# The share of its set that a list must have named to count as whole.
_WHOLE, _WHOLE_ROOT, _KEPT_UP = 0.75, 0.9, 0.6
_MAX_DATES, _MAX_MISSING, _SHOWN = 12, 50, 4
_NAMES_FILE = lazy(r"\w\.\w|\w/")
_ACRONYM = lazy(r"[A-Z]{2,3}")  # "API" in a sentence does not name the folder `api`
_SELECTION = silent("selection")


def extract(mention: Mention) -> Iterator[Reference]:
    yield mention.reference("list", mention.text)


def judge(case: Case, view: RepositoryView) -> Verdict:
    if view.head is None or view.is_user_level or not view.may_search:
        return SILENT
    if case.reference.details["goes_on"]:
        return _SELECTION
    if case.file.role == "procedure" and (
        case.reference.details["program"] or not _NAMES_FILE.search(case.reference.text)
    ):
        return SILENT
    verdicts = [_against(view, case, source) for source in sets.of(view, case) if _may_be_whole(case, source)]
    if not verdicts:
        return SILENT
    verdict = min(verdicts, key=lambda one: (not one.is_finding, one.status == "silent"))
    return verdict._replace(watch=[entry for one in verdicts for entry in one.watch])


def _may_be_whole(case: Case, source: Source) -> bool:
    """Returns False for a list in a skill, unless it is a drawn tree or lists the skill's own files."""
    is_own = pathnames.inside(source.path, case.folder)
    return case.file.role != "procedure" or case.reference.details["shape"] == "tree" or is_own


def _against(view: RepositoryView, case: Case, source: Source) -> Verdict:
    family = _family(source)
    now = {name: member for name, member in source.alike(None).items() if name.startswith(family)}
    unnamed = {name for name, member in now.items() if name not in source.listed and not _is_named(case, member)}
    dates = _dates(view, case, source) if unnamed or case.reference.details["is_chosen"] else []
    if dates and all(len(source.listed.keys() & source.members(date.id)) < LEAST for date in dates):
        # The list came before its set, or the set has moved. It is held to what the set began with.
        dates = view.past.in_order(filter(None, gather(source.arrival, map(now.__getitem__, source.listed))))[-1:]
    earlier = [{name: one for name, one in source.alike(date.id).items() if name in now} for date in dates] or [now]
    then = max(earlier, key=lambda members: (len(source.listed.keys() & members), len(members)))
    # Maintainers who have added an item when its member came mean the list to be whole.
    is_kept_up = any(source.listed.keys() & then - members.keys() for members in earlier if members)
    if not (sorts := _whole_sorts(case, source, then, unnamed, is_kept_up, bool(family))):
        return _SELECTION
    later = [now[name] for name in now if name in unnamed.difference(*earlier) and now[name].sort in sorts]
    if len(later) > len(source.listed) and not is_kept_up and case.reference.details["shape"] != "tree":
        return _SELECTION  # it has been left to become one
    arrivals = zip(later[:_MAX_MISSING], gather(source.arrival, later[:_MAX_MISSING]), strict=True)
    missing = {one: commit for one, commit in arrivals if commit and not _is_renamed(view, case, source, one, commit)}
    if not missing:
        return Verdict("holds", source.path, word="list", watch=source.watch)
    return _incomplete(view, case, source, missing)


def _whole_sorts(
    case: Case, source: Source, then: Mapping[str, Member], unnamed: Set[str], is_kept_up: bool, is_family: bool
) -> set[str]:
    """Returns the sorts of member of which the file named nearly all. A tree may have every folder, and a few files."""
    details = case.reference.details
    least = _WHOLE_ROOT if source.is_root else _KEPT_UP if is_kept_up and not details["is_chosen"] else _WHOLE
    # The rest may be named elsewhere in the file. But a sentence names a few things for many reasons.
    least_own = 1 if details["shape"] == "sentence" else 0 if details["is_longest"] and not is_family else 0.55

    def is_whole(names: Set[str]) -> bool:
        own = len(names & source.listed.keys())
        return len(names - unnamed) >= least * len(names) and own >= max(2, least_own * len(names))

    # What maintainers do outweighs a heading such as "Key files".
    if (details["is_chosen"] and not is_kept_up) or len(then.keys() & source.listed.keys()) < LEAST:
        return set()
    by_sort = {sort: {name for name in then if then[name].sort == sort} for sort in {one.sort for one in then.values()}}
    return {
        sort for sort, names in by_sort.items() if is_whole(names) and (len(names) >= LEAST or is_whole(then.keys()))
    }


def _family(source: Source) -> str:
    """Returns the prefix that all items share, such as `test:`. Only members with that prefix can be missing."""
    shared = os.path.commonprefix(list(source.listed))  # noqa: RUF071 (these are names, not paths)
    return shared if shared in source.listed else re.sub(r"[^:_-]*$", "", shared)


def _dates(view: RepositoryView, case: Case, source: Source) -> list[Commit]:
    """Returns commits at which the list gained an item: the oldest, and the newest few."""
    if not view.files.is_tracked(case.file.name):
        return view.past.dates(case)[:1]
    written = [case.written_with((item.text,))[:1] for item in source.listed.values()]
    if not all(written):  # an item that is not committed yet
        return []
    ordered = sorted({own[0] for own in written}, key=lambda commit: (commit.time, commit.id))
    return [*ordered[:1], *ordered[1:][-_MAX_DATES:]]


def _is_named(case: Case, member: Member) -> bool:
    """Returns True if the file has the member's name anywhere, or a pattern that takes it in."""
    words, patterns = _words_in(case.note())
    if " /" in member.name:
        method, _, path = member.name.partition(" ")
        return not words.isdisjoint(f"{lead}/{'/'.join(segments(path))}".lower() for lead in ("", f"{method} "))
    name = member.name.lower()
    own = {name, stem(name), name.rpartition("/")[2]}
    return not words.isdisjoint(own) or any(fnmatchcase(name, pattern) for pattern in patterns)


@lru_cache(maxsize=2)
def _words_in(text: str) -> tuple[set[str], list[str]]:
    lower = text.lower()
    runs = {run.lower() for run in re.findall(r"[\w.:-]*\w", text, re.ASCII) if not _ACRONYM.fullmatch(run)}
    words = runs | {part for run in runs for part in (run.rpartition(".")[0], run.rpartition(".")[2])}
    for method, path in re.findall(r"(?:\b(get|post|put|patch|delete)[`*| ]+)?(?<![\w.])(/[\w{}:<>\[\]/-]*)", lower):
        words.add(f"{method} /{'/'.join(segments(path))}".lstrip())
    for listed in re.findall(r"(?<![\w.:-])[\w.:-]*\{[\w., -]+\}[\w.-]*", lower) if "{" in lower else ():
        words.update(globs.expand(listed.replace(" ", "")))
    starred = re.findall(r"(?<![\w.:*-])(?:\w[\w.:-]*[:_-]\*[\w.]*|\*[_-][\w.]+)(?!\*)", lower) if "*" in lower else []
    return words, starred


def _is_renamed(view: RepositoryView, case: Case, source: Source, member: Member, commit: Commit) -> bool:
    """Returns True if the member took the place of one that the file names, which has a finding of its own."""
    before, after = source.alike(f"{commit.id}^"), source.alike(commit.id)
    lost = [before[name] for name in before.keys() - after.keys() if _is_named(case, before[name])]
    if member.place:
        if not _NAMES_FILE.search(case.reference.text) and case.reference.details["shape"] != "tree":
            return False  # a bare word is not followed as a path
        outcomes = gather(view.history.outcome, [one.place for one in lost])
        return any(one and one.successor == member.place for one in outcomes) or any(
            stem(one.name) == stem(member.name) for one in lost
        )
    return len(lost) == len(after.keys() - before.keys())


def _incomplete(view: RepositoryView, case: Case, source: Source, missing: Mapping[Member, Commit]) -> Verdict:
    ordered = view.past.in_order(missing.values())
    members = sorted(missing, key=lambda member: member.name)
    names = [secrets.from_code(member.name) if not member.place else member.name for member in members]
    more = f" and {len(names) - _SHOWN} more" if names[_SHOWN:] else ""
    said = [secrets.from_code(source.describe(member)) for member in members]
    lines, shape = case.note().split("\n"), case.reference.details["shape"]
    offer = new_lines.offer(case.file.name, lines, shape, source, members, said)
    return Verdict(
        "incomplete",
        source.path,
        f"this list lacks {', '.join(names[:_SHOWN])}{more}, which {source.title} has gained",
        ordered[0],
        word="list",
        missing=names,
        addition=offer if names == [member.name for member in members] else None,
        misled_commit=ordered[-1] if ordered[1:] else None,
        watch=source.watch,
    )


def _review(_cases: Sequence[Case], verdicts: Sequence[Verdict]) -> Sequence[Verdict]:
    """Drops duplicate findings, which arise when two columns of a table list the same set."""
    first = {verdict.message: at for at, verdict in reversed(list(enumerate(verdicts)))}
    return [SILENT if one.is_finding and first[one.message] != at else one for at, one in enumerate(verdicts)]


KIND = Kind(
    "list",
    ("list",),
    extract,
    judge,
    Sample(
        "The services are `api`, `auth` and `jobs`.",
        {f"services/{name}/run.sh": f"run {name}\n" for name in ("api", "auth", "jobs")},
        {"services/billing/run.sh": "run billing\n"},
        "incomplete",
        "warning",
    ),
    _review,
    names_files=True,
)
