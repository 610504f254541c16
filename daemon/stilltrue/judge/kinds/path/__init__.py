"""A file or a folder, however it is written."""

from collections.abc import Iterator, Sequence

from stilltrue.index.view import RepositoryView
from stilltrue.judge import tracer
from stilltrue.judge.case import SILENT, Case, Verdict, silent
from stilltrue.judge.kinds.kind import Kind, Sample
from stilltrue.judge.kinds.path import beside, excuses, outside, within
from stilltrue.model import Form, Reference
from stilltrue.notes.terms.mention import Mention
from stilltrue.text import globs
from stilltrue.text.patterns import lazy
from stilltrue.text.splice import Edit

FORMS: tuple[Form, ...] = ("span", "prose", "word", "link", "import", "tree", "argument", "condition", "module", "code")
_FILE_NAME = lazy(r"[\w-]+(?:\.\w+)+")
_BLANK = lazy(r"\[[\w -]+\]|\b(?:your|my)[-_]")


def extract(mention: Mention) -> Iterator[Reference]:
    """Yields the path, or one reference for each item of a list such as `src/{a,b}.py`."""
    if not mention.value:  # a link to a heading of the same file
        return
    is_list = "{" in mention.value and not globs.is_glob(mention.value) and mention.form not in ("import", "condition")
    for target in globs.expand(mention.value) if is_list else [mention.value]:
        reference = mention.reference("path", target)
        yield (
            reference._replace(generic=True) if excuses.is_bare(reference) and not globs.is_glob(target) else reference
        )


def judge(case: Case, view: RepositoryView) -> Verdict:
    if view.is_user_level:
        return outside.judge(case, view)
    if case.reference.target.removeprefix("./").startswith(".git/"):  # a worktree has no such folder
        return SILENT
    verdict = beside.find(case, view) or beside.reworded(case, within.judge(case, view))
    # A file that git never had may be one that the program seeks or makes.
    name, is_claim = case.reference.target, case.file.role != "procedure" and case.reference.tone != "quiet"
    if verdict is SILENT and is_claim and case.reference.form == "span" and _FILE_NAME.fullmatch(name):
        return SILENT if view.history.ending_in(name) else tracer.swapped(view, case, name)
    return verdict


def _review(cases: Sequence[Case], verdicts: Sequence[Verdict]) -> Sequence[Verdict]:
    return _keep_lists_whole(cases, _excuse_sketches(cases, verdicts))


def _keep_lists_whole(cases: Sequence[Case], verdicts: Sequence[Verdict]) -> Sequence[Verdict]:
    """Leaves the folder before a list such as `src/{a,b}` alone, unless every item that is still there went with it."""
    by_place: dict[tuple[int, int], set[tuple[Edit, ...]]] = {}
    places = [(case.reference.line, case.reference.column) for case in cases]
    for place, verdict in zip(places, verdicts, strict=True):
        if verdict.status in ("holds", "moved"):
            by_place.setdefault(place, set()).add(verdict.edits)
    return [
        verdict._replace(edits=())
        if verdict.edits and verdict.edits[0][:2] == place and len(by_place.get(place, ())) > 1
        else verdict
        for place, verdict in zip(places, verdicts, strict=True)
    ]


def _excuse_sketches(cases: Sequence[Case], verdicts: Sequence[Verdict]) -> Sequence[Verdict]:
    """Drops the findings of a drawn tree that is a pattern for other projects, and the warnings of a mere sketch."""
    pairs = list(zip(cases, verdicts, strict=True))
    drawn = [(case.reference, verdict) for case, verdict in pairs if case.reference.form == "tree"]
    invented = [reference for reference, verdict in drawn if verdict.status in ("unknown", "silent")]
    if len(invented) <= max(1, len(drawn) / 5):
        return verdicts
    is_pattern = sum(bool(_BLANK.search(reference.text)) for reference in invented) >= 2
    is_pattern |= cases[0].file.role == "procedure" and len(invented) * 2 > len(drawn)
    dropped = ("unknown", "removed") if is_pattern else ("unknown",)
    return [silent("sketch") if case.reference.form == "tree" and v.status in dropped else v for case, v in pairs]


KIND = Kind(
    "path",
    FORMS,
    extract,
    judge,
    Sample("Read `guides/start.md` first.", {"guides/start.md": "# Start\n"}, {"guides/start.md": None}, "removed"),
    _review,
    names_files=True,
)
