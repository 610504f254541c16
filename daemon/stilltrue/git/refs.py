"""A repository's branches, tags, remotes, reflogs and commit objects, as GitPython reads them.

GitPython starts no git of its own here, which would inherit the environment and stay open. It gets its objects from an
`ObjectReader`. It takes 0.1 s to load, so import this module late.
"""

import contextlib
import glob
import io
import os
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import git
from gitdb.base import OInfo, OStream  # type: ignore[import-untyped]

from stilltrue.errors import Unreadable
from stilltrue.git.layout import Layout
from stilltrue.git.objects import ObjectReader
from stilltrue.model import Commit

_DAMAGE = (ValueError, OSError, IndexError, TypeError, AssertionError, git.GitError)


class _NoGit(git.Git):
    def execute(self, *_: Any, **__: Any) -> Any:
        raise Unreadable("GitPython may not start git")


class _Repo(git.Repo):
    GitCommandWrapperType = _NoGit


class _Objects:
    """As much of an object database as GitPython needs to read commits and tags."""

    def __init__(self, reader: ObjectReader) -> None:
        self._reader = reader

    def info(self, name: bytes) -> Any:
        return OInfo(*self.stream(name)[:3])

    def stream(self, name: bytes) -> Any:
        info, data = self._reader.read(name.hex())
        if info is None:
            raise ValueError(f"object {name.hex()} is missing")
        return OStream(name, info.type.encode(), info.size, io.BytesIO(data))


@contextlib.contextmanager
def opened(repository: Layout) -> Iterator["Refs"]:
    with contextlib.closing(ObjectReader(repository.root)) as reader:
        yield Refs(repository, reader)


@contextlib.contextmanager
def _reading(what: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise Unreadable(f"{what} cannot be read ({str(error).partition(chr(10))[0][:80]})") from None


class Refs:
    """Every method raises Unreadable, with the cause, if GitPython cannot read what it needs."""

    def __init__(self, repository: Layout, reader: ObjectReader) -> None:
        self._layout, self._reader = repository, reader

    def branch(self, name: str) -> list[str]:
        """Returns the commits at which this clone and its remotes have a branch."""
        places = (
            path for path in self._paths if re.fullmatch(rf"refs/(?:heads|remotes(?:/[^/]+)?)/{re.escape(name)}", path)
        )
        with _reading(f"the branch {name}"):
            return [git.Reference.dereference_recursive(self._repo, path) for path in places]

    def tags(self) -> list[str]:
        return [path.removeprefix("refs/tags/") for path in self._paths if path.startswith("refs/tags/")]

    def tagged(self, name: str) -> Commit:
        with _reading(f"the tag {name}"):
            return self.commit(git.TagReference(self._repo, f"refs/tags/{name}").commit.hexsha)

    def commit(self, commit: str) -> Commit:
        with _reading(f"the commit {commit[:7]}"):
            found = self._object(commit)
            return Commit(commit, found.committed_date, str(found.summary)[:200])

    def parents(self, commit: str) -> list[str]:
        with _reading(f"the commit {commit[:7]}"):
            return [parent.hexsha for parent in self._object(commit).parents]

    def projects(self) -> set[str]:
        """Returns the path of each remote's address, such as `shop/app`."""
        with _reading("its remotes"):
            addresses = [str(remote.config_reader.get_value("url", "")) for remote in self._repo.remotes]
        return {re.sub(r"^(?:\w+://[^/]*/|[^/:]*:)|(?:\.git)?/*$", "", address).lower() for address in addresses}

    @cached_property
    def checked_out(self) -> set[str]:
        """The names that any worktree's reflog has switched to or from, which outlives a deleted branch's own."""
        folder = self._layout.common_dir
        logs = (f"{folder}/logs/HEAD", *glob.glob(f"{glob.escape(folder)}/worktrees/*/logs/HEAD"))
        moves = (
            re.match(r"checkout: moving from (\S+) to (\S+)", one) for path in logs for one in self._messages(path)
        )
        return {name for move in moves if move for name in move.groups()}

    def was_committed_on(self, branch: str) -> bool:
        """Returns True if the branch's reflog has a commit, which distinguishes a merged branch from a new one."""
        messages = self._messages(f"{self._layout.common_dir}/logs/refs/heads/{branch}")
        return any(message.startswith(("commit", "cherry-pick")) for message in messages)

    def _messages(self, path: str) -> list[str]:
        with _reading("its reflog"):
            return [entry.message or "" for entry in git.RefLog.from_file(path)] if os.path.isfile(path) else []

    def _object(self, commit: str) -> git.Commit:
        return git.Commit(self._repo, bytes.fromhex(commit))

    @cached_property
    def _paths(self) -> list[str]:
        if os.path.isdir(f"{self._layout.common_dir}/reftable"):
            raise Unreadable("GitPython cannot read branches and tags that are kept in a reftable")
        if len(self._layout.head() or "") > 40:
            raise Unreadable("GitPython cannot read a repository whose objects are named by SHA-256")
        with _reading("its branches"):
            return [str(ref.path) for ref in git.Reference.iter_items(self._repo, "refs")]

    @cached_property
    def _repo(self) -> git.Repo:
        with _reading("the repository"):
            repo = _Repo(self._layout.root, expand_vars=False)
        repo.odb = _Objects(self._reader)  # type: ignore[assignment]
        return repo
