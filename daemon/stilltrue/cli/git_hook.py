"""What a git hook runs: a check against the clock, which prints what the new commits broke."""

import contextlib
import os
import signal
import sys

_SINCE = {"post-commit": "HEAD^", "post-merge": "ORIG_HEAD"}
_SHOWN = 10


def report(arguments: list[str]) -> None:
    """Prints what the new commits broke. It never fails, since the daemon will look again anyway."""
    signal.signal(signal.SIGALRM, _give_up)
    with contextlib.suppress(Exception):
        # A little under the shell's timer, so that it can stop its own git processes.
        signal.setitimer(signal.ITIMER_REAL, float(os.environ.get("STILLTRUE_HOOK_SECONDS") or 2) - 0.15)
        text = _broken(arguments[0])
        signal.setitimer(signal.ITIMER_REAL, 0)
        sys.stdout.buffer.write(text.encode(errors="backslashreplace"))


def _give_up(*_: object) -> None:
    from stilltrue.git import process

    process.stop_all()
    os._exit(0)


def _broken(hook: str) -> str:
    from stilltrue import clock, config
    from stilltrue import ledger as ledgers
    from stilltrue.announce import announce
    from stilltrue.check import run
    from stilltrue.cli import diagnostics
    from stilltrue.git import log
    from stilltrue.terminal import count
    from stilltrue.workspaces import locate

    settings, root = config.load(), locate.require(".")
    if not settings.hooks_report or settings.excludes(root):
        return ""
    with ledgers.opened(optional=True) as ledger:
        row = run.check(ledger, root, settings, after_commit=True, found_by="hook")
        announce(ledger, row, clock.now())
        errors = [finding for finding in ledger.checks.findings(row) if finding.severity == "error"]
    new = {commit.id for commit in log.commits(root, f"{_SINCE[hook]}..HEAD")} if errors else set()
    findings = [finding for finding in errors if finding.broken_by and finding.broken_by.id in new]
    if not findings:
        return ""
    memories = count(len({finding.memory for finding in findings}), "memory")
    parts = [f"stilltrue: this {hook.removeprefix('post-')} made {memories} stale\n"]
    parts += (diagnostics.render(finding, root) for finding in findings[:_SHOWN])
    parts += [f"`stilltrue check` shows {len(findings) - _SHOWN} more."] if len(findings) > _SHOWN else []
    return "\n".join([*parts, diagnostics.advice(findings)]) + "\n"
