"""Everything that a check's result rests on. It is read from the ledger page by page, as far as it is needed.

All of it can be worked out again, so a basis from another version is simply not used.
"""

import json
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple, get_args

from stilltrue import __version__
from stilltrue.ledger import Ledger
from stilltrue.model import Workspace
from stilltrue.references.answers import Answers
from stilltrue.references.index import PathIndex
from stilltrue.references.trail import Need, Topic
from stilltrue.shelf import Shelf

RULES = 2  # raise it when parsing or judging changes, so that stored results are not reused
ANSWERS = ("drops", "mentions", "removals")
TOPICS: tuple[Topic, ...] = get_args(Topic)


class Facts(NamedTuple):
    """The part that every check reads."""

    engine: str = f"{__version__} {RULES}"
    shallow: str = ""
    team: str = ""  # a digest of the team's settings
    located: str = ""  # of the memory files that a scan finds
    listing: str = ""  # of the files on disk, while the index of paths is known to agree with them
    files: int = 0  # how many there were
    problems: Iterable[Any] = ()  # those that the scan met
    walked: bool = False  # the departures are on record up to the workspace's head
    next_order: int = 0  # of a departure
    retired: Iterable[str] = ()  # the memory files among the departures
    seen: Iterable[str] = ()  # without git: the paths that once held. The one fact that cannot be worked out again
    pages: Mapping[str, int] = {}  # how many each shelf has


class Basis:
    def __init__(self, ledger: Ledger, workspace: Workspace, shallow: str) -> None:
        self._checks, self._workspace = ledger.checks, workspace
        self._shelves: dict[str, Shelf[Any]] = {}
        self._answers: dict[str, Answers] = {}
        text, valid = ledger.checks.basis(workspace)
        stored = json.loads(text or "{}")
        fresh = Facts(shallow=shallow, seen=stored.get("seen", ()))
        self.is_usable = (stored.get("engine"), stored.get("shallow")) == (fresh.engine, shallow)
        self.is_valid = valid and self.is_usable  # nothing that a person said has overruled the result
        self.facts = Facts(**stored) if self.is_usable else fresh
        self.clear(() if self.is_usable else stored.get("pages", ()))

    def note(self, **facts: Any) -> None:
        self.facts = self.facts._replace(**facts)

    def shelf(self, name: str) -> Shelf[Any]:
        if name not in self._shelves:
            read = partial(self._checks.pages, self._workspace, name)
            self._shelves[name] = Shelf(self.facts.pages.get(name, 0), read)
        return self._shelves[name]

    def clear(self, names: Iterable[str]) -> None:
        for name in names:
            self._shelves[name] = Shelf()
            self._answers.pop(name, None)

    def paths(self) -> PathIndex:
        return PathIndex(self.shelf("paths"))

    def answers(self, name: str) -> Answers:
        return self._answers.setdefault(name, Answers(self.shelf(name)))

    def dependents(self, topic: Topic) -> Shelf[list[str]]:
        """For each subject, the ids of the memories whose verdicts rest on it, and maybe of some that once did."""
        return self.shelf(topic)

    def add_needs(self, by_memory: Mapping[str, Iterable[Need]]) -> None:
        by_need: dict[Need, list[str]] = {}
        for memory, needs in by_memory.items():
            for need in needs:
                by_need.setdefault(need, []).append(memory)
        for (topic, subject), memories in by_need.items():
            known = self.dependents(topic).setdefault(subject, memories)
            if known is not memories:
                known += set(memories).difference(known)

    def store(self) -> None:
        """Call within a transaction."""
        totals = dict(self.facts.pages)
        for name, shelf in self._shelves.items():
            pages = shelf.pages()
            self._checks.set_pages(self._workspace, name, pages)
            totals[name] = pages.total
        self._checks.set_basis(self._workspace, json.dumps(self.facts._replace(pages=totals)._asdict()))
