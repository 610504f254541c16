"""Turns a workspace's history into workflow files that are ready to be written."""

import contextlib
import itertools
import os
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stilltrue.edits import writer
from stilltrue.edits.journal import FileChange
from stilltrue.errors import Failure, Unreadable
from stilltrue.git import content, layout, log
from stilltrue.index.disk import read_within
from stilltrue.index.files import decoded
from stilltrue.index.readers.tasks import table
from stilltrue.language import tasks
from stilltrue.ledger import Ledger
from stilltrue.mending import marks
from stilltrue.model import Memory, Workspace
from stilltrue.notes import workflows
from stilltrue.notes.locations import WORKFLOWS
from stilltrue.workflows import learning

_COMMITS = 2000
_TEST_COMMANDS = (
    ("package", "package.json", "npm test"),
    ("make", "Makefile", "make test"),
    ("just", "justfile", "just test"),
)


class Proposal(NamedTuple):
    draft: learning.WorkflowDraft
    name: str  # of its file
    text: str
    change: FileChange
    replaces: Memory | None  # the workflow that it is merged into, if that was disabled


def proposals(ledger: Ledger, workspace: Workspace, revision: str | None, limit: int) -> Iterator[Proposal]:
    """Yields one for the revision, or else one for each kind of change that recurs and has no workflow yet."""
    root, head, started = workspace.path, workspace.head, time.monotonic()
    if head is None:
        raise Failure(f"learning reads git history, and {root} has no commits")
    present, known = content.tree(root, head), ledger.memories.of(workspace, role="workflow")
    history = learning.summarise(log.recent(root, head, limit=_COMMITS), present)
    if revision:
        drafts = [learning.single(_of_revision(root, revision, present), history)]
    else:
        drafts = [d for d in learning.recurring(history, limit + len(known)) if not _covering(known, d)][:limit]
    ledger.usage.add(learning_seconds=time.monotonic() - started)
    for draft in drafts:
        old = _covering(known, draft)
        file = writer.OpenFile(f"{root}/{(name := old.file if old else _free_name(root, draft.name))}", root)
        if old:
            steps, sources = map(learning.step, draft.places), [commit.id for commit in draft.sources]
            text = workflows.merged(file.splice.text.plain(), draft.cues, steps, sources)
        else:
            text = learning.render(draft, present, _test_commands(root), head)
        yield Proposal(draft, name, text, file.replaced_by(text), old if old and old.disabled_by else None)


def accept(ledger: Ledger, proposal: Proposal, now: float) -> None:
    writer.apply("learn", [proposal.change])
    if proposal.replaces:
        marks.enable(ledger, proposal.replaces, now)


def _of_revision(root: str, revision: str, present: dict[str, content.TreeEntry]) -> list[learning.CommitSummary]:
    names = [name or "HEAD" for name in revision.split("..", 1)]
    commits = log.resolve(root, names)
    if unknown := [name for name in names if name not in commits]:
        raise Failure(f"{unknown[0]} is not a commit of this repository")
    span = "..".join(commits[name].id for name in names) if len(names) == 2 else _brought_by(root, commits[names[0]].id)
    own = [edit for edit in learning.summarise(log.recent(root, span, limit=50), present) if edit.places]
    if not own:
        raise Failure(f"{revision} changes no file that is still here, or more than {learning.MAX_FILES}")
    return own


def _brought_by(root: str, commit: str) -> str:
    """Returns the range that has the commit alone, or for a merge the commits of its branch."""
    from stilltrue.git import refs

    repository = layout.of(root)
    assert repository
    with contextlib.suppress(Unreadable), refs.opened(repository) as opened:  # git then reads it as one commit
        if len(parents := opened.parents(commit)) > 1:
            return f"{parents[0]}..{commit}"
    return f"{commit}^!"


def _covering(known: Sequence[Memory], draft: learning.WorkflowDraft) -> Memory | None:
    def covers(memory: Memory) -> bool:
        cued = any(
            tasks.mentions(text, cue)
            for cue in memory.conditions.get("cues", ())
            for text in (draft.title, *draft.cues)
        )
        return cued or len(set(memory.paths) & set(draft.places)) * 2 > len({*memory.paths, *draft.places})

    return next(filter(covers, known), None)


def _free_name(root: str, stem: str) -> str:
    stems = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    names = (f"{WORKFLOWS}/{stem}.md" for stem in stems)
    return next(name for name in names if not os.path.lexists(f"{root}/{name}"))


def _test_commands(root: str) -> list[str]:
    return [
        command
        for tool, name, command in _TEST_COMMANDS
        if "test" in table.parse(tool, decoded(read_within(root, name))).names
    ]
