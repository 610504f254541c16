"""Gives each claim the id that it had before it was moved, reflowed or slightly edited."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from stilltrue.check.context import CheckContext
from stilltrue.check.reading import Document
from stilltrue.model import Claim, Memory, MemoryFile, Reference
from stilltrue.notes.comments import digest_of_words
from stilltrue.system.digests import digest_of

_SHARED_ATTEMPTS = 4
_ALIKE = 0.55
_COMMON = 40  # a feature of more memories than this tells none of them apart


class ParsedMemory(NamedTuple):
    """A memory as its file has it now, with its id and with what the ledger had under that id."""

    id: str
    file: MemoryFile
    claim: Claim
    references: list[Reference]
    words: str
    previous: Memory | None

    def line_of(self, reference: Reference) -> str:
        """Returns a reference's line. Stamp lines are not in a memory's text, so it may stand a little higher there."""
        lines = _lines(self.claim.text)
        at = min(max(reference.line - self.claim.line, 0), len(lines) - 1)
        above = lines[max(at - 2, 0) : at + 1][::-1]
        fitting = (line for line in above if line.startswith(reference.text, reference.column - 1))
        return next(fitting, " " * (reference.column - 1) + reference.text)


@lru_cache(maxsize=1)
def _lines(text: str) -> list[str]:
    return text.split("\n")


def match(context: CheckContext, documents: Sequence[Document], previous: Sequence[Memory]) -> list[ParsedMemory]:
    memories = [
        ParsedMemory("", file, claim, references, digest_of_words(claim.text), None)
        for document, file in ((document, document.stored.file) for document in documents)
        for claim, references in zip(document.claims, document.references, strict=True)
    ]
    free = {memory.id: memory for memory in sorted(previous, key=lambda memory: memory.gone_at is not None)}
    _pair(memories, free, lambda file, key, words: (file, words))
    _pair(memories, free, lambda file, key, words: (file, key) if key else None)
    _pair(memories, free, lambda file, key, words: words)
    _pair_alike(memories, free)
    if not all(parsed.id for parsed in memories):
        _name_new(context, memories)
    return memories


def _name_new(context: CheckContext, memories: list[ParsedMemory]) -> None:
    """Gives each new memory the id that it has in another worktree, or else one made from its file and words.

    An id never stands for memories of two repositories, so that a command can take one from any folder.
    """
    ledger, workspace, repository = context.ledger, context.workspace, context.layout
    roots = {repository.main_root, *repository.worktrees()} - {workspace.path} if repository else ()
    siblings = list(filter(None, map(ledger.workspaces.get, sorted(roots))))
    known = ledger.memories.ids_by_words(siblings, {parsed.file.name for parsed in memories if not parsed.id})
    offers: dict[tuple[str, str], Iterator[str]] = {}
    used: set[str] = set()
    while new := [at for at, parsed in enumerate(memories) if not parsed.id]:
        offered = {}
        for at in new:
            name = (memories[at].file.name, memories[at].words)
            offered[at] = next(offers.setdefault(name, _offers(name, known.get(name, ()), workspace.id)))
        used |= ledger.memories.taken(list(offered.values()), except_in=siblings)
        for at, offer in offered.items():
            memories[at] = memories[at] if offer in used else memories[at]._replace(id=offer)
            used.add(offer)


def _offers(name: tuple[str, str], known: Iterable[str], workspace_id: int) -> Iterator[str]:
    """Yields ids to try. After the first few they differ by workspace, or many copies of a note would all collide."""
    yield from known
    for attempt in count(1):
        yield digest_of(*name, attempt, *([workspace_id] if attempt > _SHARED_ATTEMPTS else []))


def _pair(memories: list[ParsedMemory], free: dict[str, Memory], name: Callable[[str, str, str], Hashable]) -> None:
    waiting: dict[Hashable, list[Memory]] = {}
    for memory in reversed(free.values()):
        waiting.setdefault(name(memory.file, memory.key, memory.words), []).append(memory)
    waiting.pop(None, None)
    for at, parsed in enumerate(memories):
        if not parsed.id and (found := waiting.get(name(parsed.file.name, parsed.claim.key, parsed.words))):
            memories[at] = parsed._replace(id=found[-1].id, previous=free.pop(found.pop().id))


def _pair_alike(memories: list[ParsedMemory], free: dict[str, Memory]) -> None:
    new = [at for at, parsed in enumerate(memories) if not parsed.id and parsed.claim.kind != "entry"]
    old = {
        id: _features(memory.text)
        for id, memory in free.items()
        if new and memory.gone_at is None and memory.kind != "entry"
    }
    holders: dict[str, list[str]] = {}
    for memory_id, features in old.items():
        for feature in features:
            holders.setdefault(feature, []).append(memory_id)
    pairs = []
    for at in new if old else ():
        features = _features(memories[at].claim.text)
        shared = Counter(id for feature in features if len(ids := holders.get(feature, ())) <= _COMMON for id in ids)
        for memory_id, _ in shared.most_common(5):
            likeness = 2 * len(features & old[memory_id]) / (len(features) + len(old[memory_id]))
            if likeness >= (_ALIKE if free[memory_id].file == memories[at].file.name else 0.8):
                pairs.append((-likeness, at, memory_id))
    for _, at, memory_id in sorted(pairs):
        if not memories[at].id and memory_id in free:
            memories[at] = memories[at]._replace(id=memory_id, previous=free.pop(memory_id))


def _features(text: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+|[^\W_]", text.lower()))
