"""Distinguishes the user's own symbolic links, which are followed, from links that a repository tracks."""

import os
from collections.abc import Callable, Container

from stilltrue.system import pathnames

_MAX_HOPS = 40


def escapes(root: str, name: str, tracked: Callable[[], Container[str]]) -> bool:
    """Returns True if a tracked link leads this path out of the work tree.

    `tracked` is asked only if the path does leave.
    """
    if is_within(root, os.path.realpath(os.path.join(root, name))):
        return False
    here, todo = root, name.split("/")[::-1]
    for _ in range(_MAX_HOPS):
        while todo and not os.path.islink(step := os.path.normpath(os.path.join(here, todo[-1]))):
            here = step
            todo.pop()
        if not todo:
            return False
        if pathnames.inside(step, root) and step[len(root) + 1 :] in tracked():
            return True
        target = os.readlink(step)
        here = "/" if os.path.isabs(target) else here
        todo[-1:] = target.split("/")[::-1]
    return True


def is_within(root: str, real: str) -> bool:
    return pathnames.inside(real, root) and ".git" not in real[len(root) :].lower().split("/")
