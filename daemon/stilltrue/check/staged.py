"""Judges a commit that is not checked out: the one that the index would make, or one that is being pushed.

It starts from the stored check, and stores nothing.
"""

import contextlib
import os
from collections.abc import Callable, Container, Mapping, Sequence, Set
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from stilltrue import config
from stilltrue.check import run, suspects
from stilltrue.check.context import CheckContext
from stilltrue.errors import Failure, GitFailure, Unreadable
from stilltrue.git import content, layout, log, next_commit
from stilltrue.git.next_commit import NextCommit
from stilltrue.ledger import Ledger
from stilltrue.ledger.checks import ConcurrentChange
from stilltrue.model import Claim, Finding, MemoryFile, Problem, Workspace
from stilltrue.system import clock, digests
from stilltrue.text import textfile

if TYPE_CHECKING:
    from stilltrue.check.provenance.identity import ParsedMemory
    from stilltrue.check.selection import Focus

_ATTEMPTS = 16
_Doubts = Mapping[str, Set[str] | None]  # by memory, the texts of the references to judge again, or None for all


class Judged(NamedTuple):
    findings: Sequence[Finding] = ()  # what the commit breaks
    problems: Sequence[Problem] = ()  # what is wrong with the files that it changes


def prepared(ledger: Ledger, root: str, settings: config.Settings) -> Workspace:
    """Returns the workspace's row, checked again only if the commits since its last check may have broken a memory."""
    row = ledger.workspaces.get(root)
    if row and row.head and not row.failure:
        with contextlib.suppress(ConcurrentChange, GitFailure):  # the old commit may have been pruned
            context = CheckContext(ledger, row, settings, clock.now())
            if context.head and not context.invalidation.everything and context.cache.summary.walked:
                changes = log.between(root, row.head, context.head) if row.head != context.head else []
                if not changes or not (_suspects(context, changes) or _touches_notes(context, changes)):
                    return row
    return run.check(ledger, root, settings)


def check(ledger: Ledger, root: str, settings: config.Settings) -> Judged | None:
    """Judges the index, and returns None if nothing is staged. The workspace must have been `prepared`, or checked."""
    if (repository := layout.of(root) if root else None) is None:
        raise Failure(f"--staged needs a git repository, and {root or 'a user-level file'} is not in one")
    with next_commit.made(repository) as commit:
        return commit and _retried(ledger, root, settings, lambda context: _of_index(context, commit))


def check_commit(ledger: Ledger, root: str, settings: config.Settings, commit: str, base: str) -> Judged:
    """Judges what the commits after `base` did, up to one that need not be on this branch."""
    from stilltrue.check.selection import Focus

    def judge(context: CheckContext) -> Judged:
        entries = _stand_on(context, commit)
        context.invalidation.lose_track()
        touched = {change.path for change in log.between(root, base, commit)}
        return _judged(context, [base], touched, Focus(lambda parsed: parsed if parsed.file.name in entries else None))

    return _retried(ledger, root, settings, judge)


def _retried(ledger: Ledger, root: str, settings: config.Settings, judge: Callable[[CheckContext], Judged]) -> Judged:
    for _ in range(_ATTEMPTS):
        workspace = ledger.workspaces.get(root) or run.check(ledger, root, settings)
        with contextlib.suppress(ConcurrentChange):
            return judge(CheckContext(ledger, workspace, settings, clock.now()))
    raise Failure(f"{root} kept changing while it was being checked; try again")


def _of_index(context: CheckContext, commit: NextCommit) -> Judged:
    invalidation, parent = context.invalidation, context.head
    entries = _stand_on(context, commit.id)
    if not (parent and context.workspace.head and context.cache.summary.walked) or commit.parents[1:]:
        invalidation.lose_track()
        return _unnamed(_judged(context, commit.parents, entries.keys()), commit.id)
    changes = log.between(context.root, parent, commit.id)
    doubted, touched = _suspects(context, changes), {change.path for change in changes}
    _compare_files(context, touched)
    if not doubted and invalidation.is_empty:
        return Judged()
    invalidation.of_commits(context.delta(), for_gate=True)
    invalidation.memories = set(doubted)
    return _unnamed(_judged(context, commit.parents, touched, _focus(context, doubted, changes)), commit.id)


def _stand_on(context: CheckContext, commit: str) -> Mapping[str, content.TreeEntry]:
    entries = content.tree(context.root, commit)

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

    context.head, context.staged, context.read = commit, entries, read
    return entries


def _suspects(context: CheckContext, changes: Sequence[log.Change]) -> _Doubts:
    context.invalidation.came_or_went(change.path for change in changes if change.status != "M")
    by_content = suspects.of(context.root, context.cache.tables["watched"].whole(), changes)
    return {**by_content, **dict.fromkeys(context.invalidation.memories)}


def _touches_notes(context: CheckContext, changes: Sequence[log.Change]) -> bool:
    paths = {change.path for change in changes}
    return context.invalidation.has_memory_file(paths) or any(file.name in paths for file in context.files)


def _compare_files(context: CheckContext, touched: Set[str]) -> None:
    """Finds the memory files that the commit touches, or that are not what the stored check read."""
    invalidation = context.invalidation
    for file in context.files:
        if not os.path.lexists(file.path) and file.name not in (context.staged or ()):
            invalidation.gone.add(file.name)
            continue
        with contextlib.suppress(Unreadable):
            if file.name in touched or digests.digest(context.read(file.file)) != file.digest:
                invalidation.files.add(file.name)
    invalidation.loading |= not touched.isdisjoint(context.cache.summary.consulted)
    invalidation.of_disk(context.scan)


def _focus(context: CheckContext, doubted: _Doubts, changes: Sequence[log.Change]) -> "Focus":
    """Selects the doubted references, and whatever is new to the stored check or to the branch."""
    from stilltrue.check import since
    from stilltrue.check.provenance.versions import words_in
    from stilltrue.check.selection import Focus
    from stilltrue.notes.comments import digest_of_words, squash

    old_blobs = {change.path: change.old_blob for change in changes}

    @cache
    def old_words(name: str) -> str:
        return words_in(content.blobs(context.root, [old_blobs[name]]).get(old_blobs[name], b""))

    @cache
    def settled(name: str) -> set[str]:
        stored = context.ledger.memories.in_file(context.workspace, name)
        return {one.words for one in stored} - {one.words for one in stored if one.id in doubted}

    def is_committed(file: MemoryFile, text: str) -> bool:
        return file.name not in old_blobs or squash(text) in old_words(file.name)

    def may_matter(file: MemoryFile, claim: Claim) -> bool:
        return digest_of_words(claim.text) not in settled(file.name) or not is_committed(file, claim.text)

    def narrow(parsed: "ParsedMemory") -> "ParsedMemory | None":
        old, texts = parsed.previous, doubted.get(parsed.id, set[str]())
        if texts is None or old is None or not is_committed(parsed.file, old.text):
            return parsed if may_matter(parsed.file, parsed.claim) else None
        is_edited = old.words != parsed.words
        wanted = [
            one
            for one in parsed.references
            # Paths are judged together, because the other entries of a drawn tree decide what a missing one means.
            if one.kind == "path" or one.text in texts or (is_edited and not since.has(old.text, one.text))
        ]
        return parsed._replace(references=wanted) if texts or is_edited else None

    return Focus(narrow, may_matter)


def _judged(
    context: CheckContext, parents: Sequence[str], touched: Container[str], focus: "Focus | None" = None
) -> Judged:
    """Keeps the findings that none of the parents had."""
    from stilltrue.check import since
    from stilltrue.check.evaluate import Evaluation

    evaluation = Evaluation(context)
    evaluation.run(focus)
    findings = evaluation.marked()
    for parent in parents if findings else ():
        findings = since.broken_since(context.workspace._replace(head=context.head), findings, parent)
    problems = [problem for file in evaluation.files if file.name in touched for problem in file.problems]
    problems += (problem for problem in evaluation.unchecked if problem.where in touched)
    problems += context.baseline.problems if findings else ()
    return Judged(sorted(findings, key=lambda finding: (finding.file, finding.line, finding.column)), problems)


def _unnamed(judged: Judged, commit: str) -> Judged:
    """Removes the id of the temporary commit from the findings."""

    def without(finding: Finding) -> Finding:
        fields = ("broken_by", "misled_commit", "source")
        own = [name for name in fields if (one := getattr(finding, name)) and one.id == commit]
        return finding._replace(**dict.fromkeys(own))  # type: ignore[arg-type]

    return judged._replace(findings=list(map(without, judged.findings)))
