"""The replacements that a finding offers: the edits that `fix` applies, and those that it asks about."""

from typing import NamedTuple

from stilltrue.judge.case import Verdict
from stilltrue.model import Reference
from stilltrue.text.patterns import lazy
from stilltrue.text.splice import Edit

_MOST = 5
_SAFE = lazy(r"[^`|<>\n\r]+")  # anything else could change the Markdown around it


class Offers(NamedTuple):
    edits: tuple[Edit, ...]
    replacement: str | None  # the reference's text after those edits
    choices: dict[str, tuple[Edit, ...]]  # by the text that each comes to, best first


def of(reference: Reference, verdict: Verdict) -> Offers:
    def whole(text: str) -> tuple[Edit, ...]:
        return (Edit(reference.line, reference.column, reference.text, text),)

    if verdict.addition:
        return Offers((), None, dict([verdict.addition]))
    if verdict.replacement and not _SAFE.fullmatch(verdict.replacement):
        verdict = verdict.in_doubt()
    edits = whole(verdict.replacement) if verdict.replacement else verdict.edits
    offered = (*verdict.choices, *map(whole, verdict.suggestions))
    choices = {text: own for own in offered if (text := _after(reference, own)) and text != reference.text}
    return Offers(edits, _after(reference, edits), dict(list(choices.items())[:_MOST]))


def _after(reference: Reference, edits: tuple[Edit, ...]) -> str | None:
    at = edits[0].column - reference.column if edits else -1
    if not 0 <= at < len(reference.text):
        return None
    return reference.text[:at] + edits[0].new + reference.text[at + len(edits[0].old) :]
