"""The lessons that an agent is shown when it records one, so that it can say which of them it repeats."""

import os
from typing import Any

from stilltrue import config
from stilltrue.errors import Failure
from stilltrue.language import likeness
from stilltrue.language.nearness import nearness
from stilltrue.ledger import Ledger
from stilltrue.model import USER_LEVEL, Memory, Workspace
from stilltrue.recall import delivery, freshness
from stilltrue.system import pathnames

_SHOWN, _SEARCHED, _REFRESHED = 5, 200, 10


class Lessons:
    """The lessons of one workspace, of the user level, and those captured elsewhere on this machine."""

    def __init__(self, ledger: Ledger, root: str | None, settings: config.Settings) -> None:
        self._ledger, self._root = ledger, root or USER_LEVEL
        captured = [one for one in ledger.captures.roots() if os.path.isdir(one) and not settings.excludes(one)]
        roots = list(dict.fromkeys([self._root, USER_LEVEL, *captured]))
        rows = [freshness.current(ledger, one, settings) for one in roots[:_REFRESHED]]
        self._rows: list[Workspace] = list(filter(None, [*rows, *map(ledger.workspaces.get, roots[_REFRESHED:])]))

    def near(self, content: str) -> list[dict[str, Any]]:
        own = likeness.gist(content)
        hits = (
            self._ledger.memories.search(self._rows, sorted(own.terms), _SEARCHED) if own.terms and self._rows else []
        )
        found = {delivery.lesson_of(hit.memory): hit.memory for hit in reversed(hits) if self._has(hit.memory)}
        gists = {text: likeness.gist(text) for text in found}
        shares = {text: len(own.terms & one.terms) / len(own.terms | one.terms) for text, one in gists.items()}
        best = sorted(filter(shares.get, found), key=lambda text: (-nearness(own, gists[text]), -shares[text]))
        return [
            {
                "id": found[text].key or found[text].id,
                "content": text,
                "workspace": pathnames.short(found[text].workspace),
                "contradicts": likeness.contradicts(own, gists[text]),
            }
            for text in best[:_SHOWN]
        ]

    def repeated_by(self, content: str, name: str) -> str:
        """Returns the key of the lesson with this id. Raises Failure if the content cannot be a repeat of it."""
        named = filter(self._has, (*self._ledger.memories.named(name), *self._ledger.memories.like(name)))
        if not (memory := min(named, key=lambda one: one.workspace != self._root, default=None)):
            raise Failure(f"`same_as` is not the id of a lesson: {name}")
        if likeness.contradicts(likeness.gist(content), likeness.gist(text := delivery.lesson_of(memory))):
            raise Failure(f"it contradicts {name}; record it without `same_as`, and the user is asked which stands")
        return likeness.key(text)

    def _has(self, memory: Memory) -> bool:
        is_near = memory.workspace in (self._root, USER_LEVEL) or self._ledger.captures.root_of(memory.key) is not None
        return memory.role == "log" and is_near and not memory.gone_at and not memory.disabled_by
