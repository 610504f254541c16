"""Writes to the user's memory file."""

from stilltrue import config
from stilltrue.edits import writer
from stilltrue.errors import Failure
from stilltrue.formats import user_memory
from stilltrue.language import secrets

MAX_NOTE_CHARS = 4000


def remember(note: str, settings: config.Settings, now: float, automatic: bool = False) -> str:
    """Returns the file's path."""
    if not note.strip() or "\0" in note:
        raise Failure("the note is empty" if not note.strip() else "the note holds a NUL character")
    if len(note) > MAX_NOTE_CHARS:
        raise Failure(f"the note is longer than {MAX_NOTE_CHARS:,} characters; keep it to a sentence or two")
    path = user_memory.locate(settings).path
    with writer.locked():
        draft = writer.OpenFile(path)
        draft.splice.append(user_memory.bullet(secrets.mask(note), now), gap=False)
        writer.apply("remember", [draft.change()], automatic=automatic)
    return path


def clear(settings: config.Settings) -> str:
    path = user_memory.locate(settings).path
    with writer.locked():
        writer.apply("memory clear", [writer.OpenFile(path).replaced_by(user_memory.EMPTY_MARKER)])
    return path
