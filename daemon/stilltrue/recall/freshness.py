"""Checks memories against the work tree just before they are handed over, as cheaply as that can be done."""

import contextlib
import os
import re

from stilltrue import config, globs, textfile
from stilltrue.errors import Failure
from stilltrue.formats import locations
from stilltrue.git import layout
from stilltrue.ledger import Ledger
from stilltrue.model import USER_LEVEL, Anchor, Memory, Workspace


def checked(ledger: Ledger, root: str, settings: config.Settings) -> Workspace | None:
    from stilltrue.check import run  # late: most prompts need no check

    with contextlib.suppress(Failure):  # `status` names it, and each hit is still compared with the disk
        return run.check(ledger, root, settings, found_by="agent")
    return ledger.workspaces.get(root)


def current(ledger: Ledger, root: str, settings: config.Settings) -> Workspace | None:
    """The workspace's row, checked again only if one of its memory files is not what the ledger has."""
    row = ledger.workspaces.get(root)
    if row is None or row.checked_at is None:
        return checked(ledger, root, settings)
    files = ledger.checks.files(row)
    known = {file.path for file in files}
    expected = (file.path for place in _places(root, settings) for file in locations.files_in(*place))
    none_new = all(path in known or os.path.realpath(path) in known for path in expected)
    unchanged = none_new and all(file.digest == textfile.file_digest(file.path) for file in files)
    return row if unchanged else checked(ledger, root, settings)


def is_in_doubt(memory: Memory, row: Workspace) -> bool:
    """Whether the ledger's verdict may be out of date."""
    if memory.state in ("stale", "suspect"):
        repository = layout.of(row.path) if row.path != USER_LEVEL else None
        missing = set(memory.paths) - {anchor.path for anchor in memory.anchors}
        if (repository and repository.head() != row.head) or any(
            os.path.lexists(os.path.join(row.path, p)) for p in missing
        ):
            return True
    return any(not _holds(row.path, anchor) for anchor in memory.anchors)


def reason_to_withhold(ledger: Ledger, memory: Memory, row: Workspace) -> str | None:
    if memory.state == "disabled":
        by_feedback = memory.disabled_by == "feedback"
        return "it is disabled after corrections, until it is edited or enabled" if by_feedback else "it is disabled"
    findings = ledger.checks.findings(row) if memory.state != "fresh" and memory.paths else []
    reasons = [
        finding.message + (f" (since {finding.broken_by.id[:7]})" if finding.broken_by else "")
        for finding in findings
        if finding.memory == memory.id and finding.status != "unknown"
    ]
    lost = (anchor for anchor in memory.anchors if anchor.word and not _holds(row.path, anchor))
    return "; ".join(reasons or [f"{anchor.word} is no longer in {anchor.path}" for anchor in lost]) or None


def _places(root: str, settings: config.Settings) -> list[tuple[str, locations.Location]]:
    """Where a memory that recall serves can newly appear."""
    if root == USER_LEVEL:
        return locations.user_level(settings)
    own = (row for row in locations.IN_WORKSPACE if row.role in ("workflow", "log", "notes"))
    split = ((globs.fixed_folder(row.pattern), row) for row in own)
    inside = [(f"{root}/{folder}", row._replace(pattern=row.pattern[len(folder) + 1 :])) for folder, row in split]
    plain = [(folder, row) for folder, row in inside if os.path.isdir(folder) and os.path.realpath(folder) == folder]
    return plain + locations.outside(root, layout.of(root))


def _holds(root: str, anchor: Anchor) -> bool:
    path = os.path.join(root, anchor.path)
    if not anchor.word or os.path.realpath(path) != path:
        return os.path.lexists(path)
    text, name = textfile.read_or_empty(path), anchor.word.rpartition(":")[2]
    is_pattern = (
        "%" in text and not os.path.basename(path).endswith((".json", ".toml")) and anchor.text.startswith("make")
    )
    return is_pattern or re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) is not None
