"""The files that define commands, read as text. No runner is ever asked."""

import ast
import configparser
import json
import re
from collections.abc import Callable
from typing import NamedTuple

from stilltrue.index.readers.manifests.declaration import strings, table
from stilltrue.language import names
from stilltrue.text import globs, structured


class Targets(NamedTuple):
    names: frozenset[str] = frozenset()
    patterns: tuple[str, ...] = ()  # with `*`
    includes: tuple[tuple[str, str], ...] = ()  # a path, and the prefix that its names get
    open_ended: bool = False  # it may define more than can be read from it
    package: str = ""
    others: frozenset[str] = frozenset()  # words that the runner also accepts, such as a dependency's program
    without_arguments: frozenset[str] = frozenset()  # tasks after which the next word is another task
    is_damaged: bool = False  # it could not be read at all


def package(text: str) -> Targets:
    document = table(json.loads(text))
    programs = (
        name.rpartition("/")[2] for key in ("dependencies", "devDependencies", "bin") for name in table(document, key)
    )
    return Targets(
        frozenset(table(document, "scripts")), package=str(document.get("name", "")), others=frozenset(programs)
    )


def pyproject(text: str) -> Targets:
    document = structured.toml(text)
    tables = [
        ("project", "scripts"),
        ("project", "gui-scripts"),
        ("tool", "poe", "tasks"),
        ("tool", "taskipy", "tasks"),
    ]
    tables += [("tool", tool, "scripts") for tool in ("poetry", "pdm", "rye")]
    tables += [("tool", "hatch", "envs", name, "scripts") for name in table(document, "tool", "hatch", "envs")]
    required = frozenset(re.findall(r"[\"']([A-Za-z][\w.-]*)(?:\[[\w,-]+\])? ?[<>=~]=?", text))
    return Targets(frozenset(name for keys in tables for name in table(document, *keys)), others=required)


def make(text: str) -> Targets:
    lines = [line for line in structured.bounded(text).replace("\\\n", " ").split("\n") if line]
    variables: dict[str, str] = {}
    # Any branch of a conditional may be the one that counts, so every assignment adds to the value.
    for assigned in filter(
        None, (re.match(r" *(?:(?:export|override) +)?([\w.-]+)\s*(?:[+?]|:{1,3})?=([^#]*)", line) for line in lines)
    ):
        variables[assigned[1]] = f"{variables.get(assigned[1], '')} {assigned[2].strip()}".strip()[:5000]
    found: set[str] = set()
    includes: list[str] = []
    open_ended = False
    for line in (line.partition("#")[0] for line in lines if not line.startswith("\t")):
        for _ in range(3):  # a variable may name others
            line = re.sub(r"\$[({]([\w.-]+)[)}]", lambda used: variables.get(used[1], used[0]), line[:5000])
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
    modules = dict(re.findall(r"""(?m)^mod\??[ \t]+([\w-]+)(?:[ \t]+['"]([^'"\n]+))?""", text))
    places = ("{}.just", "{}/mod.just", "{}/justfile", "{}/Justfile", "{}/.justfile")
    files = (
        (path, f"{name}::")
        for name, own in modules.items()
        for path in (
            [own, *(place.format(own) for place in places[1:])] if own else (place.format(name) for place in places)
        )
    )
    found = frozenset((*recipes, *aliases, *modules)) - {"set", "alias", "export", "import", "mod"}
    return Targets(
        found,
        (),
        (*((path, "") for path in imports), *files),
        "set fallback" in text,
        without_arguments=frozenset(re.findall(r"(?m)^@?([A-Za-z_][\w-]*+)[ \t]*:(?!=)", text)),
    )


def task(text: str) -> Targets:
    document = structured.yaml(text)
    tasks = table(document, "tasks")
    listed = (task.get("aliases") for task in tasks.values() if isinstance(task, dict))
    aliases = (alias for group in listed if isinstance(group, list) for alias in group if isinstance(alias, str))
    includes: list[tuple[str, str]] = []
    for space, entry in table(document, "includes").items():
        options = entry if isinstance(entry, dict) else {"taskfile": entry}
        spaces = [space, *(options["aliases"] if isinstance(options.get("aliases"), list) else ())]
        if isinstance(path := options.get("taskfile"), str):
            includes += (
                (path, "" if options.get("flatten") == "true" else f"{name}:")
                for name in spaces
                if isinstance(name, str)
            )
    found = frozenset((*tasks, *aliases, *table(document, "includes")))
    return Targets(found, tuple(name for name in tasks if "*" in name), tuple(includes))


def tests(text: str) -> Targets:
    return Targets(frozenset(names.identifiers(text)))


def keys_of(*tables: tuple[str, ...]) -> Callable[[str], Targets]:
    """Returns a parser for a JSON or TOML file whose tasks are the keys of these tables."""

    def parse(text: str) -> Targets:
        is_json = re.match(r"\s*(?:\{|//|/\*)", text)
        document = structured.loose_json(text) if is_json else structured.toml(text)
        entries = {name: entry for keys in tables for name, entry in table(document, *keys).items()}
        aliases = (alias for entry in entries.values() for alias in strings(table(entry).get("alias")))
        return Targets(frozenset((*(name.rpartition("#")[2] for name in entries), *aliases)))

    return parse


def gradle_projects(text: str) -> Targets:
    """The projects that a settings script includes, without the leading colon."""
    included = " ".join(re.findall(r"(?m)^[ \t]*+include(?:Build)?\b\s*(?:\([^)]*|.*(?:,\s*\n.*)*)", text))
    found = re.findall(r"""["']:?([\w:./-]{1,200})["']""", included)
    nested = (name.rsplit(":", depth)[0] for name in found for depth in range(name.count(":") + 1))
    return Targets(frozenset(nested), open_ended="$" in included or "forEach" in text or "project(" in text)


def gradle_tasks(text: str) -> Targets:
    registered = r"""\btasks\.(?:register|create)(?:<[\w.]+>)?\s*\(?\s*["']"""
    declared = rf"""(?m)(?:{registered}|^[ \t]*+task[ (]["']?|\bval (?=\w+ by tasks))(\w+)"""
    return Targets(frozenset(re.findall(declared, text) if "task" in text else ()))


def maven_profiles(text: str) -> Targets:
    live = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", text)
    return Targets(frozenset(re.findall(r"<profile>\s*+<id>([\w.-]+)</id>", live)))


def rake(text: str) -> Targets:
    """Parses a Rakefile. A namespace contains whatever is indented below it."""
    spaces: list[tuple[int, str]] = []
    found = set()
    for indent, keyword, name in re.findall(
        r"""(?m)^( *)(namespace|(?:multi)?task|[\w:]+Task\.new)[ (]+[:"']?([\w:-]*\w)""", text
    ):
        spaces = [space for space in spaces if space[0] < len(indent)]
        if keyword == "namespace":
            spaces.append((len(indent), name))
        else:
            found.add(":".join([*(space for _, space in spaces), name]))
    return Targets(frozenset(found), includes=(("{lib/tasks,rakelib,tasks}/**/*.rake", ""),))


def mage(text: str) -> Targets:
    """Parses a magefile. Mage ignores the case of targets, so they are returned in lower case."""
    functions = re.findall(r"(?m)^func (?:\((?:\w+ )?([A-Z]\w*)\) )?([A-Z]\w*)\(", text)
    aliases = re.findall(
        r'"([\w:-]+)":', "".join(re.findall(r"(?s)Aliases\s*=\s*map\[string\].*?\{(.*?)\n\s*\}", text))
    )
    return Targets(frozenset(name.lower() for name in (*(":".join(filter(None, row)) for row in functions), *aliases)))


def tox(text: str) -> Targets:
    settings = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        settings.read_string(structured.bounded(text))
    except configparser.Error as error:
        raise ValueError(error) from None
    listed = [settings.get("tox", key, fallback="") for key in ("envlist", "env_list")]
    listed += (name.removeprefix("testenv:") for name in settings if name.startswith("testenv:"))
    patterns = (one for own in listed for one in re.findall(r"(?:[^\s,{]|\{[^{}]*+\})++", own))
    return Targets(frozenset(name for one in patterns for name in globs.expand(one)))


def nox(text: str) -> Targets:
    found = set()
    for function in (node for node in ast.walk(structured.python(text)) if isinstance(node, ast.FunctionDef)):
        for decorator in (text for text in map(ast.unparse, function.decorator_list) if "session" in text):
            found.add(named[1] if (named := re.search(r"\bname='([^']+)", decorator)) else function.name)
    return Targets(frozenset(found), tuple(f"{name}-*" for name in found))
