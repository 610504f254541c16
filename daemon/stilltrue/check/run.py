"""The one check that the command line, the hooks, the daemon, recall and reviews all call."""

import contextlib
import os
from collections.abc import Sequence

from stilltrue import config
from stilltrue.check.cache.store import CheckCache
from stilltrue.check.context import CheckContext
from stilltrue.errors import Failure, GitFailure, cause
from stilltrue.git import layout
from stilltrue.ledger import Ledger
from stilltrue.ledger.checks import ConcurrentChange, StoredFile
from stilltrue.model import USER_LEVEL, Workspace
from stilltrue.system import clock
from stilltrue.workspaces import hook_list, locate, worktrees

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
            if workspace.is_linked and not layout.is_root(root):
                raise Failure(f"{root} is no longer a worktree of {workspace.repository}")
            if workspace.checked_at is None and _seed(ledger, workspace):
                workspace, after_commit = locate.register(ledger, root, found_by), False
            with contextlib.suppress(ConcurrentChange):
                _attempt(CheckContext(ledger, workspace, settings, clock.now() if now is None else now), after_commit)
                return locate.register(ledger, root, found_by)
        raise Failure(f"{root} kept changing while it was being checked; try again")
    except (Failure, OSError) as error:
        ledger.workspaces.failed(root, cause(error))
        raise Failure(cause(error)) from error


def present(ledger: Ledger, settings: config.Settings) -> list[str]:
    """Returns the known workspaces that are there now. One on an unmounted disk is skipped, not forgotten."""
    worktrees.forget_removed(ledger)
    rows = sorted(ledger.workspaces.all(), key=lambda row: row.is_linked)  # a worktree starts from its main checkout
    return [row.path for row in rows if worktrees.is_present(row) and not settings.excludes(row.path)]


def _seed(ledger: Ledger, workspace: Workspace) -> bool:
    """Starts a new checkout from what is known of another one of its repository. Returns False if none is known."""
    siblings = ledger.workspaces.siblings(workspace)
    if not siblings or (repository := layout.of(workspace.path)) is None:
        return False
    head, extent = repository.head(), repository.extent()
    caches = [(row, cache) for row in siblings if row.head and (cache := CheckCache(ledger, row, extent)).is_usable]
    if not head or not caches:
        return False
    source, _ = min(caches, key=lambda pair: (not pair[1].is_valid, pair[0].is_linked, pair[0].head != head))
    ledger.checks.seed(source, workspace)
    return True


def _require_present(root: str) -> None:
    if root != USER_LEVEL and not os.path.isdir(root):
        raise Failure(f"{root} does not exist or is not mounted")


def _attempt(context: CheckContext, after_commit: bool) -> None:
    """Raises ConcurrentChange if HEAD moves meanwhile, or another process stores a check first."""
    try:
        _bring_up_to_date(context, after_commit)
    except GitFailure:
        _require_same_head(context)  # history may have been rewritten under us
        raise


def _bring_up_to_date(context: CheckContext, after_commit: bool) -> None:
    ledger, workspace, invalidation = context.ledger, context.workspace, context.invalidation
    is_followed = context.head != workspace.head and _follow_head(context)
    invalidation.of_checkout(context.standing)
    invalidation.of_refs(context.layout)
    invalidation.of_readings(ledger, workspace)
    invalidation.of_baseline()
    invalidation.of_agents(context.setup)
    invalidation.of_memory_files(trust_times=after_commit)
    if not after_commit or invalidation.calls_for_a_walk():
        invalidation.of_disk(context.scan)
    if not after_commit:
        invalidation.of_facts()
    evaluation = None
    if not invalidation.is_empty:
        from stilltrue.check.evaluate import Evaluation

        evaluation = Evaluation(context)
        evaluation.run()
        _require_same_head(context)
        _require_present(context.root)
        if context.layout and not layout.is_root(context.root):
            raise Failure(f"{context.root} was removed while it was being checked")
    elif is_followed:
        context.record_history()
    elif not invalidation.is_cache_changed and context.head == workspace.head:
        ledger.workspaces.checked(workspace, context.head, context.now)
        if _is_hooked(context) and not hook_list.exists(context.root):
            _write_hook_list(context, context.files, context.cache.watched())
        return
    watched = context.cache.watched() if _is_hooked(context) else None  # its pages cannot be read after the claim
    with ledger.transaction():
        if not ledger.workspaces.claim(workspace):
            raise ConcurrentChange
        context.cache.store()
        if evaluation:
            evaluation.store()
        ledger.workspaces.checked(workspace, context.head, context.now)
        if watched is not None:
            _write_hook_list(context, ledger.checks.files(workspace), watched)


def _is_hooked(context: CheckContext) -> bool:
    return bool(context.head) and context.ledger.persistent and hook_list.is_wanted()


def _write_hook_list(context: CheckContext, files: Sequence[StoredFile], watched: set[tuple[str, str]]) -> None:
    own = {(name, "") for name in (config.TEAM_FILE, *(file.name for file in files)) if not os.path.isabs(name)}
    if any(problem.is_refusal for file in files for problem in file.problems):
        own.add(hook_list.ALWAYS)
    hook_list.write(context.root, context.head or "", sorted(own | watched))


def _follow_head(context: CheckContext) -> bool:
    """Invalidates what HEAD's move affects. Returns False if there is no recorded history to extend."""
    old, head = context.workspace.head, context.head
    if old and head and context.cache.summary.walked:
        context.invalidation.of_commits(context.delta())
        return True
    if context.files or not (old and head) or _brings_memory(context, old, head):
        context.invalidation.lose_track()
    return False


def _brings_memory(context: CheckContext, old: str, head: str) -> bool:
    """Returns True if the commits touch a memory file.

    A workspace with no memory file has no history on record, and this is all that a commit costs it.
    """
    from stilltrue.git import log

    try:
        return context.invalidation.has_memory_file(change.path for change in log.between(context.root, old, head))
    except GitFailure:  # the old commit was pruned
        return True


def _require_same_head(context: CheckContext) -> None:
    if context.layout and context.layout.head() != context.head:
        raise ConcurrentChange
