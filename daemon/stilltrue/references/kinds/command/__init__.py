"""A task that a runner is asked for, a script that is run, or a test that is named."""

from collections.abc import Iterator

from stilltrue.model import Reference
from stilltrue.references.case import SILENT, Case, Verdict
from stilltrue.references.kinds import path
from stilltrue.references.kinds.command import tasks
from stilltrue.references.kinds.kind import Kind, Sample
from stilltrue.references.mention import Mention
from stilltrue.references.repository.view import RepositoryView


def extract(mention: Mention) -> Iterator[Reference]:
    if mention.form == "target":
        yield mention.reference("command", mention.value)
    elif mention.form == "script":
        yield from (found._replace(kind="command") for found in path.extract(mention._replace(form="argument")))
    elif mention.fragment.startswith("::"):
        test, details = (
            mention.fragment.partition("[")[0].rpartition("::")[2],
            {"tool": "test", "package": mention.value},
        )
        yield mention.reference("command", test, form="target", pinned=False, pointed=False, details=details)


def judge(case: Case, view: RepositoryView) -> Verdict:
    if case.reference.form != "target":
        return path.judge(case, view)
    return SILENT if view.is_user_level else tasks.judge(case, view)


KIND = Kind(
    "command",
    ("target", "script", "span", "prose", "argument"),
    extract,
    judge,
    Sample("Run `just tidy`.", {"justfile": "tidy:\n    true\n"}, {"justfile": "all:\n"}, "removed"),
    names_files=True,
)
