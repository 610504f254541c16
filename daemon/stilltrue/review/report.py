"""A review's result, and the Markdown file and HTML page that show it."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from stilltrue import clock, places
from stilltrue.announce import fix_command
from stilltrue.ledger.reviews import Point
from stilltrue.model import Finding
from stilltrue.review.candidates import Candidate
from stilltrue.review.upkeep import Item
from stilltrue.terminal import count, safe

SHOWN = 200  # rows of one list; the page says how many more there are
_NAMED_WORKSPACES = 5
_WIDTH, _HEIGHT = 1000, 200


class Section(NamedTuple):
    title: str
    items: list[Item]
    todo: str = ""  # what to do about them, and after a colon the command for it


class Todo(NamedTuple):
    text: str
    command: str = ""
    anchor: str = ""


@dataclass
class Report:
    name: str
    at: float
    states: dict[str, dict[str, int]] = field(default_factory=dict)  # by workspace
    stale: list[Finding] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)
    near_misses: list[Candidate] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    trend: list[Point] = field(default_factory=list)
    archived: int = 0
    promoted: int = 0

    def path(self, ending: str) -> str:
        return places.data("reports", f"{clock.day(self.at)}-{self.name}.{ending}")

    def total(self, state: str) -> int:
        return sum(states.get(state, 0) for states in self.states.values())

    def todos(self) -> list[Todo]:
        stale = {root: states["stale"] for root, states in self.states.items() if states.get("stale")}
        in_worktrees = {
            (finding.workspace, finding.memory) for finding in self.stale if finding.workspace not in self.states
        }
        stale |= Counter(root for root, _ in sorted(in_worktrees))
        worst, found = sorted(stale, key=lambda root: -stale[root]), []
        for root in worst[:_NAMED_WORKSPACES]:
            command = fix_command(next(finding for finding in self.stale if finding.workspace == root))
            found.append(Todo(f"Mend {count(stale[root], 'stale memory')} in {_name(root)}", command, "stale"))
        if rest := len(worst[_NAMED_WORKSPACES:]):
            text = f"Mend stale memories in {count(rest, 'more workspace')}"
            found.append(Todo(text, "stilltrue check --all", "stale"))
        if self.candidates:
            text = f"Decide on {count(len(self.candidates), 'lesson')} to promote"
            found.append(Todo(text, "stilltrue promote", "candidates"))
        for number, section in enumerate(self.sections):
            if section.todo and section.items:
                text, _, command = section.todo.partition(": ")
                found.append(Todo(f"{text} ({len(section.items)})", command, f"section-{number}"))
        return found


def write(report: Report) -> None:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    rows = sorted(report.states.items(), key=lambda row: (-row[1].get("stale", 0), row[0]))
    values = {
        "report": report,
        "day": clock.day(report.at),
        "rows": rows,
        "shown": SHOWN,
        "chart": _chart(report.trend),
    }
    for ending, finish in (
        ("md", _markdown_text),
        ("html", lambda value: safe(value) if isinstance(value, str) else value),
    ):
        environment = Environment(
            loader=PackageLoader("stilltrue.review"),
            autoescape=ending == "html",
            undefined=StrictUndefined,
            finalize=finish,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters.update(name=_name, short=places.short, fix_command=fix_command, count=count)
        places.save(report.path(ending), environment.get_template(f"report.{ending}.j2").render(values))


def _name(root: str) -> str:
    return os.path.basename(root) or "user level"


def _markdown_text(value: object) -> object:
    """Escapes a memory's markup, so that it shows as text."""
    return (
        re.sub(r"[\\`*<\[\]|&]|(?<!\w)_", lambda found: "\\" + found[0], safe(value))
        if isinstance(value, str)
        else value
    )


def _chart(trend: Sequence[Point]) -> dict[str, object] | None:
    if not trend:
        return None
    days = [date.fromisoformat(point.day).toordinal() for point in trend]
    top = max(1, *(max(point.fresh, point.stale) for point in trend))

    def line(values: list[int]) -> str:
        heights = [f"{_HEIGHT * (1 - value / top):.1f}" for value in values]
        if len(days) == 1:
            return f"0,{heights[0]} {_WIDTH},{heights[0]}"
        return " ".join(
            f"{_WIDTH * (day - days[0]) / (days[-1] - days[0]):.1f},{y}" for day, y in zip(days, heights, strict=True)
        )

    return {
        "top": top,
        "fresh": line([p.fresh for p in trend]),
        "stale": line([p.stale for p in trend]),
        "first": trend[0],
        "last": trend[-1],
    }
