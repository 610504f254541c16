"""Groups a review's decisions by what the user has to do."""

from collections.abc import Sequence
from typing import NamedTuple

from stilltrue.review.decisions import Decision
from stilltrue.text.terminal import count

_SHOWN = 5
# These kinds are settled together, whatever each one's own command is.
_TOGETHER = {
    "lesson": ("Say which of {} to keep", "lesson", ""),
    "alike": ("Say whether each of {} is one lesson", "pair", ""),
    "conflict": ("Settle {} between rules", "contradiction", ""),
    "promote": ("Promote {}", "lesson", "stilltrue promote"),
    "share": ("Add {} to the team's instructions", "lesson", "stilltrue promote --team"),
    "failing": ("Reword {} that you still repeat", "promoted rule", ""),
    "disabled": ("Look at {} that agents keep calling wrong", "memory", "stilltrue review weekly --decide"),
}


class Chore(NamedTuple):
    text: str
    command: str
    decisions: Sequence[Decision]  # the most harmful first

    @property
    def shown(self) -> Sequence[Decision]:
        return self.decisions[:_SHOWN]


def of(decisions: Sequence[Decision]) -> list[Chore]:
    """Groups the decisions into chores, in the order of each chore's first decision."""
    groups: dict[tuple[str, str], list[Decision]] = {}
    for one in decisions:
        groups.setdefault((one.kind, "" if one.kind in _TOGETHER else one.command), []).append(one)
    return list(map(_chore, groups.values()))


def _chore(own: list[Decision]) -> Chore:
    first = own[0]
    if len(own) == 1:
        return Chore(first.text, first.command, own)
    if first.kind in _TOGETHER:
        words, noun, command = _TOGETHER[first.kind]
        return Chore(words.format(count(len(own), noun)), command or first.command, own)
    memories = len({finding.memory for one in own for finding in one.findings})
    text = f"Fix {count(memories, 'memory')}, from {count(len(own), 'cause')}"
    return Chore(text if memories else f"Go through {count(len(own), 'thing')}", first.command, own)
