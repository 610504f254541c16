"""Searches earlier versions of the code. Each blob is read once, however many commits and words are asked about."""

from collections.abc import Collection, Iterable

from stilltrue.git import content, log, search
from stilltrue.index.file_roles import ROLES, is_searched, role_of
from stilltrue.model import Commit

RECENT_COMMITS = 2000
_MAX_RECENT_BLOBS = 10_000
_MAX_BLOB_BYTES = 1024 * 1024  # a larger file is a bundle or data
_MAX_PATHS = 200


def replaced_since(root: str, head: str, asked: Collection[tuple[Commit, str]]) -> dict[tuple[Commit, str], list[str]]:
    """For each commit and word, returns the files that had the word at that commit and differ at HEAD, code first."""
    ordered = sorted({commit for commit, _ in asked}, key=lambda commit: commit.time)
    numbers = {commit: number for number, commit in enumerate(dict.fromkeys([*(one.id for one in ordered), head]))}
    # Whatever one of the commits has and HEAD lacks is replaced at some link of the chain from it to HEAD.
    changes = log.along(root, list(numbers))
    since: dict[str, int] = {}
    spans: dict[log.Change, range] = {}  # the commits that have a change's old version
    for change in changes:
        spans[change] = range(since.get(change.path, 0), numbers[change.commit.id])
        since[change.path] = numbers[change.commit.id]
    at_head = {change.path: change.new_blob for change in changes}
    found = _with_words(root, (c for c in changes if c.old_blob != at_head[c.path]), {word for _, word in asked})

    def paths(commit: Commit, word: str) -> list[str]:
        own = (change.path for change in found.get(word, ()) if numbers[commit.id] in spans[change])
        return sorted(own, key=lambda path: (ROLES.index(role_of(path)), path))[:_MAX_PATHS]

    return {pair: paths(*pair) for pair in asked}


def last_replaced(root: str, head: str, words: Collection[str]) -> dict[str, list[tuple[str, str]]]:
    """For each word, returns the files that had it in recent history, each with the last revision at which it did."""
    changes = log.recent(root, head, limit=RECENT_COMMITS)
    found = _with_words(root, [change for change in changes if is_searched(change.old_path)][:_MAX_RECENT_BLOBS], words)
    return {word: list({c.old_path: f"{c.commit.id}^" for c in reversed(own)}.items()) for word, own in found.items()}


def _with_words(root: str, changes: Iterable[log.Change], words: Collection[str]) -> dict[str, list[log.Change]]:
    """For each word, returns the changes whose old version has it, in the order given."""
    replaced = [c for c in changes if c.status != "A" and c.mode.startswith("100") and is_searched(c.old_path)]
    numbers: dict[str, list[int]] = {}
    for number, change in sorted(enumerate(replaced), key=lambda pair: pair[1].old_path):
        numbers.setdefault(change.old_blob, []).append(number)
    hits = search.in_blobs(root, content.at_hand(root, list(numbers), _MAX_BLOB_BYTES), words)
    return {word: [replaced[n] for n in sorted(n for blob in own for n in numbers[blob])] for word, own in hits.items()}
