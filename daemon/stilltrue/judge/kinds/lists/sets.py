"""Finds the set that a list's items resolve to."""

import re
from collections.abc import Iterator

from stilltrue.index.view import RepositoryView
from stilltrue.judge.case import Case
from stilltrue.judge.kinds.lists import command_files, folders, in_files
from stilltrue.judge.kinds.lists.source import Source
from stilltrue.language import names
from stilltrue.notes.terms import shell
from stilltrue.notes.terms.lists import LEAST
from stilltrue.notes.terms.mention import Word
from stilltrue.notes.terms.runners import RUNNERS

_USUAL_TOOLS = ("package", "make", "just", "task")
_TOOLS = (*_USUAL_TOOLS, "pyproject", "mise", "deno", "composer", "nox", "tox")


def of(view: RepositoryView, case: Case) -> Iterator[Source]:
    """Yields the set that the items belong to. There are several only if they are the routes of several routers."""
    details = case.reference.details
    items, program = [Word(*item) for item in details["entries"]], details["program"].rpartition("/")[2]
    if runner := RUNNERS.get(program):
        asked = [item for item in items if item.text not in runner.builtins]
        found = in_files.of_tasks(view, case, asked, runner.tool) if runner.tool in _TOOLS else None
    elif program:
        is_own = program not in shell.KNOWN and program not in shell.NOT_PACKAGES
        found = (in_files.of_subcommands(view, items) or command_files.of(view, items)) if is_own else None
    else:
        found = folders.of_folder(view, case, items) or _of_names(view, case, items)
    yield from filter(None, [found])
    if not found and len(routes := _like(r"(?:[A-Z]+[`*| ]+)?/[^.]*", items)) >= LEAST:
        yield from in_files.of_routes(view, routes)


def _of_names(view: RepositoryView, case: Case, items: list[Word]) -> Source | None:
    if case.reference.details["shape"] == "tree" or case.file.role == "procedure":
        return None
    if len(_like(r"[A-Z][A-Z\d_]+", items)) * 2 > len(items) and (found := in_files.of_variables(view, case, items)):
        return found
    if found := folders.of_packages(view, items):
        return found
    words = [item for item in _like(r"""["']?[A-Za-z][\w:.-]+["']?""", items) if not names.as_path(item.text)]
    if len(words) < max(LEAST, len(items) - 1):
        return None
    tasks = (in_files.of_tasks(view, case, words, tool) for tool in _USUAL_TOOLS)
    found = next(filter(None, tasks), None)
    if found or not case.reference.details["is_spanned"]:
        return found
    return in_files.of_enum(view, words) or in_files.of_subcommands(view, words)


def _like(pattern: str, items: list[Word]) -> list[Word]:
    return [item for item in items if re.fullmatch(pattern, item.text)]
