"""Reads the content of a commit or of the index."""

import hashlib
import os
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from stilltrue import homes
from stilltrue.errors import GitFailure
from stilltrue.git import partial
from stilltrue.git.process import run
from stilltrue.system import pathnames


class TreeEntry(NamedTuple):
    mode: str
    blob: str


def tree(root: str, commit: str) -> dict[str, TreeEntry]:
    rows = run(root, "ls-tree", "-r", "-z", "--full-tree", commit).decode(errors="surrogateescape").split("\0")
    pairs = (row.split("\t", 1) for row in rows if row)
    return {path: TreeEntry(about[:6], about[about.rindex(" ") + 1 :]) for about, path in pairs}


def blobs(root: str, names: Iterable[str], limit: int = 8 * 1024 * 1024) -> dict[str, bytes]:
    """Returns the content of each object (an id, or `COMMIT:PATH`) that is there and within the limit."""
    names = [name for name in dict.fromkeys(names) if name.strip("0") and "\n" not in name]
    if not names:
        return {}
    wanted = at_hand(root, names, limit)
    output = _cat(root, "--batch", wanted)
    found, at = {}, 0
    for name in wanted:
        start = output.index(b"\n", at) + 1
        size = _blob_size(output[at : start - 1])
        if size >= 0:
            found[name] = output[start : start + size]
        at = start + size + 1
    return found


def at_hand(root: str, blobs: Sequence[str], limit: int) -> list[str]:
    """Returns those of the blobs that are there and within the limit."""
    rows = _cat(root, "--batch-check", blobs).split(b"\n") if blobs else []
    return [blob for blob, row in zip(blobs, rows, strict=False) if _blob_size(row) in range(limit + 1)]


def ignored(root: str, paths: Collection[str]) -> set[str]:
    """Returns the paths that git ignores. A path that git cannot test, such as one behind a link, is not among them."""
    if not paths:
        return set()
    asked = os.fsencode("".join(f"./{path}\0" for path in paths))
    try:
        output = run(root, "check-ignore", "--no-index", "-z", "--stdin", stdin=asked, ok=(0, 1))
    except GitFailure as error:
        if not (refused := {path for path in paths if f"'./{path}'" in str(error)}):
            raise
        return ignored(root, set(paths) - refused)
    return {path.removeprefix("./") for path in os.fsdecode(output).split("\0") if path}


def index(root: str) -> dict[str, str]:
    """Returns each path in the index with its tag, which is `S` outside a sparse checkout."""
    return {row[2:]: row[0] for row in os.fsdecode(run(root, "ls-files", "-t", "-z")).split("\0") if row}


def staged(root: str) -> dict[str, TreeEntry]:
    """Returns the files of the index, as `tree` does those of a commit."""
    pairs = (row.split("\t", 1) for row in os.fsdecode(run(root, "ls-files", "--stage", "-z")).split("\0") if row)
    return {path: TreeEntry(*about.split()[:2]) for about, path in pairs}


def global_ignore_sources(root: str) -> set[str]:
    """Returns the user's own ignore file, and every settings file that could name another, whether or not it exists."""
    fields = os.fsdecode(run(root, "config", "--list", "--show-origin", "-z")).split("\0")
    paths = {pathnames.home(".gitconfig"), homes.config_home("git", "config"), homes.config_home("git", "ignore")}
    for origin, entry in zip(fields[::2], fields[1::2], strict=False):
        key, _, value = entry.partition("\n")
        paths.update([origin.removeprefix("file:")] if origin.startswith("file:") else [])
        paths.update([os.path.expanduser(value)] if key == "core.excludesfile" else [])
    return {os.path.join(root, path) for path in paths}


def setting(root: str, key: str) -> str | None:
    return os.fsdecode(run(root, "config", "--type=path", "--get", key, ok=(0, 1))).rstrip("\n") or None


def _cat(root: str, mode: str, names: Sequence[str]) -> bytes:
    with partial.without_remote(root) as options:
        return run(
            root, *options, "cat-file", mode, "--buffer", stdin=os.fsencode("".join(f"{name}\n" for name in names))
        )


def _blob_size(row: bytes) -> int:
    parts = row.split(b" ")
    return int(parts[2]) if len(parts) == 3 and parts[1] == b"blob" and parts[2].isdigit() else -1


def is_blob(data: bytes | None, blob: str) -> bool:
    """Returns True if these bytes are that object, without asking git."""
    algorithm = "sha1" if len(blob) == 40 else "sha256"
    return data is not None and hashlib.new(algorithm, b"blob %d\0%s" % (len(data), data)).hexdigest() == blob
