"""Finds the commit that last changed each memory's words.

`git blame` works by lines and takes a process a file. This reads all the files' versions at once, and sees through
reflowing, renumbering, stamps and moves between files.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cache, cached_property
from itertools import groupby

from stilltrue.git import content, log, search
from stilltrue.index.files import decoded
from stilltrue.model import Commit
from stilltrue.notes.comments import squash

_FIRST_LETTERS = 12


class Versions:
    def __init__(self, root: str, changes: Sequence[log.Change]) -> None:
        """`changes` are newest first."""
        self._changes = changes
        # All of a file that one commit added, taking nothing from another, is from that commit.
        times, reworking = Counter(c.path for c in changes), {c.commit for c in changes if c.status != "A"}
        self._born = {c.path: c.commit for c in changes if times[c.path] == 1 and c.commit not in reworking}
        self._blobs = content.blobs(root, (blob for change in changes for blob in (change.old_blob, change.new_blob)))
        self._known_lines: dict[str, str] = {}  # so that all versions share one copy of each line
        self._squash, self._lines, self._difference = cache(squash), cache(self._lines_of), cache(self._lines_only_in)
        self._line_set, self._words = cache(lambda blob: frozenset(self._lines(blob))), cache(self._words_of)
        self._losers, self._lines_with = cache(self._losers_in), cache(self._lines_having)
        self._offsets: dict[str, int] = {}  # where each text was last found

    def origins(self, wanted: Sequence[tuple[str, str]]) -> list[Commit | None]:
        """Returns, for each path and text, the newest commit that brought those words into being."""
        found: list[Commit | None] = [None] * len(wanted)
        by_line: dict[tuple[str, str], list[int]] = {}
        for at, (path, text) in enumerate(wanted):
            for line in filter(None, map(self._squash, text.split("\n"))):
                by_line.setdefault((path, line), []).append(at)
        relaid: dict[str, set[int]] = {}  # their lines were once different, so every older version is searched
        home = [path for path, _ in wanted]
        for commit, changes in self._by_commit.items():
            for change in (one for one in changes if one.path not in self._born):
                new_lines = map(self._squash, self._difference(change.new_blob, change.old_blob))
                added = {line for line in new_lines if (change.path, line) in by_line}
                added.difference_update(map(self._squash, self._line_set(change.old_blob)) if added else ())
                touched = {at for line in added for at in by_line[change.path, line]}
                for at in touched | relaid.get(change.path, set()):
                    if found[at] or home[at] != change.path or (change.status == "D" and at not in touched):
                        continue
                    if earlier := self._held_before(wanted[at][1], change):
                        home[at] = earlier
                        relaid.setdefault(earlier, set()).add(at)
                    elif at in touched or self._squash(wanted[at][1]) in self._words(change.new_blob):
                        found[at] = commit
            if all(found):
                break
        return [commit or self._born.get(path) for commit, path in zip(found, home, strict=True)]

    def bringing(self, text: str) -> list[Commit]:
        """Returns the commits that put these words into any of the files, newest first."""
        words = self._squash(text)
        holding = (change for change in self._changes if words in self._words(change.new_blob))
        return [change.commit for change in holding if words not in self._words(change.old_blob)]

    def writing(self, paths: Collection[str], words: Sequence[str]) -> tuple[list[Commit], bool]:
        """Returns the commits that added or reworded a line with these words, newest first.

        The list ends at the commit since which one of the files has always had such a line. The second value is False
        if that commit is not among the changes.
        """
        homes, found, lines = set(paths), [], self._lines_with(tuple(words))
        for change in (self._changes[at] for at in sorted({at for line in lines for at in self._adders.get(line, ())})):
            if change.path not in homes:
                continue
            found.append(change.commit)
            if lines.isdisjoint(self._line_set(change.old_blob)):
                siblings = (other for other in self._by_commit[change.commit] if other.status != "A")
                givers = {c.path for c in siblings if not lines.isdisjoint(self._difference(c.old_blob, c.new_blob))}
                if not givers:
                    return found, True
                homes |= givers
        return found, False

    @cached_property
    def _by_commit(self) -> dict[Commit, list[log.Change]]:
        return {commit: list(group) for commit, group in groupby(self._changes, key=lambda change: change.commit)}

    @cached_property
    def _adders(self) -> dict[str, list[int]]:
        """For each line, the numbers of the changes that added it."""
        found: dict[str, list[int]] = {}
        for at, change in enumerate(self._changes):
            for line in self._difference(change.new_blob, change.old_blob):
                found.setdefault(line, []).append(at)
        return found

    def _lines_only_in(self, blob: str, other: str) -> frozenset[str]:
        return self._line_set(blob) - self._line_set(other)

    def _losers_in(self, commit: Commit) -> dict[str, dict[log.Change, None]]:
        """Returns the commit's changes by the first letters of each line that they took out."""
        found: dict[str, dict[log.Change, None]] = {}
        for change in self._by_commit[commit]:
            for line in self._difference(change.old_blob, change.new_blob):
                found.setdefault(self._squash(line)[:_FIRST_LETTERS], {})[change] = None
        return found

    def _lines_having(self, words: tuple[str, ...]) -> set[str]:
        """Returns the lines of any version that have all these whole words."""
        lines = self._lines_by_token.get(search.key_token(*words), ())
        return {line for line in lines if all(search.has_word(line, word) for word in words)}

    @cached_property
    def _lines_by_token(self) -> dict[str, list[str]]:
        blobs = {blob for change in self._changes for blob in (change.old_blob, change.new_blob)}
        found = defaultdict(list, {"": list(set().union(*map(self._line_set, blobs)))})
        for line in found[""]:
            for token in search.tokens(line):
                found[token].append(line)
        return found

    def _has(self, blob: str, words: str) -> bool:
        """Returns True if a version has the words.

        It looks first where the previous version had them, which is quicker.
        """
        text, near = self._words(blob), max(0, self._offsets.get(words, 0) - 500)
        if (at := text.find(words, near, near + len(words) + 1000)) < 0:
            at = text.find(words)
        self._offsets[words] = max(at, 0)
        return at >= 0

    def _held_before(self, text: str, change: log.Change) -> str | None:
        words = self._squash(text)
        if self._has(change.old_blob, words):
            return change.path
        # Words that moved here were taken out of another file, where a line began as they do.
        losers = self._losers(change.commit).get(self._squash(text.partition("\n")[0])[:_FIRST_LETTERS], ())
        others = (other for other in losers if words in self._words(other.old_blob))
        return next((other.path for other in others if words not in self._words(other.new_blob)), None)

    def _lines_of(self, blob: str) -> list[str]:
        lines = (decoded(self._blobs.pop(blob, None)) or "").split("\n")
        return list(map(self._known_lines.setdefault, lines, lines))

    def _words_of(self, blob: str) -> str:
        return "".join(map(self._squash, self._lines(blob)))


def words_in(data: bytes) -> str:
    """Returns a version of a file without its layout, as `squash` gives a memory."""
    return "".join(map(squash, (decoded(data) or "").split("\n")))
