"""What the person typed, out of any agent's transcript. An agent puts much else into rows that it calls the user's."""

import json
import os
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from stilltrue.errors import Failure
from stilltrue.service import log_lines
from stilltrue.text import textfile

MARK = "transcript"  # of a session that is under way
MAX_BYTES = 16 * 1024 * 1024  # of a longer transcript, only the end is read
_TAIL_BYTES = 2 * 1024 * 1024
_NOT_TYPED = ("isMeta", "isSidechain", "isCompactSummary", "toolUseResult")
# Claude Code's names for where a prompt came from. `sdk` is `claude -p` and the editors.
_PERSON = ("typed", "queued", "user", "human", "sdk", "suggestion_accepted", "prompt", "local")
_PROGRAM = (
    "system",
    "task-notification",
    "loop_wakeup",
    "schedule_wakeup",
    "poll_event",
    "auto-continuation",
    "peer",
    "channel",
    "coordinator",
    "observer",
    "bash",
)
_TURNS = (None, "user", "human", "message", "response_item")  # other rows are copies of requests, and the like
_BLOCK = re.compile(r"(?ms)^[ \t]*<([A-Za-z][\w-]*)(?:\s[^<>]*)?>.*?(?:</\1>|\Z)")
_ATTACHED = re.compile(r"(?s)\n--- Content from referenced files ---.*")
_FRAMED = ("# AGENTS.md instructions", "[Request interrupted", "Caveat:", "This session is being continued")
_SPEAKER = re.compile(r"(?im)^[#*\s]{0,6}(user|human|assistant|ai|system|tool|用户|用戶|助手)\**[ \t]*(?:[:：]\**|$)")


class Message(NamedTuple):
    text: str
    is_sure: bool = True  # that a person typed it
    at: float | None = None


def user_messages(path: str) -> list[Message]:
    if not os.path.isfile(path):
        raise Failure(f"the transcript {path} is missing")
    data, is_cut = _end_of(path, MAX_BYTES)
    if is_cut:
        log_lines.log_line("only the end of a long transcript was read", path=path)
    text = textfile.decode(data).plain()
    found = _from_json(text) if text.lstrip()[:1] in ("{", "[") else map(Message, _from_text(text))
    return [message._replace(text=own) for message in found if (own := own_words(message.text))]


def own_words(text: str) -> str:
    """Returns a prompt without the tagged blocks and the files that an agent or a hook has put around it."""
    own = _BLOCK.sub("", _ATTACHED.sub("", text)).strip()
    return "" if own.startswith(_FRAMED) else own


def completed_item(path: str, call: str) -> dict[str, Any] | None:
    """Returns Codex's record of a tool call that has ended."""
    lines = (line for line in _end_of(path, _TAIL_BYTES)[0].split(b"\n") if call.encode(errors="replace") in line)
    items = (_inner(_row(line), "payload", "item") for line in lines if b'"item_completed"' in line)
    return next((item for item in items if item.get("id") == call), None)


def _end_of(path: str, size: int) -> tuple[bytes, bool]:
    with open(path, "rb") as stream:
        is_cut = stream.seek(max(0, os.path.getsize(path) - size)) > 0
        data = stream.read(size)
    return data.partition(b"\n")[2] if is_cut else data, is_cut


def _from_json(text: str) -> Iterator[Message]:
    whole = _row(text)
    if whole is None:
        wanted = re.compile(r'"(?:user|UserMessage|user_message|queued_command|session_meta|subagent)"')
        whole = [_row(line) for line in text.split("\n") if len(line) < 200_000 and wanted.search(line)]
    elif isinstance(whole, dict):
        whole = [whole, *(whole["messages"] if isinstance(whole.get("messages"), list) else ())]
    rows = [row for row in whole if isinstance(row, dict)] if isinstance(whole, list) else []
    if any(map(_is_of_a_subagent, rows[:1])):
        return
    # Codex records what was typed as events of their own.
    if events := [(event, _time(row)) for row in rows if (event := _codex_event(row))]:
        yield from (Message(_text(event.get("content") or event.get("message")), at=at) for event, at in events)
        return
    for row in (row for row in rows if not any(map(row.get, _NOT_TYPED))):
        yield from _of_row(row)


def _is_of_a_subagent(row: dict[str, Any]) -> bool:
    about = _inner(row, "payload") if row.get("type") == "session_meta" else {}
    return (
        row.get("kind") == "subagent"
        or about.get("thread_source", "user") != "user"
        or "subagent" in _inner(about, "source")
    )


def _codex_event(row: dict[str, Any]) -> dict[str, Any] | None:
    events = (_inner(row, "payload"), _inner(row, "payload", "item"))
    return next((event for event in events if event.get("type") in ("user_message", "UserMessage")), None)


def _of_row(row: dict[str, Any]) -> Iterator[Message]:
    queued, inner = _inner(row, "attachment"), _inner(row, "message") or _inner(row, "payload") or row
    at = _time(row)
    if queued.get("type") == "queued_command":  # typed while Claude Code was working
        row, content = queued, queued.get("prompt")
    elif inner.get("role", row.get("type")) == "user" and row.get("type") in _TURNS:
        # Gemini CLI keeps what was typed apart, whenever it sends the model something else.
        content = next(filter(None, map(inner.get, ("displayContent", "content", "parts", "message", "text"))), "")
    else:
        return
    marks = (_inner(row, "origin").get("kind"), *map(row.get, ("promptSource", "commandMode", "rowSource")))
    if not row.get("isMeta") and not any(mark in _PROGRAM for mark in marks):
        yield Message(_text(content), all(mark is None or mark in _PERSON for mark in marks), at)


def _time(row: dict[str, Any]) -> float | None:
    try:
        return datetime.fromisoformat(row["timestamp"]).timestamp()
    except (KeyError, TypeError, ValueError):
        return None


def _inner(row: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        row = row.get(key) if isinstance(row, dict) else None
    return row if isinstance(row, dict) else {}


def _row(line: str | bytes) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _text(content: Any) -> str:
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    parts = (
        part.get("text") if isinstance(part, dict) and part.get("type", "text") in ("text", "input_text") else part
        for part in content
    )
    return "\n".join(own_words(part) if part[:1] != "\n" else part for part in parts if isinstance(part, str))


def _from_text(text: str) -> Iterator[str]:
    _, *turns = _SPEAKER.split(text)
    return (
        said
        for who, said in zip(turns[0::2], turns[1::2], strict=True)
        if who.lower() in ("user", "human", "用户", "用戶")
    )
