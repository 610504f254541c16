"""Text from a repository, made safe to show."""

import re
import unicodedata

_CONTROL = "[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def safe(text: str) -> str:
    """Returns one line in which control characters are spelled out, so that they cannot steer a terminal."""
    return text if text.isprintable() else re.sub(_CONTROL, lambda found: ascii(found[0])[1:-1], text)


def safe_lines(text: str) -> str:
    return "\n".join(safe(line.removesuffix("\r")) for line in text.split("\n"))


def gist(text: str, limit: int = 80) -> str:
    """Returns the start of a memory, on one line and without its bullet."""
    line = safe(re.sub(r"^(?:[-*+]|\d+[.)]|#+) ", "", " ".join(text[: limit * 8].split())))
    return line if len(line) <= limit else line[: limit - 1] + "…"


def width(text: str) -> int:
    """Returns how many columns the text takes in a fixed-width font."""
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF") for char in text)


def count(number: int, noun: str) -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun[:-1]}ies" if re.search("[^aeiou]y$", noun) else f"{number:,} {noun}s"
