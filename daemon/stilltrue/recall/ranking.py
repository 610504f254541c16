"""Picks memories for a task: workflows by their cues, everything else by ranked text search."""

import math
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from stilltrue.language import tasks, words
from stilltrue.ledger import Ledger
from stilltrue.ledger.memories import Match
from stilltrue.model import USER_LEVEL, Memory, Workspace
from stilltrue.notes import workflows

MAX_TERMS = 24
_CONSIDERED = 40
_USUAL_TERMS = 14
_EXCERPT_LINES = 6
_LAST_STEP = 4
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


def by_text(ledger: Ledger, scopes: Sequence[Workspace], text: str, is_asked: bool = False) -> list[Pick]:
    """Returns the memories that share words with the text, in lookup order and then by score.

    With `is_asked`, the threshold is lower for a memory that names a file or whose heading matches the task.
    """
    asked = list(dict.fromkeys(words.terms(re.sub(r"#\d+", "", text) if "#" in text else text)))[: MAX_TERMS * 2]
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
    for match in ledger.memories.search(scopes, telling, _CONSIDERED * (4 if is_asked else 1)):
        memory, own = match.memory, set(match.terms)
        shared = [term for term in asked if term in own or term in match.topic]
        of_task = sum(weights[term] for term in shared) / sum(weights.values())
        strong = len(set(shared) - _VAGUE)
        is_sure = not own.isdisjoint(telling) and (
            of_task >= 0.7
            or (strong >= 2 and (of_task >= 0.4 or strong >= 0.5 * len(own)))
            or (strong >= 4 and strong >= 0.25 * len(own))
        )
        files = [one.path for one in memory.anchors if not one.word and "." in os.path.basename(one.path)]
        is_lead = of_task >= (0.15 if files else 0.25 if set(telling).intersection(match.topic) else 1)
        chosen = is_sure or (is_asked and is_lead)
        reason = f"it shares {', '.join(shared)} with the task ({of_task:.0%} of its weight)"
        reason += "" if chosen else ", which is too little"
        if memory.role != "workflow":
            pick = Pick(memory, _excerpt(memory, weights) if chosen else memory.text, reason, chosen)
            scored.append((_step(memory) if is_sure else _LAST_STEP, -_score(match, weights, files), pick))
    return [pick for *_, pick in sorted(scored, key=lambda row: row[:2])]


def _score(match: Match, weights: Mapping[str, float], files: Sequence[str]) -> float:
    """BM25, with more for a term of a heading or of a file's name. A memory that says where to look counts double."""
    damping = 0.6 + 0.6 * len(match.terms) / _USUAL_TERMS
    named = set(words.terms(" ".join(files[:_EXCERPT_LINES])))
    counts = ((term, match.terms.count(term)) for term in weights)
    each = (
        weights[term] * (2.2 * n / (n + damping) + (term in match.topic) / 2 + (term in named)) for term, n in counts
    )
    return sum(each) * (2 if files else 1)


def _excerpt(memory: Memory, weights: Mapping[str, float]) -> str:
    """Of a long tree or listing, returns only the lines that match, each after the lines that it hangs from."""
    lines = memory.text.split("\n")
    if len(lines) <= 2 * _EXCERPT_LINES or not re.search(r"[├└]─|[|`+]--|\w/ *(?:#.*)?\n", memory.text):
        return memory.text
    scores = [sum(weights.get(term, 0) for term in set(words.terms(line)) - _VAGUE) for line in lines[:1000]]
    kept = set(sorted((at for at, score in enumerate(scores) if score), key=lambda at: -scores[at])[:_EXCERPT_LINES])
    depths = [len(line) - len(line.lstrip(" \t│├└─|`+-*")) for line in lines]
    for at in list(kept):
        depth = depths[at]
        for above in range(at - 1, -1, -1):
            if depths[above] < depth and lines[above][depths[above] :]:
                kept.add(above)
                depth = depths[above]
    shown = [lines[at] for at in sorted(kept)] or lines[:_EXCERPT_LINES]
    return "\n".join([*shown, f"[{len(lines) - len(shown)} other lines are in its file]"])


def _step(memory: Memory) -> int:
    """Returns a memory's place in the lookup order: logs, MEMORY.md, other notes, then what an agent loads anyway."""
    if memory.role == "log":
        return 0 if memory.workspace == USER_LEVEL else 1
    if memory.role in ("notes", "journal"):
        return 2 if os.path.basename(memory.file).lower() == "memory.md" else 3
    return _LAST_STEP


def _first(clauses: Sequence[str], cues: Sequence[str]) -> str | None:
    return next((cue for cue in cues if any(tasks.mentions(clause, cue) for clause in clauses)), None)
