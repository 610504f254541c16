"""Finds workspaces, with no list for the user to keep."""

import os
from collections import deque
from dataclasses import dataclass, field

from stilltrue import config
from stilltrue.errors import Failure, cause
from stilltrue.git import layout, submodules
from stilltrue.index.disk import read_within
from stilltrue.ledger import Ledger
from stilltrue.model import Problem
from stilltrue.notes import locations
from stilltrue.notes.scan import PRUNED
from stilltrue.service import registries
from stilltrue.system import pathnames, spelling
from stilltrue.workspaces import access, locate, worktrees

MAX_FOLDERS = 50_000
_SKIPPED = PRUNED | {"vendor", "third_party", "Library"}
_OF_RELATIVES = (".git/worktrees", ".git/commondir", ".gitmodules")


@dataclass
class Discovery:
    found: dict[str, str] = field(default_factory=dict)  # each root, and what found it
    new: list[str] = field(default_factory=list)
    leaving: set[str] = field(default_factory=set)  # worktrees that git is removing, and that look like plain folders
    examined: set[str] = field(default_factory=set)  # the roots whose worktrees and submodules were sought
    listed: set[str] = field(default_factory=set)  # the repositories whose worktrees were looked up
    containers: list[str] = field(default_factory=list)  # the folders in which a new clone may appear
    problems: list[Problem] = field(default_factory=list)


def scan(ledger: Ledger, settings: config.Settings) -> Discovery:
    result = search(settings)
    _respell(ledger)
    known = {row.path: row for row in ledger.workspaces.all()}
    for root in [root for root in known if root not in result.examined]:
        _add_relatives(result, root)
    for root, found_by in result.found.items():
        try:
            if root in result.leaving:
                continue
            if root not in known and not settings.excludes(root):
                locate.register(ledger, root, found_by)
                result.new.append(root)
        except (Failure, OSError) as error:
            result.problems.append(Problem(root, cause(error)))
    worktrees.forget_removed(ledger, is_last=False)
    return result


def _respell(ledger: Ledger) -> None:
    """Leaves one row for a workspace that the ledger has under a spelling which is not the disk's."""
    for row in ledger.workspaces.all():
        if locate.is_misspelled(row.path, root := spelling.real(row.path)):
            heir = locate.register(ledger, root, row.found_by)
            if heir.id != row.id:
                ledger.workspaces.bequeath(row, heir)
                worktrees.forget(ledger, row)


def search(settings: config.Settings) -> Discovery:
    result = Discovery({root: "settings" for root in settings.listed() if os.path.isdir(root)})
    for root in settings.roots():
        if denial := access.denial(root):
            result.problems.append(denial)
        elif os.path.isdir(root):
            _walk(result, root, settings)
        else:
            result.problems.append(
                Problem(root, "this discovery root is not a folder", "mount it, or remove it from the settings")
            )
    home = spelling.real(pathnames.home())
    for folder, agent in registries.folders(result.problems):
        root = locate.around(folder) or spelling.real(folder)
        if not pathnames.inside(home, root):  # an agent that was once started in the home folder
            result.found.setdefault(root, agent)
    for root in list(result.found):
        _add_relatives(result, root)
    return result


def _walk(result: Discovery, top: str, settings: config.Settings) -> None:
    """Searches a folder for workspaces. Symbolic links are not followed."""
    queue = deque([(top, 0, False)])
    while queue and len(result.containers) < MAX_FOLDERS:
        folder, depth, in_plain = queue.popleft()
        if settings.excludes(folder):
            continue
        if layout.is_root(folder):
            result.found.setdefault(folder, "root")
            if depth:
                continue
        elif not in_plain and folder != pathnames.home() and locations.has_memory(folder):
            result.found.setdefault(folder, "root")
        if depth < settings.discovery_depth:
            try:
                with os.scandir(folder) as entries:
                    names = sorted(entry.name for entry in entries if entry.is_dir(follow_symlinks=False))
            except OSError:
                continue
            result.containers.append(folder)
            in_plain = in_plain or folder in result.found
            queue += (
                (f"{folder}/{name}", depth + 1, in_plain) for name in names if name not in _SKIPPED and name[0] != "."
            )


def _add_relatives(result: Discovery, root: str) -> None:
    """Adds a repository's linked worktrees, and those of its submodules that have memory of their own."""
    result.examined.add(root)
    if not os.path.isfile(f"{root}/.git") and not any(os.path.lexists(f"{root}/{name}") for name in _OF_RELATIVES):
        return  # as for most, and this runs over all of them every few minutes
    try:
        repository = layout.of(root)
    except Failure:
        return  # its check says why
    is_listed = repository is None or (repository.is_linked and repository.repository in result.listed)
    if repository:
        result.listed.add(repository.repository)
    for path in repository.worktrees() if repository and not is_listed else ():
        if layout.is_root(path):
            result.found.setdefault(path, "worktree")
        else:
            result.leaving.add(path)
    try:
        names = submodules.paths(data) if (data := read_within(root, ".gitmodules")) else []
    except Failure as error:
        result.problems.append(Problem(f"{root}/.gitmodules", str(error)))
        return
    for name in names:
        path = spelling.real(os.path.join(root, name))
        if pathnames.inside(path, root) and layout.is_root(path) and locations.has_memory(path):
            result.found.setdefault(path, "submodule")
