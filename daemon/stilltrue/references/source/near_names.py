"""How alike two names are, for "did you mean"."""

from collections.abc import Iterable
from difflib import SequenceMatcher

from stilltrue.references.source import swaps

NEAR = 0.8  # a typo, another separator or another letter case
RELATED = 0.5  # about half of their words are the same


def likeness(one: str, other: str) -> float:
    """Returns 1 for names with the same words, and 0 for names that have nothing in common."""
    words, others = swaps.parts(one), swaps.parts(other)
    shared = 2 * len(words & others) / (len(words) + len(others) or 1)
    first, second = ("".join(swaps.split(name)).lower() or name for name in (one, other))
    matcher = SequenceMatcher(None, first, second, autojunk=False)
    spelled = matcher.ratio() if matcher.real_quick_ratio() >= NEAR and matcher.quick_ratio() >= NEAR else 0
    return max(shared, spelled if spelled >= NEAR else 0)


def closest(name: str, candidates: Iterable[str], least: float = NEAR) -> list[str]:
    """Returns the other names that are at least so alike, the nearest first."""
    scored = sorted((-likeness(name, other), other) for other in set(candidates) - {name})
    return [other for score, other in scored if -score >= least]
