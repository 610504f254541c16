"""`verify`, `dismiss`, `disable` and `enable`."""

import contextlib
import sys
from collections.abc import Iterator

import click

from stilltrue import ledger as ledgers
from stilltrue.check import run
from stilltrue.cli import checking, console, options
from stilltrue.edits import writer
from stilltrue.errors import Failure
from stilltrue.ledger import Ledger
from stilltrue.mending import baselines, marks, verify
from stilltrue.model import BASELINE, Memory
from stilltrue.system import clock, pathnames
from stilltrue.text.terminal import count, safe_lines
from stilltrue.workspaces import locate

_id_argument = click.argument("name", metavar="ID")


@contextlib.contextmanager
def _current(name: str, style: str) -> Iterator[tuple[Ledger, Memory]]:
    """Yields the memory as it stands now. Afterwards its workspace is checked again, and its new state is printed."""
    settings = checking.settings()
    with ledgers.opened() as ledger:
        memory = checking.memory(ledger, name)
        run.check(ledger, memory.workspace, settings)
        memory = marks.current(ledger, memory.workspace, memory.id)
        if memory.gone_at is not None:
            raise Failure(f"{memory.id} is no longer in {memory.file}")
        yield ledger, memory
        run.check(ledger, memory.workspace, settings)
        ledger.notices.publish_count()
        memory = marks.current(ledger, memory.workspace, memory.id)
    if style == "json":
        console.emit(id=memory.id, state=memory.state, verified_at=clock.iso(memory.verified_at))
    else:
        console.say(f"{memory.id} ({memory.file}:{memory.line}) is {memory.state}.")


@click.command("verify", epilog=options.example("stilltrue verify 3fa41c --run"))
@_id_argument
@click.option("--run", "with_checks", is_flag=True, help="First run the memory's commands, after confirmation.")
@options.yes_option
@options.format_option
def verify_command(name: str, with_checks: bool, yes: bool, style: str) -> None:
    """Record that you have confirmed a memory."""
    with _current(name, style) as (ledger, memory):
        if memory.state == "stale":
            finding = next(
                f for f in ledger.checks.findings(marks.workspace_of(ledger, memory)) if f.memory == memory.id
            )
            raise Failure(
                f"{memory.id} is stale ({finding.message}); run `stilltrue fix`, or `stilltrue dismiss {finding.id}`"
            )
        if with_checks:
            _run_checks(ledger, memory, yes)
        marks.confirm(ledger, memory, clock.now())
        if style == "text":
            console.say("Recorded that you confirmed it.")


@click.command(
    "dismiss",
    epilog=options.example(
        "stilltrue dismiss 9583f53753", "stilltrue dismiss --team 9583f5", "stilltrue dismiss --all"
    ),
)
@click.argument("name", metavar="[ID | PATH]", required=False)
@click.option("--all", "everything", is_flag=True, help="Postpone all current findings of this workspace, or of PATH.")
@click.option("--team", is_flag=True, help="Write the false alarm into the baseline, for every clone.")
@options.format_option
def dismiss_command(name: str | None, everything: bool, team: bool, style: str) -> None:
    """Mark a finding as a false alarm, or postpone all findings.

    A memory's ID dismisses all its current findings. With --all, memories stay stale but raise no alarm.
    """
    if everything and team:
        raise click.UsageError("--team takes one false alarm; `stilltrue baseline` shares a backlog")
    if everything:
        _dismiss_backlog(name, style)
        return
    if name is None:
        raise click.UsageError("name an ID, or pass --all")
    with _current(name, style) as (ledger, memory):
        own = [
            finding
            for finding in ledger.checks.findings(marks.workspace_of(ledger, memory))
            if finding.memory == memory.id
        ]
        findings = [finding for finding in own if finding.id.startswith(name.lower())] or own
        if not findings:
            raise Failure(f"{memory.id} has no finding to dismiss")
        if team:
            with writer.locked():
                changes = baselines.with_false_alarms(ledger, marks.workspace_of(ledger, memory), findings)
                writer.apply("dismiss --team", changes)
        for finding in () if team else findings:
            marks.dismiss(ledger, finding, clock.now())
        if style == "text":
            then = f"Commit {BASELINE} to share that." if team else f"`stilltrue enable {memory.id}` reverts that."
            console.say(f"Dismissed {count(len(findings), 'finding')}. {then}")


@click.command("disable", epilog=options.example("stilltrue disable 3fa41c"))
@_id_argument
@options.format_option
def disable_command(name: str, style: str) -> None:
    """Stop checking and recalling a memory. Its file is not touched."""
    with _current(name, style) as (ledger, memory):
        marks.disable(ledger, memory, clock.now())


@click.command("enable", epilog=options.example("stilltrue enable 3fa41c"))
@_id_argument
@options.format_option
def enable_command(name: str, style: str) -> None:
    """Enable a memory, and restore its dismissed findings."""
    with _current(name, style) as (ledger, memory):
        marks.enable(ledger, memory, clock.now())


def _dismiss_backlog(path: str | None, style: str) -> None:
    """Postpones all current findings. Outside a workspace and with no path, it covers every workspace."""
    settings, dismissed = checking.settings(), list[str]()
    with ledgers.opened() as ledger:
        is_one = path is not None or locate.around(".")
        scopes = [checking.scope_of(path or ".", ledger, settings)] if is_one else checking.everywhere(ledger, settings)
        rows, failures = checking.check_each(ledger, scopes, settings)
        for row in rows:
            new = (one for one in ledger.checks.findings(row) if one.severity != "note" and not one.is_known)
            findings = [one for one in new if not is_one or scopes[0].holds(one.file)]
            marks.defer(ledger, row, findings, clock.now())
            dismissed += (finding.id for finding in findings)
            run.check(ledger, row.path, settings)
        ledger.notices.publish_count()
    console.warn(failures)
    where = pathnames.short(rows[0].path) if is_one and rows[0].path else count(len(rows) - (not is_one), "workspace")
    sentence = (
        f"Postponed {count(len(dismissed), 'finding')} in {where}. The memories stay stale until you fix them, "
        "and `stilltrue enable ID` reports one again."
    )
    console.report(style, sentence, dismissed=dismissed)
    sys.exit(2 if failures else 0)


def _run_checks(ledger: Ledger, memory: Memory, yes: bool) -> None:
    scripts = verify.scripts(ledger, marks.workspace_of(ledger, memory), memory)
    commands = [command for script in scripts for command in script]
    if not commands:
        raise Failure(f"{memory.id} names no command to run; leave out --run to confirm it as it is")
    for command in commands:
        click.echo("  $ " + safe_lines(command).replace("\n", "\n    "), err=True)
    if not console.confirm(f"Run {count(len(commands), 'command')} in {memory.workspace or '.'}?", yes):
        raise Failure("nothing was run, and the memory was not confirmed")
    for script in scripts:
        if failed := verify.run(script, memory.workspace):
            console.warn([f"`{failed.command}` exited with {failed.status}, so the memory was not confirmed"])
            sys.exit(1)
