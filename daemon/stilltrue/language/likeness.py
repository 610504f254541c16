"""Whether two texts surely teach the same lesson, or contradict each other."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from stilltrue.language import words
from stilltrue.system.digests import digest_of
from stilltrue.text.patterns import lazy

ALIKE = 0.62
_POSTINGS = 48  # under one term, only so many of the latest groups are tried, which keeps the work linear
_CLAUSE = lazy(r"[.!?](?:\s|$)|[;,:()。！？；，：（）\n]| [-—–] |\bbut\b|但是?")
_NEGATION = lazy(
    r"(?<![\w`-])(?:never|not|no|avoid(?:ing)?|stop|instead of|rather than|(?<=\w )over|disable|forbid\w*|dont|"
    r"cannot|skip|turn off|without|unless)(?![\w`-])|n't\b|"
    r"不要|不能|不得|不用|不应|不可|不必|不是|不许|禁止|禁用|关闭|避免|切勿|请勿|勿|(?<![区分特类级识])别|而非|无需|不"
)
_DOUBLE = lazy(r"(?:\bnever|\bnot|n't) (?:forget|skip|avoid|stop|disable|turn off)|(?:别|不要)忘")
# "Never push without asking" means: ask, then push.
_BAN_UNTIL = lazy(
    r".*?(?:\bnever|\bnot|n't|\bno|\bavoid)\b(?P<later>[^.;]*?)\b(?:without|until|unless|before)\b(?P<earlier>.*)"
)
_END_OF_OBJECT = lazy(r"\b(?:to|for|in|on|when|with|from|because|as|since|at|if)\b")
_NEGATED_AFTER = lazy(r"\b(?:is|are) (?:forbidden|banned|not allowed|discouraged|deprecated|off)\b")
_SEQUENCES = (
    _BAN_UNTIL,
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
# Of each row, a project uses one.
_RIVALS = [
    set(words.terms(row)) for row in ("npm pnpm yarn bun", "pip uv poetry pipenv", "jest vitest mocha", "tabs spaces")
]
# These say little of what a rule is about.
EMPTY = frozenset(words.terms("run add file code change work write keep follow say tell want project"))
_REMOVAL = frozenset(words.terms("remove"))


class Gist(NamedTuple):
    terms: frozenset[str]
    denied: frozenset[str]  # what it says not to do or use
    affirmed: frozenset[str]
    limited: frozenset[str]  # what it rules out only on a condition, or in one of its clauses
    earlier: frozenset[str]  # where it gives an order: what comes first
    later: frozenset[str]
    literals: frozenset[str]  # the terms of its code spans, and its numbers
    negations: int


def gist(text: str) -> Gist:
    # In a span, even the commonest word is a name.
    folded = re.sub(
        r"`(\w+)`", lambda span: span[0] if words.terms(span[1]) else f"`{span[1]}name`", words.fold(text[:600])
    )
    order = (
        None if _DOUBLE.search(folded) else next(filter(None, (pattern.match(folded) for pattern in _SEQUENCES)), None)
    )
    earlier, later = (frozenset(words.terms(order[side]) if order else ()) for side in ("earlier", "later"))
    literals = frozenset(words.terms(" ".join(re.findall(r"`[^`]*`|\d+", folded))))
    terms = frozenset(words.terms(re.sub(r"\b(?:prefer|forget|without|over|until|unless)\b", " ", folded)))
    return Gist(terms, *_stances(folded), earlier - later, later - earlier, literals, len(_NEGATION.findall(folded)))


def _stances(folded: str) -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
    """Returns the terms that a text denies, affirms and limits."""
    denied, affirmed, limited = set[str](), set[str](), set[str]()
    for clause in _CLAUSE.split(folded):
        if after := _NEGATED_AFTER.search(clause):
            denied.update(words.terms(clause[: after.start()]))
        elif _DOUBLE.search(clause) or not (negation := _NEGATION.search(clause)):
            affirmed.update(words.terms(clause))
        elif ban := _BAN_UNTIL.match(clause):
            limited.update(words.terms(ban["later"]))
            affirmed.update(words.terms(ban["earlier"]))
        else:
            affirmed.update(words.terms(clause[: negation.start()]))
            rest = clause[negation.end() :]
            denied.update(words.terms(_END_OF_OBJECT.split(rest)[0]) or words.terms(rest))
    limited |= denied & affirmed
    return frozenset(denied - limited), frozenset(affirmed - limited), frozenset(limited)


def same(one: Gist, other: Gist) -> bool:
    shared = one.terms & other.terms
    if not shared or 2 * len(shared) < ALIKE * (len(one.terms) + len(other.terms)):
        return False
    ours, theirs = one.terms - shared, other.terms - shared
    if _opposed(one, other) or (bool(one.denied) != bool(other.denied) and not one.affirmed & other.affirmed):
        return False
    if (ours & one.literals and theirs & other.literals) or any(ours & pair and theirs & pair for pair in _CONTRARIES):
        return False
    if not ours and not theirs:  # One more negation turns a rule around, even where its object was not found.
        return one.negations % 2 == other.negations % 2
    # The same sentence with one word swapped is a different rule: "use pnpm" and "use yarn".
    return not len(ours) == len(theirs) == 1


def key(text: str) -> str:
    """Returns a digest of a lesson's words, by which an answer about it is remembered."""
    return digest_of(*words.tokens(text), length=20)


def stands_in(text: str, content: str) -> bool:
    """Returns True if a sentence, a line or a block of a note teaches the lesson."""
    own, breaks = gist(text), (r"\n|(?<=[.;。；]) ", r"\n", r"\n\s*(?:\n|[-*+] )")
    parts = {part.partition("<!--")[0] for pattern in breaks for part in re.split(pattern, content)}
    return any(same(own, gist(part)) for part in parts)


def contradicts(one: Gist, other: Gist) -> bool:
    """Returns True if one forbids what the other asks for, or if they choose differently between the same things."""
    ours, theirs = one.affirmed - other.affirmed, other.affirmed - one.affirmed
    for row in (row for row in _RIVALS if ours & row and theirs & row and not one.affirmed & other.affirmed & row):
        if len((one.terms ^ other.terms) - row - EMPTY) <= 1 or _have_one_subject(one, other):
            return True
    if _asks_for(one, other) or _asks_for(other, one):
        return _have_one_subject(one, other) or bool(one.denied & other.affirmed and other.denied & one.affirmed)
    numbers = all(any(map(str.isdigit, own)) for own in (ours, theirs)) and len(ours) == len(theirs) == 1
    differs = numbers or _is_reversed(one, other) or any(ours & pair and theirs & pair for pair in _CONTRARIES)
    return differs and _have_one_subject(one, other)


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


def _asks_for(one: Gist, other: Gist) -> bool:
    """Returns True if a text affirms all that the other denies. To remove a thing is not to ask for it."""
    denied = other.denied - EMPTY
    return bool(denied) and denied <= one.affirmed and _REMOVAL.isdisjoint(one.affirmed - other.terms)


def _have_one_subject(one: Gist, other: Gist) -> bool:
    """Returns True if the longer text has all of the shorter one, or at least half of it and two terms."""
    ours, theirs = one.terms - EMPTY, other.terms - EMPTY
    shared, least = len(ours & theirs), min(len(ours), len(theirs))
    return shared == least > 0 or shared >= max(2, least / 2)


def _opposed(one: Gist, other: Gist) -> bool:
    is_lifted = any(a.limited & b.affirmed - b.later for a, b in ((one, other), (other, one)))
    is_disputed = bool(one.denied & other.affirmed or other.denied & one.affirmed)
    return is_lifted or is_disputed or _is_reversed(one, other)


def _is_reversed(one: Gist, other: Gist) -> bool:
    return bool(one.earlier & other.later and one.later & other.earlier)
