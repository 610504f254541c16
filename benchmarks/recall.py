"""Recall on real work: a commit's subject is the task, and a memory is relevant if it names a file that it changed."""

import contextlib
import sqlite3
import subprocess
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.world import git
from stilltrue import config, ledger
from stilltrue.check import run
from stilltrue.language import words
from stilltrue.model import Memory
from stilltrue.notes import locations
from stilltrue.recall import lookup

COMMITS = 150
_MOST_FILES = 30  # a commit that changes more is not one task
_CHECK_EVERY = 50


class Task(NamedTuple):
    subject: str
    changed: set[str]
    memories: list[Memory]  # as of the parent commit

    def is_served_by(self, memory: Memory, shown: str = "") -> bool:
        """With `shown`, the name must be in that part of the memory."""
        named = (one for one in memory.anchors if one.path in self.changed and not one.word)
        return any(not shown or one.text in shown for one in named)


def recall(home: Path, roots: Sequence[Path]) -> Iterator[str]:
    """of the tasks that some memory serves, those with such a hit first, and among the first three"""
    total = Counter[str]()
    for root in roots:
        git(home, "clone", "-q", "--shared", "--no-checkout", str(root), str(clone := home / root.name))
        own = Counter[str]()
        with ledger.opened(persistent=False) as opened:
            for task in tasks(opened, clone):
                ask = partial(lookup.for_task, opened, str(clone), task.subject, config.Settings())
                answers = {
                    "asked": [(pick.memory, pick.text) for pick in ask().recalled],
                    "unasked": [(pick.memory, pick.text) for pick in ask(lambda _: True).recalled],
                    "bm25": [(memory, memory.text) for memory in by_bm25(task)],
                }
                own["tasks"] += 1
                for name, hits in answers.items():
                    own[f"{name} answers"] += bool(hits)
                    own.update(f"{name} at {n}" for n in (1, 3) if any(task.is_served_by(*hit) for hit in hits[:n]))
        total += own
        yield f"{root.name}: {_figures(own)}"
    yield f"together: {_figures(total)}"


def _figures(counts: Counter[str]) -> str:
    each = (
        f"{name} answers {counts[f'{name} answers']}, at 1 {counts[f'{name} at 1']}, at 3 {counts[f'{name} at 3']}"
        for name in ("asked", "unasked", "bm25")
    )
    return "; ".join([f"{counts['tasks']} tasks", *each])


def tasks(opened: ledger.Ledger, clone: Path) -> Iterator[Task]:
    """Walks the last commits in order. The checkout follows whenever a memory file has changed."""
    log = git(clone, "log", "--first-parent", f"-{COMMITS}", "--reverse", "--name-only", "--format=%x00%P%n%s%n%b%x01")
    memories, names, behind = list[Memory](), set[str](), _CHECK_EVERY
    for record in log.split("\0")[1:]:
        message, _, listing = record.partition("\x01")
        parents, subject, body, *_ = [*message.split("\n"), ""]
        changed = set(filter(None, listing.split("\n")))
        if parents and behind >= _CHECK_EVERY:
            with contextlib.suppress(subprocess.CalledProcessError):  # a mirror may lack its largest files
                git(clone, "checkout", "-qf", parents.split()[0])
            assert git(clone, "rev-parse", "HEAD").strip() == parents.split()[0]
            row = run.check(opened, str(clone), config.Settings())
            memories, names, behind = opened.memories.of(row), {file.name for file in opened.checks.files(row)}, 0
        task = Task(body if subject.startswith("Merge pull request") else subject, changed, memories)
        if task.subject and len(changed) <= _MOST_FILES and any(map(task.is_served_by, memories)):
            yield task
        is_edited = any(name in names or locations.classify(str(clone), name) for name in changed)
        behind += _CHECK_EVERY if is_edited else 1


def by_bm25(task: Task) -> list[Memory]:
    """Returns the first three of a plain full-text search for any of the task's words."""
    with sqlite3.connect(":memory:") as db:
        db.execute("CREATE VIRTUAL TABLE notes USING fts5(text, tokenize = porter)")
        db.executemany("INSERT INTO notes (rowid, text) VALUES (?, ?)", enumerate(one.text for one in task.memories))
        query = " OR ".join(f'"{word}"' for word in words.tokens(task.subject)) or '""'
        rows = db.execute("SELECT rowid FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT 3", [query])
        return [task.memories[number] for (number,) in rows]
