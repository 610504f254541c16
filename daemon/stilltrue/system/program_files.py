"""Files that programs keep for themselves, and that no editor saves."""

import os

from stilltrue.errors import Unreadable
from stilltrue.text.textfile import read_bytes


def private(folder: str) -> str:
    """Makes a folder, and any missing parent, that only its owner can enter."""
    if not os.path.isdir(folder):
        private(os.path.dirname(folder))
        os.makedirs(folder, mode=0o700, exist_ok=True)
    return folder


def save(path: str, text: str | bytes) -> None:
    """Replaces a file in a single step."""
    private(os.path.dirname(path))
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as stream:
            stream.write(text if isinstance(text, bytes) else text.encode(errors="replace"))
        os.replace(draft, path)
    finally:
        if os.path.exists(draft):
            os.unlink(draft)


def read(path: str) -> str:
    """Returns a file's text, or an empty string if it cannot be read."""
    try:
        return os.fsdecode(read_bytes(path))
    except Unreadable:
        return ""
