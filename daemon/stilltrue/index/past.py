"""What files held at earlier commits, when a reference was written, and which commit changed what it names."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, Protocol

from stilltrue.git import content, log
from stilltrue.index.batch import NotReady, gather
from stilltrue.index.commit_delta import CommitDelta
from stilltrue.index.recorder import DependencyRecorder, Unchecked
from stilltrue.index.word_index import WordIndex
from stilltrue.index.words import EVERYWHERE, Scope
from stilltrue.model import Commit, MemoryFile, Reference

_MAX_FORMER_FILES = 40


class Dated(Protocol):
    """A reference in its memory."""

    @property
    def reference(self) -> Reference: ...
    @property
    def file(self) -> MemoryFile: ...
    @property
    def source(self) -> Callable[[], Commit | None]: ...
    @property
    def written(self) -> Callable[[], Sequence[Commit]]: ...


class Past:
    """Queries about history. Commits never change, so only a query that reaches up to HEAD records a dependency."""

    def __init__(self, recorder: DependencyRecorder) -> None:
        self._recorder, self._repository = recorder, recorder.repository

    def dates(self, case: Dated) -> list[Commit]:
        """Returns the commits at which the reference may have been copied from the code, the likeliest first."""
        if not self._can_search():
            return []
        return list(dict.fromkeys(filter(None, (*case.written(), case.source()))))

    def predates(self, case: Dated, commit: Commit | None) -> bool:
        """Returns True if the reference was written while what this commit took away was still there."""
        if commit is None or not self._can_search() or (source := case.source()) is None:
            return True
        if self.may_predate(case, commit):
            return True
        # An edit elsewhere in the memory must not hide a reference that is older.
        return not self.is_before(commit, source) or any(not self.is_before(commit, own) for own in case.written()[:1])

    def may_predate(self, case: Dated, commit: Commit | None) -> bool:
        """Returns True if the memory file was there before the commit, but a partial clone lacks what it said.

        That is enough for a path with folders, which nobody writes by accident.
        """
        if not (commit and self._repository.is_partial and "/" in case.reference.target.strip("/")):
            return False
        return self.had(f"{commit.id}^", case.file.name) and self.read(f"{commit.id}^", case.file.name) is None

    def is_before(self, earlier: Commit, later: Commit) -> bool:
        """Returns True if `earlier` is an ancestor of `later`. Their dates say nothing, since anyone can set them."""
        if earlier.id in (later.id, self._repository.head):
            return False
        if later.id == self._repository.head:
            return True
        cache = self._repository.cache.by_commit
        if later.id not in cache.current(earlier.id):
            cache.keep(earlier.id, later.id, self._repository.ancestors.get((earlier.id, later.id)))
        return bool(cache.current(earlier.id)[later.id])

    def had(self, revision: str, path: str) -> bool:
        return self._repository.objects.find(revision, path) is not None

    def is_unchanged(self, path: str, revision: str) -> bool:
        """Returns True if the file is the same at HEAD as at the revision, or is in neither."""
        objects = self._repository.objects
        return objects.find(revision, path) == objects.find(self._repository.head or revision, path)

    def read(self, revision: str, path: str) -> bytes | None:
        return self._repository.objects.file(revision, path)

    def blob(self, blob: str) -> bytes:
        """Returns one side of a change."""
        return self._repository.objects.blob(blob) or b""

    def children(self, revision: str, folder: str) -> list[tuple[str, bool]]:
        """Returns the names in a folder, each with whether it is a folder itself."""
        return self._repository.objects.children(revision, folder)

    def files_under(self, revision: str, folder: str, most: int = 5000) -> list[str]:
        """Returns the files below a folder, as seen from it. It stops soon after `most` of them."""
        found: list[str] = []
        folders = [""]
        while folders and len(found) <= most:
            inner = folders.pop()
            for name, is_folder in self.children(revision, f"{folder}/{inner}"):
                folders.append(f"{inner}{name}/") if is_folder else found.append(inner + name)
        return found

    def changes_in(self, commit: Commit) -> list[log.Change]:
        return self._repository.changes_in.get(commit.id)

    def comings_and_goings(self, folder: str) -> list[Commit]:
        """Returns the commits that added or deleted a file in the folder, newest first."""
        self._recorder.note("pattern", f"{folder}/**")
        return self._repository.arrivals.get(folder) if self._can_search() else []

    def commits_to(self, path: str) -> list[Commit]:
        """Returns the commits that changed a file, newest first."""
        if not self._can_search():
            return []
        self._recorder.note("content", path)
        changes = self._delta().recent([path]) if self._delta().is_whole else self._repository.versions.get(path)
        return [change.commit for change in changes]

    def arrival(self, path: str) -> Commit | None:
        """Returns the latest commit that brought a file or a folder into being."""

        def first_of(commits: Iterable[Commit]) -> Commit | None:
            return next((one for one in commits if self.had(one.id, path) and not self.had(f"{one.id}^", path)), None)

        if not self._can_search():
            return None
        # A merged branch may have added it too.
        self._recorder.note("path", path.lower())
        self._recorder.note("pattern", f"{path}/**")
        delta = self._delta()
        found = first_of(delta.adding(path)) if delta.is_whole or delta.is_on_top else None
        return found or (None if delta.is_whole else first_of(self._repository.arrivals.get(path)))

    def in_order(self, commits: Iterable[Commit]) -> list[Commit]:
        """Returns the distinct commits, oldest first. History orders those whose dates are the same."""
        own = set(commits)

        def rank(commit: Commit) -> tuple[int, int, str]:
            same = [other for other in own if other.time == commit.time]
            return commit.time, sum(gather(lambda other: self.is_before(other, commit), same)), commit.id

        ranks = dict(zip(own, gather(rank, own), strict=True))
        return sorted(own, key=ranks.__getitem__)

    def every_line(self, paths: Collection[str], most: int) -> set[bytes] | None:
        """Returns the lines that these files ever had, or None unless all of history is in hand and they are few."""
        if not self._can_search() or not self._delta().is_whole:
            return None
        blobs = {blob for change in self._delta().recent(paths) for blob in (change.old_blob, change.new_blob)}
        found = content.blobs(self._repository.root, blobs).values() if len(blobs) <= most else None
        return None if found is None else {line for data in found for line in data.replace(b"\0", b"").split(b"\n")}

    def remember(self, commit: Commit, question: str, compute: Callable[[], Any]) -> Any:
        """Caches, between checks, an answer that rests on this commit alone. It comes back as JSON would give it."""
        cache = self._repository.cache.by_commit
        if question not in cache.current(commit.id):
            cache.keep(commit.id, question, compute())
        return cache.current(commit.id)[question]

    def files_with(self, commit: Commit, word: str, scope: Scope = EVERYWHERE) -> list[str]:
        """Returns the files of the code that had the word at this commit, and have changed since."""
        repository = self._repository
        if not self._can_search() or commit.id == repository.head or not self.had(commit.id, ""):
            return []

        scope.depend_on(word, self._recorder)
        paths = self._about_word(word, commit.id, lambda: repository.replaced_since.get((commit, word)))
        return list(filter(scope.has, paths))

    def files_that_had(self, word: str) -> list[tuple[str, str]]:
        """Returns the files of the code that had the word in recent history, each with the last revision that did."""
        if not self._can_search():
            return []
        EVERYWHERE.depend_on(word, self._recorder)
        rows = self._about_word(word, "ever", lambda: self._repository.last_replaced.get(word)[:_MAX_FORMER_FILES])
        return [(path, revision) for path, revision in rows]

    def breaking_change(self, path: str, question: str, holds: Callable[[bytes], bool]) -> log.Change | None:
        """Returns the latest change to a file before which `holds` was true of its content, and after which it was not.

        `question` must name the test, because the answer is cached under it.
        """
        if not self._can_search():
            return None
        self._recorder.note("content", path)
        cache, delta = self._repository.cache.by_file, self._delta()
        if question not in cache.current(path):
            found = self._first_break(delta.recent([path]), holds) if delta.is_on_top else None
            if found is None and question in cache.expired(path):
                found = _restored(cache.expired(path)[question])
            elif found is None and not delta.is_whole:
                found = self._first_break(self._repository.versions.get(path), holds)
            cache.keep(path, question, found)
        return _restored(cache.current(path)[question])

    def breaking_commit(self, path: str, question: str, holds: Callable[[bytes], bool]) -> Commit | None:
        """Works as `breaking_change`, for a test that is known to have held once, so that a merge may be the answer."""
        change = self.breaking_change(path, question, holds)
        if change is None and self._repository.head:
            change = self._first_break(self._repository.merges.get(path), holds)
        return change.commit if change else None

    def latest(self, changes: Iterable[log.Change | None]) -> log.Change | None:
        """Returns the change that no other comes after."""
        ordered = sorted(filter(None, changes), key=lambda change: (-change.commit.time, change.path))
        is_followed = gather(lambda one: any(gather(lambda c: self.is_before(one.commit, c.commit), ordered)), ordered)
        return next((change for change, followed in zip(ordered, is_followed, strict=True) if not followed), None)

    def _first_break(self, changes: Iterable[log.Change], holds: Callable[[bytes], bool]) -> log.Change | None:
        known: dict[str, bool | None] = {}  # None for a version that cannot be read

        def test(change: log.Change, blob: str) -> bool | None:
            if blob not in known:
                data, is_no_file = self._repository.objects.blob(blob), not blob.strip("0") or change.mode == "160000"
                known[blob] = holds(data) if data is not None else False if is_no_file else None
            return known[blob]

        for change in changes:
            if (before := test(change, change.old_blob)) and test(change, change.new_blob) is False:
                return change
            # A partial clone says once, for all files, that it lacks earlier versions.
            if (before is None and not self._repository.is_partial) or (before and known[change.new_blob] is None):
                raise Unchecked(change.path, "a version of it is over 8 MiB, or git lacks it")
        return None

    def _about_word(self, word: str, question: str, search: Callable[[], Any]) -> Any:
        WordIndex(self._repository.cache.tables["words"]).watch(word)
        cache = self._repository.cache.by_word
        if question not in cache.current(word):
            cache.keep(word, question, search())
        return cache.current(word)[question]

    def _can_search(self) -> bool:
        self._recorder.require_search()
        return self._repository.head is not None and bool(self._delta())

    def _delta(self) -> CommitDelta:
        if self._repository.delta is None:
            raise NotReady
        return self._repository.delta


def _restored(stored: Any) -> log.Change | None:
    return log.Change(Commit(*stored[0]), *stored[1:]) if stored else None
