"""`workspaces adopt`."""

import os
import sys

import click

from stilltrue import homes
from stilltrue import ledger as ledgers
from stilltrue.cli import checking, console, options
from stilltrue.edits import writer
from stilltrue.edits.diff import unified
from stilltrue.errors import Failure
from stilltrue.mending import adoption
from stilltrue.mending.adoption import Adoption
from stilltrue.profiles import claude
from stilltrue.service import discovery
from stilltrue.system import clock, pathnames
from stilltrue.text.terminal import count, safe_lines
from stilltrue.workspaces import locate, stranded
from stilltrue.workspaces.stranded import Stranded


@click.command("adopt", epilog=options.example("stilltrue workspaces adopt", "stilltrue workspaces adopt . --from OLD"))
@click.argument("path", required=False, type=click.Path(readable=False))
@click.option("--from", "source", metavar="FOLDER", help="Adopt this memory folder, if its owner was not detected.")
@options.diff_option
@options.yes_option
@options.format_option
def adopt(path: str | None, source: str | None, preview: bool, yes: bool, style: str) -> None:
    """Move stranded auto-memory to where its agent will load it."""
    if not preview:
        writer.recover()
    with ledgers.opened() as ledger:
        if here := locate.require(path or ".") if path or source else locate.around("."):
            here = locate.register(ledger, here, "command").repository
        discovery.scan(ledger, checking.settings())
        found = [_named(source, here or "")] if source else stranded.find(ledger)
        owners = dict.fromkeys(one.owner for one in found if one.owner and (not path or one.owner == here))
        plans, failures = [], []
        for owner in owners:
            try:
                plans.append(adoption.plan(owner, [one for one in found if one.owner == owner]))
            except Failure as error:
                failures.append(f"{pathnames.short(owner)}: {error}")
        console.warn(failures)
        for plan in plans if style == "text" or not (yes or preview) else ():
            _show(plan, err=style == "json")
        files = count(sum(len(plan.removed) for plan in plans), "file")
        if applied := bool(plans) and not preview and console.confirm(f"Move {files}?", yes):
            adoption.apply(plans)
        stranded.announce(ledger, clock.now())
    if style == "json":
        rows = [{"folder": one.folder, "workspace": one.owner} for one in found]
        console.emit(applied=applied, stranded=rows, diff=unified(change for plan in plans for change in plan.written))
    elif applied or not (plans or failures):
        console.say(f"Moved {files}. To revert it, run `stilltrue undo`." if applied else "There is nothing to adopt.")
    remedy = "to adopt it, run `stilltrue workspaces adopt --from` on it in its repository"
    console.warn(
        f"the owner of {pathnames.short(one.folder)} cannot be determined; {remedy}" for one in found if not one.owner
    )
    sys.exit(2 if failures else 0)


def _named(source: str, owner: str) -> Stranded:
    folder = os.path.realpath(f"{source}/memory" if os.path.isdir(f"{source}/memory") else source)
    projects = os.path.realpath(homes.claude("projects"))
    if os.path.dirname(os.path.dirname(folder)) != projects or not stranded.files_in(folder):
        raise Failure(f"{source} is not a folder of auto-memory, such as {pathnames.short(projects)}/KEY/memory")
    if folder in map(os.path.realpath, claude.memory_folders(owner)):
        raise Failure(f"{source} is already the active memory folder")
    return Stranded(folder, folder, owner)


def _show(plan: Adoption, err: bool) -> None:
    lines = [f"Into {pathnames.short(plan.target)}:"]
    for old, name in plan.names.items():
        lines.append(
            f"  {pathnames.short(old)}" + ("" if old.endswith(f"/{name}") else f" as {name}, since its name is taken")
        )
    click.echo(safe_lines("\n".join(lines)), err=err)
    index = (change for change in plan.written if change.path == f"{plan.target}/{adoption.INDEX}")
    console.show_diff(unified(index, plan.target), err)
    if plan.cut_at:
        console.warn([f"the index will be too long, and is not loaded from line {plan.cut_at} on"])
