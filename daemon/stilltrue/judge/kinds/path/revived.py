"""The verdict on a folder that moved, and is there again only because someone followed the stale memory."""

import posixpath

from stilltrue.index.path_index import TRACKED_FOLDER
from stilltrue.index.view import RepositoryView, shared
from stilltrue.judge.case import Case, Verdict
from stilltrue.judge.kinds import base_folders
from stilltrue.judge.kinds.path import replacing, rewrite
from stilltrue.language import names
from stilltrue.model import Commit

_MAX_STRAYS = 3  # with more files than this, the old place has a purpose of its own again


def judge(view: RepositoryView, case: Case, folder: str) -> Verdict | None:
    reference = case.reference
    is_named = reference.target.rstrip("/").endswith(posixpath.basename(folder)) and not names.extension(folder)
    if not is_named or not view.head or not view.files.is_tracked(folder, TRACKED_FOLDER):
        return None
    if not (moved := _moved_and_back(view, folder)) or not view.past.predates(case, moved.broken_by):
        return None
    # Once the line has been edited beside the new files, it is about them.
    if moved.misled_commit is None or not all(
        view.past.is_before(date, moved.misled_commit) for date in view.past.dates(case)
    ):
        return None
    search = base_folders.search_for(view, case)
    start = next(
        (s for s in (search.starts if search else ()) if search and posixpath.join(s, search.target) == folder), None
    )
    edits = rewrite.edits(reference, view, start, folder, moved.moved_to or "", case.file.base)
    if start is None:
        return None
    is_sure = not replacing.changes_meaning(view, case, folder, moved.moved_to or "", moved.broken_by)
    return moved._replace(edits=edits) if is_sure else moved._replace(choices=[edits] if edits else [])


def is_queue(view: RepositoryView, folder: str, new: str, commit: Commit) -> bool:
    """Returns True if a few documents went on to a folder that stood beside theirs, as from `active` to `done`."""
    before = f"{commit.id}^"
    if posixpath.dirname(folder) != posixpath.dirname(new) or not view.past.had(before, new):
        return False
    files = view.past.files_under(before, folder, _MAX_STRAYS)
    return 0 < len(files) <= _MAX_STRAYS and all(names.extension(path) == "md" for path in files)


@shared
def _moved_and_back(view: RepositoryView, folder: str) -> Verdict | None:
    head = view.head or ""
    if len(view.past.children(head, folder)) > _MAX_STRAYS or not (rows := view.history.removals_under(folder)):
        return None
    commits = sorted({row.commit for row in rows}, key=lambda commit: -commit.time)[:5]
    if not (move := next((commit for commit in commits if not view.past.had(commit.id, folder)), None)):
        return None
    rows = [row for row in rows if row.commit == move]
    arrivals, strays = view.past.comings_and_goings(folder), view.past.files_under(head, folder, _MAX_STRAYS)
    if len(strays) > _MAX_STRAYS or any(view.files.is_tracked(row.path) for row in rows):
        return None
    if not (new := view.history.destination(folder, rows)) or not view.files.is_tracked(new):
        return None
    if is_queue(view, folder, new, move):
        return None
    message = f"{folder} is now {new}, and {folder}/{strays[0]} was put in the old place"
    return Verdict("moved", folder, message, move, new, misled_commit=arrivals[0] if arrivals else None)
