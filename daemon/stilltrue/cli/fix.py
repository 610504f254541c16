"""`fix`."""

import sys

import click

from stilltrue import ledger as ledgers
from stilltrue.cli import checking, console, options, settling
from stilltrue.edits import writer
from stilltrue.edits.diff import unified
from stilltrue.mending import brief
from stilltrue.mending.fixes import Mender
from stilltrue.model import Finding
from stilltrue.notices import causes
from stilltrue.service import discovery
from stilltrue.text.terminal import count


@click.command(
    "fix", epilog=options.example("stilltrue fix", "stilltrue fix --diff CLAUDE.md", "stilltrue fix --brief")
)
@options.path_argument
@options.diff_option
@options.yes_option
@click.option("--brief", "as_brief", is_flag=True, help="Print instructions for an agent instead of changing files.")
@click.option(
    "--budget",
    type=click.IntRange(min=brief.MIN_BUDGET),
    default=brief.BUDGET,
    metavar="CHARS",
    help="The maximum size of --brief.",
)
@options.format_option
def fix_command(path: str, preview: bool, yes: bool, as_brief: bool, budget: int, style: str) -> None:
    """Correct stale memories, and ask about uncertain ones."""
    if not (preview or as_brief):
        writer.recover()
    settings = checking.settings()
    with ledgers.opened(optional=preview or as_brief) as ledger:
        scope = checking.scope_of(path, ledger, settings)
        mender = Mender(
            ledger, checking.checked(ledger, scope, settings), settings, lambda: discovery.search(settings).found
        )
        if as_brief:
            written = brief.write(mender, scope.holds, budget)
            console.warn(written.problems)
            console.report(style, written.text, **written.as_json())
            sys.exit(2 if any(problem.is_refusal for problem in written.problems) else 0)
        else:
            sys.exit(_fix(mender, scope, preview, yes, style))


def _fix(mender: Mender, scope: checking.Scope, preview: bool, yes: bool, style: str) -> int:
    """Returns the exit status."""
    conflicts = {name: problem for name, problem in mender.conflicts().items() if scope.holds(name)}

    def is_wanted(finding: Finding) -> bool:
        return scope.holds(finding.file) and finding.file not in conflicts

    findings = list(filter(is_wanted, mender.open_findings()))
    changes, fixed, failures, left_alone = mender.plan(findings)
    unchecked = mender.unchecked(scope.holds)
    console.warn(problems := [*map(str, (*conflicts.values(), *unchecked)), *failures, *left_alone])
    diff = unified(changes, mender.workspace.path)
    references = count(len(fixed), "reference") if fixed else "the baseline"
    if style == "text" or not (preview or yes):
        console.show_diff(diff, err=style == "json")
    applied = bool(changes) and not preview and console.confirm(f"Update {references}?", yes)
    if applied:
        writer.apply("fix", changes)
    if style == "text" and not preview:
        if applied:
            console.say(f"Updated {references}. To revert it, run `stilltrue undo`.")
        if not yes:
            settling.settle(mender, is_wanted)
    left = [finding for finding in mender.open_findings() if scope.holds(finding.file)]
    mender.ledger.notices.publish_count()
    if style == "json":
        console.emit(
            applied=applied,
            fixed=[f.id for f in fixed],
            remaining=[f.id for f in left],
            diff=diff,
            problems=problems,
        )
    elif findings:
        console.warn(
            _by_hand(cause) for cause in causes.of(f for f in left if not (f.edits or f.why_read_only) and is_wanted(f))
        )
    elif not (conflicts or changes) and preview:
        console.warn(
            ["nothing to fix" + " in what was checked" * bool(unchecked)]
        )  # standard output is for the diff alone
    elif not (conflicts or changes):
        console.say("Nothing to fix in what was checked." if unchecked else "Nothing to fix.")
    return 2 if failures or conflicts or any(problem.is_refusal for problem in unchecked) else 0


def _by_hand(cause: causes.Cause) -> str:
    first, *others = cause.findings
    if others:
        return f"{first.file}:{first.line} and {count(len(others), 'more place')}: {cause.title}; run `stilltrue fix`"
    remedy = f"run `stilltrue fix` to write {first.suggestions[0]}" if first.suggestions else "edit it"
    remedy = "run `stilltrue fix` to add to it" if first.missing and first.suggestions else remedy
    return f"{first.file}:{first.line}: {first.message}; {remedy}, or run `stilltrue dismiss {first.id}`"
