"""Log entries that have expired, and their move to the archive. Also prunes what stilltrue itself keeps."""

import contextlib
import os
from collections.abc import Sequence
from typing import NamedTuple

from stilltrue import config, homes
from stilltrue.check import run
from stilltrue.edits import archive, checked, journal, writer
from stilltrue.errors import Failure
from stilltrue.ledger import Ledger
from stilltrue.mending import marks
from stilltrue.model import Problem, Workspace
from stilltrue.notes.logs import CLOSED
from stilltrue.review import lessons
from stilltrue.review.forgetting import is_tracked
from stilltrue.review.lessons import LoggedLesson
from stilltrue.system import clock, known_encodings

_ONE_OFF_DAYS = 30
KEEP_DAYS = {"backups": 90, "reports": 90, "history": 365, "sessions": 30}


class Expired(NamedTuple):
    archived: list[LoggedLesson]
    proposed: list[LoggedLesson]
    problems: list[Problem]


def has_expired(lesson: LoggedLesson, days: int, now: float) -> bool:
    entry, memory = lesson.entry, lesson.memory
    if entry.status not in CLOSED and entry.priority in ("high", "critical"):
        return False
    last_seen = max(lesson.days(), default=clock.day(memory.edited_at))
    unseen = entry.status in CLOSED and (clock.day(now) - last_seen).days >= days
    # An error that an agent met once, and that found no fix, teaches nothing.
    is_one_off = lesson.log == "ERRORS.md" and lesson.is_captured and entry.occurrences == 1 and not entry.get("fix")
    unseen |= is_one_off and (clock.day(now) - last_seen).days >= min(days, _ONE_OFF_DAYS)
    return unseen or (memory.stale_since is not None and now - memory.stale_since >= days * clock.DAY)


def archive_expired(
    ledger: Ledger, workspaces: Sequence[Workspace], settings: config.Settings, now: float, everything: bool
) -> Expired:
    """Archives the expired entries. Without `everything`, those in a log that git tracks are only proposed."""
    by_log: dict[str, list[LoggedLesson]] = {}
    for lesson in lessons.logged(ledger, workspaces):
        if has_expired(lesson, settings.archive_days, now):
            by_log.setdefault(lesson.path, []).append(lesson)
    result = Expired([], [], [])
    for path, group in by_log.items():
        try:
            if everything or (
                settings.archive_auto and not any(map(is_tracked, (path, archive.destination(group[0].memory, now))))
            ):
                _move(ledger, group, settings, now)
                result.archived.extend(group)
            else:
                result.proposed.extend(group)
        except Failure as error:
            result.problems.append(Problem(path, str(error)))
    return result


def prune(ledger: Ledger, now: float) -> None:
    before = {name: now - days * clock.DAY for name, days in KEEP_DAYS.items()}
    with writer.locked():
        for record in list(journal.records()):
            # `agents uninstall` restores a settings file from its backup.
            if (
                record.at < before["sessions" if record.label == "capture" else "backups"]
                and record.label != "agents install"
            ):
                journal.discard(record)
    with contextlib.suppress(FileNotFoundError):
        for name in os.listdir(homes.data("reports")):
            if name[:10] < clock.day(before["reports"]).isoformat():
                os.unlink(homes.data("reports", name))
    known_encodings.forget(before["reports"])
    with ledger.transaction():
        ledger.memories.prune(before["history"])
        ledger.readings.prune(before["history"])
        ledger.notices.prune(before["reports"])
        ledger.reviews.prune(clock.day(before["history"]).isoformat())
        ledger.usage.prune(before["sessions"])


def _move(ledger: Ledger, group: list[LoggedLesson], settings: config.Settings, now: float) -> None:
    workspace, memories = group[0].workspace, [lesson.memory for lesson in group]
    with writer.locked():
        draft = checked.open_file(ledger, workspace, memories[0].file)
        if not {(m.id, m.line, m.words) for m in ledger.memories.of(workspace, role="log")}.issuperset(
            (m.id, m.line, m.words) for m in memories
        ):
            raise Failure("it changed during the review, so nothing in it was archived")
        changes = archive.move(draft, memories, now)
        writer.apply("archive", changes, now=now)
    with ledger.transaction():
        for memory in memories:
            marks.archived(ledger, memory, now, changes[0].path)
    run.check(ledger, workspace.path, settings, now=now)
