"""How a shell command ended, from what each agent records as fact. What the command printed decides nothing."""

import os
import re
import time
from typing import Any, NamedTuple

from stilltrue.agents import transcripts

_UNFINISHED = ("interrupted", "backgroundTaskId", "timedOutAfterMs", "returnCodeInterpretation")
_GEMINI = re.compile(
    r"(?s)(?:<untrusted_context>\n)?(?:Command: .*?\n)?Output: (?P<output>.*?)"
    r"(?P<error>\nError: [^\n]*)?(?:\nExit Code: (?P<code>-?\d+))?(?P<signal>\nSignal: [^\n]*)?"
    r"(?P<background>\nBackground PIDs: [^\n]*)?(?:\nProcess Group PGID: \d+)?(?:\n</untrusted_context>)?\s*"
)
_HEADER = re.compile(
    r"(?:(?:Chunk ID|Wall time).*\n)*(?:Exit code:|Process exited with code) (-?\d+)\n"
    r"(?:(?:Wall time|Original token|Total output).*\n)*Output:\n"
)
_MAX_CHARS = 20_000
_WAITS = 10  # of 30 ms each, for Codex to write its transcript


class Outcome(NamedTuple):
    failed: bool | None  # None if it has not ended, was stopped, or the agent does not say
    output: str


def of(name: str, message: dict[str, Any]) -> Outcome:
    """`name` is the hook event's."""
    response = message.get("tool_response")
    if name == "PostToolUseFailure":
        error = _text(message.get("error"))
        is_stopped = message.get("is_interrupt") or re.match(r"(?:Exit code \d+\n)?Command timed out", error)
        return Outcome(None if is_stopped else True, re.sub(r"\AExit code -?\d+\n?", "", error))
    if isinstance(response, str):
        return _of_codex(response, message)
    if not isinstance(response, dict):
        return Outcome(None, "")
    if "llmContent" in response:
        return _of_gemini(response)
    output = "\n".join(_text(response.get(key)) for key in ("output", "aggregated_output", "stdout", "stderr", "error"))
    if any(map(response.get, _UNFINISHED)):
        return Outcome(None, output)
    code = next((response[key] for key in ("exit_code", "exitCode", "returncode") if key in response), None)
    return Outcome(bool(code or response.get("error")) or response.get("success") is False, output)


def _of_gemini(response: dict[str, Any]) -> Outcome:
    whole = _text(response["llmContent"])
    found = _GEMINI.fullmatch(whole if len(whole) < _MAX_CHARS else f"{whole[:5000]}\n{whole[-5000:]}")
    if not found:  # it was cancelled, refused, or left running
        return Outcome(None, whole)
    output, shown = found["output"].removeprefix("(empty)"), response.get("returnDisplay")
    if isinstance(shown, list):  # a terminal's lines of styled pieces
        shown = "\n".join("".join(piece.get("text", "") for piece in line).rstrip() for line in shown)
    # Gemini adds its own line behind the output, and shows the output without it.
    is_printed = _text(shown).rstrip().endswith(line := f"Exit Code: {found['code']}") and not output.endswith(line)
    if found["code"] not in (None, "0") and not is_printed:
        return Outcome(True, output + (found["error"] or ""))
    return Outcome(None if found["signal"] or found["background"] or response.get("error") else False, output)


def _of_codex(output: str, message: dict[str, Any]) -> Outcome:
    call, path = _text(message.get("tool_use_id")), _text(message.get("transcript_path"))
    for _ in range(_WAITS) if call and os.path.isfile(path) else ():
        if item := transcripts.completed_item(path, call):
            return Outcome(bool(item["exit_code"]) if isinstance(item.get("exit_code"), int) else None, output)
        time.sleep(0.03)
    header = _HEADER.match(output)  # as earlier versions send it
    return Outcome(bool(int(header[1])), output[header.end() :]) if header else Outcome(None, output)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""
