"""`remember` and `memory`."""

import os
import shlex

import click

from stilltrue.cli import checking, console, options
from stilltrue.cli.editor import command as editor_command
from stilltrue.errors import Failure, Unreadable
from stilltrue.lessons import remembering
from stilltrue.notes import user_memory
from stilltrue.system import clock
from stilltrue.text import textfile
from stilltrue.workspaces import locate


@click.command("remember", epilog=options.example("stilltrue remember prefer pytest over unittest"))
@click.argument("note", nargs=-1, required=True)
@options.format_option
def remember_command(note: tuple[str, ...], style: str) -> None:
    """Add a note to your user memory, which applies to all projects."""
    done = remembering.remember(" ".join(note), locate.around("."), checking.settings(), clock.now())
    console.warn(done.remarks)
    console.report(style, f"Remembered in {done.path}", **done._asdict())


@click.command("memory", epilog=options.example("stilltrue memory", 'eval "$(stilltrue memory edit)"'))
@click.argument("action", default="show", type=click.Choice(["show", "path", "clear", "edit", "help"]))
@options.format_option
@click.pass_context
def memory_command(context: click.Context, action: str, style: str) -> None:
    """Show, locate, clear or edit your user memory.

    `show` prints its path and content, `path` the path alone, `clear` empties it, and `edit` prints the command that
    opens it.
    """
    if action == "help":
        click.echo(context.get_help())
        return
    settings = checking.settings()
    memory = user_memory.locate(settings)
    if action == "clear":
        remembering.clear(settings)
    try:
        text = textfile.read(memory.path) if os.path.lexists(memory.path) and action == "show" else ""
    except Unreadable as error:
        raise Failure(f"{memory.path}: {error}") from None
    editor = f"{editor_command()} {shlex.quote(memory.path)}"
    if style == "json":
        console.emit(
            path=memory.path,
            enabled=memory.enabled,
            **{"show": {"content": text}, "edit": {"command": editor}}.get(action, {}),
        )
    else:
        shown = f"{memory.path}\n\n{text.rstrip() or '(empty)'}"
        console.say(
            {
                "show": shown,
                "path": memory.path,
                "edit": editor,
                "clear": f"Cleared {memory.path}. To revert it, run `stilltrue undo`.",
            }[action]
        )
