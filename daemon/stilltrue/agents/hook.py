"""`agent-hook`: one event in, at most one JSON object out, and always status 0, because 2 would block the agent."""

import contextlib
import json
import os
import signal
import sys
from typing import NoReturn

from stilltrue import places

MAX_INPUT_BYTES = 32 * 1024 * 1024
CAP_SECONDS = 8


def serve(arguments: list[str]) -> NoReturn:
    signal.signal(signal.SIGALRM, _give_up)
    signal.alarm(CAP_SECONDS)
    try:
        from stilltrue import textfile
        from stilltrue.agents import handlers
        from stilltrue.formats import registrations

        message = json.loads(textfile.decode(sys.stdin.buffer.read(MAX_INPUT_BYTES)).content)
        agent = arguments[1] if arguments[:1] == ["--agent"] and arguments[1:] else ""
        is_double = "--packaged" in arguments and registrations.has_hooks(agent)
        if not is_double and (answer := handlers.answer(message, agent, "--start-at-prompt" in arguments)):
            print(json.dumps(answer), flush=True)
    except BaseException as error:
        from stilltrue.errors import cause

        _log(cause(error))
    os._exit(0)  # skips the interpreter's teardown, which is a tenth of a prompt's time


def _give_up(*_: object) -> NoReturn:
    from stilltrue.git import process

    process.stop_all()
    _log(f"it took more than {CAP_SECONDS} s")
    os._exit(0)


def _log(reason: str) -> None:
    with contextlib.suppress(OSError):
        places.log_line("agent hook gave no answer", cause=reason)
