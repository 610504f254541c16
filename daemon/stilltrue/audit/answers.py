"""Validates an agent's answers. Each valid answer is stored as a reading, even if others are refused."""

import json
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from stilltrue.audit import citing
from stilltrue.audit.checkout import Checkout
from stilltrue.check import run
from stilltrue.ledger.memories import MemoryEvent
from stilltrue.ledger.readings import KEPT, Row
from stilltrue.masking import secrets
from stilltrue.model import Citation, Claim, Memory, Reading
from stilltrue.readings import parts, rows
from stilltrue.readings.parts import Part
from stilltrue.text.terminal import count, gist, safe

_MIN_PREFIX = 4
_NEXT = re.compile(r"(?:\s+|```\w*|,)*+")


class Refusal(NamedTuple):
    line: int  # of the input
    id: str
    reason: str

    def __str__(self) -> str:
        return f"line {self.line}{f' ({self.id})' * bool(self.id)} was refused: {self.reason}"


class Outcome(NamedTuple):
    recorded: list[Reading]
    refused: list[Refusal]

    def __str__(self) -> str:
        verdicts = Counter(reading.verdict for reading in self.recorded)
        each = ", ".join(f"{number} {verdict}" for verdict, number in verdicts.most_common())
        refused = f" Refused {len(self.refused)}." * bool(self.refused)
        return f"Recorded {count(len(self.recorded), 'reading')}{f': {each}' * bool(each)}.{refused}"

    def as_json(self) -> dict[str, Any]:
        return {
            "recorded": [{"id": one.memory, "verdict": one.verdict} for one in self.recorded],
            "refused": [one._asdict() for one in self.refused],
        }


def parsed(text: str) -> Iterator[tuple[int, Any]]:
    """Yields each value with its line, or None for a line that is not JSON. An array or a fence around them is fine."""
    at, number, decoder = 0, 1, json.JSONDecoder(strict=False)
    while (gap := _NEXT.match(text, at)) and (start := gap.end()) < len(text):
        number += gap[0].count("\n")
        try:
            value, at = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            value, at = None, max(text.find("\n", start), 0) or len(text)
        yield from ((number, one) for one in (value if isinstance(value, list) else [value]))
        number += text.count("\n", start, at)


def record(
    checkout: Checkout,
    answers: Iterable[tuple[int, Any]],
    reader: str,
    now: float,
    asked: Collection[str] | None = None,
) -> Outcome:
    """Stores the valid answers. With `asked`, an answer must be about one of those memories."""
    outcome, ledger, workspace = Outcome([], []), checkout.ledger, checkout.workspace
    accepted: list[tuple[Memory, Part, Reading]] = []
    for number, answer in answers:
        try:
            if not isinstance(answer, dict):
                raise ValueError("it is not a JSON object")
            memory = _memory(checkout, answer)
            if asked is not None and memory.id not in asked:
                raise ValueError("that memory is not in the work order, or was edited since")
            accepted.append((memory, *_reading(checkout, memory, answer, gist(secrets.evident(reader), 40), now)))
        except ValueError as error:
            name = gist(str(answer.get("id") or ""), 40) if isinstance(answer, dict) else ""
            outcome.refused.append(Refusal(number, name, safe(str(error))))
    with ledger.transaction():
        for memory, part, reading in accepted:
            # A reading whose evidence is gone here may be right for another branch. One that holds is overruled.
            is_lost = memory.read and any(one.line in (0, part.line) for one in memory.read.losses)
            row = Row(memory.id, reading.words, now, rows.dumped(reading))
            ledger.readings.add(workspace, row, KEPT - 1 if is_lost else 0)
            detail = f"{reading.verdict}, by {reading.reader or 'an agent'}"
            ledger.memories.record(workspace, [MemoryEvent(memory.id, now, "read", detail, workspace.head)])
            outcome.recorded.append(reading)
    run.check(ledger, checkout.root, checkout.settings)
    return outcome


def _memory(checkout: Checkout, answer: dict[str, Any]) -> Memory:
    name, file, line = (
        str(answer.get("id") or "").strip(),
        rows.field(answer, "file", ""),
        rows.field(answer, "line", 0),
    )
    if name:
        is_long = len(name) >= _MIN_PREFIX
        found = [one for one in checkout.memories if one.key == name or (is_long and one.id.startswith(name.lower()))]
        if len(found) != 1:
            raise ValueError(f"{'more than one' if found else 'no'} memory of this workspace has that id")
        return found[0]
    if not (file and line):
        raise ValueError("it needs an `id`, or the `file` and `line` of a memory")
    path = os.path.realpath(os.path.join(checkout.root, os.path.expanduser(file)))
    own = (one for one in checkout.memories if checkout.files[one.file].path == path)
    if not (memory := next((one for one in own if one.line <= line <= one.end_line), None)):
        raise ValueError(f"there is no memory at {file}:{line}")
    return memory


def _reading(
    checkout: Checkout, memory: Memory, answer: dict[str, Any], reader: str, now: float
) -> tuple[Part, Reading]:
    verdict = rows.verdict_of(answer)
    if (claim := checkout.claim(memory)) is None:
        raise ValueError(f"{memory.file} changed just now; ask for the work order again")
    evidence = _evidence(checkout, answer) if verdict in ("true", "false") else ()
    part = _part(claim, answer)
    has_twin = part != parts.whole(claim) or sum(one.words == memory.words for one in checkout.memories) > 1
    why, correction = (_remark(rows.field(answer, name, "")) for name in ("why", "correction"))
    place = (memory.id, part.words, memory.file, checkout.files[memory.file].base, parts.heading(claim) * has_twin)
    correction *= verdict == "false"
    return part, Reading(*place, verdict, evidence, why, correction, reader, now, checkout.workspace.head)


def _part(claim: Claim, answer: dict[str, Any]) -> Part:
    """Returns the part of the memory that an answer is about. The memory's own position stands for all of it."""
    line, lines = rows.field(answer, "line", 0), {one.line: one for one in parts.lines(claim)}
    is_its_place = line == claim.line and (line not in lines or claim.kind == "paragraph" or "end_line" in answer)
    if not line or not answer.get("id") or is_its_place:
        return parts.whole(claim)
    if line not in lines:
        raise ValueError(
            f"line {line} is not a statement of this memory, which spans lines {claim.line} to {claim.end_line}"
        )
    return lines[line]


def _evidence(checkout: Checkout, answer: dict[str, Any]) -> tuple[Citation, ...]:
    if not (items := rows.items_of(answer)):
        raise ValueError("`true` and `false` need `evidence`; without any, the verdict is `unknown` or `advice`")
    asked = list(map(rows.citation_of, items))
    return checkout.ask(lambda view: tuple(dict.fromkeys(citing.checked(view, one, checkout.files) for one in asked)))


def _remark(text: str) -> str:
    return secrets.evident(secrets.from_code(text.strip()[: 2 * rows.MAX_REMARK_CHARS]))[: rows.MAX_REMARK_CHARS]
