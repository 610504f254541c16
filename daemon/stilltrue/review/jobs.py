"""The daily, weekly and monthly reviews. Running one twice has the effect of running it once."""

from collections.abc import Iterator, Sequence

from stilltrue import config
from stilltrue.check import run
from stilltrue.edits import writer
from stilltrue.errors import Failure
from stilltrue.git import layout
from stilltrue.ledger import Ledger
from stilltrue.ledger.reviews import Point
from stilltrue.lessons import recording
from stilltrue.model import FILE_KINDS, USER_LEVEL, Problem, Workspace
from stilltrue.notes import mode
from stilltrue.review import (
    auditing,
    decisions,
    expiry,
    news,
    promotion,
    questions,
    report,
    story,
    team_rules,
    unwanted,
    upkeep,
)
from stilltrue.review.decisions import Decision
from stilltrue.review.lessons import LoggedLesson
from stilltrue.review.load import Load
from stilltrue.review.report import Item, Report, Section
from stilltrue.system import clock, pathnames
from stilltrue.workspaces import worktrees

_DAYS = {"daily": 1, "weekly": 7, "monthly": 31}


def review(
    ledger: Ledger,
    name: str,
    settings: config.Settings,
    now: float,
    *,
    apply: bool = False,
    notify: bool = False,
    is_repeat: bool = False,
) -> Report:
    """Runs one review.

    `apply` carries out what the review would otherwise propose. Without `notify` its notice stays in the inbox.
    With `is_repeat` it only brings its report up to date, and starts no agent.
    """
    result = Report(name, now, job.last_run if (job := ledger.reviews.jobs().get(name)) else None)
    since = min(result.since or now, now - _DAYS[name] * clock.DAY)
    unaudited: list[Problem] = []
    if name == "monthly" and not is_repeat:
        result.changes.append(auditing.run_agent(ledger, settings, unaudited))
    checkouts, problems = verify_all(ledger, settings, now)
    problems += unaudited
    workspaces = worktrees.folded(checkouts)
    found = list(_stale(ledger, checkouts, workspaces, now))
    groups = promotion.own_groups(ledger, checkouts)
    if name == "monthly":
        result.changes += story.learned(groups, since), story.promotions(ledger, settings, since)
        result.changes.append(story.still_repeated(groups, since))
        found += _archive(ledger, workspaces, settings, result, problems, apply)
    else:
        found += _promotions(ledger, checkouts, groups, settings, result, problems, apply)
        result.changes.append(story.promotions(ledger, settings, since))
    if name == "daily":
        found += (*questions.about_waiting(ledger, now), *questions.about_pairs(ledger, groups, now))
        unwanted.offer(ledger, now)
        result.folded += story.logs_and_notes(ledger, workspaces, now)
    elif name == "weekly":
        found += _upkeep(ledger, workspaces, result, problems)
    else:
        for load in (Load(ledger, row) for row in workspaces if row.memories):
            found += _audit(ledger, load, result)
    problems += worktrees.problems(workspaces)
    result.problems = problems
    result.folded.append(
        Section("Could not be read", [Item(pathnames.short(one.where), one.message) for one in problems])
    )
    result.changes += story.changes(ledger, workspaces, since, now)
    result.changes.append(story.archived(ledger, since))
    _take_stock(ledger, workspaces, result)
    news.sift(ledger, result, [*decisions.of_problems(problems), *found])
    report.write(result)
    news.tell(ledger, result, notify)
    return result


def verify_all(ledger: Ledger, settings: config.Settings, now: float) -> tuple[list[Workspace], list[Problem]]:
    writer.recover()
    workspaces = []
    problems = [*dict.fromkeys(one for one in recording.drain(ledger, settings).values() if isinstance(one, Problem))]
    for root in (*run.present(ledger, settings), USER_LEVEL):
        try:
            if root and (repository := layout.of(root)) and repository.operation():
                problems.append(Problem(root, "it was not checked, because git is in the middle of an operation there"))
            else:
                workspaces.append(run.check(ledger, root, settings, now=now))
        except Failure as error:
            problems.append(Problem(root, str(error)))
    return workspaces, problems


def _stale(
    ledger: Ledger, checkouts: Sequence[Workspace], workspaces: Sequence[Workspace], now: float
) -> Iterator[Decision]:
    """Yields the decisions about stale memories. A worktree contributes only what its own branch broke."""
    wanted, main = ledger.usage.wanted(), {row.id for row in workspaces}
    for row in checkouts:
        errors = [finding for finding in ledger.checks.findings(row) if finding.severity == "error"]
        own = errors if row.id in main else worktrees.own_findings(row, errors)
        yield from decisions.of_findings("stale", Load(ledger, row), own, wanted, now)


def _promotions(
    ledger: Ledger,
    workspaces: Sequence[Workspace],
    groups: Sequence[Sequence[LoggedLesson]],
    settings: config.Settings,
    result: Report,
    problems: list[Problem],
    apply: bool,
) -> Iterator[Decision]:
    level, current = "user" if result.name == "daily" else "global", mode.current(settings)
    if current == "passive":
        return
    automatic = apply or (level == "user" and settings.promotion_auto and current == "active")
    for candidate in promotion.find(ledger, workspaces, groups):
        if candidate.level != level and candidate.logged:
            continue
        if candidate.lacks:
            result.near_misses.append(candidate)
        elif automatic and candidate.logged:
            try:
                with writer.locked():
                    changes = promotion.plan(ledger, candidate, settings, result.at)
                    promotion.apply(ledger, candidate, changes, settings, result.at)
                result.promoted += 1
            except Failure as error:
                problems.append(Problem(candidate.target, str(error)))
        else:
            result.candidates.append(candidate)
    yield from map(decisions.of_candidate, result.candidates)
    for_teams = team_rules.candidates(ledger, groups) if result.name == "daily" else ()
    yield from (decisions.of_candidate(one) for one in for_teams if not one.lacks)
    yield from decisions.of_failing_rules(groups if result.name == "weekly" else ())


def _upkeep(
    ledger: Ledger, workspaces: Sequence[Workspace], result: Report, problems: list[Problem]
) -> Iterator[Decision]:
    disabled, idle = Section("Disabled", []), Section("Work on idle branches", [])
    for row in (row for row in workspaces if row.memories):
        load = Load(ledger, row)
        lost = (finding for finding in ledger.checks.findings(row) if finding.kind in FILE_KINDS)
        yield from decisions.of_findings("loading", load, lost, {}, result.at)
        yield from decisions.of_disabled(load)
        yield from upkeep.duplicates(load)
        yield from _audit(ledger, load, result)
        disabled.items.extend(story.about(memory) for memory in load.memories if memory.disabled_by)
        if row.path and (cost := load.cost()):
            result.costs[row.path] = cost
        try:
            idle.items.extend(upkeep.on_idle_branches(load, result.at))
        except Failure as error:
            problems.append(Problem(row.path, str(error)))
    result.folded += (disabled, idle)


def _audit(ledger: Ledger, load: Load, result: Report) -> Iterator[Decision]:
    if (row := load.workspace).path:
        if shares := auditing.coverage(ledger, load, result.at):
            result.coverage[row.path] = ledger.reviews.add_coverage(row, shares)
        yield from auditing.to_do(load, result.at)


def _archive(
    ledger: Ledger,
    workspaces: Sequence[Workspace],
    settings: config.Settings,
    result: Report,
    problems: list[Problem],
    apply: bool,
) -> Iterator[Decision]:
    expired = expiry.archive_expired(ledger, workspaces, settings, result.at, apply)
    problems += expired.problems
    result.archived = len(expired.archived)
    expiry.prune(ledger, result.at)
    ledger.give_back()
    if memories := [lesson.memory for lesson in expired.proposed]:
        result.folded.append(Section("Expired", [story.about(one.memory, one.text[:140]) for one in expired.proposed]))
        keys = [decisions.key_of("expired", one.workspace, one.memory.id) for one in expired.proposed]
        text, command = f"Archive expired entries ({len(keys)})", "stilltrue review monthly --apply"
        yield Decision("expired", keys, text, command, 1, decisions.place_of(memories), memories=memories)


def _take_stock(ledger: Ledger, workspaces: Sequence[Workspace], result: Report) -> None:
    counts = ledger.memories.counts()
    result.states = {row.path: counts.get(row.path, {}) for row in workspaces if row.path or row.memories}
    ledger.reviews.add_point(Point(clock.day(result.at).isoformat(), result.total("fresh"), result.total("stale")))
    result.trend = ledger.reviews.trend()
