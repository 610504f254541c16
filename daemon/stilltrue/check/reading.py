"""Reads memory files and those that they import. A file whose bytes are unchanged is not parsed again."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from stilltrue import places, textfile
from stilltrue.check.scan import Scan
from stilltrue.errors import Unreadable
from stilltrue.git import links
from stilltrue.ledger.checks import StoredFile
from stilltrue.model import USER_LEVEL, Claim, MemoryFile, Problem, Reference

RULES = 1  # raise it when parsing or judging changes, so that stored results are not reused
MAX_IMPORT_DEPTH = 5
MAX_FILES = 5000
_IMPORTED_TEXT = (".md", ".mdc", ".markdown", ".txt")


class Document(NamedTuple):
    file: MemoryFile
    digest: str
    claims: list[Claim]
    references: list[list[Reference]]
    problems: list[Problem]
    stored: StoredFile


def load(scan: Scan, files: Iterable[MemoryFile], cache: Mapping[str, StoredFile]) -> list[Document]:
    queue = [(file, 0) for file in files]
    if len(queue) > MAX_FILES:
        scan.problems.append(
            Problem(queue[MAX_FILES][0].name, f"it and later files are past the limit of {MAX_FILES:,} memory files")
        )
        del queue[MAX_FILES:]
    known = {file.path for file, _ in queue}
    documents: list[Document] = []
    for file, depth in queue:
        documents.append(document := _document(file, cache.get(file.name)))
        for imported in _imports(scan, document) if depth < MAX_IMPORT_DEPTH else ():
            if imported.path not in known and len(queue) < MAX_FILES:
                known.add(imported.path)
                queue.append((imported, depth + 1))
    return documents


def _read(path: str) -> tuple[bytes | Unreadable, str]:
    try:
        data = textfile.read_bytes(path)
    except Unreadable as error:
        return error, str(error)
    return data, textfile.digest(data)


def _document(file: MemoryFile, cached: StoredFile | None) -> Document:
    data, digest = _read(file.path)
    stored = StoredFile(
        file.name, file.path, file.agent, file.role, f"{RULES} {file.sections:d}{file.imports:d} {digest}"
    )
    if cached and cached._replace(parsed="") == stored and cached.parsed:
        return Document(file, digest, *_thaw(cached.parsed), cached)
    from stilltrue.formats import claims
    from stilltrue.references import extract

    try:
        if isinstance(data, Unreadable):
            raise data
        found, problems = claims.parse(file, textfile.decode(data).plain())
        references = extract.references(file, found)
    except Unreadable as error:
        return Document(file, digest, [], [], [Problem(file.name, f"it was skipped, because {error}")], stored)
    found = [claim._replace(passages=()) for claim in found]
    frozen = json.dumps([found, references, problems])
    return Document(file, digest, found, references, problems, stored._replace(parsed=frozen))


def _thaw(parsed: str) -> tuple[list[Claim], list[list[Reference]], list[Problem]]:
    claims, references, problems = json.loads(parsed)
    return (
        [Claim(*row) for row in claims],
        [list(map(_reference, rows)) for rows in references],
        [Problem(*p) for p in problems],
    )


def _reference(row: list[Any]) -> Reference:
    found = Reference._make(row)
    return found._replace(
        bases=tuple(found.bases), label=found.label and (found.label[0], found.label[1], found.label[2])
    )


def _imports(scan: Scan, document: Document) -> Iterable[MemoryFile]:
    file = document.file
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
            if settled and (inside or scan.root == USER_LEVEL or not places.inside(path, places.claude())):
                yield settled
