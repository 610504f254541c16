"""Offers to forget the captured lessons that should not have been kept."""

from collections.abc import Iterable

from stilltrue import homes
from stilltrue.ledger import Ledger
from stilltrue.masking import secrets
from stilltrue.model import USER_LEVEL, Workspace
from stilltrue.notes.comments import squash
from stilltrue.review import lessons
from stilltrue.review.lessons import LoggedLesson
from stilltrue.system import digests, pathnames
from stilltrue.text.terminal import count, safe

_FAULTS = {"secret": "seem to contain a secret", "echo": "only repeat an instruction file"}


def offer(ledger: Ledger, now: float) -> None:
    """Raises a notice for the captured entries that look secret, and one for those that repeat an agent's files."""
    rows = [*ledger.workspaces.all(), *filter(None, [ledger.workspaces.get(USER_LEVEL)])]
    logged = list(lessons.logged(ledger, rows))
    found = {"secret": [one for one in logged if _is_ours(one) and _looks_secret(one)], "echo": echoes(ledger, logged)}
    with ledger.transaction():
        for kind, own in found.items():
            notices = ledger.notices.of_kind(kind)
            told = {name for notice, _ in notices for name in notice.payload.split()}
            if new := [one for one in own if one.memory.id not in told]:
                places_of = [f"{pathnames.short(one.path)}:{one.memory.line} {one.entry.id}" for one in new[:5]]
                ids = " ".join(one.memory.id for one in new)
                lines = [
                    f"Captured lessons that {_FAULTS[kind]}: {count(len(new), 'entry')}",
                    *places_of,
                    f"Run: stilltrue forget {ids}",
                ]
                ledger.notices.add(kind, None, now, "\n".join(map(safe, lines)), payload=ids)
    ledger.notices.publish_count()


def echoes(ledger: Ledger, logged: Iterable[LoggedLesson]) -> list[LoggedLesson]:
    """Returns the entries that an earlier version took from an instruction file for the user's own words."""
    old = [one for one in logged if one.is_captured and one.log == "LEARNINGS.md" and one.entry.status != "promoted"]
    old = [one for one in old if not ledger.captures.has(one.entry.id, digests.digest_of(one.entry.get("content")))]
    texts = {row: _instructions(ledger, row) for row in {one.workspace for one in old}}
    personal = _instructions(ledger, ledger.workspaces.get(USER_LEVEL)) if old else ""
    return [one for one in old if squash(one.text) in texts[one.workspace] or squash(one.text) in personal]


def _instructions(ledger: Ledger, row: Workspace | None) -> str:
    memories = (
        memory
        for role in ("instructions", "procedure")
        for memory in (ledger.memories.of(row, role=role) if row else ())
    )
    return "\n".join(squash(memory.text) for memory in memories if "<!-- promoted" not in memory.text)


def _is_ours(lesson: LoggedLesson) -> bool:
    return lesson.is_captured or lesson.is_user_level or pathnames.inside(lesson.path, homes.data())


def _looks_secret(lesson: LoggedLesson) -> bool:
    return any(secrets.evident(text) != text for text in (lesson.text, lesson.entry.get("fix")))
