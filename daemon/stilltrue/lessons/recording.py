"""Records a lesson in the right log, by the mode: once a conversation, repeats counted, secrets masked."""

import contextlib
import json
import os
import re
import time
from collections.abc import Iterable, Sequence

from stilltrue import config, homes
from stilltrue.edits import writer
from stilltrue.errors import Failure
from stilltrue.git import layout
from stilltrue.language import likeness, words
from stilltrue.ledger import Ledger
from stilltrue.lessons import log_entries, waiting
from stilltrue.lessons.lesson import RULES, Capture, Lesson, Origin, Recorded
from stilltrue.lessons.workspace_terms import WorkspaceTerms
from stilltrue.masking import secrets
from stilltrue.model import Notice, Problem
from stilltrue.notes import mode
from stilltrue.system import program_files
from stilltrue.system.digests import digest_of
from stilltrue.text import textfile

MAX_CHARS = 600
_READ_CHARS = 4000  # more than is kept, so that a secret is not cut before it is recognised
_ATTEMPTS = 4
_MAYBE = "said maybe"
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
    """Records a lesson. `known` has the workspace's terms, and `typed_at` is when the user typed it, if known."""
    known = known or WorkspaceTerms(origin.root)
    lesson, origin = masked(lesson, known), origin._replace(source=_source(origin, known))
    current = mode.current(settings)
    if current == "passive" and not origin.users_own:
        return Recorded("skipped")
    repository = layout.of(origin.root) if origin.root else None
    capture = Capture(lesson, origin, repository.head() if repository else None, now, counts=True)
    mark = f"{_MAYBE if origin.doubt else 'said'} {digest_of(*lesson)}"
    with writer.locked():
        marks = ledger.usage.marks(origin.session)
        if origin.same_as and not origin.is_doubtful:
            ledger.captures.pair(likeness.key(lesson.content), origin.same_as, is_same=True)
        if mark in marks or _was_forgotten(ledger, lesson, origin, typed_at):
            return Recorded("skipped")
        # What only waits does not stand in the way of the same rule in surer words.
        said = {name: text for name, text in marks.items() if name.startswith("said ")}
        is_new_here = not _is_among(lesson, (t for name, t in said.items() if origin.doubt or _MAYBE not in name))
        if not is_new_here and not lesson.fix:
            result = Recorded("skipped")
        else:
            asks = current == "strict" or origin.is_doubtful
            result = _ask(ledger, capture, settings, asks) or _keep(ledger, capture, settings, is_new_here)
        with contextlib.suppress(Failure):  # the lesson is safe, even if the ledger has no room to note that
            ledger.usage.mark(origin.session, mark, now, lesson.content)
    return result


def supersede(ledger: Ledger, lessons: Sequence[Lesson], origin: Origin, now: float) -> None:
    """Notes that an agent has put these typed sentences in its own words, so that they are not recorded as well."""
    prints = {fingerprint(lesson.content) for lesson in lessons}
    for one in prints:
        ledger.usage.mark(origin.session, f"quoted {one}", now)
    for notice, capture, _ in waiting.every(ledger):
        if capture.origin.session == origin.session and fingerprint(capture.lesson.content) in prints:
            ledger.notices.delete(notice.id)
    ledger.notices.publish_count()


def was_superseded(ledger: Ledger, lesson: Lesson, session: str) -> bool:
    return f"quoted {fingerprint(lesson.content)}" in ledger.usage.marks(session)


def _is_among(lesson: Lesson, texts: Iterable[str]) -> bool:
    said = likeness.gist(lesson.content)
    return any(likeness.same(said, likeness.gist(text)) for text in texts)


def _ask(ledger: Ledger, capture: Capture, settings: config.Settings, always: bool) -> Recorded | None:
    """Puts a lesson in the inbox, or returns None if no confirmation is needed.

    An unsure rule needs none once a second session has it.
    """
    lesson, origin = capture[:2]
    if origin.doubt:
        asked = [one for one in waiting.every(ledger) if _is_among(lesson, [one.capture.lesson.content])]
        if any(one.is_rejected for one in asked):
            return Recorded("skipped")
        marks = ledger.usage.lesson_marks()
        before = (text for session, mark, text in marks if session != origin.session and mark.startswith("said "))
        always = always or not (_is_among(lesson, before) or log_entries.has(ledger, capture, settings))
        if always and (own := [one for one in asked if one.capture.origin.root == origin.root]):
            return Recorded("waiting", own[0].notice.id)
    return Recorded("waiting", waiting.add(ledger, capture)) if always else None


def _keep(ledger: Ledger, capture: Capture, settings: config.Settings, is_new_here: bool) -> Recorded:
    """Writes a lesson.

    A typed rule closes its pending questions, and each from another session counts as an occurrence.
    """
    lesson, origin = capture[:2]
    for notice, asked, is_rejected in waiting.every(ledger) if origin.is_typed else ():
        if asked.origin.doubt and not is_rejected and _is_among(lesson, [asked.lesson.content]):
            if asked.origin.is_typed and asked.origin.session != origin.session:
                _enqueue(ledger, asked, settings)
            ledger.notices.delete(notice.id)
            ledger.notices.publish_count()
    counts = is_new_here and ledger.usage.mark(origin.session, f"counted said {digest_of(*lesson)}", capture.at)
    return _enqueue(ledger, capture._replace(counts=counts), settings)


def _source(origin: Origin, known: secrets.Known) -> str:
    """Returns the Source field. A session's id is not masked."""
    named = _SESSION.match(origin.source)
    is_id = named and (origin.session.startswith(named[1]) or _UUID.fullmatch(named[1]))
    kept = named[0] if named and is_id else ""
    return (kept + secrets.mask(origin.source[len(kept) : _READ_CHARS], known))[:120]


def _was_forgotten(ledger: Ledger, lesson: Lesson, origin: Origin, typed_at: float | None) -> bool:
    """Returns True if the user had this lesson forgotten, and has not typed it again since."""
    burials = ledger.captures.burials(fingerprint(lesson.content))
    return origin.session in burials if typed_at is None else typed_at < max(burials.values(), default=0)


def accept(ledger: Ledger, notice: Notice, now: float) -> Recorded:
    lesson, origin, commit, *_ = waiting.Waiting.of(notice).capture
    origin = origin._replace(is_typed=origin.users_own and lesson.kind in RULES)
    with writer.locked():
        result = _enqueue(ledger, Capture(lesson, origin, commit, now, counts=True), config.load())
        if origin.same_as:
            ledger.captures.pair(likeness.key(lesson.content), origin.same_as, is_same=True)
        ledger.notices.delete(notice.id)  # one that is merely closed was rejected
    ledger.notices.publish_count()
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
    """Saves a capture to disk before its log is written, so that a conflict or a kill only delays it."""
    program_files.save(path := homes.data("captures", f"{time.time_ns()}.json"), json.dumps(capture))
    try:
        result = drain(ledger, settings)[path]
    except OSError:  # such as a disk that this capture has filled
        return Recorded("queued")
    return result if isinstance(result, Recorded) else Recorded("queued")
