"""Dates as people type them."""

import unicodedata
from datetime import date

from stilltrue.text.patterns import lazy

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR_FIRST = lazy(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)|(\d{4})(\d\d)(\d\d)(?!\d)")
_YEAR_LAST = lazy(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})")
_NAMED = lazy(r"(?:(\d\d?)(?:st|nd|rd|th)?[ -])?([a-z]{3,9})\.?[ -](?:(\d\d?)(?:st|nd|rd|th)?)?,? ?(\d{4})")


def parse(text: str) -> date:
    """Raises ValueError, whose message says what is wrong with it."""
    value = " ".join(unicodedata.normalize("NFKC", text[:100]).lower().split())
    if found := _YEAR_FIRST.search(value):
        year, month, day = (int(part) for part in found.groups() if part)
    elif (found := _NAMED.search(value)) and found[2][:3] in _MONTHS and (found[1] or found[3]):
        year, month, day = int(found[4]), _MONTHS.index(found[2][:3]) + 1, int(found[1] or found[3])
    elif found := _YEAR_LAST.search(value):
        first, second, year = map(int, found.groups())
        if first != second and max(first, second) <= 12:
            raise ValueError(f"the date `{text}` is ambiguous; write it as YYYY-MM-DD")
        month, day = sorted((first, second))
    else:
        year = month = day = 0
    try:
        return date(year, month, day)
    except ValueError:
        raise ValueError(f"`{text[:40]}` is not a date; write it as YYYY-MM-DD") from None


def iso_or_none(text: object) -> str | None:
    try:
        return parse(str(text)).isoformat()
    except ValueError:
        return None
