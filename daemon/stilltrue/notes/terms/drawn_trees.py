"""Directory trees drawn in a fenced block, with lines or with indentation alone."""

import posixpath
from collections.abc import Iterator, Sequence

from stilltrue.language import names
from stilltrue.model import Tone
from stilltrue.notes.terms.mention import Mention, weaker
from stilltrue.notes.terms.tone import of_remark
from stilltrue.text.patterns import lazy

_BRANCH = lazy(r"[├└┣┗][─━-]|[|`+\\]--")
_ROW = lazy(
    r"(?P<art>(?:[\s│┃├└┣┗─━|`\\-]|\+(?!\w))*+(?:[📁📂📄]\s*)?)"
    r"(?P<name>\S+(?:(?<!/) [\w()-]+(?=[/.]\S*)\S*)?)(?P<remark>.*)"
)
_REMARK = lazy(r"$|\s{2,}|\s*(?:#|//|<-|←|→|--?\s|[—–(（:])")


def is_tree(lines: list[str], needs_art: bool = False) -> bool:
    """`needs_art` is for a block of code, in which indentation alone draws nothing."""
    if needs_art and not any("├" in line or "└" in line for line in lines):
        return False
    rows = [row for line in lines if (row := _ROW.match(line)) and row["name"][0] != "#"]
    named = [row for row in rows if _REMARK.match(row["remark"]) and names.as_path(row["name"])]
    if any(_BRANCH.search(line) for line in lines):
        return len(named) * 3 >= len(rows) > 0
    nested = len({len(row["art"]) for row in named}) > 1 and any(row["name"].endswith("/") for row in named)
    return nested and len(named) * 10 >= len(rows) * 7


def mentions(lines: list[str], first_line: int, tone: Tone) -> Iterator[Mention]:
    """Yields each entry with its own name as its value, and the folders above it as its base."""
    above: list[tuple[int, str, Tone]] = []
    # Some mark every folder with a slash before its name. The first row is then no absolute path either.
    slash_marks = any((row := _ROW.match(line)) and row["art"].strip() and row["name"][0] == "/" for line in lines)
    for number, line in enumerate(lines, first_line):
        row = _ROW.match(line)
        if not row or row["name"][0] == "#":
            continue
        indent, name = len(row["art"]), row["name"].rstrip(",:")
        while above and above[-1][0] >= indent:
            above.pop()
        is_marked = slash_marks and name.startswith("/")
        spelling = names.as_path(f"{name.strip('/')}/" if is_marked else name, certain=True)
        own = weaker(above[-1][2] if above else tone, of_remark(row["remark"]))
        is_root = not above and (spelling is None or spelling.target.startswith(("/", "~")))
        if spelling and not is_root and (_REMARK.match(row["remark"]) or names.as_path(name)):
            parent = posixpath.join("", *(folder for _, folder, _ in above)).rstrip("/")
            text, column = (name[1:], indent + 2) if is_marked else (name, indent + 1)
            yield Mention("tree", text, number, column, spelling.target, own, (parent,))
            if row["remark"].strip():
                yield Mention("line", " " * row.start("remark") + row["remark"], number, 1, "tree", own)
        folder = "" if is_root else spelling.target.rstrip("/") if spelling else name
        above.append((indent, folder, own if spelling or is_root else "quiet"))


def indent(line: str) -> int:
    """Returns where a row's name starts, or -1 if it has none."""
    row = _ROW.match(line)
    return len(row["art"]) if row and not row["name"].startswith("```") and line.strip(" `") else -1


def end_of(lines: Sequence[str], index: int) -> int:
    """Returns the index of the last row that stands under this one, or its own."""
    own = indent(lines[index])
    return next(at for at in range(index, len(lines)) if at + 1 == len(lines) or indent(lines[at + 1]) <= own)
