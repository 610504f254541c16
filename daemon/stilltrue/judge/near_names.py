"""How alike two names are, for "did you mean"."""

from collections import Counter
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from stilltrue.judge import swaps

NEAR = 0.8  # a typo, another separator or another letter case
RELATED = 0.5  # about half of their words are the same


class _Spelling(NamedTuple):
    words: set[str]
    letters: str
    bag: frozenset[str]  # its letters in no order: a second "a" is "aa"


def likeness(one: str, other: str) -> float:
    """Returns 1 for names with the same words, and 0 for names that have nothing in common."""
    first, second = _spelling(one), _spelling(other)
    shared = 2 * len(first.words & second.words) / (len(first.words) + len(second.words) or 1)
    if 2 * len(first.bag & second.bag) < NEAR * (len(first.bag) + len(second.bag)):
        return shared
    spelled = SequenceMatcher(None, first.letters, second.letters, autojunk=False).ratio()
    return max(shared, spelled if spelled >= NEAR else 0)


def closest(name: str, candidates: Iterable[str], least: float = NEAR) -> list[str]:
    """Returns the other names that are at least so alike, the nearest first."""
    scored = ((likeness(name, other), other) for other in set(candidates) - {name})
    return [other for _, other in sorted((-score, other) for score, other in scored if score >= least)]


@lru_cache(maxsize=2048)
def _spelling(name: str) -> _Spelling:
    letters = "".join(swaps.split(name)).lower() or name
    bag = frozenset(letter * (number + 1) for letter, times in Counter(letters).items() for number in range(times))
    return _Spelling(swaps.parts(name), letters, bag)
