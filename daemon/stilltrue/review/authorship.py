"""Tells what the user wrote from what came with a clone, which is only somebody's claim."""

import contextlib
import os
from functools import cache

from stilltrue.errors import Failure
from stilltrue.git import content, layout, log
from stilltrue.index.files import decoded
from stilltrue.model import Memory, Workspace
from stilltrue.review.lessons import LoggedLesson


class Authorship:
    def __init__(self) -> None:
        self._others = cache(_lines_of_others)

    def is_own(self, workspace: Workspace, memory: Memory) -> bool:
        return self._others(workspace, memory.file).isdisjoint(map(str.strip, memory.text.split("\n")))

    def own(self, lesson: LoggedLesson) -> LoggedLesson | None:
        """Returns the lesson with no count but the user's own, or None if its words are not theirs."""
        others, entry = self._others(lesson.workspace, lesson.memory.file), lesson.entry
        lines = [line.strip() for line in lesson.memory.text.split("\n")]

        def is_theirs(key: str) -> bool:
            return (field := entry.fields.get(key)) is not None and not others.isdisjoint(
                lines[field.line - 1 : field.end_line]
            )

        if is_theirs("content") or is_theirs("fix"):
            return None
        return lesson._replace(entry=entry._replace(occurrences=1)) if is_theirs("occurrences") else lesson


def _lines_of_others(workspace: Workspace, name: str) -> frozenset[str]:
    """Returns the committed lines of a file that no commit of the user's added."""
    root = workspace.path
    if not workspace.head or os.path.isabs(name) or not layout.is_root(root):
        return frozenset()
    committed = decoded(content.blobs(root, [f"{workspace.head}:{name}"]).get(f"{workspace.head}:{name}")) or ""
    own: set[str] = set()
    with contextlib.suppress(Failure):  # what cannot be traced is not taken for theirs
        if committed and (email := content.setting(root, "user.email")):
            changes = log.versions(root, workspace.head, [name], author=email)
            blobs = content.blobs(root, (blob for change in changes for blob in (change.old_blob, change.new_blob)))
            for change in changes:
                old, new = (_lines(decoded(blobs.get(blob)) or "") for blob in (change.old_blob, change.new_blob))
                own |= new - old
    return frozenset(_lines(committed) - own)


def _lines(text: str) -> set[str]:
    """Leaves out headings and fences, which every entry shares."""
    lines = map(str.strip, text.split("\n"))
    return {line for line in lines if line and not line.startswith(("### ", "```"))}
