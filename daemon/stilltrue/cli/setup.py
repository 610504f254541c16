"""`setup` and `uninstall`."""

import contextlib
import os
import shutil
import sys
from collections.abc import Iterable, Sequence

import click

from stilltrue import config, homes
from stilltrue import ledger as ledgers
from stilltrue.check import run
from stilltrue.cli import checking, console, options
from stilltrue.cli import hooks as hooks_output
from stilltrue.cli.status import show_trials
from stilltrue.errors import Expected, Failure
from stilltrue.git import layout
from stilltrue.install import agents, hooks, registrations, services
from stilltrue.ledger import Ledger
from stilltrue.notices import trial
from stilltrue.notices.announce import announce
from stilltrue.profiles.known import HOOKS
from stilltrue.review import unwanted
from stilltrue.service import discovery, presence
from stilltrue.system import clock, pathnames
from stilltrue.text.terminal import count
from stilltrue.workspaces import stranded, worktrees


@click.command("setup", epilog=options.example("stilltrue setup", "stilltrue setup --yes --no-hooks"))
@options.yes_option
@click.option("--no-hooks", is_flag=True, help="Do not install git hooks.")
@click.option("--no-service", is_flag=True, help="Do not install the service.")
def setup_command(yes: bool, no_hooks: bool, no_service: bool) -> None:
    """Find your workspaces, then install the service and the git hooks."""
    settings, manager = checking.settings(), services.manager()
    with ledgers.opened() as ledger:
        roots = _survey(ledger, settings)
    repositories = [] if no_hooks else [root for root in roots if layout.is_root(root)]
    with_service = not no_service and manager.is_available()
    plan = []
    if with_service:
        plan.append(f"write {pathnames.short(manager.path)}, and start the daemon now and at every login")
    if not no_hooks:
        where = f"{count(len(repositories), 'repository')} and to those found later"
        plan.append(f"add four git hooks to {where}; existing hooks keep running")
    if plan:
        console.say(
            "\nSetup will:\n"
            + "\n".join(f"  - {step}" for step in plan)
            + "\nNo tracked file is changed. To revert all of this, run `stilltrue uninstall`."
        )
        if not console.confirm("Go ahead?", yes):
            console.say("Nothing was changed.")
            return
    if not no_hooks:
        hooks.write_shared_script()
        statuses = [hooks.install(root) for root in _progress(repositories, "Installing hooks")]
        hooks.set_automatic()
        hooks_output.prepare(statuses)
        hooks_output.show([found for found in statuses if found.state != "installed"])
        console.say(f"Installed the hooks in {count(sum(row.state == 'installed' for row in statuses), 'repository')}.")
    if with_service:
        manager.install()
        console.say("Installed and started the service. To check on the daemon, run `stilltrue status`.")
    elif not no_service:
        console.say(
            f"No service manager is available ({manager.name} is missing, as in a container or WSL).\nRun "
            "`stilltrue daemon` in the foreground instead."
        )
    if names := registrations.present():
        console.say(f"To let {', '.join(names)} recall and capture memory too, run `stilltrue agents install`.")
    show_trials(list(trial.send(settings, clock.now())))


@click.command("uninstall", epilog=options.example("stilltrue uninstall", "stilltrue uninstall --purge"))
@click.option("--purge", is_flag=True, help="Also delete the ledger, backups, reports, settings and captured lessons.")
@options.yes_option
def uninstall_command(purge: bool, yes: bool) -> None:
    """Remove the service and all hooks, and restore earlier hooks."""
    folders = (homes.data(), homes.state(), os.path.dirname(homes.settings_file()))
    if purge and not console.confirm(
        f"Delete {', '.join(map(pathnames.short, folders))}, with any notes kept there?", yes
    ):
        console.say("Nothing was changed.")
        return
    had_service = (service := services.manager()).is_installed()
    service.uninstall()
    failures = _remove_hooks()
    hooks.remove_shared()
    for name in HOOKS:
        try:
            agents.uninstall(name)
        except Failure as error:
            failures.append(str(error))
    console.warn(failures)
    if running := presence.report():
        console.warn(
            [f"a daemon that was started by hand is still running (pid {running.get('pid')}); stop it yourself"]
        )
    for folder in folders if purge else ():
        shutil.rmtree(folder, ignore_errors=True)
    console.say(
        ("Removed the service and the hooks. " if had_service else "No service was installed. Removed the hooks. ")
        + ("Its data is deleted." if purge else f"The ledger is kept in {pathnames.short(homes.data())}.")
    )
    sys.exit(2 if failures else 0)


def _remove_hooks() -> list[str]:
    """Takes the hooks out of every repository that can be reached. Returns why it could not, for each that has them."""
    recorded, settings = hooks.recorded(), config.load()
    roots, accounted = set(recorded), set[str]()
    try:
        with ledgers.opened() as ledger:
            roots.update(discovery.scan(ledger, settings).found)  # one that was moved or copied has its hooks with it
            roots.update(known := {row.path for row in ledger.workspaces.all()})
            accounted = set(recorded) - known  # a worktree that was removed, or the old path of one that moved
    except Expected as error:
        console.warn([str(error)])
        roots.update(discovery.search(settings).found)
    remedy = "if it was moved, run `stilltrue hooks uninstall` where it is now; its hooks do nothing meanwhile"
    gone = (root for root in recorded if not os.path.isdir(root) and root not in accounted)
    console.warn(
        f"the hooks of {pathnames.short(root)} were not removed, because it is gone; {remedy}" for root in gone
    )
    statuses = (hooks.uninstall(root) for root in sorted(roots) if layout.is_root(root))
    failed = (
        row for row in statuses if row.state == "failed" and (recorded.get(row.root) == "" or _has_hooks(row.root))
    )
    return [f"{row.root}: {row.detail}" for row in failed]


def _has_hooks(root: str) -> bool:
    with contextlib.suppress(Failure):
        return bool((repository := layout.of(root)) and hooks.are_in(repository, ["post-commit"]))
    return False


def _survey(ledger: Ledger, settings: config.Settings) -> list[str]:
    roots = [scope.root for scope in checking.everywhere(ledger, settings)]
    for root in _progress(roots, "Checking"):
        try:
            announce(ledger, run.check(ledger, root, settings), clock.now())
        except Failure as error:
            console.warn([f"{root}: {error}"])
    stranded.announce(ledger, clock.now())
    unwanted.offer(ledger, clock.now())
    rows = worktrees.folded([row for root in roots if (row := ledger.workspaces.get(root))])
    roots = [row.path for row in rows]
    counts = {root: states for root, states in ledger.memories.counts().items() if root in roots}
    stale = sorted(((states["stale"], root) for root, states in counts.items() if "stale" in states), reverse=True)
    memories = sum(number for states in counts.values() for state, number in states.items() if state != "archived")
    console.say(
        f"Found {count(len(roots) - 1, 'workspace')} with {count(memories, 'memory')}; "
        f"{sum(n for n, _ in stale)} stale already."
    )
    console.table([("", f"{number} stale", pathnames.short(root) or "user level") for number, root in stale[:10]])
    if len(roots) == 1:
        console.say(
            "If your code is not in a folder such as ~/code, set [discovery] roots in "
            f"{pathnames.short(homes.settings_file())}."
        )
    return [root for root in roots if root]


def _progress(items: Sequence[str], label: str) -> Iterable[str]:
    from rich.console import Console
    from rich.progress import track

    return track(items, label, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
