"""Tells whoever made a commit what it broke, through the git hook or through their agent's."""

from collections.abc import Sequence

from stilltrue import causes, clock, config, excerpts
from stilltrue.announce import announce
from stilltrue.check import run
from stilltrue.git import log
from stilltrue.ledger import Ledger
from stilltrue.model import FILE_KINDS, Finding
from stilltrue.terminal import count

_SHOWN = 10


def broken(ledger: Ledger, root: str, settings: config.Settings, since: str) -> list[Finding]:
    """Checks the workspace, and returns what the commits after `since` broke."""
    row = run.check(ledger, root, settings, after_commit=True, found_by="hook")
    announce(ledger, row, clock.now())
    errors = [f for f in ledger.checks.findings(row) if f.severity == "error" or f.is_coming or f.kind in FILE_KINDS]
    new = {commit.id for commit in log.commits(root, f"{since}..HEAD")} if errors else set()
    return [finding for finding in errors if finding.last_cause and finding.last_cause.id in new]


def text(findings: Sequence[Finding], root: str, act: str) -> str:
    """`act` is "commit" or "merge"."""
    stale, grouped = {finding.memory for finding in findings if finding.kind != "loading"}, causes.of(findings)
    what = f"made {count(len(stale), 'memory')} stale" if stale else "left text that an agent will not get"
    parts = [f"stilltrue: this {act} {what}\n"]
    parts += (excerpts.render(cause, root, most=_SHOWN) for cause in grouped[:_SHOWN])
    parts += [f"`stilltrue check` shows {len(grouped) - _SHOWN} more."] if len(grouped) > _SHOWN else []
    return "\n".join([*parts, excerpts.advice(findings)]).rstrip("\n") + "\n"


def untold(findings: Sequence[Finding], output: str) -> list[Finding]:
    """Returns the findings that a command's output does not have already, from the git hook."""
    told = {finding.last_cause for finding in findings if f"id {finding.id}" in output}
    return [finding for finding in findings if finding.last_cause not in told]
