"""Questions about what a commit or the index holds."""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from stilltrue.errors import GitFailure
from stilltrue.git.process import run

_WORDS_PER_SEARCH = 1000  # a compiled pattern has a size limit


class TreeEntry(NamedTuple):
    mode: str
    blob: str


def tree(root: str, commit: str) -> dict[str, TreeEntry]:
    rows = run(root, "ls-tree", "-r", "-z", "--full-tree", commit).decode(errors="surrogateescape").split("\0")
    pairs = (row.split("\t", 1) for row in rows if row)
    return {path: TreeEntry(about[:6], about[about.rindex(" ") + 1 :]) for about, path in pairs}


def blobs(root: str, names: Iterable[str], limit: int = 8 * 1024 * 1024) -> dict[str, bytes]:
    """The content of each object (an id, or `COMMIT:PATH`) that is there and within the limit."""
    names = [name for name in dict.fromkeys(names) if name.strip("0") and "\n" not in name]
    if not names:
        return {}
    try:
        rows = _cat(root, "--batch-check", names).split(b"\n")
        wanted = [name for name, row in zip(names, rows, strict=False) if _blob_size(row) in range(limit + 1)]
        output = _cat(root, "--batch", wanted)
    except GitFailure:  # a partial clone ends the batch at the first object that it may not fetch
        return {}
    found, at = {}, 0
    for name in wanted:
        start = output.index(b"\n", at) + 1
        size = _blob_size(output[at : start - 1])
        if size >= 0:
            found[name] = output[start : start + size]
        at = start + size + 1
    return found


def object_id(root: str, name: str) -> str:
    """Of `COMMIT:PATH`. Empty if there is none."""
    return run(root, "rev-parse", "-q", "--verify", name, ok=(0, 1)).decode().strip()


def existing(root: str, names: Collection[str]) -> set[str]:
    """Those `COMMIT:PATH` names that stand for a file or a folder."""
    asked = [name for name in names if "\n" not in name]
    rows = _cat(root, "--batch-check", asked).split(b"\n") if asked else []
    return {name for name, row in zip(asked, rows, strict=False) if not row.endswith(b" missing")}


def grep(
    root: str, commit: str, words: Collection[str], skip: Sequence[str], lines: bool = False
) -> dict[str, list[tuple[str, str]]]:
    """For each whole word, the files that have it; with `lines`, each with the line."""
    found: dict[str, list[tuple[str, str]]] = {}
    ordered = sorted(words)
    for start in range(0, len(ordered), _WORDS_PER_SEARCH):
        pattern = _any_of(ordered[start : start + _WORDS_PER_SEARCH])
        whole = re.compile(rf"(?<![A-Za-z0-9_])(?:{pattern})(?![A-Za-z0-9_])") if lines else None
        for path, text in _grep(root, commit, pattern, skip, lines):
            for word in (hit[0] for hit in whole.finditer(text)) if whole else (text,):
                found.setdefault(word, []).append((path, text if lines else ""))
    return found


def ignored(root: str, paths: Collection[str]) -> set[str]:
    if not paths:
        return set()
    asked = os.fsencode("".join(f"./{path}\0" for path in paths))
    output = run(root, "check-ignore", "--no-index", "-z", "--stdin", stdin=asked, ok=(0, 1, 128))
    return {path.removeprefix("./") for path in os.fsdecode(output).split("\0") if path}


def index(root: str) -> dict[str, str]:
    """Each path in the index with its tag, which is `S` outside a sparse checkout."""
    return {row[2:]: row[0] for row in os.fsdecode(run(root, "ls-files", "-t", "-z")).split("\0") if row}


def setting(root: str, key: str) -> str | None:
    return os.fsdecode(run(root, "config", "--type=path", "--get", key, ok=(0, 1))).rstrip("\n") or None


def _cat(root: str, mode: str, names: Sequence[str]) -> bytes:
    return run(root, "cat-file", mode, "--buffer", stdin=os.fsencode("".join(f"{name}\n" for name in names)))


def _blob_size(row: bytes) -> int:
    parts = row.split(b" ")
    return int(parts[2]) if len(parts) == 3 and parts[1] == b"blob" and parts[2].isdigit() else -1


def _any_of(words: list[str]) -> str:
    """A pattern for sorted words that shares their beginnings, so that its cost hardly grows with their number."""
    shared = os.path.commonprefix(words)  # noqa: RUF071 (these are words, not paths)
    rests = [word[len(shared) :] for word in words if word != shared]
    branches = "|".join(_any_of(list(group)) for _, group in groupby(rests, key=lambda rest: rest[0]))
    literal = re.sub(r"([^\w/-])", r"\\\1", shared)
    return f"{literal}({branches}){'?' if len(rests) < len(words) else ''}" if rests else literal


def _grep(root: str, commit: str, pattern: str, skip: Sequence[str], lines: bool) -> Iterator[tuple[str, str]]:
    options = ("grep", "-I", "-z", "--no-textconv", "--no-color", "--full-name", *(() if lines else ("-o",)))
    where = (commit, "--", *(f":(exclude){name}" for name in skip))
    try:
        output = run(root, *options, "-P", "-e", rf"\b(?:{pattern.replace('(', '(?:')})\b", *where, ok=(0, 1))
    except GitFailure as error:
        if "PCRE" not in str(error):
            raise
        output = run(root, *options, "-E", "-w", "-e", pattern, *where, ok=(0, 1))  # slower, but every git has it
    rows = dict.fromkeys(output.split(b"\n")[:-1])
    if all(b"\0" in row for row in rows):
        output = b"\n".join([*rows, b""])  # a common word repeats thousands of times
    text = output.decode(errors="surrogateescape")
    at, prefix = 0, len(commit) + 1
    while (end_of_path := text.find("\0", at)) >= 0:
        end = text.find("\n", end_of_path)
        yield text[at + prefix : end_of_path], text[end_of_path + 1 : end]
        at = end + 1 if end >= 0 else len(text)


def is_blob(data: bytes | None, blob: str) -> bool:
    """Whether these bytes are that object, without asking git."""
    algorithm = "sha1" if len(blob) == 40 else "sha256"
    return data is not None and hashlib.new(algorithm, b"blob %d\0%s" % (len(data), data)).hexdigest() == blob
