"""Follows one piece of evidence from where it was cited to today."""

import contextlib
import posixpath
from collections.abc import Callable, Iterable
from typing import NamedTuple

from stilltrue.git import search
from stilltrue.git.log import Change
from stilltrue.index.file_roles import role_of
from stilltrue.index.source_text import source_text
from stilltrue.index.view import RepositoryView, Unchecked, shared
from stilltrue.index.words import Scope
from stilltrue.model import Citation, Commit
from stilltrue.notes import locations
from stilltrue.readings import quotes, renames
from stilltrue.system import pathnames
from stilltrue.system.digests import digest_of
from stilltrue.text.terminal import gist

_MAX_MOVES, _MAX_COMMITS, _SHOWN = 8, 30, 5
_ALIKE = 0.9  # the share of their lines that a copy and its original have in common


class Trace(NamedTuple):
    path: str  # where it is now, or last was
    loss: str = ""  # what became of it, if it no longer holds
    commit: Commit | None = None  # that took it away
    old_path: str = ""  # the file that had it before that commit


class Sighting(NamedTuple):
    """A place that has what was said to be absent."""

    path: str
    line: int = 0


@shared
def trace(view: RepositoryView, citation: Citation, statement: str) -> Trace:
    if citation.sort == "quote":
        return _quote(view, citation, statement)
    if (path := _place_now(view, citation.path)) is None:
        outcome = view.history.outcome(citation.path)
        return Trace(citation.path, f"{citation.path} is gone", outcome.commit if outcome else None)
    if citation.sort == "members":
        return _members(view, citation, path)
    return _absence(view, citation._replace(path=path)) if citation.sort == "absent" else Trace(path)


def members(view: RepositoryView, folder: str) -> tuple[str, ...]:
    paths = view.files.in_folder(folder) if view.head else view.files.matching(posixpath.join(folder, "*"))
    return tuple(sorted(map(posixpath.basename, paths)))


def path_seen(view: RepositoryView, citation: Citation) -> Sighting | None:
    """Searches for a path. A name matches at any depth, unless it starts with `./`."""
    pattern = citation.text[2:] if citation.text.startswith("./") else f"**/{citation.text.lstrip('/')}"
    found = view.files.matching(posixpath.join(citation.path, pattern.rstrip("/")))
    return next((Sighting(path) for path in found if view.files.is_tracked(path) or not view.head), None)


def word_seen(view: RepositoryView, citation: Citation) -> Sighting | None:
    """Searches one file, or else the code in a folder. Notes and other documents are not code."""
    word, under = citation.text, citation.path
    if under and not view.files.has_folder(under):
        paths = [under]
    elif view.head:
        scope = Scope(paths=lambda path: not under or pathnames.inside(path, under), most=1_000_000)
        found = view.words.find(search.key_token(word), lambda one: search.has_word(one.source, word), scope)
        paths = [found.path] if found else []
    else:
        paths = [path for path in view.files.matching(posixpath.join(under, "**")) if not locations.classify("", path)]
    texts = ((path, source_text(view.files.read(path) or b"")) for path in paths)
    lines = ((path, text.count("\n", 0, at) + 1) for path, text in texts for at in search.positions(text, word))
    return next((Sighting(*pair) for pair in lines), None)


def _place_now(view: RepositoryView, path: str) -> str | None:
    if not path or view.files.has(path):
        return path
    outcome = view.history.outcome(path)
    return (outcome.successor if outcome else None) or _copy_of(view, path)


def _copy_of(view: RepositoryView, path: str) -> str | None:
    """Finds a file that was moved in two commits: one made a copy with the same name, and a later one deleted it."""
    for other in view.files.ending_in(posixpath.basename(path))[:_MAX_COMMITS]:
        if role_of(other) == role_of(path) and (born := view.past.arrival(other)):
            old = set((view.past.read(f"{born.id}^", path) or b"").splitlines())
            new = set((view.past.read(born.id, other) or b"").splitlines())
            if old and len(old & new) >= _ALIKE * len(old | new):
                return other
    return None


def _quote(view: RepositoryView, citation: Citation, statement: str) -> Trace:
    commit = None
    for _ in range(_MAX_MOVES):
        if _holds(citation, view.files.read(citation.path)):
            return Trace(citation.path)
        commit = _took_away(view, citation)
        moved = commit and (_moved_in(view, citation, commit) or _renamed_in(view, citation, commit, statement))
        if not moved:
            break
        citation = moved
    path = _place_now(view, citation.path)
    if path and path != citation.path and _holds(citation, view.files.read(path)):
        return Trace(path)
    how = "no longer has" if path else "is gone, and had"
    return Trace(path or citation.path, f"{path or citation.path} {how} `{gist(citation.text)}`", commit, citation.path)


def _count(citation: Citation, data: bytes | None) -> int:
    return quotes.count(citation, source_text(data)) if data else 0


def _holds(citation: Citation, data: bytes | None) -> bool:
    return _count(citation, data) >= citation.times


def _took_away(view: RepositoryView, citation: Citation) -> Commit | None:
    if view.head and not _holds(citation, view.past.read(view.head, citation.path)):
        with contextlib.suppress(Unchecked):  # the quote is gone all the same
            return view.past.breaking_commit(citation.path, digest_of(*citation), lambda data: _holds(citation, data))
    return None


def _moved_in(view: RepositoryView, citation: Citation, commit: Commit) -> Citation | None:
    """Finds a quote that one commit removed from one file and added to another."""

    def may_take_it(change: Change) -> bool:
        is_alike = role_of(change.path) == role_of(citation.path) and change.path != citation.path
        return is_alike and not locations.classify("", change.path)

    def target() -> tuple[str, int] | None:
        lacking = citation.times - _count(citation, view.past.read(commit.id, citation.path))
        added = view.lines.nearest(commit, citation.path, lambda one: one.status == "A" and may_take_it(one))
        edited = view.lines.nearest(commit, citation.path, lambda one: one.status == "M" and may_take_it(one))
        for change in (*added, *edited):
            times = _count(citation, view.past.blob(change.new_blob))
            if times and times - _count(citation, view.past.blob(change.old_blob)) >= lacking:
                return change.path, times
        return None

    found = view.past.remember(commit, f"moved {digest_of(*citation)}", target)
    return citation._replace(path=found[0], times=found[1]) if found else None


def _renamed_in(view: RepositoryView, citation: Citation, commit: Commit, statement: str) -> Citation | None:
    """Follows a quote through a commit's renames. A memory that has the old name itself must be read again."""
    quote, names = renames.applied(view, commit, citation.path, citation.text)
    renamed = citation._replace(text=quote)
    is_named = any(search.has_word(statement, name) for name in names)
    return renamed if names and not is_named and _holds(renamed, view.past.read(commit.id, citation.path)) else None


def _members(view: RepositoryView, citation: Citation, folder: str) -> Trace:
    now, then = set(members(view, folder)), set(citation.names)
    if now == then:
        return Trace(folder)
    sides = (("gained", sorted(now - then)), ("lost", sorted(then - now)))
    said = [f"{how} {', '.join(own[:_SHOWN])}{' and more' * bool(own[_SHOWN:])}" for how, own in sides if own]
    changed = _changed(view.past.comings_and_goings(folder or "."), lambda at: view.past.children(at, folder))
    return Trace(folder, f"{folder or '.'}/ has {' and '.join(said)}", changed)


def _absence(view: RepositoryView, citation: Citation) -> Trace:
    if seen := path_seen(view, citation):
        return Trace(citation.path, f"{seen.path} is there now", view.past.arrival(seen.path))
    if citation.is_path or not (found := word_seen(view, citation)):
        return Trace(citation.path)

    def had_it(revision: str) -> bool:
        return search.has_word(source_text(view.past.read(revision, found.path) or b""), citation.text)

    loss = f"{found.path}:{found.line} has `{gist(citation.text)}` now"
    return Trace(found.path, loss, _changed(view.past.commits_to(found.path), had_it), found.path)


def _changed(commits: Iterable[Commit], state: Callable[[str], object]) -> Commit | None:
    """Returns the first of the commits that changed the state."""
    return next((one for one in list(commits)[:_MAX_COMMITS] if state(one.id) != state(f"{one.id}^")), None)
