"""Reads memory files and those that they import. A file whose bytes are unchanged is not parsed again."""

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from stilltrue import homes
from stilltrue.errors import Unreadable
from stilltrue.git import links
from stilltrue.ledger.checks import StoredFile
from stilltrue.model import USER_LEVEL, Claim, MemoryFile, Problem, Reference
from stilltrue.notes.scan import MAX_MEMORY_FILES, Scan
from stilltrue.system import digests, pathnames
from stilltrue.text import textfile

MAX_IMPORT_DEPTH = 5
_IMPORTED_TEXT = (".md", ".mdc", ".markdown", ".txt")


class Document(NamedTuple):
    stored: StoredFile
    claims: list[Claim]
    references: list[list[Reference]]


Source = Callable[[MemoryFile], bytes]
Cache = Callable[[MemoryFile, str], Document | None]  # by the digest of the file's bytes


def load(scan: Scan, files: Iterable[MemoryFile], source: Source, cache: Cache) -> list[Document]:
    queue = [(file, 0) for file in files]
    if len(queue) > MAX_MEMORY_FILES:
        reason = f"it and later files are past the limit of {MAX_MEMORY_FILES:,} memory files"
        scan.problems.append(Problem(queue[MAX_MEMORY_FILES][0].name, reason))
        del queue[MAX_MEMORY_FILES:]
    known = {file.path for file, _ in queue}
    documents: list[Document] = []
    for file, depth in queue:
        documents.append(document := read(file, source, cache))
        for imported in _imports(scan, document) if depth < MAX_IMPORT_DEPTH else ():
            if imported.path not in known and len(queue) < MAX_MEMORY_FILES:
                known.add(imported.path)
                queue.append((imported, depth + 1))
    return documents


def read(
    file: MemoryFile, source: Source, cache: Cache = lambda *_: None, is_wanted: Callable[[Claim], object] = bool
) -> Document:
    digest = ""
    try:
        data = source(file)
        if cached := cache(file, digest := digests.digest(data)):
            return cached
        from stilltrue.judge import kinds
        from stilltrue.notes import claims

        found, problems = claims.parse(file, textfile.decode(data).plain())
        references = kinds.references(file, found, is_wanted)
    except Unreadable as error:
        problem = Problem(file.name, f"it was skipped, because {error}")
        return Document(StoredFile(*file, digest or str(error), (problem,)), [], [])
    return Document(StoredFile(*file, digest, tuple(problems)), [c._replace(passages=()) for c in found], references)


def _imports(scan: Scan, document: Document) -> Iterable[MemoryFile]:
    file = document.stored.file
    for reference in (reference for found in document.references for reference in found if reference.form == "import"):
        name = os.path.basename(reference.target)
        if not (name.lower().endswith(_IMPORTED_TEXT) or name.isupper()):
            continue  # an imported package.json is context, not notes
        path = os.path.normpath(os.path.join(os.path.dirname(file.path), os.path.expanduser(reference.target)))
        inside = scan.root != USER_LEVEL and links.is_within(scan.root, path)
        if not inside and scan.root != USER_LEVEL and file.name in scan.indexed:
            continue  # the repository's own import never leads a read outside it
        name = path[len(scan.root) + 1 :] if inside else path
        if os.path.isfile(path) and not scan.excludes(name):
            settled = scan.settle(file._replace(name=name, path=path, imports=True))
            # What the user keeps for all projects says nothing about this one.
            if settled and (inside or scan.root == USER_LEVEL or not pathnames.inside(path, homes.claude())):
                yield settled
