"""Finds a word in the code of a view's tree."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from stilltrue.index.batch import gather
from stilltrue.index.dependencies import lines_subject, word_subject
from stilltrue.index.file_roles import ROLES, FileRole, role_of
from stilltrue.index.files import Files
from stilltrue.index.recorder import DependencyRecorder, SearchRefused
from stilltrue.index.source_text import offsets_of, source_text
from stilltrue.index.word_index import WordIndex

_MAX_WATCHED = 20  # of the files in which a word was sought in vain, so many are watched for uncommitted edits
_MAX_LINE_CHARS = 500


class Occurrence:
    """One place at which a file has a word."""

    __slots__ = ("after", "before", "offset", "path", "source", "word")

    def __init__(self, path: str, source: str, offset: int, word: str) -> None:
        """`source` is the whole file. `before` and `after` are the rest of the word's line."""
        self.path, self.source, self.offset, self.word = path, source, offset, word
        start, end = max(0, offset - _MAX_LINE_CHARS), offset + len(word)
        self.before = source[source.rfind("\n", start, offset) + 1 or start : offset]
        self.after = source[end : end + _MAX_LINE_CHARS].partition("\n")[0].rstrip("\r")

    @property
    def line(self) -> int:
        return self.source.count("\n", 0, self.offset) + 1


Accept = Callable[[Occurrence], bool]


class Scope(NamedTuple):
    """The files in which to look for a word."""

    roles: tuple[FileRole, ...] = ROLES
    paths: Callable[[str], object] = bool
    most: int = 300  # a word that is in more files is too common to judge, and the verdict is silent
    is_sample: bool = False  # unless the first `most` are enough
    area: str = ""  # one of `file_roles.areas_of` that all these files are in, if there is a narrower one than roles

    def has(self, path: str) -> bool:
        return role_of(path) in self.roles and bool(self.paths(path))

    def depend_on(self, word: str, recorder: DependencyRecorder) -> None:
        """Records that a verdict rests on every line of these files that has the word."""
        for area in (self.area,) if self.area or self.roles == ROLES else self.roles:
            recorder.note("word", word_subject(word, area))


EVERYWHERE = Scope()
CODE = Scope(("code",))


def occurrences(path: str, data: bytes | None, word: str) -> Iterator[Occurrence]:
    if data and (offsets := offsets_of(data, word)):
        source = source_text(data)
        for offset in offsets:
            yield Occurrence(path, source, offset, word)


class Words:
    def __init__(self, recorder: DependencyRecorder, files: Files) -> None:
        self._recorder, self._repository, self._files = recorder, recorder.repository, files

    def find(self, word: str, accept: Accept, scope: Scope = EVERYWHERE) -> Occurrence | None:
        """Returns an accepted occurrence in the tree, in one of the files that have the word at HEAD."""
        tried = []
        for path in self._candidates(word, scope):
            if found := next(filter(accept, self._occurrences(path, word)), None):
                self._index.prefer(word, path)
                self._recorder.note("lines", lines_subject(path, word))
                self._files.read_uncommitted(path)
                return found
            tried.append(path)
        scope.depend_on(word, self._recorder)
        for path in tried[:_MAX_WATCHED]:
            self._files.read_uncommitted(path)
        return None

    def find_all(self, word: str, accept: Accept, scope: Scope) -> list[Occurrence]:
        """Returns every accepted occurrence in the files that have the word at HEAD."""
        paths = list(self._candidates(word, scope))
        found = [one for path in paths for one in self._occurrences(path, word) if accept(one)]
        scope.depend_on(word, self._recorder)
        for path in {one.path for one in found}:
            self._files.read_uncommitted(path)
        return found

    def find_committed(self, word: str, accept: Accept, scope: Scope = EVERYWHERE) -> Occurrence | None:
        """Works as `find`, but reads what HEAD has."""
        scope.depend_on(word, self._recorder)
        repository = self._repository
        blobs = ((path, repository.objects.file(repository.head or "", path)) for path in self._candidates(word, scope))
        return next((found for pair in blobs for found in occurrences(*pair, word) if accept(found)), None)

    def find_uncommitted(self, word: str, accept: Accept, scope: Scope = EVERYWHERE) -> Occurrence | None:
        """Works as `find`, but searches every file of the tree. The verdict is then never cached."""
        self._recorder.note("always")
        paths = filter(scope.has, _ranked(self._repository.words_in_tree.get(word)))
        return next((one for path in paths for one in occurrences(path, self._peek(path), word) if accept(one)), None)

    def peek(self, path: str) -> str:
        """Returns a file's text without depending on it, for a test that is given to `find`."""
        return source_text(self._peek(path) or b"")

    def expect(self, *words: str) -> None:
        """Queues these words for one search. Call it before looking them up one by one."""
        if self._repository.head:
            gather(self._repository.words_at_head.get, [word for word in words if not any(self._index.get(word))])

    @property
    def _index(self) -> WordIndex:
        return WordIndex(self._repository.cache.tables["words"])

    def _candidates(self, word: str, scope: Scope) -> Iterator[str]:
        """Yields the files that may have the word at HEAD.

        The code is searched only if the cached files are not enough.
        """
        if self._repository.head is None:
            return
        known, is_complete = self._index.get(word)
        yield from (path for path in known if scope.has(path) and self._files.is_tracked(path))
        if is_complete:
            return
        hits = self._repository.words_at_head.get(word)
        paths = self._recorder.once(("ranked", word), lambda: _ranked(hits))
        self._index.put(word, paths)
        for number, path in enumerate(filter(scope.has, paths)):
            if number == scope.most:
                scope.depend_on(word, self._recorder)
                if scope.is_sample:
                    return
                raise SearchRefused
            if path not in known:
                yield path

    def _occurrences(self, path: str, word: str) -> Iterator[Occurrence]:
        self._files.watch_if_edited(path, word)
        return occurrences(path, self._peek(path), word)

    def _peek(self, path: str) -> bytes | None:
        """Reads a file without depending on it."""
        data = self._repository.read(path)
        return self._files.read_uncommitted(path) if data is None else data


def _ranked(hits: dict[str, bool]) -> list[str]:
    """Puts code before tests, and within each a file that seems to define the word first."""
    return sorted(hits, key=lambda path: (ROLES.index(role_of(path)), not hits[path], len(path), path))
