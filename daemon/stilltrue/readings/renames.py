"""Distinguishes a name that a commit renamed everywhere from one that was replaced by something else."""

import re
from collections import Counter
from collections.abc import Iterator

from stilltrue.git import search
from stilltrue.git.log import Change
from stilltrue.index.commit_lines import Lines
from stilltrue.index.source_text import source_text
from stilltrue.index.view import RepositoryView
from stilltrue.model import Commit
from stilltrue.notes import locations
from stilltrue.text.patterns import lazy

_NAME = lazy(r"\b[^\W\d]\w*(?:-\w+)*")
_BINDS = (
    r"\b(?:def|class|func|function|fn|fun|const|let|var|val|type|interface|struct|enum|for|as|catch)[ (]+{0}\b|"
    r"^{0}\s*(?::[^=\n]*)?=(?!=)|\b(?:def|func|function|fn|fun)\b[^=\n]*[(,]\s*{0}\b|"
    r"""^"?name"?\s*[:=]\s*["']?{0}["']?,?$"""  # as a package's manifest does
)


def applied(view: RepositoryView, commit: Commit, path: str, quote: str) -> tuple[str, list[str]]:
    """Returns the quote as it reads after the commit's renames, and the names that went."""
    edited = view.lines.nearest(commit, path, lambda one: one.status in "MR" and not locations.classify("", one.path))
    if not (own := next((one for one in edited if one.path == path), None)):
        return quote, []
    old, renames = source_text(view.past.blob(own.old_blob)), {}
    for name in sorted(set(_NAME.findall(quote))):
        here = {new for new, _ in _swaps(name, view.lines.of(own)) if not search.has_word(old, new)}
        if here and (new := _successor(view, name, quote, here, edited)):
            renames[name] = new
    return _NAME.sub(lambda found: renames.get(found[0], found[0]), quote), list(renames)


def _successor(view: RepositoryView, name: str, quote: str, likely: set[str], edited: list[Change]) -> str | None:
    """Returns the new name. It must replace the old one both where it was bound and where it was used."""
    binds = re.compile(_BINDS.format(re.escape(name)))
    having = (one for one in edited if name.encode() in view.past.blob(one.old_blob))
    swaps = [(new, line) for one in having for new, line in _swaps(name, view.lines.of(one)) if new in likely]
    votes = Counter(new for new, _ in swaps)
    found = {new for new, line in swaps if binds.search(line) and (votes[new] > 1 or not binds.search(quote))}
    return found.pop() if len(found) == 1 else None


def _swaps(name: str, lines: Lines) -> Iterator[tuple[str, str]]:
    """Yields each name that alone took this one's place in a line, with that line as it was."""
    for line in (line for line in lines.removed if search.has_word(line, name) and "import " not in line):
        first, *rest = map(re.escape, re.split(rf"\b{re.escape(name)}\b", line))
        pattern = re.compile(first + r"([\w-]+)" + r"\1".join(f"(?:{part})" for part in rest))
        yield from ((found[1], line) for one in lines.added if rest and (found := pattern.fullmatch(one)))
