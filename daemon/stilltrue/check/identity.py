"""Gives each claim the id that it had before it was moved, reflowed or slightly edited."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from stilltrue.check.reading import Document
from stilltrue.formats.comments import squash
from stilltrue.model import Claim, Memory, MemoryFile, Reference

_ALIKE = 0.55
_COMMON = 40  # a feature of more memories than this tells none of them apart


class ParsedMemory(NamedTuple):
    id: str
    file: MemoryFile
    claim: Claim
    references: list[Reference]
    words: str
    previous: Memory | None


def digest(*parts: object, length: int = 10) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="surrogatepass")).hexdigest()[:length]


def match(
    root: str, documents: Sequence[Document], previous: Sequence[Memory], taken: Callable[[list[str]], set[str]]
) -> list[ParsedMemory]:
    drafts = [
        ParsedMemory("", file, claim, references, digest(squash(claim.text), length=16), None)
        for document, file in ((document, document.stored.file) for document in documents)
        for claim, references in zip(document.claims, document.references, strict=True)
    ]
    free = {memory.id: memory for memory in sorted(previous, key=lambda memory: memory.gone_at is not None)}
    _pair(drafts, free, lambda file, key, words: (file, words))
    _pair(drafts, free, lambda file, key, words: (file, key) if key else None)
    _pair(drafts, free, lambda file, key, words: words)
    _pair_alike(drafts, free)
    used = {memory.id for memory in previous}
    attempts: Counter[tuple[str, str]] = Counter()
    while new := [at for at, draft in enumerate(drafts) if not draft.id]:
        offers = {}
        for at in new:
            name = (drafts[at].file.name, drafts[at].words)
            attempts[name] += 1
            offers[at] = digest(root, *name, attempts[name])
        used |= taken(list(offers.values()))
        for at, offer in offers.items():
            drafts[at] = drafts[at] if offer in used else drafts[at]._replace(id=offer)
            used.add(offer)
    return drafts


def _pair(drafts: list[ParsedMemory], free: dict[str, Memory], name: Callable[[str, str, str], Hashable]) -> None:
    waiting: dict[Hashable, list[Memory]] = {}
    for memory in reversed(free.values()):
        waiting.setdefault(name(memory.file, memory.key, memory.words), []).append(memory)
    waiting.pop(None, None)
    for at, draft in enumerate(drafts):
        if not draft.id and (found := waiting.get(name(draft.file.name, draft.claim.key, draft.words))):
            drafts[at] = draft._replace(id=found[-1].id, previous=free.pop(found.pop().id))


def _pair_alike(drafts: list[ParsedMemory], free: dict[str, Memory]) -> None:
    new = [at for at, draft in enumerate(drafts) if not draft.id and draft.claim.kind != "entry"]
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
        features = _features(drafts[at].claim.text)
        shared = Counter(id for feature in features if len(ids := holders.get(feature, ())) <= _COMMON for id in ids)
        for memory_id, _ in shared.most_common(5):
            likeness = 2 * len(features & old[memory_id]) / (len(features) + len(old[memory_id]))
            if likeness >= (_ALIKE if free[memory_id].file == drafts[at].file.name else 0.8):
                pairs.append((-likeness, at, memory_id))
    for _, at, memory_id in sorted(pairs):
        if not drafts[at].id and memory_id in free:
            drafts[at] = drafts[at]._replace(id=memory_id, previous=free.pop(memory_id))


def _features(text: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+|[^\W_]", text.lower()))
