"""One thing that a manifest declares, and the names by which a memory may call it."""

import re
from functools import lru_cache
from typing import Any, Literal, NamedTuple

Subject = Literal[
    "project",  # the package that the manifest describes
    "program",  # a command that it installs
    "dependency",
    "runtime",  # a language, or a tool that is pinned like one
    "image",  # a container image
]

_ALIASES = {
    "nodejs": "node",
    "golang": "go",
    "jdk": "java",
    "openjdk": "java",
    "jvm": "java",
    "temurin": "java",
    "eclipsetemurin": "java",
    "net": "dotnet",
    "netcore": "dotnet",
    "netsdk": "dotnet",
    "postgresql": "postgres",
    "tailwind": "tailwindcss",
    "nextjs": "next",
    "vuejs": "vue",
    "reactjs": "react",
    "nuxtjs": "nuxt",
    "expressjs": "express",
    "python3": "python",
    "mongo": "mongodb",
    "rubyonrails": "rails",
    "msrv": "rust",
}
_MAIN_PACKAGES = ("core", "client", "framework", "bom", "kit")  # `@angular/core` is Angular


class Declaration(NamedTuple):
    subject: Subject
    name: str  # as the file spells it
    version: str = ""  # with its operator, as in `^18.2.0`
    is_weak: bool = False  # one of several that CI tries

    @property
    def number(self) -> str:
        """The first version number in it, or nothing."""
        found = re.match(r"[\s^~=>v]*(\d+(?:\.\d+)*)", self.version)
        return found[1] if found else ""

    @property
    def is_floor(self) -> bool:
        """True if any later version will do as well."""
        return self.version.lstrip().startswith(">")

    @property
    def is_range(self) -> bool:
        """True for alternatives, or a span with an upper end, as npm, Cargo and Composer write them."""
        return bool(self.number) and any(mark in self.version for mark in ("|", "<", " - "))

    def allows(self, written: str) -> bool:
        """Returns True if the range takes in some version that begins with these numbers."""
        from semantic_version import NpmSpec, Version

        own = [one for one in re.findall(r"\d+(?:\.\d+)*", self.version) if f"{one}.".startswith(f"{written}.")]
        spelled = re.sub(r"([<>=^~]) +", r"\1", re.sub(r" *\|+ *", " || ", re.sub(", *", " ", self.version)))
        try:
            return any(Version.coerce(one) in NpmSpec(spelled) for one in (written, *own))
        except ValueError:  # what cannot be read contradicts nothing
            return True

    @property
    def keys(self) -> frozenset[str]:
        """The names that it answers to, as `key_of` gives them. A project also answers to the empty one."""
        return _keys(self.name) | {""} if self.subject == "project" else _keys(self.name) - {""}


@lru_cache(maxsize=4096)
def _keys(written: str) -> frozenset[str]:
    name = re.sub(r"/v\d+$", "", written)
    parts = re.split(r"[/:]", name.removeprefix("@"))
    names = [name, "/".join(parts[-2:])]
    if len(parts) > 1 and not name.startswith("@types/"):
        names.append(parts[-2].rpartition(".")[2] if parts[-1] in _MAIN_PACKAGES else parts[-1])
    return frozenset(map(key_of, names))


def key_of(name: str) -> str:
    """Returns the same key for all spellings of a name, such as `Node.js` and `node`."""
    key = re.sub(r"[^a-z0-9#]", "", name.lower())
    return _ALIASES.get(key, key)


def table(document: Any, *keys: str) -> dict[str, Any]:
    """Returns the mapping under these keys of a parsed file, or an empty one if there is anything else."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return {str(key): value for key, value in document.items()} if isinstance(document, dict) else {}


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def strings(value: Any) -> list[str]:
    return [item for item in items(value) if isinstance(item, str)]
