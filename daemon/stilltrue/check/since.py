"""Narrows findings to those that a branch introduced."""

import re
from collections.abc import Sequence

from stilltrue.errors import Failure
from stilltrue.git import branches, content, layout, log
from stilltrue.index.files import decoded
from stilltrue.model import FILE_KINDS, Finding, Workspace

UNSHALLOW = "run `git fetch --unshallow`, or check out with `fetch-depth: 0`"


def base_of(workspace: Workspace, revision: str) -> str | None:
    """Returns the commit at which HEAD left the revision's history, or None if everything is new.

    Git and CI services give zeros as the earlier revision of a new branch. That stands for the default branch.
    """
    root, repository = workspace.path, layout.of(workspace.path)
    if repository is None or workspace.head is None:
        raise Failure(f"--since needs commits, and {root} has none")
    if len(revision) in (40, 64) and not revision.strip("0"):
        standing = branches.standing(repository)
        return log.merge_base(root, standing.tips[-1], workspace.head) if standing.tips else None
    commit = log.resolve(root, [revision]).get(revision)
    if (base := commit and log.merge_base(root, commit.id, workspace.head)) is None:
        hint = f"this clone is shallow, so {UNSHALLOW}" if repository.shallow() else "fetch it first"
        raise Failure(f"{revision} is not a commit that shares history with HEAD; {hint}")
    return base


def commit_of(workspace: Workspace, revision: str) -> str:
    if (commit := log.resolve(workspace.path, [revision]).get(revision)) is None:
        raise Failure(f"{revision} is not a commit of {workspace.path}")
    return commit.id


def broken_since(workspace: Workspace, findings: Sequence[Finding], base: str) -> list[Finding]:
    """Returns the findings that a commit after `base` caused, or whose reference was written after it."""
    root, head = workspace.path, workspace.head or base
    own = {commit.id for commit in log.commits(root, f"{base}..{head}")}
    changes = {change.path: change for change in log.between(root, base, head)}
    before = content.blobs(root, (f"{base}:{finding.file}" for finding in findings if finding.file[0] != "/"))

    def is_new(finding: Finding) -> bool:
        if finding.kind in FILE_KINDS:
            return finding.broken_by.id in own if finding.broken_by else finding.file[0] != "/"
        if finding.broken_by is None and finding.status != "unknown" and finding.kind != "reading":
            return True  # not committed yet
        if any(commit and commit.id in own for commit in (finding.broken_by, finding.misled_commit)):
            return True
        old = before.get(f"{base}:{finding.file}")
        if old is None:  # a new file, which may hold old memories; or one that git does not have
            return finding.file in changes and (finding.source is None or finding.source.id in own)
        return not has(decoded(old) or "", finding.text)

    return list(filter(is_new, findings))


def has(text: str, words: str) -> bool:
    """Returns True if the text has these whole words.

    Words that begin with punctuation, like `/orders`, may follow a letter.
    """
    return re.search(rf"(?a)(?:(?<!\w)|(?!\w)){re.escape(words)}(?:(?<!\w)|(?!\w))", text) is not None
