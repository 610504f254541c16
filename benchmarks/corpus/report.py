"""The corpus's figures as Markdown tables, with a column for each half."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from benchmarks.corpus.labels import Subject
from benchmarks.corpus.maintainers import Scores
from benchmarks.corpus.runs import Row

_PROCEDURES = re.compile(r"(^|/)(skills|commands|agents|prompts|workflows|chatmodes)/")
_INSTRUCTIONS = re.compile(r"(?i)(^|/)(agents|claude|gemini)(\.local)?\.md$|rules($|/)|instructions|steering/")


def sort_of(file: str) -> str:
    """Goes by the path alone, so that every version of stilltrue is measured alike."""
    if _PROCEDURES.search(file):
        return "skills, commands and subagents"
    return "instructions and rules" if _INSTRUCTIONS.search(file) else "other notes"


def truth(findings: Iterable[Row]) -> Iterator[tuple[str, Scores]]:
    """Yields the share that is true. A name counts once for each repository, however often it is written."""
    headings: Sequence[Callable[[Row], str]] = (
        lambda one: f"All {one['severity']}s",
        lambda one: f"{one['severity'].capitalize()}s by kind: {one['kind']}",
        lambda one: f"{one['severity'].capitalize()}s in {sort_of(one['file'])}",
    )
    distinct = {
        (heading(one), one["repo"], one["kind"], one["text"], one["label"])
        for one in findings
        for heading in headings
        if one["label"] in ("true", "false")
    }
    for row, repo, *_, label in distinct:
        yield repo, {row: (int(label == "true"), 1)}


def shares(subject: Subject, items: Iterable[Row]) -> Iterator[tuple[str, Scores]]:
    """Yields the share of the items that have each label, and that have none."""
    for item in items:
        yield (
            item["repo"],
            {value or "unlabelled": (int(item["label"] == value), 1) for value in (*subject.values, None)},
        )


def table(title: str, scores: Iterable[tuple[str, Scores]], half_of: Mapping[str, str]) -> Iterator[str]:
    """Adds up the repositories' scores."""
    halves = sorted(set(half_of.values()), reverse=True)
    columns = [*halves, "both"] if len(halves) > 1 else halves
    cells: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(lambda: [0, 0]))
    for repo, own in scores:
        for row, (part, whole) in own.items():
            for column in (half_of[repo], "both"):
                cells[row][column][0] += part
                cells[row][column][1] += whole
    yield f"| {title} | {' | '.join(columns)} |"
    yield f"| --- |{' ---: |' * len(columns)}"
    for row in sorted(cells):
        yield f"| {row} | {' | '.join(_share(*cells[row][column]) for column in columns)} |"
    yield ""


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.0%} ({part} of {whole})" if whole else ""
