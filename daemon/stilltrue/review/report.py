"""A review's result, and the Markdown file and HTML page that show it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from stilltrue import homes
from stilltrue.ledger.reviews import Coverage, Point
from stilltrue.model import Problem
from stilltrue.review import chores
from stilltrue.review.candidates import Candidate
from stilltrue.review.chores import Chore
from stilltrue.review.decisions import Decision
from stilltrue.review.load import Cost
from stilltrue.system import clock, pathnames, program_files
from stilltrue.text.terminal import count, safe

TO_DO = 10
_FOLDED = 200  # rows of one list on the page
_WIDTH, _HEIGHT = 1000, 200


class Item(NamedTuple):
    where: str
    text: str


class Section(NamedTuple):
    title: str
    items: list[Item]
    note: str = ""
    is_open: bool = False  # its items are shown, and not only counted


@dataclass
class Report:
    name: str
    at: float
    since: float | None  # the last review of this name
    states: dict[str, dict[str, int]] = field(default_factory=dict)  # by workspace
    costs: dict[str, Cost] = field(default_factory=dict)
    coverage: dict[str, list[Coverage]] = field(default_factory=dict)  # each workspace's, the oldest day first
    decisions: list[Decision] = field(default_factory=list)  # the most harmful first
    news: list[Decision] = field(default_factory=list)  # those of them that nothing has told of before
    in_daily: int = 0  # decisions that are left to the daily review
    changes: list[Section] = field(default_factory=list)
    folded: list[Section] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)
    near_misses: list[Candidate] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    trend: list[Point] = field(default_factory=list)
    archived: int = 0
    promoted: int = 0

    @property
    def workspaces(self) -> int:
        return sum(map(bool, self.states))

    @property
    def todo(self) -> list[Chore]:
        return chores.of(self.decisions)[:TO_DO]

    @property
    def unshown(self) -> list[Decision]:
        shown = {id(one) for chore in self.todo for one in chore.shown}
        return [one for one in self.decisions if id(one) not in shown]

    @property
    def nothing_to_do(self) -> str:
        more = f"{count(self.in_daily, 'thing')} in the daily review: stilltrue review daily"
        return f"Nothing new to do. You have {more}." if self.in_daily else "Nothing to do."

    def path(self, ending: str) -> str:
        return homes.data("reports", f"{clock.day(self.at)}-{self.name}.{ending}")

    def total(self, state: str) -> int:
        return sum(states.get(state, 0) for states in self.states.values())

    def lists(self) -> list[Section]:
        """Returns everything beyond the things to do."""
        rest = [Item(one.where, f"{one.text}: {one.command}") for one in self.unshown]
        near = [Item("", f"{one.text} (not yet: {'; '.join(one.lacks)})") for one in self.near_misses]
        every = (Section("More to decide", rest), Section("Nearly ready to promote", near), *self.folded)
        return [section for section in every if section.items]


def write(report: Report) -> None:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    def waste(root: str) -> int:
        return cost.stale + cost.doubled if (cost := report.costs.get(root)) else 0

    rows = [(root, states) for root, states in report.states.items() if states.get("stale") or waste(root)]
    values = {
        "report": report,
        "day": clock.day(report.at),
        "since": report.since and clock.day(report.since),
        "changes": [section for section in report.changes if section.items],
        "rows": sorted(rows, key=lambda row: (-waste(row[0]), -row[1].get("stale", 0), row[0])),
        "loaded": sum(cost.size for cost in report.costs.values()),
        "wasted": sum(map(waste, report.costs)),
        "audited": sorted(report.coverage.items(), key=lambda row: (-row[1][-1].stale - row[1][-1].due, row[0])),
        "most": TO_DO,
        "folded": _FOLDED,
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
        environment.filters.update(short=pathnames.short, count=count, kb=_kilobytes, percent="{:.0%}".format)
        program_files.save(report.path(ending), environment.get_template(f"report.{ending}.j2").render(values))


def _kilobytes(size: int) -> str:
    return f"{max(size / 1000, 0.1):,.1f} KB" if size else "none"


def _markdown_text(value: object) -> object:
    """Escapes a memory's markup, so that it shows as text."""
    return (
        re.sub(r"[\\`*<\[\]|&]|(?<!\w)_", lambda found: "\\" + found[0], safe(value))
        if isinstance(value, str)
        else value
    )


def _chart(trend: Sequence[Point]) -> dict[str, object] | None:
    if len(trend) < 2:
        return None
    days = [date.fromisoformat(point.day).toordinal() for point in trend]
    top = max(1, *(max(point.fresh, point.stale) for point in trend))

    def line(values: list[int]) -> str:
        heights = [f"{_HEIGHT * (1 - value / top):.1f}" for value in values]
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
