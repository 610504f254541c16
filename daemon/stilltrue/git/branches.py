"""Where a checkout stands in its repository: on the default branch, or on one with commits of its own."""

import os
import re
from typing import NamedTuple

from stilltrue.git import layout
from stilltrue.git.layout import Layout

_USUAL = ("main", "master", "trunk", "develop")


class Standing(NamedTuple):
    is_trunk: bool  # this is the main checkout, on the default branch
    default: str = ""  # that branch's name
    tips: tuple[str, ...] = ()  # its commits, here and at the origin; left out on the trunk itself


def standing(repository: Layout) -> Standing:
    current, name = _read(repository, "HEAD").removeprefix("ref: refs/heads/"), default(repository)
    if current == name and not (repository.is_linked and layout.is_root(repository.repository)):
        return Standing(True, name)
    return Standing(False, name, tips(repository, name))


def default(repository: Layout) -> str:
    """A repository with no branch that looks like the default takes that of its main checkout."""
    main = repository._replace(git_dir=repository.common_dir)
    named = _read(repository, "refs/remotes/origin/HEAD").removeprefix("ref: refs/remotes/origin/")
    usual = (name for name in _USUAL if _read(repository, f"refs/heads/{name}"))
    return named or next(usual, "") or _read(main, "HEAD").removeprefix("ref: refs/heads/")


def tips(repository: Layout, name: str) -> tuple[str, ...]:
    """Returns a branch's commits, here and at the origin."""
    found = (_read(repository, f"refs/{place}/{name}") for place in ("heads", "remotes/origin"))
    return tuple(tip for tip in found if re.fullmatch("[0-9a-f]+", tip))


def beyond(root: str, head: str, *others: str) -> set[str]:
    """Returns the commits that lead to `head` and to none of the others, which may be options such as `--tags`."""
    from stilltrue.git import process

    return set(process.run(root, "rev-list", "--ignore-missing", head, "--not", *others, "--").decode().split())


def own_commits(repository: Layout, head: str) -> set[str] | None:
    """Returns the commits that belong to this checkout alone, or None if all of its history does.

    These are the commits of a linked worktree's own branch, or those made on a detached HEAD.
    """
    root, is_detached = repository.root, not _read(repository, "HEAD").startswith("ref: ")
    if is_detached and (repository.is_linked or not _is_a_tip(root, head)):
        return beyond(root, head, "--branches", "--remotes", "--tags")
    if not repository.is_linked or (found := standing(repository)).is_trunk:
        return None
    main = layout.of(repository.repository) if layout.is_root(repository.repository) else None
    return beyond(root, head, *found.tips, *filter(None, [main and main.head()]))


def _is_a_tip(root: str, commit: str) -> bool:
    from stilltrue.git import process

    return bool(process.run(root, "for-each-ref", "--count=1", f"--points-at={commit}", "refs/heads", "refs/remotes"))


def _read(repository: Layout, ref: str) -> str:
    """Works as `Layout.stored`, and asks git where the refs are not files."""
    if not os.path.isdir(f"{repository.common_dir}/reftable"):
        return repository.stored(ref)
    from stilltrue.git import process

    if ref == "HEAD" and not repository.is_linked:
        ref = "main-worktree/HEAD"
    target = os.fsdecode(process.run(repository.root, "symbolic-ref", "-q", ref, ok=(0, 1, 128))).strip()
    if target:
        return f"ref: {target}"
    return process.run(repository.root, "rev-parse", "-q", "--verify", ref, ok=(0, 1)).decode().strip()
