"""`agent-hook`: one event in, at most one JSON object out, and always status 0, because 2 would block the agent."""

import contextlib
import json
import os
import signal
import sys
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

from stilltrue.errors import Failure, cause

if TYPE_CHECKING:
    from stilltrue.profiles.common.profile import Profile

MAX_INPUT_BYTES = 32 * 1024 * 1024
CAP_SECONDS = 8
_DETACHED_SECONDS = 120
# Claude Code ends a plugin's hook for SessionEnd after 1.5 s, whatever timeout the hook asks for.
_PLUGIN_SECONDS = 0.8


def serve(arguments: list[str]) -> NoReturn:
    message: Any = None
    sender: Profile | None = None
    limit = CAP_SECONDS

    def written(answer: dict[str, Any]) -> str:
        own = sender.dialect.write(str(message.get("hook_event_name")), answer) if sender and answer else answer
        return json.dumps(own) if own else ""

    def give_up(*_: object) -> NoReturn:
        from stilltrue.git import process

        process.stop_all()
        _say(written(_failure(message, f"it took more than {limit} s")))
        os._exit(0)

    def work(sender: "Profile") -> str:
        signal.alarm(limit)
        try:
            from stilltrue.agents import handlers
            from stilltrue.install import registrations

            if "--packaged" in arguments and registrations.has_hooks(agent):
                return ""
            return written(handlers.answer(message, sender, "--start-at-prompt" in arguments))
        except BaseException as error:
            return written(_failure(message, error))
        finally:
            signal.alarm(0)

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(CAP_SECONDS)
    agent, only = _option(arguments, "--agent"), _option(arguments, "--only")
    try:
        message = json.loads(sys.stdin.buffer.read(MAX_INPUT_BYTES))
        if not isinstance(message, dict):
            raise Failure("its input is not a JSON object")
        if isinstance(given := message.get("tool_input"), dict) and not (given.get("command") or given.get("cmd")):
            os._exit(0)  # VS Code calls the hook for every tool, so this comes before the imports
        from stilltrue.profiles import known

        sender = known.sender(message, agent)
        if only not in ("", sender.name) or (message and not (message := sender.dialect.read(message))):
            os._exit(0)
        if message.get("hook_event_name") == "SessionEnd":
            from stilltrue.agents import detaching

            signal.alarm(0)
            patience = _PLUGIN_SECONDS if agent == "claude" and "--packaged" in arguments else CAP_SECONDS
            limit = _DETACHED_SECONDS
            _say(detaching.run(partial(work, sender), patience))
        else:
            _say(work(sender))
    except BaseException as error:
        _say(written(_failure(message, error)))
    os._exit(0)  # skips the interpreter's teardown, which is a tenth of a prompt's time


def _option(arguments: list[str], name: str) -> str:
    return "".join(arguments[arguments.index(name) + 1 :][:1]) if name in arguments else ""


def _say(answer: str) -> None:
    if answer:
        with contextlib.suppress(OSError):
            print(answer, flush=True)


def _failure(message: object, error: BaseException | str) -> dict[str, Any]:
    """Returns the answer that reports a failure. At a session's start or end, silence would look like success."""
    from stilltrue.service import log_lines

    reason = error if isinstance(error, str) else cause(error)
    with contextlib.suppress(OSError):
        log_lines.log_line("agent hook gave no answer", cause=reason)
    event = message if isinstance(message, dict) else {}
    name, transcript = str(event.get("hook_event_name")), os.path.expanduser(str(event.get("transcript_path")))
    if name == "SessionStart" or (name in ("SessionEnd", "Stop") and os.path.isfile(transcript)):
        what = "check your memory files" if name == "SessionStart" else "record this session's lessons"
        return {"systemMessage": f"stilltrue could not {what}: {reason}"}
    return {}
