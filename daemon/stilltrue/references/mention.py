"""What extraction finds in a memory's text, before any kind of reference has claimed it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from stilltrue.model import Form, Reference, Tone


class Word(NamedTuple):
    text: str
    line: int
    column: int


class Mention(NamedTuple):
    """A stretch of text, with what its place says about it. The fields from `tone` on are those of `Reference`."""

    form: Form
    text: str
    line: int
    column: int
    value: str = ""  # the path or name that it spells, without escapes or a fragment
    tone: Tone = "plain"
    bases: Sequence[str] = ()
    pinned: bool = False
    pointed: bool = False
    fragment: str = ""
    details: Mapping[str, Any] = {}

    def reference(self, kind: str, target: str, **changes: Any) -> Reference:
        """Returns a reference at this place, with this tone and context."""
        found = Reference(
            kind,
            self.form,
            self.text,
            self.line,
            self.column,
            target,
            self.tone,
            self.bases,
            self.pinned,
            self.pointed,
            self.fragment,
            details=self.details,
        )
        return found._replace(**changes) if changes else found
