"""The subcommands of a program that gives each one a file of its own name."""

import posixpath
from collections import Counter
from collections.abc import Sequence
from functools import cache

from stilltrue.index.file_roles import is_command_line
from stilltrue.index.readers import descriptions, members
from stilltrue.index.readers.members import Entry
from stilltrue.index.view import RepositoryView
from stilltrue.judge.kinds.lists.source import Member, Source
from stilltrue.judge.kinds.path.successors import stem
from stilltrue.notes.terms.lists import LEAST
from stilltrue.notes.terms.mention import Word


def of(view: RepositoryView, items: Sequence[Word]) -> Source | None:
    @cache
    def declared(path: str) -> Entry | None:
        own = stem(posixpath.basename(path)).replace("_", "-")
        text = view.files.text(path) if is_command_line(path) and view.files.is_tracked(path) else None
        return next((one for one in members.subcommands(path, text or "") if one.name == own), None)

    stems = {spelling for item in items for spelling in (item.text, item.text.replace("-", "_"))}
    paths = sorted(path for one in stems for path in view.files.with_stem(one))
    [(folder, share)] = Counter(posixpath.dirname(path) for path in paths if declared(path)).most_common(1) or [("", 0)]
    if not folder or share < max(LEAST, len({item.text for item in items}) // 2 + 1):
        return None

    @cache
    def at(revision: str | None) -> dict[str, Member]:
        then = {name for name, _ in view.past.children(revision, folder)} if revision else None
        files = (path for path in view.files.in_folder(folder) if then is None or posixpath.basename(path) in then)
        return {one.name: Member(one.name, one.name, "", path) for path in files if (one := declared(path))}

    def describe(member: Member) -> str:
        entry = declared(member.place)
        return descriptions.of_entry(view.files.text(member.place) or "", entry.offset) if entry else ""

    return Source(
        folder,
        f"{folder}/",
        {item.text: item for item in reversed(items) if item.text in at(None)},
        at,
        lambda member: view.past.arrival(member.place),
        lambda: view.past.comings_and_goings(folder),
        describe,
        [(folder, ">")],
    )
