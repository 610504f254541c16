"""The files that define commands, read as text. No runner is ever asked."""

import json
import re
from typing import Any, NamedTuple

from stilltrue.references import names


class Targets(NamedTuple):
    names: frozenset[str] = frozenset()
    patterns: tuple[str, ...] = ()  # with `*`
    includes: tuple[tuple[str, str], ...] = ()  # a path, and the prefix that its names get
    open_ended: bool = False  # it may define more than can be read from it
    package: str = ""
    others: frozenset[str] = frozenset()  # words that the runner also accepts, such as a dependency's program


def _table(document: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return {str(key): value for key, value in document.items()} if isinstance(document, dict) else {}


def package(text: str) -> Targets:
    document = _table(json.loads(text))
    programs = (
        name.rpartition("/")[2] for key in ("dependencies", "devDependencies", "bin") for name in _table(document, key)
    )
    return Targets(
        frozenset(_table(document, "scripts")), package=str(document.get("name", "")), others=frozenset(programs)
    )


def pyproject(text: str) -> Targets:
    import tomllib

    document = tomllib.loads(text)
    tables = [
        ("project", "scripts"),
        ("project", "gui-scripts"),
        ("tool", "poe", "tasks"),
        ("tool", "taskipy", "tasks"),
    ]
    tables += [("tool", tool, "scripts") for tool in ("poetry", "pdm", "rye")]
    tables += [("tool", "hatch", "envs", name, "scripts") for name in _table(document, "tool", "hatch", "envs")]
    required = frozenset(re.findall(r"[\"']([A-Za-z][\w.-]*)(?:\[[\w,-]+\])? ?[<>=~]=?", text))
    return Targets(frozenset(name for keys in tables for name in _table(document, *keys)), others=required)


def make(text: str) -> Targets:
    lines = text.replace("\\\n", " ").split("\n")
    assigned = (re.match(r"(\w+)\s*[:?]?=(.*)", line) for line in lines)
    variables = {found[1]: found[2].strip() for found in assigned if found}
    found: set[str] = set()
    includes: list[str] = []
    open_ended = False
    for line in (line.partition("#")[0] for line in lines if not line.startswith("\t")):
        line = re.sub(r"\$[({](\w+)[)}]", lambda used: variables.get(used[1], used[0]), line[:5000])
        if directive := re.match(r"\s*([-s]?)include\s+(.*)", line):
            open_ended |= "$" in directive[2]
            includes += (path for path in directive[2].split() if "$" not in path and ".env" not in path)
        elif rule := re.match(r"([^:=]++)::?(?![:=])", line):
            open_ended |= "$" in rule[1] and "/" not in rule[1] and "." not in rule[1]
            found.update(rule[1].split())
        open_ended |= "$(eval" in line
    patterns = tuple(name.replace("%", "*") for name in found if "%" in name)
    return Targets(
        frozenset(found), patterns, tuple((path, "") for path in includes), open_ended or ".DEFAULT" in found
    )


def just(text: str) -> Targets:
    recipes = re.findall(r"(?m)^@?([A-Za-z_][\w-]*+)(?![ \t]*:=)(?:[ \t][^\n]*?)?:(?!=)", text)
    aliases = re.findall(r"(?m)^alias[ \t]+([\w-]+)", text)
    imports = re.findall(r"(?m)^import\??[ \t]+['\"]([^'\"\n]+)", text)
    modules = re.findall(r"(?m)^mod\??[ \t]+([\w-]+)", text)
    found = frozenset((*recipes, *aliases, *modules)) - {"set", "alias", "export", "import", "mod"}
    return Targets(
        found, tuple(f"{name}::*" for name in modules), tuple((path, "") for path in imports), "set fallback" in text
    )


def task(text: str) -> Targets:
    import yaml

    try:
        document = yaml.load(text, yaml.BaseLoader)  # strings only: it builds no objects and merges no anchors
    except yaml.YAMLError as error:
        raise ValueError(error) from None
    tasks = _table(document, "tasks")
    listed = (task.get("aliases") for task in tasks.values() if isinstance(task, dict))
    aliases = (alias for group in listed if isinstance(group, list) for alias in group if isinstance(alias, str))
    includes: list[tuple[str, str]] = []
    for space, entry in _table(document, "includes").items():
        options = entry if isinstance(entry, dict) else {"taskfile": entry}
        spaces = [space, *(options["aliases"] if isinstance(options.get("aliases"), list) else ())]
        if isinstance(path := options.get("taskfile"), str):
            includes += (
                (path, "" if options.get("flatten") == "true" else f"{name}:")
                for name in spaces
                if isinstance(name, str)
            )
    found = frozenset((*tasks, *aliases, *_table(document, "includes")))
    return Targets(found, tuple(name for name in tasks if "*" in name), tuple(includes))


def tests(text: str) -> Targets:
    return Targets(frozenset(names.identifiers(text)))
