"""Which agents a user has, and those of their settings that decide what they load."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from stilltrue.git.layout import Layout
from stilltrue.model import Problem
from stilltrue.profiles import known
from stilltrue.profiles.known import LOADING


class Setup(NamedTuple):
    agents: tuple[str, ...]
    settings: Mapping[str, Any]  # by agent, in the form that its profile gives them


def installed() -> list[str]:
    return [name for name in known.installed() if name in LOADING]


def complaints(named: Iterable[str]) -> list[Problem]:
    unknown = (name for name in named if name.lower() not in LOADING)
    return [
        Problem("", f"`agents` names {name}, whose rules are not known", f"name {', '.join(LOADING)}")
        for name in unknown
    ]


def of(root: str, repository: Layout | None, named: Iterable[str] = ()) -> Setup:
    """Returns the user's agents and their settings. `named` adds agents that are not installed."""
    wanted, main = {*installed(), *map(str.lower, named)}, repository.main_root if repository else root
    settings = {name: loading.settings(root, main) for name, loading in LOADING.items() if name in wanted}
    return Setup(tuple(settings), settings)
