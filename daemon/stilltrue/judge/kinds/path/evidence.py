"""The evidence that a missing path once existed: HEAD, history, or an earlier check in a folder without git."""

from collections.abc import Iterable
from functools import partial

from stilltrue.index.batch import gather
from stilltrue.index.history import PathOutcome
from stilltrue.index.path_index import TRACKED_FOLDER, parents
from stilltrue.index.view import RepositoryView
from stilltrue.language import names


def outcome(view: RepositoryView, path: str) -> PathOutcome | None:
    if view.files.is_tracked(path):
        return PathOutcome(path, None, _staged_move(view, path) or view.files.untracked_copy(path))
    return PathOutcome(path, None, None) if path in view.files.seen else view.history.outcome(path)


def latest(view: RepositoryView, paths: Iterable[str]) -> PathOutcome | None:
    """Returns the outcome of the path that was the last to go."""
    found = filter(None, gather(partial(outcome, view), paths))
    return max(found, key=lambda one: one.commit.time if one.commit else float("inf"), default=None)


def is_uncommitted(view: RepositoryView, gone: PathOutcome) -> bool:
    return gone.commit is None and gone.path not in view.files.seen


def is_output(view: RepositoryView, path: str, kinds: frozenset[str] = names.BUILD_OUTPUT) -> bool:
    """Returns True if the path lies in an untracked folder with a name such as `dist`."""
    folders = (folder for folder in (path, *parents(path)) if folder.rpartition("/")[2] in kinds)
    return any(not view.files.is_tracked(folder, TRACKED_FOLDER) for folder in folders)


def _staged_move(view: RepositoryView, path: str) -> str | None:
    """Returns where the index has moved a path. A folder follows the first of its files."""
    moves = view.files.staged_moves()
    if path in moves:
        return moves[path]
    old = next((old for old in moves if old.startswith(path + "/")), None)
    if old is None or not moves[old].endswith(inner := old[len(path) :]):
        return None
    return moves[old].removesuffix(inner)
