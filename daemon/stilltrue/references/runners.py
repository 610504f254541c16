"""How each script runner takes its arguments."""

import posixpath
import re
from typing import NamedTuple

from stilltrue.model import Reference
from stilltrue.references.names import EXTENSIONS, extension, words

ANY_PACKAGE = "*"


class Word(NamedTuple):
    text: str
    line: int
    column: int


class Runner(NamedTuple):
    tool: str
    folder_flags: frozenset[str] = frozenset()
    file_flags: frozenset[str] = frozenset()
    package_flags: frozenset[str] = frozenset()
    everywhere_flags: frozenset[str] = frozenset()
    value_flags: frozenset[str] = frozenset()
    builtins: frozenset[str] = frozenset()
    several: bool = False  # every word is a target


_BUILTINS = words(
    "add install i ci remove rm uninstall update up upgrade link unlink init create dlx exec x why list ls outdated "
    "audit publish pack version info config cache store prune dedupe patch global set import rebuild login help env "
    "setup pm"
)
_RUNNERS = {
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
PROGRAMS = frozenset(_RUNNERS)
_NAME = re.compile(r"[A-Za-z_][\w:.+/-]*", re.ASCII)
# "make sure" and "just run" start sentences in blocks that hold prose.
_PROSE = words("sure a an the it this that is are to of and or for in with use like as")


def target(first: Word, name: Word, tool: str, pointed: bool) -> Reference:
    """The text is filled in by the caller, who has the line: it runs from `first` to the end of `name`."""
    width = name.column + len(name.text) - first.column
    return Reference("command", "target", " " * width, first.line, first.column, name.text, tool=tool, pointed=pointed)


def read(program: Word, rest: list[Word]) -> tuple[list[Reference], list[Word]]:
    """The targets that the command asks for, and the words that it passes on."""
    runner = _RUNNERS[program.text]
    folder, package, file = "", "", ""
    positional: list[Word] = []
    passed: list[Word] = []
    stream = iter(rest)
    for word in stream:
        flag, equals, value = word.text.partition("=")
        if word.text == "--":
            passed += stream
        elif flag in runner.folder_flags | runner.file_flags | runner.package_flags | runner.value_flags:
            value = value if equals else next(stream, word).text
            folder = value if flag in runner.folder_flags else folder
            package = value if flag in runner.package_flags else package
            file = value if flag in runner.file_flags else file
        elif flag in runner.everywhere_flags:
            package = ANY_PACKAGE
        elif flag == "--if-present":
            return [], []
        elif not (equals or word.text.startswith("-") or word.text.isdecimal()):
            positional.append(word)
        elif positional and not runner.several:
            passed.append(word)
    explicit = runner.tool != "package"
    if not explicit and positional:
        verb = positional[0].text
        if verb in ("run", "run-script"):
            positional, explicit = positional[1:], program.text in ("npm", "pnpm")
        elif verb in runner.builtins or (program.text == "npm" and verb not in ("test", "start", "stop", "restart")):
            return [], positional[1:] if verb == "test" else []
    if runner.tool != "package" and any(word.text in _PROSE for word in positional):
        return [], []
    if program.text == "bun" and positional and extension(positional[0].text) in EXTENSIONS:
        return [], positional
    asked = positional if runner.several else positional[:1]
    bases = (posixpath.normpath(folder),) if folder else ()
    found = [
        target(program, word, runner.tool, explicit and len(asked) < 4) for word in asked if _NAME.fullmatch(word.text)
    ]
    passed = sorted([*positional[len(asked) :], *passed], key=lambda word: word.column)
    return [reference._replace(bases=bases, package=package or file) for reference in found], passed
