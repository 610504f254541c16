"""Answers that took a search of history. They stay true for as long as new commits leave their subject alone."""

from typing import Any

from stilltrue.system.paged_map import PagedMap


class HistoryCache:
    """A subject is a file or a word, and has one answer for each question."""

    def __init__(self, table: PagedMap[dict[str, Any]]) -> None:
        self._table = table
        self._expired: dict[str, dict[str, Any]] = {}

    def current(self, subject: str) -> dict[str, Any]:
        return self._table.get(subject) or {}

    def expired(self, subject: str) -> dict[str, Any]:
        """Returns the answers that held before the commits which this check has in hand."""
        return self._expired.get(subject, {})

    def keep(self, subject: str, question: str, answer: object) -> None:
        self._table.setdefault(subject, {})[question] = answer

    def expire(self, subject: str) -> None:
        self._expired[subject] = self._table.pop(subject) or {}

    def forget(self, subject: str) -> None:
        self._table.pop(subject)
