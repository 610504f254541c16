"""`list` and `show`."""

from itertools import groupby
from typing import Any

import click

from stilltrue import ledger as ledgers
from stilltrue.check import run
from stilltrue.cli import checking, console, options
from stilltrue.errors import Failure
from stilltrue.mending import marks
from stilltrue.model import STATES, Finding, Memory, Workspace
from stilltrue.notices import excerpts
from stilltrue.notices.causes import Cause
from stilltrue.readings import rows
from stilltrue.recall import dating
from stilltrue.system import clock, pathnames
from stilltrue.text.terminal import count, gist
from stilltrue.workspaces import worktrees


@click.command("list", epilog=options.example("stilltrue list --state stale", "stilltrue list --all --format json"))
@options.path_argument
@click.option("--all", "everywhere", is_flag=True, help="Include every workspace and the user-level files.")
@click.option("--state", type=click.Choice(STATES), help="List only memories in this state.")
@options.format_option
def list_command(path: str, everywhere: bool, state: str | None, style: str) -> None:
    """List memories with their state and provenance."""
    settings = checking.settings()
    with ledgers.opened(optional=True) as ledger:
        scopes = checking.everywhere(ledger, settings) if everywhere else [checking.scope_of(path, ledger, settings)]
        workspaces, failures = checking.check_each(ledger, scopes, settings)
        memories = [
            memory
            for workspace in workspaces
            for memory in ledger.memories.of(workspace, gone_too=state == "archived")
            if state in (None, memory.state) and (everywhere or scopes[0].holds(memory.file))
        ]
    memories = _folded(memories, workspaces)
    console.warn([*failures, *worktrees.problems(workspaces)])
    if style == "json":
        console.emit(memories=list(map(as_json, memories)))
        return
    for (root, file), group in groupby(memories, key=lambda memory: (memory.workspace, memory.file)):
        console.say(pathnames.short(f"{root}/{file}" if everywhere and file[0] != "/" else file), bold=True)
        console.table([("", "ID", "LINE", "STATE", "SOURCE", "VERIFIED", "MEMORY"), *map(_row, group)])
    console.say(f"{count(len(memories), 'memory')}.")


@click.command("show", epilog=options.example("stilltrue show 3fa41c"))
@click.argument("name", metavar="ID")
@options.format_option
def show_command(name: str, style: str) -> None:
    """Show one memory with its provenance, findings and history."""
    with ledgers.opened() as ledger:
        memory, passed_over = checking.memory(ledger, name), []
        try:
            workspace = run.check(ledger, memory.workspace, checking.settings())
            memory = marks.current(ledger, memory.workspace, memory.id)
            if memory.gone_at is None:
                from stilltrue.check import silences

                passed_over = silences.of(ledger, workspace, memory, checking.settings())
        except Failure as error:
            console.warn([f"{error}; this is its last known state"])
        findings = [f for f in ledger.checks.findings(marks.workspace_of(ledger, memory)) if f.memory == memory.id]
        events = ledger.memories.history(memory)
    evidence = memory.read.evidence if memory.read else ()
    if style == "json":
        checked = [{"text": a.text, "kind": a.kind, "file": a.path, "word": a.word or None} for a in memory.anchors]
        history = [{"at": clock.iso(e.at), "event": e.what, "detail": e.detail, "commit": e.commit} for e in events]
        console.emit(
            memory=as_json(memory),
            findings=list(map(Finding.as_json, findings)),
            history=history,
            checked=checked,
            not_checked=[{"text": one.text, "kind": one.kind, "reason": one.reason} for one in passed_over],
            evidence=[rows.as_json(one) for one in evidence],
        )
        return
    console.say(memory.text + "\n")
    console.table([(label, value) for label, value in _facts(memory).items() if value])
    if memory.anchors:
        console.say("\nChecked", bold=True)
        console.table([("", a.text, a.kind, f"{a.word} in {a.path}" if a.word else a.path) for a in memory.anchors])
    if evidence:
        console.say("\nEvidence", bold=True)
        console.table([("", one.sort, one.path or ".", gist(one.text or ", ".join(one.names))) for one in evidence])
    if passed_over:
        console.say("\nNot checked", bold=True)
        console.table([("", one.text, one.kind, one.meaning) for one in passed_over])
    for finding in findings:
        click.echo("\n" + excerpts.render(Cause(finding.message, [finding]), None), nl=False)
    console.say("\nHistory", bold=True)
    console.table([("", str(clock.iso(e.at)), e.what, (e.commit or "")[:7], e.detail) for e in events])


def _folded(memories: list[Memory], workspaces: list[Workspace]) -> list[Memory]:
    """Omits a worktree's memories that are identical in another checkout of its repository, preferring the main one."""
    repositories = {row.path: row.repository for row in workspaces}
    first: dict[tuple[str, ...], Memory] = {}
    for memory in memories:
        first.setdefault((repositories[memory.workspace], memory.id, memory.words, memory.state), memory)
    return list(first.values())


def as_json(memory: Memory) -> dict[str, Any]:
    return {
        "id": memory.id,
        "workspace": memory.workspace or None,
        "file": memory.file,
        "line": memory.line,
        "end_line": memory.end_line,
        "text": memory.text,
        "state": memory.state,
        "source_commit": memory.source and memory.source.id,
        "paths": memory.paths,
        "verified_at": clock.iso(memory.verified_at),
        "verified_commit": memory.verified_commit,
        "confirmed_at": clock.iso(memory.confirmed_at),
        "conditions": memory.conditions,
        **dating.as_json(memory),
    }


def _facts(memory: Memory) -> dict[str, str | None]:
    place = f"{pathnames.short(memory.file)}:{memory.line}"
    source = verified = None
    if commit := memory.source:
        day = clock.day(commit.time) if commit.time else ""
        source = f"{commit.id} {day} {gist(commit.subject, 50)} ({memory.source_kind})"
    if memory.verified_at:
        verified = f"{clock.iso(memory.verified_at)} {(memory.verified_commit or '')[:7]}"
    return {
        "id": memory.id,
        "where": f"{place} in {pathnames.short(memory.workspace)}" if memory.workspace else place,
        "state": memory.state if memory.gone_at is None else f"{memory.state} (no longer in its file)",
        "source": source,
        "verified": verified or "never",
        "confirmed": clock.iso(memory.confirmed_at),
        "audit": dating.words(memory) or "not read yet" * bool(memory.due),
        "paths": ", ".join(memory.paths),
        **{key: ", ".join(values) for key, values in memory.conditions.items()},
    }


def _row(memory: Memory) -> tuple[str, ...]:
    source = memory.source.id[:7] if memory.source else "-"
    verified = str(clock.day(memory.verified_at)) if memory.verified_at else "-"
    paths = f"  [{gist(', '.join(memory.paths), 50)}]" if memory.paths else ""
    conditions = [value for key, values in memory.conditions.items() if key != "exclude" for value in values]
    paths += f"  when {gist(', '.join(conditions), 40)}" if conditions else ""
    paths += f"  ({gist(read, 70)})" if (read := dating.words(memory)) else ""
    return "", memory.id, str(memory.line), memory.state, source, verified, gist(memory.text, 60) + paths
