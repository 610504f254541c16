"""Computes the text that one agent loads in one folder."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from stilltrue.git import layout
from stilltrue.loading import setup as setups
from stilltrue.loading.setup import Setup
from stilltrue.model import Memory, MemoryFile
from stilltrue.notes.comments import squash
from stilltrue.profiles.common.entry import Entry
from stilltrue.profiles.common.tree import Tree
from stilltrue.profiles.known import LOADING
from stilltrue.system import pathnames

_RANK = {"loaded": 0, "cut": 0, "later": 1, "hidden": 2}
_LOADED = ("instructions", "notes")  # the roles that an agent may start with


class Context:
    def __init__(self, agent: str, tree: Tree, setup: Setup, folder: str) -> None:
        self.agent, self.tree, self._setup, self._folder = agent, tree, setup, folder
        self.entries = at_start(agent, tree, setup, folder)
        self._by_path = {os.path.realpath(entry.path): entry for entry in self.entries}

    def size(self, entry: Entry) -> int:
        """Returns about how many bytes of the file arrive at the start."""
        if entry.state == "cut":
            return sum(
                len(line) + 1 for line in (self.tree.data(entry.path) or b"").split(b"\n")[: (entry.cut_at or 1) - 1]
            )
        return self.tree.size(entry.path) if entry.state == "loaded" else 0

    def has_at_start(self, memory: Memory) -> bool:
        entry = self._by_path.get(_path(memory))
        return entry is not None and (entry.state == "loaded" or memory.line < (entry.cut_at or 0))

    def gets(self, memory: Memory) -> bool:
        """Returns True if the agent loads the memory, at the start or once it needs it."""
        entry = self._by_path.get(_path(memory)) or self._elsewhere(_path(memory), memory.agent, memory.role)
        return self.has_at_start(memory) or (entry is not None and entry.state == "later")

    def has_words(self, text: str) -> bool:
        """Returns True if the agent starts with these words, from whichever file."""
        return squash(text) in self._words

    def with_others(self, files: Sequence[MemoryFile]) -> Iterator[Entry]:
        """Yields its entries, and then those for the agent's other files among these."""
        from stilltrue.loading import strays

        yield from self.entries
        for file in (file for file in files if file.path not in self._by_path):
            found = strays.losses(self.tree, self._setup, file, lambda _: False)
            if lost := next((loss for agent, loss in found if agent == self.agent), None):
                yield Entry(file.path, "hidden", lost.message.partition("because ")[2])
            elif entry := self._elsewhere(file.path, file.agent, file.role):
                yield entry

    def _elsewhere(self, path: str, agent: str, role: str) -> Entry | None:
        folder, name = os.path.split(path)
        loader = LOADING[self.agent]
        if role == "procedure":
            is_its = agent == self.agent or any(f"/{skills}/" in path for skills in loader.skills)
            return Entry(path, "later", "on demand") if is_its else None
        if role != "instructions":  # notes that it keeps for itself, and looks up
            return Entry(path, "later", "when it looks it up") if agent == self.agent else None
        if not pathnames.inside(folder, self._folder) or not loader.nested:
            return None
        if name in loader.nested or (agent == self.agent and "/rules/" in path and self.agent == "claude"):
            return Entry(path, "later", f"when it works in {self.tree.name(folder.partition('/.claude/rules')[0])}/")
        if self.agent == "claude" and folder != self._folder:  # a deeper AGENTS.md, or a file that a deeper one imports
            there = (
                one for one in at_start("claude", self.tree, self._setup, folder) if os.path.realpath(one.path) == path
            )
            return next(
                (Entry(path, "later", "when it works there") if one.state == "loaded" else one for one in there), None
            )
        return None

    @cached_property
    def _words(self) -> str:
        kept = (entry for entry in self.entries if entry.state in ("loaded", "cut"))
        lines = (self.tree.text(entry.path).split("\n")[: entry.cut_at and entry.cut_at - 1] for entry in kept)
        return "".join(squash(line) for own in lines for line in own)


def of(agent: str, root: str, folder: str = "") -> Context:
    """Returns an agent's context in a folder. `root` is empty outside any workspace."""
    setup = setups.of(root, layout.of(root) if root else None, [agent])
    return Context(agent, Tree(root), setup, folder if folder and pathnames.inside(folder, root or "/") else root)


def in_use(root: str, memories: Sequence[Memory]) -> list[Context]:
    """Returns those of the user's agents. If none is installed, those of the agents that the notes were written for."""
    owners = {memory.agent for memory in memories if memory.role in _LOADED}
    return [of(agent, root) for agent in setups.installed() or filter(owners.__contains__, LOADING) if owners]


def ids_at_start(contexts: Sequence[Context], memories: Iterable[Memory]) -> set[str]:
    return {one.id for one in memories if one.role in _LOADED and any(own.has_at_start(one) for own in contexts)}


def at_start(agent: str, tree: Tree, setup: Setup, folder: str, whole: bool = True) -> list[Entry]:
    """Returns each file once, in the order of loading. Only the `whole` list has what is the same in every folder."""
    loading, settings = LOADING[agent], setup.settings[agent]
    return _once((*loading.at_start(tree, settings, folder), *(loading.anywhere(tree, settings) if whole else ())))


def _once(entries: Iterable[Entry]) -> list[Entry]:
    entries, best = list(entries), dict[str, Entry]()
    for entry in sorted(entries, key=lambda entry: (_RANK[entry.state], entry.loss is None)):
        best.setdefault(os.path.realpath(entry.path), entry)
    kept = set(map(id, best.values()))
    return [entry for entry in entries if id(entry) in kept]


def _path(memory: Memory) -> str:
    return os.path.realpath(os.path.join(memory.workspace, memory.file))
