"""Whether two texts are near enough to ask the user if they teach the same lesson."""

import math

from stilltrue.language import words
from stilltrue.language.likeness import EMPTY, Gist, disputed

# So many rules have one of these that sharing it, and nothing else, counts for less.
_COMMON = frozenset(words.terms("test check error doc function type implement"))
_NEAR, _ONE_COMMON_TERM = 0.18, 0.6
# The words of a row are near enough to ask about, and too far apart to join two lessons.
_ROWS = (
    "small smallest minimal minimum minimize tiny focused",
    "secret key token password sensitive",
    "unclear ambiguous clarify clarification unsure uncertain assume guess",
    "ask permission approval approve",
    "dead unused unreachable",
    "filler preamble pleasantry praise flattery fluff",
    "parallel parallelize concurrent concurrently",
    "convention pattern style",
    "descriptive meaningful",
    "summary summarize recap",
    "swallow silent silently",
    "main master",
    "immutable readonly mutation mutate",
    "hint annotation",
)
_KINDRED = {term: row[0] for row in map(words.terms, _ROWS) for term in row}


def nearness(one: Gist, other: Gist) -> float:
    """Returns the cosine of the two texts' terms, or 0 if they share too little to ask about."""
    ours, theirs = ({_KINDRED.get(term, term) for term in own.terms - EMPTY} for own in (one, other))
    shared = ours & theirs
    if not shared or (len(shared) == 1 and shared <= disputed(one, other)):
        return 0
    size = _ONE_COMMON_TERM if len(shared) == 1 and shared <= _COMMON else len(shared)
    cosine = size / math.sqrt(len(ours) * len(theirs))
    return cosine if cosine >= _NEAR else 0
