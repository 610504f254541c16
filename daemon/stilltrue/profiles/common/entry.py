"""A file as an agent loads it, and the text that it does not load."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from stilltrue.model import Commit
from stilltrue.text.patterns import lazy
from stilltrue.text.splice import Edit
from stilltrue.text.terminal import count, gist

_NAMED = 4
_FENCED = lazy(r"(?ms)^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1|\Z)")
_COMMENT = lazy(r"(?s)<!--(?:(?!<!--).)*?-->")


class Loss(NamedTuple):
    path: str  # of the file in which it is reported
    line: int
    key: str  # tells it from the file's other losses, and stays the same while the file is edited
    message: str
    involves: Sequence[str] = ()  # the other files whose change can have caused it
    text: str = ""  # the words on the line that it is about; by default all of them
    edits: tuple[Edit, ...] = ()
    offer: tuple[Edit, ...] = ()  # a fix that is not sure
    kind: str = "loading"
    cause: str = ""
    commit: Commit | None = None


class Entry(NamedTuple):
    path: str
    # `later` is when the agent works on a matching file, or asks for it.
    state: Literal["loaded", "cut", "later", "hidden"] = "loaded"
    reason: str = ""
    cut_at: int | None = None  # the first line that does not arrive whole
    loss: Loss | None = None  # set if the text was meant to load


def blanked(text: str, *patterns: re.Pattern[str]) -> str:
    """Returns the text with spaces for its fenced code, its comments and these patterns."""
    for pattern in (_FENCED, _COMMENT, *patterns):
        text = pattern.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text)
    return text


def headings_from(text: str, line: int) -> list[str]:
    lines = blanked(text).split("\n")[line - 1 :]
    return [f'"{gist(own, 40)}"' for own in lines if re.match(r"#{1,6} +\S", own)]


def listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_NAMED]) + (f" and {count(len(names) - _NAMED, 'other')}" if names[_NAMED:] else "")


def is_pointer(text: str, to: str) -> bool:
    """Returns True for a file that says little but that the reader should go to another."""
    lines = [line for line in blanked(text).split("\n") if line.strip() and not line.startswith("# ")]
    return to in text and len(lines) <= 5 and sum(map(len, lines)) <= 500
