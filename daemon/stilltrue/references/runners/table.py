"""The task runners. One more is a row in RUNNERS, and if its file has a new format, a row in TASK_FILES."""

from collections.abc import Callable
from typing import NamedTuple

from stilltrue.references.names import words
from stilltrue.references.runners import parsers
from stilltrue.references.runners.parsers import Targets


class TaskFile(NamedTuple):
    names: tuple[str, ...]
    noun: str  # what a message calls one of its tasks
    parse: Callable[[str], Targets]
    included: str = ""  # the ending of files that it includes


class Runner(NamedTuple):
    tool: str  # its key in TASK_FILES
    folder_flags: frozenset[str] = frozenset()
    file_flags: frozenset[str] = frozenset()
    package_flags: frozenset[str] = frozenset()
    everywhere_flags: frozenset[str] = frozenset()
    value_flags: frozenset[str] = frozenset()  # other options that take the next word
    builtins: frozenset[str] = frozenset()
    several: bool = False  # every word is a target


TASK_FILES = {
    "package": TaskFile(("package.json",), "script", parsers.package),
    "pyproject": TaskFile(("pyproject.toml",), "script", parsers.pyproject),
    "make": TaskFile(("GNUmakefile", "makefile", "Makefile"), "target", parsers.make, ".mk"),
    "just": TaskFile(("justfile", "Justfile", ".justfile"), "recipe", parsers.just, ".just"),
    "task": TaskFile(
        ("Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml", "Taskfile.dist.yml"), "task", parsers.task
    ),
    "test": TaskFile((), "test", parsers.tests),
}

_BUILTINS = words(
    "add install i ci remove rm uninstall update up upgrade link unlink init create dlx exec x why list ls outdated "
    "audit publish pack version info config cache store prune dedupe patch global set import rebuild login help env "
    "setup pm"
)
RUNNERS = {
    "npm": Runner("package", words("--prefix -C"), words(""), words("-w --workspace"), words("--workspaces -ws")),
    "pnpm": Runner(
        "package", words("-C --dir"), words(""), words("--filter -F"), words("-r --recursive"), builtins=_BUILTINS
    ),
    "yarn": Runner(
        "package", words("--cwd"), words(""), words("workspace"), words("workspaces foreach"), builtins=_BUILTINS
    ),
    "bun": Runner("package", words("--cwd"), words(""), words("--filter -F"), builtins=_BUILTINS | {"test", "build"}),
    "make": Runner("make", words("-C --directory"), words("-f --file"), value_flags=words("-I -o -W"), several=True),
    "just": Runner("just", words("-d --working-directory"), words("-f --justfile"), value_flags=words("--show -s")),
    "task": Runner("task", words("-d --dir"), words("-t --taskfile"), several=True),
    "poe": Runner("pyproject"),
}


def parse(tool: str, text: str | None) -> Targets:
    """Returns what a task file defines.

    A file that is not text, is half edited or is in conflict proves nothing, so it may define anything.
    """
    try:
        return Targets(open_ended=True) if text is None else TASK_FILES[tool].parse(text)
    except (ValueError, RecursionError):
        return Targets(open_ended=True)
