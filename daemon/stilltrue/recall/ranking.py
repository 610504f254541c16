"""Picks memories for a task: workflows by their cues, everything else by ranked text search."""

import math
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stilltrue.formats import workflows
from stilltrue.language import tasks, words
from stilltrue.ledger import Ledger
from stilltrue.model import USER_LEVEL, Memory, Workspace

MAX_TERMS = 24
_CONSIDERED = 40
# Nearly every task has one of these, so they cannot make a match by themselves.
_VAGUE = frozenset(
    words.terms("add change fix run file code user write work show explain review page thing look keep handle support")
)


class Pick(NamedTuple):
    memory: Memory
    text: str  # what would be handed over
    reason: str
    chosen: bool


def by_cues(ledger: Ledger, workspace: Workspace, task: tasks.Task) -> Iterator[Pick]:
    for memory in ledger.memories.of(workspace, role="workflow"):
        chosen, reason = weigh(
            task,
            memory.conditions.get("cues", []),
            memory.conditions.get("exclude", []),
            memory.text.partition("\n")[0],
        )
        steps = workflows.steps(memory.text) if chosen else []
        kept = (step.text for step in steps if not step.cues or _first(task.kept, step.cues))
        yield Pick(memory, "\n".join(kept), reason, chosen)


def weigh(task: tasks.Task, cues: Sequence[str], exclusions: Sequence[str], title: str) -> tuple[bool, str]:
    if not (cue := _first(task.kept, cues)):
        negated = _first(task.dropped, cues)
        return False, f"the task rules out its cue `{negated}`" if negated else "none of its cues is in the task"
    if exclusion := _first(task.kept, exclusions):
        return False, f"its exclusion `{exclusion}` is in the task"
    if wanted := _first(task.changing, cues):
        return True, f"its cue `{wanted}` is in the task"
    if tasks.only_reads(cue) or tasks.only_reads(title.lstrip("# ")):
        return True, f"its cue `{cue}` is in the task, and like the task it only reads"
    return False, f"its cue `{cue}` is there, but the task only reads, reviews or explains"


def by_text(ledger: Ledger, scopes: Sequence[Workspace], text: str) -> list[Pick]:
    """Returns the memories that share words with the text, in the lookup order and then the best match first."""
    asked = list(dict.fromkeys(words.terms(text)))[: MAX_TERMS * 2]
    frequencies = ledger.memories.frequencies(scopes, asked) if scopes else {}
    total = max(50, sum(scope.memories for scope in scopes))
    # A term that no memory has is as telling as a rare one, no more: tasks are full of words of their own.
    weights = {
        term: math.log(1 + total / max(n, 2)) * (0.25 if term in _VAGUE else 1) * (1 if n else 0.6)
        for term, n in frequencies.items()
    }
    telling = sorted(
        (term for term, n in frequencies.items() if n and term not in _VAGUE), key=frequencies.__getitem__
    )[:MAX_TERMS]
    if not telling:
        return []
    scored = []
    for memory, terms in ledger.memories.search(scopes, telling, _CONSIDERED):
        own = set(terms)
        shared = [term for term in asked if term in own]
        of_task = sum(weights[term] for term in shared) / sum(weights.values())
        strong = len(set(shared) - _VAGUE)
        chosen = (
            of_task >= 0.7
            or (strong >= 2 and (of_task >= 0.4 or strong >= 0.5 * len(own)))
            or (strong >= 4 and strong >= 0.25 * len(own))
        )
        reason = f"it shares {', '.join(shared)} with the task ({of_task:.0%} of its weight)"
        reason += "" if chosen else ", which is too little"
        if memory.role != "workflow":
            scored.append(
                (_step(memory), -of_task * (1 + strong / len(own)), Pick(memory, memory.text, reason, chosen))
            )
    return [pick for *_, pick in sorted(scored, key=lambda row: row[:2])]


def _step(memory: Memory) -> int:
    """Returns a memory's place in the lookup order: logs, MEMORY.md, other notes, then what an agent loads anyway."""
    if memory.role == "log":
        return 0 if memory.workspace == USER_LEVEL else 1
    if memory.role in ("notes", "journal"):
        return 2 if os.path.basename(memory.file).lower() == "memory.md" else 3
    return 4


def _first(clauses: Sequence[str], cues: Sequence[str]) -> str | None:
    return next((cue for cue in cues if any(tasks.mentions(clause, cue) for clause in clauses)), None)
