"""`status`."""

import click

from stilltrue import config, homes
from stilltrue import ledger as ledgers
from stilltrue.cli import console, options
from stilltrue.cli.diagnosis import Diagnosis, diagnose
from stilltrue.system import clock, pathnames
from stilltrue.text.terminal import count


@click.command("status", epilog=options.example("stilltrue status"))
@options.format_option
def status_command(style: str) -> None:
    """Say what is running, and name each problem with its remedy."""
    with ledgers.opened() as ledger:
        found = diagnose(ledger, config.load(), clock.now())
    if style == "text":
        console.table(_rows(found))
        console.say("\n" + ("\n".join(f"problem: {problem}" for problem in found.problems) or "No problems."))
        return
    console.emit(
        daemon={"running": found.is_running, "pid": found.pid},
        service={"manager": found.manager.name, "installed": found.manager.is_installed()},
        workspaces=found.workspaces,
        worktrees=found.worktrees,
        hooks=found.hooks,
        watches=found.watches,
        pending=found.pending,
        notices=found.notices,
        jobs=[
            {"name": j.name, "last_run": clock.iso(j.last_run), "next_run": clock.iso(j.next_run)} for j in found.jobs
        ],
        problems=list(map(str, found.problems)),
    )


def _rows(found: Diagnosis) -> list[tuple[str, str]]:
    manager, watches = found.manager, found.watches
    limit = f" (the system allows {watches['limit']:,} watches)" if watches["limit"] else ""
    watched = f": {watches['watched']} watched, {watches['swept']} swept{limit}" if found.is_running else ""
    linked = f", with {count(found.worktrees, 'worktree')}" if found.worktrees else ""
    return [
        ("daemon", f"running (pid {found.pid}), {found.pending} pending" if found.is_running else "not running"),
        ("service", f"{manager.name}, {pathnames.short(manager.path)}" if manager.is_installed() else "not installed"),
        ("workspaces", f"{found.workspaces - found.worktrees}{linked}{watched}"),
        ("hooks", f"in {count(found.hooks, 'repository')}"),
        ("inbox", count(found.notices, "open notice")),
        *(
            (j.name, f"last {clock.iso(j.last_run) or 'never'}, next {clock.iso(j.next_run) or 'never'}")
            for j in found.jobs
        ),
        ("log", pathnames.short(homes.log_file())),
    ]
