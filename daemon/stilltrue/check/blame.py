"""Finds the commit that last changed each memory's words.

`git blame` works by lines and takes a process a file. This reads all the files' versions at once, and sees through
reflowing, renumbering, stamps and moves between files.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from itertools import groupby

from stilltrue import textfile
from stilltrue.errors import Unreadable
from stilltrue.formats.comments import squash
from stilltrue.git import content, log
from stilltrue.model import Commit


class Versions:
    def __init__(self, root: str, changes: Sequence[log.Change]) -> None:
        """`changes` are newest first."""
        self._root, self._changes, self._read_all = root, changes, False
        # A file that one commit added, taking nothing from another, needs no reading: all of it is from that commit.
        times, reworking = Counter(c.path for c in changes), {c.commit for c in changes if c.status != "A"}
        self._born = {c.path: c.commit for c in changes if times[c.path] == 1 and c.commit not in reworking}
        needed = (blob for c in changes if c.path not in self._born for blob in (c.old_blob, c.new_blob))
        self._blobs = content.blobs(root, needed)
        self._squash, self._lines, self._words = cache(squash), cache(self._lines_of), cache(self._words_of)

    def origins(self, wanted: Sequence[tuple[str, str]]) -> list[Commit | None]:
        """For each path and text, the newest commit that brought those words into being."""
        found: list[Commit | None] = [None] * len(wanted)
        by_line: dict[tuple[str, str], list[int]] = {}
        for at, (path, text) in enumerate(wanted):
            for line in filter(None, map(self._squash, text.split("\n"))):
                by_line.setdefault((path, line), []).append(at)
        relaid: dict[str, set[int]] = {}  # their lines were once different, so every older version is searched
        home = [path for path, _ in wanted]
        for commit, group in groupby(self._changes, key=lambda change: change.commit):
            changes = list(group)
            for change in changes:
                added = set(self._lines(change.new_blob)).difference(self._lines(change.old_blob))
                touched = {at for line in added for at in by_line.get((change.path, line), ())}
                for at in touched | relaid.get(change.path, set()):
                    if found[at] or home[at] != change.path or (change.status == "D" and at not in touched):
                        continue
                    if earlier := self._held_before(self._squash(wanted[at][1]), change, changes):
                        home[at] = earlier
                        relaid.setdefault(earlier, set()).add(at)
                    elif at in touched or self._squash(wanted[at][1]) in self._words(change.new_blob):
                        found[at] = commit
            if all(found):
                break
        return [commit or self._born.get(path) for commit, path in zip(found, home, strict=True)]

    def bringing(self, text: str) -> list[Commit]:
        """The commits that put these words into any of the files, newest first."""
        words = self._squash(text)
        holding = (change for change in self._changes if words in self._words(change.new_blob))
        return [change.commit for change in holding if words not in self._words(change.old_blob)]

    def first_named(self, paths: Collection[str], text: str) -> Commit | None:
        """The commit since which one of these files, the names of one memory file, has held this text."""
        if unread := [c.new_blob for c in self._changes if c.path in self._born and not self._read_all]:
            self._blobs, self._read_all = self._blobs | content.blobs(self._root, unread), True
        word = text.encode(errors="replace")
        own = (change for change in self._changes if change.path in paths)
        for _, group in groupby(own, key=lambda change: change.commit):
            changes = list(group)
            pairs = [
                (word in self._blobs.get(c.old_blob, b""), word in self._blobs.get(c.new_blob, b"")) for c in changes
            ]
            if any(new for _, new in pairs) and not any(old for old, _ in pairs):
                return changes[0].commit
        return None

    def _held_before(self, words: str, change: log.Change, siblings: list[log.Change]) -> str | None:
        if words in self._words(change.old_blob):
            return change.path
        others = (other for other in siblings if other.status != "A" and words in self._words(other.old_blob))
        return next((other.path for other in others if words not in self._words(other.new_blob)), None)

    def _lines_of(self, blob: str) -> list[str]:
        return list(map(self._squash, _lines_in(self._blobs.get(blob, b""))))

    def _words_of(self, blob: str) -> str:
        return "".join(self._lines(blob))


def words_in(data: bytes) -> str:
    """A version of a file, as `squash` gives a memory."""
    return "".join(map(squash, _lines_in(data)))


def _lines_in(data: bytes) -> list[str]:
    try:
        return textfile.decode(data).plain().split("\n")
    except Unreadable:
        return []
