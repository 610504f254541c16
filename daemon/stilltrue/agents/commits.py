"""Tells an agent what its commit broke when the git hook did not, for example because it is not installed."""

import contextlib
import os
import re
import shlex

from stilltrue.agents.event import HookEvent
from stilltrue.errors import Failure
from stilltrue.git import layout
from stilltrue.git.layout import Layout
from stilltrue.recall import blocks
from stilltrue.system import pathnames, program_files, spelling
from stilltrue.system.digests import digest_of
from stilltrue.text.terminal import count, gist, safe

_FOLDER = re.compile(r"""(?:(?:^|[;&|(]\s*)cd|\bgit -C)\s+("[^"]+"|'[^']+'|[^\s;&|)]+)""")
_SHOWN = 8
_COMMITS = re.compile(r"\bgit\b[^;&|]*\bcommit\b")


def note_heads(event: HookEvent) -> None:
    """Records, before a command runs, where HEAD is in the repositories that it may commit in."""
    marks = event.ledger.usage.marks(event.session)
    for repository in _repositories(event):
        if (head := repository.head() or "") != marks.get(_mark(repository)):
            _note(event, repository, head)


def report(event: HookEvent, output: str) -> str:
    """Returns what the commits of the command that has just run broke, unless its output says so."""
    marks, texts = event.ledger.usage.marks(event.session), list[str]()
    for repository in _repositories(event):
        head = repository.head() or ""
        before = marks.get(_mark(repository), f"{head}^" if _COMMITS.search(event.command) else head)
        if before != head:
            _note(event, repository, head)
        if before and head and before != head and not _only_switched(repository, before):
            from stilltrue.notices import commit_report

            try:
                untold = commit_report.untold(
                    commit_report.of(event.ledger, repository.root, event.settings, before), output
                )
                texts += filter(None, [commit_report.text(untold, repository.root, "commit").rstrip()])
                texts += filter(None, [_lost_evidence(event, repository, before)])
            except Failure as error:
                texts += [f"stilltrue: this commit was not checked: {error}"] * ("was not checked" not in output)
    return blocks.block("stilltrue_commit", "\n\n".join(texts)) if texts else ""


def _lost_evidence(event: HookEvent, repository: Layout, before: str) -> str:
    """Asks the session that changed a reading's evidence to check the memory again. No other session is asked."""
    row = event.ledger.workspaces.get(repository.root)
    due = event.ledger.memories.without_evidence(row) if row else []
    if not due or repository.last_action() in ("pull", "merge", "rebase"):
        return ""
    from stilltrue.git import log

    new, lines = {commit.id for commit in log.commits(repository.root, f"{before}..HEAD")}, []
    for memory, read in ((one, one.read) for one in due if one.read and not one.disabled_by):
        loss = next((one for one in read.losses if one.commit and one.commit.id in new), None)
        if loss and event.ledger.usage.mark(event.session, f"due {memory.id} {digest_of(loss.message)}", event.now):
            place = f"{pathnames.short(memory.file)}:{memory.line}"
            lines.append(safe(f'- [{memory.id}] {place} "{gist(memory.text, 200)}": {loss.message}'))
    lead = f"stilltrue: this commit changed the evidence of {count(len(lines), 'memory')}."
    advice = (
        "Correct each that is false now. Then give it new evidence with the `record_readings` tool; `stilltrue audit` "
        "shows another way."
    )
    more = [f"and {len(lines) - _SHOWN} more"] * (len(lines) > _SHOWN)
    return "\n".join([lead, *lines[:_SHOWN], *more, advice]) if lines else ""


def _repositories(event: HookEvent) -> list[Layout]:
    given = event.message.get("tool_input")
    named = [str(given.get(key) or "") for key in ("dir_path", "workdir")] if isinstance(given, dict) else []
    with contextlib.suppress(ValueError):
        named += [shlex.split(word)[0] for word in _FOLDER.findall(event.command[:2000])[:4]]
    folders = (os.path.join(event.text("cwd"), os.path.expanduser(name)) for name in named if name)
    roots = {event.root, *(layout.find_root(spelling.real(path)) for path in folders if os.path.isdir(path))}
    wanted = (root for root in roots if root and event.settings.hooks_report and not event.settings.excludes(root))
    with contextlib.suppress(Failure):
        return [found for root in sorted(wanted) if (found := layout.of(root)) and not found.operation()]
    return []


def _only_switched(repository: Layout, before: str) -> bool:
    lines = program_files.read(f"{repository.git_dir}/logs/HEAD").rstrip("\n").split("\n")[-50:]
    start = max((at for at, line in enumerate(lines) if line.startswith(before)), default=0)
    return all(line.partition("\t")[2].startswith(("checkout:", "reset:")) for line in lines[start:])


def _mark(repository: Layout) -> str:
    return f"head {repository.root}"


def _note(event: HookEvent, repository: Layout, head: str) -> None:
    with contextlib.suppress(Failure), event.ledger.transaction():  # a busy ledger must not cost the agent its answer
        event.ledger.usage.unmark(event.session, _mark(repository))
        event.ledger.usage.mark(event.session, _mark(repository), event.now, head)
