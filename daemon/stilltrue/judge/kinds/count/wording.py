"""Finds a number of things in a line, and what stands beside it: a list, a type's name or a path."""

import re
from collections.abc import Iterator

from stilltrue.language import names
from stilltrue.language.words import stem
from stilltrue.model import Details, Reference
from stilltrue.notes.terms.mention import Mention
from stilltrue.text.patterns import lazy

NUMERALS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_SPELLED = "|".join(NUMERALS[2:])
_COUNT = lazy(
    r"(?i)(?P<about>~ ?|\b(?:about|around|roughly|approximately|nearly) )?(?P<least>\b(?:over|more than|at least) )?"
    rf"(?<![\w.,:/#$<>=-])(?P<number>\d{{1,3}}(?:,\d{{3}})+|\d{{1,5}}|{_SPELLED})(?P<plus>\+)?"
    r"(?:\** (?P<what>(?:[a-z][\w-]* ){0,2}?(?:[a-z]{2,}s|loc))\b|(?<=\d)(?:(?: total)?\)|(?P<cell> *\|)))"
)
_MAY_COUNT = lazy(rf"\d\+?\**[ )|]|(?i:{_SPELLED})\** ")  # most lines fail this, and far sooner
_TYPE_BEFORE = lazy(r"`([A-Z]\w+)`[\w (:—–*-]{0,25}$")
_TYPE_AFTER = lazy(r" (?:of|in|on) `([A-Z]\w+)`")
_NOT_A_STOCK = lazy(
    r"(?i)(?:\b(?:max\w*|min\w*|most|under|than|first|last|top|up to|within|every|only|limit\w*|exceeds?|step|phase)|"
    r"[<>≤≥–]|\d ?(?:-|to|or|of))[\s:(*]*$"
)
_UNITS = names.words(
    "seconds secs minutes mins hours days weeks months years ms times spaces chars characters bytes tokens words is "
    "has as was"
)


def extract(mention: Mention) -> Iterator[Reference]:
    assert mention.around
    if mention.around.language not in (None, "tree") or not _MAY_COUNT.search(mention.text):
        return
    paths = [
        one for one in mention.around.mentions if one.value and one.form in ("span", "prose", "word", "link", "tree")
    ]
    for found in _COUNT.finditer(mention.text):
        number, before = found["number"], mention.text[: found.start()]
        what = found["what"] or "".join(re.findall(r"(\w+s)\** \($", before[-40:]))  # as in "Tools (26)"
        what = _column_title(mention, before) if found["cell"] else what
        value = NUMERALS.index(number.lower()) if number.isalpha() else int(number.replace(",", ""))
        nouns, listed = what.lower().split(), _list_beside(mention, found.start())
        if not nouns or nouns[-1] in _UNITS or _NOT_A_STOCK.search(before[-20:]) or value < 2:
            continue
        named = _TYPE_BEFORE.search(before[-80:]) or _TYPE_AFTER.match(mention.text, found.end())
        if (number.isalpha() or not found["what"]) and not (listed or named or paths):
            continue
        nearest = sorted(paths, key=lambda one: abs(one.column - found.start()))[:2]
        details: Details = {
            **(listed.details if listed else Details()),
            "how": "about" if found["about"] else "least" if found["plus"] or found["least"] else "exact",
            "nouns": list(map(stem, nouns)),
            "plural": nouns[-1],
            "paths": [(one.form, one.value, list(one.bases)) for one in nearest],
            "name": named[1] if named else "",
            "list_bases": listed.bases if listed else (),
        }
        dated_by = (number,) if found["cell"] else (number, what.split()[-1])
        yield mention.part("count", found.span("number"), str(value), found.span(), details, dated_by=dated_by)


def _column_title(row: Mention, before: str) -> str:
    """Returns what a table's head says that a cell counts, if the cell has nothing but the number."""
    assert row.around
    titles = "".join(row.around.context[:1]).split("|")[before.count("|") :] if before.rstrip().endswith("|") else []
    return "".join(re.findall(r"^\W*(\w{2,}s)\W*$", "".join(titles[:1])))


def _list_beside(line: Mention, offset: int) -> Mention | None:
    """Returns the list that goes on from the count in its line, or that the line leads in."""
    assert line.around
    is_lead_in = line.text.lstrip().startswith("#") or line.text.rstrip("* ").endswith((":", "："))
    for one in line.around.lists():
        if one.line == line.line and one.details["shape"] == "sentence" and 0 < one.column - offset < 80:
            return one
        if one.line > line.line and is_lead_in:
            return one
    return None
