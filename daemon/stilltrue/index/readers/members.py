"""The sets that one file of code defines: an enum's members, a type's fields, routes, subcommands, tests, variables."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from stilltrue.index.readers.comments import is_live
from stilltrue.index.words import Occurrence
from stilltrue.text.patterns import lazy


class Entry(NamedTuple):
    name: str
    offset: int
    value: str = ""  # the string that an enum's member stands for


class Type(NamedTuple):
    name: str
    is_enum: bool
    entries: list[Entry]


_MAX_BODY = 30_000  # characters
_CLASS = lazy(r"(?m)^( *)class (\w+)(\([^()]*\))?:.*\n((?:\1[ \t].*\n?|[ \t]*\r?\n)*)")
_IN_CLASS = (
    r"(?m)^{}(?!(?:else|try|finally|model_config)\b)([A-Za-z]\w*)"
    r"""(?::[^=\n]+$|(?::[^=\n]+)? = (?:["']([\w.:-]+)["'])?)"""
)
_BRACED = lazy(
    r"\b(?:(?P<word>enum(?: class)?|struct|interface) (?P<name>\w+)[^{};\n]*\s*|type (?P<alias>\w+)(?: struct| =) ?)\{"
)
_SKIPPED = lazy(r"""//.*|/\*(?s:.*?)\*/|#\[.*\]|@\w+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|`[^`]*`|[{(\[]|[})\]]""")
_VARIANT = lazy(r"(?m)(?:^|,)[ \t]*(?:case )?(?!(?:case|var|func|fun|init|public|private)\b)([A-Za-z_]\w*)")
_FIELD = lazy(r"(?m)(?:^|[,;])[ \t]*(?:(?:pub|readonly|public|let|var|val) +)*([A-Za-z_]\w*)(?:\?? *:| +[\w*])")
_STRINGS = lazy(
    r"""\b([A-Za-z]\w*)(?:: [^=\n]+)? = ?(?:Literal\[|z\.enum\(\[|\[|\(|)((?:[\s|,]*(?:["'][\w.:-]+["']|(?://|#).*)){3,})"""
)
_CONSTANTS = lazy(r"(?m)^const \(\r?\n((?:\t.*\n|\r?\n)+)\)")
_ROUTE = lazy(
    r"""(?i)(?:\.|@|^\s*|\[http|\.map)(?P<verb>get|post|put|patch|delete|route|handle(?:func)?)(?:mapping)?[( ]\s*"""
    r"""["'`](?:(?P<inner>[A-Z]+) )?(?P<path>/[^"'`\s]*|)["'`](?P<rest>.*)""",
    re.MULTILINE,
)
_SUBCOMMAND = lazy(
    r"""(?:add_parser\(|\.command\(|Command(?:::new)?\(|\bUse:|add_typer\(\w+,)\s*(?:name\s*=\s*)?["'`]([a-z][\w:-]*)|"""
    r"""@[\w.]*command(?:\((?!["']|name)[^\n]*)?\s*\n(?:[ \t]*+(?:@|["')]|\w+=).*\n)*+[ \t]*(?:async )?def (\w+)"""
)
_TEST = lazy(
    r"(?m)^[ \t]*(?:(?:async )?def test|(?:it|test)(?:\.\w+)?[( ]\s*[\"'`]|func [Tt]est|#\[(?:\w+::)?test\b|@[Tt]est\b|"
    r"\[(?:Fact|Theory|Test)\b)"
)


@lru_cache(maxsize=32)
def types(path: str, text: str) -> list[Type]:
    """Finds the types and their members.

    A union, a constant list of strings or a Go constant block counts as an enum.
    """
    found = list(_classes(text) if path.endswith(".py") else _braced(text))
    for match in _STRINGS.finditer(text):
        strings = re.compile(r"""(?://|#).*|["']([\w.:-]+)["']""").finditer(text, *match.span(2))
        found.append(Type(match[1], True, [Entry(one[1], one.start(1)) for one in strings if one[1]]))
    for block in _CONSTANTS.finditer(text) if path.endswith(".go") else ():
        rows = list(re.compile(r'(?m)^\t(\w+)(?: +(\w+))?(?: *= "([\w.:-]+)")?').finditer(text, *block.span(1)))
        if rows and rows[0][2]:
            found.append(Type(rows[0][2], True, [Entry(row[1], row.start(1), row[3] or "") for row in rows]))
    return found


def routes(path: str, text: str) -> list[Entry]:
    """Finds the routes. Each is named by its method and path, without the prefix that its router is mounted under."""
    found: list[Entry] = []
    for route in (one for one in _ROUTE.finditer(text) if _is_code(path, one)):
        verb = route["inner"] or route["verb"].upper()
        others = re.findall(r"(?i)\b(get|post|put|patch|delete)(?=[(\"'])", route["rest"]) or ["GET"]
        methods = others if verb.startswith(("ROUTE", "HANDLE")) else [verb]
        found += (Entry(f"{method.upper()} {route['path'] or '/'}", route.start("path")) for method in methods)
    return found


def subcommands(path: str, text: str) -> list[Entry]:
    named = (one for one in _SUBCOMMAND.finditer(text) if _is_code(path, one))
    found = [Entry(one[1] or one[2].replace("_", "-"), one.start(one.lastindex or 0)) for one in named]
    for own in types(path, text) if "Subcommand" in text else ():
        if own.is_enum and re.search(rf"Subcommand[^{{}}]*enum {own.name}\b", text):
            found += (Entry(re.sub(r"\B([A-Z])", r"-\1", one.name).lower(), one.offset) for one in own.entries)
    return found


def variables(_path: str, text: str) -> list[Entry]:
    """Returns those that a file such as `.env.example` sets. One that is commented out is optional, and no member."""
    return [Entry(one[1], one.start(1)) for one in re.finditer(r"(?m)^(?:export )?([A-Z][A-Z\d_]*)=", text)]


def tests(text: str) -> int:
    return len(_TEST.findall(text))


def _is_code(path: str, found: re.Match[str]) -> bool:
    return is_live(Occurrence(path, found.string, found.start() + 1, ""))


def _classes(text: str) -> Iterator[Type]:
    for found in _CLASS.finditer(text):
        body = re.sub(r'(?s)""".*?"""', lambda doc: '"' * len(doc[0]), found[4][:_MAX_BODY])
        rows = re.finditer(_IN_CLASS.format("".join(re.findall(r"(?m)^[ \t]+(?=\S)", body)[:1])), body)
        entries = [Entry(row[1], found.start(4) + row.start(1), row[2] or "") for row in rows]
        yield Type(found[2], re.search(r"(?:Enum|Choices|Flag)\b", found[3] or "") is not None, entries)


def _braced(text: str) -> Iterator[Type]:
    for found in _BRACED.finditer(text):
        body, is_enum = _outermost(text[found.end() : found.end() + _MAX_BODY]), "enum" in (found["word"] or "")
        rows = _VARIANT.finditer(body.partition(";")[0]) if is_enum else _FIELD.finditer(body)
        entries = []
        for row in rows:
            value = re.compile(r""" *= *["']([\w.:-]+)["']""").match(text, found.end() + row.end(1))
            entries.append(Entry(row[1], found.end() + row.start(1), value[1] if value else ""))
        yield Type(found["name"] or found["alias"], is_enum, entries)


def _outermost(text: str) -> str:
    """Returns a block up to its closing brace, with spaces in place of comments, strings and inner brackets."""
    parts, at, depth = list[str](), 0, 0
    for found in _SKIPPED.finditer(text):
        parts += (" " * (found.start() - at) if depth else text[at : found.start()], " " * len(found[0]))
        at, depth = found.end(), depth + (found[0] in "{([") - (found[0] in "})]")
        if depth < 0:
            break
    return "".join(parts)
