"""The one check that the command line, the hooks, the daemon, recall and reviews all call."""

import os
from typing import TYPE_CHECKING

from stilltrue import clock, config
from stilltrue.check import workspace as workspaces
from stilltrue.check.basis import Basis
from stilltrue.check.scan import Scan
from stilltrue.errors import Failure, GitFailure, cause
from stilltrue.git import layout
from stilltrue.ledger import Damaged, Ledger
from stilltrue.model import USER_LEVEL, Workspace

if TYPE_CHECKING:
    from stilltrue.check.past import Past

_ATTEMPTS = 8


def check(
    ledger: Ledger,
    root: str,
    settings: config.Settings,
    *,
    now: float | None = None,
    after_commit: bool = False,
    found_by: str = "command",
) -> Workspace:
    """Brings the ledger up to date with a workspace, and returns its row.

    With `after_commit`, only the new commits and the known memory files are looked at, not the whole work tree.
    """
    try:
        if root != USER_LEVEL and not os.path.isdir(root):
            raise Failure(f"{root} is gone or not mounted")
        for _ in range(_ATTEMPTS):
            workspace = workspaces.register(ledger, root, found_by)
            repository = layout.of(root) if root != USER_LEVEL else None
            head = repository.head() if repository else None
            try:
                if _attempt(
                    ledger, workspace, repository, head, settings, clock.now() if now is None else now, after_commit
                ):
                    return workspaces.register(ledger, root, found_by)
            except GitFailure:
                if repository is None or repository.head() == head:  # otherwise history was rewritten under us
                    raise
        raise Failure(f"{root} kept changing while it was being checked; try again")
    except Damaged:
        raise
    except (Failure, OSError) as error:
        ledger.workspaces.failed(root, cause(error))
        raise Failure(cause(error)) from error


def present(ledger: Ledger, settings: config.Settings) -> list[str]:
    """The known workspaces that are there now. One on an unmounted disk is skipped, not forgotten."""
    return [row.path for row in ledger.workspaces.all() if os.path.isdir(row.path) and not settings.excludes(row.path)]


def _attempt(
    ledger: Ledger,
    workspace: Workspace,
    repository: layout.Layout | None,
    head: str | None,
    settings: config.Settings,
    now: float,
    after_commit: bool,
) -> bool:
    """False if HEAD moved meanwhile, or another process stored a check first."""
    root = workspace.path
    stored, valid = ledger.checks.basis(workspace)
    old = Basis.load(stored)
    valid = valid and bool(old.engine) and old.shallow == (repository.shallow() if repository else "")
    valid = valid and old.memory_files_unchanged()
    scan = None if valid and after_commit else Scan(root, repository, settings)
    valid = valid and (scan is None or old.disk_unchanged(scan))
    if valid and head == workspace.head:
        ledger.workspaces.checked(workspace, head, now)
        return True

    from stilltrue.check import past

    walked = past.since(root, workspace.head, head) if valid and head and old.walked else None
    if walked and old.untouched_by(walked):
        return _advance(ledger, workspace, walked, now)

    from stilltrue.check.evaluate import Evaluation, Subject

    evaluation = Evaluation(
        ledger, Subject(workspace, repository, head, scan or Scan(root, repository, settings), old, walked), now
    )
    evaluation.run()
    if repository and repository.head() != head:
        return False
    if root != USER_LEVEL and not os.path.isdir(root):
        raise Failure(f"{root} is gone or not mounted")
    with ledger.transaction():
        if not ledger.workspaces.claim(workspace):
            return False
        evaluation.store()
        ledger.workspaces.checked(workspace, head, now)
    return True


def _advance(ledger: Ledger, workspace: Workspace, walked: "Past", now: float) -> bool:
    with ledger.transaction():
        if not ledger.workspaces.claim(workspace):
            return False
        ledger.checks.change_departures(workspace, (), walked.departures(ledger.checks.next_position(workspace), None))
        ledger.workspaces.checked(workspace, walked.walk.head, now)
    return True
