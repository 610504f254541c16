"""What the agents load of one workspace, and how much of that is stale or doubled."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from stilltrue.language import likeness, words
from stilltrue.ledger import Ledger
from stilltrue.loading import context
from stilltrue.model import Memory, Workspace
from stilltrue.profiles.known import TITLES

_COMPARED = 20  # of the lines that are alike


class Cost(NamedTuple):
    """The size in bytes of what is loaded at the start, for the agent that loads the most."""

    agent: str
    size: int
    stale: int
    doubled: int


class Load:
    def __init__(self, ledger: Ledger, workspace: Workspace) -> None:
        self._ledger, self.workspace = ledger, workspace

    @cached_property
    def memories(self) -> list[Memory]:
        return self._ledger.memories.of(self.workspace)

    @cached_property
    def at_start(self) -> set[str]:
        """The ids of the memories that some agent starts with."""
        return context.ids_at_start(self._contexts, self._notes)

    @cached_property
    def duplicates(self) -> list[tuple[Memory, Memory, context.Context]]:
        """Each memory that repeats another, with that other one and an agent that loads both."""
        return list(self._duplicates())

    def cost(self) -> Cost | None:
        sizes = {one: sum(map(one.size, one.entries)) for one in self._contexts}
        if not sizes or not sizes[most := max(sizes, key=sizes.__getitem__)]:
            return None
        loaded = {memory.id: memory for memory in self._notes if most.has_at_start(memory)}
        errors = (one for one in self._ledger.checks.findings(self.workspace) if one.severity == "error")
        stale = {(one.file, one.line): one.excerpt for one in errors if one.memory in loaded}
        doubled = {copy.id: copy.text for copy, _, one in self.duplicates if one is most and copy.id in loaded}
        parts = (sum(len(text.encode(errors="replace")) for text in texts.values()) for texts in (stale, doubled))
        return Cost(TITLES[most.agent], sizes[most], *parts)

    @cached_property
    def _notes(self) -> list[Memory]:
        return [memory for memory in self.memories if memory.role in ("instructions", "notes")]

    @cached_property
    def _contexts(self) -> list[context.Context]:
        return context.in_use(self.workspace.path, self._notes)

    def _duplicates(self) -> Iterator[tuple[Memory, Memory, context.Context]]:
        rules = [
            memory
            for memory in self._notes
            if memory.kind in ("bullet", "paragraph") and memory.state != "disabled" and len(memory.text) > 25
            if not memory.text.rstrip("*").endswith(":")
        ]
        for group in likeness.groups([likeness.gist(memory.text) for memory in rules]):
            for agent in self._contexts if group[1:] else ():
                own = sorted(
                    (rules[at] for at in group if agent.gets(rules[at])), key=lambda one: not agent.has_at_start(one)
                )
                for at, copy in enumerate(own):
                    loaded = (one for one in own[: min(at, _COMPARED)] if agent.has_at_start(one))
                    if first := next((one for one in loaded if _says_the_same(one, copy)), None):
                        yield copy, first, agent


def _says_the_same(one: Memory, other: Memory) -> bool:
    """Returns True if two lines share nearly all of their words, and all of their code spans, URLs and versions."""
    terms = [set(words.terms(memory.text)) for memory in (one, other)]
    exact = [set(re.findall(r"`[^`]+`|\w+://\S+|\d+(?:\.\d+)+", memory.text)) for memory in (one, other)]
    return exact[0] == exact[1] and len(terms[0] & terms[1]) >= 0.8 * len(terms[0] | terms[1])
