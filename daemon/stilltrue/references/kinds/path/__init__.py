"""A file or a folder, however it is written."""

from collections.abc import Iterator, Sequence

from stilltrue import globs
from stilltrue.model import Form, Reference
from stilltrue.references.case import SILENT, Case, Verdict
from stilltrue.references.kinds.kind import Kind, Sample
from stilltrue.references.kinds.path import excuses, outside, within
from stilltrue.references.mention import Mention
from stilltrue.references.repository.view import RepositoryView

FORMS: tuple[Form, ...] = ("span", "prose", "word", "link", "import", "tree", "argument", "condition", "module", "code")


def extract(mention: Mention) -> Iterator[Reference]:
    """Yields the path, or one reference for each item of a list such as `src/{a,b}.py`."""
    is_list = "{" in mention.value and not globs.is_glob(mention.value) and mention.form not in ("import", "condition")
    for target in globs.expand(mention.value) if is_list else [mention.value]:
        reference = mention.reference("path", target)
        yield (
            reference._replace(generic=True) if excuses.is_bare(reference) and not globs.is_glob(target) else reference
        )


def judge(case: Case, view: RepositoryView) -> Verdict:
    return outside.judge(case, view) if view.is_user_level else within.judge(case, view)


def _excuse_sketches(cases: Sequence[Case], verdicts: Sequence[Verdict]) -> Sequence[Verdict]:
    """Drops the warnings in a drawn tree of which a fifth never existed, since that is only a sketch."""
    pairs = list(zip(cases, verdicts, strict=True))
    drawn = [verdict.status for case, verdict in pairs if case.reference.form == "tree"]
    if drawn.count("unknown") + drawn.count("silent") <= max(1, len(drawn) / 5):
        return verdicts
    return [SILENT if (case.reference.form, v.status) == ("tree", "unknown") else v for case, v in pairs]


KIND = Kind(
    "path",
    FORMS,
    extract,
    judge,
    Sample("Read `guides/start.md` first.", {"guides/start.md": "# Start\n"}, {"guides/start.md": None}, "removed"),
    _excuse_sketches,
    names_files=True,
)
