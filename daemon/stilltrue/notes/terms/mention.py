"""What extraction finds in a memory's text, before any kind of reference has claimed it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, get_args

from stilltrue.model import Details, Form, Reference, Tone

_RANK = {tone: rank for rank, tone in enumerate(get_args(Tone))}


class Word(NamedTuple):
    text: str
    line: int
    column: int


class Surroundings(NamedTuple):
    """What a kind may want to know about a whole line."""

    language: str | None  # of its fenced block; None in prose, and "tree" in a drawn tree
    context: Sequence[str]  # as `Passage.context`
    mentions: Sequence["Mention"]  # the others on the line
    tone_at: Callable[[int, int], tuple[Tone, bool]]  # of the text between two offsets, and whether it is a rule
    is_procedure: bool  # it stands in a skill, a command or a subagent
    lists: Callable[[], Sequence["Mention"]]  # those that start on it or just below


class Mention(NamedTuple):
    """A stretch of text, with what its place says about it. Fields that `Reference` has too mean the same."""

    form: Form
    text: str
    line: int
    column: int
    value: str = ""  # the path or name that it spells, without escapes or a fragment
    tone: Tone = "plain"
    bases: Sequence[str] = ()
    bases_only: bool = False
    sends_reader: bool = False
    fragment: str = ""
    details: Details = Details()
    words: Sequence[Word] = ()  # of a command
    around: "Surroundings | None" = None  # of a line
    is_rule: bool = False
    is_blamed: bool = False

    def reference(self, kind: str, target: str, details: Details | None = None, **changes: Any) -> Reference:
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
            self.bases_only,
            self.sends_reader,
            self.fragment,
            is_rule=self.is_rule,
            is_blamed=self.is_blamed,
            details=self.details if details is None else details,
        )
        return found._replace(**changes) if changes else found

    def part(
        self,
        kind: str,
        span: tuple[int, int],
        target: str,
        phrase: tuple[int, int] | None = None,
        details: Details | None = None,
        **changes: Any,
    ) -> Reference:
        """Returns a reference to the text between two offsets. Its tone is that of the `phrase` which it stands in."""
        tone, is_rule = self.around.tone_at(*(phrase or span)) if self.around else ("plain", False)
        place = {"text": self.text[span[0] : span[1]], "column": self.column + span[0]}
        changes = place | {"tone": weaker(self.tone, tone), "is_rule": is_rule} | changes
        return self.reference(kind, target, details or {}, **changes)

    def word(self, kind: str, word: Word, target: str, details: Details | None = None, **changes: Any) -> Reference:
        """Returns a reference to one word of a command."""
        return self.reference(kind, target, details or {}, **(word._asdict() | changes))


def weaker(one: Tone, other: Tone) -> Tone:
    return one if _RANK[one] >= _RANK[other] else other
