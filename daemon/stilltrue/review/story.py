"""What has happened since the last review, and the lists that a review folds away."""

import statistics
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from stilltrue import config
from stilltrue.ledger import Ledger
from stilltrue.model import Memory, Workspace
from stilltrue.notes import locations
from stilltrue.recall import delivery
from stilltrue.review import candidates
from stilltrue.review.decisions import place_of
from stilltrue.review.lessons import LoggedLesson
from stilltrue.review.report import Item, Section
from stilltrue.system import clock, pathnames
from stilltrue.text.terminal import count, gist

NOTE_DAYS = 7


def about(memory: Memory, text: str = "") -> Item:
    return Item(place_of([memory]), text or gist(delivery.lesson_of(memory) or memory.text, 140))


def changes(ledger: Ledger, workspaces: Sequence[Workspace], since: float, now: float) -> Iterator[Section]:
    """Yields the memories that went stale or were fixed, each with how long it was wrong."""
    roots = {row.path for row in workspaces}
    stale, mended = list[tuple[int, Memory]](), list[tuple[int, Memory]]()
    touched = {one[:2]: one for what in ("stale", "healed") for one in ledger.memories.changed_since(since, what)}
    touched |= {one[:2]: one for one in ledger.memories.changed_since(since, "gone") if one.state == "stale"}
    for memory in (memory for memory in touched.values() if memory.workspace in roots):
        events = ledger.memories.history(memory)
        began = memory.stale_since or max((event.at for event in events if event.what == "stale"), default=since)
        if memory.state == "stale" and not memory.gone_at:
            stale.append((int(now - began) // clock.DAY, memory))
        elif ends := [event.at for event in events if event.what in ("healed", "gone")]:
            mended.append((int(ends[-1] - began) // clock.DAY, memory))
    for title, how, rows in (("Went stale", "wrong for", stale), ("Healed", "fixed after", mended)):
        rows.sort(key=lambda row: -row[0])
        days = [max(0, row[0]) for row in rows]
        note = (
            f"{how} {count(statistics.median_low(days), 'day')} in the median, {days[0]} at most" if any(days) else ""
        )
        yield Section(title, [about(memory) for _, memory in rows], note)


def learned(groups: Sequence[Sequence[LoggedLesson]], since: float) -> Section:
    """Lists the lessons that were first seen in this time, those said most often first."""
    first, rows = clock.day(since), []
    for group in (group for group in groups if group[0].log == "LEARNINGS.md"):
        own = [one for one in group if not one.is_user_level] or group
        if min((day for one in group for day in one.days()), default=date.min) >= first:
            rows.append((sum(one.entry.occurrences for one in own), own[0]))
    rows.sort(key=lambda row: -row[0])
    items = [about(one.memory, gist(one.text, 140) + f" ({times} times)" * (times > 1)) for times, one in rows]
    return Section("Learned", items, is_open=True)


def still_repeated(groups: Sequence[Sequence[LoggedLesson]], since: float) -> Section:
    items = [
        about(group[0].memory, f"{gist(group[0].text, 140)} ({count(times, 'time')} since its promotion)")
        for group in groups
        if (times := candidates.corrections_since(group)) > 0
        and any(day >= clock.day(since) for one in group if not one.is_user_level for day in one.days())
    ]
    return Section("Promoted, and you still had to repeat it", items, is_open=True)


def promotions(ledger: Ledger, settings: config.Settings, since: float) -> Section:
    rules = delivery.promoted(ledger, settings)
    appeared = {one.id for one in ledger.memories.changed_since(since, "appeared")} if rules else ()
    new = (rule for rule in rules if any(one.id in appeared for one in rule.memories))
    return Section("Promoted", [about(rule.memories[0], gist(rule.text, 140)) for rule in new], is_open=True)


def archived(ledger: Ledger, since: float) -> Section:
    return Section("Archived", list(map(about, ledger.memories.changed_since(since, "archived"))))


def recent_notes(ledger: Ledger, workspace: Workspace, now: float) -> Iterator[Item]:
    days = {(clock.day(now) - timedelta(days=back)).isoformat() for back in range(NOTE_DAYS)}
    notes = (one for one in ledger.memories.of(workspace, role="journal") if locations.journal_date(one.file) in days)
    return (about(memory) for memory in notes if memory.kind == "section" or memory.agent != "workbuddy")


def logs_and_notes(ledger: Ledger, workspaces: Sequence[Workspace], now: float) -> Iterator[Section]:
    projects = [row for row in workspaces if row.path]
    notes = [item for row in projects for item in recent_notes(ledger, row, now)]
    yield Section(f"Notes of the last {NOTE_DAYS} days", notes)
    without = (row for row in projects if not any(file.role == "log" for file in ledger.checks.files(row)))
    yield Section("Workspaces without logs", [Item(pathnames.short(row.path), "") for row in without])
