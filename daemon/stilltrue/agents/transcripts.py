"""What the person typed, out of any agent's transcript."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from stilltrue import places, textfile
from stilltrue.errors import Failure

MAX_BYTES = 16 * 1024 * 1024  # of a longer transcript, only the end is read
_NOT_TYPED = ("isMeta", "isSidechain", "isCompactSummary", "toolUseResult")
_INJECTED = re.compile(
    r"(?s)<(system-reminder|stilltrue_\w+|user_memory|command-\w+|local-command-\w+|environment_context|user_instructions|ide_\w+|hook_context)\b.*?(?:</\1>|$)"
)
_SPEAKER = re.compile(r"(?im)^[#*\s]{0,6}(user|human|assistant|ai|system|tool|用户|用戶|助手)\**[ \t]*(?:[:：]\**|$)")


def user_messages(path: str) -> Iterator[str]:
    if not os.path.isfile(path):
        raise Failure(f"the transcript {path} is missing")
    with open(path, "rb") as stream:
        is_cut = stream.seek(max(0, os.path.getsize(path) - MAX_BYTES)) > 0
        data = stream.read(MAX_BYTES)
    if is_cut:
        places.log_line("only the end of a long transcript was read", path=path)
    text = data.partition(b"\n")[2].decode(errors="replace") if is_cut else textfile.decode(data).plain()
    for message in _from_json(text) if text.lstrip()[:1] in ("{", "[") else _from_text(text):
        if not message.lstrip().startswith(("# AGENTS.md instructions", "[Request interrupted", "Caveat:")):
            yield _INJECTED.sub("", message)


def _from_json(text: str) -> Iterator[str]:
    try:
        whole = json.loads(text)
        rows = whole.get("messages", [whole]) if isinstance(whole, dict) else whole
    except (ValueError, RecursionError):
        rows = (_row(line) for line in text.split("\n") if '"user' in line and len(line) < 200_000)
    for row in rows:
        if not isinstance(row, dict) or any(row.get(flag) for flag in _NOT_TYPED):
            continue
        inner = next((row[key] for key in ("message", "payload") if isinstance(row.get(key), dict)), row)
        if inner.get("role", row.get("type")) == "user" or inner.get("type") == "user_message":
            yield _text(inner.get("content") or inner.get("parts") or inner.get("message") or inner.get("text"))


def _row(line: str) -> Any:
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
    return "\n".join(part for part in parts if isinstance(part, str))


def _from_text(text: str) -> Iterator[str]:
    _, *turns = _SPEAKER.split(text)
    return (
        said
        for who, said in zip(turns[0::2], turns[1::2], strict=True)
        if who.lower() in ("user", "human", "用户", "用戶")
    )
