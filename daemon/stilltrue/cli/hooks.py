"""`hooks`."""

import contextlib
import sys
from collections.abc import Callable, Sequence

import click

from stilltrue import config
from stilltrue import ledger as ledgers
from stilltrue.check import run
from stilltrue.cli import checking, console, options
from stilltrue.errors import Failure
from stilltrue.git import layout
from stilltrue.install import hooks
from stilltrue.system import pathnames
from stilltrue.workspaces import locate, worktrees


@click.group("hooks", epilog=options.example("stilltrue hooks install --all"))
def hooks_command() -> None:
    """Manage the git hooks, which print findings in a commit's output."""


def show(statuses: Sequence[hooks.HookStatus]) -> None:
    words = {
        "missing": "not installed",
        "manual": "needs a manual step",
        "failed": "failed",
        "installed": "installed",
    }
    for found in statuses:
        parts = (pathnames.short(found.root), words[found.state], found.detail)
        console.say(": ".join(filter(None, parts)))


def prepare(statuses: Sequence[hooks.HookStatus]) -> None:
    """Checks each workspace that got the hooks, so that its watch list exists before the first commit."""
    with ledgers.opened() as ledger:
        for root in (row.root for row in statuses if row.state != "failed"):
            with contextlib.suppress(Failure):  # `status` names it
                run.check(ledger, root, config.load(), found_by="hook")


def _define(name: str, act: Callable[[str], hooks.HookStatus], summary: str) -> None:
    @hooks_command.command(
        name, help=summary, epilog=options.example(f"stilltrue hooks {name}", f"stilltrue hooks {name} --all")
    )
    @options.path_argument
    @click.option("--all", "everywhere", is_flag=True, help="Apply to every workspace.")
    @options.format_option
    def command(path: str, everywhere: bool, style: str) -> None:
        with ledgers.opened() as ledger:
            if everywhere:
                scopes = checking.everywhere(ledger, checking.settings())
                rows = [row for scope in scopes if (row := ledger.workspaces.get(scope.root)) and row.path]
                roots = [row.path for row in worktrees.folded(rows) if layout.is_root(row.path)]
            else:
                roots = [locate.require(path)]
                if name == "install":
                    locate.register(ledger, roots[0], "hook")
        statuses = [act(root) for root in roots]
        if name == "install":
            prepare(statuses)
        if style == "json":
            console.emit(hooks=[{"workspace": row.root, "state": row.state, "detail": row.detail} for row in statuses])
        else:
            show(statuses)
        sys.exit(2 if name != "status" and any(row.state == "failed" for row in statuses) else 0)


_define("install", hooks.install, "Install the hooks. Existing hooks keep running.")
_define("uninstall", hooks.uninstall, "Remove the hooks, and restore earlier ones.")
_define("status", hooks.status, "Show whether the hooks are installed, or which lines to add.")
