"""The files that define tasks. One more format is a row here, and a parser."""

from collections.abc import Callable
from typing import NamedTuple

from stilltrue.index.readers.tasks import parsers
from stilltrue.index.readers.tasks.parsers import Targets


class TaskFile(NamedTuple):
    names: tuple[str, ...]
    noun: str  # what a message calls one of its tasks
    parse: Callable[[str], Targets]
    included: str = ""  # the ending of files that it includes
    is_partial: bool = False  # the runner and its plug-ins bring tasks of their own, so only a lost one is a finding


DAMAGED = Targets(open_ended=True, is_damaged=True)
TASK_FILES = {
    "package": TaskFile(("package.json",), "script", parsers.package),
    "pyproject": TaskFile(("pyproject.toml",), "script", parsers.pyproject),
    "make": TaskFile(("GNUmakefile", "makefile", "Makefile"), "target", parsers.make, ".mk"),
    "just": TaskFile(
        ("justfile", "Justfile", "JUSTFILE", ".justfile", ".Justfile", ".JUSTFILE"), "recipe", parsers.just, ".just"
    ),
    "task": TaskFile(
        tuple(
            f"{name}{kind}.{end}"
            for kind in ("", ".dist")
            for name in ("Taskfile", "taskfile")
            for end in ("yml", "yaml")
        ),
        "task",
        parsers.task,
    ),
    "test": TaskFile((), "test", parsers.tests),
    "gradle project": TaskFile(
        ("settings.gradle.kts", "settings.gradle"), "project", parsers.gradle_projects, is_partial=True
    ),
    "gradle": TaskFile(("build.gradle.kts", "build.gradle"), "task", parsers.gradle_tasks, is_partial=True),
    "maven": TaskFile(("pom.xml",), "profile", parsers.maven_profiles, is_partial=True),
    "rake": TaskFile(("Rakefile",), "task", parsers.rake, ".rake", is_partial=True),
    "mage": TaskFile(
        ("magefile.go", "Magefile.go", "magefiles/magefile.go", "magefiles/main.go"),
        "target",
        parsers.mage,
        is_partial=True,
    ),
    "cargo": TaskFile((".cargo/config.toml", ".cargo/config"), "alias", parsers.keys_of(("alias",)), is_partial=True),
    "composer": TaskFile(("composer.json",), "script", parsers.keys_of(("scripts",)), is_partial=True),
    "deno": TaskFile(("deno.json", "deno.jsonc"), "task", parsers.keys_of(("tasks",)), is_partial=True),
    "tox": TaskFile(("tox.ini",), "environment", parsers.tox, is_partial=True),
    "nox": TaskFile(("noxfile.py",), "session", parsers.nox, is_partial=True),
    "mise": TaskFile(
        ("mise.toml", ".mise.toml", ".config/mise.toml"), "task", parsers.keys_of(("tasks",)), is_partial=True
    ),
    "turbo": TaskFile(
        ("turbo.json", "turbo.jsonc"), "task", parsers.keys_of(("tasks",), ("pipeline",)), is_partial=True
    ),
}


def parse(tool: str, text: str | None) -> Targets:
    """Returns what a task file defines.

    A file that is not text, is half edited or is in conflict proves nothing, so it may define anything.
    """
    try:
        return DAMAGED if text is None else TASK_FILES[tool].parse(text)
    except (ValueError, RecursionError):
        return DAMAGED
