"""Reads the few files that every prompt needs, such as settings. The encoding of each is detected only once."""

import contextlib
import os

from stilltrue.errors import Unreadable
from stilltrue.system import digests, program_files
from stilltrue.text import textfile

# It holds a file for each content that was seen, named by its digest. Nothing is noted until this is set.
folder = ""


def read(path: str) -> str:
    data = textfile.read_bytes(path)
    note = os.path.join(folder, digests.digest(data))
    if not (encoding := folder and program_files.read(note)):
        encoding = textfile.encoding_of(data)
        if os.path.isdir(os.path.dirname(folder)):
            with contextlib.suppress(OSError):  # then the next run detects it again
                program_files.save(note, encoding)
    return textfile.decode(data, encoding).plain()


def read_or_empty(path: str) -> str:
    try:
        return read(path)
    except Unreadable:
        return ""


def forget(before: float) -> None:
    with contextlib.suppress(FileNotFoundError):
        for entry in os.scandir(folder):
            if entry.stat().st_mtime < before:
                os.unlink(entry)
