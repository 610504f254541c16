"""How each script runner takes its arguments."""

import posixpath
import re

from stilltrue.references.mention import Mention, Word
from stilltrue.references.names import EXTENSIONS, extension, words
from stilltrue.references.runners.table import RUNNERS

ANY_PACKAGE = "*"


_NAME = re.compile(r"[A-Za-z_][\w:.+/-]*", re.ASCII)
# "make sure" and "just run" start sentences in blocks that hold prose.
_PROSE = words("sure a an the it this that is are to of and or for in with use like as")


def target(first: Word, name: Word, tool: str, pointed: bool, package: str = "") -> Mention:
    """Returns the mention of a task.

    The text is filled in by the caller, who has the line: it runs from `first` to the end of `name`.
    """
    blank = " " * (name.column + len(name.text) - first.column)
    details = {"tool": tool, "package": package}
    return Mention("target", blank, first.line, first.column, name.text, pointed=pointed, details=details)


def read(program: Word, rest: list[Word]) -> tuple[list[Mention], list[Word]]:
    """Returns the targets that the command asks for, and the words that it passes on."""
    runner = RUNNERS[program.text]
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
        target(program, word, runner.tool, explicit and len(asked) < 4, package or file)
        for word in asked
        if _NAME.fullmatch(word.text)
    ]
    passed = sorted([*positional[len(asked) :], *passed], key=lambda word: word.column)
    return [mention._replace(bases=bases) for mention in found], passed
