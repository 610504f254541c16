"""The few paths whose change can mean that a workspace needs a check. Its whole tree is never watched."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from stilltrue import config
from stilltrue.git import layout
from stilltrue.model import USER_LEVEL
from stilltrue.notes import locations
from stilltrue.system import pathnames, spelling
from stilltrue.text import globs

_GIT_NAMES = frozenset(("HEAD", "packed-refs", "shallow", "logs", "tables.list", *layout.IN_PROGRESS))
_OF_REFS = frozenset(("packed-refs", "FETCH_HEAD"))
_MAX_REF_FOLDERS = 24
_STEPS = {step for row in locations.IN_WORKSPACE for step in row.pattern.split("/") if not globs.is_glob(step)}
_MEMORY_NAMES = frozenset((*_STEPS, config.TEAM_FILE, ".gitignore", ".git"))
_AGENT_FOLDERS = {globs.fixed_folder(row.pattern) for row in locations.IN_WORKSPACE} - {""}


class Interest(NamedTuple):
    folder: str
    names: frozenset[str] | None = None  # None: any name that is not a draft or a lock
    is_git: bool = False
    folders_only: bool = False  # and memory files: what can make a folder a workspace

    def wants(self, name: str) -> bool:
        if self.folders_only:
            return name in _MEMORY_NAMES or os.path.isdir(f"{self.folder}/{name}")
        if self.names is None:
            return not name.endswith((".swp", ".swx", "~", ".tmp", "-tmp", ".lock"))
        return not name or name in self.names


class Interests(NamedTuple):
    folders: Sequence[Interest]
    pulse: Sequence[str] = ()  # files that any move of HEAD changes
    files: Sequence[str] = ()  # files and folders that an edit changes


def of_file(path: str) -> Interest:
    """Returns the file's folder, since editors save by renaming; or the nearest one that exists, until it does."""
    folder, name = os.path.split(path)
    while not os.path.isdir(folder):
        folder, name = os.path.split(folder)
    return Interest(spelling.real(folder), frozenset((name,)))


def of_folder(path: str) -> Interest:
    return Interest(spelling.real(path)) if os.path.isdir(path) else of_file(path)


def of_workspace(
    root: str, memory_files: Iterable[str], settings: config.Settings, refs_too: bool = False
) -> Interests:
    """Returns the paths to watch for a workspace. With `refs_too`, that includes its branches and tags."""
    files = list(memory_files)
    repository = layout.of(root) if root != USER_LEVEL else None
    git, pulse = _of_git(repository) if repository else ([], [])
    if repository and refs_too:
        ref_folders = repository.ref_folders()[:_MAX_REF_FOLDERS]
        git += (Interest(folder, is_git=True) for folder in ref_folders)
        git.append(Interest(repository.common_dir, _OF_REFS, is_git=True))
        pulse = [*pulse, *ref_folders, *(f"{repository.common_dir}/{name}" for name in sorted(_OF_REFS))]
    if root == USER_LEVEL:
        outside, folders = locations.user_level(settings), []
    else:
        outside, folders = locations.outside(root, repository), [Interest(root, _MEMORY_NAMES)]
        present = _MEMORY_NAMES.intersection(os.listdir(root))
        folders += (
            Interest(f"{root}/{name}", _MEMORY_NAMES) for name in present - {".git"} if os.path.isdir(f"{root}/{name}")
        )
        homes = (f"{root}/{name}" for name in _AGENT_FOLDERS if name.partition("/")[0] in present)
        folders += (of_folder(home) for home in homes if os.path.isdir(home))
    for folder, row in outside:
        if globs.is_glob(row.pattern) or "{" in row.pattern:
            folders.append(of_folder(folder))
        else:
            folders.append(of_file(f"{folder}/{row.pattern}"))
    folders += (
        of_file(path) for path in files if os.path.dirname(path) != root or os.path.basename(path) not in _MEMORY_NAMES
    )
    if repository is None and root != USER_LEVEL:
        folders.append(Interest(root))  # with no commits to wait for, any change may matter
    own = {
        interest.folder
        for interest in folders
        if interest.names is None or pathnames.inside(interest.folder, root or "/")
    }
    return Interests(
        list(dict.fromkeys((*git, *folders))), pulse, [*files, *own, *(f for f, _ in outside if f not in own)]
    )


def _of_git(repository: layout.Layout) -> tuple[list[Interest], list[str]]:
    git_dir, branch = repository.git_dir, repository.branch_file()
    folders = [Interest(git_dir, _GIT_NAMES, is_git=True)]
    reflog = f"{git_dir}/logs/HEAD"
    tables = [f"{folder}/reftable/tables.list" for folder in dict.fromkeys((git_dir, repository.common_dir))]
    # A commit changes the branch's file and the reflog, not HEAD. Reflogs can be off, and reftable has neither.
    files = [path for path in (reflog, *tables) if os.path.exists(path)]
    folders += (Interest(os.path.dirname(path), _GIT_NAMES, is_git=True) for path in files)
    if branch and os.path.isdir(os.path.dirname(branch)):
        folders.append(of_file(branch)._replace(is_git=True))
    return folders, files or [f"{git_dir}/HEAD", *filter(None, [branch])]
