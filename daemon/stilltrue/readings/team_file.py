"""The readings that a team shares. They come from a clone, so nothing in them is taken on trust."""

import os
from collections.abc import Callable, Collection
from functools import cache

from stilltrue.errors import Unreadable
from stilltrue.model import TEAM_READINGS, Problem, Reading
from stilltrue.notes import locations
from stilltrue.readings import rows
from stilltrue.system import clock, pathnames
from stilltrue.text import textfile

MAX_BYTES = 32 * 1024 * 1024


def load(root: str, memory_files: Collection[str], now: float) -> tuple[list[Reading], list[Problem]]:
    """Reads the team's readings. An invalid line is reported, and the others are kept."""
    path = os.path.join(root, TEAM_READINGS)
    if not root or not os.path.lexists(path):
        return [], []
    if not pathnames.inside(os.path.realpath(path), root):
        return [], [Problem(TEAM_READINGS, "it is a symbolic link that points outside the workspace")]
    try:
        text = textfile.read(path, MAX_BYTES)
    except Unreadable as error:
        return [], [Problem(TEAM_READINGS, f"its readings were left out, because {error}")]

    @cache
    def is_own_note(name: str) -> bool:
        return is_note(os.path.realpath(os.path.join(root, name)).removeprefix(f"{root}/"), memory_files)

    readings, faults = [], []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            readings += [_checked(rows.loaded(line), is_own_note, now)] if line.strip() else []
        except (ValueError, OverflowError, RecursionError) as error:
            faults.append((number, "it is not JSON" if "line 1 column" in str(error) else str(error)))
    more = f", and so were {len(faults) - 1:,} more" if faults[1:] else ""
    problems = [Problem(TEAM_READINGS, f"line {number} was left out ({why}){more}") for number, why in faults[:1]]
    return readings, problems


def _checked(reading: Reading, is_own_note: Callable[[str], bool], now: float) -> Reading:
    for one in reading.evidence:
        if one.sort == "quote" and is_own_note(one.path):
            raise ValueError(f"it quotes {one.path}, which is a memory file")
    if not 0 <= reading.at <= now + clock.DAY:  # a reading from the future would overrule every later one
        raise ValueError("its date is invalid")
    return reading


def is_note(path: str, memory_files: Collection[str]) -> bool:
    """Returns True for a memory file or a file of readings. Neither can serve as evidence."""
    return path in memory_files or path == TEAM_READINGS or locations.classify("", path) is not None
