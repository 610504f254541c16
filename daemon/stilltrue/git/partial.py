"""Partial clones, which lack the content or the folders of earlier commits. Nothing is ever fetched."""

import contextlib
import os
from collections.abc import Iterator, Sequence

from stilltrue.git import layout
from stilltrue.git.process import run

REMEDY = "clone without `--filter`, or run `git config --unset remote.origin.partialclonefilter; git fetch --refetch`"


def is_partial(root: str) -> bool:
    repository = layout.of(root) if root else None
    return bool(repository and repository.promised())


@contextlib.contextmanager
def without_remote(root: str) -> Iterator[Sequence[str]]:
    """Yields the options with which git reads objects by their ids, and calls an absent one missing.

    In a partial clone git would try to fetch it, and end when it may not. So it is shown the objects alone.
    """
    repository = layout.of(root) if root else None
    if not repository or not repository.promised():
        yield ()
        return
    import tempfile  # late: few repositories need it

    with tempfile.TemporaryDirectory(prefix="stilltrue-") as folder:
        kind = "sha256" if len(repository.head() or "") == 64 else "sha1"
        settings = f"[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\nobjectformat = {kind}\n"
        for name, text in (("HEAD", "ref: refs/heads/none\n"), ("config", settings)):
            with open(f"{folder}/{name}", "w") as stream:
                stream.write(text)
        os.mkdir(f"{folder}/refs")
        os.symlink(f"{repository.common_dir}/objects", f"{folder}/objects")
        yield (f"--git-dir={folder}",)


def present(root: str, ids: Sequence[str]) -> set[str]:
    with without_remote(root) as options:
        asked = "".join(f"{id}\n" for id in ids).encode()
        rows = run(root, *options, "cat-file", "--batch-check=%(objectname)", "--buffer", stdin=asked)
    return {row for row in rows.decode().splitlines() if " " not in row}


def comparable(root: str, revisions: Sequence[str], *options: str) -> list[str]:
    """Returns those of the commits that `git log` lists whose own folders and whose parents' are there."""
    asked = "".join(f"{revision}\n" for revision in revisions).encode()
    rows = [
        row.split()
        for row in run(root, "rev-list", "--parents", *options, "--stdin", stdin=asked).decode().splitlines()
    ]
    whole = with_folders(root, list({commit for row in rows for commit in row}))
    return [row[0] for row in rows if whole.issuperset(row)]


def with_folders(root: str, commits: Sequence[str]) -> set[str]:
    asked = "".join(f"{commit}\n" for commit in commits).encode()
    listing = run(root, "log", "--no-walk", "--format=%H %T", "--stdin", stdin=asked).decode() if commits else ""
    trees = dict(map(str.split, listing.splitlines()))
    there = present(root, list(trees.values()))
    return {commit for commit, tree in trees.items() if tree in there}


def lacks(root: str, head: str) -> str:
    """Returns `folders` or `content` if the history of this commit is without some, or else nothing."""
    if not is_partial(root):
        return ""
    commits = run(root, "rev-list", head, "--").decode().split()
    if len(with_folders(root, commits)) < len(commits):
        return "folders"
    with without_remote(root) as options:
        rows = run(
            root,
            *options,
            "rev-list",
            "--objects",
            "--no-object-names",
            "--missing=print",
            "--no-walk",
            *_spread(commits),
        )
    return "content" if b"?" in rows else ""


def _spread(commits: Sequence[str]) -> Sequence[str]:
    """Returns a few commits spread over history.

    A filter omits old content throughout, so they are a sufficient sample.
    """
    return [*commits[:: len(commits) // 20 + 1], commits[-1]]
