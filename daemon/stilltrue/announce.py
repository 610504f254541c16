"""Turns new errors into notices: one for each commit, one for a first scan, and never the same finding twice."""

import os
import shlex
from collections.abc import Sequence

from stilltrue import causes, places
from stilltrue.errors import GitFailure
from stilltrue.git import layout
from stilltrue.ledger import Ledger
from stilltrue.model import USER_LEVEL, Commit, Finding, Workspace
from stilltrue.terminal import count, gist, safe

_LISTED = 3
# Seconds without any activity before a notice is sent. Pulls and first scans come in runs, so they wait for the rest.
_QUIET_AFTER_COMMIT, _QUIET_IN_A_RUN = 0.15, 3.0


def announce(ledger: Ledger, workspace: Workspace, now: float) -> list[str]:
    """Raises a notice for the errors that the last check found and nobody was told of. Returns their texts."""
    told = ledger.notices.told(workspace)
    errors = _errors(ledger, workspace)
    if not told and not errors:
        if not workspace.announced or workspace.announced_head != workspace.head:
            ledger.workspaces.announced(workspace)
        return []
    gained = (
        _gained(workspace) if any(f.id not in told or not told[f.id].present or f.obeyed_by for f in errors) else set()
    )
    texts = []
    with ledger.transaction():
        current = ledger.workspaces.get(workspace.path)
        if current is None or (current.head, current.announced_head) != (workspace.head, workspace.announced_head):
            return []  # whoever changed it announces it
        # A clone is first seen before it has any commit.
        is_first = not current.announced or (current.announced_head is None and current.head is not None)
        groups: dict[tuple[str, Commit | None], list[Finding]] = {}
        for finding in _untold(ledger, workspace):
            by_commit = finding.last_cause is not None and finding.last_cause.id in gained
            kind = "scan" if is_first else "commit" if by_commit else "edit"
            groups.setdefault((kind, finding.last_cause if kind == "commit" else None), []).append(finding)
        for (kind, commit), findings in groups.items():
            texts.append(_text(workspace, kind, commit, findings))
            breakers = {finding.last_cause.id if finding.last_cause else None for finding in findings}
            commit_id = breakers.pop() if len(breakers) == 1 and kind != "scan" else None
            notice = ledger.notices.add(
                kind, workspace, now, texts[-1], commit=commit_id, quiet=_quiet(workspace, kind)
            )
            ledger.notices.tell(workspace, notice, findings)
        ledger.workspaces.announced(workspace)
    ledger.notices.publish_count()
    return texts


def _errors(ledger: Ledger, workspace: Workspace) -> list[Finding]:
    return [finding for finding in ledger.checks.findings(workspace) if finding.severity == "error"]


def _untold(ledger: Ledger, workspace: Workspace) -> list[Finding]:
    """Returns the errors that no notice has told of, and updates the record of those that one has."""
    told, errors, new = ledger.notices.told(workspace), _errors(ledger, workspace), []
    for finding in errors:
        was, breaker = told.pop(finding.id, None), finding.last_cause.id if finding.last_cause else None
        is_obeyed = was is not None and finding.obeyed_by is not None and was.broken_by != breaker
        if was is None or is_obeyed or not (was.present or (breaker and was.broken_by == breaker)):
            new.append(finding)
        elif not was.present or was.broken_by != breaker:  # back with its branch, or its commit was amended
            ledger.notices.tell(workspace, was.notice, [finding])
            if was.broken_by and breaker:
                ledger.notices.rewrite_commit(was.notice, was.broken_by, breaker)
    ledger.notices.mark_absent(workspace, (id for id, was in told.items() if was.present))
    return new


def _gained(workspace: Workspace) -> set[str]:
    if not workspace.announced or workspace.head in (None, workspace.announced_head):
        return set()
    from stilltrue.git import log

    since = [f"^{workspace.announced_head}"] if workspace.announced_head else []
    try:
        return {commit.id for commit in log.commits(workspace.path, workspace.head or "", *since)}
    except GitFailure:  # the old commit was pruned
        return {workspace.head or ""}


def _quiet(workspace: Workspace, kind: str) -> float:
    repository = layout.of(workspace.path) if workspace.path != USER_LEVEL and kind == "commit" else None
    in_a_run = repository is not None and repository.last_action() in ("pull", "rebase")
    return _QUIET_IN_A_RUN if in_a_run else _QUIET_AFTER_COMMIT if kind != "scan" else 0.5


def _text(workspace: Workspace, kind: str, commit: Commit | None, findings: Sequence[Finding]) -> str:
    name = safe(os.path.basename(workspace.path)) or "Your user-level memory"
    memories = count(len({finding.memory for finding in findings}), "memory")
    if commit:
        lines = [f'{name}: {commit.id[:7]} "{gist(commit.subject, 60)}" made {memories} stale']
    else:
        lines = [f"{name}: {'the first scan found ' if kind == 'scan' else ''}{memories} out of date"]
    grouped = causes.of(findings)
    is_only_the_commit = len(grouped) == 1 and not grouped[0].is_one_thing and not findings[0].cause
    if len(findings) <= _LISTED or is_only_the_commit:
        grouped = [causes.Cause(finding.message, [finding]) for finding in findings]
    for title, (first, *others) in grouped[:_LISTED]:
        places_too = f" and {count(len(others), 'more place')}" if others else ""
        since = f" (since {first.broken_by.id[:7]})" if first.broken_by and not commit else ""
        lines.append(safe(f"{places.short(first.file)}:{first.line}{places_too}: {title}{since}"))
    if rest := sum(len(cause.findings) for cause in grouped[_LISTED:]):
        lines.append(f"and {rest} more")
    return "\n".join([*lines, safe(f"Run: {fix_command(findings[0])}")])


def fix_command(finding: Finding) -> str:
    """Returns the command that mends a finding, for a shell in any folder."""
    path = finding.workspace or finding.file
    short = places.short(path)
    return "stilltrue fix " + ("~/" + shlex.quote(short[2:]) if short.startswith("~/") else shlex.quote(path))
