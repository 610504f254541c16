"""A review's unit: one cause, with one command. This module has those that findings and lessons call for."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from stilltrue.model import Finding, Memory, Notice, Problem, Workspace
from stilltrue.notices import causes
from stilltrue.notices.announce import fix_command
from stilltrue.review import candidates
from stilltrue.review.candidates import Candidate
from stilltrue.review.lessons import LoggedLesson
from stilltrue.review.load import Load
from stilltrue.system import clock, pathnames
from stilltrue.system.digests import digest_of
from stilltrue.text.terminal import count, gist

# Harm is counted in stale memories that no agent starts with, and that broke today.
ALWAYS_LOADED = 3
_UNREAD, _NOT_WORKING, _PROMOTION = 30, 8, 4
_CORRECTIONS = 2  # since its promotion, before a rule counts as not working


class Decision(NamedTuple):
    kind: str  # docs/reference/json.md lists them
    keys: Sequence[str]  # one for each thing in it, and the same in every review
    text: str
    command: str
    harm: float
    where: str = ""
    why: str = ""
    findings: Sequence[Finding] = ()
    memories: Sequence[Memory] = ()
    candidate: Candidate | None = None
    notice: Notice | None = None  # of a lesson that waits
    sides: Sequence[Sequence[LoggedLesson]] = ()  # of two lessons, the newer first

    def as_json(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("kind", "text", "where", "why", "command")}


def place_of(things: Sequence[Memory | Finding]) -> str:
    first, others = things[0], len({(one.file, one.line) for one in things}) - 1
    more = f" and {count(others, 'more place')}" if others else ""
    return f"{pathnames.short(os.path.join(first.workspace, first.file))}:{first.line}{more}"


def key_of(kind: str, workspace: Workspace, name: str) -> str:
    """Returns a decision's key. It includes the workspace, because clones share ids but are fixed separately."""
    return f"{kind} {workspace.id} {name}"


def of_findings(
    kind: str, load: Load, findings: Iterable[Finding], wanted: dict[str, float], now: float
) -> Iterator[Decision]:
    for title, own in causes.of(findings):
        ids = {finding.memory for finding in own}
        loaded, asked = not ids.isdisjoint(load.at_start), int(sum(wanted.get(id, 0) for id in ids))
        broke = min((finding.broken_by for finding in own if finding.broken_by), key=lambda one: one.time, default=None)
        days = max(0, int(now - broke.time) // clock.DAY) if broke else 0
        harm = (ALWAYS_LOADED if loaded or kind == "loading" else 1) * (1 + math.log1p(asked))
        harm *= (1 + math.log1p(days) / 3) * (1 + math.log(len(ids)) / 2)
        reasons = (
            "always loaded" * (loaded and kind == "stale"),
            f"wanted for {count(asked, 'task')}" * bool(asked),
            f"wrong for {count(days, 'day')}" * bool(days),
            f'since {broke.id[:7]} "{gist(broke.subject, 50)}"' if broke else "",
        )
        keys = [key_of(kind, load.workspace, finding.id) for finding in own]
        why = "; ".join(filter(None, reasons))
        yield Decision(kind, keys, gist(title, 400), fix_command(own[0]), harm, place_of(own), why, own)


def of_problems(problems: Sequence[Problem]) -> Iterator[Decision]:
    if problems:
        keys = [f"unread {digest_of(*problem)}" for problem in problems]
        first = str(problems[0]._replace(where=pathnames.short(problems[0].where)))
        yield Decision(
            "unread",
            keys,
            f"Fix the files that could not be read ({len(keys)})",
            "stilltrue status",
            _UNREAD,
            why=first,
        )


def of_candidate(candidate: Candidate) -> Decision:
    kind, verb, flag = (
        ("share", "Tell the team", "--team ") if candidate.level == "team" else ("promote", "Promote", "")
    )
    text, why = f"{verb}: {gist(candidate.text, 200)}", f"seen {candidate.occurrences} times"
    keys, command = [f"{kind} {candidate.id}"], f"stilltrue promote {flag}{candidate.id}"
    harm = _PROMOTION + math.log(candidate.occurrences)
    return Decision(kind, keys, text, command, harm, pathnames.short(candidate.target), why, candidate=candidate)


def of_failing_rules(groups: Iterable[Sequence[LoggedLesson]]) -> Iterator[Decision]:
    for group in groups:
        if (corrections := candidates.corrections_since(group)) >= _CORRECTIONS:
            rule = next(lesson for lesson in group if lesson.is_user_level)
            yield Decision(
                "failing",
                [f"failing {rule.memory.id}"],
                f"A promoted rule is not working: {gist(rule.text, 160)}",
                "stilltrue review weekly --decide",
                _NOT_WORKING + corrections,
                place_of([rule.memory]),
                f"you have corrected it {corrections} times since; reword it, or enforce it with a hook",
                memories=[rule.memory],
            )


def of_disabled(load: Load) -> Iterator[Decision]:
    """Returns the decisions about memories that feedback disabled. Those that the user disabled need none."""
    for memory in (memory for memory in load.memories if memory.disabled_by == "feedback"):
        loaded = memory.id in load.at_start
        yield Decision(
            "disabled",
            [key_of("disabled", load.workspace, memory.id)],
            f"Agents keep calling this wrong: {gist(memory.text, 120)}",
            f"stilltrue show {memory.id}",
            2 * (ALWAYS_LOADED if loaded else 1),
            place_of([memory]),
            "it is no longer recalled" + ", but still always loaded" * loaded,
            memories=[memory],
        )
