"""Erases log entries and their copies from wherever stilltrue has put them."""

import contextlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stilltrue import config, homes
from stilltrue.check import run
from stilltrue.edits import journal, redaction, writer
from stilltrue.edits.journal import FileChange
from stilltrue.errors import Failure, Unreadable
from stilltrue.git import content, layout
from stilltrue.language import likeness
from stilltrue.ledger import Ledger
from stilltrue.lessons import recording
from stilltrue.model import USER_LEVEL, Memory, Workspace
from stilltrue.notes import logs
from stilltrue.review import lessons
from stilltrue.review.copies import Copies, Held, Owner, key_of, log_of, was_promoted_to
from stilltrue.system import pathnames
from stilltrue.text import textfile
from stilltrue.text.splice import Splice

_QUOTED_LETTERS = 40  # a report may cut a lesson short


class Erasure(NamedTuple):
    path: str
    line: int
    text: str


class Plan(NamedTuple):
    copies: Copies
    erasures: list[Erasure]
    changes: list[FileChange]
    workspaces: list[Workspace]
    others: list[Held]  # the entries that stay, in the files that have some of the same words


def plan(ledger: Ledger, memories: Sequence[Memory]) -> Plan:
    """Works out what forgetting these entries takes away. It changes nothing."""
    targets = [
        (os.path.join(memory.workspace, memory.file), entry)
        for memory in memories
        for entry in logs.entries(memory.text)[:1]
        if memory.role == "log"
    ]
    if len(targets) < len(memories):
        raise Failure("only an entry of a learnings log can be forgotten; edit any other memory in its file")
    files = dict(_files(ledger))
    copies = Copies(_owners(files), targets)
    opened = [
        writer.OpenFile(path, rows[0].path)
        for path, rows in files.items()
        if copies.may_be_in(textfile.read_or_empty(path))
    ]
    copies.follow([(file.path, file.splice) for file in opened])
    others = [one for file in opened for one in copies.entries(file.path, file.splice) if not copies.has(one)]
    erasures = [Erasure(file.path, *one) for file in opened for one in copies.delete(file.path, file.splice)]
    changes = [file.change() for file in opened if any(one.path == file.path for one in erasures)]
    rows = {row.path: row for change in changes for row in files[change.path]}
    rows |= {row.path: row for memory in memories if (row := ledger.workspaces.get(memory.workspace))}
    return Plan(copies, erasures, changes, list(rows.values()), others)


def apply(ledger: Ledger, planned: Plan, settings: config.Settings, now: float) -> list[str]:
    """Erases the entries, without a backup. Returns notes on any copies that remain."""
    copies, said = planned.copies, [one.entry for one in planned.copies.found]
    staying = {key_of(one.entry.get("content")) for one in planned.others}
    quotes = {key_of(entry.get("content")) for entry in said} - staying
    with writer.locked():
        for change in planned.changes:
            writer.require_writable(change)
        _keep_forgotten(ledger, said, quotes, now)
        redaction.redact(lambda change: _without(copies, change), lambda path, data: _is_in(copies, path, data))
        _delete_reports(quotes)
        # Last, so that after a kill the entry is there to name.
        writer.apply(journal.ERASING, planned.changes, automatic=True)
    left = [
        f"git's history of {pathnames.short(one.path)} may still hold it"
        for one in planned.changes
        if is_tracked(one.path)
    ]
    left += (
        f"it was promoted with others, in other words; `stilltrue forget {one.entry.id}` erases that too"
        for one in planned.others
        if any(was_promoted_to(own, one) for own in copies.found)
    )
    for row in planned.workspaces:
        try:
            ledger.checks.drop_cache(row)  # it has the memories' words
            run.check(ledger, row.path, settings)
        except Failure as error:
            left.append(f"the ledger keeps its copy until {row.path} can be checked: {error}")
    gone = ((row, memory) for row in planned.workspaces for memory in ledger.memories.gone(row))
    ledger.captures.erase([(row, memory) for row, memory in gone if _is_copy(copies, memory)])
    ledger.notices.publish_count()
    return left


def is_tracked(path: str) -> bool:
    """Returns True if any repository tracks the file. A user-level log may live in one that holds dotfiles."""
    real = os.path.realpath(path)
    root = layout.find_root(os.path.dirname(real))
    return root is not None and real[len(root) + 1 :] in content.index(root)


def _files(ledger: Ledger) -> Iterator[tuple[str, list[Workspace]]]:
    """Yields the logs, their archives and the user-level files, each with the workspaces that have it."""
    found: dict[str, list[Workspace]] = {}
    for row in (*ledger.workspaces.all(), *filter(None, [ledger.workspaces.get(USER_LEVEL)])):
        paths = [file.path for file in ledger.checks.files(row) if file.role == "log" or not row.path]
        folders = {os.path.dirname(path) for path in paths if log_of(path) and os.path.isdir(os.path.dirname(path))}
        paths += (f"{folder}/{name}" for folder in folders for name in os.listdir(folder) if log_of(name))
        for path in set(map(os.path.realpath, paths)):
            found.setdefault(path, []).append(row)
    yield from sorted(found.items())


def _owners(files: dict[str, list[Workspace]]) -> dict[str, Owner]:
    repositories = {row.path: lessons.repository_of(row.path) for rows in files.values() for row in rows}
    names: dict[str, set[str]] = {}
    for root, repository in repositories.items():
        names.setdefault(repository, set()).add(os.path.basename(root))
    own = ((path, repositories[rows[0].path]) for path, rows in files.items() if log_of(path))
    return {os.path.dirname(path): Owner(repository, frozenset(names[repository])) for path, repository in own}


def _without(copies: Copies, change: FileChange) -> FileChange:
    with contextlib.suppress(Unreadable):
        before, after = (Splice(textfile.decode(data or b"")) for data in change[1:])
        if copies.may_be_in(before.text.content + after.text.content):
            copies.follow([(change.path, after)])
            copies.follow_edit(change.path, before, after)
            sides = zip(change[1:], (before, after), strict=True)
            return FileChange(
                change.path, *(one.result() if copies.delete(change.path, one) else data for data, one in sides)
            )
    return change


def _is_in(copies: Copies, path: str, part: bytes) -> bool:
    return bool(log_of(path)) and copies.may_be_in(textfile.to_text(part))


def _is_copy(copies: Copies, memory: Memory) -> bool:
    held = copies.entries(os.path.join(memory.workspace, memory.file), Splice(textfile.Text(memory.text)))
    return any(map(copies.has, held)) or copies.is_rule(memory.text)


def _keep_forgotten(ledger: Ledger, entries: Sequence[logs.LogEntry], quotes: set[str], now: float) -> None:
    """Deletes what would bring the lessons back or quotes them, and leaves a digest by which they are known again."""
    gists = [likeness.gist(entry.get("content")) for entry in entries]
    said = {(key_of(entry.get("content")), key_of(entry.get("fix"))) for entry in entries}

    def is_waiting(lesson: Sequence[str]) -> bool:
        return (key_of(lesson[1]), key_of(lesson[2])) in said

    with ledger.transaction():
        for entry in entries:
            ledger.captures.bury(
                recording.fingerprint(entry.get("content")), entry.get("source").rpartition(" ")[2], now
            )
        for session, mark, value in ledger.usage.lesson_marks():
            text = json.loads(value)["content"] if mark.startswith("failed ") else value
            if any(likeness.same(gist, likeness.gist(text)) for gist in gists) or key_of(text) in quotes:
                ledger.captures.bury(recording.fingerprint(text), session, now)
                ledger.usage.unmark(session, mark)
        for notice, _ in (row for kind in ("capture", "review", "feedback") for row in ledger.notices.of_kind(kind)):
            if (
                is_waiting(json.loads(notice.payload)["lesson"])
                if notice.kind == "capture"
                else _quotes(notice.text, quotes)
            ):
                ledger.notices.delete(notice.id)
        for level in ("user", "global", "team"):
            for text in (text for text in ledger.reviews.refusals(level) if key_of(text) in quotes):
                ledger.reviews.unrefuse(level, text)
    for path in recording.queued():
        if is_waiting(json.loads(textfile.read(path))[0]):
            os.unlink(path)


def _delete_reports(quotes: set[str]) -> None:
    folder = homes.data("reports")
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        if _quotes(textfile.read_or_empty(f"{folder}/{name}"), quotes):
            os.unlink(f"{folder}/{name}")


def _quotes(text: str, quotes: set[str]) -> bool:
    """Returns True if a text quotes a lesson. Only letters are compared, so escaping does not matter."""
    own, *wanted = (re.sub(r"&#?\w+;|[\W_]", "", one.lower()) for one in (text, *quotes))
    return any(letters and letters[:_QUOTED_LETTERS] in own for letters in wanted)
