"""Compares a workspace with the cache, to tell which memories need judging again. Updates the cache on the way."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from stilltrue import config
from stilltrue.check.cache.store import CheckCache
from stilltrue.git.branches import Standing
from stilltrue.git.layout import Layout
from stilltrue.index import path_index
from stilltrue.index.dependencies import Topic
from stilltrue.ledger import Ledger
from stilltrue.ledger.checks import StoredFile
from stilltrue.loading.setup import Setup
from stilltrue.model import BASELINE, TEAM_READINGS, MemoryFile, Workspace
from stilltrue.notes import locations
from stilltrue.notes.scan import MAX_MEMORY_FILES, Scan
from stilltrue.system import digests
from stilltrue.text import globs

if TYPE_CHECKING:
    from stilltrue.index.commit_delta import CommitDelta

SMALL_TREE = 5000  # files, which take about 20 ms to list
MAX_CHANGES = 1000  # beyond this, judging everything is the quicker way


class Invalidation:
    def __init__(self, root: str, cache: CheckCache, files: Sequence[StoredFile], team: config.Team) -> None:
        self._root, self._cache, self._team = root, cache, team
        self._files = {file.name: file for file in files}
        self.everything = not cache.is_valid or cache.summary.team != team_digest(team)
        self.memories: set[str] = set()
        self.files: set[str] = set()  # the names of memory files to read again
        self.added: list[MemoryFile] = []  # memory files that no commit brought
        self.gone: set[str] = set()  # and the names of those that no commit took
        self.loading = False  # what the agents load may have changed
        self.is_cache_changed = False
        self.are_answers_current = True  # what was learnt from git has been brought up to the new head

    def of_checkout(self, standing: Standing) -> None:
        checkout = digests.digest_of(self._root, standing)
        if checkout != self._cache.summary.checkout:
            self._hit("checkout", [""])
            self._cache.note(checkout=checkout)
            self.is_cache_changed = True

    def of_refs(self, repository: Layout | None) -> None:
        if repository and self._cache.rests_on_refs:
            state, known = repository.state_of_refs(), self._cache.dependents("refs").whole()
            self._hit("refs", [one for one in known if one != state])

    def of_readings(self, ledger: Ledger, workspace: Workspace) -> None:
        summary, last = self._cache.summary, ledger.readings.last_number(workspace)
        shared = digests.file_digest(os.path.join(self._root, TEAM_READINGS)) if self._root else ""
        if (last, shared) != (summary.last_reading, summary.team_readings):
            self.everything |= shared != summary.team_readings
            self.memories |= ledger.readings.concerned_since(workspace, summary.last_reading)
            self._cache.note(last_reading=last, team_readings=shared)
            self.is_cache_changed = True

    def of_baseline(self) -> None:
        digest = digests.file_digest(os.path.join(self._root, BASELINE)) if self._root else ""
        self.everything |= digest != self._cache.summary.baseline
        self._cache.note(baseline=digest)

    @property
    def touches_loading(self) -> bool:
        return self.loading or bool(self.files or self.added or self.gone)

    @property
    def is_empty(self) -> bool:
        return not (self.everything or self.memories or self.touches_loading)

    def of_agents(self, setup: Setup) -> None:
        summary = self._cache.summary
        self.loading |= bool(self._files) and loading_digest(self._root, setup, summary.consulted) != summary.loading

    def of_memory_files(self, trust_times: bool) -> None:
        """Finds the memory files that have changed.

        With `trust_times`, a file whose size and times are those of the last reading is not read again.
        """
        stats = self._cache.tables["stats"]
        for file in self._files.values():
            stat = digests.settled_stat(file.path) if trust_times else ""
            if stat and stats.get(file.name) == stat + file.digest:
                continue
            if not os.path.lexists(file.path):
                self.gone.add(file.name)
            elif digests.file_digest(file.path) != file.digest:
                self.files.add(file.name)
                self.everything |= not os.path.isfile(file.path) or os.path.realpath(file.path) != file.path
            elif stat:
                stats[file.name] = stat + file.digest
        self._hit("always", [""])

    def calls_for_a_walk(self) -> bool:
        """Returns True if the tree is small enough to look for an untracked file in the place of one that went."""
        return bool(self.gone) or (bool(self.memories) and self._cache.summary.files <= SMALL_TREE)

    def of_disk(self, scan: Scan) -> None:
        if not self.everything and (self.gone or scan.located() != self._cache.summary.located):
            self.everything = not self._follow_files(scan)
        if self.everything or not self._files:
            return
        if (listing := scan.listed()) != self._cache.summary.listing:
            self.came_or_went(self._cache.repository.paths.relist(scan.listing))
            self._cache.note(listing=listing, files=len(scan.listing))
            self.is_cache_changed = True

    def of_facts(self) -> None:
        """Invalidates the memories that depend on a file which changed without a commit."""
        if not self.everything and self._files and (broken := self._cache.broken_facts()):
            facts = self._cache.disk_facts.whole()
            self.memories.update(memory for memory, own in facts.items() if not broken.isdisjoint(own))
            self.is_cache_changed = True

    def _follow_files(self, scan: Scan) -> bool:
        """Records the memory files that were added or removed. Returns False if anything else differs too."""
        kept = [file for file in scan.files() if file.name in self._files]
        self.added = [file for file in scan.files() if file.name not in self._files]
        before = scan.located([*kept, *(self._files[name].file for name in self.gone)])
        is_nested = any(file.base for file in self.added)  # it may be a build's copy
        if before != self._cache.summary.located or not kept or is_nested or len(scan.files()) > MAX_MEMORY_FILES:
            return False
        self._cache.note(located=scan.located())
        return True

    def of_commits(self, delta: "CommitDelta", for_gate: bool = False) -> None:
        """Follows the commits that HEAD gained or lost, at a cost in proportion to them.

        The gate selects its own memories, and has found the memory files that came or went with `of_disk`.
        """
        steps = len(delta.changes) + len(delta.undone or ())
        if delta.undone is None or steps > MAX_CHANGES or len(delta.net) > MAX_CHANGES:
            self.lose_track()
            return
        changed, came_or_went = self._cache.repository.advance(delta)
        touched = {subject for topic, subject in changed if topic == "content"}
        self.files |= (touched & self._files.keys()) - self.gone
        self.loading |= not touched.isdisjoint(self._cache.summary.consulted)
        if for_gate:
            return
        if self.has_memory_file(touched - self._files.keys()) or not came_or_went.isdisjoint(self._files):
            self.everything = True
        for topic, subject in changed:
            self._hit(topic, [subject])
        if came_or_went:
            self.came_or_went(came_or_went)
            self._cache.note(listing="")
        self.is_cache_changed = True

    def lose_track(self) -> None:
        """Invalidates everything, for when HEAD moved in a way that cannot be followed incrementally."""
        self.everything, self.are_answers_current = True, False

    def has_memory_file(self, paths: Iterable[str]) -> bool:
        return any(
            locations.classify(self._root, path)
            or locations.named_by_settings(self._root, path, self._team.named)
            or globs.matches_any(path, self._team.include)
            for path in paths
        )

    def came_or_went(self, paths: Iterable[str]) -> None:
        if paths := list(paths):
            self._hit("path", {path.lower() for path in paths})
            self._hit("name", set(map(path_index.key_of, paths)))
            patterns = self._cache.dependents("pattern").whole()
            self._hit("pattern", [pattern for pattern in patterns if any(map(globs.matcher(pattern), paths))])

    def _hit(self, topic: Topic, subjects: Iterable[str]) -> None:
        """Invalidates the memories that depend on these subjects. Judging them records their dependencies again."""
        for subject in subjects:
            self.memories.update(self._cache.dependents(topic).pop(subject) or ())


def team_digest(team: config.Team) -> str:
    return digests.digest(ascii(team).encode())


def loading_digest(root: str, setup: Setup, consulted: Iterable[str]) -> str:
    paths = (os.path.join(root, name) for name in consulted)
    return digests.digest_of(setup, *(os.path.isfile(path) and os.path.getsize(path) for path in paths))
