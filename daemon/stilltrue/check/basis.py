"""Everything that a check's result rests on. While none of it changes, the result stands and git is not asked."""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from stilltrue import __version__, config, globs, textfile
from stilltrue.check import reading
from stilltrue.check.scan import Scan
from stilltrue.formats import locations
from stilltrue.model import Commit
from stilltrue.references.snapshot import on_disk, parents, read_within

if TYPE_CHECKING:
    from stilltrue.check.past import Past

ENGINE = f"{__version__} {reading.RULES}"
_MAX_FILES_READ = 300


@dataclass
class Basis:
    engine: str = ENGINE
    shallow: str = ""
    walked: bool = False  # the ledger holds the departures up to the workspace's head
    located: list[str] = field(default_factory=list)  # the memory files that a scan finds
    digests: dict[str, str] = field(default_factory=dict)  # of memory files, by absolute path
    contents: dict[str, str] = field(default_factory=dict)  # digests of the other files that were read
    probes: dict[str, bool] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)  # a file or folder of such a name, coming or going, may matter
    patterns: list[str] = field(default_factory=list)  # and so may one that matches these
    listing: str = ""
    words: dict[str, str] = field(default_factory=dict)  # a file that has each word, or nothing
    seen: list[str] = field(default_factory=list)  # without git: the paths that once held
    renames: dict[str, dict[str, str]] = field(default_factory=dict)
    # Answers from history. They stay true for as long as commits are only added.
    drops: dict[str, Any] = field(default_factory=dict)
    removals: dict[str, Any] = field(default_factory=dict)
    mentions: dict[str, Any] = field(default_factory=dict)

    def dump(self) -> str:
        return json.dumps(vars(self))

    @classmethod
    def load(cls, text: str) -> "Basis":
        values: dict[str, Any] = json.loads(text) if text else {"engine": ""}
        if values["engine"] != ENGINE:
            return cls(engine="", seen=values.get("seen", []))
        basis = cls(**values)
        for answers in (basis.drops, basis.mentions):
            answers.update({key: Commit(*value) for key, value in answers.items() if value})
        basis.removals.update({key: (Commit(*value[0]), value[1]) for key, value in basis.removals.items() if value})
        return basis

    def memory_files_unchanged(self) -> bool:
        return all(textfile.file_digest(path) == digest for path, digest in self.digests.items())

    def disk_unchanged(self, scan: Scan) -> bool:
        return (
            self.located == located(scan)
            and self.listing == self.listing_digest(scan)
            and all(on_disk(scan.root, path) == was for path, was in self.probes.items())
            and all(content_digest(read_within(scan.root, path)) == was for path, was in self.contents.items())
        )

    def listing_digest(self, scan: Scan) -> str:
        return content_digest(repr(sorted(self._that_matter((*scan.listing, *scan.folders)))).encode())

    def untouched_by(self, past: "Past") -> bool:
        """Whether the new commits leave every verdict as it was. The work is proportional to those commits."""
        from stilltrue.git import log

        if not past.is_continuation or past.merges or past.since is None or len(past.changes) > _MAX_FILES_READ:
            return False
        root = past.walk.root
        paths = {path for change in past.changes for path in (change.path, change.old_path)}
        if any(path in self.contents or os.path.join(root, path) in self.digests for path in paths):
            return False
        came_or_went = {path for c in past.changes if c.status != "M" for path in (c.path, c.old_path)}
        if came_or_went:
            team = config.load_team(root)
            if any(locations.classify(root, path) or globs.matches_any(path, team.include) for path in came_or_went):
                return False
            net = {change.path for change in log.between(root, past.since, past.walk.head) if change.status != "M"}
            passing = {parent for path in came_or_went - net for parent in parents(path)}
            if self._that_matter(came_or_went | net | passing):
                return False
        return self._words_untouched(past)

    def _that_matter(self, paths: Iterable[str]) -> list[str]:
        names, matchers = set(self.names), [globs.matcher(f"**/{pattern}") for pattern in self.patterns]
        return [
            path
            for path in paths
            if (name := path.rpartition("/")[2].lower()) in names
            or name.rpartition(".")[0] in names
            or (matchers and any(match(path) for match in matchers))
        ]

    def _words_untouched(self, past: "Past") -> bool:
        from stilltrue.git import content
        from stilltrue.references.symbols import is_code

        changes = [change for change in past.changes if is_code(change.path) or is_code(change.old_path)]
        if not self.words or not changes:
            return True
        witnessed: dict[str, list[str]] = {}
        for word, path in self.words.items():
            witnessed.setdefault(path, []).append(word)
        blobs = content.blobs(past.walk.root, (change.new_blob for change in changes))
        for change in changes:
            text = blobs.get(change.new_blob, b"").decode(errors="replace") if change.status in "AMR" else ""
            if change.status == "R" and change.old_path in witnessed:
                return False
            if any(not re.search(rf"\b{re.escape(word)}\b", text) for word in witnessed.get(change.path, ())):
                return False
            if any(word in text for word in witnessed.get("", ())):
                return False
        return True


def located(scan: Scan) -> list[str]:
    return [*(f"{file.name}\0{file.path}" for file in scan.files()), *map(str, scan.problems)]


def content_digest(data: bytes | None) -> str:
    return "" if data is None else textfile.digest(data)
