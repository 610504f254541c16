"""Finds a quote in a file, whatever a formatter has done to it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from stilltrue.git import search
from stilltrue.index.readers.definitions import definition
from stilltrue.index.words import Occurrence
from stilltrue.masking.secrets import MASK
from stilltrue.model import Citation
from stilltrue.text.patterns import lazy

# Formatters add and drop these, so between two tokens they count for nothing.
_LAYOUT = r"""\s,;()'"`\\"""
_LEADER = r"[ \t]*(?:#+|//+!?|/?\*+(?=\s)|--(?=\s))"
_TOKEN = lazy(rf"{re.escape(MASK)}|\w+|[^{_LAYOUT}]")
_STARTS_COMMENT = lazy(_LEADER)
_LEADERS = lazy(rf"(?m)^{_LEADER}")
_ENDS_LINE = lazy(r"""(?m)[ \t\r]*(?:$|[,;)\]}#'"\\]|//|/\*)""")


def find(quote: str, text: str, in_comment: bool) -> list[re.Match[str]]:
    """Finds a quote. With `in_comment`, it may be wrapped over comment lines. Without, it must be outside comments."""
    pattern = _pattern(quote, in_comment)
    found = pattern.finditer(text) if pattern and key_word(quote) in text else ()
    return [one for one in found if in_comment or not _STARTS_COMMENT.match(text, text.rfind("\n", 0, one.start()) + 1)]


def ends_line(found: re.Match[str]) -> bool:
    """Returns False if the statement goes on, as `30` does in `30 * 60`."""
    return _ENDS_LINE.match(found.string, found.end()) is not None


def count(citation: Citation, text: str) -> int:
    """Returns how often the text has the quote. If the definition around it has another name now, all of it counts."""
    scope = (citation.within and "\n".join(blocks(citation.path, text, citation.within))) or text
    return sum(ends_line(one) or not citation.ends_line for one in find(citation.text, scope, citation.in_comment))


def key_word(quote: str) -> str:
    return search.key_token(quote.replace(MASK, " "))


def blocks(path: str, text: str, name: str) -> Iterator[str]:
    """Yields each definition of the name, down to the next line that is no further indented."""
    word = search.tokens(name)[-1:]
    for offset in search.positions(text, word[0]) if word else ():
        if definition(Occurrence(path, text, offset, word[0])):
            start = text.rfind("\n", 0, offset) + 1
            depth = len(text[start:offset]) - len(text[start:offset].lstrip())
            end = re.compile(rf"\n[ \t]{{0,{depth}}}(?![)\]{{}}]|end\b)\S").search(text, offset)
            yield text[start : end.start() if end else len(text)]


@lru_cache(maxsize=512)
def _pattern(quote: str, in_comment: bool) -> re.Pattern[str] | None:
    quote = _LEADERS.sub("", quote) if in_comment else quote
    if not (tokens := list(_TOKEN.finditer(quote))):
        return None
    gap = rf"(?:\n{_LEADER}|[{_LAYOUT}])*+" if in_comment else f"[{_LAYOUT}]*+"
    body = gap.join(_literal(token[0]) for token in tokens)
    # The marks that close the quote say that a string or a list goes no further.
    tail = quote[tokens[-1].end() :]
    closing = """['"`]""" * bool(re.match("""['"`]""", tail)) + r"""[\s,('"`]*+\)""" * (")" in tail)
    return re.compile(body + closing)


def _literal(token: str) -> str:
    if token == MASK:
        return r"[^\n]{1,400}?"
    if not re.fullmatch(r"\w+", token):
        return re.escape(token)
    return rf"{token}(?<!\w{token})\b" if token.isascii() else token  # Chinese has no spaces between its words
