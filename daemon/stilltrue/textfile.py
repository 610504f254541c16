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

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_COMMON_CHINESE = frozenset("的是不在有用要先和了为為中文件类類型内內容日期状狀态態时時后後前运運行使请請")


class Text(NamedTuple):
    """`content` keeps its own line ends, so encoding it gives the bytes that were read."""

    content: str
    encoding: str = "utf-8"
    bom: bytes = b""

    @property
    def newline(self) -> str:
        found = re.search(r"\r\n|\r|\n", self.content)
        return found[0] if found else "\n"

    def plain(self) -> str:
        return self.content.replace("\r\n", "\n").replace("\r", "\n")

    def lines(self) -> list[str]:
        """With their ends. `str.splitlines` would also split at characters that editors do not."""
        return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", self.content)

    def encode(self, content: str) -> bytes:
        try:
            return self.bom + content.encode(self.encoding, "surrogateescape")
        except UnicodeError:
            raise Failure(f"the file's encoding, {self.encoding}, cannot hold the new text; save it as UTF-8") from None


def read_bytes(path: str, limit: int = MAX_BYTES) -> bytes:
    """Never opens a FIFO or a device: opening one can block or act."""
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
    """What the ledger keeps of a file's bytes, to tell later whether they have changed."""
    return hashlib.sha256(data).hexdigest()[:32]


def file_digest(path: str) -> str:
    """Changes when the file's bytes do, or the reason why it cannot be read."""
    try:
        return digest(read_bytes(path))
    except Unreadable as error:
        return str(error)


def settled_stat(path: str) -> str:
    """Changes when the file's bytes do. Empty for a file written so lately that a further write might not show."""
    try:
        about = os.stat(path)
    except OSError:
        return ""
    is_settled = max(about.st_mtime, about.st_ctime) < time.time() - 3
    return f"{about.st_ino} {about.st_size} {about.st_mtime_ns} {about.st_ctime_ns} " if is_settled else ""


def decode(data: bytes) -> Text:
    bom, encoding = next((pair for pair in _BOMS if data.startswith(pair[0])), (b"", ""))
    body = data[len(bom) :]
    encoding = encoding or _guess(body)
    try:
        content = body.decode(encoding, "surrogateescape" if encoding == "utf-8" else "strict")
    except UnicodeError:
        raise Unreadable(f"it is not valid {encoding.upper()} text") from None
    if "\0" in content:
        raise Unreadable("it is a binary file, not text")
    return Text(content, encoding, bom)


def read(path: str, limit: int = MAX_BYTES) -> str:
    return decode(read_bytes(path, limit)).plain()


def read_or_empty(path: str) -> str:
    try:
        return read(path)
    except Unreadable:
        return ""


def _guess(body: bytes) -> str:
    if b"\0" in body:
        even, odd = body[0::2].count(0), body[1::2].count(0)
        if len(body) % 2 == 0 and max(even, odd) > max(len(body) // 20, 4 * min(even, odd)):
            return "utf-16-be" if even > odd else "utf-16-le"
        return "utf-8"
    loose = body.decode("utf-8", "replace")
    damaged = loose.count("\ufffd") - body.count("\ufffd".encode())
    if damaged * 4 <= len(loose) - len(loose.encode("ascii", "ignore")) - damaged:
        return "utf-8"
    scores = {name: _chinese_score(body, name) for name in ("gb18030", "big5")}
    best = max(scores, key=scores.__getitem__)
    if scores[best]:
        return best
    return "latin-1" if re.search(rb"[\x81\x8d\x8f\x90\x9d]", body) else "cp1252"


def _chinese_score(body: bytes, encoding: str) -> int:
    try:
        text = body.decode(encoding)
        return sum(char in _COMMON_CHINESE for char in text) if text.encode(encoding) == body else 0
    except UnicodeError:
        return 0
