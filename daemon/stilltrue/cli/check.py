"""`check`."""

import os
import sys
from collections.abc import Sequence

import click

from stilltrue import config
from stilltrue import ledger as ledgers
from stilltrue.check.cache.store import excuses_used
from stilltrue.cli import check_output, checking, console, options
from stilltrue.cli.checking import Result, Scope
from stilltrue.config import Settings
from stilltrue.errors import Failure
from stilltrue.git import layout
from stilltrue.ledger import Ledger
from stilltrue.model import Finding, Problem, Workspace
from stilltrue.notes.conflicts import is_conflict
from stilltrue.workspaces import worktrees


@click.command(
    "check",
    epilog=options.example(
        "stilltrue check", "stilltrue check --staged", "stilltrue check --since origin/main --format github"
    ),
)
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
@click.option("--all", "everywhere", is_flag=True, help="Include every workspace and the user-level files.")
@click.option("--strict", is_flag=True, help="Exit with status 1 if there are warnings.")
@click.option("--since", metavar="REV", help="Report only what was broken or written after this commit.")
@click.option("--staged", is_flag=True, help="Report only what the staged changes would break.")
@click.option("--skip", metavar="KIND", multiple=True, help="Skip this kind of reference. Can be repeated.")
@click.option("--no-ledger", is_flag=True, help="Do not read or write the home folder.")
@click.option(
    "--format", "style", type=click.Choice(check_output.STYLES), default="text", help="How to print the result."
)
def check_command(
    paths: tuple[str, ...],
    everywhere: bool,
    strict: bool,
    since: str | None,
    staged: bool,
    skip: tuple[str, ...],
    no_ledger: bool,
    style: str,
) -> None:
    """Report stale memories, and the commits that broke them."""
    settings, skipped = checking.settings(), _kinds(skip)
    if staged and (since or everywhere):
        raise Failure("--staged cannot be used with --since or --all")
    with ledgers.opened(optional=True, persistent=not no_ledger) as ledger:
        scopes = [checking.scope_of(path, ledger, settings) for path in paths or ([] if everywhere else ["."])]
        scopes += checking.everywhere(ledger, settings) if everywhere else []
        with console.progress("Checking"):
            result = _as_a_gate(ledger, scopes, settings) if staged else None
            result = result or _of_work_trees(ledger, scopes, settings, since, everywhere)
        result = _within(result, scopes, skipped)
        console.warn(result.problems)
        check_output.show(style, result, ledger, settings, scopes)
    failing = ("error", "warning") if strict else ("error",)
    is_failed = any(one.severity in failing for one in result.new) or (
        strict and any(map(is_conflict, result.problems))
    )
    refused = (
        problem.is_refusal and scope.root == workspace.path and scope.holds(problem.where)
        for workspace in result.workspaces
        for problem in workspace.problems
        for scope in scopes
    )
    # As a gate it answers for one commit, and a file that was refused before must not stop all of them.
    sys.exit(2 if result.failures or ((strict or not staged) and any(refused)) else int(is_failed))


def _of_work_trees(
    ledger: Ledger, scopes: Sequence[Scope], settings: Settings, since: str | None, everywhere: bool
) -> Result:
    workspaces, failures = checking.check_each(ledger, scopes, settings)
    findings, bases, repositories = list[Finding](), dict[str, str](), worktrees.folded(workspaces)
    for at, workspace in enumerate(workspaces):
        found = ledger.checks.findings(workspace)
        if everywhere and workspace not in repositories:
            found = worktrees.own_findings(workspace, found)
        if since and workspace.path:
            from stilltrue.check import since as branch

            if base := branch.base_of(workspace, since):
                found, bases[workspace.path] = branch.broken_since(workspace, found, base), base
        findings += found
        workspaces[at] = workspace._replace(problems=(*workspace.problems, *_idle_patterns(ledger, workspace)))
    return Result(workspaces, findings, failures, bases)


def _as_a_gate(ledger: Ledger, scopes: Sequence[Scope], settings: Settings) -> Result | None:
    """Judges the index, or the commits that pre-commit names. Returns None if it asks for everything."""
    from stilltrue.check import staged

    is_outside_commit = "PRE_COMMIT" in os.environ and "GIT_INDEX_FILE" not in os.environ
    start, end = (os.environ.get(f"PRE_COMMIT_{name}_REF") for name in ("FROM", "TO"))
    if is_outside_commit and start and end:
        return _of_a_range(ledger, scopes, settings, start, end)
    if is_outside_commit and "PRE_COMMIT_REMOTE_NAME" in os.environ:  # all of history is being pushed
        return None
    workspaces, failures = checking.check_each(ledger, scopes, settings, staged.prepared)
    judged = [staged.check(ledger, workspace.path, settings) for workspace in workspaces]
    if is_outside_commit and not any(judged):
        return None
    own = [(row, one or staged.Judged()) for row, one in zip(workspaces, judged, strict=True)]
    rows = [row._replace(problems=tuple(one.problems)) for row, one in own]
    return Result(rows, [finding for _, one in own for finding in one.findings], failures, {}, checking.THE_INDEX)


def _of_a_range(ledger: Ledger, scopes: Sequence[Scope], settings: Settings, start: str, end: str) -> Result:
    from stilltrue.check import since, staged

    workspaces, failures = checking.check_each(ledger, scopes, settings)
    findings: list[Finding] = []
    for at, workspace in enumerate(workspaces):
        last = since.commit_of(workspace, end)
        base = since.base_of(workspace._replace(head=last), start) or last
        if last == workspace.head:
            findings += since.broken_since(workspace, ledger.checks.findings(workspace), base)
        else:
            judged = staged.check_commit(ledger, workspace.path, settings, last, base)
            findings += judged.findings
            workspaces[at] = workspace._replace(problems=tuple(judged.problems))
    short = (name[:7] if len(name) >= 40 and name.isalnum() else name for name in (start, end))
    return Result(workspaces, findings, failures, {}, "the commits from {} to {}".format(*short))


def _within(result: Result, scopes: Sequence[Scope], skipped: Sequence[str]) -> Result:
    """Keeps the findings that were asked about, and gathers the problems."""
    by_root: dict[str, list[Scope]] = {}
    for scope in scopes:
        by_root.setdefault(scope.root, []).append(scope)
    findings = [
        finding
        for finding in result.findings
        if finding.kind not in skipped and any(scope.holds(finding.file) for scope in by_root[finding.workspace])
    ]
    several = len(result.workspaces) > 1
    problems = (problem for workspace in result.workspaces for problem in _problems(workspace, several))
    return result._replace(findings=findings, problems=[*result.failures, *problems])


def _kinds(given: Sequence[str]) -> list[str]:
    if not (names := [name.strip() for text in given for name in text.split(",")]):
        return []
    from stilltrue.judge import kinds

    for problem in kinds.complaints(names):
        raise Failure(str(problem))
    return names


def _idle_patterns(ledger: Ledger, workspace: Workspace) -> list[Problem]:
    if not (patterns := config.load_team(workspace.path).ignore if workspace.path else ()):
        return []
    remedy = (
        "a pattern is matched against the words that a finding marks, and `stilltrue dismiss --team ID` takes an id"
    )
    used = excuses_used(ledger, workspace)
    return [
        Problem(config.TEAM_FILE, f"`{pattern}` under `ignore` matches no finding", remedy)
        for pattern in patterns
        if pattern not in used
    ]


def _problems(workspace: Workspace, several: bool) -> list[Problem]:
    found = [p._replace(where=os.path.join(workspace.path, p.where)) if several else p for p in workspace.problems]
    if workspace.path and workspace.references and (repository := layout.of(workspace.path)) and repository.shallow():
        from stilltrue.check.since import UNSHALLOW

        found.append(
            Problem(
                workspace.path,
                "this clone is shallow, so a removed path is only a warning, and other changes can go unseen",
                UNSHALLOW,
            )
        )
    return found
