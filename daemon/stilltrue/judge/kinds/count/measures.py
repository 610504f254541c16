"""The ways in which someone may count what a folder or a file holds."""

import json
import posixpath
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from stilltrue.index.file_roles import role_of
from stilltrue.index.files import decoded
from stilltrue.judge import swaps
from stilltrue.language import names
from stilltrue.language.words import stem
from stilltrue.text import structured

FILES = ("file", "modul")  # stems that say only that files are counted
_PARSERS: dict[str, Callable[[str], Any]] = {
    "json": json.loads,
    "toml": structured.toml,
    "yml": structured.yaml,
    "yaml": structured.yaml,
}


def tallies(folder: str, paths: Sequence[str], nouns: Sequence[str]) -> dict[str, int]:
    """Returns each way in which someone may count these things in a folder, the likeliest first."""
    paths = [path for path in paths if not posixpath.basename(path).startswith(".")]
    real = [
        path for path in paths if not re.match(r"(?i)_|(?:index|mod|readme|claude|agents)\.", posixpath.basename(path))
    ]
    found = {
        f"named {noun}": sum(noun in map(stem, swaps.split(posixpath.basename(path).lower())) for path in real)
        for noun in nouns
    }
    if nouns[-1] in FILES or not set(nouns).isdisjoint(map(stem, swaps.split(folder.lower())[-2:])):
        direct = [path for path in real if "/" not in path]
        found |= {"direct": len(direct), "source": sum(role_of(path) == "code" for path in direct)}
        found |= {"all direct": sum("/" not in path for path in paths), "below": len(real), "all below": len(paths)}
        found |= {
            f"direct {end}": sum(names.extension(path) == end for path in direct)
            for end in sorted({*map(names.extension, direct)})
        }
        found |= {f"direct named {noun}": sum(noun in path.lower() for path in direct) for noun in nouns}
        if nouns[-1] not in FILES:
            found["folders"] = len({path.partition("/")[0] for path in real if "/" in path})
    return {way: number for way, number in found.items() if number}


def lines(data: bytes) -> int:
    return len(data.splitlines())


@lru_cache(maxsize=8)
def _document(path: str, data: bytes) -> Any:
    parse = _PARSERS.get(names.extension(path))
    try:
        return parse(decoded(data) or "") if parse else None
    except (ValueError, RecursionError):
        return None


def is_damaged(path: str, data: bytes) -> bool:
    return names.extension(path) in _PARSERS and _document(path, data) is None


def entries(path: str, data: bytes, nouns: Sequence[str]) -> int | None:
    """Returns the length of the list in a data file that has the noun as its key, or else as the file's name."""
    document = _document(path, data)
    if isinstance(document, dict):
        document = next((value for key, value in document.items() if stem(str(key).lower()) == nouns[-1]), document)
    return len(document) if isinstance(document, list | dict) else None
