"""Reads command lines for the scripts, targets and paths that they need. Nothing is run."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise

from stilltrue.index.readers.tasks.table import TASK_FILES
from stilltrue.language import names
from stilltrue.model import Form, Tone
from stilltrue.notes.terms import arguments
from stilltrue.notes.terms.mention import Mention, Word, weaker
from stilltrue.notes.terms.runners import RUNNERS
from stilltrue.text.patterns import lazy

_BLANK = r"<[A-Za-z][\w|./ -]{0,40}(?<! )>"  # such as `<file>`: something to fill in, not two redirections
_TOKEN = lazy(
    rf"""(?P<comment>(?<!\S)#.*)|(?P<operator>&&|\|\||[;|()]|\d?>>?&?|(?!{_BLANK})<<?)|"""
    rf"""(?P<word>(?:"[^"]*"|'[^']*'|{_BLANK}|[^\s;|&()<>"'])+)"""
)
_PROMPT = lazy(r"\s*(?:[$%❯>]\s+|!(?=\w))?")
_OUTPUT_FLAG = lazy(
    r"-o|--(?:out|dest|log|report|cov|junit|exclude|ignore|save|target|prefix|name|grep)[\w-]*|-[km]|-run|-coverprofile"
)
_WRAPPERS = names.words("sudo time env exec nohup npx bunx uvx xvfb-run cross-env command watch")
_ENVIRONMENTS = names.words("uv poetry pdm pipenv hatch rye pixi bundle")
_ENVIRONMENT_FLAGS = names.words("--with --extra --group --python --package --project --directory")
_INTERPRETERS = names.words("python python3 node bash sh zsh ruby perl php tsx ts-node deno bun source . pwsh")
_READERS = names.words(
    "pytest go vitest jest playwright mypy ruff black eslint prettier tsc cat less head tail ls rspec rubocop cargo "
    "dotnet swift mocha flake8 pylint pyright vim code open grep rg find"
)
_MAKERS = names.words("mkdir touch rm rmdir mv ln tee")
_NOT_ABOUT_FILES = names.words(
    "git gh echo printf curl wget ssh scp export brew apt apt-get kubectl aws gcloud sed awk"
)
KNOWN = (
    _WRAPPERS | _ENVIRONMENTS | _INTERPRETERS | _READERS | _MAKERS | _NOT_ABOUT_FILES | {"cd", "cp", "docker", "pip"}
)
KNOWN |= RUNNERS.keys()
# Programs that come with the system or the language, and so are in no manifest.
NOT_PACKAGES = (
    _INTERPRETERS
    | _ENVIRONMENTS
    | _MAKERS
    | _NOT_ABOUT_FILES
    | names.words("cd cp docker pip cat ls find grep open make go cargo")
)


class Session:
    """The lines of one block, so that a `cd` or a file made on one line counts on the next."""

    def __init__(self) -> None:
        self._folders: tuple[str, ...] = ()  # where a command may be meant to run; empty until a `cd`
        self._made: set[str] = set()
        self._heredoc = ""

    def read(self, text: str, line: int, column: int, tone: Tone) -> Iterator[Mention]:
        if self._heredoc:
            self._heredoc = "" if text.strip() == self._heredoc else self._heredoc
            return
        if not text.strip():
            self._loosen()
        words: list[Word] = []
        redirect, moved = "", False
        prompt = _PROMPT.match(text)
        for token in [*_TOKEN.finditer(text[:2000], prompt.end() if prompt else 0), None]:
            if token and token["word"]:
                quoted = len(token[0]) > 1 and token[0][0] == token[0][-1] in "'\""
                word = Word(token[0][1:-1] if quoted else token[0], line, column + token.start() + quoted)
                if redirect == "<<":
                    self._heredoc = word.text.lstrip("-").strip("'\"")
                elif ">" in redirect:
                    self._made.add(posixpath.normpath(word.text))
                elif word.text != "\\":
                    words.append(word)
                redirect = ""
            elif token and token["operator"] and token[0].strip("012&") in (">", ">>", "<", "<<"):
                redirect = token[0]
            elif words:
                moved = moved or words[0].text in ("cd", "pushd")
                for mention in self._command(words):
                    written = text[mention.column - column :][: len(mention.text)]
                    # A wide gap in a command may be a blanked comment, which is no part of what was written.
                    kept = written.rpartition("     ")[2].lstrip() if mention.form == "target" else written
                    place = mention.column + len(written) - len(kept)
                    yield self._placed(mention._replace(text=kept, column=place), tone)
                words = []
        if moved and "&&" in text:
            self._loosen()

    def _loosen(self) -> None:
        # People write `cd web && npm test` and start the next line from the root again, or not.
        if self._folders and "" not in self._folders:
            self._folders = (*self._folders, "")

    def _placed(self, mention: Mention, tone: Tone) -> Mention:
        path = posixpath.normpath(mention.value)
        made = any(path == item or path.startswith(item + "/") for item in self._made)
        tone = weaker("quiet" if made else tone, mention.tone)
        bases = mention.bases or ("",)
        if self._folders or mention.bases:
            joined = (posixpath.join(folder, base) for folder in self._folders or ("",) for base in bases)
            return mention._replace(tone=tone, bases=tuple(path.rstrip("/") for path in joined), bases_only=True)
        return mention._replace(tone=tone)

    def _command(self, words: list[Word], through: str = "") -> Iterator[Mention]:
        """Reads one command.

        `through` is the tool that provides the program, such as `uv` in `uv run pytest`.
        """
        while words and (re.match(r"\w+=", words[0].text) or words[0].text in _WRAPPERS or words[0].text[:1] == "-"):
            through = words[0].text if words[0].text in ("npx", "bunx", "uvx") else through
            words = words[1:]
        if not words:
            return
        program, rest = words[0].text, words[1:]
        yield Mention("command", *words[0], words=words, details={"through": through})
        verb = rest[0].text if rest else ""
        if program in ("cd", "pushd"):
            yield from self._change_folder(rest)
        elif verb in ("run", "exec") and (
            program in _ENVIRONMENTS or (verb == "exec" and program in ("npm", "pnpm", "yarn"))
        ):
            yield from self._in_environment(rest[1:], program)
        elif program.rpartition("/")[2] in RUNNERS and (program != "deno" or verb == "task"):
            found, passed = arguments.read(words[0], rest)
            yield from (*found, *(path_mentions(words[0], "script", "plain") if "/" in program else ()))
            targets = [
                mention for mention in found if mention.form == "target" and mention.details["tool"] in TASK_FILES
            ]
            where = targets[0].bases if targets else ()
            unsure: Tone = "example" if targets and targets[0].details["package"] else "plain"
            yield from (found._replace(bases=where) for found in self._arguments(passed, unsure))
        elif program in _MAKERS or (program, verb) == ("git", "clone"):
            self._made.update(posixpath.normpath(word.text) for word in rest)
        elif program == "cp":
            yield from self._arguments(rest[:-1], "plain")
            self._made.update(posixpath.normpath(word.text) for word in rest[-1:])
        elif program in ("docker", "docker-compose", "pip"):
            files = [after for flag, after in pairwise(rest) if flag.text in ("-f", "--file", "-r")]
            yield from self._arguments(files, "plain")
        elif program in _INTERPRETERS or re.fullmatch(r"python3\.\d+", program):
            yield from self._interpreted(rest)
        elif "/" in program:
            yield from path_mentions(words[0], "script", "plain")
            yield from self._arguments(rest, "example")
        elif program not in _NOT_ABOUT_FILES:
            if program not in KNOWN and re.fullmatch(r"[a-z][\w-]+", program):
                yield arguments.target(words[0], words[0], "pyproject", sends_reader=False)
            yield from self._arguments(rest, "plain" if program in _READERS else "example")

    def _in_environment(self, words: list[Word], through: str) -> Iterator[Mention]:
        where: tuple[str, ...] = ()
        while words and words[0].text.startswith("-") and words[0].text != "-m":
            takes = words[0].text in _ENVIRONMENT_FLAGS
            where = (words[1].text,) if words[0].text == "--directory" and words[1:] else where
            words = words[1 + takes :]
        direct = bool(words) and (words[0].text == "-m" or words[0].text.endswith(".py"))
        for mention in self._interpreted(words) if direct else self._command(words, through):
            yield mention._replace(bases=where) if where else mention

    def _interpreted(self, words: list[Word]) -> Iterator[Mention]:
        for index, word in enumerate(words):
            if word.text in ("-c", "-e"):
                return
            if word.text == "-m" and (module := words[index + 1 :]):
                if target := names.as_module(module[0].text):
                    yield Mention("module", module[0].text, module[0].line, module[0].column, target)
                yield from self._arguments(module[1:], "plain" if module[0].text in _READERS else "example")
                return
            if not word.text.startswith("-") and word.text != "run":
                yield from path_mentions(word, "script", "plain")
                yield Mention("command", *word, words=words[index:], details={"through": "interpreter"})
                yield from self._arguments(words[index + 1 :], "example")
                return

    def _change_folder(self, words: list[Word]) -> Iterator[Mention]:
        folder = words[0].text.rstrip("/") if words else "~"
        if folder not in ("..", ".") and (spelling := names.as_path(folder, certain=True)):
            word = words[0]
            yield Mention("word", word.text, word.line, word.column, spelling.target + "/", details={"exact": True})
        starts = self._folders or ("",)
        joined = (posixpath.normpath(posixpath.join(start, folder)) for start in starts)
        self._folders = tuple(dict.fromkeys("" if path == "." else path for path in joined))[-4:]

    def _arguments(self, words: list[Word], tone: Tone) -> Iterator[Mention]:
        flag = ""
        for word in words:
            if word.text.startswith("-"):
                flag, equals, value = word.text.partition("=")
                if not equals:
                    continue
                word = Word(value, word.line, word.column + len(flag) + 1)
            if _OUTPUT_FLAG.fullmatch(flag):
                self._made.add(posixpath.normpath(word.text))
            elif " " not in word.text or "/" in word.text:
                yield from path_mentions(word, "argument", tone)
            flag = ""


def path_mentions(word: Word, form: Form, tone: Tone, certain: bool = False) -> Iterator[Mention]:
    """Yields one mention if the word spells a path."""
    if spelling := names.as_path(word.text, certain):
        yield Mention(form, *word, spelling.target, tone, fragment=spelling.fragment)
