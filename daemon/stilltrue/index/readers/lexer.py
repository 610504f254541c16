"""Where a file's comments are, by a real lexer. It is slow, so it sees only the files that a finding rests on."""

from bisect import bisect_right
from functools import lru_cache

from stilltrue.index.words import Occurrence

_MAX_CHARS = 400_000  # a longer file takes seconds, and all its words count as code


def is_code(found: Occurrence) -> bool:
    """Returns True unless the word stands in a comment or a docstring, or no lexer knows the language."""
    edges = _comments(found.path.rpartition("/")[2], found.source)
    return edges is not None and bisect_right(edges, found.offset) % 2 == 0


@lru_cache(maxsize=16)
def _comments(name: str, source: str) -> list[int] | None:
    """Returns the offsets at which comments and docstrings start and end, in turn."""
    from pygments.lexers import find_lexer_class_for_filename

    if (lexer := find_lexer_class_for_filename(name)) is None:
        return None
    edges: list[int] = []
    for start, sort, text in lexer().get_tokens_unprocessed(source) if len(source) < _MAX_CHARS else ():
        if str(sort).startswith(("Token.Comment", "Token.Literal.String.Doc")) and "Preproc" not in str(sort):
            edges += (start, start + len(text))
    return edges
