"""What a file, a package or a member says of itself, in one short phrase."""

import re
from itertools import takewhile

from stilltrue.text.patterns import lazy

# In a folder, the first of these that says anything speaks for it.
INTRODUCTIONS = (
    "package.json pyproject.toml Cargo.toml composer.json SKILL.md __init__.py doc.go mod.rs index.ts README.md".split()
)
_MAX_CHARS = 90
_DECLARED = lazy(r"""(?m)^ {0,4}"?description"? ?[:=] *(?:[>|]-?\s+)?["']?(.+?)["']?,?\r?$""")
_OPENING = lazy(r'''(?:#!.*|\s)*+(?:r?"""|/\*+|//[/!]?|#+)[\s*]*(?:@file(?:overview)? )?(.+)''')
_NO_DESCRIPTION = lazy(r"(?i)copyright|licen[sc]e|spdx|-\*-|eslint|@ts-|pragma|include|go:build|frozen_|^\W*$")
_TRAILING = lazy(r"""\s(?:#+|//+) +(.+)|\b(?:help|description|summary)\s*[=(]\s*["']([^"']+)""")
_ABOVE = lazy(r"\s*(?:#+|//+|/\*\*) +(.+)")
_DOCSTRING = lazy(r'''(?:.*\n)(?:[ \t]*(?:async )?def .*\n)?[ \t]*"""\s*(.+)''')


def of_file(path: str, text: str) -> str:
    """Reads a manifest's or front matter's description, a docstring, an opening comment or a title."""
    is_manifest = path.endswith((".json", ".toml"))
    declared = _DECLARED.search(text, 0, 4000) if is_manifest or text.startswith("---") else None
    found = declared or (None if is_manifest else _OPENING.match(text))
    return _phrase(found[1]) if found else ""


def of_entry(text: str, offset: int) -> str:
    """Reads the comment or help text on the entry's line, the comment above it, or the docstring below."""
    start = text.rfind("\n", 0, offset) + 1
    above = list(takewhile(bool, map(_ABOVE.match, reversed(text[max(0, start - 1000) : start].split("\n")[:-1]))))
    found = _TRAILING.search(text[offset : offset + 300].partition("\n")[0])
    found = found or (above and above[-1]) or _DOCSTRING.match(text, start)
    return _phrase(found[found.lastindex or 0]) if found else ""


def _phrase(line: str) -> str:
    """Returns a short phrase, without any characters that could affect the Markdown around it."""
    text = re.split(r'(?<=[a-z)])\.(?:\s|$)|\.?"""|\.? ?\*/|。', line.strip())[0]
    text = " ".join(re.sub(r"[|<>`\[\]@]", " ", text).split())
    if _NO_DESCRIPTION.search(text) or not text.isprintable():
        return ""
    return text if len(text) <= _MAX_CHARS else text[:_MAX_CHARS].rpartition(" ")[0] + "…"
