"""Keeps secrets out of what is stored and shown. Typed text goes through `mask`, and code through `from_code`."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator

from stilltrue.masking import credentials, shapes, vocabulary
from stilltrue.masking.credentials import Span
from stilltrue.text.patterns import lazy

MASK = "[secret]"
Known = Callable[[Collection[str]], set[str]]  # returns those of the tokens that a workspace has

_SENTENCE = lazy(r"(?:[^.!?。！？\n]|[.!?](?=\S))+")
# Scripts without spaces, their punctuation and pictographs all end a token.
_TOKEN = lazy(r"(?:(?!\[secret\])[^\s`\u2010-\u2018\u201a-\U0010ffff])+")
# What may stay of a token whose rest is masked: punctuation, the name of a variable or flag, and a URL's scheme.
_PARTS = lazy(r"""(?s)[*_~"'(\[<]*(?P<core>.*?)[*_~"'’)\]>.,;:!?]*""")
_LEAD = lazy(r"(?:[A-Z][A-Z_]*|--?[a-z][a-z-]*)=|[a-z+]+://(?:[a-z.-]+(?::\d{2,5})?/)?")
# A credential may come in groups, of which one looks like a name by chance.
_GROUP = r"(?<![\w-])(?=\w*(?:[a-z][A-Z]|[A-Za-z]\d|\d[A-Za-z]))\w{4,5}(?![\w-])"
_RUN_OF_MASKS = lazy(rf"(?:{_GROUP} )*\[secret\](?: ?\[secret\]| {_GROUP})*")
_IN_CODE = lazy(r"[\w+/-]+(?:\.[\w+/-]+)*=*")
_VALUES = lazy(r"""(?m)["'`]([^\s"'`]+)["'`]|(?:\w=|: )([^\s"'`(\[]+)$""")


def mask(text: str, known: Known = lambda _: set()) -> str:
    """Keeps ordinary words, programmers' terms and what `known` vouches for. Any other token becomes MASK."""
    text = _masked(text, credentials.in_prose(text))
    if not (doubted := list(_doubted(text, set()))):
        return text
    tokens = [text[start:end] for (start, end), _ in doubted]
    vouched = known({*tokens, *(part for _, parts in doubted for part in parts)})
    vouched |= vocabulary.foreign(re.findall(r"(?<![\w`/.-])[A-Za-z]{2,}(?![\w`/-])", text))
    text = _masked(text, (_after_lead(text, span) for span, _ in _doubted(text, vouched)))
    return _RUN_OF_MASKS.sub(MASK, text)


def from_code(text: str, key: str = "") -> str:
    """Masks the credentials in lines of a repository's files, or in the value that one gives to `key`.

    Code is made of the workspace's own terms, so a token is masked only for its place or its shape.
    """
    line = re.compile(".+")
    return _masked(text, (own.span() for span in _in_code(text, key) for own in line.finditer(text, *span)))


def hidden_in_code(text: str, key: str = "") -> set[str]:
    """Returns what `from_code` would mask."""
    return {text[start:end] for start, end in _in_code(text, key)}


def without(text: str, hidden: Iterable[str]) -> str:
    """Masks these very words."""
    patterns = (rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])" for secret in hidden)
    return _masked(text, (found.span() for pattern in patterns for found in re.finditer(pattern, text)))


def evident(text: str) -> str:
    """Masks only what is plainly a credential. In prose that was stored before, a rare word is no alarm."""
    cores = (text[start:end] for start, end in _tokens(text))
    odd = {token for token in cores if shapes.is_generated(token) or shapes.is_like_a_password(token)}
    spans = (span for span in _tokens(text) if text[span[0] : span[1]] in odd)
    return _masked(text, [*credentials.in_prose(text), *spans])


def _in_code(text: str, key: str) -> Iterator[Span]:
    if key and (credentials.is_secret(key, text) or shapes.is_like_a_password(text)):
        yield 0, len(text)
    yield from credentials.in_code(text)
    yield from (found.span() for found in _IN_CODE.finditer(text) if shapes.is_generated(found[0]))
    values = (found.span(found.lastindex or 0) for found in _VALUES.finditer(text))
    yield from (span for span in values if shapes.is_like_a_password(text[span[0] : span[1]]))


def _tokens(text: str) -> Iterator[Span]:
    for found in _TOKEN.finditer(text):
        if (parts := _PARTS.fullmatch(text, *found.span())) and parts["core"]:
            yield parts.span("core")


def _doubted(text: str, known: set[str]) -> Iterator[tuple[Span, list[str]]]:
    """Yields each token that is not ordinary, with its unknown parts."""
    wary = [found.span() for found in _SENTENCE.finditer(text) if credentials.is_about_one(found[0].replace(MASK, ""))]
    for start, end in _tokens(text):
        is_wary = any(first <= start < last for first, last in wary)
        is_label = is_wary and credentials.is_label(text[start:end])
        if not is_label and (parts := shapes.unknown_parts(text[start:end], known, is_wary)):
            yield (start, end), parts


def _after_lead(text: str, span: Span) -> Span:
    lead = _LEAD.match(text, *span)
    is_kept = lead and lead.end() < span[1] and not shapes.unknown_parts(lead[0], (), is_wary=False)
    return (lead.end(), span[1]) if lead and is_kept else span


def _masked(text: str, spans: Iterable[Span]) -> str:
    """Replaces the spans with MASK. Spans that overlap, or are separated only by a space, become one."""
    pieces, at = list[str](), 0
    for start, end in sorted(span for span in spans if span[0] < span[1]):
        if not pieces or text[at:start].strip(" "):
            pieces += [text[at:start], MASK]
        at = max(at, end)
    return "".join(pieces) + text[at:]
