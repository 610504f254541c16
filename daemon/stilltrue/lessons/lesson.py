"""A lesson on its way into a log."""

from typing import Literal, NamedTuple

Kind = Literal["correction", "knowledge_gap", "best_practice", "insight", "error", "request"]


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
