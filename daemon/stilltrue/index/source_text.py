"""A file of code as text."""

from functools import lru_cache

from stilltrue.errors import Unreadable
from stilltrue.git import search
from stilltrue.text import textfile

_HEAD = 8000  # git takes a file for binary if there is a NUL within so many bytes


@lru_cache(maxsize=256)
def source_text(data: bytes) -> str:
    """Returns nothing for a binary file."""
    try:
        text = textfile.to_text(data)
    except Unreadable:
        return ""
    return "" if "\0" in text[:_HEAD] else text


@lru_cache(maxsize=1024)
def offsets_of(data: bytes, word: str) -> list[int]:
    """Returns where the file's text has the whole word."""
    # Git takes a file with a NUL for binary, and finds no word in it. It may be text all the same.
    may_have = word.encode() in data or b"\0" in data[:100]
    return list(search.positions(source_text(data), word)) if may_have else []


def forget() -> None:
    source_text.cache_clear()
    offsets_of.cache_clear()
