"""The verdict on a script, target or test name. The evidence is the commit that dropped it."""

import posixpath
import re
from collections.abc import Sequence, Set
from fnmatch import fnmatchcase
from functools import partial
from itertools import islice

from stilltrue.git.log import Change
from stilltrue.index.batch import gather
from stilltrue.index.file_roles import is_searched
from stilltrue.index.files import decoded
from stilltrue.index.path_index import TRACKED_FILE
from stilltrue.index.readers.tasks import table
from stilltrue.index.readers.tasks.table import TASK_FILES
from stilltrue.index.view import RepositoryView, Unchecked, shared
from stilltrue.index.words import Occurrence
from stilltrue.judge import near_names, swaps, tracer
from stilltrue.judge.case import SILENT, Case, Verdict, silent
from stilltrue.judge.kinds.command import task_files
from stilltrue.judge.kinds.command.task_files import Task, targets
from stilltrue.language import names
from stilltrue.model import Commit
from stilltrue.notes.terms.arguments import ANY_PACKAGE
from stilltrue.notes.terms.runners import RUNNERS
from stilltrue.text.patterns import lazy

_NO_WORK = rb"""(?:["']?:\s*["'](?:true|:|exit 0)?["']|\(\w*\):\s*(?:\.\.\.|pass))"""
_MAX_SKIMMED = 50_000  # bytes. A longer file is parsed once, which is quicker than skimming it for each name
_MAX_OTHERS = 40
_PLAIN_CALLS = {"make": "make", "just": "just", "task": "task", "mise": "mise run", "package": "npm run"}
_TASK_SHAPE = lazy(r"\w[\w:.-]*\w")


def judge(case: Case, view: RepositoryView) -> Verdict:
    reference = case.reference
    tool, package, name = reference.details["tool"], reference.details["package"], reference.target
    files = task_files.meant(view, case)
    # In `just build lint`, the second word is a recipe only if the first takes no arguments.
    if not all(
        any(word in targets(view, tool, path).without_arguments for path in files)
        for word in reference.details.get("after", ())
    ):
        return SILENT
    meant = [task for path in files for task in task_files.with_includes(view, tool, path, name)]
    if found := next((task for task in meant if _is_defined(view, task)), None):
        is_spelled_out = found.name in (view.files.text(found.path) or "")
        return Verdict("holds", found.path, word=found.name, watch=[(found.path, found.name if is_spelled_out else "")])
    if any(_may_be_defined(view, task) for task in meant):
        if damaged := next((task.path for task in meant if targets(view, task.tool, task.path).is_damaged), None):
            raise Unchecked(damaged)
        return SILENT
    if tool == "make" and any(view.files.has(posixpath.join(posixpath.dirname(path), name)) for path in files):
        return SILENT
    lost = task_files.lost_includes(view, tool, files, name)
    if reference.bases_only or package not in ("", ANY_PACKAGE):
        return _missing(view, case, meant + lost, [], None) if meant else SILENT
    unmeant = (path for path in task_files.everywhere(view, tool) if path not in files)
    others = [task for path in unmeant for task in task_files.with_includes(view, tool, path, name)]
    others.sort(key=lambda task: not _is_named(case, task.path))
    elsewhere = next((task.path for task in others if _is_defined(view, task)), None)
    if _is_bare_program(case) and not elsewhere:  # it may be one that a package installs
        packages = task_files.everywhere(view, "package")
        elsewhere = next((path for path in packages if name in targets(view, "package", path).others), None)
    if elsewhere and (package or not meant or tool == "pyproject"):
        return Verdict("holds", elsewhere, word=name)
    return _missing(view, case, meant + lost, [] if elsewhere else others[:_MAX_OTHERS], elsewhere)


def _missing(
    view: RepositoryView, case: Case, meant: Sequence[Task], others: Sequence[Task], elsewhere: str | None
) -> Verdict:
    """Judges a name that the files it is meant from do not define. `elsewhere` is another file that does."""
    reference = case.reference
    is_partial = TASK_FILES[reference.details["tool"]].is_partial
    if task := next((task for task in meant if _is_defined_at_head(view, task)), None):
        return _removed(task, None)
    if elsewhere and _may_mean(view, case, meant, elsewhere):
        return Verdict("holds", elsewhere, word=reference.target)
    if _is_bare_program(case) and not _was_defined_then(view, case, [*meant, *others]):
        return SILENT
    for group in (meant, others):
        changes = gather(partial(_dropping_change, view), group)
        if change := view.past.latest(changes):
            is_firm = (
                group is meant
                and not elsewhere
                and case.file.role != "procedure"
                and not _is_bare_program(case)
                and not reference.generic
            )
            if (is_firm and not is_partial) or view.past.predates(case, change.commit):
                task = group[changes.index(change)]
                # A plug-in or a file of its own may have taken the task over.
                if (
                    is_partial
                    and task.tool != "gradle project"
                    and tracer.arrives_elsewhere(view, change, task.name.rpartition(":")[2], _names_task)
                ):
                    return SILENT
                return _renamed(view, case, task, change)
    if elsewhere:
        return Verdict("holds", elsewhere, word=reference.target)
    present = [task for task in meant if view.files.text(task.path) is not None]
    is_claimed = reference.sends_reader and case.file.role in ("instructions", "notes", "workflow")
    if not (present and is_claimed) or names.is_placeholder(reference.target.replace(":", "/")):
        return SILENT
    # An example's own task file is no anchor, but a memory may well send its reader there.
    tool = present[0].tool
    foreign = (path for name in TASK_FILES[tool].names for path in view.files.ending_in(name) if names.is_foreign(path))
    if any(present[0].name in targets(view, tool, path).names for path in islice(foreign, _MAX_OTHERS)):
        return silent("other-reading")
    path, noun = present[0].path, TASK_FILES[present[0].tool].noun
    message = f"{path} has no {noun} {reference.target}, and {view.history.never_had}"
    verdict = Verdict("unknown", path, message, word=reference.target)
    if not view.may_suggest(reference.target):
        return verdict
    near = near_names.closest(present[0].name, targets(view, present[0].tool, path).names)
    return verdict._replace(suggestions=[*_written(case, present[0], near), *_in_other_runners(view, case, present[0])])


def _may_mean(view: RepositoryView, case: Case, meant: Sequence[Task], elsewhere: str) -> bool:
    """Returns True if the memory may be about another package's task, and not about the nearest file's."""
    is_dated = view.files.is_tracked(case.file.name) and bool(view.past.dates(case))
    return (
        _is_named(case, elsewhere) or case.reference.generic or (is_dated and not _was_defined_then(view, case, meant))
    )


def _is_named(case: Case, path: str) -> bool:
    return posixpath.basename(posixpath.dirname(path)) in case.reference.details.get("beside", ())


def _renamed(view: RepositoryView, case: Case, task: Task, change: Change) -> Verdict:
    """Adds the task that took this one's place."""
    verdict = _removed(task, change.commit)
    old, new = view.past.blob(change.old_blob), view.past.blob(change.new_blob)
    present = targets(view, task.tool, task.path).names
    gained = (_names_in(view, task.tool, new) - _names_in(view, task.tool, old)) & present
    found = [swap for swap in swaps.swaps(old, new, task.name, _TASK_SHAPE) if swap.word in gained]
    texts = _written(case, task, [swap.word for swap in found])
    # Any two tasks that do nothing look alike.
    if not texts or not found[0].is_sure or re.search(re.escape(task.name.encode()) + _NO_WORK, old):
        likely = _likely(view, case, task, change, gained) if view.may_suggest(task.name) else []
        return verdict._replace(suggestions=[*texts, *likely])
    message = f"the {TASK_FILES[task.tool].noun} {task.name} of {task.path} is now {found[0].word}"
    return verdict._replace(status="moved", message=message, replacement=texts[0])


def _likely(view: RepositoryView, case: Case, task: Task, change: Change, gained: Set[str]) -> list[str]:
    """Returns the commands that may stand for a task that is gone: what its callers call now, and its namesakes."""
    present = targets(view, task.tool, task.path).names
    called = tracer.stand_ins(view, change, task.name, _TASK_SHAPE)
    found = [
        *near_names.closest(task.name, present, 1),
        *(name for name in called if name in present),
        *near_names.closest(task.name, gained, 0 if len(gained) == 1 else near_names.RELATED),
        *near_names.closest(task.name, present),
    ]
    return [*_written(case, task, found), *_in_other_runners(view, case, task)]


def _written(case: Case, task: Task, successors: Sequence[str]) -> list[str]:
    text = case.reference.text
    head, name, tail = text.rpartition(task.name) if task.tool != "gradle project" else text.partition(task.name)
    return [head + successor + tail for successor in successors if name]


def _in_other_runners(view: RepositoryView, case: Case, task: Task) -> list[str]:
    """Returns `just lint` for `make lint`, if a justfile beside the Makefile has that recipe."""
    if case.reference.text.partition(" ")[0] not in RUNNERS:
        return []
    folder = posixpath.dirname(task.path)
    return [
        f"{command} {name}"
        for tool, command in _PLAIN_CALLS.items()
        for path in (posixpath.join(folder, name) for name in TASK_FILES[tool].names)
        if tool != task.tool and view.files.is_tracked(path)
        for name in sorted(targets(view, tool, path).names)
        if near_names.likeness(task.name, name) == 1
    ]


def _names_task(found: Occurrence) -> bool:
    return is_searched(found.path) and bool(re.search(r"(?i)(?:task|register|func|session)[^=]*$", found.before))


def _removed(task: Task, commit: Commit | None) -> Verdict:
    message = f"{task.path} has no {TASK_FILES[task.tool].noun} {task.name} any more"
    return Verdict("removed", task.path, message, commit, uncommitted=commit is None, word=task.name)


def _is_bare_program(case: Case) -> bool:
    """Returns True for a program that no runner was asked for. Most of those were never this project's scripts."""
    return case.reference.details["tool"] == "pyproject" and not case.reference.sends_reader


def _was_defined_then(view: RepositoryView, case: Case, tasks: Sequence[Task]) -> bool:
    dates = view.past.dates(case) if tasks else ()
    return any(_defines(view, task, view.past.read(commit.id, task.path)) for commit in dates for task in tasks)


def _dropping_change(view: RepositoryView, task: Task) -> Change | None:
    return view.past.breaking_change(task.path, f"{task.tool} {task.name}", partial(_defines, view, task))


def _defines(view: RepositoryView, task: Task, data: bytes | None) -> bool:
    data, last = data or b"", task.name.rpartition(":")[2].lower().encode()
    may_have = len(data) > _MAX_SKIMMED or b"\0" in data[:100] or last in _lowered(view, data)
    return may_have and task.name in _names_in(view, task.tool, data)


@shared
def _lowered(_view: RepositoryView, data: bytes) -> bytes:
    return data.lower()


@shared
def _names_in(_view: RepositoryView, tool: str, data: bytes) -> frozenset[str]:
    return table.parse(tool, decoded(data)).names


def _is_defined(view: RepositoryView, task: Task) -> bool:
    found = targets(view, task.tool, task.path)
    return task.name in found.names or any(fnmatchcase(task.name, p) for p in found.patterns if p != "*")


def _may_be_defined(view: RepositoryView, task: Task) -> bool:
    found = targets(view, task.tool, task.path)
    return found.open_ended or "*" in found.patterns or task.name in found.others


def _is_defined_at_head(view: RepositoryView, task: Task) -> bool:
    is_tracked = view.files.is_tracked(task.path, TRACKED_FILE)
    return is_tracked and _defines(view, task, view.files.committed_instead(task.path))
