"""The words that text may be made of: a language's dictionary, and the terms that programmers share."""

import os
from collections.abc import Collection, Container
from functools import cache, lru_cache

from stilltrue.text.languages import COMMON_WORDS
from stilltrue.text.patterns import lazy

_HUMP = lazy(r"[A-Z]{2,}s?(?![a-z])\d*|[A-Z]?[a-z\d]+|[A-Z]")
_ENDING = lazy(r"(?:s|es|ed|d|ing|er|able|ly)$")
_BRITISH = lazy(r"(?<=[iy])s(?=e|ing|ation)|(?<=o)u(?=r)")


def humps(name: str) -> list[str]:
    """Returns the words of a name. Digits stay with the word that they are in, as in `use` and `I18n`."""
    return _HUMP.findall(name)


@cache
def terms() -> frozenset[str]:
    """Returns the words that many projects use in their names, and the names of well-known tools and libraries."""
    with open(os.path.join(os.path.dirname(__file__), "terms.txt"), encoding="ascii") as stream:
        return frozenset(stream.read().split())


@cache
def numbered_terms() -> frozenset[str]:
    """Returns the terms that programmers put a number after, such as "step" and "python"."""
    return frozenset(term.rstrip("0123456789") for term in terms() if term[-1].isdigit())


@lru_cache(maxsize=3)
def dictionary(language: str) -> Container[str]:
    """Loads a language's words, which takes 0.5 s."""
    from spellchecker import SpellChecker

    return SpellChecker(language).word_frequency.dictionary


def is_term(word: str) -> bool:
    """Returns True for a programming term, including inflected forms such as "linting" and "memoized"."""
    own = word.lower()
    if own in terms():
        return True
    stem = _ENDING.sub("", own)
    return len(stem) > 3 and stem.isalpha() and stem != own and not terms().isdisjoint((stem, f"{stem}e"))


def is_english(word: str) -> bool:
    own = word.lower()
    american = _BRITISH.sub(lambda found: "z" * (found[0] == "s"), own)
    return is_term(own) or own in dictionary("en") or american in dictionary("en")


def foreign(words: Collection[str]) -> set[str]:
    """Returns the words that another language has, if the text that they make up is in that language."""
    lowered = {word.lower() for word in words}
    signs = {language: len(lowered.intersection(own.split())) for language, own in COMMON_WORDS.items()}
    for language in sorted(filter(signs.get, signs), key=lambda name: -signs[name])[:2]:
        own = {word for word in words if word.lower() in dictionary(language)}
        if sum(not is_english(word) for word in own) > 1:
            return own
    return set()
