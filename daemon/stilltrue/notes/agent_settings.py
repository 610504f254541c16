"""What the agents' own settings say about their memory. A file that cannot be read sets nothing."""

import os
from functools import lru_cache
from typing import Any

from stilltrue import config, homes
from stilltrue.errors import Unreadable
from stilltrue.git import layout, links
from stilltrue.model import Problem
from stilltrue.system import known_encodings, pathnames


def read(path: str) -> dict[str, Any]:
    return _loaded(path)[0]


def problems(root: str) -> list[Problem]:
    """Names the settings files that cannot be read: a workspace's own, or without one the user's."""
    files = (*claude_files(root), *codex_files(root), *_gemini_files(root))
    faults = ((path, _loaded(path)[1]) for path in files if not root or path.startswith(f"{root}/."))
    return [
        Problem(
            path.removeprefix(f"{root}/") if root else path, f"{fault}, so the agent's settings in it count as unset"
        )
        for path, fault in faults
        if fault
    ]


def _loaded(path: str) -> tuple[dict[str, Any], str]:
    """Returns the settings, or else why they cannot be read."""
    try:
        about = os.stat(path)
    except OSError:
        return {}, ""
    return _read(path, about.st_mtime_ns, about.st_size)


@lru_cache(maxsize=32)
def _read(path: str, *_version: int) -> tuple[dict[str, Any], str]:
    if path.endswith(".toml"):
        document, faults = config.read_toml(path)
        return document, "".join(fault.message for fault in faults)
    from stilltrue.text import jsonc

    try:
        document = jsonc.loads(known_encodings.read(path))
    except Unreadable as error:
        return {}, str(error)
    except (ValueError, RecursionError) as error:
        return {}, f"it is not valid JSON ({error})"
    return (document, "") if isinstance(document, dict) else ({}, "it is not a JSON object")


def value(path: str, *keys: str) -> Any:
    found: Any = read(path)
    for key in keys:
        found = found.get(key) if isinstance(found, dict) else None
    return found


def latest(paths: list[str], *keys: str) -> Any:
    """Returns the value from the last of these files that has one."""
    return next((found for path in reversed(paths) if (found := value(path, *keys)) is not None), None)


def claude_files(root: str) -> list[str]:
    own = [f"{root}/.claude/{name}" for name in ("settings.json", "settings.local.json")] if root else []
    return [homes.claude("settings.json"), *own]


def codex_files(root: str) -> list[str]:
    return [homes.codex("config.toml"), *([f"{root}/.codex/config.toml"] if root else [])]


def gemini_names(root: str) -> list[str]:
    """Returns the names of the files that Gemini CLI loads in place of GEMINI.md, if any are set."""
    return _names(latest(_gemini_files(root), "context", "fileName"))


def _gemini_files(root: str) -> list[str]:
    return [homes.gemini("settings.json"), *([f"{root}/.gemini/settings.json"] if root else [])]


def codex_fallbacks(root: str) -> list[str]:
    """Returns the names of the files that Codex loads in a folder that has no AGENTS.md."""
    return _names(latest(codex_files(root), "project_doc_fallback_filenames"))


def shared_auto_memory() -> str | None:
    """Returns the one folder of auto-memory that the user has set for all projects."""
    return _folder(value(homes.claude("settings.json"), "autoMemoryDirectory"))


def own_auto_memory(root: str) -> str | None:
    """Returns the folder of auto-memory that the user has set for this workspace. A tracked file cannot set one."""
    name = ".claude/settings.local.json"
    if not (folder := _folder(value(f"{root}/{name}", "autoMemoryDirectory"))):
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


def _names(setting: Any) -> list[str]:
    """Keeps plain names, so that a repository's settings cannot lead a read elsewhere."""
    names = (name.strip() for name in (setting if isinstance(setting, list) else [setting]) if isinstance(name, str))
    return [name for name in names if name.strip(".") and "/" not in name and name.isprintable()]
