"""Bytes to text and back, however the file was saved."""

import os
import re
import stat
from itertools import product
from typing import NamedTuple

from stilltrue.errors import Failure, Unreadable

MAX_BYTES = 8 * 1024 * 1024

# The encodings that the manual lists. A codec that adds a byte order mark by itself is only read.
_WRITTEN = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "gb18030", "big5", "big5hkscs", "cp1252")
_DETECTED = frozenset("ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 gb18030 big5hkscs cp1252".split())
_BOM = "\ufeff"


class Text(NamedTuple):
    """`content` keeps its own line ends, so encoding it gives the bytes that were read, or is refused."""

    content: str
    as_read: tuple[str, bytes] = ("", b"")  # the content before any edit, and its bytes

    @property
    def newline(self) -> str:
        found = re.search(r"\r\n|\r|\n", self.content)
        return found[0] if found else "\n"

    def plain(self) -> str:
        return self.content.replace("\r\n", "\n").replace("\r", "\n") if "\r" in self.content else self.content

    def lines(self) -> list[str]:
        """Returns the lines with their ends. `str.splitlines` would also split at characters that editors do not."""
        return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", self.content)

    def with_line_ends(self, plain: str) -> str:
        """Returns a new version of the text with this one's line ends. If those are mixed, each line keeps its own."""
        new = Text(plain.replace("\n", self.newline))
        if self.plain().replace("\n", self.newline) == self.content:
            return new.content
        from difflib import SequenceMatcher

        lines, own = new.lines(), self.lines()
        matcher = SequenceMatcher(None, Text(self.plain()).lines(), Text(plain).lines(), autojunk=False)
        for old_start, start, size in matcher.get_matching_blocks():
            lines[start : start + size] = own[old_start : old_start + size]
        return "".join(lines)

    def encode(self, content: str) -> bytes:
        """Writes new content in the first way that gives the bytes which were read for the old."""
        old, old_data = self.as_read
        for encoding, mark in product(_WRITTEN, ("", _BOM, _BOM * 2)):
            if _encoded(mark + old, encoding) == old_data:
                if (data := _encoded(mark + content, encoding)) is None:
                    raise Failure(f"the file's encoding, {encoding}, cannot hold the new text; save it as UTF-8")
                return data
        # Big5 has two codes for some characters, and only one is ever written.
        raise Failure("writing the file in its encoding would change other bytes of it; save it as UTF-8")


def _encoded(content: str, encoding: str) -> bytes | None:
    try:
        return content.encode(encoding, "surrogateescape")
    except UnicodeError:
        return None


def read_bytes(path: str, limit: int = MAX_BYTES) -> bytes:
    """Returns a regular file's bytes. It never opens a FIFO or a device, which could block or act."""
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise Unreadable("it is not a regular file")
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as stream:
            size = os.fstat(stream.fileno()).st_size
            if size > limit:
                raise Unreadable(f"it is larger than the limit of {limit // 1024:,} KiB")
            return stream.read(size + 4096)
    except OSError as error:
        raise Unreadable(f"it cannot be read ({(error.strerror or 'unknown cause').lower()})") from error
    except ValueError as error:
        raise Unreadable("its name is not a valid path") from error


def encoding_of(data: bytes) -> str:
    # `chardet.detect` is this, and then a guess at the language, which takes ten times as long.
    from chardet import EncodingEra
    from chardet.pipeline.orchestrator import _run_pipeline_core as detect

    found = detect(data, EncodingEra.ALL, len(data) + 1, include_encodings=_DETECTED, no_match_encoding="utf-8")
    return found[0].encoding or "utf-8"


def to_text(data: bytes, encoding: str = "") -> str:
    """The one way from the bytes of a note, a setting or source code to text. `encoding` is one that was detected."""
    try:
        return data.decode(encoding or encoding_of(data), "surrogateescape").removeprefix(_BOM)
    except UnicodeDecodeError as error:
        raise Unreadable(f"it is not valid {error.encoding.upper()} text") from None


def decode(data: bytes, encoding: str = "") -> Text:
    if "\0" in (content := to_text(data, encoding)):
        raise Unreadable("it is a binary file, not text")
    return Text(content, (content, data))


def read(path: str, limit: int = MAX_BYTES) -> str:
    return decode(read_bytes(path, limit)).plain()


def read_or_empty(path: str) -> str:
    try:
        return read(path)
    except Unreadable:
        return ""
