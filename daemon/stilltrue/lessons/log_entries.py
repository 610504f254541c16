"""Writes a captured lesson into the right log, or counts it again there."""

import contextlib
import os
import random

from stilltrue import config, homes
from stilltrue.edits import journal, log_files, writer
from stilltrue.errors import Failure
from stilltrue.git import content, layout
from stilltrue.language import likeness, rules
from stilltrue.language.chinese import is_chinese
from stilltrue.ledger import Ledger
from stilltrue.lessons.lesson import Capture, Lesson, Origin, Recorded
from stilltrue.model import USER_LEVEL
from stilltrue.notes.log_writing import Log
from stilltrue.notes.logs import LogEntry
from stilltrue.system import clock, pathnames
from stilltrue.system.digests import digest_of

_LOGS = {"error": "ERRORS.md", "request": "FEATURE_REQUESTS.md"}


def write(ledger: Ledger, capture: Capture, settings: config.Settings) -> Recorded:
    lesson, origin, commit, now, counts = capture
    (folder, is_tracked), name = _folder(origin.root, settings), _LOGS.get(lesson.kind, "LEARNINGS.md")
    draft, today = writer.OpenFile(f"{folder}/{name}", origin.root or ""), clock.day(now)
    log = Log(name, draft.splice, learnings_dialect=folder.endswith("/.learnings"))
    if old := _repeated(ledger, log, capture, is_tracked):
        _repeat(log, old, lesson, origin, today.isoformat(), counts)
        result = Recorded("repeated", old.id, draft.path)
    else:
        is_open = lesson.kind == "request" or (lesson.kind == "error" and not lesson.fix)
        fields = {
            "type": "" if lesson.kind in _LOGS else lesson.kind,
            "content": lesson.content,
            "fix": lesson.fix,
            "source": origin.source,
            "date": today.isoformat(),
            "priority": "medium",
            "status": "pending" if is_open else "resolved",
            "tags": "[]",
            "source_commit": commit or "",
        }
        first = random.randrange(100, 900) if is_tracked else 1  # another machine may be writing on another branch
        result = Recorded(
            "recorded", log.add(fields, today, ledger.captures.ids_of(f"{today:%Y%m%d}"), first), draft.path
        )
    others = (
        log_files.templates(folder, origin.root or "", chinese=is_chinese(lesson.content))
        if not folder.endswith("/.learnings")
        else []
    )
    record = writer.apply(
        "capture",
        [draft.change(), *(change for change in others if change.path != draft.path)],
        automatic=True,
        now=now,
    )
    with contextlib.suppress(Failure, OSError):  # the lesson has landed, and must not be written again for want of room
        if origin.is_typed or not old:
            words = digest_of(old.get("content") if old else lesson.content)
            ledger.captures.add(result.id, words, origin.root or USER_LEVEL, now if origin.is_typed else None)
        if record:
            journal.shrink(record)
    return result


def has(ledger: Ledger, capture: Capture, settings: config.Settings) -> bool:
    """Returns True if the rule would only be counted again."""
    folder, is_tracked = _folder(capture.origin.root, settings)
    log = Log("LEARNINGS.md", writer.OpenFile(f"{folder}/LEARNINGS.md", capture.origin.root or "").splice)
    return _repeated(ledger, log, capture, is_tracked) is not None


def _repeated(ledger: Ledger, log: Log, capture: Capture, is_tracked: bool) -> LogEntry | None:
    content, origin, typed = capture.lesson.content, capture.origin, ledger.captures.typed()
    said = likeness.gist(content)
    for entry in (entry for entry in log.entries if not entry.complaints):
        text = entry.get("content")
        is_named = bool(origin.same_as) and likeness.key(text) == origin.same_as
        if not (is_named or text == content or likeness.same(said, likeness.gist(text))):
            continue
        # In a tracked log, somebody else's entry must not gain the user's count.
        if is_tracked and not ledger.captures.has(entry.id, digest_of(text)):
            continue
        if not origin.is_typed:
            return entry
        # The entry becomes the user's rule. It must be one that they have not put aside, and that smuggles nothing in.
        is_aside = entry.status == "wont_fix" or any(one.disabled_by for one in ledger.memories.named(entry.id))
        if not is_aside and (typed.get(entry.id, [""])[0] == digest_of(text) or not rules.additions(text, content)):
            return entry
    return None


def _folder(root: str | None, settings: config.Settings) -> tuple[str, bool]:
    """Returns the folder of the logs that a lesson goes to, and whether git tracks them.

    Nothing is added to a repository unless it has logs already, or its owner uses WorkBuddy.
    """
    if root is None:
        return homes.user_logs(), False
    repository = layout.of(root) if os.path.isdir(root) else None
    outside = homes.project_logs_outside(repository.main_root if repository else root), False
    names = [name for name in (log_files.IN_WORKSPACE, ".learnings") if os.path.isdir(f"{root}/{name}")]
    names += [log_files.IN_WORKSPACE] * (os.path.isdir(homes.workbuddy()) and os.path.isdir(root))
    if not names or repository is None:
        return (f"{root}/{names[0]}", False) if names else outside
    is_tracked = any(path.startswith(f"{names[0]}/") for path in content.index(root))
    if not settings.capture_tracked:
        # Halfway through a rebase the index is no guide, and a worktree takes its untracked files with it.
        return (
            outside if is_tracked or repository.operation() or repository.is_linked else (f"{root}/{names[0]}", False)
        )
    if repository.operation():
        raise Failure(f"git is in the middle of a rebase or merge in {pathnames.short(root)}")
    return f"{root}/{names[0]}", is_tracked


def _repeat(log: Log, entry: LogEntry, lesson: Lesson, origin: Origin, today: str, counts: bool) -> None:
    if counts:
        log.set(entry, "occurrences", str(entry.occurrences + 1))
        log.set(entry, "last_seen", today)
        if origin.source != entry.get("source") and len(entry.listed("see_also")) < 20:
            log.extend(entry, "see_also", [f"task:{digest_of(origin.source, length=8)}"])
    if lesson.fix and not entry.get("fix"):
        log.set(entry, "fix", lesson.fix)
        if entry.status in ("pending", "in_progress"):
            log.set(entry, "status", "resolved")
