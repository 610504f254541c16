"""Repositories whose hooks something else owns. There the user adds one line, and we only say which and where."""

import os
from typing import NamedTuple

from stilltrue.git import content
from stilltrue.system import pathnames
from stilltrue.text import textfile

_SCRIPT = "stilltrue/hooks/stilltrue.sh"
_LINE = f'sh "${{XDG_DATA_HOME:-$HOME/.local/share}}/{_SCRIPT}" %s 2>/dev/null || true'
_REPORTING = ("post-commit", "post-merge")


class HookManager(NamedTuple):
    name: str
    advice: str
    files: tuple[str, ...]  # where the line may stand

    def runs_us(self) -> bool:
        return any(_SCRIPT in textfile.read_or_empty(path) for path in self.files)


def find(root: str, folder: str) -> HookManager | None:
    """Returns the tool that manages a repository's hooks, if any. `folder` is git's own folder of hooks."""
    chosen = content.setting(root, "core.hooksPath")
    managed = os.path.realpath(os.path.join(root, chosen) if chosen else folder)
    if managed != os.path.join(os.path.realpath(os.path.dirname(folder)), "hooks"):
        where = os.path.dirname(managed) if managed.endswith(".husky/_") else managed
        lines = "".join(f"\n  {pathnames.short(where)}/{name}:  {_LINE % name}" for name in _REPORTING)
        owner = "husky" if ".husky" in managed else "core.hooksPath" if chosen else "a link"
        advice = f"{owner} manages this repository's hooks. Add one line to each of these executable files:{lines}"
        return HookManager(owner, advice, (f"{where}/post-commit",))
    hooks = (f"{folder}/{name}" for name in (*_REPORTING, "post-checkout", "post-rewrite"))
    if any("lefthook" in textfile.read_or_empty(path) for path in hooks):
        jobs = (f"\n  {name}:\n    commands:\n      stilltrue:\n        run: {_LINE % name}" for name in _REPORTING)
        advice = f"lefthook rewrites its hooks. Add this to lefthook-local.yml:{''.join(jobs)}"
        return HookManager("lefthook", advice, (f"{root}/lefthook-local.yml", f"{root}/lefthook.yml"))
    return None
