"""Bytes to text and back, however the file was saved."""

import codecs
import hashlib
import os
import re
import stat
import time
from typing import NamedTuple

from stilltrue.errors import Failure, Unreadable

MAX_BYTES = 8 * 1024 * 1024

# The encodings that the manual lists.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5", "cp1252")
_BOM = "\ufeff"


class Text(NamedTuple):
    """`content` keeps its own line ends, so encoding it gives the bytes that were read, or is refused."""

    content: str
    encoding: str = "utf-8"
    bom: bytes = b""
    is_lossy: bool = False  # Big5 has two codes for some characters, and only one is ever written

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
        if self.is_lossy:
            raise Failure(f"writing the file as {self.encoding} would change other bytes of it; save it as UTF-8")
        try:
            return self.bom + content.encode(self.encoding, "surrogateescape")
        except UnicodeError:
            raise Failure(f"the file's encoding, {self.encoding}, cannot hold the new text; save it as UTF-8") from None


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


def digest(data: bytes) -> str:
    """Returns what the ledger keeps of a file's bytes, to tell later whether they have changed."""
    return hashlib.sha256(data).hexdigest()[:32]


def digest_of(*parts: object, length: int = 10) -> str:
    """Returns a short id that is the same whenever the parts are."""
    return digest("\0".join(map(str, parts)).encode(errors="surrogatepass"))[:length]


def file_digest(path: str) -> str:
    """Returns the digest of a file's bytes, or the reason why it cannot be read."""
    try:
        return digest(read_bytes(path))
    except Unreadable as error:
        return str(error)


def settled_stat(path: str, read_at: float | None = None) -> str:
    """Returns a value that changes with the file, or nothing if it is too fresh for a further write to show.

    `read_at` is when the file was read, if that was earlier.
    """
    try:
        about = os.stat(path)
    except (OSError, ValueError):
        return ""
    is_settled = max(about.st_mtime, about.st_ctime) < (read_at or time.time()) - 3
    return f"{about.st_ino} {about.st_size} {about.st_mtime_ns} {about.st_ctime_ns} " if is_settled else ""


def decode(data: bytes) -> Text:
    encoding = _encoding_of(data)
    try:
        content = data.decode(encoding, "surrogateescape" if encoding == "utf-8" else "strict")
    except UnicodeError:
        raise Unreadable(f"it is not valid {encoding.upper()} text") from None
    if "\0" in content:
        raise Unreadable("it is a binary file, not text")
    if encoding in ("utf-16", "utf-32"):  # these codecs drop the mark, and would write the machine's byte order
        encoding += "-le" if data.startswith(codecs.BOM_LE) else "-be"
        return Text(content, encoding, _BOM.encode(encoding))
    bom = _BOM.encode(encoding) if content.startswith(_BOM) else b""
    is_lossy = encoding != "utf-8" and content.encode(encoding, "replace") != data
    return Text(content.removeprefix(_BOM), encoding, bom, is_lossy)


def read(path: str, limit: int = MAX_BYTES) -> str:
    return decode(read_bytes(path, limit)).plain()


def read_or_empty(path: str) -> str:
    try:
        return read(path)
    except Unreadable:
        return ""


def _encoding_of(data: bytes) -> str:
    # chardet takes 0.2 s to load, twice the prompt hook's whole budget, so it is not asked about valid UTF-8.
    if b"\0" not in data and data.decode(errors="replace").encode() == data:
        return "utf-8"
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data), include_encodings=_ENCODINGS, no_match_encoding="utf-8", compat_names=False
    )
    return (found["encoding"] or "utf-8").removesuffix("-sig")
