"""`list` and `show`."""

from itertools import groupby
from typing import Any

import click

from stilltrue import clock, places
from stilltrue import ledger as ledgers
from stilltrue.check import drift, marks, run
from stilltrue.cli import common, diagnostics
from stilltrue.errors import Failure
from stilltrue.model import STATES, Finding, Memory
from stilltrue.terminal import count, gist


@click.command("list", epilog=common.example("stilltrue list --state stale", "stilltrue list --all --format json"))
@common.path_argument
@click.option("--all", "everywhere", is_flag=True, help="Every workspace, and the user-level files.")
@click.option("--state", type=click.Choice(STATES), help="Only memories in this state.")
@common.format_option
def list_command(path: str, everywhere: bool, state: str | None, style: str) -> None:
    """List memories with their state and provenance."""
    settings = common.settings()
    with ledgers.opened(optional=True) as ledger:
        scopes = common.everywhere(ledger, settings) if everywhere else [common.scope_of(path, ledger, settings)]
        workspaces, failures = common.check_each(ledger, scopes, settings)
        memories = [
            memory
            for workspace in workspaces
            for memory in ledger.memories.of(workspace, gone_too=state == "archived")
            if state in (None, memory.state) and (everywhere or scopes[0].holds(memory.file))
        ]
    common.warn([*failures, *(problem for workspace in workspaces for problem in workspace.problems)])
    if style == "json":
        common.emit(memories=list(map(as_json, memories)))
        return
    for (root, file), group in groupby(memories, key=lambda memory: (memory.workspace, memory.file)):
        common.say(places.short(f"{root}/{file}" if everywhere and file[0] != "/" else file), bold=True)
        common.table([("", "ID", "LINE", "STATE", "SOURCE", "VERIFIED", "MEMORY"), *map(_row, group)])
    common.say(f"{count(len(memories), 'memory')}.")


@click.command("show", epilog=common.example("stilltrue show 3fa41c"))
@click.argument("name", metavar="ID")
@common.format_option
def show_command(name: str, style: str) -> None:
    """Show one memory with its provenance, findings and history."""
    with ledgers.opened() as ledger:
        memory, notes = marks.find(ledger, name), []
        try:
            workspace = run.check(ledger, memory.workspace, common.settings())
            memory = marks.find(ledger, memory.id)
            notes = drift.findings(workspace, [memory])
        except Failure as error:
            common.warn([f"{error}; this is how it last stood"])
        findings = [f for f in ledger.checks.findings(marks.home_of(ledger, memory)) if f.memory == memory.id] + notes
        events = ledger.memories.history(memory)
    if style == "json":
        history = [{"at": clock.iso(e.at), "event": e.what, "detail": e.detail, "commit": e.commit} for e in events]
        common.emit(memory=as_json(memory), findings=list(map(Finding.as_json, findings)), history=history)
        return
    source = memory.source
    facts = {
        "id": memory.id,
        "where": f"{places.short(memory.file)}:{memory.line}"
        + f" in {places.short(memory.workspace)}" * bool(memory.workspace),
        "state": memory.state + " (no longer in its file)" * (memory.gone_at is not None),
        "source": source
        and (
            f"{source.id} {clock.day(source.time) if source.time else ''} {gist(source.subject, 50)} "
            f"({memory.source_kind})"
        ),
        "verified": f"{clock.iso(memory.verified_at)} {(memory.verified_commit or '')[:7]}"
        if memory.verified_at
        else "never",
        "confirmed": clock.iso(memory.confirmed_at),
        "paths": ", ".join(memory.paths),
        **{key: ", ".join(values) for key, values in memory.conditions.items()},
    }
    common.say(memory.text + "\n")
    common.table([(label, value) for label, value in facts.items() if value])
    for finding in findings:
        click.echo("\n" + diagnostics.render(finding, None), nl=False)
    common.say("\nHistory", bold=True)
    common.table([("", str(clock.iso(e.at)), e.what, (e.commit or "")[:7], e.detail) for e in events])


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
    }


def _row(memory: Memory) -> tuple[str, ...]:
    source = memory.source.id[:7] if memory.source else "-"
    verified = str(clock.day(memory.verified_at)) if memory.verified_at else "-"
    paths = f"  [{gist(', '.join(memory.paths), 50)}]" if memory.paths else ""
    conditions = [value for key, values in memory.conditions.items() if key != "exclude" for value in values]
    paths += f"  when {gist(', '.join(conditions), 40)}" if conditions else ""
    return "", memory.id, str(memory.line), memory.state, source, verified, gist(memory.text, 60) + paths
