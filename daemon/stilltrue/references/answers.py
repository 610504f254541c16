"""Answers that took a search of history. They stay true for as long as new commits leave their subject alone."""

from collections import ChainMap
from collections.abc import Mapping
from typing import Any

from stilltrue.shelf import Shelf


class Answers:
    def __init__(self, shelf: Shelf[dict[str, Any]]) -> None:
        self._shelf = shelf
        self._expired: dict[str, dict[str, Any]] = {}

    def about(self, subject: str) -> Mapping[str, Any]:
        return ChainMap(self._shelf.get(subject) or {}, self._expired.get(subject, {}))

    def keep(self, subject: str, question: str, answer: object) -> None:
        self._shelf.setdefault(subject, {})[question] = answer

    def expire(self, subject: str) -> None:
        """This check may still build on them, since it has the new commits in hand. The next may not."""
        self._expired.setdefault(subject, {}).update(self._shelf.pop(subject) or {})

    def forget(self, subject: str) -> None:
        self._shelf.pop(subject)
