"""A repository's own git settings, and what the installed git can do with them."""

import os
import re

from stilltrue.git.process import run


def version() -> tuple[int, ...]:
    return tuple(map(int, re.findall(rb"\d+", run("/", "version"))[:2]))


def put(root: str, key: str, value: str) -> None:
    run(root, "config", "--local", "--replace-all", key, value)


def remove_section(root: str, name: str) -> None:
    run(root, "config", "--local", "--remove-section", name)


def matching(root: str, pattern: str) -> dict[str, str]:
    rows = os.fsdecode(run(root, "config", "--local", "-z", "--get-regexp", pattern, ok=(0, 1))).split("\0")
    return {row.partition("\n")[0]: row.partition("\n")[2] for row in rows if row}
