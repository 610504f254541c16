"""How much the words of a sentence speak for a rule, or for a request.

Each line of rule_words.txt has a weight, then the terms that have it. benchmarks/fit_rule_words.py writes the file.
"""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path

from stilltrue.language import words
from stilltrue.language.chinese import HAN

TABLE = Path(__file__).with_suffix(".txt")


def balance(folded: str) -> float:
    return sum(_weights().get(term, 0) for term in terms(folded))


def terms(folded: str) -> set[str]:
    """Returns the stems, the Han characters alone and in pairs, and the first of them again after a `^`."""
    units = re.findall(rf"`name`|[a-z]+(?:'[a-z]+)?|[{HAN}]", folded)
    stems = [words.stem(unit) if unit[0].islower() else unit for unit in units]
    pairs = (one + other for one, other in pairwise(stems) if not (one.isascii() or other.isascii()))
    return {*stems, *pairs, *(f"^{first}" for first in stems[:1])}


@cache
def _weights() -> dict[str, float]:
    rows = map(str.split, TABLE.read_text(encoding="utf-8").splitlines())
    return {term: float(weight) for weight, *own in rows for term in own}
