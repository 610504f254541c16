"""`completion`."""

import click
from click.shell_completion import get_completion_class

from stilltrue.cli import options


@click.command(
    "completion", epilog=options.example("stilltrue completion fish > ~/.config/fish/completions/stilltrue.fish")
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion_command(context: click.Context, shell: str) -> None:
    """Print the script that gives your shell tab completion."""
    if writer := get_completion_class(shell):
        click.echo(writer(context.find_root().command, {}, "stilltrue", "_STILLTRUE_COMPLETE").source())
