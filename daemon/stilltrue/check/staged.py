"""Judges the index as the next commit. It starts from the stored check, as the check after that commit will."""

import contextlib
from functools import cache

from stilltrue import config
from stilltrue.check import since
from stilltrue.check.context import CheckContext
from stilltrue.check.evaluate import Evaluation
from stilltrue.errors import Failure, Unreadable
from stilltrue.git import content, layout, next_commit
from stilltrue.git.next_commit import NextCommit
from stilltrue.ledger import Ledger
from stilltrue.ledger.checks import ConcurrentChange
from stilltrue.model import Finding, MemoryFile, Problem, Workspace
from stilltrue.system import clock, digests
from stilltrue.text import textfile

_ATTEMPTS = 16


def check(ledger: Ledger, root: str, settings: config.Settings) -> tuple[list[Finding], list[Problem]] | None:
    """Returns what the commit would break and what is wrong with the files that it changes; None if nothing is staged.

    The workspace must have been checked. Nothing is stored.
    """
    if (repository := layout.of(root) if root else None) is None:
        raise Failure(f"--staged needs a git repository, and {root or 'a user-level file'} is not in one")
    with next_commit.made(repository) as commit:
        for _ in range(_ATTEMPTS):
            if commit is None or (workspace := ledger.workspaces.get(root)) is None:
                return None
            with contextlib.suppress(ConcurrentChange):
                return _judge(CheckContext(ledger, workspace, settings, clock.now()), commit)
    raise Failure(f"{root} kept changing while it was being checked; try again")


def _judge(context: CheckContext, commit: NextCommit) -> tuple[list[Finding], list[Problem]]:
    entries = content.tree(context.root, commit.id)

    @cache
    def read(file: MemoryFile) -> bytes:
        entry = entries.get(file.name)
        if entry is None or not entry.mode.startswith("100"):
            return textfile.read_bytes(file.path)
        with contextlib.suppress(Unreadable):
            if content.is_blob(data := textfile.read_bytes(file.path), entry.blob):
                return data
        if (staged := content.blobs(context.root, [entry.blob]).get(entry.blob)) is None:
            raise Unreadable("its staged version is missing or too large")
        return staged

    context.head, context.staged, context.read, invalidation = commit.id, entries, read, context.invalidation
    if context.workspace.head and context.cache.summary.walked:
        invalidation.of_commits(context.delta())
    else:
        invalidation.lose_track()
    for file in context.files:
        with contextlib.suppress(Unreadable):
            invalidation.files.update([file.name] if digests.digest(read(file.file)) != file.digest else [])
    evaluation = Evaluation(context)
    evaluation.run()
    touched = {change.path for change in context.delta().net} if context.delta().since else entries
    changed = (file for file in evaluation.files if file.name in touched)
    findings = _new(context.workspace._replace(head=commit.id), evaluation.findings, commit)
    unchecked = (problem for problem in evaluation.unchecked if problem.where in touched)
    return findings, [*(problem for file in changed for problem in file.problems), *unchecked]


def _new(workspace: Workspace, findings: list[Finding], commit: NextCommit) -> list[Finding]:
    """Returns the findings that no parent had, without the id of a commit that will never exist."""
    for parent in commit.parents if findings else ():
        findings = since.broken_since(workspace, findings, parent)
    named = []
    for finding in sorted(findings, key=lambda finding: (finding.file, finding.line, finding.column)):
        own = [
            name
            for name in ("broken_by", "misled_commit", "source")
            if (one := getattr(finding, name)) and one.id == commit.id
        ]
        named.append(finding._replace(**dict.fromkeys(own)))  # type: ignore[arg-type]
    return named
