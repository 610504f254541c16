"""`agent-hook`: one event in, at most one JSON object out, and always status 0, because 2 would block the agent."""

import contextlib
import json
import os
import signal
import sys
from typing import NoReturn

from stilltrue.service import log_lines

MAX_INPUT_BYTES = 32 * 1024 * 1024
CAP_SECONDS = 8


def serve(arguments: list[str]) -> NoReturn:
    message: object = None

    def give_up(*_: object) -> NoReturn:
        from stilltrue.git import process

        process.stop_all()
        _fail(message, f"it took more than {CAP_SECONDS} s")
        os._exit(0)

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(CAP_SECONDS)
    try:
        from stilltrue.agents import handlers
        from stilltrue.install import registrations

        message = json.loads(sys.stdin.buffer.read(MAX_INPUT_BYTES))
        agent = arguments[1] if arguments[:1] == ["--agent"] and arguments[1:] else ""
        is_double = "--packaged" in arguments and registrations.has_hooks(agent)
        if not is_double and (answer := handlers.answer(message, agent, "--start-at-prompt" in arguments)):
            signal.alarm(0)
            print(json.dumps(answer), flush=True)
    except BaseException as error:
        from stilltrue.errors import cause

        _fail(message, cause(error))
    os._exit(0)  # skips the interpreter's teardown, which is a tenth of a prompt's time


def _fail(message: object, reason: str) -> None:
    """At a session's start and end, silence would mean that nothing is stale and that there was nothing to learn."""
    _log(reason)
    event = message if isinstance(message, dict) else {}
    name, transcript = str(event.get("hook_event_name")), os.path.expanduser(str(event.get("transcript_path")))
    if name == "SessionStart" or (name in ("SessionEnd", "Stop") and os.path.isfile(transcript)):
        what = "check your memory files" if name == "SessionStart" else "record this session's lessons"
        with contextlib.suppress(OSError):
            print(json.dumps({"systemMessage": f"stilltrue could not {what}: {reason}"}), flush=True)


def _log(reason: str) -> None:
    with contextlib.suppress(OSError):
        log_lines.log_line("agent hook gave no answer", cause=reason)
