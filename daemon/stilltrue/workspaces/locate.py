"""Which workspace a path belongs to, and its row in the ledger."""

import contextlib
import os
from collections.abc import Iterator
from itertools import chain

from stilltrue import homes
from stilltrue.errors import Failure
from stilltrue.git import layout
from stilltrue.ledger import Ledger
from stilltrue.model import USER_LEVEL, Workspace
from stilltrue.notes import locations
from stilltrue.profiles import claude, gemini
from stilltrue.system import pathnames, spelling
from stilltrue.workspaces import hook_list, spool


def around(path: str) -> str | None:
    """Returns the nearest git work tree, or else the nearest folder that holds memory files.

    A home folder that is a repository, as for dotfiles, does not make one workspace of all that lies in it.
    """
    real = spelling.real(path)
    folder = real if os.path.isdir(real) else spelling.real(os.path.dirname(os.path.abspath(path)))
    home = spelling.real(pathnames.home())
    if (root := layout.find_root(folder)) and (
        root == folder or not pathnames.inside(home, root) or not pathnames.inside(folder, home)
    ):
        return root
    while not pathnames.inside(home, folder):
        if locations.has_memory(folder):
            return folder
        folder = os.path.dirname(folder)
    return None


def require(path: str) -> str:
    try:
        full = os.path.abspath(path)
    except FileNotFoundError:
        raise Failure("the current folder no longer exists") from None
    if not os.path.lexists(full):
        raise Failure(f"{path} does not exist")
    if root := around(full):
        return root
    raise Failure(f"{full} is not in a git repository, and contains no memory file such as AGENTS.md")


def owner_of_auto_memory(path: str) -> str | None:
    """Returns the workspace whose auto-memory this file or folder is, if it lies where an agent keeps that."""
    real, projects = spelling.real(path), spelling.real(homes.claude("projects"))
    parts = real.removeprefix(f"{projects}/").split("/")
    here = None
    with contextlib.suppress(FileNotFoundError):  # the current folder is gone
        here = around(".")
    keyed = (around(folder) for folder in folders_with_key(parts[0])) if parts[0] else ()
    for root in filter(None, chain([here], keyed, gemini.projects())):
        with contextlib.suppress(Failure):  # a broken repository owns nothing
            folders = (spelling.real(folder) for folder, _ in locations.outside(root, layout.of(root)))
            if any(pathnames.inside(real, folder) and not layout.is_root(real) for folder in folders):
                return root
    return None


def folders_with_key(key: str, folder: str = "/") -> Iterator[str]:
    """Yields the folders at or below this one that have this key of Claude Code's, and any that cannot be looked into.

    A key cannot be read backwards, so it is searched.
    """
    try:
        paths = [os.path.join(folder, name) for name in os.listdir(folder)]
    except OSError as error:
        yield from [folder] * isinstance(error, PermissionError)
        return
    for path, own in ((path, claude.key_of(path)) for path in paths):
        if (f"{key}-".startswith(f"{own}-") or own[:200] == key[:200] != key) and os.path.isdir(path):
            yield from [path] if len(own) >= min(len(key), 200) else folders_with_key(key, path)


def register(ledger: Ledger, root: str, found_by: str) -> Workspace:
    """Returns a workspace's row, new if need be. One that was moved here keeps its row, and so its history."""
    if root == USER_LEVEL:
        return ledger.workspaces.get(root) or ledger.workspaces.add(root, "user", "", 0)
    repository = head = None
    with contextlib.suppress(Failure):  # it is a workspace all the same, and its check will name the cause
        repository = layout.of(root)
    shared = repository.repository if repository else root
    if known := ledger.workspaces.get(root):
        is_current = known.repository == shared or (known.is_linked and repository is None)
        return known if is_current else ledger.workspaces.set_repository(known, shared)
    if shared != root and layout.is_root(shared) and ledger.persistent:
        register(ledger, shared, found_by)
    about = os.stat(root)
    identity = f"{about.st_dev}:{about.st_ino}"
    with contextlib.suppress(Failure):
        head = repository.head() if repository else None
    # A new worktree often gets the inode of one that was just removed, and nothing else of it.
    for other in ledger.workspaces.like(identity, os.path.basename(root)) if shared == root else ():
        is_gone = not other.is_linked and not os.path.lexists(other.path)
        if is_misspelled(other.path, root) or (is_gone and _is_same(other, root, identity, head)):
            _move(ledger, other, root, identity)
            break
    if ledger.persistent and found_by in ("command", "agent"):
        with contextlib.suppress(OSError):
            spool.leave(root)
    reflog = f"{repository.git_dir}/logs/HEAD" if repository else root
    return ledger.workspaces.add(
        root, found_by, identity, os.stat(reflog).st_mtime if os.path.exists(reflog) else about.st_mtime, shared
    )


def is_misspelled(path: str, root: str) -> bool:
    """Returns True if a path is the root in another case or Unicode form, as after `mv code Code`."""
    return path != root and spelling.folded(path) == spelling.folded(root) and spelling.real(path) == root


def _move(ledger: Ledger, workspace: Workspace, root: str, identity: str) -> None:
    ledger.workspaces.move(workspace, root, identity)
    hook_list.remove(workspace.path)
    with contextlib.suppress(OSError):  # there were no captures, or the new place has some already
        os.rename(homes.project_logs_outside(workspace.path), homes.project_logs_outside(root))


def _is_same(other: Workspace, root: str, identity: str, head: str | None) -> bool:
    same_name = os.path.basename(other.path) == os.path.basename(root)
    if other.identity != identity:
        # Moved across file systems. An unmounted disk leaves no parent folder, or an empty one.
        parent = os.path.dirname(other.path)
        return same_name and bool(head) and other.head == head and os.path.isdir(parent) and bool(os.listdir(parent))
    if other.head is None or head is None:
        return other.head == head
    from stilltrue.git import log

    return other.head == head or bool(log.resolve(root, [other.head]))  # inode numbers are reused
