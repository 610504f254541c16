"""Short values that change when their content does."""

import hashlib
import os
import time

from stilltrue.errors import Unreadable
from stilltrue.text.textfile import read_bytes


def digest(data: bytes) -> str:
    """Returns a digest of the bytes, which is stored and so must stay the same from release to release."""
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
