"""OpenCode. It has plugins in place of hooks: `hooks/opencode.js` sends Claude Code's shapes, and adds the server."""

import os
from collections.abc import Iterator

from stilltrue import homes
from stilltrue.profiles.common import agent_settings, imports
from stilltrue.profiles.common.entry import Entry
from stilltrue.profiles.common.profile import Dialect, Hooks, Loading, Location, Place, Profile, file_at
from stilltrue.profiles.common.tree import Tree
from stilltrue.system import pathnames

_NAMES = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")  # only the first name that it finds counts, in every folder
_CONFIGS = ("opencode.json", "opencode.jsonc")
_TEXTS = (".md", ".mdc", ".txt")
_IMPORTS = imports.Rules("opencode", "OpenCode", None)


def _home(*parts: str) -> str:
    return homes.config_home("opencode", *parts)


def _settings_files(root: str) -> list[str]:
    own = [f"{folder}/{name}" for folder in (root, f"{root}/.opencode") for name in _CONFIGS] if root else []
    return [*map(_home, ("config.json", *_CONFIGS)), *own]


def _instructions(root: str) -> list[str]:
    lists = (agent_settings.value(path, "instructions") for path in _settings_files(root))
    named = (one for found in lists if isinstance(found, list) for one in found if isinstance(one, str))
    return [one for one in named if one.isprintable() and "://" not in one]


def _named(root: str) -> list[str]:
    """Keeps the patterns that stay within the workspace, so that its settings cannot lead a read elsewhere."""
    patterns = (os.path.normpath(one) for one in _instructions(root))
    return [f"/{one}" for one in patterns if not one.startswith(("/", "~")) and ".." not in one]


def _personal() -> list[str]:
    """Returns the absolute paths in the user's own `instructions`. Their last part may have wildcards."""
    return [pathnames.expand(one) for one in _instructions("") if one.startswith(("/", "~/"))]


def _user_level() -> Iterator[Place]:
    return (file_at(path, "opencode") for path in (_home("AGENTS.md"), *_personal()) if path.endswith(_TEXTS))


def _rule_file() -> str:
    """Returns the file for user-level rules.

    Creating OpenCode's own would hide Claude Code's, which it falls back to.
    """
    return next(filter(os.path.isfile, (_home("AGENTS.md"), homes.claude("CLAUDE.md"))), _home("AGENTS.md"))


def _at_start(tree: Tree, settings: tuple[list[str], list[str]], folder: str) -> Iterator[Entry]:
    folders, (named, personal) = tree.down_to(folder), settings
    users = [[path] * tree.has(path) for path in (_home("AGENTS.md"), homes.claude("CLAUDE.md"))]
    projects = [[path for one in folders if tree.has(path := f"{one}/{name}")] for name in _NAMES]
    chosen = [path for groups in (users, projects) for path in next(filter(None, groups), ())]
    patterns = [*((one, pattern[1:]) for one in folders for pattern in named), *map(os.path.split, personal)]
    chosen += (path for base, pattern in patterns for path in tree.matching(base, pattern))
    loaded = set(map(os.path.realpath, chosen))
    for path in chosen:
        yield Entry(path)
        # Its manual says to write `@file` with a note to read it when needed, so that is no finding.
        followed = imports.with_imports(tree, _IMPORTS, path, tree.root or "/", loaded)
        yield from (entry._replace(loss=None) for entry in followed)
    for first, *others in filter(None, (list(filter(None, groups)) for groups in (users, projects))):
        yield from (Entry(path, "hidden", f"{tree.name(first[0])} takes its place") for one in others for path in one)


PROFILE = Profile(
    "opencode",
    _IMPORTS.title,
    _home,
    (Location(".opencode/{agent,agents,command,commands,skill,skills}/**/*.md", "opencode", "procedure"),),
    user_level=_user_level,
    named=_named,
    settings_files=_settings_files,
    rule_file=_rule_file,
    loading=Loading(
        _at_start,
        lambda root, _: (_named(root), _personal()),
        nested=("AGENTS.md",),
        skills=(".opencode/skills", ".opencode/skill", ".agents/skills", ".claude/skills"),
        skill_needs=("name", "description"),
    ),
    dialect=Dialect(warns_late=True),
    hooks=Hooks(lambda: _home("plugins", "stilltrue.js"), form="plugin"),
)
