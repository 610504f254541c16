"""`check`."""

import json
import os
import sys
from collections.abc import Sequence

import click

from stilltrue import ledger as ledgers
from stilltrue.cli import checking, ci_formats, console, options
from stilltrue.config import Settings
from stilltrue.errors import Failure
from stilltrue.git import layout
from stilltrue.ledger import Ledger
from stilltrue.model import Finding, Problem, Workspace
from stilltrue.notes.conflicts import is_conflict
from stilltrue.notices import causes, excerpts
from stilltrue.text.terminal import count
from stilltrue.workspaces import worktrees


@click.command(
    "check",
    epilog=options.example(
        "stilltrue check", "stilltrue check --staged", "stilltrue check --since origin/main --format github"
    ),
)
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
@click.option("--all", "everywhere", is_flag=True, help="Every workspace, and the user-level files.")
@click.option("--strict", is_flag=True, help="Exit with 1 on a warning too.")
@click.option("--since", metavar="REV", help="Only what was broken or written after this commit.")
@click.option("--staged", is_flag=True, help="Judge the index as the next commit, and report only what that breaks.")
@click.option("--skip", metavar="KIND", multiple=True, help="Leave out this kind of reference. It can be repeated.")
@click.option("--no-ledger", is_flag=True, help="Read and store nothing in the home folder.")
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "github", "sarif"]),
    default="text",
    help="How to print the result.",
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
    """Say which memories no longer hold, and which commit broke them."""
    settings, skipped = checking.settings(), _kinds(skip)
    if staged and (since or everywhere):
        raise Failure("--staged is about one commit, so it does not go with --since or --all")
    with ledgers.opened(optional=True, persistent=not no_ledger) as ledger:
        scopes = [checking.scope_of(path, ledger, settings) for path in paths or ([] if everywhere else ["."])]
        scopes += checking.everywhere(ledger, settings) if everywhere else []
        with console.progress("Checking"):
            workspaces, failures = checking.check_each(ledger, scopes, settings)
        findings: list[Finding] = []
        bare = 0
        repositories = worktrees.folded(workspaces)
        for at, workspace in enumerate(workspaces):
            found = ledger.checks.findings(workspace)
            if staged and (next_commit := _next_commit(ledger, workspace, settings)):
                found, workspaces[at] = next_commit[0], workspace._replace(problems=tuple(next_commit[1]))
            own = [scope for scope in scopes if scope.root == workspace.path]
            found = [finding for finding in found if any(scope.holds(finding.file) for scope in own)]
            if style == "text" and all(scope.file for scope in own):
                workspaces[at] = _narrowed(ledger, workspaces[at], own)
            if everywhere and workspace not in repositories:
                found = worktrees.own_findings(workspace, found)
            if since and workspace.path:
                from stilltrue.check.since import broken_since

                found = broken_since(workspace, found, since)
            findings += (finding for finding in found if finding.kind not in skipped)
            by_file = ledger.memories.unanchored(workspace) if style == "text" and workspace in repositories else {}
            bare += sum(number for file, number in by_file.items() if any(scope.holds(file) for scope in own))
    problems = [
        *failures,
        *(problem for workspace in workspaces for problem in _problems(workspace, len(workspaces) > 1)),
    ]
    console.warn(problems)
    _print(style, workspaces, findings, problems, staged, bare)
    failing = ("error", "warning") if strict else ("error",)
    is_failed = any(finding.severity in failing for finding in findings) or (strict and any(map(is_conflict, problems)))
    refused = (
        problem.is_refusal and scope.root == workspace.path and scope.holds(problem.where)
        for workspace in workspaces
        for problem in workspace.problems
        for scope in scopes
    )
    # As a gate it answers for one commit, and a file that was refused before must not stop all of them.
    sys.exit(2 if failures or ((strict or not staged) and any(refused)) else int(is_failed))


def _narrowed(ledger: Ledger, workspace: Workspace, scopes: Sequence[checking.Scope]) -> Workspace:
    """Returns the workspace with the counts of the files that were asked about."""
    names = [file.name for file in ledger.checks.files(workspace) if any(scope.holds(file.name) for scope in scopes)]
    memories = [memory for memory in ledger.memories.of(workspace) if memory.file in names]
    return workspace._replace(memories=len(memories), references=sum(memory.references for memory in memories))


def _next_commit(
    ledger: Ledger, workspace: Workspace, settings: Settings
) -> tuple[list[Finding], list[Problem]] | None:
    """Returns None where pre-commit runs its hook with no commit in the making. All findings count then."""
    from stilltrue.check import staged

    is_outside_commit = "PRE_COMMIT" in os.environ and "GIT_INDEX_FILE" not in os.environ
    if is_outside_commit and "PRE_COMMIT_REMOTE_NAME" in os.environ:
        return None
    return staged.check(ledger, workspace.path, settings) or (None if is_outside_commit else ([], []))


def _kinds(given: Sequence[str]) -> list[str]:
    if not (names := [name.strip() for text in given for name in text.split(",")]):
        return []
    from stilltrue.judge import kinds

    for problem in kinds.complaints(names):
        raise Failure(str(problem))
    return names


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


def _print(
    style: str,
    workspaces: Sequence[Workspace],
    findings: Sequence[Finding],
    problems: Sequence[Problem],
    staged: bool,
    bare: int,
) -> None:
    """`bare` is the number of memories that have nothing to check."""
    if style == "json":
        rows = [workspace.as_json() for workspace in workspaces if workspace.path]
        console.emit(workspaces=rows, findings=list(map(Finding.as_json, findings)), problems=list(map(str, problems)))
    elif style == "sarif":
        click.echo(json.dumps(ci_formats.sarif(findings), indent=2))
    elif style == "github":
        for finding in findings:
            click.echo(ci_formats.github(finding))
    else:
        here = os.path.realpath(".") if os.path.exists(".") and findings else None
        for cause in causes.of(findings):
            click.echo(excerpts.render(cause, here, colour="NO_COLOR" not in os.environ))
        workspaces = worktrees.folded(workspaces)
        memories, references = sum(w.memories for w in workspaces), sum(w.references for w in workspaces)
        where = f" in {count(sum(bool(w.path) for w in workspaces), 'workspace')}" if len(workspaces) > 1 else ""
        refused = sum(problem.is_refusal for problem in problems)
        rest = f" {count(refused, 'memory file')} could not be checked." if refused else ""
        if staged:
            console.say(
                f"Checked the staged changes against {count(memories, 'memory')}: {excerpts.tally(findings)}.{rest}"
            )
        elif memories:
            console.say(
                f"Checked {count(references, 'reference')} in {count(memories, 'memory')}{where}: "
                f"{excerpts.tally(findings)}.{rest}"
                + (f" {count(bare, 'memory')} had nothing to check." if bare else "")
            )
        elif refused:
            console.say(f"Nothing was checked{where}: {count(refused, 'memory file')} could not be read.")
        else:
            console.say(
                f"No memories were found{where}. stilltrue reads AGENTS.md, CLAUDE.md, rule files and the like."
            )
        if advice := excerpts.advice(findings):
            console.say(f"{advice} Then stage that too." if staged else advice)
