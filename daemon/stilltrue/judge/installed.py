"""Distinguishes a skill or plug-in that was written for any project from a note about this one."""

import json
import posixpath
import re

from stilltrue.index.path_index import parents
from stilltrue.index.view import RepositoryView, shared
from stilltrue.text.patterns import lazy

_SKILL = lazy(r"(?P<project>(?:.*/)?)\.[\w-]+/skills/(?P<name>[^/]+)(?=/)")
_LICENCES = ("LICENSE", "LICENSE.txt", "LICENSE.md")


@shared
def folder_of(view: RepositoryView, file: str) -> str:
    """Returns the folder of the installed skill or the plug-in that a memory file is in, or nothing."""
    if posixpath.isabs(file):
        return ""
    if skill := _SKILL.match(file):
        has_licence = any(view.files.is_known(f"{skill[0]}/{name}") for name in _LICENCES)
        if has_licence or skill["name"] in _locked(view, f"{skill['project']}skills-lock.json"):
            return skill[0]
    plugins = (one for one in parents(file) if view.files.is_known(f"{one}/.claude-plugin/plugin.json"))
    return next((one for one in plugins if re.match("(?:skills|commands|agents)/", file[len(one) + 1 :])), "")


@shared
def _locked(view: RepositoryView, path: str) -> set[str]:
    """Returns the skills that a lock file lists, apart from those that come from a folder of this repository."""
    try:
        skills = json.loads(view.files.text(path) or "{}").get("skills", {})
        return {name for name, entry in skills.items() if entry.get("sourceType") != "local"}
    except (ValueError, RecursionError, AttributeError):  # then its skills are judged like any other
        return set()
