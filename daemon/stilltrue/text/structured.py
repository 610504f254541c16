"""Parses a repository's TOML, YAML, Python and commented JSON, within limits. Past one, or on bad text: ValueError."""

import re
import warnings
from functools import cache
from typing import TYPE_CHECKING, Any

from stilltrue.text.patterns import lazy

if TYPE_CHECKING:
    import ast

MAX_CHARS = 512 * 1024
_MAX_ALIASED_CHARS = 32 * 1024 * 1024  # if each alias stood for the whole text
_ALIAS = lazy(r"[\s\[,]\*[\w-]")
# tomllib needs memory in the square of a key's parts.
_DEEP_KEY = lazy(r"""(?m)(?:^|[\[{,])(?:[ \t]*+(?:[\w-]++|"(?:\\.|[^"\\\n])*+"|'[^'\n]*+')[ \t]*+\.){50}""")
_STRING = r'"(?:\\.|[^"\\])*+"?'
_STRING_OR_COMMENT = lazy(rf"(?s){_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)")
_STRING_OR_LAST_COMMA = lazy(rf"(?s){_STRING}|,(?=\s*+[\]}}])")


def toml(text: str) -> dict[str, Any]:
    import tomllib

    if _DEEP_KEY.search(bounded(text)):
        raise ValueError("a key has more than 50 parts")
    return tomllib.loads(text)


def yaml(text: str) -> Any:
    """Parses YAML into strings, lists and mappings. It builds no objects and merges no anchors."""
    import yaml

    if len(_ALIAS.findall(bounded(text))) * len(text) > _MAX_ALIASED_CHARS:
        raise ValueError("it has too many aliases")
    try:
        return yaml.load(text, _yaml_loader())
    except yaml.YAMLError as error:
        raise ValueError(error) from None


@cache
def _yaml_loader() -> Any:
    """Combines the quick parser of libyaml with the composer of PyYAML, which does not crash on deep nesting."""
    import yaml

    class Loader(yaml.composer.Composer, yaml.CBaseLoader):
        def __init__(self, text: str) -> None:
            yaml.CBaseLoader.__init__(self, text)
            yaml.composer.Composer.__init__(self)

    return Loader


def python(text: str) -> "ast.Module":
    import ast

    try:
        with warnings.catch_warnings(action="ignore"):  # about the file's own style
            return ast.parse(bounded(text))
    except (SyntaxError, MemoryError) as error:  # the second is how the parser refuses deep nesting
        raise ValueError(error) from None


def loose_json(text: str) -> Any:
    """Allows comments, and a comma after the last item."""
    import json

    return json.loads(_STRING_OR_LAST_COMMA.sub(_blank, without_comments(text)))


def without_comments(text: str) -> str:
    """Returns JSON with a space for each character of a comment."""
    return _STRING_OR_COMMENT.sub(_blank, text)


def _blank(found: re.Match[str]) -> str:
    return found[0] if found[0][0] == '"' else " " * len(found[0])


def bounded(text: str) -> str:
    """Returns the text, unless it is too long for a parser that is written in Python."""
    if len(text) > MAX_CHARS:
        raise ValueError(f"it is larger than the limit of {MAX_CHARS // 1024} KiB")
    return text
