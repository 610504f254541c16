"""Finds the markers that git leaves in a file when a merge conflicts."""

from stilltrue.model import Problem
from stilltrue.text.patterns import lazy

_STEPS = (lazy(r"<{7,}(?: .*)?$"), lazy(r"={7,}\s*$"), lazy(r">{7,}(?: .*)?$"))
_SHOWS_ONE = lazy(r"(?i)conflict|marker|\bsearch\b|冲突")
_WORDS = "it contains merge conflict markers"


def first_marker(text: str) -> int | None:
    """Returns the line at which a conflict begins. A fenced block that is introduced as showing one is no conflict."""
    if "<<<<<<<" not in text:
        return None
    lines, step, start, fence = text.split("\n"), 0, 0, None
    for number, line in enumerate(lines):
        if not step and line.lstrip().startswith(("```", "~~~")):
            fence = number if fence is None else None
        elif _STEPS[step].match(line):
            start, step = start if step else number, (step + 1) % len(_STEPS)
            if not step and (
                fence is None or not _SHOWS_ONE.search(" ".join([*lines[max(0, fence - 6) : fence], lines[start][:15]]))
            ):
                return start + 1
    return None


def problems(name: str, text: str) -> list[Problem]:
    line = first_marker(text)
    return [Problem(f"{name}:{line}", _WORDS, "resolve it; until then nothing is written there")] if line else []


def is_conflict(problem: Problem) -> bool:
    return problem.message == _WORDS
