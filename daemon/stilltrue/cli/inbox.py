"""`inbox`."""

import os

import click

from stilltrue import homes
from stilltrue import ledger as ledgers
from stilltrue.check import run
from stilltrue.cli import checking, console, options
from stilltrue.errors import Failure
from stilltrue.git import layout
from stilltrue.ledger import Ledger
from stilltrue.lessons import waiting
from stilltrue.notices import channels
from stilltrue.notices.announce import announce
from stilltrue.service import presence
from stilltrue.system import clock
from stilltrue.workspaces import stranded, worktrees


@click.command("inbox", epilog=options.example("stilltrue inbox", "stilltrue inbox accept 5d01e2aa"))
@click.argument("action", required=False, type=click.Choice(["accept", "reject"]))
@click.argument("name", metavar="[ID]", required=False)
@click.option("--count", "only_count", is_flag=True, help="Print only the number, fast enough for a shell prompt.")
@options.format_option
def inbox_command(action: str | None, name: str | None, only_count: bool, style: str) -> None:
    """Show the open notices, or close one.

    Accepting an entry that waits for confirmation writes it to its log.
    Accepting an offer to forget lessons erases them.
    """
    with ledgers.opened() as ledger:
        if action:
            closed = _close(ledger, action, name)
            console.report(style, f"{action.capitalize()}ed {closed}.", closed=closed)
            return
        if ledger.captures.take_upgrade_mark():
            from stilltrue.review import unwanted

            unwanted.offer(ledger, clock.now())
        waiting.expire(ledger, clock.now())
        if presence.report() is None:
            _refresh(ledger)
        notices = ledger.notices.open()
        ledger.notices.publish_count()
    if style == "json":
        console.emit(notices=list(map(channels.as_json, notices)))
    elif only_count:
        console.say(str(len(notices)))
    else:
        for notice in notices:
            console.say(f"{notice.id}  {clock.iso(notice.created_at)}", dim=True)
            console.say(notice.text.replace("\n", "\n  ") + "\n")
        if not notices:
            console.say("The inbox is empty.")


def _refresh(ledger: Ledger) -> None:
    """Checks the workspaces with open notices when no daemon is running, so that resolved notices close."""
    settings = checking.settings()
    if os.path.isdir(homes.data("captures")):
        from stilltrue.lessons import recording

        recording.drain(ledger, settings)
    worktrees.forget_removed(ledger)
    stranded.announce(ledger, clock.now())
    for root in ledger.notices.with_errors():
        try:
            if not (root and (repository := layout.of(root)) and repository.operation()):
                announce(ledger, run.check(ledger, root, settings), clock.now())
        except Failure as error:
            console.warn([f"{error}; its notices are from the last successful check"])


def _close(ledger: Ledger, action: str, name: str | None) -> str:
    found = [notice for notice in ledger.notices.open() if name and notice.id.startswith(name)]
    if len(found) != 1:
        raise Failure(f"`inbox {action}` needs the id of one open notice; `stilltrue inbox` shows them")
    if action == "accept" and found[0].kind == "capture":
        from stilltrue.lessons import recording

        recording.accept(ledger, found[0], clock.now())
    if action == "accept" and found[0].kind in ("secret", "echo"):
        from stilltrue.review import forgetting

        memories = (memory for name in found[0].payload.split() for memory in ledger.memories.like(name)[:1])
        planned = forgetting.plan(ledger, [memory for memory in memories if not memory.gone_at])
        console.warn(forgetting.apply(ledger, planned, checking.settings(), clock.now()))
    ledger.notices.close(found[0].id)
    ledger.notices.publish_count()
    return found[0].id
