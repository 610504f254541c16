"""The user's settings and a team's `.stilltrue.toml`. A bad value is reported and its default is used."""

import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from stilltrue import homes
from stilltrue.errors import Unreadable
from stilltrue.model import Problem
from stilltrue.system import known_encodings, pathnames, spelling
from stilltrue.text import globs, structured

TEAM_FILE = ".stilltrue.toml"
MODES = ("passive", "active", "strict")
AUDITORS = ("claude", "codex", "gemini")
# Documents and Desktop are left out: looking into them raises a permission prompt on macOS.
USUAL_ROOTS = (
    *("code", "Code", "src", "dev", "Developer", "projects", "Projects", "repos", "git", "work"),
    *("workspace", "workspaces", "github", "GitHub", "ghq", "go/src", "source/repos", "WorkBuddy"),
)


class Settings(NamedTuple):
    """The user's settings. Each field is named `table_key`."""

    discovery_roots: tuple[str, ...] | None = None
    discovery_workspaces: tuple[str, ...] = ()
    discovery_exclude: tuple[str, ...] = ()
    discovery_depth: int = 5
    notify_desktop: bool = True
    notify_command: tuple[str, ...] = ()
    schedule_daily: str = "0 9 * * *"
    schedule_weekly: str = "0 9 * * mon"
    schedule_monthly: str = "0 9 1 * *"
    promotion_auto: bool = False
    promotion_mode: str = ""
    archive_auto: bool = True
    archive_days: int = 90
    hooks_report: bool = True
    watch_events: bool = True
    memory_enabled: bool = False
    memory_path: str = ""
    recall_budget: int = 4000
    capture_enabled: bool = True
    capture_tracked: bool = False
    check_skip: tuple[str, ...] = ()
    audit_agent: str = ""
    audit_workspaces: tuple[str, ...] = ()
    audit_minutes: int = 20
    audit_memories: int = 200
    problems: tuple[Problem, ...] = ()

    def roots(self) -> list[str]:
        if self.discovery_roots is not None:
            return [spelling.real(pathnames.expand(root)) for root in self.discovery_roots]
        usual = (spelling.real(pathnames.home(name)) for name in USUAL_ROOTS)
        return list(dict.fromkeys(filter(os.path.isdir, usual)))

    def listed(self) -> list[str]:
        return [spelling.real(pathnames.expand(path)) for path in self.discovery_workspaces]

    def excludes(self, path: str) -> bool:
        if not self.discovery_exclude or path in self.listed():
            return False
        patterns = (spelling.real(pathnames.expand(p)) if "/" in p.rstrip("/") else p for p in self.discovery_exclude)
        return globs.matches_any(path, (f"/{p}" if p.startswith("/") else p for p in patterns))


class Team(NamedTuple):
    """A repository's own settings. They hold only patterns and names, never a program to run."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()  # kinds of finding
    agents: tuple[str, ...] = ()
    problems: tuple[Problem, ...] = ()
    named: Mapping[str, str] = {}  # the file names that agents' own settings add, each with its agent


NO_TEAM = Team()


def load() -> Settings:
    path = homes.settings_file()
    document, problems = read_toml(path)
    values: dict[str, Any] = {}
    for table, entries in document.items():
        if not isinstance(entries, dict):
            problems.append(Problem(path, f"`{table}` must be in a table such as [discovery]"))
            continue
        for key, value in entries.items():
            name = f"{table}_{key}".lower()
            if complaint := _complaint(name, value, Settings._field_defaults):
                problems.append(Problem(path, f"[{table}] {key} {complaint}"))
            else:
                values[name] = tuple(value) if isinstance(value, list) else value
    values["promotion_mode"] = values.get("promotion_mode", "").lower()
    if problems:  # a setting that we could not read may be the one that forbids a scheduled write
        values["archive_auto"] = False
    if values.get("audit_agent") and not values.get("audit_workspaces"):
        problems.append(Problem(path, "[audit] agent reads nothing until `workspaces` lists some"))
    return Settings(**values, problems=tuple(problems))


def load_team(root: str) -> Team:
    path = os.path.join(root, TEAM_FILE)
    if os.path.islink(path) and not pathnames.inside(os.path.realpath(path), root):
        return Team(problems=(Problem(TEAM_FILE, "it is a symbolic link that points outside the workspace"),))
    document, problems = read_toml(path)
    values: dict[str, Any] = {}
    for key, value in document.items():
        if complaint := _complaint(key.lower(), value, Team._field_defaults):
            problems.append(Problem(path, f"`{key}` {complaint}"))
        else:
            values[key.lower()] = tuple(value)
    return Team(**values, problems=tuple(problem._replace(where=TEAM_FILE) for problem in problems))


def read_toml(path: str) -> tuple[dict[str, Any], list[Problem]]:
    if not os.path.lexists(path):
        return {}, []
    try:
        return structured.toml(known_encodings.read(path)), []
    except Unreadable as error:
        return {}, [Problem(path, str(error))]
    except (ValueError, RecursionError) as error:
        return {}, [Problem(path, f"it is not valid TOML: {error}")]


def _strings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) and item and "\0" not in item for item in value)


_CHECKS: dict[type, tuple[Callable[[Any], bool], str]] = {
    bool: (lambda value: isinstance(value, bool), "true or false"),
    int: (lambda value: type(value) is int and value > 0, "a whole number above 0"),
    str: (lambda value: isinstance(value, str) and "\0" not in value, "a string"),
    tuple: (_strings, 'a list of strings, such as ["a", "b"]'),
}


def _complaint(name: str, value: Any, defaults: dict[str, Any]) -> str:
    if name not in defaults or name in ("problems", "named"):
        return "is not a setting"
    valid, expected = _CHECKS.get(type(defaults[name]), _CHECKS[tuple])
    if not valid(value):
        return f"must be {expected}"
    if name == "promotion_mode" and value.lower() not in MODES:
        return f"must be one of {', '.join(MODES)}"
    if name == "audit_agent" and value not in ("", *AUDITORS):
        return f"must be one of {', '.join(AUDITORS)}"
    return ""
