"""Path patterns: `*` and `?` within a name, `**` across folders, `{a,b}` lists. Matching never backtracks far."""

import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

MAX_EXPANSIONS = 64
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")


def is_glob(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern


def expand(pattern: str) -> list[str]:
    done: list[str] = []
    todo = [pattern]
    while todo and len(done) < MAX_EXPANSIONS:
        text = todo.pop()
        if found := _BRACES.search(text):
            todo += (text[: found.start()] + part.strip() + text[found.end() :] for part in found[1].split(",")[::-1])
        else:
            done.append(text)
    return done


def fixed_folder(pattern: str) -> str:
    """Returns the folders before the first wildcard."""
    return re.split(r"[*?{]", pattern, maxsplit=1)[0].rpartition("/")[0]


@lru_cache(maxsize=1024)
def matcher(pattern: str) -> Callable[[str], bool]:
    options = [_one(option.strip("/")) for option in expand(pattern)]
    return options[0] if len(options) == 1 else lambda path: any(option(path) for option in options)


def matches_any(path: str, patterns: Iterable[str]) -> bool:
    """Returns True if a pattern matches the path.

    As in `.gitignore`: a pattern with no slash matches at any depth, and a folder covers what is in it.
    """
    path = path.strip("/")
    return any(matcher(f"{'' if '/' in text.rstrip('/') else '**/'}{text.strip('/')}/**")(path) for text in patterns)


def _one(pattern: str) -> Callable[[str], bool]:
    # Brackets are literal: in real trees they are route names such as `[id]`.
    parts = [part.replace("[", "[[]") for part in re.sub(r"(?<![^/])\*\*(?=[^/*])", "**/*", pattern).split("/")]
    longest = max((piece.strip("/") for piece in re.split(r"[*?]+", pattern)), key=len)

    ending = "" if parts[-1] == "**" else re.split(r"[*?]", pattern)[-1].lstrip("/")

    def match(path: str) -> bool:
        if longest not in path or not path.endswith(ending):
            return False
        names = path.split("/")
        reached = {0}
        for part in parts:
            if part == "**":
                reached = set(range(min(reached), len(names) + 1))
            else:
                reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], part)}
            if not reached:
                return False
        return len(names) in reached

    return match
