"""Findings for machines: lines for an editor, GitHub's workflow commands and SARIF."""

import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from stilltrue import __version__
from stilltrue.cli.checking import Result
from stilltrue.model import Finding
from stilltrue.notices import excerpts
from stilltrue.text.terminal import count, safe

_ANNOTATIONS = 10
_DISMISS = "If the finding is wrong, run `stilltrue dismiss --team ID`."
# For each status: its short description, its full one, and what to do.
_RULES = {
    "moved": (
        "The memory names something that has moved or was renamed.",
        "A coding agent's note gives a path or a name that a later commit changed, so the agent looks in the wrong "
        "place.",
        "Run `stilltrue fix` to write the new name.",
    ),
    "removed": (
        "The memory names something that was removed.",
        "A coding agent's note names a file, command or definition that was there when it was written, and is gone.",
        "Run `stilltrue fix` to take a suggested successor, or to edit or archive the line.",
    ),
    "outdated": (
        "The memory states a version, a value or a similar fact that has changed.",
        "A coding agent's note repeats a fact from the repository, and a later commit changed the original.",
        "Run `stilltrue fix` to write the new value. If the note is a rule, the code may be what is wrong.",
    ),
    "incomplete": (
        "A list lacks something that the repository has gained.",
        "A coding agent's note lists a folder's files, the tasks or a similar set, and a later commit added one more.",
        "Run `stilltrue fix` to add the line, or put `<!-- stilltrue: selection -->` above the list.",
    ),
    "unloaded": (
        "An agent never gets this text.",
        "A coding agent truncates or skips this file because of its size, its name or another file.",
        "The message says what is lost and what to do. `stilltrue context` shows what each agent loads.",
    ),
    "unknown": (
        "The memory names something that this branch's history never had.",
        "A coding agent's note presents something as a part of the repository, and no commit in this clone had it.",
        "Check its spelling, and that the clone has its whole history. `stilltrue fix` offers near names.",
    ),
}


def concise(finding: Finding, here: str | None) -> str:
    """Formats a finding as one line. It has no `~`, which editors do not expand."""
    place = os.path.expanduser(excerpts.location(finding, here))
    return safe(f"{place}: {finding.severity}[{finding.status}]: {_sentence(finding)}")


def github(result: Result) -> Iterator[str]:
    """Yields workflow commands. GitHub shows ten annotations for each level, so those on code lines come first."""
    yield from _breaking_lines(result) if result.bases else ()
    yield from (_command("warning", {"title": "stilltrue"}, str(problem)) for problem in result.problems)
    for one in result.new:
        place = {"file": one.file, "line": one.line, "col": one.column, "endColumn": one.column + len(one.text)}
        level = "notice" if one.severity == "note" else one.severity
        yield _command(level, place | {"title": f"stilltrue {one.status}"}, _sentence(one))


def _breaking_lines(result: Result) -> Iterator[str]:
    from stilltrue.check import breaking_line
    from stilltrue.git import log

    by_message: dict[tuple[str, str], list[Finding]] = {}
    for finding in sorted(result.new, key=lambda finding: finding.severity != "error"):
        if finding.broken_by and finding.workspace in result.bases:
            by_message.setdefault((finding.workspace, finding.message), []).append(finding)
    changes = {root: log.between(root, base, "HEAD") for root, base in result.bases.items()}
    lines = ((breaking_line.of(own[0], changes[root]), own) for (root, _), own in by_message.items())
    for (file, line), (first, *others) in islice(((place, own) for place, own in lines if place), _ANNOTATIONS):
        more = f" and {count(len(others), 'more place')}" if others else ""
        text = f"This change affects {first.file}:{first.line}{more}: {first.message}"
        yield _command("warning", {"file": file, "line": line, "title": "stilltrue"}, text)


def _command(level: str, properties: Mapping[str, object], message: str) -> str:
    def escaped(text: str, more: str = "") -> str:
        return safe("".join(f"%{ord(char):02X}" if char in "%\r\n" + more else char for char in text))

    named = ",".join(f"{key}={escaped(str(value), ':,')}" for key, value in properties.items())
    return f"::{level} {named}::{escaped(message)}"


def sarif(findings: Sequence[Finding]) -> dict[str, Any]:
    rules = [
        {
            "id": name,
            "shortDescription": {"text": short},
            "fullDescription": {"text": full},
            "help": {"text": f"{remedy} {_DISMISS}", "markdown": f"{remedy} {_DISMISS}"},
        }
        for name, (short, full, remedy) in _RULES.items()
    ]
    run = {
        "tool": {"driver": {"name": "stilltrue", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding) for finding in findings],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _sentence(finding: Finding) -> str:
    commit = finding.broken_by
    offer = f"; did you mean {finding.suggestions[0]}?" if finding.suggestions and not finding.missing else ""
    return finding.message + (f' (broken by {commit.id[:7]} "{commit.subject}")' if commit else "") + offer


def _result(finding: Finding) -> dict[str, Any]:
    def region(line: int, column: int, text: str) -> dict[str, int]:
        return {"startLine": line, "startColumn": column, "endColumn": column + len(text)}

    from urllib.parse import quote

    path = quote(os.fsencode(finding.file))
    artifact = {"uri": f"file://{path}"} if os.path.isabs(finding.file) else {"uri": path, "uriBaseId": "%SRCROOT%"}
    place = {"artifactLocation": artifact, "region": region(finding.line, finding.column, finding.text)}
    result: dict[str, Any] = {
        "ruleId": finding.status,
        "level": finding.severity,
        "message": {"text": _sentence(finding)},
        "locations": [{"physicalLocation": place}],
    }
    if finding.edits and not finding.edits[0].file:
        replacements = [
            {"deletedRegion": region(*edit[:3]), "insertedContent": {"text": edit.new}} for edit in finding.edits
        ]
        result["fixes"] = [{"artifactChanges": [{"artifactLocation": artifact, "replacements": replacements}]}]
    return result
