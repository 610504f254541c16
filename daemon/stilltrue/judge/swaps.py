"""Finds the word that replaced another, from lines that changed by exactly that substitution."""

import re
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from stilltrue.git import search
from stilltrue.index.source_text import source_text
from stilltrue.masking import secrets
from stilltrue.text.patterns import lazy

IDENTIFIER = lazy(r"[A-Za-z_]\w*")
_MAX_LINES = 2000
_SETTING = 300  # characters on each side of a word, which tell whether it is a credential
_COMMON_PARTS = frozenset(("api", "key", "token", "secret", "url"))  # unrelated settings end in these


class Swap(NamedTuple):
    word: str
    is_sure: bool


def swaps(
    old: bytes, new: bytes, word: str, shape: re.Pattern[str] = IDENTIFIER, on: Callable[[str], object] = bool
) -> list[Swap]:
    """Returns the words of this shape that stand where the old one did, on lines that `on` accepts, best first."""
    before, after, removed, added = _compared(old, new)
    telling = parts(word) - _COMMON_PARTS if word.isupper() else parts(word)
    exact: Counter[str] = Counter()
    near: Counter[str] = Counter()
    lost = [at for at in _rarest(removed, word) if word in before[at] and on(before[at])][:50]
    for at, offset in ((n, start) for n in lost for start in list(search.positions(before[n], word))[:1]):
        for other in (other for other in added if after[other].startswith(before[at][:offset])):
            if not (found := shape.match(after[other], offset)) or found[0] == word:
                continue
            is_exact = before[at].replace(word, found[0]) == after[other]
            if not (is_exact or (offset and parts(word) & parts(found[0]))):
                continue
            if found[0] not in secrets.from_code(after[other][max(0, offset - _SETTING) : found.end() + _SETTING]):
                continue
            if is_exact:
                has_same_body = len(following := "".join(before[at + 1 : at + 3])) > 12 and following == "".join(
                    after[other + 1 : other + 3]
                )
                exact[found[0]] += 1 + has_same_body + bool(telling & parts(found[0]))
            else:
                near[found[0]] += len(parts(word) & parts(found[0]))
    ranked = exact.most_common(3)
    is_sure = bool(ranked) and ranked[0][1] >= 2 and (len(ranked) == 1 or ranked[0][1] > ranked[1][1])
    names = dict.fromkeys(name for name, _ in (*ranked, *near.most_common(2)))
    return [Swap(name, is_sure and not number) for number, name in enumerate(names)]


def _rarest(by_token: dict[str, list[int]], word: str) -> list[int]:
    return min((by_token.get(token, []) for token in search.tokens(word)), key=len, default=[])


@lru_cache(maxsize=2)
def _compared(old: bytes, new: bytes) -> tuple[list[str], list[str], dict[str, list[int]], list[int]]:
    """Returns the lines of both versions, then the numbers of those that went, by their tokens, and that came."""
    before, after = ([line.strip() for line in source_text(data).split("\n")] for data in (old, new))
    kept = set(before) & set(after)
    removed, added = ([at for at, line in enumerate(lines) if line not in kept] for lines in (before, after))
    by_token: dict[str, list[int]] = {}
    for at in removed:
        for token in set(search.tokens(before[at])):
            by_token.setdefault(token, []).append(at)
    return before, after, by_token, added[:_MAX_LINES]


def split(name: str) -> list[str]:
    """Returns the words that an identifier is made of."""
    return re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)


def parts(name: str) -> set[str]:
    return {part.lower().removesuffix("s") for part in split(name)}
