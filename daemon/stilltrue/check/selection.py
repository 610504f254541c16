"""Selects the memories that a check judges: all of a workspace's, or only those that a change invalidated."""

from collections.abc import Callable, Collection, Iterable, Sequence, Set
from functools import partial
from typing import Any, NamedTuple

from stilltrue.check import built_copies, reading
from stilltrue.check.context import CheckContext
from stilltrue.check.provenance import identity
from stilltrue.check.provenance.identity import ParsedMemory
from stilltrue.check.reading import Document
from stilltrue.ledger.checks import StoredFile
from stilltrue.model import Claim, Memory, MemoryFile, Reference


class Focus(NamedTuple):
    """Limits a check to some of the invalidated memories. The result of such a check must not be stored."""

    narrow: Callable[[ParsedMemory], ParsedMemory | None]  # returns the memory with the references to judge, or None
    may_matter: Callable[[MemoryFile, Claim], bool] = lambda _file, _claim: True  # False saves reading its references


class Selection(NamedTuple):
    files: list[StoredFile]  # all of the workspace's
    memories: list[ParsedMemory]
    previous: list[Memory]  # those that `memories` take the place of

    def narrowed(self, narrow: Callable[[ParsedMemory], ParsedMemory | None]) -> "Selection":
        memories = list(filter(None, map(narrow, self.memories)))
        left_out = {parsed.id for parsed in self.memories} - {parsed.id for parsed in memories}
        return Selection(self.files, memories, [memory for memory in self.previous if memory.id not in left_out])


class Selector:
    """Selects memories, and caches each parsed memory under its id."""

    def __init__(self, context: CheckContext) -> None:
        self._context, self._memories, self._workspace = context, context.ledger.memories, context.workspace
        self._tables, self._files = context.cache.tables, {file.name: file for file in context.files}

    def everything(self, tracked: Collection[str]) -> Selection:
        parsed: dict[str, list[Any]] = {}
        for name, *row in self._tables["claims"].whole().values():
            parsed.setdefault(name, []).append(row)

        def cache(file: MemoryFile, digest: str) -> Document | None:
            old = self._files.get(file.name)
            if not self._context.cache.is_usable or old is None or (old.file, old.digest) != (file, digest):
                return None
            pairs = sorted((_restored(*row) for row in parsed.get(file.name, ())), key=lambda pair: pair[0].line)
            return Document(old, [claim for claim, _ in pairs], [references for _, references in pairs])

        context = self._context
        files = context.scan.files(tracked)
        files = built_copies.without(context.root, files, tracked) if context.layout else files
        documents = reading.load(context.scan, files, self._context.read, cache)
        previous = self._memories.of(self._workspace, gone_too=True)
        self._tables.clear("claims")
        memories = self._without_skipped(self._identify(documents, previous))
        return Selection([document.stored for document in documents], memories, previous)

    def invalidated(self, focus: Focus | None) -> Selection | None:
        """Returns the invalidated memories, or None if an import changed, since that can add or remove memory files."""
        claims, invalidation = self._tables["claims"], self._context.invalidation
        hit = self._restored(invalidation.memories)
        if _imports(parsed.references for parsed in hit):
            return None
        changed = [*(self._files[name].file for name in sorted(invalidation.files)), *invalidation.added]
        documents = [
            reading.read(file, self._context.read, is_wanted=partial(_is_wanted, focus, file)) for file in changed
        ]
        now = {document.stored.name: _imports(document.references) for document in documents}
        previous: list[Memory] = []
        for name in (*now, *sorted(invalidation.gone)):
            own = self._memories.in_file(self._workspace, name)
            may_import = name in self._files and self._files[name].imports
            rows = (claims.get(memory.id) for memory in own if may_import and "@" in memory.text)
            if _imports(_restored(*row[1:])[1] for row in rows if row) != now.get(name, set()):
                return None
            previous += own
        for memory in () if focus else previous:
            claims.pop(memory.id)
        previous += self._memories.gone(self._workspace) if documents else ()
        others = [parsed for parsed in hit if parsed.file.name not in {*now, *invalidation.gone}]
        files = self._files | {document.stored.name: document.stored for document in documents}
        found = identity.match(self._context, documents, previous) if focus else self._identify(documents, previous)
        return Selection(
            [file for name, file in files.items() if name not in invalidation.gone],
            self._without_skipped([*found, *others]),
            [*previous, *(parsed.previous for parsed in others if parsed.previous)],
        )

    def widened(self, selection: Selection, ids: Set[str]) -> Selection:
        """Returns the selection with these memories too, whose files are as they were."""
        taken = {*(parsed.id for parsed in selection.memories), *(memory.id for memory in selection.previous)}
        more = self._without_skipped(self._restored(ids - taken))
        previous = [parsed.previous for parsed in more if parsed.previous]
        return Selection(selection.files, [*selection.memories, *more], [*selection.previous, *previous])

    def _restored(self, ids: Iterable[str]) -> list[ParsedMemory]:
        return [
            ParsedMemory(memory.id, self._files[memory.file].file, *_restored(*row[1:]), memory.words, memory)
            for memory in self._memories.with_ids(self._workspace, ids)
            if memory.file in self._files and (row := self._tables["claims"].get(memory.id))
        ]

    def _without_skipped(self, memories: list[ParsedMemory]) -> list[ParsedMemory]:
        skip = self._context.team.skip
        return (
            [m._replace(references=[r for r in m.references if r.kind not in skip]) for m in memories]
            if skip
            else memories
        )

    def _identify(self, documents: Sequence[Document], previous: Sequence[Memory]) -> list[ParsedMemory]:
        found, claims = identity.match(self._context, documents, previous), self._tables["claims"]
        for parsed in found:
            claims[parsed.id] = [parsed.file.name, parsed.claim, parsed.references]
        return found


def _is_wanted(focus: Focus | None, file: MemoryFile, claim: Claim) -> bool:
    return focus is None or "@" in claim.text or focus.may_matter(file, claim)  # an import begins with "@"


def _restored(claim: list[Any], references: list[list[Any]]) -> tuple[Claim, list[Reference]]:
    return Claim(*claim), list(map(Reference._make, references))


def _imports(references: Iterable[list[Reference]]) -> set[str]:
    return {reference.target for found in references for reference in found if reference.form == "import"}
