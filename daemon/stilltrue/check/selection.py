"""The memories that a check judges: all of a workspace's, or only those that the news touches."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from stilltrue.check import identity, reading
from stilltrue.check.basis import Basis
from stilltrue.check.identity import ParsedMemory
from stilltrue.check.news import News
from stilltrue.check.reading import Document
from stilltrue.check.scan import Scan
from stilltrue.ledger import Ledger
from stilltrue.ledger.checks import StoredFile
from stilltrue.model import Claim, Memory, MemoryFile, Reference, Workspace


class Selection(NamedTuple):
    files: list[StoredFile]  # all of the workspace's
    drafts: list[ParsedMemory]
    previous: list[Memory]  # those that the drafts take the place of


class Selector:
    """Keeps each memory as it was parsed on a shelf, under its id."""

    def __init__(self, ledger: Ledger, workspace: Workspace, basis: Basis, files: Sequence[StoredFile]) -> None:
        self._memories, self._workspace, self._basis = ledger.memories, workspace, basis
        self._files = {file.name: file for file in files}

    def everything(self, scan: Scan, tracked: Iterable[str]) -> Selection:
        parsed: dict[str, list[Any]] = {}
        for name, *row in self._basis.shelf("claims").whole().values():
            parsed.setdefault(name, []).append(row)

        def cache(file: MemoryFile, digest: str) -> Document | None:
            old = self._files.get(file.name)
            if not self._basis.is_usable or old is None or (old.file, old.digest) != (file, digest):
                return None
            pairs = sorted((_thaw(*row) for row in parsed.get(file.name, ())), key=lambda pair: pair[0].line)
            return Document(old, [claim for claim, _ in pairs], [references for _, references in pairs])

        documents = reading.load(scan, scan.files(tracked), cache)
        previous = self._memories.of(self._workspace, gone_too=True)
        self._basis.clear(["claims"])
        return Selection([document.stored for document in documents], self._drafts(documents, previous), previous)

    def touched_by(self, news: News) -> Selection | None:
        """None if an import is concerned, since that may change which files are memory files."""
        claims, names = self._basis.shelf("claims"), sorted(news.files)
        hit = [
            ParsedMemory(memory.id, self._files[memory.file].file, *_thaw(*row[1:]), memory.words, memory)
            for memory in self._memories.with_ids(news.memories)
            if memory.file in self._files and (row := claims.get(memory.id))
        ]
        if _imports(draft.references for draft in hit):
            return None
        documents = [reading.read(self._files[name].file) for name in names]
        previous: list[Memory] = []
        for document in documents:
            own = self._memories.in_file(self._workspace, document.stored.name)
            rows = (claims.get(memory.id) for memory in own if document.stored.imports)
            if _imports(_thaw(*row[1:])[1] for row in rows if row) != _imports(document.references):
                return None
            previous += own
        for memory in previous:
            claims.pop(memory.id)
        previous += self._memories.gone(self._workspace) if documents else ()
        others = [draft for draft in hit if draft.file.name not in news.files]
        return Selection(
            list((self._files | {document.stored.name: document.stored for document in documents}).values()),
            [*self._drafts(documents, previous), *others],
            [*previous, *(draft.previous for draft in others if draft.previous)],
        )

    def _drafts(self, documents: Sequence[Document], previous: Sequence[Memory]) -> list[ParsedMemory]:
        drafts = identity.match(self._workspace.path, documents, previous, self._memories.taken)
        claims = self._basis.shelf("claims")
        for draft in drafts:
            claims[draft.id] = [draft.file.name, draft.claim, draft.references]
        return drafts


def _thaw(claim: list[Any], references: list[list[Any]]) -> tuple[Claim, list[Reference]]:
    found = map(Reference._make, references)
    return Claim(*claim), [r._replace(bases=tuple(r.bases), label=r.label and (*r.label,)) for r in found]


def _imports(references: Iterable[list[Reference]]) -> set[str]:
    return {reference.target for found in references for reference in found if reference.form == "import"}
