"""Finds a workspace's memory files on disk: tracked, ignored, nested or out of the tree."""

import os
from collections import deque
from collections.abc import Collection, Container, Iterable
from functools import cached_property

from stilltrue import config
from stilltrue.git import layout, links
from stilltrue.model import USER_LEVEL, MemoryFile, Problem
from stilltrue.notes import locations
from stilltrue.system import digests, pathnames, spelling
from stilltrue.text import globs

MAX_ENTRIES = 500_000
MAX_MEMORY_FILES = 5000
PRUNED = frozenset(
    (
        ".git .hg .svn node_modules bower_components __pycache__ .venv venv .tox .nox .cache .next .nuxt "
        ".turbo .gradle .terraform .mypy_cache .pytest_cache .ruff_cache .hypothesis site-packages Pods "
        "DerivedData target dist build"
    ).split()
)
_CACHE_MARKERS = ("pyvenv.cfg", "CACHEDIR.TAG")


class Scan:
    def __init__(
        self, root: str, repository: layout.Layout | None, settings: config.Settings, team: config.Team = config.NO_TEAM
    ) -> None:
        self.root, self._repository, self._settings = root, repository, settings
        self.team = team
        self.problems: list[Problem] = [*self.team.problems, *locations.unreadable_settings(root)]
        self._is_home = root == os.path.realpath(pathnames.home())
        self.listing: list[str] = []
        self._links: list[str] = []
        if root != USER_LEVEL:
            self._walk()

    def files(self, tracked: Iterable[str] = ()) -> list[MemoryFile]:
        """Returns each real memory file once. `tracked` adds those in folders that the walk leaves out."""
        unlisted = set(tracked).difference(self.listing if tracked else ())
        return self._find(unlisted) if any(map(self.classify, unlisted)) else self._found

    def located(self, files: Iterable[MemoryFile] | None = None) -> str:
        """Returns a digest of which memory files there are, which is the same in every worktree that has them."""
        found = self._found if files is None else files
        own = sorted(file._replace(path=file.path.removeprefix(f"{self.root}/")) for file in found)
        return digests.digest(ascii([own, self.problems]).encode())

    def listed(self) -> str:
        """Returns a digest of which files there are."""
        return digests.digest(os.fsencode("\0".join(self.listing)))

    def classify(self, name: str) -> MemoryFile | None:
        file = locations.classify(self.root, name)
        if file is None and self.team.named:
            file = locations.named_by_settings(self.root, name, self.team.named)
        if file is None and self.team.include and globs.matches_any(name, self.team.include):
            file = MemoryFile(name, os.path.join(self.root, name), "team", "instructions")
        return None if file is None or self.excludes(name) else file

    def excludes(self, name: str) -> bool:
        return bool(self.team.exclude) and globs.matches_any(name, self.team.exclude)

    def settle(self, file: MemoryFile) -> MemoryFile | None:
        """Returns the file with its links resolved, unless the repository's own link leads outside."""
        if file.name in self._plain and links.is_within(self.root, file.path):
            return file
        real = os.path.realpath(file.path)
        if not os.path.isabs(file.name) and self._refuses(file.name):
            return None
        inside = self.root != USER_LEVEL and links.is_within(self.root, real)
        return file._replace(path=real, name=real[len(self.root) + 1 :] if inside else file.name)

    @cached_property
    def indexed(self) -> Container[str]:
        from stilltrue.git import content  # late: a repeat check starts no process

        return content.index(self.root) if self._repository else ()

    @cached_property
    def _plain(self) -> set[str]:
        """The files that no link leads to."""
        return set(self.listing).difference(self._links)

    @cached_property
    def _found(self) -> list[MemoryFile]:
        if self.root == USER_LEVEL:
            return self._once(file for row in locations.user_level(self._settings) for file in locations.files_in(*row))
        return self._find(())

    def _find(self, unlisted: Collection[str]) -> list[MemoryFile]:
        named = filter(None, map(self.classify, {*self.listing, *unlisted, *self._behind_links()}))
        found = [file for file in sorted(named) if os.path.lexists(file.path)]
        # The disk may have a tracked file under another case or Unicode form. Git's spelling has the history.
        respelled = {spelling.real(file.path) for file in found if file.name in unlisted}
        found = [file for file in found if file.name in unlisted or file.path not in respelled]
        found += (file for row in locations.outside(self.root, self._repository) for file in locations.files_in(*row))
        if self._is_home:
            found = [file for file in found if not file.base]
            personal = {file.path for file in Scan(USER_LEVEL, None, self._settings).files()}
            found = [file for file in found if os.path.realpath(file.path) not in personal]
        return self._once(found)

    def _refuses(self, name: str) -> bool:
        if not links.escapes(self.root, name, lambda: self.indexed):
            return False
        problem = Problem(name, "it was not read, because a tracked symbolic link points outside the workspace")
        self.problems += [problem] if problem not in self.problems else []
        return True

    def _once(self, files: Iterable[MemoryFile]) -> list[MemoryFile]:
        by_path: dict[str, MemoryFile] = {}
        for file in filter(None, map(self.settle, files)):
            if not os.path.isdir(file.path):
                first = by_path.setdefault(file.path, file)
                by_path[file.path] = first._replace(imports=first.imports or file.imports)
        return list(by_path.values())

    def _walk(self) -> None:
        # Breadth first, so that a huge tree loses only its deepest corners to the limit.
        queue, walked = deque([""]), 0
        # A worktree that is being removed has lost its `.git` before its other files.
        linked = self._repository.worktrees() if self._repository else ()
        nested = {".claude/worktrees/", *(f"{path.removeprefix(f'{self.root}/')}/" for path in linked)}
        while queue and len(self.listing) + walked + len(queue) < MAX_ENTRIES:
            folder, walked = queue.popleft(), walked + 1
            if folder in nested or (self._is_home and folder and folder.partition("/")[0] not in locations.FIRST_NAMES):
                continue
            try:
                with os.scandir(f"{self.root}/{folder}") as stream:
                    entries = {entry.name: entry for entry in stream}
            except OSError as error:
                if not folder:
                    raise
                if not locations.FIRST_NAMES.isdisjoint(folder.split("/")):
                    self.problems.append(Problem(folder, f"this folder cannot be read ({error.strerror})"))
                continue
            if folder and (".git" in entries or any(marker in entries for marker in _CACHE_MARKERS)):
                continue
            for name, entry in entries.items():
                if entry.is_dir(follow_symlinks=False):
                    if name not in PRUNED or (name != ".git" and folder.startswith(tuple(locations.FIRST_NAMES))):
                        queue.append(f"{folder}{name}/")
                elif name != ".git":
                    self.listing.append(folder + name)
                    if entry.is_symlink():
                        self._links.append(folder + name)
        if queue:
            reason = f"the work tree has over {MAX_ENTRIES:,} entries, so untracked notes this deep were not looked for"
            self.problems.append(Problem(queue[0], reason))

    def _behind_links(self) -> list[str]:
        """Returns the files behind an agent's folder that is a link, as a shared one often is."""
        found: list[str] = []
        for link in self._links:
            is_agents = not locations.FIRST_NAMES.isdisjoint(link.split("/"))
            if is_agents and os.path.isdir(f"{self.root}/{link}") and not self._refuses(link):
                for number, (parent, folders, names) in enumerate(os.walk(f"{self.root}/{link}")):
                    folders[:] = [name for name in folders if name not in PRUNED and number < 2000]
                    found += (f"{parent}/{name}"[len(self.root) + 1 :] for name in names)
        return found
