"""Checks that the stored verdicts are current just before memories are recalled, and renews them if not."""

import contextlib
import os
from collections.abc import Sequence

from stilltrue import config
from stilltrue.check.cache.store import CheckCache
from stilltrue.errors import Failure
from stilltrue.git import layout
from stilltrue.index import disk
from stilltrue.ledger import Ledger
from stilltrue.ledger.checks import ConcurrentChange
from stilltrue.model import FILE_KINDS, USER_LEVEL, Finding, Memory, Workspace
from stilltrue.notes import locations
from stilltrue.profiles.common.profile import Place
from stilltrue.system import digests
from stilltrue.text import globs


def checked(ledger: Ledger, root: str, settings: config.Settings) -> Workspace | None:
    from stilltrue.check import run  # late: most prompts need no check

    with contextlib.suppress(Failure):  # `status` names it
        return run.check(ledger, root, settings, found_by="agent")
    return ledger.workspaces.get(root)


def current(ledger: Ledger, root: str, settings: config.Settings) -> Workspace | None:
    """Returns the workspace's row, checked again only if one of its memory files is not what the ledger has."""
    row = ledger.workspaces.get(root)
    if row is None or row.checked_at is None:
        return checked(ledger, root, settings)
    files = ledger.checks.files(row)
    known = {file.path for file in files}
    expected = (file.path for place in _places(root, settings) for file in locations.files_in(*place))
    none_new = all(path in known or os.path.realpath(path) in known for path in expected)
    unchanged = none_new and all(file.digest == digests.file_digest(file.path) for file in files)
    return row if unchanged else checked(ledger, root, settings)


def is_in_doubt(ledger: Ledger, row: Workspace, memories: Sequence[Memory]) -> bool:
    """Returns True if the stored verdict on any of these memories may be out of date. It judges nothing itself."""
    repository = layout.of(row.path) if row.path != USER_LEVEL else None
    if (repository.head() if repository else None) != row.head:
        return True
    if any(memory.state in ("stale", "suspect") for memory in memories):  # any new file may have healed it
        return True
    cache = CheckCache(ledger, row, repository.extent() if repository else "")
    try:
        facts = {fact for memory in memories for fact in cache.disk_facts.get(memory.id) or ()}
    except ConcurrentChange:
        return True
    is_current = cache.is_valid and cache.summary.last_reading == ledger.readings.last_number(row)
    return not is_current or not all(disk.still_holds(row.path, fact) for fact in facts)


def reason_to_withhold(ledger: Ledger, memory: Memory, row: Workspace) -> str | None:
    if memory.disabled_by:
        by_feedback = memory.disabled_by == "feedback"
        return "it is disabled after corrections, until it is edited or enabled" if by_feedback else "it is disabled"
    may_have_one = memory.state == "stale" or (memory.state != "fresh" and (memory.paths or memory.read))
    findings = ledger.checks.findings(row) if may_have_one else []
    reasons = (
        finding.message + (f" (since {finding.broken_by.id[:7]})" if finding.broken_by else "")
        for finding in findings
        if finding.memory == memory.id
        and finding.status != "unknown"
        and not _is_mild(finding)
        and finding.kind not in ("count", *FILE_KINDS)
    )
    return "; ".join(reasons) or None


def _places(root: str, settings: config.Settings) -> list[Place]:
    """Returns the places where a memory that recall serves can newly appear."""
    if root == USER_LEVEL:
        return locations.user_level(settings)
    own = (row for row in locations.IN_WORKSPACE if row.role in ("workflow", "log", "notes"))
    split = ((globs.fixed_folder(row.pattern), row) for row in own)
    inside = [(f"{root}/{folder}", row._replace(pattern=row.pattern[len(folder) + 1 :])) for folder, row in split]
    plain = [(folder, row) for folder, row in inside if os.path.isdir(folder) and os.path.realpath(folder) == folder]
    return plain + locations.outside(root, layout.of(root))


def _is_mild(finding: Finding) -> bool:
    """Returns True for a warning that does not withhold its memory, because its subject may still exist."""
    is_gone = finding.is_error_once_merged or finding.reason in ("written-later", "edited-later")
    return finding.severity == "warning" and finding.broken_by is not None and not is_gone
