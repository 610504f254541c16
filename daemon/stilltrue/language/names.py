"""What the spelling of a path says, before any repository is looked at."""

import re
from functools import lru_cache
from typing import NamedTuple

from stilltrue.text.patterns import lazy


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


EXTENSIONS = words(
    "astro bash bat bats bazel bzl c cc cfg cjs clj cmake conf cpp cs csproj css csv cts cu dart dockerfile ejs el erb "
    "erl ex exs fish gemspec gif go gql gradle graphql groovy h hbs hcl heex hpp hs htm html ico ini ipynb j2 java "
    "jinja jl jpeg jpg js json json5 jsonc jsonl jsx kt kts less lock lua m markdown md mdc mdx mjs mk ml mm mod mts "
    "nix pbxproj pdf php pl plist png prisma properties proto ps1 py pyi r rake rb rs rst sass scala scss sh sln sol "
    "sql storyboard strings svelte svg swift tex tf tmpl toml tpl ts tsv tsx txt vim vue webp xaml xcconfig xcodeproj "
    "xib xml yaml yml zig zsh example sample template"
)
# A file of one of these kinds may be something that the program reads or writes, not a part of its source.
DATA = words("json jsonc jsonl yaml yml toml ini cfg conf txt csv tsv xml plist properties lock") | {""}
IMPORTABLE = words("js jsx mjs cjs ts tsx mts vue svelte py rb go rs")
NAMED_FILES = words(
    "Makefile GNUmakefile Dockerfile Containerfile Justfile justfile Gemfile Rakefile Procfile Brewfile Podfile "
    "Pipfile Vagrantfile Jenkinsfile Caddyfile Fastfile Tiltfile LICENSE CODEOWNERS"
)
BUILD_OUTPUT = words(
    "dist build out target obj coverage htmlcov node_modules __pycache__ .venv venv .next .nuxt .cache .turbo .tox tmp "
    "generated DerivedData Pods .git site-packages"
)
# As often the name of a package, so history outweighs it.
OFTEN_OUTPUT = words("output outputs temp logs log cache artifacts reports results")
# Names that any project may have, so one that we once had is weak evidence that ours is meant.
GENERIC = words(
    "src lib app bin test tests spec docs doc data config scripts public assets static examples packages apps utils "
    "index main readme settings manifest package setup types init requirements tsconfig pyproject __init__ mod "
    "changelog docker-compose dockerfile makefile claude agents gemini skill package-lock yarn pnpm-lock"
)
_VENDORED = words("vendor vendored third_party node_modules")
_FOREIGN = _VENDORED | words("fixtures testdata examples templates")
_PLACEHOLDER = lazy(
    r"(?:^|[/_.-])(?:path/to|path\.\w+$|foo|bar|baz|xxx*|yyy+|your|my|some|something|example|sample|specific|new|name|filename|"
    r"file|feature|module|whatever|x|y|z|nnn*|yyyy\w*)(?:$|[/_.-])|(?:^|/)(?:my|your|some|new|example)(?-i:[A-Z])|"
    r"(?-i:XX|[a-z]Name\b)|\[[\w -]+\]",
    re.IGNORECASE,
)
_LOCAL = lazy(r"(?:^|/)\.env(?:\.(?!example|sample|template|dist)[\w.-]+)?$|\.local(?:\.\w+)?$|\.(?:log|pid|db)$")
_SUFFIX = lazy(r"(?::L?\d+(?:[:,–-]L?\d+)*|#[\w=.-]*|::[\w:\[\].-]+|:[A-Za-z_][\w.]*(?:\(\))?)$")
_NOT_A_PATH = lazy(r"[<>|\"'`$=;&^!?%:\x00-\x1f]|\.\.\.|…|//|\{[^,{}]*\}|^-|^\W+$")
_HOST = lazy(r"[\w.-]+\.(?:com|org|net|io|dev|land|ai|app|co|sh|me|in)/|localhost/")
_IDENTIFIER = lazy(r"[A-Za-z_][A-Za-z0-9_]*")
_QUALIFIED = lazy(r"[@#.]?((?:[A-Za-z_]\w*(?:\.|::|#|->))*)([A-Za-z_]\w*)([?!]?\(.*\)|[?!])?", re.ASCII)
_MODULE = lazy(r"[a-z_]\w*(?:\.[A-Za-z_]\w*)+", re.ASCII)
MAX_REFERENCE_CHARS = 400


class Spelling(NamedTuple):
    target: str  # forward slashes, and no line number, anchor or test name
    fragment: str  # what was taken off


@lru_cache(maxsize=1024)
def extension(path: str) -> str:
    stem, _, suffix = path.rstrip("/").rpartition("/")[2].rpartition(".")
    return suffix.lower() if stem else ""


def suffix_of(text: str) -> str:
    found = _SUFFIX.search(text)
    return found[0] if found else ""


@lru_cache(maxsize=1024)
def as_path(text: str, certain: bool = False) -> Spelling | None:
    """Returns the path that the text spells, if any. `certain` is for a place that holds only paths, such as a link."""
    if len(text) > MAX_REFERENCE_CHARS:
        return None
    if re.fullmatch(r"\\?(?:[A-Z]\w*\\)+(?:[A-Z]\w*|\*)?", text):  # a namespace of PHP
        return None
    suffix = suffix_of(text)
    target = re.sub(r"\\(?=[_*\[\]() ])(?<![a-z]\\(?=\*))", "", text.removesuffix(suffix)).replace("\\", "/")
    target = re.sub(r"(?<=\w)/\.\.\.$", "/", re.sub(r"^\$\{?HOME\}?/", "~/", target))
    if not target or _NOT_A_PATH.search(target) or _HOST.match(target) or target.count("(") != target.count(")"):
        return None
    if target.startswith("@/"):
        target = target[2:]
    dotfile = re.fullmatch(r"\.[a-z][\w.-]{2,}", target) and target[1:] not in EXTENSIONS
    listed = target.endswith("}") and ".{" in target
    if not (certain or "/" in target or dotfile or listed or target in NAMED_FILES or extension(target) in EXTENSIONS):
        return None
    if target.startswith("@") and not certain:
        return None
    return Spelling(target, suffix)


def as_module(text: str) -> str | None:
    name = text.partition(":")[0].removesuffix("()")
    return name.replace(".", "/") if len(name) < 200 and _MODULE.fullmatch(name) else None


def as_symbol(text: str) -> str | None:
    """Returns the last identifier of `name`, `Type.name` or `name(args)`, if it could not be an ordinary word."""
    found = _QUALIFIED.fullmatch(text) if len(text) < 200 else None
    if not found or len(name := found[2]) < 4 or name.startswith("__"):
        return None
    distinct = "_" in name.strip("_") or (name != name.lower() and name != name.upper())
    return name if distinct or found[3] else None


def identifiers(text: str) -> set[str]:
    return set(_IDENTIFIER.findall(text))


def is_placeholder(path: str) -> bool:
    return _PLACEHOLDER.search(path) is not None


def is_local(path: str) -> bool:
    """Returns True for a file that each checkout makes for itself, such as `.env`."""
    return _LOCAL.search(path) is not None


def is_generic(name: str) -> bool:
    return name.lower().partition(".")[0] in GENERIC


def is_foreign(path: str, tail: str = "") -> bool:
    """Returns True if the part of a path before its tail leads into someone else's code."""
    return not _FOREIGN.isdisjoint(path[: len(path) - len(tail)].split("/"))


def is_vendored(path: str) -> bool:
    return not _VENDORED.isdisjoint(path.split("/"))
