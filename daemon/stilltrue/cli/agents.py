"""`agents`, `agent-hook` and `mcp`."""

import sys
from collections.abc import Callable, Sequence

import click

from stilltrue.cli import console, options
from stilltrue.errors import Failure
from stilltrue.install import agents, registrations
from stilltrue.profiles.known import HOOKS
from stilltrue.system import pathnames
from stilltrue.workspaces import locate

_name_argument = click.argument("name", required=False, type=click.Choice(list(HOOKS), case_sensitive=False))


@click.group("agents", epilog=options.example("stilltrue agents install"))
def agents_command() -> None:
    """Connect stilltrue to your coding agents."""


@agents_command.command("install", epilog=options.example("stilltrue agents install claude"))
@_name_argument
@options.format_option
def install(name: str | None, style: str) -> None:
    """Add the hooks and the MCP server to one agent, or to all installed agents."""
    if not (names := [name] if name else registrations.present()):
        raise Failure(f"no agent's folder was found; name one of {', '.join(HOOKS)}")
    _each(names, agents.install, ("already installed", "installed"), style)


@agents_command.command("uninstall", epilog=options.example("stilltrue agents uninstall"))
@_name_argument
@options.format_option
def uninstall(name: str | None, style: str) -> None:
    """Remove the hooks and the MCP server."""
    _each([name] if name else list(HOOKS), agents.uninstall, ("not installed", "removed"), style)


@click.command(
    "agent-hook",
    epilog=options.example("""echo '{"hook_event_name": "SessionStart", "cwd": "."}' | stilltrue agent-hook"""),
)
@click.option("--agent", metavar="NAME", help="The agent that is calling.")
@click.option("--packaged", is_flag=True, help="Do nothing if `agents install` has added the hooks too.")
@click.option("--start-at-prompt", "is_late", is_flag=True, help="Delay the text for the start until the first prompt.")
@click.option("--only", metavar="NAME", help="Do nothing unless this agent sent the event.")
def agent_hook_command(agent: str | None, packaged: bool, is_late: bool, only: str | None) -> None:
    """Answer one hook event, given as JSON on standard input."""
    from stilltrue.agents.hook import serve

    serve(["--agent", agent or "", "--only", only or "", *["--packaged"] * packaged, *["--start-at-prompt"] * is_late])


@click.command("mcp", epilog=options.example("claude mcp add stilltrue -- stilltrue mcp"))
@click.option("--packaged", type=click.Choice(list(HOOKS)), help="Offer no tools if this agent has the server already.")
@click.option(
    "--read", "root", metavar="PATH", help="Offer only the read-only tools of `audit --with`, for this folder."
)
def mcp_command(packaged: str | None, root: str | None) -> None:
    """Serve recall, checks, fixes and audits over MCP."""
    from stilltrue.agents import mcp_server, reading_server

    is_double = bool(packaged and registrations.has_server(packaged))
    (reading_server.build(locate.require(root)) if root else mcp_server.build(is_double)).run("stdio")


def _each(names: Sequence[str], act: Callable[[str], bool], outcomes: tuple[str, str], style: str) -> None:
    rows, failures = [], []
    for name in names:
        try:
            rows.append({"name": name, "result": outcomes[act(name)], "settings": HOOKS[name].file()})
        except Failure as error:
            failures.append(str(error))
    console.warn([*failures, *(registrations.problems() if "codex" in names else ())])
    if style == "json":
        console.emit(agents=rows)
    else:
        console.table([(row["name"], row["result"], pathnames.short(row["settings"])) for row in rows])
    sys.exit(2 if failures else 0)
