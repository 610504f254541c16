"""Finds the files in which a runner would look for a task, and reads what they define."""

import posixpath
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from stilltrue.index.path_index import TRACKED_FILE, parents
from stilltrue.index.readers.tasks import table
from stilltrue.index.readers.tasks.parsers import Targets
from stilltrue.index.readers.tasks.table import TASK_FILES
from stilltrue.index.view import RepositoryView, shared
from stilltrue.judge.case import Case, join
from stilltrue.judge.kinds import base_folders
from stilltrue.language import names
from stilltrue.notes.terms.arguments import ANY_PACKAGE
from stilltrue.text import globs

_MAX_INCLUDES = 200


class Task(NamedTuple):
    """A name, and one file that may define it."""

    tool: str
    path: str
    name: str


def meant(view: RepositoryView, case: Case) -> list[str]:
    """Returns the files that the command would read, from any folder that it may be run in."""
    files, tool, package = view.files, case.reference.details["tool"], case.reference.details["package"]
    folders = base_folders.folders(view, case)
    if package and tool != "package":  # the command names the file itself
        named = [path for folder in folders if (path := join(folder, package)) and files.has(path)]
        return named[:1] or [path for path in files.ending_in(package) if files.has(path)][:5]
    if package not in ("", ANY_PACKAGE):
        wanted = package.strip(".^{}").removeprefix("/")
        present = filter(files.has, everywhere(view, tool))
        return [path for path in present if any(fnmatchcase(name, wanted) for name in _package_names(view, path))]
    if case.reference.bases_only:
        folders = tuple(folder for folder in folders if not folder or files.has(folder))
    found = []
    for folder in folders:
        # Every runner but make looks upwards for its file.
        for place in (folder,) if tool == "make" else (folder, *parents(folder), ""):
            paths = [posixpath.join(place, name) for name in TASK_FILES[tool].names]
            if here := list(filter(files.is_known, paths)) or list(filter(view.history.had, paths)):
                found += here
                break
    return list(dict.fromkeys(found))


@shared
def everywhere(view: RepositoryView, tool: str) -> list[str]:
    """Returns all of a tool's files in the workspace, then those that it once had."""
    found = (view.files.ending_in(name) for name in TASK_FILES[tool].names)
    gone = (view.history.ending_in(name) for name in TASK_FILES[tool].names)
    return list(dict.fromkeys(path for paths in (*found, *gone) for path in paths if not names.is_foreign(path)))


def with_includes(view: RepositoryView, tool: str, path: str, name: str) -> list[Task]:
    found = [Task(tool, path, name)]
    for task in found:
        folder = posixpath.dirname(path if tool == "make" else task.path)
        for included, prefix in () if tool == "rake" and task.path != path else targets(view, tool, task.path).includes:
            if task.name.startswith(prefix) and len(found) < _MAX_INCLUDES:
                files = list(_included(view, tool, folder, included))
                if prefix.endswith("::"):  # a module of just is in one of several places
                    files = [file for file in files if view.files.is_known(file) or view.history.had(file)]
                inner = (Task(tool, file, task.name[len(prefix) :]) for file in files)
                found += [one for one in inner if one not in found]
    return found


def lost_includes(view: RepositoryView, tool: str, files: list[str], name: str) -> list[Task]:
    """Returns the task in each removed file that these files may once have included."""
    ending = TASK_FILES[tool].included
    patterns = (posixpath.join(posixpath.dirname(path), f"**/*{ending}") for path in files if ending)
    return [Task(tool, path, name) for pattern in patterns for path in view.history.matching(pattern)]


@shared
def targets(view: RepositoryView, tool: str, path: str) -> Targets:
    if (text := view.files.text(path)) is not None:
        return table.parse(tool, text)
    if view.files.has(path) and view.files.is_tracked(path, TRACKED_FILE):
        return table.DAMAGED
    is_gone = (view.files.is_tracked(path) and not view.files.has(path)) or view.history.had(path)
    return Targets(open_ended=not is_gone)


def _package_names(view: RepositoryView, path: str) -> tuple[str, ...]:
    name, folder = targets(view, "package", path).package, posixpath.dirname(path)
    return name, name.rpartition("/")[2], folder, posixpath.basename(folder)


def _included(view: RepositoryView, tool: str, folder: str, included: str) -> Iterator[str]:
    path = join(folder, included)
    if path and globs.is_glob(path):
        yield from view.files.matching(path)
    elif path and view.files.is_folder(path):
        yield from filter(view.files.is_known, (f"{path}/{name}" for name in TASK_FILES[tool].names))
    else:
        yield path or included
