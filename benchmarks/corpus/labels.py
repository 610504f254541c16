"""The labels of findings, sure fixes and fresh memories, and how each is matched with a result."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus.repositories import CorpusError
from benchmarks.corpus.runs import Result, Row

FRESH_SAMPLE = 2  # memories from each repository


class Subject(NamedTuple):
    """Something that gets labels. They are in the file of its name."""

    name: str
    title: str
    fields: tuple[str, ...]  # a label holds only while these are the same
    values: tuple[str, ...]  # the good one first
    items: Callable[[Result], Iterable[Row]]

    def row(self, item: Row) -> Row:
        """Returns what a label keeps of the item: positions and names, and none of the repository's sentences."""
        quotes_a_line = item.get("kind") in ("copy", "loading")
        return {field: None if field == "text" and quotes_a_line else item[field] for field in self.fields}

    def key(self, item: Row) -> str:
        return json.dumps(self.row(item))


def _fresh_sample(result: Result) -> list[Row]:
    """Draws by a digest of the position, so that the sample changes only where the memories' states do."""
    fresh = (memory for memory in result.memories if memory["state"] == "fresh")
    return sorted(fresh, key=lambda one: hashlib.sha256(f"{one['file']}:{one['line']}".encode()).digest())[
        :FRESH_SAMPLE
    ]


FINDINGS = Subject(
    "findings",
    "Findings",
    ("repo", "file", "line", "kind", "text"),
    ("true", "false", "unsure"),
    lambda result: result.findings,
)
FIXES = Subject(
    "fixes",
    "Sure fixes",
    ("repo", "file", "line", "kind", "text", "replacement"),
    ("right", "wrong", "turns-false"),
    lambda result: (finding for finding in result.findings if finding["fixable"]),
)
FRESH = Subject(
    "fresh", "Fresh memories, by their anchors", ("repo", "file", "line", "paths"), ("right", "wrong"), _fresh_sample
)
SUBJECTS = (FINDINGS, FIXES, FRESH)


def rows(path: Path) -> Iterator[Row]:
    for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
        try:
            if line.strip():
                yield json.loads(line)
        except ValueError as error:
            raise CorpusError(f"{path.name}:{number} is not JSON: {error}") from None


def labelled(subject: Subject, results: dict[str, Result], data: Path) -> list[Row]:
    """Returns the subject's items, each with its `repo`, and its `label` or None."""
    known = {}
    for row in rows(data / f"{subject.name}.jsonl"):
        if row.get("label") not in subject.values or not row.get("cause") or not row.keys() >= set(subject.fields):
            wanted = ", ".join(subject.fields)
            raise CorpusError(f"{subject.name}.jsonl: {row} needs {wanted}, a cause and one of {subject.values}")
        known[subject.key(row)] = row["label"]
    items = (item | {"repo": repo} for repo, result in sorted(results.items()) for item in subject.items(result))
    return [item | {"label": known.get(subject.key(item))} for item in items]
