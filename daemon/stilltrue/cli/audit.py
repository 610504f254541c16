"""`audit`."""

import shlex
import signal
import sys

import click

from stilltrue import config
from stilltrue import ledger as ledgers
from stilltrue.audit import answers, checkout, export, order, unattended
from stilltrue.audit.checkout import Checkout
from stilltrue.cli import checking, console, options
from stilltrue.cli.checking import Scope
from stilltrue.edits import team_files, writer
from stilltrue.errors import Failure, Unreadable
from stilltrue.ledger import Ledger
from stilltrue.model import TEAM_READINGS
from stilltrue.system import clock
from stilltrue.text import textfile
from stilltrue.text.terminal import count

_EXAMPLES = ("stilltrue audit", "stilltrue audit --record answers.jsonl", "stilltrue audit --with claude")


@click.command("audit", epilog=options.example(*_EXAMPLES, "stilltrue audit --export"))
@options.path_argument
@click.option(
    "--budget",
    type=click.IntRange(min=1),
    default=order.BUDGET,
    metavar="CHARS",
    help="The maximum size of the work order.",
)
@click.option("--record", "source", metavar="FILE", help="Check and store these answers; - is standard input.")
@click.option("--reader", metavar="NAME", default="", help="The name to store with the answers of --record.")
@click.option("--with", "agent", type=click.Choice(config.AUDITORS), help="Run the audit unattended with this agent.")
@click.option(
    "--minutes", type=click.FloatRange(0, min_open=True), metavar="N", help="Stop --with after this many minutes."
)
@click.option("--memories", type=click.IntRange(min=1), metavar="N", help="Stop --with after this many memories.")
@click.option("--export", "exports", is_flag=True, help=f"Write the readings to {TEAM_READINGS}, for the team.")
@options.format_option
def audit_command(
    path: str,
    budget: int,
    source: str | None,
    reader: str,
    agent: str | None,
    minutes: float | None,
    memories: int | None,
    exports: bool,
    style: str,
) -> None:
    """Have an agent read each memory once, and watch its evidence."""
    if (source is not None) + bool(agent) + exports > 1:
        raise Failure("--record, --with and --export are separate steps; give one at a time")
    if (minutes or memories) and not agent:
        raise Failure("--minutes and --memories can only be used with --with")
    if exports:
        writer.recover()
    settings, text = checking.settings(), _read(source) if source is not None else ""
    with ledgers.opened(optional=not (source or agent)) as ledger:
        scope = checking.scope_of(path, ledger, settings)
        if scope.file:
            checking.checked(ledger, scope, settings)  # which refuses any other file than a memory file
        if agent:
            limits = unattended.Limits(minutes or settings.audit_minutes, memories or settings.audit_memories, budget)
            sys.exit(_unattended(ledger, scope, settings, agent, limits, style))
        with checkout.opened(ledger, scope.root, settings) as opened:
            console.warn(problems := ledger.checks.problems(opened.workspace, scope.holds))
            if source is not None:
                sys.exit(_record(opened, scope, text, reader, style))
            if exports:
                _export(opened, style)
                return
            made = order.make(opened, order.due(opened, scope.holds), budget)
            command = "stilltrue audit" + f" {shlex.quote(path)}" * (path != ".")
            afterwards = f"Pipe the answers to `{command} --record -`, and run `{command}` again until none is left."
            console.report(style, made.text(afterwards), **made.as_json(), problems=list(map(str, problems)))
            sys.exit(2 if any(problem.is_refusal for problem in problems) else 0)


def _read(source: str) -> str:
    with click.open_file(source, "rb") as stream:
        try:
            return textfile.decode(stream.read()).plain()
        except Unreadable as error:
            raise Failure(f"the answers cannot be read, because {error}") from None


def _record(opened: Checkout, scope: Scope, text: str, reader: str, style: str) -> int:
    if not text.strip():
        raise Failure("there are no answers; `stilltrue audit` shows their form")
    outcome = answers.record(opened, answers.parsed(text), reader, clock.now())
    with checkout.opened(opened.ledger, scope.root, opened.settings) as after:
        left = len(order.due(after, scope.holds))
    console.warn(map(str, outcome.refused))
    console.report(style, f"{outcome} {left:,} left.", **outcome.as_json(), left=left)
    return 2 if outcome.refused else 0


def _export(opened: Checkout, style: str) -> None:
    readings, is_changed = export.write(opened, clock.now())
    sentence = f"Wrote {count(readings, 'reading')} to {TEAM_READINGS}. Commit it with {team_files.ATTRIBUTES}."
    if not is_changed:
        sentence = f"{TEAM_READINGS} is up to date." if readings else "No memory in a tracked file has been read yet."
    console.report(style, sentence, file=TEAM_READINGS, readings=readings, applied=is_changed)


def _unattended(
    ledger: Ledger, scope: Scope, settings: config.Settings, agent: str, limits: unattended.Limits, style: str
) -> int:
    def progress(run: unattended.Run) -> None:
        done = count(len(run.outcome.recorded), "reading")
        click.echo(f"{agent} is reading up to memory {len(run.asked):,}; {done} so far, {run.left:,} left", err=True)

    for stop in (signal.SIGTERM, signal.SIGHUP):  # so that the agent is ended too
        signal.signal(stop, signal.default_int_handler)
    run = unattended.Auditor(ledger, scope.root, settings, scope.holds).run(agent, limits, progress)
    console.warn([*map(str, run.outcome.refused), *filter(None, [run.failure])])
    has_false = any(reading.verdict == "false" for reading in run.outcome.recorded)
    console.report(style, f"{run}{' To review the false ones, run `stilltrue fix`.' * has_false}", **run.as_json())
    return 2 if run.failure else 0
