"""The shape of a shell command: its programs, subcommands, flag names and paths, and no value that could be secret."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from stilltrue.text.patterns import lazy

GAP = "…"
# The words after these are subcommands, tasks or packages.
PROGRAMS = frozenset(
    (
        "git gh npm npx pnpm yarn bun bunx deno node pip pip3 pipx uv uvx poetry pdm conda python python3 pytest "
        "tox nox "
        "ruff mypy make just task cargo rustup go gem bundle rake rails composer dotnet mvn gradle gradlew swift "
        "docker "
        "podman kubectl helm terraform aws gcloud az brew apt apt-get dnf yum systemctl launchctl alembic prisma sudo "
        "env time xargs sh bash rm mv cp mkdir chmod chown rsync curl wget ssh sed jest vitest eslint prettier tsc"
    ).split()
)
TOOLS = PROGRAMS - {"make", "just", "task", "time", "go", "env"}  # without those that are also everyday words
_TAKES_SECRET = lazy(r"login|auth|config|set|secret|token|pass|key|credential|echo|printf")
_WORD = lazy(r"""&&|\|\||\d?[<>]+&?\d?|[;|&\n]|(?:"(?:\\.|[^"\\])*"?|'[^']*'?|\\.|[^\s;|&<>"'\\])+""")
_NAME = lazy(r"@?[a-z]+\d?(?:[-:_/.][a-z]+\d?){0,3}")
_MAX_WORDS = 3


class Shape(NamedTuple):
    text: str
    dropped: list[str]  # the values that it leaves out


def of(command: str, folder: str) -> Shape:
    """Returns the shape of a command that ran in `folder`. A path is kept only if it exists."""
    kept, dropped, simple = list[str](), list[str](), list[str]()
    for word in (*_WORD.findall(command[:4000].partition("<<")[0]), ""):
        if word not in ("&&", "||", ";", "|", "&", "\n", ""):
            simple.append(word)
            continue
        for own, shown in zip(simple, _shown(simple, folder), strict=True):
            kept.append(shown)
            dropped += [own.removeprefix(shown[:-1]).strip("\"'")] * shown.endswith(GAP)
        kept += [word.replace("\n", ";")] * bool(simple)
        simple = []
    return Shape(re.sub(rf"(?<!\S){GAP}(?: {GAP}(?!\S))+", GAP, " ".join(kept)).strip(" ;"), dropped)


def _shown(words: list[str], folder: str) -> Iterator[str]:
    room, is_first, is_value = 0, True, False
    for word in words:
        name, equals, _ = word.partition("=")
        if equals and re.fullmatch(r"[A-Za-z_]\w{0,40}|--?[A-Za-z][\w.-]{0,40}", name):
            yield f"{name}={GAP}"
        elif re.fullmatch(r"--[a-z][a-z0-9-]{0,40}|--?|-(?!p..)[A-Za-z]{1,8}|-\d|\d?[<>]+&?\d?", word):
            is_value = word not in ("-m", "--")
            yield word
            continue
        elif word.startswith("-"):
            yield word[:2] + GAP
        elif is_first and re.fullmatch(r"[\w./~+-]{1,80}", word):
            program, is_first = os.path.basename(word), False
            room = _MAX_WORDS if program in PROGRAMS else int("/" not in word and not _TAKES_SECRET.search(word))
            yield word
        elif _is_path(word, folder) or (re.fullmatch(r"[0-7]{3}", word) and not is_value):
            yield word
        elif room and not is_value and len(word) <= 30 and _NAME.fullmatch(word):
            room = 0 if _TAKES_SECRET.search(word) else _MAX_WORDS if word in PROGRAMS else room - 1
            yield word
        else:
            yield GAP
        is_value = False


def _is_path(word: str, folder: str) -> bool:
    path = word.strip("\"'").partition("::")[0]
    is_inside = bool(folder and path) and not os.path.relpath(os.path.join(folder, path), folder).startswith("..")
    return is_inside and "\0" not in path and os.path.lexists(os.path.join(folder, path))


def parts(command: str) -> list[list[str]]:
    """Returns the words of each simple command in a line, without `sudo` and assignments."""
    found = (
        [word for word in part.split() if word != "sudo" and not re.match(r"\w+=", word)]
        for part in re.split(r"&&|\|\||[;|\n]", command[:2000])
    )
    return [part for part in found if part]
