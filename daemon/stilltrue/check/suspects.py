"""Finds the references that one commit may break, which are the only ones that `check --staged` judges.

A full check also judges every memory that the commit may have healed or re-anchored, which is many more. The suspects
come from the git hook's watch list, whose format `workspaces.hook_list` describes.
"""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

from stilltrue.git import content, search
from stilltrue.git.log import Change

_ENCLOSED = re.compile(r'(?ms)^[ \t]*(?:/\*.*?\*/|<!--.*?-->|""".*?""")')


def of(root: str, watched: Mapping[str, Sequence[Sequence[str]]], changes: Sequence[Change]) -> dict[str, set[str]]:
    """Returns the texts of the references that the changes may break, by the id of their memory.

    `watched` holds what `CheckCache.set_watched` stored.
    """
    by_path = {change.path: change for change in changes if not change.is_folder}
    came_or_went = [change.path for change in changes if change.status != "M"]
    parents = {posixpath.dirname(path) or "." for path in came_or_went}
    read = {path for entries in watched.values() for path, word, _ in entries if word and path in by_path}
    blobs = content.blobs(root, (blob for path in read for blob in (by_path[path].old_blob, by_path[path].new_blob)))

    @cache
    def sides(path: str) -> tuple[str, str]:
        """Returns the lines that the file lost, and those that it gained."""
        old, new = (os.fsdecode(blobs.get(blob, b"")) for blob in (by_path[path].old_blob, by_path[path].new_blob))
        before, after = (Counter(_lines(side)) for side in (old, new))
        return "".join((before - after).elements()), "".join((after - before).elements())

    @cache
    def is_hit(path: str, word: str) -> bool:
        if word == "+":
            return any(one.startswith(f"{path}/") for one in came_or_went)
        if word == ">":
            return path in parents
        if path not in by_path or not word:
            return path in by_path
        lost, gained = sides(path)
        if re.fullmatch(r"-\d+", word):
            return lost.count("\n") - gained.count("\n") > -int(word)
        return not _settings(lost, word) <= _settings(gained, word)

    hits = ((memory, {text for path, word, text in own if is_hit(path, word)}) for memory, own in watched.items())
    return {memory: texts for memory, texts in hits if texts}


def _settings(lines: str, word: str) -> Counter[tuple[str, ...]]:
    """Counts the occurrences of a word by context: the start of the line, the text before and the text after."""
    found = Counter[tuple[str, ...]]()
    for at in search.positions(lines, word):
        before = " ".join(lines[max(lines.rfind("\n", 0, at) + 1, at - 200) : at].split())
        found[before[:2], before[-16:], lines[at + len(word) : at + len(word) + 80].lstrip(" \t")[:2]] += 1
    return found


def _lines(text: str) -> list[str]:
    """Marks the lines within a comment or a long string, which can take in a line that is itself unchanged."""
    return _ENCLOSED.sub(lambda found: found[0].replace("\n", "\n\0"), text).splitlines(keepends=True)
