"""Records a lesson in the right log, by the mode: once a conversation, repeats counted, secrets masked."""

import json
import os
from typing import Literal, NamedTuple

from stilltrue import clock, config, places
from stilltrue.edits import log_files, writer
from stilltrue.formats import mode
from stilltrue.formats.log_writing import Log
from stilltrue.formats.logs import LogEntry
from stilltrue.git import layout
from stilltrue.language import likeness, secrets
from stilltrue.language.chinese import is_chinese
from stilltrue.ledger import Ledger
from stilltrue.model import Notice
from stilltrue.terminal import gist
from stilltrue.textfile import digest_of
from stilltrue.workspaces import locate

Kind = Literal["correction", "knowledge_gap", "best_practice", "insight", "error", "request"]
MAX_CHARS = 600
_LOGS = {"error": "ERRORS.md", "request": "FEATURE_REQUESTS.md"}


class Lesson(NamedTuple):
    kind: Kind
    content: str
    fix: str = ""


class Origin(NamedTuple):
    root: str | None
    session: str
    source: str  # what the entry's Source will say
    users_own: bool  # the user said it, so even Passive mode records it
    is_doubtful: bool = False  # it may not be the user who said it, so they are asked


class Recorded(NamedTuple):
    status: Literal["recorded", "repeated", "waiting", "skipped"]
    id: str = ""
    path: str = ""


def record(ledger: Ledger, lesson: Lesson, origin: Origin, settings: config.Settings, now: float) -> Recorded:
    lesson = Lesson(lesson.kind, *(" ".join(secrets.mask(text[:20_000]).split())[:MAX_CHARS] for text in lesson[1:]))
    origin = origin._replace(source=secrets.mask(origin.source)[:120])
    current, mark = mode.current(settings), f"said {digest_of(*lesson)}"
    if current == "passive" and not origin.users_own:
        return Recorded("skipped")
    repository = layout.of(origin.root) if origin.root else None
    commit = repository.head() if repository else None
    with writer.locked():
        marks = ledger.usage.marks(origin.session)
        if mark in marks:
            return Recorded("skipped")
        said = likeness.gist(lesson.content)
        earlier = (text for name, text in marks.items() if name.startswith("said "))
        is_new_here = not any(likeness.same(said, likeness.gist(text)) for text in earlier)
        if not is_new_here and not lesson.fix:
            return Recorded("skipped")
        if current == "strict" or origin.is_doubtful:
            result = _ask(ledger, lesson, origin, commit, now)
        else:
            result = _write(lesson, origin, commit, now, counts=is_new_here)
        ledger.usage.mark(origin.session, mark, now, lesson.content)
    return result


def accept(ledger: Ledger, notice: Notice, now: float) -> Recorded:
    values = json.loads(notice.payload)
    with writer.locked():
        result = _write(Lesson(*values["lesson"]), Origin(*values["origin"]), values["commit"], now, counts=True)
        ledger.notices.close(notice.id)
    return result


def folder_for(root: str | None) -> str:
    """Returns the folder of the logs that a lesson goes to.

    Nothing is added to a repository unless it has logs already, or its owner uses WorkBuddy.
    """
    if root is None:
        return places.user_logs()
    for name in (log_files.IN_WORKSPACE, ".learnings"):
        if os.path.isdir(f"{root}/{name}"):
            return f"{root}/{name}"
    if os.path.isdir(places.workbuddy()):
        return f"{root}/{log_files.IN_WORKSPACE}"
    repository = layout.of(root)
    return places.project_logs_outside(repository.main_root if repository else root)


def _ask(ledger: Ledger, lesson: Lesson, origin: Origin, commit: str | None, now: float) -> Recorded:
    workspace = locate.register(ledger, origin.root, "agent") if origin.root else None
    with ledger.transaction():
        for notice in ledger.notices.open() if lesson.fix else ():
            if notice.kind == "capture" and json.loads(notice.payload)["lesson"] == [*lesson[:2], ""]:
                ledger.notices.close(notice.id)  # the same error, before its fix was known
        text = f"Record this {lesson.kind.replace('_', ' ')}? {gist(lesson.content, 300)}"
        if lesson.fix:
            text += f"\nFix: {gist(lesson.fix, 200)}"
        payload = json.dumps({"lesson": lesson, "origin": origin, "commit": commit})
        notice_id = ledger.notices.add(
            "capture",
            workspace,
            now,
            f"{text}\nRun: stilltrue inbox accept ID, or reject",
            commit=commit,
            payload=payload,
            quiet=None,
        )
    ledger.notices.publish_count()
    return Recorded("waiting", notice_id)


def _write(lesson: Lesson, origin: Origin, commit: str | None, now: float, counts: bool) -> Recorded:
    folder, name, today = folder_for(origin.root), _LOGS.get(lesson.kind, "LEARNINGS.md"), clock.day(now)
    draft = writer.OpenFile(f"{folder}/{name}", origin.root or "")
    log = Log(name, draft.splice, learnings_dialect=folder.endswith("/.learnings"))
    said = likeness.gist(lesson.content)
    same = (
        e
        for e in log.entries
        if not e.complaints
        and (e.get("content") == lesson.content or likeness.same(said, likeness.gist(e.get("content"))))
    )
    if old := next(same, None):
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
        result = Recorded("recorded", log.add(fields, today), draft.path)
    others = (
        log_files.templates(folder, origin.root or "", chinese=is_chinese(lesson.content))
        if not folder.endswith("/.learnings")
        else []
    )
    writer.apply(
        "capture",
        [draft.change(), *(change for change in others if change.path != draft.path)],
        automatic=True,
        now=now,
    )
    return result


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
