"""Whether two texts teach the same lesson, in any words, and never when one is the other's opposite."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from stilltrue.language import words
from stilltrue.text.patterns import lazy

ALIKE = 0.62
_POSTINGS = 48  # under one term, only so many of the latest groups are tried, which keeps the work linear
_CLAUSE = lazy(r"[.!?](?:\s|$)|[;,:()。！？；，：（）\n]| [-—–] |\bbut\b|但是?")
_NEGATION = lazy(
    r"\b(?:never|not|no|avoid|stop|instead of|rather than|(?<=\w )over|disable|forbid\w*|dont|cannot|skip|"
    r"turn off)\b|n't\b|"
    r"不要|不能|不得|不用|不应|不可|不必|不是|不许|禁止|禁用|关闭|避免|切勿|请勿|勿|(?<![区分特类级识])别|而非|无需|不"
)
_DOUBLE = lazy(
    r"(?:\bnever|\bnot|n't)\b.*\b(?:without|until|unless|before)\b|(?:\bnever|\bnot|n't) (?:forget|skip)|(?:别|不要)忘"
)
_END_OF_OBJECT = lazy(r"\b(?:to|for|in|on|when|with|from|because|as|since|at|if)\b")
_NEGATED_AFTER = lazy(r"\b(?:is|are) (?:forbidden|banned|not allowed|discouraged|deprecated|off)\b")
_SEQUENCES = (
    lazy(r"^\W*before (?P<later>[^,]*),(?P<earlier>.*)"),
    lazy(r"^\W*after (?P<earlier>[^,]*),(?P<later>.*)"),
    lazy(r"(?P<earlier>.*?)\b(?:before|prior to|then)\b(?P<later>.*)"),
    lazy(r"(?P<later>.*?)\bafter\b(?P<earlier>.*)"),
    lazy(r"先(?P<earlier>.*?)(?:再|然后)(?P<later>.*)"),
    lazy(r"(?P<later>.*?)(?<![当目提])前(?!端)(?P<earlier>.*)"),
    lazy(r"(?P<earlier>.*?)(?<![以最然])后(?![端台])(?P<later>.*)"),
)
_CONTRARIES = [
    set(words.terms(pair))
    for pair in ("add delete", "enable disable", "include exclude", "tabs spaces", "sync async", "true false")
]


class Gist(NamedTuple):
    terms: frozenset[str]
    denied: frozenset[str]  # what it says not to do or use
    affirmed: frozenset[str]
    earlier: frozenset[str]  # where it gives an order: what comes first
    later: frozenset[str]
    literals: frozenset[str]  # the terms of its code spans, and its numbers


def gist(text: str) -> Gist:
    folded = words.fold(text[:600])
    denied: set[str] = set()
    affirmed: set[str] = set()
    for clause in _CLAUSE.split(folded):
        negation = None if _DOUBLE.search(clause) else _NEGATION.search(clause)
        if after := _NEGATED_AFTER.search(clause):
            denied.update(words.terms(clause[: after.start()]))
        elif negation:
            affirmed.update(words.terms(clause[: negation.start()]))
            rest = clause[negation.end() :]
            denied.update(words.terms(_END_OF_OBJECT.split(rest)[0]) or words.terms(rest))
        else:
            affirmed.update(words.terms(clause))
    order = (
        None if _DOUBLE.search(folded) else next(filter(None, (pattern.match(folded) for pattern in _SEQUENCES)), None)
    )
    earlier, later = (frozenset(words.terms(order[side]) if order else ()) for side in ("earlier", "later"))
    literals = frozenset(words.terms(" ".join(re.findall(r"`[^`]*`|\d+", folded))))
    terms = frozenset(words.terms(re.sub(r"\b(?:prefer|forget|without|over|until|unless)\b", " ", folded)))
    return Gist(
        terms, frozenset(denied - affirmed), frozenset(affirmed - denied), earlier - later, later - earlier, literals
    )


def same(one: Gist, other: Gist) -> bool:
    shared = one.terms & other.terms
    if not shared or 2 * len(shared) < ALIKE * (len(one.terms) + len(other.terms)):
        return False
    ours, theirs = one.terms - shared, other.terms - shared
    if _opposed(one, other) or (bool(one.denied) != bool(other.denied) and not one.affirmed & other.affirmed):
        return False
    if (ours & one.literals and theirs & other.literals) or any(ours & pair and theirs & pair for pair in _CONTRARIES):
        return False
    # The same sentence with one word swapped is a different rule: "use pnpm" and "use yarn".
    return not len(ours) == len(theirs) == 1


def groups(gists: Sequence[Gist], keys: Sequence[str] = ()) -> list[list[int]]:
    """Indexes, grouped by lesson. Equal keys always mean the same lesson. No group holds two opposites."""
    rarity = Counter(term for one in gists for term in one.terms)
    found: list[list[int]] = []
    wordings: list[list[Gist]] = []
    exact: dict[object, int] = {}
    postings: dict[str, list[int]] = {}
    for at, one in enumerate(gists):
        key = keys[at] if keys else ""
        group = exact.get(key) if key in exact else exact.get(one) if one.terms else None
        # Two texts that are alike enough share one of the rarer terms of each.
        rare = sorted(one.terms, key=lambda term: (rarity[term], term))[: len(one.terms) * 3 // 5 + 1]
        if group is None:
            near = Counter(group for term in rare for group in postings.get(term, ())[-_POSTINGS:])
            group = next((group for group, _ in near.most_common(8) if _fits(one, wordings[group])), None)
        if group is None:
            group = len(found)
            found.append([])
            wordings.append([])
        found[group].append(at)
        if one not in exact and len(wordings[group]) < 5:
            wordings[group].append(one)
            for term in rare:
                postings.setdefault(term, []).append(group)
        exact.setdefault(one, group)
        if key:
            exact.setdefault(key, group)
    return found


def _fits(one: Gist, wordings: list[Gist]) -> bool:
    return any(same(one, other) for other in wordings) and not any(_opposed(one, other) for other in wordings)


def _opposed(one: Gist, other: Gist) -> bool:
    reversed_order = one.earlier & other.later and one.later & other.earlier
    return bool(one.denied & other.affirmed or other.denied & one.affirmed or reversed_order)
