"""Searches for many words at once, in a commit, the index, the work tree or a list of blobs."""

import os
import re
import string
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, partial
from itertools import groupby

from stilltrue.errors import GitFailure
from stilltrue.git import blob_list
from stilltrue.git.process import run
from stilltrue.text.patterns import lazy

INDEX, WORK_TREE = "--cached", "--untracked"
_WORDS_PER_SEARCH = 1200  # a compiled pattern has a size limit
_BLOBS_PER_SEARCH = 3000  # and so has a command line
_KEYWORD = "((def|func|function|fn|fun|class) )?"
_IN_WORDS = frozenset(string.ascii_letters + string.digits + "_")
_ONLY_TOKENS = bytes(code if chr(code) in _IN_WORDS else ord(" ") for code in range(256))
_FEW_WORDS = 8
_TOKEN = lazy(r"[A-Za-z0-9_]+")
# Without `-a`, git would pass over a source file that `.gitattributes` marks `-diff`.
_OPTIONS = ("-a", "-o", "-z", "-n", "--heading", "--no-column", "--no-textconv", "--no-color", "--full-name")

# For each word, the files that have it, and whether a keyword such as `def` stands before it there.
Hits = dict[str, dict[str, bool]]


def in_tree(root: str, tree: str, words: Collection[str], skip: Sequence[str]) -> Hits:
    """Searches a whole tree.

    `tree` is a commit's id, INDEX or WORK_TREE. Paths that match a pattern of `skip` are left out.
    """
    prefix = 0 if tree in (INDEX, WORK_TREE) else len(tree) + 1
    grep = partial(_grep, root, [tree], [f":(exclude,icase){name}" for name in skip], lead=_KEYWORD)
    return _search(words, grep, prefix)


def in_blobs(root: str, blobs: Sequence[str], words: Collection[str]) -> dict[str, list[str]]:
    """Returns the blobs that have each word. Git is quickest if the versions of one file stand together."""
    if not blobs:
        return {}
    try:
        with blob_list.as_index(blobs) as index:
            hits = _search(words, partial(_grep, root, [INDEX], (), index=index))
        return {word: [blobs[int(name)] for name in names] for word, names in hits.items()}
    except OSError:  # a sandbox or a full disk leaves no place for the list
        found: dict[str, list[str]] = {}
        for start in range(0, len(blobs), _BLOBS_PER_SEARCH):
            for word, names in _search(words, partial(_grep, root, blobs[start:][:_BLOBS_PER_SEARCH], ())).items():
                found.setdefault(word, []).extend(names)
        return found


def positions(text: str, word: str) -> Iterator[int]:
    """Yields each offset at which the text has the whole word, by the rule that the searches here use."""
    at, size = -1, len(word)
    while (at := text.find(word, at + 1)) >= 0:
        if text[at - 1 : at] not in _IN_WORDS and text[at + size : at + size + 1] not in _IN_WORDS:
            yield at


def has_word(text: str, word: str) -> bool:
    return word in text and next(positions(text, word), None) is not None


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


def token_set(text: str) -> set[str]:
    """Works as `set(tokens(text))`, and is several times as quick on a long text."""
    return set(map(bytes.decode, set(text.encode("ascii", "replace").translate(_ONLY_TOKENS).split())))


def whole_words(text: str, words: Collection[str]) -> set[str]:
    """Returns those of the words that the text has. The text is read once for all that are a single token."""
    own = token_set(text) if len(words) > _FEW_WORDS else set()
    return {
        word for word in words if word in own or ((not own or own.issuperset(tokens(word))) and has_word(text, word))
    }


def key_token(*words: str) -> str:
    """Returns a token that every text with these words has, by which such texts can be looked up."""
    return max(tokens(" ".join(words)), key=len, default="")


def _search(words: Collection[str], grep: Callable[[str], set[tuple[str, str]]], prefix: int = 0) -> Hits:
    found: Hits = {}
    ordered = sorted(word for word in words if tokens(word))
    for start in range(0, len(ordered), _WORDS_PER_SEARCH):
        wanted = ordered[start : start + _WORDS_PER_SEARCH]
        by_token: dict[str, list[str]] = {}
        for word in wanted:
            by_token.setdefault(key_token(word), []).append(word)
        within = cache(partial(_words_within, by_token))
        for name, match in grep(_pattern(wanted)):
            keyword, _, run = match.rpartition(" ")
            for word in within(run):
                hits = found.setdefault(word, {})
                hits[name[prefix:]] = (bool(keyword) and run.startswith(word)) or hits.get(name[prefix:], False)
    return found


def _pattern(words: list[str]) -> str:
    """Builds the pattern for `git grep`.

    Git prints no overlapping matches, so a word with punctuation also matches any characters that could continue into
    another word.
    """
    plain, marked = ([word for word in words if _IN_WORDS.issuperset(word) == is_plain] for is_plain in (True, False))
    marks = "".join(sorted({char for word in marked for char in word} - _IN_WORDS - set("-[]^\\() ")))
    return "|".join(
        [*([f"{_any_of(marked)}[A-Za-z0-9_{marks}-]*"] if marked else []), *([_any_of(plain)] if plain else [])]
    )


def _words_within(by_token: dict[str, list[str]], run: str) -> list[str]:
    return [word for token in set(tokens(run)) for word in by_token.get(token, ()) if has_word(run, word)]


def _any_of(words: list[str]) -> str:
    """Returns a pattern for sorted words that shares their beginnings, so its cost hardly grows with their number."""
    shared = os.path.commonprefix(words)  # noqa: RUF071 (these are words, not paths)
    rests = [word[len(shared) :] for word in words if word != shared]
    branches = "|".join(_any_of(list(group)) for _, group in groupby(rests, key=lambda rest: rest[0]))
    literal = re.sub(r"([.+*?^$|()\[\]{}\\])", r"\\\1", shared)
    return f"{literal}({branches}){'?' if len(rests) < len(words) else ''}" if rests else literal


def _grep(
    root: str, where: Sequence[str], pathspecs: Sequence[str], words: str, lead: str = "", index: str = ""
) -> set[tuple[str, str]]:
    flags, objects = ([name for name in where if name.startswith("--") == is_flag] for is_flag in (True, False))
    grep = partial(run, root, "grep", *flags, *_OPTIONS, ok=(0, 1), index=index)
    pattern, rest = f"{lead}({words})", (*objects, "--", *pathspecs)
    try:
        output = grep("-P", "-e", rf"(?<!\w){pattern.replace('(', '(?:')}(?!\w)", *rest)
    except GitFailure as error:
        if "PCRE" not in str(error):
            raise
        output = grep("-E", "-w", "-e", pattern, *rest)  # slower, but every git has it
    # A file's name, which may hold line breaks, then a line number and a match on each line.
    blocks = re.findall(r"([^\0]+?)\n((?:\d+\0.*\n)++)", os.fsdecode(output))
    return {(name, match) for name, lines in blocks for match in set(re.findall(r"\0(.*)", lines))}
