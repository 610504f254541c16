"""Extracts what the user typed from an agent's transcript. Agents also put other text in the user's rows."""

import os
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from stilltrue.errors import Failure
from stilltrue.service import log_lines
from stilltrue.text import textfile
from stilltrue.text.json_rows import end_of, inner, parsed

MARK = "transcript"  # of a session that is under way
MAX_BYTES = 16 * 1024 * 1024  # of a longer transcript, only the end is read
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
    data, is_cut = end_of(path, MAX_BYTES)
    if is_cut:
        log_lines.log_line("only the end of a long transcript was read", path=path)
    text = textfile.decode(data).plain()
    found = _from_json(text) if text.lstrip()[:1] in ("{", "[") else map(Message, _from_text(text))
    return [message._replace(text=own) for message in found if (own := own_words(message.text))]


def own_words(text: str) -> str:
    """Returns a prompt without the tagged blocks and the files that an agent or a hook has put around it."""
    own = _BLOCK.sub("", _ATTACHED.sub("", text)).strip()
    if not own and text.rstrip().endswith("</user_query>"):  # Cursor puts what was typed last, in this tag
        own = _BLOCK.sub("", text.rpartition("<user_query>")[2].rpartition("</user_query>")[0]).strip()
    return "" if own.startswith(_FRAMED) else own


def _from_json(text: str) -> Iterator[Message]:
    whole = parsed(text)
    if whole is None:
        wanted = re.compile(r'"(?:user|user\.message|UserMessage|user_message|queued_command|session_meta|subagent)"')
        whole = [parsed(line) for line in text.split("\n") if len(line) < 200_000 and wanted.search(line)]
    elif isinstance(whole, dict):
        whole = [whole, *(whole["messages"] if isinstance(whole.get("messages"), list) else ())]
    rows = [row for row in whole if isinstance(row, dict)] if isinstance(whole, list) else []
    if any(map(_is_of_a_subagent, rows[:1])):
        return
    # Codex records what was typed as events of their own.
    if events := [(event, _time(row)) for row in rows if (event := _codex_event(row))]:
        yield from (Message(_text(event.get("content") or event.get("message")), at=at) for event, at in events)
        return
    # So does Copilot. A `source` is another agent, a skill or the system.
    for row in (row for row in rows if row.get("type") == "user.message" and not row.get("agentId")):
        if (data := inner(row, "data")).get("source") in (None, "user"):
            yield Message(_text(data.get("content")), at=_time(row))
    for row in (row for row in rows if not any(map(row.get, _NOT_TYPED))):
        yield from _of_row(row)


def _is_of_a_subagent(row: dict[str, Any]) -> bool:
    about = inner(row, "payload") if row.get("type") == "session_meta" else {}
    return (
        row.get("kind") == "subagent"
        or about.get("thread_source", "user") != "user"
        or "subagent" in inner(about, "source")
    )


def _codex_event(row: dict[str, Any]) -> dict[str, Any] | None:
    events = (inner(row, "payload"), inner(row, "payload", "item"))
    return next((event for event in events if event.get("type") in ("user_message", "UserMessage")), None)


def _of_row(row: dict[str, Any]) -> Iterator[Message]:
    queued, turn = inner(row, "attachment"), inner(row, "message") or inner(row, "payload") or row
    at = _time(row)
    if queued.get("type") == "queued_command":  # typed while Claude Code was working
        row, content = queued, queued.get("prompt")
    elif turn.get("role", row.get("role", row.get("type"))) == "user" and row.get("type") in _TURNS:
        # Gemini CLI keeps what was typed apart, whenever it sends the model something else.
        content = next(filter(None, map(turn.get, ("displayContent", "content", "parts", "message", "text"))), "")
    else:
        return
    marks = (inner(row, "origin").get("kind"), *map(row.get, ("promptSource", "commandMode", "rowSource")))
    if not row.get("isMeta") and not any(mark in _PROGRAM for mark in marks):
        yield Message(_text(content), all(mark is None or mark in _PERSON for mark in marks), at)


def _time(row: dict[str, Any]) -> float | None:
    try:
        return datetime.fromisoformat(row["timestamp"]).timestamp()
    except (KeyError, TypeError, ValueError):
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
