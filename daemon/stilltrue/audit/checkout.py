"""A workspace that has just been checked, opened for an audit."""

import contextlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from typing import TypeVar

from stilltrue import config
from stilltrue.check import run
from stilltrue.errors import Failure, Unreadable
from stilltrue.git import content, layout
from stilltrue.index.caches import RepositoryCache
from stilltrue.index.shared import Repository
from stilltrue.index.view import RepositoryView
from stilltrue.ledger import Ledger
from stilltrue.model import USER_LEVEL, Claim, Memory, Workspace
from stilltrue.notes import claims
from stilltrue.notes.scan import Scan
from stilltrue.system.paged_map import Tables
from stilltrue.text import textfile

T = TypeVar("T")


class WorkTree:
    """Answers questions about the current files. Its views have no access to history."""

    def __init__(self, root: str, settings: config.Settings) -> None:
        self.root, self.settings, self._resources = root, settings, contextlib.ExitStack()

    def ask(self, question: Callable[[RepositoryView], T]) -> T:
        return self._repository.answer_each(self._pool, question, [RepositoryView(self._repository)])[0]

    def close(self) -> None:
        self._resources.close()

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        return self._resources.enter_context(ThreadPoolExecutor(2, "git"))

    @cached_property
    def _repository(self) -> Repository:
        found = layout.of(self.root)
        entries = content.tree(self.root, head) if (head := found.head() if found else None) else {}
        repository = Repository(self.root, head, RepositoryCache(Tables()), entries)
        modes = {path: entry.mode for path, entry in entries.items()}
        repository.paths.fill(modes, Scan(self.root, found, self.settings).listing)
        return self._resources.enter_context(contextlib.closing(repository))


class Checkout(WorkTree):
    def __init__(self, ledger: Ledger, workspace: Workspace, settings: config.Settings) -> None:
        super().__init__(workspace.path, settings)
        self.ledger, self.workspace = ledger, workspace
        self.files = {stored.name: stored.file for stored in ledger.checks.files(workspace)}
        self.memories = ledger.memories.of(workspace)
        self._claims = cache(self._parse)

    def claim(self, memory: Memory) -> Claim | None:
        """Returns the memory as its file has it, unless that has changed since the check."""
        return self._claims(memory.file).get((memory.line, memory.text))

    def _parse(self, name: str) -> dict[tuple[int, str], Claim]:
        try:
            found = claims.parse(self.files[name], textfile.read(self.files[name].path)).claims
        except Unreadable:  # it changed after the check, and the next one says how
            return {}
        return {(claim.line, claim.text): claim for claim in found}


def opened(
    ledger: Ledger, root: str, settings: config.Settings, found_by: str = "command"
) -> contextlib.AbstractContextManager[Checkout]:
    if root == USER_LEVEL:
        raise Failure("a user-level file belongs to no repository, so there is no code to read it against")
    return contextlib.closing(Checkout(ledger, run.check(ledger, root, settings, found_by=found_by), settings))
