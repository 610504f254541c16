"""Tells a memory file that a tool writes from another, and in which an edit would be overwritten."""

import re

from stilltrue.text.patterns import lazy

_HEAD_LINES = 12
_WARNS = lazy(r"(?i)\b(?:do not|don't|never) (?:manually |hand[- ])?(?:edit|modify)\b|\b(?:be|are) overwritten\b")
_MADE = lazy(r"(?i)\b(?:generated|synced|mirrored|compiled|built|copied)\b")
_FROM = lazy(
    r"(?i)\b(?:from|source:?|edit|copy of) +(?:the )?[`\"'\[]?"
    r"(\.?[\w-]+(?:/[\w.*-]*)+|[\w.-]+\.(?:mdc?|ya?ml|toml|tmpl|j2))"
)
_PART = lazy(r"(?i)\b(?:begin|start|section|block|below|between)\b")


def source_of(text: str) -> str | None:
    """Returns what a generated file says that it was made from, or "its source". None for any other file."""
    lines = text.split("\n", _HEAD_LINES)[:_HEAD_LINES]
    remarks = re.findall(r"(?s)<!--(.*?)(?:-->|\Z)", "\n".join(lines))
    remarks += (line for line in lines if re.search(r"(?i)\bthis (?:file|document)\b|^\W*(?:auto-?)?generated\b", line))
    said = " ".join(remark for remark in remarks if not _PART.search(remark))
    source = _FROM.search(said)
    if not _MADE.search(said) or not (_WARNS.search(said) or (source and "generated" in said.lower())):
        return None
    return source[1].rstrip(".") if source else "its source"
