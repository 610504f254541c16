"""A file of code as text."""

from functools import lru_cache

from stilltrue.errors import Unreadable
from stilltrue.text import textfile

_HEAD = 8000  # git takes a file for binary if there is a NUL within so many bytes


@lru_cache(maxsize=256)
def source_text(data: bytes) -> str:
    """Returns nothing for a binary file. The cache is cleared after a check."""
    try:
        text = textfile.to_text(data)
    except Unreadable:
        return ""
    return "" if "\0" in text[:_HEAD] else text
