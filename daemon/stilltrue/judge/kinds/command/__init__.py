"""A task that a runner is asked for, a script that is run, a test that is named, or a slash command."""

from collections.abc import Iterator
from itertools import pairwise

from stilltrue.index.view import RepositoryView
from stilltrue.judge.case import SILENT, Case, Verdict
from stilltrue.judge.kinds import path
from stilltrue.judge.kinds.command import prompts, tasks
from stilltrue.judge.kinds.kind import Kind, Sample
from stilltrue.judge.kinds.module import packages
from stilltrue.judge.kinds.symbol import identifiers
from stilltrue.language import names
from stilltrue.model import Details, Reference
from stilltrue.notes.terms.mention import Mention, Word
from stilltrue.text.patterns import lazy

_TEST_FILTERS = names.words("-k -run --run -t --tests --filter --testNamePattern -only-testing")
_TASK_ALONE = lazy(r"(?:(?P<root>:)|(?=[\w-]+:))(?:[a-z][\w-]*:)*(?P<last>[a-z][\w-]*)")
_TEST_NAME = lazy(r"(?<![\w/])(?:test_\w+|Test[A-Z]\w+|[A-Z]\w+Tests?)\b(?![/*]|\.\w+$)")


def extract(mention: Mention) -> Iterator[Reference]:
    if mention.form == "line":
        yield from prompts.extract(mention)
    elif mention.form == "inline":
        yield from _task_alone(mention)
    elif mention.form == "command":
        yield from _test_filters(mention)
    elif mention.form == "target":
        yield mention.reference("command", mention.value)
    elif mention.form == "script":
        yield from (found._replace(kind="command") for found in path.extract(mention._replace(form="argument")))
    elif mention.fragment.startswith("::"):
        test = mention.fragment.partition("[")[0].rpartition("::")[2]
        details: Details = {"tool": "test", "package": mention.value}
        yield mention.reference("command", test, form="target", bases_only=False, sends_reader=False, details=details)


def judge(case: Case, view: RepositoryView) -> Verdict:
    tool = case.reference.details.get("tool")
    if tool is None:
        return path.judge(case, view)
    if view.is_user_level:
        return SILENT
    if tool == "prompt":
        return prompts.judge(case, view)
    if tool == "workspace":
        return packages.of_own_package(view, case, case.reference.target) if view.head else SILENT
    return _judge_filter(case, view) if tool == "filter" else tasks.judge(case, view)


def _task_alone(mention: Mention) -> Iterator[Reference]:
    """Reads `test:e2e` or `:app:lint` without its runner."""
    if not (found := _TASK_ALONE.fullmatch(mention.text)):
        return
    is_gradle_task = not found["last"].islower()
    project = mention.text.rpartition(":")[0] if is_gradle_task else mention.text
    tool, name = (
        ("gradle project", project.removeprefix(":")) if is_gradle_task or found["root"] else ("package", mention.text)
    )
    if name:
        yield mention.reference(
            "command", name, form="target", generic=True, sends_reader=False, details={"tool": tool, "package": ""}
        )


def _test_filters(mention: Mention) -> Iterator[Reference]:
    texts = [word.text for word in mention.words]
    for before, word in pairwise(mention.words):
        is_filter = (
            before.text in _TEST_FILTERS
            or word.text.partition("=")[0] in _TEST_FILTERS
            or word.text.startswith("-Dtest=")
        )
        for found in _TEST_NAME.finditer(word.text) if is_filter or texts[:2] == ["cargo", "test"] else ():
            place = Word(found[0], word.line, word.column + found.start())
            yield mention.word("command", place, found[0], form="span", details={"tool": "filter"})


def _judge_filter(case: Case, view: RepositoryView) -> Verdict:
    """Judges a test filter, which also matches any test whose name contains it."""
    verdict = identifiers.judge(case, view) if view.head else SILENT
    successors = (verdict.replacement or "", *verdict.suggestions)
    return (
        SILENT if verdict.status == "unknown" or any(case.reference.target in name for name in successors) else verdict
    )


KIND = Kind(
    "command",
    ("target", "script", "span", "prose", "argument", "command", "line", "inline"),
    extract,
    judge,
    Sample("Run `just tidy`.", {"justfile": "tidy:\n    true\n"}, {"justfile": "all:\n"}, "removed"),
    names_files=True,
)
