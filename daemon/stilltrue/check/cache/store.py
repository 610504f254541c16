"""The cache of everything that a check's result depends on, loaded from the ledger page by page.

All of it can be recomputed, so a cache written by other code is dropped instead of migrated.
"""

import json
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple, get_args

from stilltrue.check.cache import rules
from stilltrue.git import layout
from stilltrue.index import disk
from stilltrue.index.caches import RepositoryCache
from stilltrue.index.dependencies import Dependency, Topic
from stilltrue.ledger import Ledger
from stilltrue.model import Workspace
from stilltrue.system.paged_map import PagedMap, Tables

TOPICS: tuple[Topic, ...] = get_args(Topic)


class Summary(NamedTuple):
    """The part of the cache that every check reads."""

    rules: str
    extent: str  # as `Layout.extent`
    team: str = ""  # a digest of the team's settings
    located: str = ""  # of the memory files that a scan finds
    listing: str = ""  # of the files on disk, while the index of paths is known to agree with them
    files: int = 0  # how many there were
    problems: Iterable[Any] = ()  # those that the scan met
    checkout: str = ""  # a digest of the workspace's path, and of where it stands among the branches
    consulted: Iterable[str] = ()  # the files, other than memory files, that decide what the agents load
    loading: str = ""  # a digest of those, and of the agents' settings
    last_reading: int = 0  # the ledger's number for it
    team_readings: str = ""  # a digest of their file
    baseline: str = ""  # a digest of its file
    walked: bool = False  # the removed paths are on record up to the workspace's head
    retired: Iterable[str] = ()  # the memory files among the removed paths
    pages: Mapping[str, int] = {}  # how many each table has


class CheckCache:
    def __init__(self, ledger: Ledger, workspace: Workspace, extent: str) -> None:
        self._checks, self._workspace, self._opened_at = ledger.checks, workspace, time.time()
        text, is_valid = ledger.checks.cache_summary(workspace)
        stored, fresh = json.loads(text or "{}"), Summary(rules.digest(), extent)
        self.is_usable = (stored.get("rules"), stored.get("extent")) == fresh[:2]
        self.is_valid = is_valid and self.is_usable  # nothing that a person said has overruled the result
        self.summary = Summary(**stored) if self.is_usable else fresh
        self.tables = Tables(self.summary.pages, partial(self._checks.pages, workspace))
        self.tables.clear(*(() if self.is_usable else stored.get("pages", ())))
        self.repository = RepositoryCache(self.tables)

    def note(self, **values: Any) -> None:
        self.summary = self.summary._replace(**values)

    def dependents(self, topic: Topic) -> PagedMap[list[str]]:
        """Maps each subject to the ids of the memories that depend on it. Some ids may be outdated."""
        return self.tables[topic]

    @property
    def rests_on_refs(self) -> bool:
        """True if some memory depends, or recently depended, on a branch, a tag or a pull request."""
        return bool(self.summary.pages.get("refs"))

    @property
    def disk_facts(self) -> PagedMap[list[str]]:
        """For each memory's id, what its verdicts found on disk. Recall tests these for its hits alone."""
        return self.tables["disk"]

    def broken_facts(self) -> set[str]:
        """Returns the facts of any memory that no longer hold, and drops them. A file that is untouched is not read."""
        root, stats = self._workspace.path, self.tables["facts"]
        touched = (fact for fact, stat in stats.whole().items() if not stat or stat != disk.stat_of(root, fact))
        broken = {fact for fact in touched if not disk.still_holds(root, fact)}
        for fact in broken:
            stats.pop(fact)
        return broken

    def set_dependencies(self, by_memory: Mapping[str, Iterable[Dependency]]) -> None:
        by_dependency: dict[Dependency, list[str]] = {}
        all_facts: set[str] = set()
        for memory, dependencies in by_memory.items():
            facts = []
            for dependency in dependencies:
                if dependency[0] != "disk":
                    by_dependency.setdefault(dependency, []).append(memory)
                if dependency[0] in ("disk", "always"):
                    facts.append(dependency[1] or disk.NEVER_HOLDS)
            self.disk_facts.pop(memory)
            if facts:
                self.disk_facts[memory] = facts
                all_facts.update(facts)
        for fact in all_facts - {disk.NEVER_HOLDS}:
            self.tables["facts"][fact] = disk.stat_of(self._workspace.path, fact, self._opened_at)
        for (topic, subject), memories in by_dependency.items():
            known = self.dependents(topic).setdefault(subject, memories)
            if known is not memories:
                known += set(memories).difference(known)

    def set_watched(self, memory: str, entries: list[tuple[str, str, str]]) -> None:
        """Stores a memory's entries for the git hook's watch list: a path, a word, and the reference that it is for."""
        self._set("watched", memory, entries)

    def watched(self) -> set[tuple[str, str]]:
        return {(path, word) for entries in self.tables["watched"].whole().values() for path, word, _ in entries}

    def set_unchecked(self, memory: str, entries: list[tuple[str, str]]) -> None:
        """Keeps the file and the cause for each of a memory's references that could not be checked."""
        self._set("unchecked", memory, entries)

    def unchecked(self) -> Counter[tuple[str, str]]:
        return Counter((path, cause) for own in self.tables["unchecked"].whole().values() for path, cause in own)

    def set_excuses(self, memory: str, excuses: list[str]) -> None:
        """Stores the `ignore` patterns and baseline false alarms that suppressed findings of a memory."""
        self._set("excuses", memory, excuses)

    def _set(self, table: str, memory: str, entries: list[Any]) -> None:
        self.tables[table].pop(memory)
        if entries:
            self.tables[table][memory] = entries

    def store(self) -> None:
        """Writes what has changed. Call it within a transaction."""
        totals = dict(self.summary.pages)
        for name, table in self.tables.opened.items():
            pages = table.pages()
            self._checks.set_pages(self._workspace, name, pages)
            totals[name] = pages.total
        self._checks.set_cache_summary(self._workspace, json.dumps(self.summary._replace(pages=totals)._asdict()))


def excuses_used(ledger: Ledger, workspace: Workspace) -> set[str]:
    """Returns all that `CheckCache.set_excuses` has kept. The workspace must just have been checked."""
    repository = layout.of(workspace.path) if workspace.path else None
    table = CheckCache(ledger, workspace, repository.extent() if repository else "").tables["excuses"]
    return {excuse for own in table.whole().values() for excuse in own}
