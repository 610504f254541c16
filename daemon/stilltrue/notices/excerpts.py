"""Findings as a compiler would print them."""

import os
from collections.abc import Sequence

from stilltrue.model import Finding
from stilltrue.notices.causes import Cause
from stilltrue.system import clock, pathnames
from stilltrue.text.terminal import count, gist, safe, width

_COLOURS = {"error": 31, "warning": 33, "note": 36}
_EXCERPT_WIDTH = 110


def location(finding: Finding, here: str | None) -> str:
    """Returns a finding's place, from the current folder if that is within reach, so that a terminal can open it."""
    full = os.path.join(finding.workspace, finding.file)
    near = (
        here is not None
        and pathnames.inside(full, finding.workspace or "\0")
        and pathnames.inside(here, finding.workspace)
    )
    return f"{os.path.relpath(full, here) if near else pathnames.short(full)}:{finding.line}:{finding.column}"


def render(cause: Cause, here: str | None, colour: bool = False, most: int | None = None) -> str:
    """Shows a cause at its first place, and lists the others, or the `most` first of them."""

    def paint(text: str, code: int) -> str:
        return f"\x1b[1;{code}m{text}\x1b[0m" if colour else text

    finding, *others = cause.findings
    own = _COLOURS[finding.severity]
    before, after = finding.excerpt[: finding.column - 1], finding.excerpt[finding.column - 1 :]
    before = "…" + before[-60:] if len(before) > 70 else before
    room = max(_EXCERPT_WIDTH - len(before), len(finding.text) + 10)
    before, after = safe(before.replace("\t", " ")), safe(after if len(after) <= room else after[:room] + "…")
    margin = " " * len(str(finding.line))
    lines = [
        f"{paint(f'{finding.severity}[{finding.status}]', own)}: {safe(cause.title)}",
        f"{margin}--> {safe(location(finding, here))}",
        f"{margin} |",
        f"{finding.line} | {before}{after}",
        f"{margin} | {' ' * width(before)}{paint('^' * width(safe(finding.text)), own)}",
    ]
    if finding.message != cause.title:
        lines[-1] += f" {safe(finding.message)}"
    if finding.suggestions:
        lines.append(f"{margin} = {_question(finding)}")
    lines.append(f"{margin} = {', '.join([*_provenance(finding), f'id {finding.id}'])}")
    is_mixed = not cause.is_one_thing
    for other in others[:most]:
        what = [other.message] * (other.message != cause.title)
        what += [_question(other)] if is_mixed and other.suggestions else []
        lines.append(safe(f"{margin}--> {location(other, here)}: {'; '.join(what) or other.text} (id {other.id})"))
    if most is not None and others[most:]:
        lines.append(f"{margin}--> and {count(len(others) - most, 'more place')}")
    return "\n".join(lines) + "\n"


def _question(finding: Finding) -> str:
    if finding.missing:
        first, *others = finding.suggestions[0].split("\n")
        return f"add {safe(first.strip())}" + f" and {count(len(others), 'more line')}" * bool(others) + "?"
    return f"did you mean {safe(' or '.join(finding.suggestions[:3]))}?"


def advice(findings: Sequence[Finding]) -> str:
    errors = [finding for finding in findings if finding.severity == "error" and not finding.why_read_only]
    if fixable := sum(bool(finding.edits) for finding in errors):
        return (
            f"Run `stilltrue fix` to update {fixable:,} of them."
            if len(errors) > 1
            else "Run `stilltrue fix` to update it."
        )
    if not errors and any(finding.missing and finding.choices for finding in findings):
        return (
            "Run `stilltrue fix` to add to it, or put `<!-- stilltrue: selection -->` above a list that may be short."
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
