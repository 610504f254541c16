"""Finds the commit at which a file stopped defining a script, target or test."""

from collections.abc import Callable, Collection
from functools import cache
from typing import NamedTuple

from stilltrue.git import content, log
from stilltrue.model import Commit, latest
from stilltrue.references import manifests
from stilltrue.references.answers import Answers
from stilltrue.references.walk import Walk


class Question(NamedTuple):
    """Does this file define this name, and if not, since when?"""

    tool: str
    path: str
    name: str

    @property
    def key(self) -> str:
        return f"{self.tool} {self.name}"


def dropping_commits(asked: set[Question], walk: Walk, known: Answers) -> dict[Question, Commit]:
    """The latest such commit, for each question that has one."""
    old = {question for question in asked if question.key in known.about(question.path)}
    found = _search(walk.root, walk.recent, asked if walk.on_top else old)
    for question in old:
        before = known.about(question.path)[question.key]
        if commit := latest(found.get(question), before and Commit(*before)):
            found[question] = commit
    if not walk.whole:
        found |= _search(walk.root, walk.ever, asked - old - found.keys())
    for question in asked:
        known.keep(question.path, question.key, found.get(question))
    return found


def _search(
    root: str, changes_to: Callable[[Collection[str]], list[log.Change]], questions: set[Question]
) -> dict[Question, Commit]:
    by_path: dict[str, list[Question]] = {}
    for question in questions:
        by_path.setdefault(question.path, []).append(question)
    changes = changes_to(by_path) if by_path else []
    blobs = content.blobs(root, (blob for change in changes for blob in (change.old_blob, change.new_blob)))

    @cache
    def targets(tool: str, blob: str) -> frozenset[str]:
        return manifests.parse_bytes(tool, blobs[blob]).names if blob in blobs else frozenset()

    found: dict[Question, Commit] = {}
    for change in changes:
        old, new = blobs.get(change.old_blob, b""), blobs.get(change.new_blob, b"")
        for question in by_path[change.path]:
            word = question.name.encode()
            if question in found or word not in old or _lines_with(word, old) == _lines_with(word, new):
                continue
            if question.name in targets(question.tool, change.old_blob) - targets(question.tool, change.new_blob):
                found[question] = change.commit
    return found


def _lines_with(word: bytes, data: bytes) -> list[bytes]:
    found, end = [], 0
    while (at := data.find(word, end)) >= 0:
        end = data.find(b"\n", at) + 1 or len(data)
        found.append(data[data.rfind(b"\n", 0, at) + 1 : end])
    return found
