"""A file of code as text."""

from functools import lru_cache

from stilltrue.errors import Unreadable
from stilltrue.git import search
from stilltrue.text import textfile

_CHARS_PER_NUL = 100  # at least, in a text: source code may have a literal one in a string


@lru_cache(maxsize=256)
def source_text(data: bytes) -> str:
    """Decodes a source file. Returns an empty string for a binary file."""
    try:
        text = textfile.to_text(data)
    except Unreadable:
        return ""
    return "" if text.count("\0") * _CHARS_PER_NUL > len(text) else text


@lru_cache(maxsize=1024)
def offsets_of(data: bytes, word: str) -> list[int]:
    """Returns where the file's text has the whole word."""
    # Git takes a file with a NUL for binary, and finds no word in it. It may be text all the same.
    may_have = word.encode() in data or b"\0" in data[:100]
    return list(search.positions(source_text(data), word)) if may_have else []


def forget() -> None:
    source_text.cache_clear()
    offsets_of.cache_clear()
