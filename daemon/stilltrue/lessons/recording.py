"""Records a lesson in the right log, by the mode: once a conversation, repeats counted, secrets masked."""

import contextlib
import json
import os
import re
import time

from stilltrue import config, homes
from stilltrue.edits import writer
from stilltrue.errors import Failure
from stilltrue.git import layout
from stilltrue.language import likeness, words
from stilltrue.ledger import Ledger
from stilltrue.lessons import log_entries
from stilltrue.lessons.lesson import Capture, Lesson, Origin, Recorded
from stilltrue.lessons.workspace_terms import WorkspaceTerms
from stilltrue.masking import secrets
from stilltrue.model import Notice, Problem
from stilltrue.notes import mode
from stilltrue.system import pathnames, program_files
from stilltrue.system.digests import digest_of
from stilltrue.text import textfile
from stilltrue.text.terminal import gist
from stilltrue.workspaces import locate

MAX_CHARS = 600
_READ_CHARS = 4000  # more than is kept, so that a secret is not cut before it is recognised
_ATTEMPTS = 4
_SESSION = re.compile(r"[A-Za-z]{1,12} session (\S+)")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def masked(lesson: Lesson, known: secrets.Known) -> Lesson:
    return Lesson(
        lesson.kind, *(" ".join(secrets.mask(text[:_READ_CHARS], known).split())[:MAX_CHARS] for text in lesson[1:])
    )


def fingerprint(content: str) -> str:
    """Returns a digest of a lesson's ordinary words, which is the same whatever a workspace has vouched for."""
    return digest_of(*sorted(set(words.tokens(secrets.mask(content)))), length=20)


def record(
    ledger: Ledger,
    lesson: Lesson,
    origin: Origin,
    settings: config.Settings,
    now: float,
    known: secrets.Known | None = None,
    typed_at: float | None = None,
) -> Recorded:
    """`known` has the workspace's terms, and `typed_at` is when the user typed the lesson, if a transcript says so."""
    known = known or WorkspaceTerms(origin.root)
    lesson, origin = masked(lesson, known), origin._replace(source=_source(origin, known))
    current, mark = mode.current(settings), f"said {digest_of(*lesson)}"
    if current == "passive" and not origin.users_own:
        return Recorded("skipped")
    repository = layout.of(origin.root) if origin.root else None
    commit = repository.head() if repository else None
    with writer.locked():
        marks = ledger.usage.marks(origin.session)
        if mark in marks or _was_forgotten(ledger, lesson, origin, typed_at):
            return Recorded("skipped")
        said = likeness.gist(lesson.content)
        earlier = (text for name, text in marks.items() if name.startswith("said "))
        is_new_here = not any(likeness.same(said, likeness.gist(text)) for text in earlier)
        if not is_new_here and not lesson.fix:
            result = Recorded("skipped")
        elif current == "strict" or origin.is_doubtful:
            result = _ask(ledger, lesson, origin, commit, now)
        else:
            counts = is_new_here and ledger.usage.mark(origin.session, f"counted {mark}", now)
            result = _enqueue(ledger, Capture(lesson, origin, commit, now, counts), settings)
        with contextlib.suppress(Failure):  # the lesson is safe, even if the ledger has no room to note that
            ledger.usage.mark(origin.session, mark, now, lesson.content)
    return result


def _source(origin: Origin, known: secrets.Known) -> str:
    """A session's id is no secret."""
    named = _SESSION.match(origin.source)
    is_id = named and (origin.session.startswith(named[1]) or _UUID.fullmatch(named[1]))
    kept = named[0] if named and is_id else ""
    return (kept + secrets.mask(origin.source[len(kept) : _READ_CHARS], known))[:120]


def _was_forgotten(ledger: Ledger, lesson: Lesson, origin: Origin, typed_at: float | None) -> bool:
    """Whoever types a lesson again after forgetting it wants it back."""
    burials = ledger.captures.burials(fingerprint(lesson.content))
    return origin.session in burials if typed_at is None else typed_at < max(burials.values(), default=0)


def accept(ledger: Ledger, notice: Notice, now: float) -> Recorded:
    values = json.loads(notice.payload)
    capture = Capture(Lesson(*values["lesson"]), Origin(*values["origin"]), values["commit"], now, counts=True)
    with writer.locked():
        result = _enqueue(ledger, capture, config.load())
        ledger.notices.close(notice.id)
    return result


def drain(ledger: Ledger, settings: config.Settings) -> dict[str, Recorded | Problem]:
    """Writes the captures that wait, oldest first. Returns what became of each, by its file."""
    results: dict[str, Recorded | Problem] = {}
    with writer.locked() if queued() else contextlib.nullcontext():
        for path in queued():
            lesson, origin, *rest = json.loads(textfile.read(path))
            capture = Capture(Lesson(*lesson), Origin(*origin), *rest)
            # A kill may come once it has landed. Counted twice, it would be promoted too soon.
            program_files.save(path, json.dumps(capture._replace(counts=False)))
            # After one has failed, the others get no second try, or a hook could run out of time.
            for _ in range(1 if any(isinstance(one, Problem) for one in results.values()) else _ATTEMPTS):
                try:
                    results[path] = log_entries.write(ledger, capture, settings)
                except Failure as error:
                    results[path] = Problem(
                        "", f"a captured lesson is waiting, because {error}", "it will be tried again"
                    )
                else:
                    os.unlink(path)
                    break
            else:
                program_files.save(path, json.dumps(capture))
    return results


def queued() -> list[str]:
    folder = homes.data("captures")
    return (
        sorted(f"{folder}/{name}" for name in os.listdir(folder) if name.endswith(".json"))
        if os.path.isdir(folder)
        else []
    )


def _enqueue(ledger: Ledger, capture: Capture, settings: config.Settings) -> Recorded:
    """A capture is safe on disk before its log is tried, so that another writer or a kill only delays it."""
    program_files.save(path := homes.data("captures", f"{time.time_ns()}.json"), json.dumps(capture))
    try:
        result = drain(ledger, settings)[path]
    except OSError:  # such as a disk that this capture has filled
        return Recorded("queued")
    return result if isinstance(result, Recorded) else Recorded("queued")


def _ask(ledger: Ledger, lesson: Lesson, origin: Origin, commit: str | None, now: float) -> Recorded:
    if not ledger.persistent:
        raise Failure(f"the inbox in {pathnames.short(homes.data())} cannot be written")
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
