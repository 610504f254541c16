"""The daily, weekly and monthly reviews. Running one twice has the effect of running it once."""

import os
from collections.abc import Sequence

from stilltrue import clock, config, places
from stilltrue.check import run
from stilltrue.edits import writer
from stilltrue.errors import Failure
from stilltrue.formats import mode
from stilltrue.git import layout
from stilltrue.ledger import Ledger
from stilltrue.ledger.reviews import Point
from stilltrue.model import USER_LEVEL, Problem, Workspace
from stilltrue.recall import recording
from stilltrue.review import expiry, promotion, report, upkeep
from stilltrue.review.report import Report, Section
from stilltrue.review.upkeep import Item
from stilltrue.terminal import gist, safe
from stilltrue.workspaces import worktrees


def review(
    ledger: Ledger, name: str, settings: config.Settings, now: float, *, apply: bool = False, notify: bool = False
) -> Report:
    """Runs one review.

    `apply` carries out what the review would otherwise propose. Without `notify` its notice stays in the inbox.
    """
    result = Report(name, now)
    last_run = job.last_run if (job := ledger.reviews.jobs().get(name)) else None
    checkouts, problems = verify_all(ledger, settings, now)
    workspaces = worktrees.folded(checkouts)
    if name == "monthly":
        _monthly(ledger, workspaces, settings, result, problems, apply)
    else:
        _promotions(ledger, checkouts, settings, result, problems, apply)
        result.sections += (
            _daily(ledger, workspaces, now, last_run) if name == "daily" else _weekly(ledger, workspaces, now, problems)
        )
    problems += (p._replace(where=os.path.join(row.path, p.where)) for row in workspaces for p in row.problems)
    items = [Item(places.short(problem.where), problem.message) for problem in problems]
    result.sections.insert(0, Section("Could not be read", items, "Mend what could not be read: stilltrue status"))
    _take_stock(ledger, checkouts, result)
    report.write(result)
    _notify(ledger, result, notify)
    return result


def verify_all(ledger: Ledger, settings: config.Settings, now: float) -> tuple[list[Workspace], list[Problem]]:
    writer.recover()
    workspaces = []
    problems = [*dict.fromkeys(one for one in recording.drain(ledger, settings).values() if isinstance(one, Problem))]
    for root in (*run.present(ledger, settings), USER_LEVEL):
        try:
            if not (root and (repository := layout.of(root)) and repository.operation()):
                workspaces.append(run.check(ledger, root, settings, now=now))
        except Failure as error:
            problems.append(Problem(root, str(error)))
    return workspaces, problems


def _promotions(
    ledger: Ledger,
    workspaces: Sequence[Workspace],
    settings: config.Settings,
    result: Report,
    problems: list[Problem],
    apply: bool,
) -> None:
    level, current = "user" if result.name == "daily" else "global", mode.current(settings)
    if current == "passive":
        return
    automatic = apply or (level == "user" and settings.promotion_auto and current == "active")
    done = Section("Promoted", [])
    for candidate in promotion.find(ledger, workspaces, promotion.own_groups(ledger, workspaces)):
        if candidate.level != level and candidate.logged:
            continue
        if candidate.lacks:
            result.near_misses.append(candidate)
        elif automatic and candidate.logged:
            try:
                with writer.locked():
                    promotion.apply(
                        ledger, candidate, promotion.plan(ledger, candidate, settings, result.at), settings, result.at
                    )
                done.items.append(Item(places.short(candidate.target), candidate.text))
            except Failure as error:
                problems.append(Problem(candidate.target, str(error)))
        else:
            result.candidates.append(candidate)
    result.promoted = len(done.items)
    result.sections.append(done)


def _daily(ledger: Ledger, workspaces: Sequence[Workspace], now: float, last_run: float | None) -> list[Section]:
    since = min(last_run or now, now - clock.DAY)
    roots = {row.path for row in workspaces}
    projects = [row for row in workspaces if row.path != USER_LEVEL]
    without = (row for row in projects if not any(file.role == "log" for file in ledger.checks.files(row)))
    return [
        Section(
            "Went stale",
            [
                upkeep.about(m)
                for m in ledger.memories.changed_since(since, "stale")
                if m.state == "stale" and not m.gone_at and m.workspace in roots
            ],
        ),
        Section(
            "Healed",
            [
                upkeep.about(m)
                for m in ledger.memories.changed_since(since, "healed")
                if m.state != "stale" and m.workspace in roots
            ],
        ),
        Section(
            "Notes of the last 7 days", [item for row in projects for item in upkeep.recent_notes(ledger, row, now)]
        ),
        Section("Workspaces without logs", [Item(places.short(row.path), "") for row in without]),
    ]


def _weekly(ledger: Ledger, workspaces: Sequence[Workspace], now: float, problems: list[Problem]) -> list[Section]:
    sections = rewritten, repeated, untouched, oversized, unlinked = [
        Section("Their files were largely rewritten", [], "Reread memories whose files were rewritten"),
        Section("Duplicates", [], "Remove duplicates"),
        Section(
            f"Nothing to check, and untouched for {upkeep.UNTOUCHED_DAYS} days", [], "Confirm or delete old memories"
        ),
        Section("Too large to be loaded whole", [], "Shorten files that are too large for their agent"),
        Section("Not linked from their index", [], "Link or delete orphaned auto-memory files"),
    ]
    for row in workspaces:
        memories, files = [m for m in ledger.memories.of(row) if m.state != "disabled"], ledger.checks.files(row)
        repeated.items.extend(upkeep.duplicates(memories))
        untouched.items.extend(upkeep.untouched(memories, now))
        oversized.items.extend(upkeep.oversized(files))
        unlinked.items.extend(upkeep.unlinked(files))
        try:
            rewritten.items.extend(upkeep.rewritten(row, memories))
        except Failure as error:
            problems.append(Problem(row.path, str(error)))
    return [section._replace(items=list(dict.fromkeys(section.items))) for section in sections]


def _monthly(
    ledger: Ledger,
    workspaces: Sequence[Workspace],
    settings: config.Settings,
    result: Report,
    problems: list[Problem],
    apply: bool,
) -> None:
    expired = expiry.archive_expired(ledger, workspaces, settings, result.at, apply)
    problems += expired.problems
    result.archived = len(expired.archived)
    proposed, archived = (
        [upkeep.about(s.memory, f"{s.entry.id}: {gist(s.text, 120)}") for s in rows]
        for rows in (expired.proposed, expired.archived)
    )
    result.sections += [
        Section("Expired", proposed, "Archive expired entries: stilltrue review monthly --apply"),
        Section("Archived", archived),
    ]
    expiry.prune(ledger, result.at)
    ledger.give_back()


def _take_stock(ledger: Ledger, checkouts: Sequence[Workspace], result: Report) -> None:
    """Counts each repository once. Its worktrees add only what their own branches broke."""
    counts, workspaces = ledger.memories.counts(), worktrees.folded(checkouts)
    for row in sorted(checkouts, key=lambda row: (row.repository, row.is_linked)):
        errors = [finding for finding in ledger.checks.findings(row) if finding.severity == "error"]
        result.stale += errors if row in workspaces else worktrees.own_findings(row, errors)
    result.states = {row.path: counts.get(row.path, {}) for row in workspaces if row.path or row.memories}
    for root, states in result.states.items():  # another process may have checked between the two reads
        if "stale" in states and not any(finding.workspace == root for finding in result.stale):
            del states["stale"]
    ledger.reviews.add_point(Point(clock.day(result.at).isoformat(), result.total("fresh"), result.total("stale")))
    result.trend = ledger.reviews.trend()


def _notify(ledger: Ledger, result: Report, notify: bool) -> None:
    """Raises a review's notice, in the place of the last one's."""
    todos = result.todos()
    lines = (
        [f"{result.name.capitalize()} review: {todos[0].text}", *(todo.text for todo in todos[1:3])] if todos else []
    )
    text = "\n".join(map(safe, [*lines, f"Open: {places.short(result.path('html'))}"]))
    with ledger.transaction():
        earlier = [
            notice for notice in ledger.notices.open() if notice.kind == "review" and notice.payload == result.name
        ]
        for notice in earlier:
            if notice.text != text:
                ledger.notices.close(notice.id)
        if todos and all(notice.text != text for notice in earlier):
            ledger.notices.add("review", None, result.at, text, payload=result.name, quiet=0 if notify else None)
    ledger.notices.publish_count()
