"""HTML comments: hidden from the rest of the parser, and read for stamps and ignore marks."""

import re
from typing import NamedTuple

from stilltrue.system.digests import digest_of
from stilltrue.text.patterns import lazy

STAMP = lazy(r"[ \t]?<!--\s*stilltrue:\s*source=[^<>]{0,200}-->", re.IGNORECASE)
# The fields and front-matter keys that `stamp` writes. They are about a memory, not part of its words.
_BULLET = lazy(r"(?m)^[ \t>]*+(?:[-*+]|\d+[.)])[ \t]")
_STAMP_LINE = lazy(
    r"""(?im)^[ \t>*+-]{0,40}(?:source[ _]commit|verified|来源提交|验证日期)[*:：= \t]{1,8}["`]?"""
    r"""(?:[0-9a-f]{7,64}|\d{4}-\d\d-\d\d)["`]?[ \t]*$\n?"""
)
_MARK = lazy(r"\s*stilltrue\s*[:-]?\s*(ignore-file|ignore|selection|off|on)\b", re.IGNORECASE)
_FENCE = lazy(r"[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(`{3,}(?=[^`]*$)|~{3,})")
_SPAN_OR_OPENING = lazy(r"`[^`]*`|<!--")


class Comment(NamedTuple):
    line: int
    text: str

    @property
    def mark(self) -> str:
        found = _MARK.match(self.text)
        return found[1].lower() if found else ""

    def value(self, key: str) -> str | None:
        found = re.search(rf"\b{key}=(\S+)", self.text) if "stilltrue" in self.text.lower() else None
        return found[1] if found else None


def blank(lines: list[str]) -> tuple[list[str], list[Comment]]:
    """Returns the lines with each comment outside code turned into spaces, and the comments."""
    shown, comments = list(lines), []
    last_closing = max((number for number, line in enumerate(lines) if "-->" in line), default=-1)
    fence, opened, held = "", -1, []
    for number, line in enumerate(lines[: last_closing + 1]):
        if opened < 0 and (marker := _FENCE.match(line)):
            if not fence:
                fence = marker[1]
            elif marker[1].startswith(fence) and not line[marker.end() :].strip():
                fence = ""
            continue
        at, pieces = 0, []
        while not fence and at < len(line):
            if opened < 0:
                start = next((hit.start() for hit in _SPAN_OR_OPENING.finditer(line, at) if hit[0] == "<!--"), -1)
                if start < 0:
                    break
                pieces.append(line[at:start])
                opened, at = number, start
            end = line.find("-->", at)
            stop = len(line) if end < 0 else end + 3
            held.append(line[at:stop])
            pieces.append(" " * (stop - at))
            at = stop
            if end >= 0:
                comments.append(Comment(opened + 1, "\n".join(held)[4:-3]))
                opened, held = -1, []
        shown[number] = "".join(pieces) + line[at:]
    return shown, comments


def without_stamps(text: str) -> str:
    return _STAMP_LINE.sub("", STAMP.sub("", text) if "<!--" in text else text)


def squash(text: str) -> str:
    """Returns a memory's words without their layout, so that reflowing or renumbering it changes nothing."""
    return "".join(_BULLET.sub("", without_stamps(text)).split())


def digest_of_words(text: str) -> str:
    """Returns a digest of a text that ignores its layout. `Memory.words` and stored readings use it."""
    return digest_of(squash(text), length=16)
