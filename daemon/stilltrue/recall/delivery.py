"""The rules that were promoted, and how each reaches an agent: at its start, and before a command that it is about."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from stilltrue import config
from stilltrue.ledger import Ledger
from stilltrue.model import USER_LEVEL, Memory
from stilltrue.recall import blocks, freshness

BUDGET = 3000  # characters of rules, at an agent's start or in its file
PROMOTED = re.compile(r"(?s)- (.*?) ?<!-- promoted ")
_FROM_PROJECTS = re.compile(r"/(?:[A-Z]+-[\w-]+|line \d+)")  # in See Also


class Rule(NamedTuple):
    text: str
    memories: list[Memory]  # one for each level and file that has it


def promoted(ledger: Ledger, settings: config.Settings) -> list[Rule]:
    """Returns each rule once, those of the global files first. One that is stale or disabled anywhere is left out."""
    row = freshness.current(ledger, USER_LEVEL, settings)
    memories = sorted(ledger.memories.of(row) if row else (), key=lambda memory: memory.role == "log")
    found = [(text, memory) for memory in memories if (text := _rule_in(memory))]
    if not found:
        return []
    from stilltrue.language import likeness

    groups = likeness.groups([likeness.gist(text) for text, _ in found])
    every = (Rule(found[group[0]][0], [found[at][1] for at in group]) for group in groups)
    return [rule for rule in every if all(memory.state not in ("stale", "disabled") for memory in rule.memories)]


def at_start(rules: list[Rule], scope: str) -> str:
    kept = list(fitting(rules))
    more = [f"{len(rules) - len(kept)} more did not fit: `stilltrue recall` finds them."] if rules[len(kept) :] else []
    return _block(f"The user has made these rules for {scope}.", [*(f"- {rule.text}" for rule in kept), *more])


def fitting(rules: Iterable[Rule]) -> Iterator[Rule]:
    room = BUDGET
    for rule in rules:
        if (room := room - len(rule.text) - 3) < 0:
            return
        yield rule


def before_command(rules: list[Rule]) -> str:
    return _block("The user has a rule about this command.", [f"- {rule.text}" for rule in rules[:3]])


def lesson_of(memory: Memory) -> str:
    """Returns what a log entry teaches, or a promoted rule without its comment. Nothing for any other memory."""
    if memory.role != "log":
        return found[1] if (found := PROMOTED.match(memory.text)) else ""
    from stilltrue.notes import logs

    return next((" ".join(entry.get("content").split()) for entry in logs.entries(memory.text)), "")


def teaches_one_of(memory: Memory, lessons: Iterable[str]) -> bool:
    if not (lessons := list(filter(None, lessons))) or not (own := lesson_of(memory)):
        return False
    from stilltrue.language import likeness, rules

    gists = [likeness.gist(rules.worded(text)) for text in (own, *lessons)]
    return any(likeness.same(gists[0], other) for other in gists[1:])


def _rule_in(memory: Memory) -> str:
    is_entry = os.path.basename(memory.file) == "LEARNINGS.md" and _FROM_PROJECTS.search(memory.text)
    if not (is_entry or "<!-- promoted " in memory.text) or re.search(r"\bwont_fix\b", memory.text):
        return ""
    from stilltrue.language import rules

    return rules.worded(lesson_of(memory))


def _block(lead: str, lines: list[str]) -> str:
    return blocks.block("stilltrue_rules", "\n".join([lead, *lines])) if lines else ""
