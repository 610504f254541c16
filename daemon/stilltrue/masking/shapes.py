"""Tells a token that is made of words, such as `src/useCart.ts`, from one that may be a password or a key."""

import errno
import re
from collections.abc import Container

from stilltrue.masking import vocabulary
from stilltrue.text.patterns import lazy

_RUN = lazy(r"[^\W_]+(?:['’](?:s|t|re|ve|ll|d|m)\b)?")
_FIGURE = lazy(
    r"""(?ix) (?<![a-z\d]) (?:
        \d{4}[-/]\d\d[-/]\d\d (?:T[\d:]+Z?)?        # a date
      | \d{1,3}(?:[,_]\d{3})+ | \d{1,3}0{3,}        # a grouped or round number
      | v?\d{1,4} (?:\.(?:\d{1,3}|x)){1,3}          # a version
      | \d{1,4} (?:x\d{1,4}|px|r?em|[dsl]?v[hw]|pt|dp|sp|[mnu]?s|min|[hdkmxp]|[kmgt]i?b|xl|xx|fps|hz|st|nd|rd|th|bit)
      | \#[0-9a-f]{6} | 0[ox][0-9a-f]{1,4}          # a colour, a file's mode
    ) (?![a-z\d])"""
)
# Punctuation that passwords are asked to have, at a place where names do not have it.
_DECORATED = lazy(
    r"""(?x) [^\W_] (?:
        [!$%^&*?~] | [!$%^&*?~\#@]{2,}
      | (?<!\.md) (?<![A-Z]) \#                     # not before a page's anchor, nor in C#
      | @ (?! [a-z-]+\. | (?:latest|next|beta|main|localhost|host|v\d+)\b | \^?\d\d?(?:\.|$) )  # a host or a version
    ) [^\W_] | \w\w[$^&\#@]+$ | ^[A-Z][a-z]+@\d+$"""
)
_IS_PATH = lazy(r"/|^[^.]*(?:\.[a-z]{1,6})?\.[a-z]{1,5}$")  # with a folder, or at most two endings
_IS_PLAIN = lazy(r"[a-z\d_.@*~-]*/[a-z\d_./@*~-]*|[a-z\d_*-]*\.[a-z.]+|[a-z_.-]+")  # such as `db/ui.ts`
_HAS_NUMBER = lazy(r"[a-z][-_.+](?:\d{4,}|123)|\d{4,}[-_.+][A-Za-z]|^[A-Z][a-z]+[-_.+]\d{3}")  # such as a year
_IS_NO_PHRASE = lazy(
    r"""(?x) ^(?: [A-Z_]+_[A-Z_]+=? | [A-Z]+-\d{1,3} | [A-Za-z]+[-'’][a-z]+ | \w+\.\w+
      | [A-Za-z][a-z]+_?(?:[Kk]ey|[Tt]oken|[Ii]d) )$ | ^- | [/(] | \.[a-z]{1,4}$ | env\."""
)
_UUID = lazy(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TWO_LETTERS = frozenset(own for word in "as at by db id in is of on to ui up".split() for own in (word, word.title()))
_SHORT = 3  # letters, which are too few to keep anything secret


def unknown_parts(token: str, known: Container[str], is_wary: bool) -> list[str]:
    """Returns what keeps a token from being ordinary: those of its words, or else all of it, that `known` lacks.

    With `is_wary` the sentence is about a credential, so rare words and names of several words count too.
    """
    if token in known or _is_named(token):
        return []
    plain = _FIGURE.sub("0", token)
    runs = _RUN.findall(plain)
    is_path = bool(_IS_PATH.search(plain))
    digits = [len(run) for run in runs if run.isdigit()]
    pieces = (piece for piece in (plain, *plain.split("/")) if len(piece) > 7 and not _IS_PLAIN.fullmatch(piece))
    is_coded = sum(digits) > 10 or any(map(_is_choppy, pieces))
    if _DECORATED.search(plain) or _HAS_NUMBER.search(plain) or is_coded or (is_wary and _is_phrase(plain)):
        return [token]
    # A passphrase is a row of everyday words. A name is a row of the words that programmers use.
    takes_any_word = not is_wary and (is_path or len(runs) == 1 or bool(re.fullmatch(r"[A-Za-z]+-[a-z]+", plain)))
    most_digits = 3 if is_wary and ":" not in token else 5
    odd = [run for run in runs if run not in known and not _is_word(run, takes_any_word, is_path, most_digits)]
    odd = [run for run in odd if is_wary or not (_is_error_code(run) or (runs[1:] and _is_two_terms(run)))]
    return [] if len(odd) == 1 and len(odd[0]) <= _SHORT else odd


def _is_word(run: str, takes_any_word: bool, is_path: bool, most_digits: int) -> bool:
    word = re.sub(r"['’]\w+$", "", run)
    if word != run and word.lower().endswith("n") and run[-1] in "tT":  # as in "doesn't"
        return True
    if word.isdigit():
        return len(word) <= most_digits
    if not word.isascii():
        return word.isalpha()
    parts = vocabulary.humps(word)
    if vocabulary.is_term(word) and len(parts) < 4:
        return True
    if len(parts) <= 1 and not is_path:
        if numbered := re.fullmatch(r"([a-z]+)\d\d?", word):  # such as `node22`
            return most_digits > 3 and numbered[1] in vocabulary.numbered_terms()
        return bool(re.fullmatch(r"[A-Z]\d{1,3}", word)) or (takes_any_word and vocabulary.is_english(word))
    is_known = vocabulary.is_english if is_path and takes_any_word else vocabulary.is_term
    names = (re.sub(r"\d$", "", part) if is_path and not vocabulary.is_term(part) else part for part in parts)
    return (len(parts) == 1 or max(map(len, parts)) > 2) and not _is_choppy(word) and all(map(is_known, names))


def _is_named(token: str) -> bool:
    """Returns True for the name of a variable or a file, such as `ACME_URL` or `acme_client.ts`, with one odd word."""
    if not re.fullmatch(r"[A-Z]{2,10}(?:_[A-Z]{2,12})+=?|(?:[a-z]{1,10}[/_-])+[a-z]{1,10}\.[a-z]{1,4}", token):
        return False
    *words, last = map(vocabulary.is_term, _RUN.findall(token))
    return last and words.count(False) <= 1


def _is_error_code(run: str) -> bool:
    """Returns True for an error code such as `ENOENT`, `ERESOLVE` or `TS2345`."""
    is_named = run.isupper() and run[0] == "E" and (vocabulary.is_term(run[1:]) or hasattr(errno, run))
    return is_named or bool(re.fullmatch(r"[A-Z]{1,2}\d{3,4}", run))


def _is_two_terms(run: str) -> bool:
    cuts = range(2, len(run) - 3) if run.isalpha() and len(run) < 20 else ()
    return any(vocabulary.is_term(run[:at]) and vocabulary.is_term(run[at:]) for at in cuts)


def _is_phrase(token: str) -> bool:
    """Returns True for words that are strung together, unless as a constant, a flag, a path or a call."""
    parts = [
        part for run in _RUN.findall(token) for part in ([run] if vocabulary.is_term(run) else vocabulary.humps(run))
    ]
    return len(parts) > 1 and not _IS_NO_PHRASE.search(token)


def _is_choppy(token: str) -> bool:
    """Returns True if letters, digits and cases alternate so often that the token looks random."""
    parts = vocabulary.humps(token)
    is_one_case = token.islower() or token.isupper()
    long = sum(len(part) for part in parts if len(part) > 3)
    three = [part for part in parts if len(part) == 3 and part.isalpha() and vocabulary.is_term(part)]
    solid = long + 3 * sum(bool(long or is_one_case or not part.isupper()) for part in three)
    solid += 2 * sum(part in _TWO_LETTERS for part in parts)
    return len(parts) > 2 and solid * 2 <= sum(map(len, parts)) - is_one_case


def is_generated(token: str) -> bool:
    """Returns True if a program must have made the token up, which needs no dictionary to tell."""
    for run in re.findall(r"[A-Za-z0-9]{8,}", token):
        parts = vocabulary.humps(run)
        odd = sum(len(part) for part in parts if not vocabulary.is_term(part) or len(part) < 3)
        if len(re.findall(r"\d+(?=[A-Za-z])|(?<=[A-Za-z])\d+$", run)) > 1 and odd * 2 > len(run):
            return True
        is_unspeakable = _is_choppy(run) or re.search(r"(?i)[^aeiouy]{5}", run)
        if len(run) >= 16 and not run.isdigit() and odd * 2 > len(run) and is_unspeakable:
            return True
    return _UUID.search(token) is not None


def is_like_a_password(value: str) -> bool:
    """Returns True for letters with digits, or with punctuation, that do not make up a name."""
    mixed = (run for run in re.findall(r"[A-Za-z0-9]{7,}", value) if not run.isalpha() and not run.isdigit())
    has_odd_run = any(
        not all(map(vocabulary.is_term, vocabulary.humps(run))) for run in mixed if not vocabulary.is_term(run)
    )
    is_one_word = re.fullmatch(r"[\w!$%^&*?~#@+.-]{8,}", value) and re.search(r"[A-Z\d]", value)
    is_random = (
        len(value) > 9 and all(re.search(sort, value) for sort in ("[a-z]", "[A-Z]", r"\d")) and _is_choppy(value)
    )
    return has_odd_run or is_random or bool(is_one_word and _DECORATED.search(value))
