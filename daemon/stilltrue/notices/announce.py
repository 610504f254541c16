"""Turns new errors into notices: one for each commit, one for a first scan, and never the same finding twice."""

import os
from collections.abc import Mapping, Sequence, Set

from stilltrue.errors import GitFailure
from stilltrue.git import branches, layout
from stilltrue.ledger import Ledger
from stilltrue.ledger.notices import Told
from stilltrue.model import USER_LEVEL, Commit, Finding, Workspace
from stilltrue.notices import causes
from stilltrue.system import pathnames
from stilltrue.text.terminal import count, gist, safe
from stilltrue.workspaces import worktrees

_LISTED = 3
# Seconds without any activity before a notice is sent. Pulls and first scans come in runs, so they wait for the rest.
_QUIET_AFTER_COMMIT, _QUIET_IN_A_RUN = 0.15, 3.0


def announce(ledger: Ledger, workspace: Workspace, now: float, publish: bool = True) -> list[str]:
    """Creates a notice for the errors of the last check that have not been reported yet. Returns their texts."""
    told, errors = ledger.notices.told(workspace), _errors(ledger, workspace)
    if not told and not errors:
        if not workspace.announced or workspace.announced_head != workspace.head:
            ledger.workspaces.announced(workspace)
        return []
    news = [f for f in errors if f.id not in told or not told[f.id].present or f.misled_commit or workspace.is_linked]
    own = {finding.id for finding in worktrees.own_findings(workspace, news)}
    others = {finding.id for finding in news} - own
    if others and not own and not workspace.is_linked and not workspace.announced:
        return []  # an old commit is checked out, so the first scan is still to come
    gained, carried = (_gained(workspace), _carried_over(ledger, workspace, told, news)) if own else (set(), {})
    texts = []
    with ledger.transaction():
        current = ledger.workspaces.get(workspace.path)
        if current is None or (current.head, current.announced_head) != (workspace.head, workspace.announced_head):
            return []  # whoever changed it announces it
        # A clone is first seen before it has any commit.
        is_first = not current.announced or (current.announced_head is None and current.head is not None)
        if workspace.is_linked:  # earlier versions gave each worktree its own copy of the first scan
            ledger.notices.untell(workspace, (id for id in others if id in told and told[id].kind == "scan"))
        groups: dict[tuple[str, Commit | None], list[Finding]] = {}
        for finding in _untold(ledger, workspace, own, carried):
            by_commit = finding.last_cause is not None and finding.last_cause.id in gained
            kind = "scan" if is_first and not workspace.is_linked else "commit" if by_commit else "edit"
            groups.setdefault((kind, finding.last_cause if kind == "commit" else None), []).append(finding)
        for (kind, commit), findings in groups.items():
            texts.append(_text(workspace, kind, commit, findings))
            notice = ledger.notices.add(
                kind, workspace, now, texts[-1], commit=_commit_id(kind, findings), quiet=_quiet(workspace, kind)
            )
            ledger.notices.tell(workspace, notice, findings)
        ledger.workspaces.announced(workspace)
    if publish:
        ledger.notices.publish_count()
    return texts


def _errors(ledger: Ledger, workspace: Workspace) -> list[Finding]:
    return [one for one in ledger.checks.findings(workspace) if one.severity == "error" and not one.is_known]


def _breaker(finding: Finding) -> str | None:
    return finding.last_cause.id if finding.last_cause else None


def _commit_id(kind: str, findings: Sequence[Finding]) -> str | None:
    breakers = set(map(_breaker, findings))
    return breakers.pop() if len(breakers) == 1 and kind != "scan" else None


def _carried_over(
    ledger: Ledger, workspace: Workspace, own: Mapping[str, Told], findings: Sequence[Finding]
) -> dict[str, Told]:
    """Returns the earlier reports of findings that came from another branch or worktree.

    A squash gives such a finding another commit, and the reported commit never reaches this branch.
    """
    found = {}
    elsewhere = [ledger.notices.told(row) for row in ledger.workspaces.siblings(workspace)]
    for finding in findings:
        for was in (told[finding.id] for told in (own, *elsewhere) if finding.id in told):
            is_elsewhere = was is not own.get(finding.id)
            may_be_squashed = was.is_rejected or (is_elsewhere and was.present and not workspace.is_linked)
            is_same = is_elsewhere and was.broken_by == _breaker(finding)
            if is_same or (may_be_squashed and not _has(workspace, was.broken_by)):
                found[finding.id] = was
                break
    return found


def _has(workspace: Workspace, commit: str | None) -> bool:
    from stilltrue.git import log

    pair = (commit or "", workspace.head or "")
    return not all(pair) or (
        bool(log.resolve(workspace.path, pair[:1])) and log.ancestors(workspace.path, [pair])[pair]
    )


def _untold(ledger: Ledger, workspace: Workspace, own: Set[str], carried: Mapping[str, Told]) -> list[Finding]:
    """Returns the errors in `own` that no notice has reported, and updates the notices of the others."""
    told, errors, new, outdated = ledger.notices.told(workspace), _errors(ledger, workspace), [], set()
    for finding in errors:
        was, breaker = told.pop(finding.id, None), _breaker(finding)
        is_obeyed = was is not None and finding.misled_commit is not None and was.broken_by != breaker
        if was is None or is_obeyed or not (was.present or (breaker and was.broken_by == breaker)):
            if is_obeyed or (was := carried.get(finding.id)) is None:
                new += [finding] if finding.id in own else []
                continue
            if workspace.is_linked and not was.is_rejected:
                continue  # the notice stays with the checkout that had it first
        elif (was.present and was.broken_by == breaker) or (not was.present and finding.id not in own):
            continue
        ledger.notices.tell(workspace, was.notice, [finding])  # back with its branch, amended, or merged from another
        outdated.add(was.notice)
    ledger.notices.mark_absent(workspace, (id for id, was in told.items() if was.present))
    _retell(ledger, workspace, errors, outdated)
    return new


def _retell(ledger: Ledger, workspace: Workspace, errors: Sequence[Finding], outdated: Set[str]) -> None:
    """Rewrites these notices, and any that still names the workspace's former path."""
    told, by_notice = ledger.notices.told(workspace), dict[str, list[Finding]]()
    for finding in (finding for finding in errors if finding.id in told):
        by_notice.setdefault(told[finding.id].notice, []).append(finding)
    for notice_id, findings in by_notice.items():
        notice = ledger.notices.get(notice_id)
        if notice is None or (workspace.is_linked and notice.workspace != workspace.path):
            continue
        if notice_id in outdated or (workspace.path and not notice.text.endswith(safe(fix_command(findings[0])))):
            commit_id = _commit_id(notice.kind, findings)
            text = _text(
                workspace,
                notice.kind,
                findings[0].last_cause if notice.kind == "commit" and commit_id else None,
                findings,
            )
            ledger.notices.rewrite(notice._replace(text=text, commit=commit_id), workspace)


def _gained(workspace: Workspace) -> set[str]:
    if workspace.is_linked and not workspace.announced and (repository := layout.of(workspace.path)):
        return branches.own_commits(repository, workspace.head or "") or set()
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
    name = f"{safe(os.path.basename(workspace.repository))} ({name})" if workspace.is_linked else name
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
        lines.append(safe(f"{pathnames.short(first.file)}:{first.line}{places_too}: {title}{since}"))
    if rest := sum(len(cause.findings) for cause in grouped[_LISTED:]):
        lines.append(f"and {rest} more")
    return "\n".join([*lines, safe(f"Run: {fix_command(findings[0])}")])


def fix_command(finding: Finding) -> str:
    """Returns the command that fixes a finding, usable from any folder."""
    return f"stilltrue fix {pathnames.for_a_shell(finding.workspace or finding.file)}"
