"""Prints the result of `check`, in each of its formats."""

import json
import os
from collections.abc import Sequence

import click

from stilltrue.cli import ci_formats, console
from stilltrue.cli.checking import THE_INDEX, Result, Scope
from stilltrue.config import Settings
from stilltrue.ledger import Ledger
from stilltrue.model import Finding, Workspace
from stilltrue.notices import causes, excerpts
from stilltrue.text.terminal import count
from stilltrue.workspaces import worktrees

STYLES = ("text", "concise", "json", "github", "markdown", "sarif")


def show(style: str, result: Result, ledger: Ledger, settings: Settings, scopes: Sequence[Scope]) -> None:
    here = os.path.realpath(".") if os.path.exists(".") and result.new else None
    if style == "json":
        console.emit(
            workspaces=[workspace.as_json() for workspace in result.workspaces if workspace.path],
            findings=list(map(Finding.as_json, result.new)),
            known=list(map(Finding.as_json, result.known)),
            problems=list(map(str, result.problems)),
        )
    elif style == "sarif":
        click.echo(json.dumps(ci_formats.sarif(result.new), indent=2))
    elif style == "github":
        for line in ci_formats.github(result):
            click.echo(line)
    elif style == "concise":
        for finding in result.new:
            click.echo(ci_formats.concise(finding, here))
    elif style == "markdown":
        from stilltrue.cli import job_summary

        click.echo(job_summary.write(result, _sentence(result, ledger, scopes), ledger, settings))
    else:
        for cause in causes.of(result.new):
            click.echo(excerpts.render(cause, here, colour="NO_COLOR" not in os.environ))
        console.say(_sentence(result, ledger, scopes))
        if advice := excerpts.advice(result.new):
            console.say(f"{advice} Then stage that too." if result.subject == THE_INDEX else advice)


def _sentence(result: Result, ledger: Ledger, scopes: Sequence[Scope]) -> str:
    workspaces = worktrees.folded(result.workspaces)
    counts = [_counts(ledger, row, [scope for scope in scopes if scope.root == row.path]) for row in workspaces]
    memories, references, bare = (sum(own[at] for own in counts) for at in range(3))
    where = f" in {count(sum(bool(row.path) for row in workspaces), 'workspace')}" if len(workspaces) > 1 else ""
    refused = sum(problem.is_refusal for problem in result.problems)
    tally = excerpts.tally(result.new) if result.new or not (result.known or result.bases) else "nothing new is stale"
    tally += f". {count(len(result.known), 'known finding')} left out." if result.known else "."
    tally += f" {count(refused, 'memory file')} could not be checked." if refused else ""
    if result.subject:
        return f"Checked {result.subject} against {count(memories, 'memory')}: {tally}"
    if memories:
        rest = f" {count(bare, 'memory')} had nothing to check." if bare else ""
        return f"Checked {count(references, 'reference')} in {count(memories, 'memory')}{where}: {tally}{rest}"
    if refused:
        return f"Nothing was checked{where}: {count(refused, 'memory file')} could not be read."
    return f"No memories were found{where}. stilltrue reads AGENTS.md, CLAUDE.md, rule files and similar files."


def _counts(ledger: Ledger, workspace: Workspace, scopes: Sequence[Scope]) -> tuple[int, int, int]:
    """Returns the memories that were asked about, their references, and those of them that have nothing to check."""

    def is_wanted(name: str) -> bool:
        return any(scope.holds(name) for scope in scopes)

    bare = sum(number for name, number in ledger.memories.unanchored(workspace).items() if is_wanted(name))
    if not all(scope.file for scope in scopes):
        return workspace.memories, workspace.references, bare
    names = [file.name for file in ledger.checks.files(workspace) if is_wanted(file.name)]
    memories = [memory for memory in ledger.memories.of(workspace) if memory.file in names]
    return len(memories), sum(memory.references for memory in memories), bare
