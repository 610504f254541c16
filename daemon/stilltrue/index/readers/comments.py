"""A quick test of whether a word is used in code or only mentioned in a comment. `lexer` is the exact test."""

import re

from stilltrue.index.words import Occurrence
from stilltrue.language import names
from stilltrue.text.patterns import lazy

_SLASHES = names.words(
    "c cc cpp cs cjs cts dart go gradle groovy h hpp java js jsonc jsx kt kts m mjs mm mts php prisma proto rs scala "
    "scss svelte swift ts tsx vue zig"
)
_DASHES = names.words("sql lua hs")
_NO_HASH = (_SLASHES - {"php"}) | _DASHES | names.words("css html erb xml json")
_STRING = lazy(r"""\"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'|`[^`]*`""")
_SENTENCE = lazy(r"""(?:^|[\s(=,])f?["'][\w\s,.:()-]*\b[A-Za-z]{2,}[,.:]? $""")
_QUERY = lazy(r"(?i)\b(?:select|from|where|join|into|update|set|by|table)\b")
_LONGEST_COMMENT = 4000


def is_live(found: Occurrence) -> bool:
    """Returns True unless the word stands in a comment or a docstring."""
    ending, code = names.extension(found.path), _STRING.sub('""', found.before)
    if ending in _SLASHES or ending == "css":
        if re.search(r"(?:^|[\s;,{])//", code) or _is_within(found, "/*", "*/"):
            return False
    elif ending in _DASHES and re.search(r"(?:^|\s)--", code):
        return False
    if ending not in _NO_HASH and re.search(r"(?:^|\s)#(?![{\[])", code):
        return False
    return not (_is_in_docstring(found) if ending in ("py", "pyi") else _is_within(found, "<!--", "-->"))


def is_used(found: Occurrence) -> bool:
    """Works as `is_live`, but a function's name within a sentence, as in a help text, does not count either."""
    is_in_sentence = found.word.islower() and "_" in found.word and _SENTENCE.search(found.before[-150:])
    return not (is_in_sentence and not _QUERY.search(found.before)) and is_live(found)


def _is_within(found: Occurrence, opening: str, closing: str) -> bool:
    source = found.source
    start = source.rfind(opening, max(0, found.offset - _LONGEST_COMMENT), found.offset)
    if start < 0 or source.find(closing, start + 1, found.offset) >= 0:
        return False
    lead = source[source.rfind("\n", 0, start) + 1 : start]
    return not lead.strip(" \t{")  # after other text it is as likely a glob in a string


def _is_in_docstring(found: Occurrence) -> bool:
    source = found.source
    if source.count('"""', 0, found.offset) % 2 == 0:
        return False
    start = source.rfind('"""', 0, found.offset)
    line_start = source.rfind("\n", 0, start) + 1
    above = source[max(0, line_start - 200) : line_start].rstrip()
    return not source[line_start:start].strip(" \tr") and not above.endswith(("(", ",", "="))
