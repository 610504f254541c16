"""Tells a name that was changed wherever it stands from one that gave way to another thing."""

import re
from collections import Counter

from stilltrue.git import search
from stilltrue.text.patterns import lazy

_NAME = lazy(r"\b[^\W\d]\w*")
_STRING = lazy(r""""[^"\n]*"|'[^'\n]*'""")
_BINDS = (
    r"\b(?:def|class|func|function|fn|fun|const|let|var|val|type|interface|struct|enum|for|as|catch)[ (]+{0}\b|"
    r"^\s*{0}\s*(?::[^=\n]*)?=(?!=)|\b(?:def|func|function|fn|fun)\b[^=\n]*[(,]\s*{0}\b"
)


def applied(quote: str, old: str, new: str) -> tuple[str, list[str]]:
    """Returns the quote as it reads after the renames between two versions of its file, and the names that went."""
    before, after = ({" ".join(line.split()) for line in text.split("\n")} for text in (old, new))
    names = set(_NAME.findall(_STRING.sub("", quote)))
    successors = ((name, _successor(name, quote, before - after, after - before)) for name in sorted(names))
    renames = {name: to for name, to in successors if to and not search.has_word(old, to)}
    return _NAME.sub(lambda found: renames.get(found[0], found[0]), quote), list(renames)


def _successor(name: str, quote: str, removed: set[str], added: set[str]) -> str | None:
    """Another name must stand in its place both where it was bound and where it was used, which the quote may do."""
    binds, votes, bound = re.compile(_BINDS.format(name)), Counter[str](), set[str]()
    for line in (line for line in removed if search.has_word(line, name) and "import " not in line):
        first, *rest = map(re.escape, re.split(rf"\b{name}\b", line))
        pattern = re.compile(first + r"(\w+)" + r"\1".join(f"(?:{part})" for part in rest))
        fitting = {found[1] for one in added if (found := pattern.fullmatch(one))}
        votes.update(fitting)
        bound |= fitting if binds.search(line) else set()
    likely = [one for one in bound if votes[one] > 1 or not binds.search(quote)]
    return likely[0] if len(likely) == 1 else None
