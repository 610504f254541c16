"""What the daily review asks about lessons: whether one is a rule, whether two are one, and which of two stands."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from itertools import islice
from typing import NamedTuple

from stilltrue.language import likeness, rule_signs
from stilltrue.language.nearness import nearness
from stilltrue.ledger import Ledger
from stilltrue.lessons import waiting
from stilltrue.review.decisions import Decision, place_of
from stilltrue.review.lessons import LoggedLesson
from stilltrue.system import clock, pathnames
from stilltrue.text.terminal import gist

MOST = 5  # of each sort in one review
_COMMAND = "stilltrue review daily --decide"
_COMPARED, _RECENT_DAYS = 300, 30
_RULE, _CONFLICT, _ALIKE = 4, 6, 2  # their harm


class _Lesson(NamedTuple):
    group: Sequence[LoggedLesson]
    at: float  # when it was last said
    gist: likeness.Gist

    @property
    def keys(self) -> set[str]:
        return {likeness.key(one.text) for one in self.group}


def about_waiting(ledger: Ledger, now: float) -> Iterator[Decision]:
    """Yields questions about the likeliest waiting rules. The others follow once these are answered."""
    waiting.expire(ledger, now)
    every = (one for one in waiting.every(ledger) if not one.is_rejected)
    for notice, capture, _ in sorted(every, key=lambda one: -rule_signs.weight(one.capture.lesson.content))[:MOST]:
        text = " Fix: ".join(filter(None, capture.lesson[1:]))
        where, keys = pathnames.short(capture.origin.root or ""), [f"lesson {notice.id}"]
        yield Decision(
            "lesson", keys, f"Keep this? {text}", _COMMAND, _RULE, where, capture.origin.doubt, notice=notice
        )


def about_pairs(ledger: Ledger, groups: Sequence[Sequence[LoggedLesson]], now: float) -> Iterator[Decision]:
    typed = ledger.captures.typed()
    dated = ((max(_said_at(one, typed) for one in group), group) for group in groups if group[0].log == "LEARNINGS.md")
    latest = sorted(dated, key=lambda pair: -pair[0])[:_COMPARED]
    lessons = [_Lesson(group, at, likeness.gist(group[0].text)) for at, group in latest]
    found = _pairs(lessons, set(ledger.captures.pairs()), now)
    ranked = sorted(islice(found, 10 * MOST), key=lambda pair: (-pair[0].harm, -pair[1]))
    yield from (decision for decision, _ in ranked[:MOST])


def _said_at(lesson: LoggedLesson, typed: dict[str, tuple[str, float]]) -> float:
    if lesson.entry.id in typed and not lesson.is_user_level:
        return typed[lesson.entry.id][1]
    return datetime.combine(max(lesson.days(), default=date(2000, 1, 1)), time()).timestamp()


def _pairs(lessons: Sequence[_Lesson], answered: set[frozenset[str]], now: float) -> Iterator[tuple[Decision, float]]:
    """Yields a question for each recent lesson, with the pair's nearness: about a conflict, or else its nearest."""
    for at, new in enumerate(lessons):
        if now - new.at > _RECENT_DAYS * clock.DAY:
            return
        opposed, alike = list[_Lesson](), list[tuple[float, _Lesson]]()
        for old in lessons[at + 1 :]:
            if likeness.contradicts(new.gist, old.gist):
                if not _is_answered(new, old, answered):
                    opposed.append(old)
            elif (near := nearness(new.gist, old.gist)) and not _is_answered(new, old, answered):
                alike.append((near, old))
        if conflict := next(filter(None, (_conflict(new, old) for old in opposed)), None):
            yield conflict, 1
        elif alike:
            near, old = max(alike, key=lambda pair: pair[0])
            yield _question("alike", "Are these one lesson? {} And: {}", _ALIKE, new.group[:1], old.group[:1]), near


def _is_answered(one: _Lesson, other: _Lesson, answered: set[frozenset[str]]) -> bool:
    return any({a, b} in answered for a in one.keys for b in other.keys)


def _conflict(new: _Lesson, old: _Lesson) -> Decision | None:
    """Returns the question of which rule stands, or None if no one agent receives both."""

    def meeting(ours: _Lesson, theirs: _Lesson) -> list[LoggedLesson]:
        places = {one.repository for one in theirs.group}
        return [one for one in ours.group if one.is_user_level or "" in places or one.repository in places]

    newer, older = meeting(new, old), meeting(old, new)
    return (
        _question("conflict", "Which stands? Newer: {} Older: {}", _CONFLICT, newer, older) if newer and older else None
    )


def _question(kind: str, words: str, harm: int, *sides: Sequence[LoggedLesson]) -> Decision:
    key = " ".join([kind, *sorted(likeness.key(side[0].text) for side in sides)])
    text = words.format(*(f'"{gist(side[0].text, 200)}"' for side in sides))
    where = " and ".join(place_of([side[0].memory]) for side in sides)
    return Decision(kind, [key], text, _COMMAND, harm, where, sides=sides)
