"""`forget`."""

import click

from stilltrue import clock, marks, places
from stilltrue import ledger as ledgers
from stilltrue.cli import checking, console, options
from stilltrue.review import forgetting, jobs
from stilltrue.terminal import count


@click.command("forget", epilog=options.example("stilltrue forget LRN-20260508-001"))
@click.argument("names", metavar="ID...", nargs=-1, required=True)
@click.option("--yes", "-y", is_flag=True, expose_value=False, help="It never asks; this is accepted all the same.")
@options.format_option
def forget_command(names: tuple[str, ...], style: str) -> None:
    """Erase captured lessons from the logs, the ledger and the backups, for good."""
    settings = checking.settings()
    with ledgers.opened() as ledger:
        console.warn(jobs.verify_all(ledger, settings, clock.now())[1])
        memories = [marks.find(ledger, name) for name in names]
        done = forgetting.forget(ledger, memories, settings)
    console.warn(f"git's history of {places.short(path)} may still hold it" for path in done.committed)
    console.warn(done.problems)
    sentence = (
        f"Erased {count(len(memories), 'lesson')} from {count(len(done.files), 'file')}, the ledger and the backups."
    )
    console.report(style, sentence, forgotten=[memory.id for memory in memories], files=done.files)
