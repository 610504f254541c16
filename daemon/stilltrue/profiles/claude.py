"""Claude Code. `claude_index.py` has the index of its auto-memory."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from stilltrue import front_matter, homes
from stilltrue.git import layout, links
from stilltrue.git.layout import Layout
from stilltrue.profiles import claude_index
from stilltrue.profiles.common import agent_settings, imports
from stilltrue.profiles.common.entry import Entry, Loss, blanked, is_pointer
from stilltrue.profiles.common.profile import Dialect, Hooks, Loading, Location, Place, Profile, Servers, file_at
from stilltrue.profiles.common.tree import Tree
from stilltrue.system import pathnames, spelling
from stilltrue.text import globs
from stilltrue.text.patterns import lazy

_SHARED, _LOCAL = ("CLAUDE.md", ".claude/CLAUDE.md"), "CLAUDE.local.md"
_LINKING = ("AGENTS.md", "CLAUDE.md")  # a file above that links to a deeper one lets the agent find it
_EITHER, _BOTH, _NONE = "claude-md-or-agents-md", "claude-md-and-agents-md", "managed-only"
_PLUGINS = ("cc-plugin-agents-md@builtin", "agents-md@builtin")
_IMPORT = lazy(r"(?<![^\s\[*_])@((?:[^\s\\#*\]]|\\ )*[^\s\\#*\].,:;!?)_])")
_IMPORTS = imports.Rules("claude", "Claude Code", _IMPORT, 4, has_home=True, outside="asked")
_NOTES = Location("*.md", "claude", "notes")


class Settings(NamedTuple):
    mode: str
    excludes: tuple[str, ...]
    memory: str  # the folder of auto-memory, unless that is switched off
    main: str  # the main checkout


def key_of(path: str) -> str:
    """Returns the name under which it keeps what it knows of a folder, before it cuts a long one."""
    # The key is made by JavaScript, in which a character outside the basic plane counts as two.
    return re.sub(r"[^A-Za-z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", path)


def memory_folders(root: str) -> list[str]:
    """Returns where Claude Code keeps the auto-memory that belongs to this very path."""
    key, projects = key_of(root), homes.claude("projects")
    if len(key) > 200 and os.path.isdir(projects):
        # The hash after the cut differs between its runtimes, so it is matched, not computed.
        return [f"{projects}/{name}/memory" for name in os.listdir(projects) if name.startswith(key[:200] + "-")]
    return [f"{projects}/{key[:200]}/memory"]


def shared_auto_memory() -> str | None:
    """Returns the one folder of auto-memory that the user has set for all projects."""
    return _folder(agent_settings.value(homes.claude("settings.json"), "autoMemoryDirectory"))


def own_auto_memory(root: str) -> str | None:
    """Returns the folder of auto-memory that the user has set for this workspace. A tracked file cannot set one."""
    name = ".claude/settings.local.json"
    if not (folder := _folder(agent_settings.value(f"{root}/{name}", "autoMemoryDirectory"))):
        return None
    from stilltrue.git import content

    tracked = content.index(root) if layout.is_root(root) else {}
    return None if name in tracked or ".claude" in tracked or links.escapes(root, name, lambda: tracked) else folder


def _folder(setting: Any) -> str | None:
    is_valid = isinstance(setting, str) and setting.startswith(("/", "~/")) and "\0" not in setting
    return (
        pathnames.expand(setting)
        if is_valid and not pathnames.inside(pathnames.home(), pathnames.expand(setting))
        else None
    )


def _outside(root: str, repository: Layout | None) -> list[Place]:
    main = repository.main_root if repository else root
    if chosen := own_auto_memory(main):
        return [(chosen, _NOTES)]
    # Some versions keep a worktree's auto-memory under the worktree's own path. A Mac's disk may give a path in either
    # Unicode form.
    paths = dict.fromkeys((spelling.composed(main), spelling.composed(root), main, root))
    return [(folder, _NOTES) for path in paths for folder in memory_folders(path)]


def _user_level() -> Iterator[Place]:
    yield file_at(homes.claude("CLAUDE.md"), "claude", imports=True)
    yield homes.claude("rules"), Location("**/*.md", "claude", imports=True)
    if folder := shared_auto_memory():
        yield folder, _NOTES


def _settings_files(root: str) -> list[str]:
    own = [f"{root}/.claude/{name}" for name in ("settings.json", "settings.local.json")] if root else []
    return [homes.claude("settings.json"), *own]


def _settings(root: str, main: str) -> Settings:
    files = _settings_files(root)
    modes = (agent_settings.value(files[0], "pluginConfigs", id, "options", "instructionFiles") for id in _PLUGINS)
    lists = (agent_settings.value(path, "claudeMdExcludes") for path in files)
    own = [own_auto_memory(main), *memory_folders(main)] if root else [None]
    folder = next(filter(None, (own[0], shared_auto_memory(), *own[1:])), "")
    return Settings(
        next((mode for mode in modes if isinstance(mode, str)), _EITHER),
        tuple(str(pattern) for found in lists if isinstance(found, list) for pattern in found),
        "" if agent_settings.latest(files, "autoMemoryEnabled") is False else folder,
        main,
    )


def _at_start(tree: Tree, settings: Settings, folder: str) -> Iterator[Entry]:
    loaded: set[str] = set()

    def load(path: str, within: str) -> Iterator[Entry]:
        if not tree.has(path) or (real := os.path.realpath(path)) in loaded:
            return
        if _is_excluded(settings, path) or settings.mode == _NONE:
            yield Entry(path, "hidden", "your settings exclude it")
        elif "/rules/" in path and (scoped := rule(tree, path)).state == "later":
            yield scoped
        else:
            loaded.add(real)
            yield Entry(path)
            yield from imports.with_imports(tree, _IMPORTS, path, within, loaded)

    for path in (homes.claude("CLAUDE.md"), *tree.below(homes.claude("rules"), ".md")):
        yield from load(path, "/")
    # A worktree within the main checkout has its own copy of that checkout's files.
    folders = [one for one in _down_to(folder) if one == tree.root or one != settings.main]
    for one in folders:
        rules = tree.below(f"{one}/.claude/rules", ".md")
        for path in (*(f"{one}/{name}" for name in _SHARED), *rules, f"{one}/{_LOCAL}"):
            yield from load(path, folder)
    named = (f"{one}/{name}" for one in folders for name in (*_SHARED, _LOCAL))
    filled = (path for path in named if path != homes.claude("CLAUDE.md") and tree.text(path).strip())
    hiding = [path for path in filled if not _is_excluded(settings, path)]
    for path in (f"{one}/{name}" for one in folders for name in ("AGENTS.md", ".claude/AGENTS.md")):
        if settings.mode == _BOTH or (settings.mode == _EITHER and not hiding):
            yield from load(path, folder)
        elif tree.has(path) and os.path.realpath(path) not in loaded:
            is_open = settings.mode == _EITHER and path == f"{folder}/AGENTS.md" and not _is_excluded(settings, path)
            reason = f"{tree.name(hiding[-1])} hides it" if settings.mode == _EITHER else "your settings exclude it"
            yield Entry(path, "hidden", reason, loss=_hidden(tree, path, hiding) if is_open else None)


def _hidden(tree: Tree, path: str, hiding: Sequence[str]) -> Loss | None:
    """Reports an AGENTS.md that CLAUDE.md hides. Returns None if the two are meant for different agents."""
    folder = os.path.dirname(path)
    shared = [one for one in hiding if pathnames.inside(one, tree.root) and not one.endswith(_LOCAL)]
    beside = [one for one in hiding if one in (f"{folder}/{name}" for name in (*_SHARED, _LOCAL))]
    if own := [one for one in shared if one in beside]:
        texts = list(map(tree.text, own))
        is_meant = all(is_pointer(text, "AGENTS.md") or not blanked(text).strip() for text in texts)
        if not is_meant or any(re.search(r"(?<![`\w])@(?:\.+/)?AGENTS\.md", text) for text in texts):
            return None  # an import that fails is a loss of its own
    elif shared:  # in a folder above, which says whether AGENTS.md files are meant for Claude Code too
        top = f"{tree.root}/AGENTS.md"
        is_shared = any(
            "@AGENTS.md" in tree.text(one) or os.path.realpath(one) == os.path.realpath(top) for one in shared
        )
        above = (one for one in _down_to(os.path.dirname(folder)) if pathnames.inside(one, tree.root))
        is_linked = any(path[len(one) + 1 :] in tree.text(f"{one}/{name}") for one in above for name in _LINKING)
        if not is_shared or is_linked:
            return None
    importer = beside[0] if beside else f"{folder}/CLAUDE.md"
    hider = tree.name((beside or hiding)[0])
    cause = f"{hider} hides them from Claude Code"
    message = f"{hider} hides {tree.name(path)} from Claude Code; import it in {tree.name(importer)}"
    return Loss(
        path, 1, "claude hidden", message, [*hiding, importer], offer=imports.addition(importer, path), cause=cause
    )


def _down_to(folder: str) -> list[str]:
    parts = folder.rstrip("/").split("/")
    return ["/".join(parts[:depth]) for depth in range(2, len(parts) + 1)]


def _is_excluded(settings: Settings, path: str) -> bool:
    spellings = (path, os.path.realpath(path)) if settings.excludes else ()
    return any(globs.matcher(pattern)(one[1:]) for pattern in settings.excludes for one in spellings)


def rule(tree: Tree, path: str) -> Entry:
    """Returns the entry for a file in `.claude/rules`. Only `paths` limits it."""
    about = front_matter.of_yaml(tree.text(path))
    patterns = [pattern for pattern in about.patterns if pattern != "**"] if "paths" in about.values else []
    return Entry(path, "later", f"when it reads {', '.join(patterns)}") if patterns else Entry(path)


PROFILE = Profile(
    "claude",
    _IMPORTS.title,
    homes.claude,
    (
        Location(".claude/CLAUDE.md", "claude", imports=True),
        Location(".claude/rules/**/*.md", "claude", imports=True),
        Location(".claude/agent-memory/**/*.md", "claude", "notes"),
        Location(".claude/agent-memory-local/**/*.md", "claude", "notes"),
        Location(".claude/skills/**/*.md", "claude", "procedure"),
        Location(".claude/commands/**/*.md", "claude", "procedure"),
        Location(".claude/agents/**/*.md", "claude", "procedure"),
        Location("CLAUDE.md", "claude", imports=True),
        Location("CLAUDE.local.md", "claude", imports=True),
    ),
    _outside,
    _user_level,
    settings_files=_settings_files,
    rule_file=lambda: homes.claude("CLAUDE.md"),
    loading=Loading(
        _at_start,
        _settings,
        lambda tree, settings: claude_index.entries(tree, settings.memory) if settings.memory else (),
        nested=("CLAUDE.md", _LOCAL),
        skills=(".claude/skills",),
    ),
    dialect=Dialect(cap=(2 * 9_800, "utf-16-le")),
    hooks=Hooks(
        lambda: homes.claude("settings.json"),
        {
            "SessionStart": "",
            "UserPromptSubmit": "",
            "PreToolUse": "Bash",
            "PostToolUse": "Bash",
            "PostToolUseFailure": "Bash",
            "SessionEnd": "",
            "Stop": "",
        },
        options={"Stop": " --only vscode"},  # VS Code runs these hooks too, and has no SessionEnd
    ),
    servers=Servers(homes.claude_registry),
)
