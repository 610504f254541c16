"""The command group and the one error boundary."""

import contextlib
import importlib
import sys
from typing import NoReturn

import click

from stilltrue import __version__, homes
from stilltrue.errors import Damaged, Expected, cause
from stilltrue.service import log_lines
from stilltrue.text.terminal import safe

# Each section of the help, with its commands.
_SECTIONS = {
    "Check": "check list show context",
    "Correct": "fix audit stamp undo verify dismiss baseline disable enable",
    "Run": "setup uninstall status daemon service hooks workspaces inbox completion",
    "Review": "review promote forget init stats",
    "Agents": "recall feedback remember memory learn agents agent-hook mcp",
}
# The commands that are not in a module of their own name.
_SHARED = {
    "memories": "list show",
    "marks": "verify dismiss disable enable",
    "setup": "uninstall",
    "service": "daemon",
    "recall": "feedback",
    "user_memory": "remember memory",
    "agents": "agent-hook mcp",
}
_MODULES = {name: name for names in _SECTIONS.values() for name in names.split()}
_MODULES |= {name: module for module, names in _SHARED.items() for name in names.split()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        members = vars(importlib.import_module(f"stilltrue.cli.{_MODULES[cmd_name]}"))
        command: click.Command = members[f"{cmd_name.replace('-', '_')}_command"]
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in _SECTIONS.items():
            commands = ((name, self.get_command(ctx, name)) for name in names.split())
            with formatter.section(title):
                formatter.write_dl([(name, command.get_short_help_str(70)) for name, command in commands if command])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]}, epilog="Example: stilltrue check")
@click.version_option(__version__, prog_name="stilltrue")
def stilltrue() -> None:
    """Keeps coding agents' notes about a repository true."""


def run(arguments: list[str]) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(AttributeError):
            stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        try:
            stilltrue.main(arguments, "stilltrue")
        except Damaged as error:
            click.echo(f"stilltrue: {safe(str(error))}; starting a new one", err=True)
            stilltrue.main(arguments, "stilltrue")
    except (Expected, OSError) as error:
        click.echo(f"stilltrue: {safe(cause(error))}", err=True)
    except Exception as error:
        click.echo(f"stilltrue: unexpected {safe(cause(error))}{_log_traceback()}", err=True)
    sys.exit(2)


def _log_traceback() -> str:
    import traceback

    try:
        log_lines.log_line("command failed", exception=traceback.format_exc())
    except OSError:
        return ""
    return f"; the details are in {homes.log_file()}"
