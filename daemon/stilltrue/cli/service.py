"""`daemon` and `service`."""

import contextlib
import os
import select
import signal
import sys

import click

from stilltrue.cli import console, options
from stilltrue.errors import Failure, cause
from stilltrue.install import hooks, services
from stilltrue.ledger import TooNew
from stilltrue.service import presence, version
from stilltrue.system import pathnames
from stilltrue.workspaces import locate


@click.command("daemon", epilog=options.example("stilltrue daemon", "stilltrue daemon ~/elsewhere/project"))
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
def daemon_command(paths: tuple[str, ...]) -> None:
    """Run the daemon in the foreground. Each PATH adds a workspace."""
    roots = [locate.require(path) for path in paths]
    # Signals arrive as bytes in a pipe, so that one which comes during start-up is not lost.
    reader, waker = os.pipe()
    os.set_blocking(waker, False)
    signal.set_wakeup_fd(waker)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    program, reasons = version.Program(), list[str | TooNew]()

    def is_outdated(error: Exception | None) -> bool:
        if not reasons and (reason := "upgraded" if program.is_replaced() else isinstance(error, TooNew) and error):
            reasons.append(reason)
            os.write(waker, b"\0")
        return bool(reasons)

    with presence.sole_instance():
        from stilltrue.service import heap, logs
        from stilltrue.service.daemon import Daemon

        logs.start()
        heap.prepare()
        os.chdir("/")
        with Daemon(roots, _say, hooks.install_if_automatic, is_outdated=is_outdated).running():
            presence.tell_service_manager("READY=1")
            is_told_to_stop = os.read(reader, 1) != b"\0"
            if is_told_to_stop:
                presence.tell_service_manager("STOPPING=1")
    if is_told_to_stop:
        _say("Stopped.")
    elif isinstance(reasons[0], TooNew):
        console.warn([f"the daemon has stopped: {reasons[0]}"])
    else:
        _start_again(program, roots, reader)
    # A review may still be under way. It is safe to cut short, and will be run again.
    os._exit(0 if is_told_to_stop else 2)


def _start_again(program: version.Program, roots: list[str], signals: int) -> None:
    """Replaces this process with the upgraded program once it is installed. Returns only on failure."""
    _say("stilltrue was upgraded; starting again.")
    while not program.is_settled():
        if select.select([signals], [], [], 1)[0] and os.read(signals, 1) != b"\0":
            os._exit(0)
    try:
        os.execv(program.command[0], [*program.command, "daemon", *roots])
    except OSError as error:
        console.warn([f"the daemon has stopped, since {program.command[0]} cannot be started: {cause(error)}"])


def _say(text: str) -> None:
    with contextlib.suppress(OSError):  # the terminal may be gone
        console.say(text)
        sys.stdout.flush()


@click.group("service", epilog=options.example("stilltrue service install"))
def service_command() -> None:
    """Manage the systemd or launchd service."""


@service_command.command("install", epilog=options.example("stilltrue service install"))
def install() -> None:
    """Install the service, and start it now and at every login."""
    manager = services.manager()
    manager.install()
    console.say(f"Installed and started {pathnames.short(manager.path)}.")


@service_command.command("uninstall", epilog=options.example("stilltrue service uninstall"))
def uninstall() -> None:
    """Stop the service and remove it."""
    manager = services.manager()
    installed = manager.is_installed()
    manager.uninstall()
    console.say(f"Removed {pathnames.short(manager.path)}." if installed else "The service is not installed.")


@service_command.command("start", epilog=options.example("stilltrue service start"))
def start() -> None:
    """Start the service, or restart it."""
    _installed().start()
    console.say("Started.")


@service_command.command("stop", epilog=options.example("stilltrue service stop"))
def stop() -> None:
    """Stop the service until the next login."""
    _installed().stop()
    console.say("Stopped.")


@service_command.command("print", epilog=options.example("stilltrue service print launchd"))
@click.argument("kind", required=False, type=click.Choice(["systemd", "launchd"]))
def print_definition(kind: str | None) -> None:
    """Print the unit or property list that would be installed."""
    click.echo(services.manager(kind).definition(), nl=False)


def _installed() -> services.ServiceManager:
    manager = services.manager()
    manager.require()
    if not manager.is_installed():
        raise Failure("the service is not installed; run `stilltrue service install`")
    return manager
