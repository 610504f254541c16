"""Caches the results of history searches. A result stays valid until a new commit touches its subject."""

from typing import Any

from stilltrue.system.paged_map import PagedMap


class HistoryCache:
    """Stores one answer for each subject and question. A subject is a file, a word or a commit."""

    def __init__(self, table: PagedMap[dict[str, Any]]) -> None:
        self._table = table
        self._expired: dict[str, dict[str, Any]] = {}

    def current(self, subject: str) -> dict[str, Any]:
        return self._table.get(subject) or {}

    def expired(self, subject: str) -> dict[str, Any]:
        """Returns the answers that were valid before the commits that this check is processing."""
        return self._expired.get(subject, {})

    def keep(self, subject: str, question: str, answer: object) -> None:
        self._table.setdefault(subject, {})[question] = answer

    def expire(self, subject: str) -> None:
        self._expired[subject] = self._table.pop(subject) or {}

    def forget(self, subject: str) -> None:
        self._table.pop(subject)
