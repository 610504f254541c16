"""The commit that the index would make. It is built in a scratch repository, so the real one is only read."""

import contextlib
import glob
import os
import shutil
import tempfile
from collections.abc import Iterator
from typing import NamedTuple

from stilltrue.errors import Failure, GitFailure
from stilltrue.git import layout, process
from stilltrue.system import program_files

_SETTINGS = "[user]\nname = next\nemail = next@invalid\n[core]\nhooksPath = /dev/null\nsplitIndex = false\n"


class NextCommit(NamedTuple):
    id: str
    parents: list[str]


def index_file(repository: layout.Layout) -> str:
    """Returns the index that is to be committed.

    Under `git commit -a` or with paths, git names another in its hooks.
    """
    named = os.environ.get("GIT_INDEX_FILE")
    if named and layout.find_root(os.path.realpath(".")) == repository.root:
        return os.path.join(repository.root, named)
    return os.path.join(repository.git_dir, "index")


@contextlib.contextmanager
def made(repository: layout.Layout) -> Iterator[NextCommit | None]:
    """Yields the commit, which git can read meanwhile, or None if nothing is staged."""
    root, head, index = repository.root, repository.head(), index_file(repository)
    if not os.path.exists(index):
        yield None
        return
    parents = [*filter(None, [head]), *program_files.read(f"{repository.git_dir}/MERGE_HEAD").split()]
    with tempfile.TemporaryDirectory(prefix="stilltrue-") as scratch:
        _borrow(repository, index, scratch)
        try:
            tree = _answer(scratch, "write-tree", "--missing-ok")
        except GitFailure as error:
            raise Failure(f"the index of {root} cannot be committed; resolve any conflicts first ({error})") from None
        if len(parents) == 1 and tree == _answer(root, "rev-parse", f"{head}^{{tree}}"):
            yield None
            return
        commit = _answer(
            scratch, "commit-tree", "--no-gpg-sign", "-m", "staged", *(f"-p{one}" for one in parents), tree
        )
        with process.lending(root, f"{scratch}/.git/objects"):
            yield NextCommit(commit, parents)


def _borrow(repository: layout.Layout, index: str, scratch: str) -> None:
    hashing = _answer(repository.root, "rev-parse", "--show-object-format")
    process.run(scratch, "init", "--quiet", "--template=", f"--object-format={hashing}")
    with open(f"{scratch}/.git/config", "a", encoding="ascii") as settings:
        settings.write(_SETTINGS)
    with open(f"{scratch}/.git/objects/info/alternates", "wb") as alternates:
        alternates.write(os.fsencode(f"{repository.common_dir}/objects\n"))
    shutil.copyfile(index, f"{scratch}/.git/index")
    for name in glob.glob("sharedindex.*", root_dir=repository.git_dir):
        shutil.copyfile(f"{repository.git_dir}/{name}", f"{scratch}/.git/{name}")


def _answer(root: str, *arguments: str) -> str:
    return process.run(root, *arguments).decode().strip()
