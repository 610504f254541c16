"""Tells a word that the code uses from one that only a comment mentions."""

import re
from bisect import bisect_right
from functools import lru_cache

from stilltrue.index.words import Occurrence
from stilltrue.language import names
from stilltrue.text.patterns import lazy

_SLASHES = names.words(
    "c cc cpp cs cjs css cts dart go gradle groovy h hpp java js jsonc jsx kt kts m mjs mm mts php prisma proto rs "
    "scala scss svelte swift ts tsx vue zig"
)
_DASHES = names.words("sql lua hs")
_SENTENCE = lazy(r"""(?:^|[\s(=,])f?["'][\w\s,.:()-]*\b[A-Za-z]{2,}[,.:]? $""")
_QUERY = lazy(r"(?i)\b(?:select|from|where|join|into|update|set|by|table)\b")
_LONGEST_COMMENT = 4000
_MAX_LEXED = 400_000  # characters; a longer file takes seconds, and its words count as code


def is_surely_live(found: Occurrence) -> bool:
    """Returns True if nothing that could open a comment or a docstring stands before the word. It needs no lexer."""
    source, ending = found.source, names.extension(found.path)
    if _line_mark(ending) in found.before or (ending == "php" and "#" in found.before):
        return False
    if ending in ("py", "pyi"):
        return not (source.count('"""', 0, found.offset) % 2 or source.count("'''", 0, found.offset) % 2)
    near = source[max(0, found.offset - _LONGEST_COMMENT) : found.offset]
    return near.rfind("<!--") <= near.rfind("-->") and (ending not in _SLASHES or near.rfind("/*") <= near.rfind("*/"))


def is_live(found: Occurrence) -> bool:
    """Returns True unless the word stands in a comment or a docstring."""
    if is_surely_live(found):
        return True
    lead, ending = found.before.lstrip(), names.extension(found.path)
    if lead.startswith(_line_mark(ending)) or (ending in _SLASHES and re.match(r"\* |/\*(?!.*\*/)", lead)):
        return False
    edges = _comments(found.path.rpartition("/")[2], found.source)
    return bisect_right(edges, found.offset) % 2 == 0


def is_used(found: Occurrence) -> bool:
    """Works as `is_live`, but a function's name within a sentence, as in a help text, does not count either."""
    return not is_in_sentence(found) and is_live(found)


def is_in_sentence(found: Occurrence) -> bool:
    is_name = found.word.islower() and "_" in found.word
    return bool(is_name and _SENTENCE.search(found.before[-150:]) and not _QUERY.search(found.before))


def _line_mark(ending: str) -> str:
    return "//" if ending in _SLASHES or ending in ("json", "html", "xml") else "--" if ending in _DASHES else "#"


@lru_cache(maxsize=64)
def _comments(name: str, source: str) -> list[int]:
    """Returns the offsets at which comments and docstrings start and end, in turn."""
    from pygments.lexers import find_lexer_class_for_filename

    lexer = find_lexer_class_for_filename(name) or find_lexer_class_for_filename(f"a.{'ini' if '.' in name else 'sh'}")
    edges: list[int] = []
    for start, sort, text in lexer().get_tokens_unprocessed(source) if lexer and len(source) < _MAX_LEXED else ():
        if str(sort).startswith(("Token.Comment", "Token.Literal.String.Doc")) and "Preproc" not in str(sort):
            edges += (start, start + len(text))
    return edges
