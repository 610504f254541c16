"""Tells from the text around a word whether the code defines it there."""

import re
from typing import Literal

from stilltrue.index.readers.comments import is_live
from stilltrue.index.words import Occurrence
from stilltrue.language import names
from stilltrue.text.patterns import lazy

Definition = Literal[
    "declared",  # a function, a method, a type, or a constant that other files can use
    "assigned",  # a field, a key or a local variable
    "read",  # an environment variable or a setting that the code asks for
    "registered",  # a tool, an event or the like, by its name in a string
]

_IMPORT = lazy(r"\s*(?:import|from|use|using|require|#include)\b(?!\s*[(=])|.*\brequire\(")
_KEYWORD = lazy(
    r"(?:^|[\s(])(?:def|defp|defmodule|class|func|function|fn|fun|type|typealias|interface|struct|enum|trait|module|mod|"
    r"protocol|record|object|actor|define|scope|attr_\w+|macro_rules!|model|message|rpc|TABLE(?: IF NOT EXISTS)?)"
    r"\*?\s+(?:\([^()]*\)\s*|<[^<>]*>\s*)?(?:[\w<>?]+(?:\.|::)|[:&])*$"
)
_VARIABLE = lazy(r"\b(?:const|let|var|val|static)\s+(?:mut\s+)?$")
_MODIFIER = (
    r"(?:export|pub(?:\(\w+\))?|public|private|protected|internal|static|readonly|final|async|override|abstract)"
)
_MEMBER = lazy(rf"\s*(?:@\w+\s+)*{_MODIFIER}\s[\w\s<>\[\](),.?*&:|\\]*\$?$")
_TYPES_ALONE = lazy(
    r"\s*(?!(?:return|await|new|throw|else|yield|go|defer|if|for|while|case|switch)\b)(?:[\w<>\[\]*&:,?.]++\s+)*\*?$"
)
_BODY = lazy(r"\s*(?:<[^()]*>)?\((?:[^;()]|\([^;()]*\))*\)[^;()=]*\{\s*\}?\s*$")
_BODY_BELOW = lazy(r" ?\((?:[^;(){}\"']|\([^;(){}]*\)){0,600}\)[ \t\w]*\r?\n[ \t]*\{")
_SIGNATURE = lazy(r"\s*(?:<[^()]*>)?\(")
_KEY = lazy(rf"""\s*(?:-\s+|{_MODIFIER}\s+)*(?:self\.|this\.|@|\$)?["']?$""")
_ASSIGNMENT = lazy(r"""["']?\??\s*(?::(?!:)|[:?]?=(?![=~]))""")
_TYPED_FIELD = lazy(r"\s+[\w\[\]*.]+\s+`\w+:")
_ENVIRONMENT = lazy(
    r"""(?i)(?:env\w*|getenv|config|settings?|var(?:_os)?)(?:(?:\.|::)\w+)?(?:\.|[\[(:=]\s*[:"'])$|\$\{?$"""
)
_REGISTRATION = lazy(
    r"""(?i)(?:\b(?:(?!classname)\w*name|id|key|event|type|json|yaml|toml|mapstructure|rename|alias)["']?\s*[:=]|\bcase|"""
    r"""\b(?:\w*tool|emit|on|handle|register\w*|publish|t\.\w+)[( ]|^\s*(?:(?:export )?const )?\w+ =)\s*["']$"""
)


def definition(found: Occurrence) -> Definition | None:
    how = _shape(found)
    return how if how and is_live(found) else None


def _shape(found: Occurrence) -> Definition | None:
    before, after = found.before, found.after
    if _IMPORT.match(before + found.word + after):
        return None
    if _is_declared(before, after, names.extension(found.path)) or _opens_body_below(found):
        return "declared"
    if (found.word.isupper() or "." in found.word) and _ENVIRONMENT.search(before[-60:]):
        return "read"
    is_assigned = _KEY.match(before) and (_ASSIGNMENT.match(after) or _TYPED_FIELD.match(after))
    if is_assigned or (_VARIABLE.search(before) and not after.startswith(".")):
        return "declared" if not before and found.word[0].isupper() and after.lstrip()[:1] == "=" else "assigned"
    if after[:1] in ("'", '"', ",") and _REGISTRATION.search(before[-80:]):
        return "registered"
    return "read" if found.word.isupper() and before[-1:] in ("'", '"') else None


def is_declared(found: Occurrence) -> bool:
    return definition(found) == "declared"


def is_local(found: Occurrence) -> bool:
    """Returns True for a variable that only one function or one shell script can see."""
    ending = names.extension(found.path)
    if ending in ("sh", "bash"):
        own = rf"(?m)^\s*(?:local )?{re.escape(found.word)}=(?![^\n]*\b{re.escape(found.word)}\b)"
        return re.search(own, found.source) is not None
    if ending == "go":
        return found.after.lstrip().startswith(":=")
    is_inner = re.fullmatch(r"\s+(?:const|let) ", found.before) and not re.search(r"=>|function|use[A-Z]", found.after)
    return ending in ("js", "jsx", "mjs", "cjs", "ts", "tsx") and bool(is_inner) and not found.word.isupper()


def parameters(found: Occurrence) -> str | None:
    """Returns the text between the brackets of the function that is declared here."""
    end = found.offset + len(found.word)
    opening = re.compile(r"\s*(?:=\s*(?:async\s*)?)?(?:<[^()]*>|\[[^()]*\])?\(").match(found.source, end)
    if not opening or not is_declared(found):
        return None
    depth = 1
    for bracket in re.compile(r"[()]").finditer(found.source, opening.end(), end + 8000):
        if not (depth := depth + (1 if bracket[0] == "(" else -1)):
            return found.source[opening.end() : bracket.start()]
    return None


def _opens_body_below(found: Occurrence) -> bool:
    """Returns True for a function whose parameters run over several lines, or whose brace has a line of its own."""
    below = found.after.startswith(("(", " (")) and _BODY_BELOW.match(found.source, found.offset + len(found.word))
    return bool(below and _TYPES_ALONE.match(found.before) and (found.before.strip() or not found.before))


def _is_declared(before: str, after: str, ending: str) -> bool:
    if _KEYWORD.search(before[-120:]):
        is_in_text = before.count('"') % 2 or before.count("'") % 2 or before.count("`") % 2
        is_extension = after.startswith((".", "::"))  # the receiver, not the name
        return not is_in_text and not is_extension and not re.match(r"\s*(?:[,})]| as )", after)
    if _VARIABLE.search(before):
        return not before[0].isspace() or _MEMBER.match(before) is not None
    if _MEMBER.match(before) and before.count("(") == before.count(")") and before[-1] in " \t$*":
        is_base = before.rstrip().endswith((":", ",", "extends", "implements", "throws", "default", "|"))
        return not is_base and re.match(r"\s*(?:<[^()]*>)?\(|\??\s*(?:[{=;:]|$)", after) is not None
    if not (_SIGNATURE.match(after) and _TYPES_ALONE.match(before)):
        return False
    # Without a type before it, `run(x) {` is a method in JavaScript, and a call with a closure elsewhere.
    if not before.strip() and ending in ("swift", "kt", "kts", "rb", "gradle", "rs", "go", "py"):
        return False
    is_abstract = bool(before.strip()) and not before.rstrip().endswith((",", ":")) and after.rstrip().endswith(");")
    return is_abstract or (_BODY.match(after) is not None and not re.search(r"""["']|=>""", after))
