"""Which workspace a path belongs to, and its row in the ledger."""

import contextlib
import os

from stilltrue import places
from stilltrue.errors import Failure
from stilltrue.formats import locations
from stilltrue.git import layout
from stilltrue.ledger import Ledger
from stilltrue.model import USER_LEVEL, Workspace
from stilltrue.workspaces import spool


def around(path: str) -> str | None:
    """Returns the nearest git work tree, or else the nearest folder that holds memory files."""
    real = os.path.realpath(path)
    folder = real if os.path.isdir(real) else os.path.realpath(os.path.dirname(os.path.abspath(path)))
    if root := layout.find_root(folder):
        return root
    home = os.path.realpath(places.home())
    while not places.inside(home, folder):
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
    raise Failure(f"{full} is not in a git repository, and no memory file such as AGENTS.md stands in it")


def register(ledger: Ledger, root: str, found_by: str) -> Workspace:
    """Returns a workspace's row, new if need be. One that was moved here keeps its row, and so its history."""
    if known := ledger.workspaces.get(root):
        return known
    if root == USER_LEVEL:
        return ledger.workspaces.add(root, "user", "", 0)
    about = os.stat(root)
    identity, repository, head = f"{about.st_dev}:{about.st_ino}", None, None
    with contextlib.suppress(Failure):  # it is a workspace all the same, and its check will name the cause
        repository = layout.of(root)
        head = repository.head() if repository else None
    for other in ledger.workspaces.like(identity, head):
        if not os.path.lexists(other.path) and _is_same(other, root, identity, head):
            ledger.workspaces.move(other, root, identity)
            break
    if ledger.persistent and found_by in ("command", "agent"):
        with contextlib.suppress(OSError):
            spool.leave(root)
    reflog = f"{repository.git_dir}/logs/HEAD" if repository else root
    return ledger.workspaces.add(
        root, found_by, identity, os.stat(reflog).st_mtime if os.path.exists(reflog) else about.st_mtime
    )


def _is_same(other: Workspace, root: str, identity: str, head: str | None) -> bool:
    same_name = os.path.basename(other.path) == os.path.basename(root)
    if other.identity != identity:
        # Moved across file systems. An unmounted disk leaves no parent folder, or an empty one.
        parent = os.path.dirname(other.path)
        return same_name and os.path.isdir(parent) and bool(os.listdir(parent))
    if other.head is None or head is None:
        return other.head == head
    from stilltrue.git import log

    return other.head == head or bool(log.resolve(root, [other.head]))  # inode numbers are reused
