"""Edits TOML so that it holds a given value, and keeps its comments and layout."""

import contextlib
from typing import Any

from stilltrue.errors import Failure
from stilltrue.text import structured


def updated(path: str, text: str, wanted: dict[str, Any]) -> str:
    """Raises Failure if no edit gives just that value."""
    import tomlkit

    # After a dotted key, a new table would take in the keys that follow it. An inline one does not.
    for is_inline in (False, True):
        with contextlib.suppress(ValueError, tomlkit.exceptions.TOMLKitError):
            _assign(document := tomlkit.parse(text), structured.toml(text), wanted, is_inline)
            if structured.toml(new := tomlkit.dumps(document)) == wanted:
                return new
    raise Failure(f"{path} was not changed, because the edit would have changed other settings in it")


def _assign(table: Any, old: dict[str, Any], new: dict[str, Any], is_inline: bool) -> None:
    import tomlkit

    for key in old.keys() - new.keys():
        del table[key]
    for key, value in ((key, value) for key, value in new.items() if old.get(key) != value):
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            _assign(table[key], old[key], value, is_inline)
        elif isinstance(value, list) and isinstance(old.get(key), list):
            for item in (item for item in old[key] if item not in value):
                table[key].remove(item)
            table[key].extend(item for item in value if item not in old[key])
        elif isinstance(value, dict) and is_inline:
            (inline := tomlkit.inline_table()).update(value)
            table[key] = inline
        else:
            table[key] = value
