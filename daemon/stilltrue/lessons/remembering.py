"""Writes to the user's memory file."""

from typing import NamedTuple

from stilltrue import config
from stilltrue.edits import writer
from stilltrue.errors import Failure
from stilltrue.lessons.workspace_terms import WorkspaceTerms
from stilltrue.masking import secrets
from stilltrue.notes import user_memory
from stilltrue.notes.log_writing import one_line

MAX_NOTE_CHARS = 4000


class Remembered(NamedTuple):
    path: str
    masked: bool  # a word of the note was taken for a secret

    @property
    def remarks(self) -> list[str]:
        return [f"a possible secret was replaced with {secrets.MASK}; edit the file if it was not one"] * self.masked


def remember(note: str, root: str | None, settings: config.Settings, now: float, automatic: bool = False) -> Remembered:
    """Adds a note to the user memory. `root` is the workspace whose terms the note may use."""
    if not note.strip() or "\0" in note:
        raise Failure("the note is empty" if not note.strip() else "the note contains a NUL character")
    if len(note) > MAX_NOTE_CHARS:
        raise Failure(f"the note is longer than {MAX_NOTE_CHARS:,} characters; keep it to a sentence or two")
    path = user_memory.locate(settings).path
    masked = secrets.mask(note, WorkspaceTerms(root))
    with writer.locked():
        draft = writer.OpenFile(path)
        draft.splice.append(user_memory.bullet(one_line(masked), now), gap=False)
        writer.apply("remember", [draft.change()], automatic=automatic)
    return Remembered(path, masked != note)


def clear(settings: config.Settings) -> str:
    path = user_memory.locate(settings).path
    with writer.locked():
        writer.apply("memory clear", [writer.OpenFile(path).replaced_by(user_memory.EMPTY_MARKER)])
    return path
