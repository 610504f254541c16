"""Searches for many words at once, in a commit, the index, the work tree or a list of blobs."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, groupby

from stilltrue.errors import GitFailure
from stilltrue.git.process import run

INDEX, WORK_TREE = "--cached", "--untracked"
_WORDS_PER_SEARCH = 1200  # a compiled pattern has a size limit
_BLOBS_PER_SEARCH = 3000  # and so has a command line
_KEYWORDS = "def|func|function|fn|fun|class"

# For each word, the files or blobs that have it, and whether a keyword such as `def` stands before it there.
Hits = dict[str, dict[str, bool]]


def in_tree(root: str, tree: str, words: Collection[str], skip: Sequence[str]) -> Hits:
    """Searches a whole tree.

    `tree` is a commit's id, INDEX or WORK_TREE. Paths that match a pattern of `skip` are left out.
    """
    prefix = 0 if tree in (INDEX, WORK_TREE) else len(tree) + 1
    return _search(root, words, [tree], [f":(exclude,icase){name}" for name in skip], prefix)


def in_blobs(root: str, blobs: Sequence[str], words: Collection[str]) -> Hits:
    found: Hits = {}
    for start in range(0, len(blobs), _BLOBS_PER_SEARCH):
        for word, hits in _search(root, words, blobs[start : start + _BLOBS_PER_SEARCH], [], 0).items():
            found.setdefault(word, {}).update(hits)
    return found


def positions(text: str, word: str) -> Iterator[int]:
    """Yields each offset at which the text has the whole word, by the rule that the searches here use."""
    at = -1
    while (at := text.find(word, at + 1)) >= 0:
        if not _is_word(text[at - 1 : at]) and not _is_word(text[at + len(word) : at + len(word) + 1]):
            yield at


def has_word(text: str, word: str) -> bool:
    return next(positions(text, word), None) is not None


def _is_word(char: str) -> bool:
    return char.isascii() and (char.isalnum() or char == "_")


def _search(root: str, words: Collection[str], where: Sequence[str], pathspecs: Sequence[str], prefix: int) -> Hits:
    found: Hits = {}
    ordered = sorted(words)
    for start in range(0, len(ordered), _WORDS_PER_SEARCH):
        for row in _grep(root, _any_of(ordered[start : start + _WORDS_PER_SEARCH]), where, pathspecs):
            keyword, _, word = row[1].rpartition(" ")
            hits = found.setdefault(word, {})
            hits[row[0][prefix:]] = bool(keyword) or hits.get(row[0][prefix:], False)
    # Git prints only the longest match at a place, so `app.yaml` hides `app`.
    wanted = set(ordered)
    for longer in [word for word in found if not word.isidentifier()]:
        edges = sorted({0, len(longer), *(at for part in re.finditer(r"\w+", longer) for at in part.span())})[:20]
        for word in wanted & {longer[start:end] for start, end in combinations(edges, 2)} - {longer}:
            found[word] = dict.fromkeys(found[longer], False) | found.get(word, {})
    return found


def _any_of(words: list[str]) -> str:
    """Returns a pattern for sorted words that shares their beginnings, so its cost hardly grows with their number."""
    shared = os.path.commonprefix(words)  # noqa: RUF071 (these are words, not paths)
    rests = [word[len(shared) :] for word in words if word != shared]
    branches = "|".join(_any_of(list(group)) for _, group in groupby(rests, key=lambda rest: rest[0]))
    literal = re.sub(r"([.+*?^$|()\[\]{}\\])", r"\\\1", shared)
    return f"{literal}({branches}){'?' if len(rests) < len(words) else ''}" if rests else literal


def _grep(root: str, words: str, where: Sequence[str], pathspecs: Sequence[str]) -> set[tuple[str, str]]:
    # Without `-a`, git would pass over a source file that `.gitattributes` marks `-diff`.
    flags, objects = ([name for name in where if name.startswith("--") == is_flag] for is_flag in (True, False))
    options = (
        "grep",
        *flags,
        "-a",
        "-o",
        "-z",
        "-n",
        "--heading",
        "--no-column",
        "--no-textconv",
        "--no-color",
        "--full-name",
    )
    pattern, rest = f"(({_KEYWORDS}) )?({words})", (*objects, "--", *pathspecs)
    try:
        output = run(root, *options, "-P", "-e", rf"(?<!\w){pattern.replace('(', '(?:')}(?!\w)", *rest, ok=(0, 1))
    except GitFailure as error:
        if "PCRE" not in str(error):
            raise
        output = run(root, *options, "-E", "-w", "-e", pattern, *rest, ok=(0, 1))  # slower, but every git has it
    # A file's name, which may hold line breaks, then a line number and a match on each line.
    blocks = re.findall(r"([^\0]+?)\n((?:\d+\0.*\n)++)", os.fsdecode(output))
    return {(name, match) for name, lines in blocks for match in set(re.findall(r"\0(.*)", lines))}
