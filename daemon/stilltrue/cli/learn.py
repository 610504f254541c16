"""`learn`."""

import itertools
import os
import time
from collections.abc import Sequence

import click

from stilltrue import clock, marks
from stilltrue import ledger as ledgers
from stilltrue.cli import checking, console, options
from stilltrue.edits import writer
from stilltrue.edits.diff import unified
from stilltrue.errors import Failure
from stilltrue.formats.locations import WORKFLOWS
from stilltrue.git import content, log
from stilltrue.language import tasks
from stilltrue.model import Memory
from stilltrue.recall import learning
from stilltrue.references import manifests
from stilltrue.references.disk import read_within
from stilltrue.terminal import count

_COMMITS = 2000
_TEST_COMMANDS = (
    ("package", "package.json", "npm test"),
    ("make", "Makefile", "make test"),
    ("just", "justfile", "just test"),
)


@click.command("learn", epilog=options.example("stilltrue learn", "stilltrue learn --from HEAD"))
@options.path_argument
@click.option(
    "--from", "revision", metavar="REV", help="Draft one from this commit, or from a range such as main..HEAD."
)
@click.option("--limit", default=10, type=click.IntRange(1), show_default=True, help="The most drafts to offer.")
@options.yes_option
@options.format_option
def learn_command(path: str, revision: str | None, limit: int, yes: bool, style: str) -> None:
    """Draft workflows from the kinds of change that recur in history."""
    settings, started = checking.settings(), time.monotonic()
    with ledgers.opened() as ledger:
        scope = checking.scope_of(path, ledger, settings)
        workspace = checking.checked(ledger, scope, settings)
        root, head = workspace.path, workspace.head
        if head is None:
            raise Failure(f"learning reads git history, and {root} has no commits")
        present, known = content.tree(root, head), ledger.memories.of(workspace, role="workflow")
        if revision:
            drafts = [_from_revision(root, revision, present)]
        else:
            drafts = learning.recurring(
                learning.summarise(log.recent(root, head, limit=_COMMITS), present), limit + len(known)
            )
            drafts = [draft for draft in drafts if not _covering(known, draft)][:limit]
        ledger.usage.add(learning_seconds=time.monotonic() - started)
        rows, asking = [], style == "text"
        for draft in drafts:
            old = _covering([memory for memory in known if memory.state == "disabled"], draft)
            if old:
                draft = draft._replace(
                    title=old.text.partition("\n")[0].lstrip("# "),
                    cues=list(dict.fromkeys([*old.conditions["cues"], *draft.cues])),
                )
            name = old.file if old else _free_name(root, draft.name)
            text = learning.render(draft, present, _test_commands(root), head, old.conditions["exclude"] if old else ())
            change = writer.OpenFile(f"{root}/{name}", root).replaced_by(text)
            if style == "text":
                console.show_diff(unified([change], root))
            answer = "y" if yes else console.ask(f"Write {name}?", "ynq") if asking else None
            asking = asking and answer in ("y", "n")
            if answer == "y":
                writer.apply("learn", [change])
                if old:
                    marks.enable(ledger, old, clock.now())
            rows.append(
                {
                    "file": name,
                    "cues": draft.cues,
                    "files": draft.places,
                    "commits": [c.id for c in draft.sources],
                    "text": text,
                    "written": answer == "y",
                }
            )
        checking.checked(ledger, scope, settings)
    if style == "json":
        console.emit(drafts=rows)
    elif rows:
        console.say(f"Wrote {sum(bool(row['written']) for row in rows)} of {count(len(rows), 'draft')}.")
    else:
        console.say(
            f"No new kind of change recurs {learning.MIN_COMMITS} times in this history. `stilltrue learn --from "
            "HEAD` drafts one from a single commit."
        )


def _from_revision(root: str, revision: str, present: dict[str, content.TreeEntry]) -> learning.WorkflowDraft:
    names = [name or "HEAD" for name in revision.split("..", 1)]
    commits = log.resolve(root, names)
    if unknown := [name for name in names if name not in commits]:
        raise Failure(f"{unknown[0]} is not a commit of this repository")
    span = "..".join(commits[name].id for name in names) if len(names) == 2 else f"{commits[names[0]].id}^!"
    own = [edit for edit in learning.summarise(log.recent(root, span, limit=50), present) if edit.places]
    if not own:
        raise Failure(
            f"{revision} is a merge, or changes no file that is still here, or more than {learning.MAX_FILES}"
        )
    return learning.single(own)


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
        if "test" in manifests.parse_bytes(tool, read_within(root, name) or b"").names
    ]
