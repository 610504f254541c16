"""Findings as a compiler would print them."""

import os
import unicodedata
from collections.abc import Sequence

from stilltrue import clock, places
from stilltrue.model import Finding
from stilltrue.terminal import count, gist, safe

_COLOURS = {"error": 31, "warning": 33, "note": 36}
_EXCERPT_WIDTH = 110


def location(finding: Finding, here: str | None) -> str:
    """Returns a finding's place, from the current folder if that is within reach, so that a terminal can open it."""
    full = os.path.join(finding.workspace, finding.file)
    near = (
        here is not None and places.inside(full, finding.workspace or "\0") and places.inside(here, finding.workspace)
    )
    return f"{os.path.relpath(full, here) if near else places.short(full)}:{finding.line}:{finding.column}"


def render(finding: Finding, here: str | None, colour: bool = False) -> str:
    def paint(text: str, code: int) -> str:
        return f"\x1b[1;{code}m{text}\x1b[0m" if colour else text

    own = _COLOURS[finding.severity]
    before, after = finding.excerpt[: finding.column - 1], finding.excerpt[finding.column - 1 :]
    before = "…" + before[-60:] if len(before) > 70 else before
    room = max(_EXCERPT_WIDTH - len(before), len(finding.text) + 10)
    before, after = safe(before.replace("\t", " ")), safe(after if len(after) <= room else after[:room] + "…")
    margin = " " * len(str(finding.line))
    lines = [
        f"{paint(f'{finding.severity}[{finding.status}]', own)}: {safe(finding.message)}",
        f"{margin}--> {safe(location(finding, here))}",
        f"{margin} |",
        f"{finding.line} | {before}{after}",
        f"{margin} | {' ' * _width(before)}{paint('^' * _width(safe(finding.text)), own)}",
    ]
    facts = [*_provenance(finding), f"id {finding.id}"]
    if finding.suggestions:
        lines.append(f"{margin} = perhaps {safe(' or '.join(finding.suggestions))}")
    return "\n".join([*lines, f"{margin} = {', '.join(facts)}"]) + "\n"


def advice(findings: Sequence[Finding]) -> str:
    errors = [finding for finding in findings if finding.severity == "error"]
    if fixable := sum(bool(finding.edits) for finding in errors):
        return (
            f"Run `stilltrue fix` to update {fixable} of them."
            if len(errors) > 1
            else "Run `stilltrue fix` to update it."
        )
    return f"Run `stilltrue fix` to edit, archive or dismiss {'them' if len(errors) > 1 else 'it'}." if errors else ""


def tally(findings: Sequence[Finding]) -> str:
    numbers = {severity: sum(finding.severity == severity for finding in findings) for severity in _COLOURS}
    return ", ".join(count(number, severity) for severity, number in numbers.items() if number) or "nothing is stale"


def _provenance(finding: Finding) -> list[str]:
    facts = []
    if finding.source:
        day = f" ({clock.day(finding.source.time)})" if finding.source.time else ""
        facts.append(f"written at {finding.source.id[:7]}{day}")
    if finding.verified_at:
        facts.append(f"last verified {clock.day(finding.verified_at)}")
    if finding.broken_by:
        facts.append(f'broken by {finding.broken_by.id[:7]} "{gist(finding.broken_by.subject, 60)}"')
    return facts


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF") for char in text)
