"""Compares a workspace with its basis, to tell which memories need judging again. Updates the basis on the way."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from stilltrue import config, globs, textfile
from stilltrue.check.basis import Basis
from stilltrue.check.scan import Scan
from stilltrue.formats import locations
from stilltrue.ledger.checks import StoredFile
from stilltrue.references import disk, index
from stilltrue.references.trail import Topic

if TYPE_CHECKING:
    from stilltrue.check.past import Past
    from stilltrue.git.log import Change

SMALL_TREE = 5000  # files, which take about 20 ms to list
MAX_CHANGES = 1000  # beyond this, judging everything is the quicker way


class News:
    def __init__(self, root: str, basis: Basis, files: Sequence[StoredFile], team: config.Team) -> None:
        self._root, self._basis, self._team = root, basis, team
        self._files = {file.name: file for file in files}
        self.everything = not basis.is_valid or basis.facts.team != team_digest(team)
        self.memories: set[str] = set()
        self.files: set[str] = set()  # the names of memory files to read again
        self.is_basis_changed = False
        self.are_answers_current = True  # what was learnt from git has been brought up to the new head

    def of_memory_files(self, trust_times: bool) -> None:
        """With `trust_times`, a file whose size and times are those of the last reading is not read again."""
        stats = self._basis.shelf("stats")
        for file in self._files.values():
            stat = textfile.settled_stat(file.path) if trust_times else ""
            if stat and stats.get(file.name) == stat + file.digest:
                continue
            if textfile.file_digest(file.path) != file.digest:
                self.files.add(file.name)
                self.everything |= not os.path.isfile(file.path) or os.path.realpath(file.path) != file.path
            elif stat:
                stats[file.name] = stat + file.digest
        self._hit("always", [""])

    def calls_for_a_walk(self) -> bool:
        """After a commit, a file that git does not know of may stand in for one that went. Look, if cheap."""
        return bool(self.memories) and self._basis.facts.files <= SMALL_TREE

    def of_disk(self, scan: Scan) -> None:
        self.everything |= scan.located() != self._basis.facts.located
        if self.everything or not self._files:
            return
        if (listing := scan.listed()) != self._basis.facts.listing:
            self._came_or_went(self._basis.paths().relist(scan.listing))
            self._basis.note(listing=listing, files=len(scan.listing))
            self.is_basis_changed = True
        facts = self._basis.dependents("disk").whole()
        self._hit("disk", [fact for fact in facts if not disk.still_holds(self._root, fact)])

    def of_commits(self, past: "Past") -> None:
        """The work is proportional to the commits that HEAD gained or lost."""
        from stilltrue.git.log import paths_in
        from stilltrue.references.witnesses import Witnesses

        steps = [*past.changes, *(past.undone or ())]
        if past.undone is None or len(steps) > MAX_CHANGES or len(net := past.net()) > MAX_CHANGES:
            self.lose_track()
            return
        changes = [change for change in (*steps, *net) if not change.is_folder]
        touched = paths_in(changes)
        came_or_went = paths_in(change for change in changes if change.status != "M")
        self.files |= touched & self._files.keys()
        self.everything |= self.has_memory_file(touched - self._files.keys()) or not came_or_went.isdisjoint(
            self._files
        )
        self._hit("content", touched)
        for answers in map(self._basis.answers, ("drops", "mentions")):
            for path in paths_in(past.undone):
                answers.forget(path)
            for path in touched:
                answers.expire(path)
        words = Witnesses(self._root, self._basis.shelf).update(net, steps)
        self._hit("word", words)
        for word in words:
            self._basis.answers("removals").forget(word)
        if came_or_went:
            self._came_or_went(came_or_went | self._reindex(net, came_or_went))
        self.is_basis_changed = True

    def lose_track(self) -> None:
        """HEAD has moved in a way that is not followed step by step."""
        self.everything, self.are_answers_current = True, False

    def has_memory_file(self, paths: Iterable[str]) -> bool:
        return any(
            locations.classify(self._root, path) or globs.matches_any(path, self._team.include) for path in paths
        )

    def _reindex(self, net: Sequence["Change"], came_or_went: set[str]) -> set[str]:
        """Returns the folders that came or went, even if only in between."""
        paths = self._basis.paths()
        # Deletions first, since a file may take a folder's place.
        for change in sorted((change for change in net if change.status != "M"), key=lambda c: c.status != "D"):
            bits = 0 if change.status == "D" else index.bits_of(change.mode)
            if disk.is_present(self._root, change.path):
                bits |= index.DISK_FOLDER if change.is_folder else index.DISK_FILE
            paths.set(change.path, bits)
        self._basis.note(listing="")
        gone = {folder for folder in index.folders_of(came_or_went) if not paths.bits(folder) & index.TRACKED_FOLDER}
        return gone | {change.path for change in net if change.is_folder and change.status != "M"}

    def _came_or_went(self, paths: Iterable[str]) -> None:
        if paths := list(paths):
            self._hit("path", {path.lower() for path in paths})
            self._hit("name", set(map(index.key_of, paths)))
            patterns = self._basis.dependents("pattern").whole()
            self._hit("pattern", [pattern for pattern in patterns if any(map(globs.matcher(pattern), paths))])

    def _hit(self, topic: Topic, subjects: Iterable[str]) -> None:
        """Judging these memories again will note afresh what they still need."""
        for subject in subjects:
            self.memories.update(self._basis.dependents(topic).pop(subject) or ())


def team_digest(team: config.Team) -> str:
    return textfile.digest(ascii(team).encode())
