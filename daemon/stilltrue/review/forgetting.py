"""Erases lessons from wherever stilltrue has put them, and offers to do so for those that should not have been kept."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from stilltrue import config, places, textfile
from stilltrue.check import run
from stilltrue.edits import journal, writer
from stilltrue.edits.journal import FileChange
from stilltrue.errors import Failure
from stilltrue.formats import logs
from stilltrue.formats.comments import squash
from stilltrue.git import content, layout
from stilltrue.language import rules, secrets
from stilltrue.ledger import Ledger
from stilltrue.model import USER_LEVEL, Memory, Workspace
from stilltrue.recall import recording
from stilltrue.review import lessons
from stilltrue.review.lessons import LoggedLesson
from stilltrue.terminal import count, safe

_FAULTS = {"secret": "seem to hold a secret", "echo": "only repeat an instruction file"}


class Forgotten(NamedTuple):
    files: list[str]
    committed: list[str]  # those of them that git's history still has
    problems: list[str]


def forget(ledger: Ledger, memories: Sequence[Memory], settings: config.Settings) -> Forgotten:
    """Erases these entries, their copies and the rules that were promoted from them. No backup of it is kept."""
    entries = [entry for memory in memories for entry in logs.entries(memory.text)[:1] if memory.role == "log"]
    if len(entries) < len(memories):
        raise Failure("only an entry of a learnings log can be forgotten; edit any other memory in its file")
    texts = {_plain(entry.get("content")) for entry in entries}
    texts |= {rules.worded(text) for text in texts} - {""}
    with writer.locked():
        changes, roots = _changes(ledger, texts, {memory.workspace for memory in memories})
        quotes = sorted({*texts, *(line for entry in entries for line in entry.get("content").split("\n") if line)})
        _erase_copies(quotes)
        writer.apply(journal.ERASING, changes, automatic=True)  # last, so that after a kill the entry is there to name
    problems = []
    for root in roots:
        try:
            run.check(ledger, root, settings)
        except Failure as error:
            problems.append(f"the ledger keeps its copy until {root} can be checked: {error}")
    ledger.captures.erase([*quotes, *(json.dumps(text)[1:-1] for text in quotes)])
    ledger.notices.publish_count()
    paths = [change.path for change in changes]
    return Forgotten(paths, list(filter(is_tracked, paths)), problems)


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
                places_of = [f"{places.short(one.path)}:{one.memory.line} {one.entry.id}" for one in new[:5]]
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
    old = [one for one in old if not ledger.captures.has(one.entry.id, textfile.digest_of(one.entry.get("content")))]
    texts = {row: _instructions(ledger, row) for row in {one.workspace for one in old}}
    personal = _instructions(ledger, ledger.workspaces.get(USER_LEVEL)) if old else ""
    return [one for one in old if squash(one.text) in texts[one.workspace] or squash(one.text) in personal]


def is_tracked(path: str) -> bool:
    """Returns True if any repository tracks the file. A user-level log may live in one that holds dotfiles."""
    real = os.path.realpath(path)
    root = layout.find_root(os.path.dirname(real))
    return root is not None and real[len(root) + 1 :] in content.index(root)


def _instructions(ledger: Ledger, row: Workspace | None) -> str:
    memories = (
        memory
        for role in ("instructions", "procedure")
        for memory in (ledger.memories.of(row, role=role) if row else ())
    )
    return "\n".join(squash(memory.text) for memory in memories if "<!-- promoted" not in memory.text)


def _is_ours(lesson: LoggedLesson) -> bool:
    return lesson.is_captured or lesson.is_user_level or places.inside(lesson.path, places.data())


def _looks_secret(lesson: LoggedLesson) -> bool:
    return any(secrets.mask(text) != text for text in (lesson.text, lesson.entry.get("fix")))


def _changes(ledger: Ledger, texts: set[str], own: set[str]) -> tuple[list[FileChange], list[str]]:
    """Returns the changes to files, and the workspaces that have those."""
    changes, roots = dict[str, FileChange](), set(own)
    for row in (*ledger.workspaces.all(), *filter(None, [ledger.workspaces.get(USER_LEVEL)])):
        files = [file.path for file in ledger.checks.files(row) if file.role == "log" or not row.path]
        folders = {os.path.dirname(path) for path in files if os.path.isdir(os.path.dirname(path))}
        files += (f"{folder}/{name}" for folder in folders for name in os.listdir(folder) if "-archive-" in name)
        for path in (path for path in files if any(text in _plain(textfile.read_or_empty(path)) for text in texts)):
            if (change := _without(writer.OpenFile(path, row.path), texts)).before != change.after:
                changes[change.path] = change
                roots.add(row.path)
    return list(changes.values()), sorted(roots)


def _without(file: writer.OpenFile, texts: set[str]) -> FileChange:
    splice = file.splice
    for entry in logs.entries(splice.text.plain()):
        if entry.dialect != "bullet" or "<!-- promoted" not in splice.line(entry.line):
            end = entry.end_line
            while end < len(splice) and splice.line(end + 1).strip() in ("", "---"):
                end += 1
            splice.delete(entry.line, end if _plain(entry.get("content")) in texts else 0)
    for number in range(1, len(splice) + 1):
        if (found := re.match(r"- (.*) <!-- promoted ", splice.line(number))) and found[1] in texts:
            splice.delete(number, number)
    return file.change()


def _erase_copies(texts: Sequence[str]) -> None:
    """Deletes the backups, reports and waiting captures that quote one of the texts, however it is escaped there."""
    wanted = [own for text in texts if (own := _letters(text)[:40])]

    def quotes(path: str | None) -> bool:
        letters = _letters(textfile.read_or_empty(path)) if path else ""
        return any(text in letters for text in wanted)

    journal.discard_unfinished()
    for record in list(journal.records()):
        if any(quotes(copy) for _, *copies in record.files for copy in copies):
            journal.discard(record)
    reports = (
        [places.data("reports", name) for name in os.listdir(places.data("reports"))]
        if os.path.isdir(places.data("reports"))
        else []
    )
    for path in filter(quotes, (*reports, *recording.queued())):
        os.unlink(path)


def _plain(text: str) -> str:
    return " ".join(text.split())


def _letters(text: str) -> str:
    return re.sub(r"&#?\w+;|[\W_]", "", text)
