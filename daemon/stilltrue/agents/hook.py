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
_DETACHED_SECONDS = 120
# Claude Code ends a plugin's hook for SessionEnd after 1.5 s, whatever timeout the hook asks for.
_PLUGIN_SECONDS = 0.8


def serve(arguments: list[str]) -> NoReturn:
    message: object = None
    limit = CAP_SECONDS

    def give_up(*_: object) -> NoReturn:
        from stilltrue.git import process

        process.stop_all()
        _say(_failure(message, f"it took more than {limit} s"))
        os._exit(0)

    def work() -> str:
        signal.alarm(limit)
        try:
            from stilltrue.agents import handlers
            from stilltrue.install import registrations

            if "--packaged" in arguments and registrations.has_hooks(agent):
                return ""
            answer = handlers.answer(message, agent, "--start-at-prompt" in arguments)
            return json.dumps(answer) if answer else ""
        except BaseException as error:
            return _failure(message, error)
        finally:
            signal.alarm(0)

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(CAP_SECONDS)
    agent = arguments[1] if arguments[:1] == ["--agent"] and arguments[1:] else ""
    try:
        message = json.loads(sys.stdin.buffer.read(MAX_INPUT_BYTES))
        if isinstance(message, dict) and message.get("hook_event_name") == "SessionEnd":
            from stilltrue.agents import detaching

            signal.alarm(0)
            patience = _PLUGIN_SECONDS if agent == "claude" and "--packaged" in arguments else CAP_SECONDS
            limit = _DETACHED_SECONDS
            _say(detaching.run(work, patience))
        else:
            _say(work())
    except BaseException as error:
        _say(_failure(message, error))
    os._exit(0)  # skips the interpreter's teardown, which is a tenth of a prompt's time


def _say(answer: str) -> None:
    if answer:
        with contextlib.suppress(OSError):
            print(answer, flush=True)


def _failure(message: object, error: BaseException | str) -> str:
    """At a session's start and end, silence would mean that nothing is stale and that there was nothing to learn."""
    from stilltrue.errors import cause

    reason = error if isinstance(error, str) else cause(error)
    with contextlib.suppress(OSError):
        log_lines.log_line("agent hook gave no answer", cause=reason)
    event = message if isinstance(message, dict) else {}
    name, transcript = str(event.get("hook_event_name")), os.path.expanduser(str(event.get("transcript_path")))
    if name == "SessionStart" or (name in ("SessionEnd", "Stop") and os.path.isfile(transcript)):
        what = "check your memory files" if name == "SessionStart" else "record this session's lessons"
        return json.dumps({"systemMessage": f"stilltrue could not {what}: {reason}"})
    return ""
