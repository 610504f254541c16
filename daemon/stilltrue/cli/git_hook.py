"""The check that a git hook runs, under a time limit. It prints what the new commits broke."""

import contextlib
import os
import signal
import sys

from stilltrue import homes

_SINCE = {"post-commit": "HEAD^", "post-merge": "ORIG_HEAD"}
_START_UP = 0.15  # seconds


def report(arguments: list[str]) -> None:
    """Prints what the new commits broke. It never fails, since the daemon will look again anyway."""
    signal.signal(signal.SIGALRM, _give_up)
    try:
        signal.setitimer(signal.ITIMER_REAL, max(_seconds() - _START_UP, 0.001))
        text = _broken(arguments[0])
        signal.setitimer(signal.ITIMER_REAL, 0)
        sys.stdout.buffer.write(text.encode(errors="backslashreplace"))
    except Exception as error:
        from stilltrue.errors import cause
        from stilltrue.text.terminal import safe

        with contextlib.suppress(OSError):
            os.write(1, f"stilltrue: this commit was not checked: {safe(cause(error))}\n".encode(errors="replace"))
        _skip_commit()


def _seconds() -> float:
    return float(os.environ.get("STILLTRUE_HOOK_SECONDS") or 2)


def _give_up(*_: object) -> None:
    """Aborts the check at the time limit. It runs in a signal handler, so modules may be partly imported."""
    try:
        who = (
            "the daemon will finish it"
            if os.path.exists(homes.state("daemon.json"))
            else "no daemon is running, so run `stilltrue check`"
        )
        os.write(1, f"stilltrue: the check of this commit did not finish in {_seconds():g} s; {who}\n".encode())
        if process := sys.modules.get("stilltrue.git.process"):
            process.stop_all()
        _skip_commit()
    finally:
        os._exit(0)


def _skip_commit() -> None:
    """Lets the hook pass over this commit from now on, so that one slow or failing check does not slow every commit."""
    from stilltrue.git import layout
    from stilltrue.workspaces import hook_list

    with contextlib.suppress(Exception):
        if (repository := layout.of(os.getcwd())) and (head := repository.head()):
            hook_list.advance(repository.root, head)


def _broken(hook: str) -> str:
    from stilltrue import config
    from stilltrue import ledger as ledgers
    from stilltrue.notices import commit_report
    from stilltrue.workspaces import locate

    settings, root = config.load(), locate.require(".")
    if not settings.hooks_report or settings.excludes(root):
        _skip_commit()
        return ""
    with ledgers.opened(optional=True) as ledger:
        found = commit_report.of(ledger, root, settings, _SINCE[hook])
    return commit_report.text(found, root, hook.removeprefix("post-"))
