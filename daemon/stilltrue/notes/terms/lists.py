"""Finds the lists of names in a file: a level of a drawn tree, bullets, a table, a block's lines, or a run of spans."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stilltrue.language import names
from stilltrue.model import Claim, Details, Passage, Shape
from stilltrue.notes.terms import drawn_trees, tone
from stilltrue.notes.terms.mention import Mention, Word
from stilltrue.text.patterns import lazy

LEAST = 3  # items. Two names are a pair, and no list
_MOST = 300
_LISTING = names.words("bash sh shell zsh fish console powershell text txt plain plaintext env dotenv http") | {""}
_REQUEST = r"(?:GET|POST|PUT|PATCH|DELETE)[`*| ]+/[\w{}:<>\[\]./-]*"
_NAME = r"[\w@./][\w@./:*{},-]*[\w/*}]"
_LEAD = lazy(
    rf"(?:\d+[.)] |\[[ x]\]|[^\w`\[@./*]|\* )*+(?:[`*]*({_REQUEST})|\**\[[^\]]*\]\((?:mdc:)?([^\s()#]+)|\**`([^`]+)`|"
    rf"\*\*({_NAME}):?\*\*|@?({_NAME})(?=$|:? [-–—|(]|: |\s\s))"
)
# A cell of its own, or all that follows a short label.
_LABELLED = lazy(
    r"(?:\s*\|.*?\| *|[^`:：\[]{1,40}[:：]\** *)(?:\[[^\]]*\]\((?:mdc:)?([^\s()#]+)\)|`([^`]+)`)(?= *(?:$|[|(]|[-–—] ))"
)
_PATH = r"[\w.@-]*/[\w./-]*(?=\s|$)|[\w.-]+\.\w+(?= +[-–—─#] |\s\s)"
_IN_BLOCK = lazy(rf"\s*(?:({_REQUEST})|(?:export )?([A-Z][A-Z\d]*_\w+|[A-Z]+(?==))|({_PATH})|(\S.*))")
_COMMAND = lazy(
    r"(?:\$ )?(?:cd \S+ && )?(?:\w+=\S* )*(?:(?:uv|poetry|pdm|pipenv) run |npx |bunx |python3? -m |bundle exec )?"
    r"(?P<program>[\w./-]+) +(?:run )?(?P<name>[a-z](?:[\w:.-]*[\w*])?)(?: (?P<inner>[a-z][\w-]*))?(?![\w/=])"
)
_SPAN = r"`[^`\n]{1,80}`(?: \([^()`]{1,60}\))?"
_AND = r"(?:\s*[,/、|]\s*|,?\s+(?:and|or)\s+|\s*[和与或]\s*)"
_RUN = lazy(rf"(?:[:：(（—–]|\bare| -)[*\s]*({_SPAN}(?:{_AND}{_SPAN}){{2,}})")
_GOES_ON = lazy(r"(?i)[\W\d]{0,40}?(?:\.\.\.|…|etc\b|and (?:\d+ )?(?:more|others|so on)|more\b|among\b|等|など)")
_CHOSEN = lazy(
    r"(?i)\b(?:key|main|important|notable|common|useful|essential|some|includ(?:e|es|ing)|such as|like|"
    r"examples?|e\.g)\b|主要|常用|关键|重要|主な|주요|핵심"
)


class Listing(NamedTuple):
    shape: Shape
    items: list[Word]
    passage: Passage  # that of its first item
    program: str = ""  # whose tasks or subcommands they are
    parent: str | None = None  # the folder above them in a drawing
    lead: str = ""  # the words that lead up to a run of spans
    goes_on: bool = False  # it ends in "…" or "etc."


def of(claims: Sequence[Claim]) -> list[tuple[Mention, tuple[str, ...]]]:
    """Returns a mention for each list, at its first item, with what stands above it."""
    found: list[Listing] = []
    rows: dict[int, list[Passage]] = {}
    for passage in (passage for claim in claims for passage in claim.passages):
        if passage.kind == "code":
            found += _in_block(passage)
        elif passage.kind == "prose":
            found += _in_sentences(passage) if passage.text.count("`") >= 2 * LEAST else ()
            found += _in_block(passage) if passage.text.count("\n@") >= LEAST - 1 else ()
            if passage.group:
                rows.setdefault(passage.group, []).append(passage)
    found += (listing for own in rows.values() if len(own) >= LEAST for listing in _in_rows(own))
    found = [one for one in found if LEAST <= len({item.text for item in one.items}) <= _MOST]
    # A file often spreads one program's commands over several blocks. The longest then speaks for all.
    longest = {one.program: one for one in sorted(found, key=lambda one: len(one.items)) if one.program}
    return [(_mention(one, longest.get(one.program) is one), one.passage.context) for one in found]


def _mention(listing: Listing, is_longest: bool) -> Mention:
    passage, own = listing.passage, tone.of_passage(listing.passage, is_heading=False)
    above = (text for text in passage.context[:2] if not text.startswith("# "))
    said = [listing.lead] if listing.shape == "sentence" else [re.sub("`[^`]*`", "", text[-80:]) for text in above]
    details: Details = {
        "shape": listing.shape,
        "entries": listing.items,
        "program": listing.program,
        "is_longest": is_longest,
        "is_spanned": f"`{listing.items[0].text}" in passage.text,
        "goes_on": listing.goes_on,
        "is_chosen": own != "plain" or any(map(_CHOSEN.search, said)),
    }
    bases = () if listing.parent is None else (listing.parent,)
    return Mention("list", *listing.items[0], tone="quiet" if own == "quiet" else "plain", bases=bases, details=details)


def _in_rows(rows: Sequence[Passage]) -> Iterator[Listing]:
    """Finds a list in rows. An item's name is first in its row, or follows a label."""
    lines = [row.text.partition("\n")[0] for row in rows]
    readings = [
        [_word(found, row.line) for row, line in zip(rows, lines, strict=True) if (found := read(line))]
        for read in (_LEAD.match, _LABELLED.match)
    ]
    goes_on = bool(_GOES_ON.match(lines[-1]))
    for items in readings[: 1 + (len(set(readings[1]) - set(readings[0])) * 2 > len(rows))]:
        if len(items) * 2 > len(rows):
            yield from _by_program(Listing("rows", items, rows[0], goes_on=goes_on))


def _in_block(passage: Passage) -> Iterator[Listing]:
    lines = passage.text.split("\n")
    if len(lines) < LEAST or (passage.language not in _LISTING and "├" not in passage.text):
        return
    if drawn_trees.is_tree(lines):
        levels: dict[tuple[str, int], list[Word]] = {}
        for entry in (one for one in drawn_trees.mentions(lines, passage.line, "plain") if one.form == "tree"):
            parent = posixpath.join(entry.bases[0], posixpath.dirname(entry.value.rstrip("/"))).rstrip("/")
            levels.setdefault((parent, entry.column), []).append(Word(*entry[1:4]))
        for (parent, column), items in levels.items():
            own = lines[items[0].line - passage.line : drawn_trees.end_of(lines, items[-1].line - passage.line) + 2]
            goes_on = any(_GOES_ON.match(line, column - 1) for line in own if drawn_trees.indent(line) == column - 1)
            yield Listing("tree", items, passage, parent=parent, goes_on=goes_on)
        return
    matches = ((_IN_BLOCK.match(line), number) for number, line in enumerate(lines, passage.line))
    items = [_word(found, number) for found, number in matches if found and not found[0].lstrip().startswith("#")]
    yield from _by_program(Listing("rows", items, passage, goes_on=any(map(_GOES_ON.match, lines))))


def _in_sentences(passage: Passage) -> Iterator[Listing]:
    text = passage.text
    for run in _RUN.finditer(text):
        starts = ((span[1], span.start(1)) for span in re.compile("`([^`]+)`").finditer(text, *run.span(1)))
        items = [Word(one, passage.line + text.count("\n", 0, at), at - text.rfind("\n", 0, at)) for one, at in starts]
        lead = re.split(r"[.;!?]\s|\|", text[max(0, run.start() - 80) : run.start(1)])[-1]
        goes_on = bool(_GOES_ON.match(text[run.end() : run.end() + 20]))
        yield from _by_program(Listing("sentence", items, passage, lead=lead, goes_on=goes_on))


def _by_program(listing: Listing) -> Iterator[Listing]:
    """Yields the plain names as one list, and the commands as one for each program."""
    commands = [(item, found) for item in listing.items if " " in item.text and (found := _COMMAND.match(item.text))]
    yield listing._replace(items=[one for one in listing.items if " " not in one.text or re.match(_REQUEST, one.text)])
    for program, number in Counter(found["program"] for _, found in commands).items():
        own = [(item, found) for item, found in commands if found["program"] == program and number >= LEAST]
        part = "inner" if len({found["name"] for _, found in own}) == 1 else "name"
        items = [Word(found[part], item.line, item.column + found.start(part)) for item, found in own if found[part]]
        yield listing._replace(items=items, program=program)


def _word(found: re.Match[str], line: int) -> Word:
    start = found.start(found.lastindex or 0)
    text = found[found.lastindex or 0]
    is_import = text.startswith("@") and names.extension(text) in names.EXTENSIONS
    text = text[is_import:].partition("=")[0] if " " not in text else text
    return Word(re.sub(r"(?<=\w)\(.*\)$", "", text), line, start + is_import + 1)
