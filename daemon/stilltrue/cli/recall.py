"""`recall` and `feedback`."""

import click

from stilltrue import ledger as ledgers
from stilltrue.cli import checking, console, options
from stilltrue.mending import marks
from stilltrue.recall import freshness, hits, lookup
from stilltrue.system import clock
from stilltrue.workspaces import locate


@click.command("recall", epilog=options.example('stilltrue recall "add a keyboard shortcut" --explain'))
@click.argument("task", nargs=-1, required=True)
@click.option("--explain", is_flag=True, help="Show why each memory was or was not chosen.")
@click.option("--budget", type=click.IntRange(1), metavar="CHARS", help="The maximum size of the output.")
@options.format_option
def recall_command(task: tuple[str, ...], explain: bool, budget: int | None, style: str) -> None:
    """Print the memories that match a task, except stale ones."""
    settings, root = checking.settings(), locate.around(".")
    with ledgers.opened(optional=True) as ledger:
        if root and (row := freshness.checked(ledger, root, settings)):
            console.warn(row.unchecked)
        result = lookup.for_task(
            ledger, root, " ".join(task), settings._replace(recall_budget=budget or settings.recall_budget)
        )
    if style == "json":
        console.emit(**result.as_json(explain))
        return
    for pick in result.recalled:
        console.say(hits.heading(pick), bold=True)
        console.say(f"Picked because {pick.reason}.\n{pick.text}\n" if explain else f"{pick.text}\n")
    for pick in result.withheld:
        console.say(hits.withholding(pick))
    for pick in result.passed_over if explain else ():
        console.say(f"Not picked [{pick.memory.id}] {pick.memory.file}:{pick.memory.line}: {pick.reason}")
    if not result.recalled and not result.withheld:
        console.say("No memory matches that task.")


@click.command("feedback", epilog=options.example("stilltrue feedback 3fa41c wrong"))
@click.argument("name", metavar="ID")
@click.argument("verdict", type=click.Choice(["helped", "wrong"]))
@options.format_option
def feedback_command(name: str, verdict: str, style: str) -> None:
    """Rate a recalled memory. Three `wrong` ratings in a row disable it."""
    with ledgers.opened() as ledger:
        freshness.checked(ledger, checking.memory(ledger, name).workspace, checking.settings())
        memory = marks.find(ledger, name)
        disabled = marks.feedback(ledger, memory, verdict == "helped", clock.now())
    if style == "json":
        console.emit(id=memory.id, state="disabled" if disabled else memory.state)
    else:
        console.say(f"{memory.id} is disabled until it is edited or enabled." if disabled else "Noted.")
