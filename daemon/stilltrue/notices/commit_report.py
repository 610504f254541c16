"""Tells whoever made a commit what it broke, through the git hook or through their agent's."""

from collections.abc import Sequence
from typing import NamedTuple

from stilltrue import config
from stilltrue.check import run
from stilltrue.errors import GitFailure
from stilltrue.git import content, layout, log
from stilltrue.ledger import Ledger
from stilltrue.model import FILE_KINDS, Finding, Problem, Workspace
from stilltrue.notices import causes, excerpts
from stilltrue.notices.announce import announce
from stilltrue.system import clock
from stilltrue.text.terminal import count, safe

_SHOWN, _TIMES_FOR_A_LIST = 10, 2


class Report(NamedTuple):
    findings: list[Finding]  # what the commits broke
    problems: list[Problem]  # what could not be checked


def of(ledger: Ledger, root: str, settings: config.Settings, since: str) -> Report:
    """Checks the workspace, and reports on the commits after `since`."""
    row = run.check(ledger, root, settings, after_commit=True, found_by="hook")
    announce(ledger, row, clock.now())
    # Whoever adds a list's member knows what it is for. Whoever pulls it does not.
    repository = layout.of(root)
    is_own = since != "ORIG_HEAD" and repository and repository.last_action() not in ("pull", "merge", "rebase")
    errors = [
        f
        for f in ledger.checks.findings(row)
        if f.severity == "error"
        or f.is_error_once_merged
        or f.kind in FILE_KINDS
        or (f.reason == "left-behind" and is_own)
        if not f.is_known
    ]
    new = {commit.id for commit in log.commits(root, f"{since}..HEAD")} if errors else set()
    findings = [
        finding
        for finding in errors
        if finding.found_at in new or (finding.last_cause and finding.last_cause.id in new)
        if finding.kind != "list" or _is_news(ledger, row, finding)
    ]
    # Any commit may have broken a file that was refused. A lesser gap is named with other news, or when it is touched.
    is_quiet = not findings and any(not one.is_refusal for one in row.problems)
    touched = _touched(root, since) if is_quiet else set()
    return Report(findings, [one for one in row.unchecked if findings or one.is_refusal or one.where in touched])


def _is_news(ledger: Ledger, row: Workspace, finding: Finding) -> bool:
    """Returns False once an incomplete list has been reported often enough. Both hooks may ask about one commit."""
    first, last = (commit.id if commit else "" for commit in (finding.broken_by, finding.last_cause))
    lapse = f"list {row.repository} {finding.id} {first}"
    told = ledger.usage.marks(lapse)
    return last in told or (len(told) < _TIMES_FOR_A_LIST and ledger.usage.mark(lapse, last, clock.now()))


def _touched(root: str, since: str) -> set[str]:
    try:
        return {change.path for change in log.between(root, since, "HEAD")}
    except GitFailure:  # the first commit has no parent
        return set(content.tree(root, "HEAD"))


def text(report: Report, root: str, act: str) -> str:
    """Formats the report. `act` is "commit" or "merge"."""
    unchecked = (f"stilltrue: {safe(str(problem))}\n" for problem in report.problems[:_SHOWN])
    return (_of_findings(report.findings, root, act) if report.findings else "") + "".join(unchecked)


def _of_findings(findings: Sequence[Finding], root: str, act: str) -> str:
    stale, grouped = (
        {finding.memory for finding in findings if finding.kind not in ("loading", "list")},
        causes.of(findings),
    )
    lists = sum(finding.kind == "list" for finding in findings)
    what = f"left {count(lists, 'list')} behind" if lists else "left text that an agent will not get"
    what = f"made {count(len(stale), 'memory')} stale" if stale else what
    parts = [f"stilltrue: this {act} {what}\n"]
    parts += (excerpts.render(cause, root, most=_SHOWN) for cause in grouped[:_SHOWN])
    parts += [f"`stilltrue check` shows {len(grouped) - _SHOWN} more."] if len(grouped) > _SHOWN else []
    return "\n".join([*parts, excerpts.advice(findings)]).rstrip("\n") + "\n"


def untold(report: Report, output: str) -> Report:
    """Returns what a command's output does not have already, from the git hook."""
    told = {finding.last_cause for finding in report.findings if f"id {finding.id}" in output}
    findings = [finding for finding in report.findings if finding.last_cause not in told]
    return Report(findings, [problem for problem in report.problems if safe(str(problem)) not in output])
