"""Finds two agents' files that were copies of each other until a commit edited only one."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import combinations

from stilltrue.git.log import Change
from stilltrue.git.objects import ObjectReader
from stilltrue.index.files import decoded
from stilltrue.model import MemoryFile
from stilltrue.notes import generated
from stilltrue.profiles.common.entry import Loss
from stilltrue.profiles.common.tree import Tree
from stilltrue.text.patterns import lazy
from stilltrue.text.splice import Edit

_RELATED, _COPIES = 0.5, 0.9  # the share of their lines that two files have in common: now, and before the commit
_MAX_CHANGES, _MAX_LOSSES, _MAX_GROUP = 80, 20, 8  # for each pair, and files of one name
_AGENT = lazy(
    r"(?i)\b(?:claude(?:\.ai/code| code)?|codex(?:\.ai/code| cli)?|gemini(?: cli)?|(?:github )?"
    r"copilot(?:-instructions)?|cursor(?:rules)?|windsurf(?:rules)?|qwen|cline(?:rules)?|anthropic|"
    r"openai|agents(?=\.md|/))\b"
)

Pair = tuple[MemoryFile, MemoryFile]


def pairs(tree: Tree, files: Sequence[MemoryFile]) -> list[Pair]:
    """Returns the files of different agents that hold much the same, but not just the same."""
    groups: dict[tuple[str, str], list[MemoryFile]] = {}
    for file in (file for file in files if file.role in ("instructions", "procedure") and not os.path.isabs(file.name)):
        parts = file.name.removeprefix(file.base).strip("/").split("/")
        groups.setdefault((file.base, "/".join(parts[2:]).partition(".")[0]), []).append(file)
    lines = cache(lambda file: _lines(tree.text(file.path)))
    candidates = (pair for group in groups.values() for pair in combinations(group[:_MAX_GROUP], 2))
    return [(a, b) for a, b in candidates if a.agent != b.agent and _RELATED <= _likeness(lines(a), lines(b)) < 1]


def losses(tree: Tree, pair: Pair, changes: Sequence[Change], objects: ObjectReader) -> Iterator[Loss]:
    """Yields the edits that only one of two copies received. `changes` are those of both files, newest first."""
    blob = cache(lambda name: decoded(objects.blob(name)) or "")
    touched = {(change.commit, change.path) for change in changes}
    found: dict[tuple[str, int], Loss] = {}
    for change in changes[:_MAX_CHANGES]:
        edited, other = pair if change.path == pair[0].name else pair[::-1]
        if change.status != "M" or (change.commit, other.name) in touched:
            continue
        theirs = _lines(decoded(objects.file(change.commit.id, other.name)) or "")
        if _were_copies(_lines(blob(change.old_blob)), theirs):
            for loss in _left_behind(tree, edited, other, change, blob):
                found[loss.path, loss.line] = loss  # the oldest commit is the one that parted them
    yield from [found[place] for place in sorted(found)][:_MAX_LOSSES]


def _left_behind(
    tree: Tree, edited: MemoryFile, other: MemoryFile, change: Change, blob: Callable[[str], str]
) -> Iterator[Loss]:
    """Yields each place that the commit changed, and at which the two files still differ."""
    before, after = (_lines(blob(side)) for side in (change.old_blob, change.new_blob))
    taken, given = before - after, after - before
    ours, theirs = (_numbered(tree.text(file.path)) for file in (edited, other))
    keys = [[_key(line) for _, line in side] for side in (theirs, ours)]
    only_theirs, only_ours = set(keys[0]) - set(keys[1]), set(keys[1]) - set(keys[0])
    source = generated.source_of(tree.text(other.path))
    cause = f"{other.name} was a copy of {edited.name}, and has fallen behind it"
    for _, a, b, c, d in SequenceMatcher(None, keys[0], keys[1], autojunk=False).get_opcodes():
        old = [row for row in theirs[a:b] if _key(row[1]) in only_theirs]
        new = [line for _, line in ours[c:d] if _key(line) in only_ours]
        is_about_an_agent = any(_AGENT.search(line) for line in new) and not any(_AGENT.search(row[1]) for row in old)
        is_its_doing = any(_key(row[1]) in taken for row in old) or (
            not old and any(_key(line) in given for line in new)
        )
        if (
            not is_its_doing
            or is_about_an_agent
            or all(line.startswith("# ") for line in (*new, *(row[1] for row in old)))
        ):
            continue
        number, line = old[0] if old else theirs[max(a - 1, 0)]
        if old and new:
            what, offer = "now has other words here", _rewrite(old, new)
        elif new:
            what, offer = (
                "has gained lines after this one",
                (Edit(number if a else 0, 0, "", "\n".join(new), other.path),),
            )
        else:
            what, offer = "no longer has this", ()
        remedy = f"generate it again from {source}" if source else "make the same change, or link one to the other"
        message = f"{edited.name}, of which this was a copy, {what}; {remedy}"
        key = f"copy {edited.name} {_key(line)}"
        yield Loss(
            other.path,
            number,
            key,
            message,
            offer=() if source else offer,
            kind="copy",
            cause=cause,
            commit=change.commit,
        )


def _rewrite(old: Sequence[tuple[int, str]], new: Sequence[str]) -> tuple[Edit, ...]:
    """Gives each old line its new words. Any further new lines follow the last."""
    if len(new) < len(old):
        return ()
    words = [*new[: len(old) - 1], "\n".join(new[len(old) - 1 :])]
    return tuple(Edit(number, 1, line, text) for (number, line), text in zip(old, words, strict=True))


def _numbered(text: str) -> list[tuple[int, str]]:
    return [(number, line) for number, line in enumerate(text.split("\n"), 1) if _key(line)]


@lru_cache(maxsize=8192)
def _key(line: str) -> str:
    """Returns a line without its layout, and without the name of the agent that it is written for."""
    return (
        re.sub(r"[\W_]+(?<![<>=!+])", " ", _AGENT.sub("agent", line)).strip()
        if not line.lstrip().startswith("<!--")
        else ""
    )


def _lines(text: str) -> set[str]:
    return set(filter(None, map(_key, text.split("\n"))))


def _likeness(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(len(one), len(other), 1)


def _were_copies(one: set[str], other: set[str]) -> bool:
    """Returns True if two files were copies. A short file may differ in its title."""
    shared = len(one & other)
    return _likeness(one, other) >= _COPIES or (shared >= 3 and max(len(one), len(other)) - shared <= 1)
