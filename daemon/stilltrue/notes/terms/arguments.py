"""How each script runner takes its arguments."""

import posixpath
import re
from collections.abc import Iterator

from stilltrue.index.readers.tasks.table import TASK_FILES
from stilltrue.language.names import EXTENSIONS, as_path, extension, words
from stilltrue.model import Details
from stilltrue.notes.terms.mention import Mention, Word
from stilltrue.notes.terms.runners import RUNNERS, Runner
from stilltrue.text.patterns import lazy

ANY_PACKAGE = "*"


_NAME = lazy(r"[A-Za-z_][\w:.+/-]*", re.ASCII)
# "make sure" and "just run" start sentences in blocks that hold prose.
_PROSE = words("sure a an the it this that is are to of and or for in with use like as")


def target(first: Word, name: Word, tool: str, sends_reader: bool, package: str = "") -> Mention:
    """Returns the mention of a task.

    The text is filled in by the caller, who has the line: it runs from `first` to the end of `name`.
    """
    blank = " " * (name.column + len(name.text) - first.column)
    details: Details = {"tool": tool, "package": package}
    return Mention("target", blank, first.line, first.column, name.text, sends_reader=sends_reader, details=details)


def read(program: Word, rest: list[Word]) -> tuple[list[Mention], list[Word]]:
    """Returns the tasks, packages and folders that the command asks for, and the words that it passes on."""
    name = program.text.rpartition("/")[2]
    runner = RUNNERS[name]
    options, positional, passed = _parse(runner, rest)
    if "--if-present" in options or (runner.tool != "package" and any(word.text in _PROSE for word in positional)):
        return [], []
    folder, file, package = (
        _last(options, flags) for flags in (runner.folder_flags, runner.file_flags, runner.package_flags)
    )
    found = list(_places(runner, folder, package))
    has_verb = bool(positional) and positional[0].text in runner.verbs
    positional = positional[has_verb:]
    if runner.task_flags:
        positional = [part for flag in runner.task_flags for word in options.get(flag, ()) for part in _split(word)]
    elif not has_verb and positional:
        first = positional[0].text
        if first in runner.builtins or (runner.shortcuts is not None and first not in runner.shortcuts):
            return found, positional[1:] if first == "test" else []
    if not runner.builtins.isdisjoint(options):
        return found, []
    if name == "bun" and positional and extension(positional[0].text) in EXTENSIONS:
        return found, positional
    asked = positional if runner.several or runner.task_flags else positional[:1]
    is_explicit = (
        (has_verb and name in ("npm", "pnpm")) if runner.tool == "package" else not TASK_FILES[runner.tool].is_partial
    )
    scope = (
        ANY_PACKAGE
        if not runner.everywhere_flags.isdisjoint(options)
        else package.text
        if package and runner.tool == "package"
        else ""
    )
    for number, word in enumerate(asked):
        earlier = [one.text for one in asked[:number]] if runner.tool == "just" else []
        for mention in _tasks(
            runner, program, word, is_explicit and len(asked) < 4 and not earlier, scope or (file.text if file else "")
        ):
            shortcut = (runner.shortcuts or {}).get(word.text, mention.value) if not has_verb else mention.value
            bases = (posixpath.normpath(folder.text),) if folder else ()
            found.append(mention._replace(value=shortcut, bases=bases, details={**mention.details, "after": earlier}))
    arguments = positional[1:] if runner.tool == "just" else positional[len(asked) :]
    return found, sorted([*arguments, *passed], key=lambda word: word.column)


def _parse(runner: Runner, rest: list[Word]) -> tuple[dict[str, list[Word]], list[Word], list[Word]]:
    """Returns the values of each option, the plain words, and the words that belong to the task."""
    takes_value = (
        runner.folder_flags | runner.file_flags | runner.package_flags | runner.value_flags | runner.task_flags
    )
    options: dict[str, list[Word]] = {}
    positional: list[Word] = []
    passed: list[Word] = []
    stream = iter(rest)
    for word in stream:
        flag, equals, value = word.text.partition("=")
        if word.text == "--":
            passed += stream
        elif flag in takes_value:
            given = word._replace(text=value, column=word.column + len(flag) + 1) if equals else next(stream, None)
            options.setdefault(flag, []).extend(filter(None, [given]))
        elif flag[:2] in runner.task_flags | runner.folder_flags and flag[1:2] != "-":  # as in `-Prelease`
            options.setdefault(flag[:2], []).append(word._replace(text=word.text[2:], column=word.column + 2))
        elif flag in runner.everywhere_flags:
            options[flag] = []
        elif not (equals or word.text.startswith("-") or word.text.isdecimal()):
            positional.append(word)
        elif positional and not runner.several and flag != "--if-present":
            passed.append(word)
        else:
            options[flag] = []
    return options, positional, passed


def _last(options: dict[str, list[Word]], flags: frozenset[str]) -> Word | None:
    return max((word for flag in flags for word in options.get(flag, ())), key=lambda word: word.column, default=None)


def _split(word: Word) -> Iterator[Word]:
    return (word._replace(text=part[0], column=word.column + part.start()) for part in re.finditer("[^,]+", word.text))


def _places(runner: Runner, folder: Word | None, package: Word | None) -> Iterator[Mention]:
    """Yields the folder that the runner is sent to, and the package that it is limited to."""
    folders = [folder] if folder else list(_split(package)) if package and runner.tool == "maven" else []
    for word in folders:
        if word.text.strip("./") and (spelling := as_path(word.text.rstrip("/"), certain=True)):
            yield Mention("script", *word, spelling.target + "/", details={"exact": True})
    if package and runner.tool != "maven" and re.fullmatch(r"@?\w[\w./-]*\w", package.text):
        yield Mention("target", *package, package.text, details={"tool": "workspace", "package": ""})


def _tasks(runner: Runner, program: Word, word: Word, is_explicit: bool, package: str) -> Iterator[Mention]:
    name = word.text.partition("[")[0] if runner.tool == "rake" else word.text
    if runner.tool == "gradle" and ":" in name.strip(":"):
        project = name.rpartition(":")[0].removeprefix(":")
        yield Mention("target", *word, project, details={"tool": "gradle project", "package": ""})
    elif _NAME.fullmatch(name.removeprefix(":") if runner.tool == "gradle" else name):
        value = name.lower() if runner.tool == "mage" else name.removeprefix(":")
        yield target(program, word, runner.tool, is_explicit, package)._replace(value=value)
