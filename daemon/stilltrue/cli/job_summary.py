"""A check's result as Markdown, for a pull request: each cause once, and a patch for the sure fixes."""

import os
import re
from collections.abc import Iterator, Sequence

from stilltrue.cli.checking import Result
from stilltrue.config import Settings
from stilltrue.edits.diff import unified
from stilltrue.ledger import Ledger
from stilltrue.mending.fixes import Mender
from stilltrue.model import Finding
from stilltrue.notices import causes
from stilltrue.text.terminal import count, gist, safe

# GitHub drops a summary of more than 1 MiB.
_CAUSES, _PLACES, _PATCH_BYTES = 50, 20, 200_000
_SEVERITIES = ("error", "warning", "note")
_ANSWERS = (
    "To correct these, run `stilltrue fix`. If one is wrong, run `stilltrue dismiss --team ID` with the id that "
    "`stilltrue check` shows. To postpone them, run `stilltrue baseline`."
)


def write(result: Result, sentence: str, ledger: Ledger, settings: Settings) -> str:
    grouped = sorted(causes.of(result.new), key=lambda cause: _SEVERITIES.index(cause.findings[0].severity))
    parts = ["## stilltrue", _plain(sentence)]
    parts += (f"> {_plain(str(problem))}" for problem in result.problems[:_CAUSES])
    parts += (part for cause in grouped[:_CAUSES] for part in _cause(cause))
    parts += [f"`stilltrue check` shows {count(len(grouped) - _CAUSES, 'more cause')}."] if grouped[_CAUSES:] else []
    for workspace in result.workspaces:
        sure = [one for one in result.new if one.workspace == workspace.path and one.edits and one.severity != "note"]
        parts += _patch(Mender(ledger, workspace, settings, tuple), sure) if sure else ()
    return "\n\n".join([*parts, *[_ANSWERS] * bool(grouped)])


def _cause(cause: causes.Cause) -> Iterator[str]:
    first = cause.findings[0]
    yield f"### {first.severity.capitalize()}: {_plain(gist(cause.title, 300))}"
    if commit := first.broken_by:
        yield f"Broken by {commit.id[:7]}, {_span(gist(commit.subject, 100))}."
    lines = [
        f"- {_span(f'{one.file}:{one.line}')}: "
        + (_span(gist(one.text, 100)) if one.message == cause.title else _plain(gist(one.message, 300)))
        + (f"; perhaps {_span(gist(one.suggestions[0], 100))}" if one.suggestions and not one.missing else "")
        for one in cause.findings[:_PLACES]
    ]
    rest = len(cause.findings[_PLACES:])
    yield "\n".join([*lines, *[f"- and {count(rest, 'more place')}"] * bool(rest)])


def _patch(mender: Mender, findings: Sequence[Finding]) -> Iterator[str]:
    planned = mender.plan([one for one in findings if not os.path.isabs(one.file)], with_baseline=False)
    if patch := unified(planned.changes, mender.workspace.path):
        yield "### Sure fixes"
        yield f"`stilltrue fix --yes` updates {count(len(planned.fixed), 'reference')}."
        if len(patch.encode(errors="replace")) <= _PATCH_BYTES:
            fence = "`" * max(3, _backticks(patch) + 1)
            yield "\n".join([f"{fence}diff", *map(safe, patch.split("\n")[:-1]), fence])


def _plain(text: str) -> str:
    """Escapes Markdown in a repository's text, except for the code spans of a message."""
    parts = re.split(r"`([^`]+)`", safe(text))
    return "".join(
        _span(part) if at % 2 else re.sub(r"[\\`*_\[\]<>&~$]", r"\\\g<0>", part) for at, part in enumerate(parts)
    )


def _span(text: str) -> str:
    marks = "`" * (_backticks(text) + 1)
    return f"{marks} {safe(text)} {marks}" if marks[1:] else f"`{safe(text)}`"


def _backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
