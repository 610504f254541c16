"""A lesson that is about to be written to a log."""

from typing import Literal, NamedTuple

Kind = Literal["correction", "knowledge_gap", "best_practice", "insight", "error", "request"]
RULES: tuple[Kind, ...] = ("correction", "knowledge_gap", "best_practice", "insight")


class Lesson(NamedTuple):
    kind: Kind
    content: str
    fix: str = ""


class Origin(NamedTuple):
    root: str | None
    session: str
    source: str  # what the entry's Source will say
    users_own: bool  # the user said it, so even Passive mode records it
    is_doubtful: bool = False  # it may not be the user who said it, so they are asked
    is_typed: bool = False  # it is a rule in the user's words, or in words that they have accepted
    doubt: str = ""  # why it only may be a rule; such a one waits for a while, and then expires
    same_as: str = ""  # the key of the lesson that an agent says it repeats


class Recorded(NamedTuple):
    status: Literal["recorded", "repeated", "waiting", "queued", "skipped"]
    id: str = ""
    path: str = ""


class Capture(NamedTuple):
    lesson: Lesson
    origin: Origin
    commit: str | None
    at: float
    counts: bool  # as one more occurrence, if the log has it already
