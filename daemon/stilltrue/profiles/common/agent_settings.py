"""What the agents' own settings say about their memory. A file that cannot be read sets nothing."""

import os
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from stilltrue import config
from stilltrue.errors import Unreadable
from stilltrue.model import Problem
from stilltrue.system import known_encodings
from stilltrue.text import json_rows


def read(path: str) -> dict[str, Any]:
    return _loaded(path)[0]


def problems(root: str, files: Iterable[str]) -> list[Problem]:
    """Names those of the settings files that cannot be read."""
    faults = ((path, _loaded(path)[1]) for path in files)
    return [
        Problem(path.removeprefix(f"{root}/") if root else path, f"{fault}, so the agent's settings in it are ignored")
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
    from stilltrue.text import jsonc, structured

    try:
        text = known_encodings.read(path)
        takes_last_comma = "opencode" in os.path.basename(path) and text.strip()
        document = structured.loose_json(text) if takes_last_comma else jsonc.loads(text)
    except Unreadable as error:
        return {}, str(error)
    except (ValueError, RecursionError) as error:
        return {}, f"it is not valid JSON ({error})"
    return (document, "") if isinstance(document, dict) else ({}, "it is not a JSON object")


def value(path: str, *keys: str) -> Any:
    return json_rows.inner(read(path), *keys[:-1]).get(keys[-1])


def latest(paths: list[str], *keys: str) -> Any:
    """Returns the value from the last of these files that has one."""
    return next((found for path in reversed(paths) if (found := value(path, *keys)) is not None), None)


def names(setting: Any) -> list[str]:
    """Keeps plain names, so that a repository's settings cannot lead a read elsewhere."""
    found = (name.strip() for name in (setting if isinstance(setting, list) else [setting]) if isinstance(name, str))
    return [name for name in found if name.strip(".") and "/" not in name and name.isprintable()]
