"""The one check that the command line, the hooks, the daemon, recall and reviews all call."""

import contextlib
import os
from typing import TYPE_CHECKING

from stilltrue import clock, config
from stilltrue.check.basis import Basis
from stilltrue.check.news import News
from stilltrue.check.scan import Scan
from stilltrue.errors import Failure, GitFailure, cause
from stilltrue.git import layout
from stilltrue.ledger import Ledger
from stilltrue.ledger.checks import ConcurrentChange
from stilltrue.model import USER_LEVEL, Workspace
from stilltrue.workspaces import locate

if TYPE_CHECKING:
    from stilltrue.check.past import Past

_ATTEMPTS = 64  # of several checks at once, one wins each round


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

    With `after_commit`, a large work tree is not walked: only the new commits and the known memory files are read.
    """
    try:
        for _ in range(_ATTEMPTS):
            _require_present(root)
            workspace = locate.register(ledger, root, found_by)
            with contextlib.suppress(ConcurrentChange):
                _Attempt(ledger, workspace, settings, clock.now() if now is None else now).run(after_commit)
                return locate.register(ledger, root, found_by)
        raise Failure(f"{root} kept changing while it was being checked; try again")
    except (Failure, OSError) as error:
        ledger.workspaces.failed(root, cause(error))
        raise Failure(cause(error)) from error


def present(ledger: Ledger, settings: config.Settings) -> list[str]:
    """The known workspaces that are there now. One on an unmounted disk is skipped, not forgotten."""
    return [row.path for row in ledger.workspaces.all() if os.path.isdir(row.path) and not settings.excludes(row.path)]


def _require_present(root: str) -> None:
    if root != USER_LEVEL and not os.path.isdir(root):
        raise Failure(f"{root} is gone or not mounted")


class _Attempt:
    """Raises ConcurrentChange if HEAD moves meanwhile, or another process stores a check first."""

    def __init__(self, ledger: Ledger, workspace: Workspace, settings: config.Settings, now: float) -> None:
        self._ledger, self._workspace, self._settings, self._now = ledger, workspace, settings, now
        self._root = root = workspace.path
        self._repository = layout.of(root) if root != USER_LEVEL else None
        self._head = self._repository.head() if self._repository else None
        self._team = config.load_team(root) if root != USER_LEVEL else config.Team()
        self._files = ledger.checks.files(workspace)
        self._basis = Basis(ledger, workspace, self._repository.shallow() if self._repository else "")
        self._news = News(root, self._basis, self._files, self._team)

    def run(self, after_commit: bool) -> None:
        try:
            self._bring_up_to_date(after_commit)
        except GitFailure:
            self._require_same_head()  # history may have been rewritten under us
            raise

    def _bring_up_to_date(self, after_commit: bool) -> None:
        ledger, workspace, news = self._ledger, self._workspace, self._news
        walked = self._follow_head() if self._head != workspace.head else None
        news.of_memory_files(trust_times=after_commit)
        is_thorough = not after_commit or news.calls_for_a_walk()
        scan = Scan(self._root, self._repository, self._settings) if is_thorough else None
        if scan:
            news.of_disk(scan)
        evaluation = None
        if news.everything or news.files or news.memories:
            from stilltrue.check.evaluate import Evaluation, Subject

            known = (self._team, self._files, self._basis, news, scan, walked)
            subject = Subject(workspace, self._repository, self._head, self._settings, *known)
            evaluation = Evaluation(ledger, subject, self._now)
            evaluation.run()
            self._require_same_head()
            _require_present(self._root)
        elif walked:
            walked.record(self._basis)
        elif not news.is_basis_changed and self._head == workspace.head:
            ledger.workspaces.checked(workspace, self._head, self._now)
            return
        with ledger.transaction():
            if not ledger.workspaces.claim(workspace):
                raise ConcurrentChange
            self._basis.store()
            if evaluation:
                evaluation.store()
            ledger.workspaces.checked(workspace, self._head, self._now)

    def _follow_head(self) -> "Past | None":
        from stilltrue.check import past

        old = self._workspace.head
        if old and self._head and self._basis.facts.walked:
            walked = past.since(self._root, old, self._head)
            self._news.of_commits(walked)
            return walked
        if self._files or not (old and self._head) or self._brings_memory(old, self._head):
            self._news.lose_track()
        return None

    def _brings_memory(self, old: str, head: str) -> bool:
        """A workspace with no memory file has no history on record, and this is all that a commit costs it."""
        from stilltrue.git import log

        try:
            return self._news.has_memory_file(change.path for change in log.between(self._root, old, head))
        except GitFailure:  # the old commit was pruned
            return True

    def _require_same_head(self) -> None:
        if self._repository and self._repository.head() != self._head:
            raise ConcurrentChange
