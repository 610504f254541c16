"""`recall`, `feedback`, `remember` and `memory`."""

import os
import shlex

import click

from stilltrue import clock, textfile
from stilltrue import ledger as ledgers
from stilltrue.check import marks, workspace
from stilltrue.cli import common
from stilltrue.errors import Failure, Unreadable
from stilltrue.formats import user_memory
from stilltrue.recall import blocks, freshness, lookup, remembering


@click.command("recall", epilog=common.example('stilltrue recall "add a keyboard shortcut" --explain'))
@click.argument("task", nargs=-1, required=True)
@click.option("--explain", is_flag=True, help="Say why each memory was or was not picked.")
@click.option("--budget", type=click.IntRange(1), metavar="CHARS", help="The most text to hand over.")
@common.format_option
def recall_command(task: tuple[str, ...], explain: bool, budget: int | None, style: str) -> None:
    """Print what is known about a task, and is still true."""
    settings, root = common.settings(), workspace.around(".")
    with ledgers.opened(optional=True) as ledger:
        if root and (row := freshness.checked(ledger, root, settings)):
            common.warn([*row.problems, *filter(None, [row.failure])])
        result = lookup.for_task(
            ledger, root, " ".join(task), settings._replace(recall_budget=budget or settings.recall_budget)
        )
    if style == "json":
        common.emit(**result.as_json(explain))
        return
    for pick in result.recalled:
        common.say(blocks.heading(pick), bold=True)
        common.say(f"Picked because {pick.reason}.\n" * explain + pick.text + "\n")
    for pick in result.withheld:
        common.say(blocks.withholding(pick))
    for pick in result.passed_over if explain else ():
        common.say(f"Not picked [{pick.memory.id}] {pick.memory.file}:{pick.memory.line}: {pick.reason}")
    if not result.recalled and not result.withheld:
        common.say("Nothing is known about that.")


@click.command("feedback", epilog=common.example("stilltrue feedback 3fa41c wrong"))
@click.argument("name", metavar="ID")
@click.argument("verdict", type=click.Choice(["helped", "wrong"]))
@common.format_option
def feedback_command(name: str, verdict: str, style: str) -> None:
    """Say whether a recalled memory helped. Three corrections in a row disable it."""
    with ledgers.opened() as ledger:
        freshness.checked(ledger, marks.find(ledger, name).workspace, common.settings())
        memory = marks.find(ledger, name)
        disabled = marks.feedback(ledger, memory, verdict == "helped", clock.now())
    if style == "json":
        common.emit(id=memory.id, state="disabled" if disabled else memory.state)
    else:
        common.say(f"{memory.id} is disabled until it is edited or enabled." if disabled else "Noted.")


@click.command("remember", epilog=common.example("stilltrue remember prefer pytest over unittest"))
@click.argument("note", nargs=-1, required=True)
@common.format_option
def remember_command(note: tuple[str, ...], style: str) -> None:
    """Add a note to the memory that follows you across projects."""
    path = remembering.remember(" ".join(note), common.settings(), clock.now())
    common.emit(path=path) if style == "json" else common.say(f"Remembered in {path}")


@click.command("memory", epilog=common.example("stilltrue memory", 'eval "$(stilltrue memory edit)"'))
@click.argument("action", default="show", type=click.Choice(["show", "path", "clear", "edit", "help"]))
@common.format_option
@click.pass_context
def memory_command(context: click.Context, action: str, style: str) -> None:
    """Show, locate, clear or edit your user memory.

    `show` prints its path and content, `path` the path alone, `clear` empties it, and `edit` prints the command that
    opens it.
    """
    if action == "help":
        click.echo(context.get_help())
        return
    settings = common.settings()
    memory = user_memory.locate(settings)
    if action == "clear":
        remembering.clear(settings)
    try:
        text = textfile.read(memory.path) if os.path.lexists(memory.path) and action == "show" else ""
    except Unreadable as error:
        raise Failure(f"{memory.path}: {error}") from None
    editor = f"{os.environ.get('VISUAL') or os.environ.get('EDITOR') or 'vi'} {shlex.quote(memory.path)}"
    if style == "json":
        common.emit(
            path=memory.path,
            enabled=memory.enabled,
            **{"show": {"content": text}, "edit": {"command": editor}}.get(action, {}),
        )
    else:
        shown = f"{memory.path}\n\n{text.rstrip() or '(empty)'}"
        common.say(
            {
                "show": shown,
                "path": memory.path,
                "edit": editor,
                "clear": f"Cleared {memory.path}. `stilltrue undo` takes it back.",
            }[action]
        )
