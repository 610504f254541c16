"""Determines how a shell command ended from the agent's own record, never from the command's output."""

import re

from stilltrue.profiles.common.profile import Message, Outcome, text_of
from stilltrue.profiles.known import PROFILES

_UNFINISHED = ("interrupted", "backgroundTaskId", "timedOutAfterMs", "returnCodeInterpretation")


def of(name: str, message: Message) -> Outcome:
    """Returns the outcome in a hook message.

    `name` is the event's name. The agent is recognized by the message format.
    """
    if name == "PostToolUseFailure":
        error = text_of(message.get("error"))
        is_stopped = message.get("is_interrupt") or re.match(r"(?:Exit code \d+\n)?Command timed out", error)
        return Outcome(None if is_stopped else True, re.sub(r"\AExit code -?\d+\n?", "", error))
    if found := next(filter(None, (profile.dialect.outcome(message) for profile in PROFILES.values())), None):
        return found
    if not isinstance(response := message.get("tool_response"), dict):
        return Outcome(None, "")
    output = "\n".join(
        text_of(response.get(key)) for key in ("output", "aggregated_output", "stdout", "stderr", "error")
    )
    if any(map(response.get, _UNFINISHED)):
        return Outcome(None, output)
    code = next((response[key] for key in ("exit_code", "exitCode", "returncode") if key in response), None)
    return Outcome(bool(code or response.get("error")) or response.get("success") is False, output)
