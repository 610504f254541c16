"""The source commit of each memory, and the commits at which each reference was written."""

import os
import re
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache, cached_property

from stilltrue.check.context import CheckContext
from stilltrue.check.provenance.identity import ParsedMemory
from stilltrue.check.provenance.versions import Versions, words_in
from stilltrue.git import log
from stilltrue.index.commit_delta import CommitDelta
from stilltrue.index.path_index import TRACKED_FILE
from stilltrue.index.shared import Repository
from stilltrue.index.view import RepositoryView
from stilltrue.ledger.checks import StoredFile
from stilltrue.model import Commit
from stilltrue.notes.comments import squash
from stilltrue.system import clock

Source = tuple[Commit | None, str]  # and how it was found, as `Memory.source_kind`
_LATER_EDITS = 2  # of a reference's line, so many of the latest may date it too


class Provenance:
    """Dates memories and references. Use it only after history has been recorded."""

    def __init__(
        self, context: CheckContext, repository: Repository, files: list[StoredFile], memories: list[ParsedMemory]
    ) -> None:
        self._context, self._workspace, self._view = context, context.workspace, RepositoryView(repository)
        self._files, self._memories = files, memories
        self._names = cache(self._names_of)

    def sources(self) -> list[Source]:
        memories = self._memories
        declared = self._declared()
        found = {at: source for at, parsed in enumerate(memories) if (source := declared.get(at) or self._kept(parsed))}
        self._renew(found)
        committed = self._committed(
            [at for at, parsed in enumerate(memories) if at not in found and parsed.file.name in self._tracked]
        )
        for whole in (False, True):
            if wanted := [at for at in committed if at not in found]:
                versions = self._all if whole or self._delta.is_whole or self._delta.dropped else self._recent
                origins = versions.origins([(memories[at].file.name, memories[at].claim.text) for at in wanted])
                found |= {at: (commit, "history") for at, commit in zip(wanted, origins, strict=True) if commit}
        found |= {at: (commit, "history") for at in committed if at not in found and (commit := self._by_merge(at))}
        return [found.get(at) or self._observed(parsed) for at, parsed in enumerate(memories)]

    def _by_merge(self, at: int) -> Commit | None:
        """Returns the source of words that a merge carried over from the file's name on another branch, or that
        it wrote itself.
        """
        text = self._memories[at].claim.text
        return next(iter(self._all.bringing(text) or self._merges.bringing(text)[::-1]), None)

    def _renew(self, kept: dict[int, Source]) -> None:
        """Updates the sources of words that were taken out and written again since the last check."""
        touched = {change.path for change in self._delta.recent(self._tracked)} if kept else set()
        again = [at for at, (_, kind) in kept.items() if kind == "history" and self._memories[at].file.name in touched]
        wanted = [(self._memories[at].file.name, self._memories[at].claim.text) for at in again]
        for at, commit in zip(again, self._recent.origins(wanted) if again else (), strict=True):
            if commit and (old := kept[at][0]) and commit.time >= old.time:
                kept[at] = commit, "history"

    def written(self, name: str, words: Sequence[str]) -> list[Commit]:
        """Returns the commit that brought these words into a memory file, then the latest edits of their line."""
        if name not in self._tracked:
            return []
        answers, question = self._context.cache.repository.by_file, " ".join(("written", *words))
        if question not in answers.current(name):
            answers.keep(name, question, self._find_written(name, words, answers.expired(name).get(question)))
        return [Commit(*row) for row in answers.current(name)[question]]

    def _find_written(self, name: str, words: Sequence[str], before: list[Commit] | None) -> list[Commit]:
        found: list[Commit] = []
        is_complete = False
        own = {name, *self._view.history.former_names(name)}  # another file counts only if it handed the words over
        if not self._delta.is_whole and self._delta.is_on_top:
            found, is_complete = self._recent.writing(own, words)
            if not found and before is not None:
                return before
        found = found if is_complete else self._all.writing(own, words)[0]
        return [*found[-1:], *found[:-1][:_LATER_EDITS]]

    @property
    def _delta(self) -> CommitDelta:
        return self._context.delta()

    @cached_property
    def _tracked(self) -> set[str]:
        return self._those_tracked({parsed.file.name for parsed in self._memories})

    @cached_property
    def _retired(self) -> set[str]:
        """The memory files that the branch once had."""
        retired = set(self._context.cache.summary.retired)
        return retired - self._those_tracked(retired)

    def _those_tracked(self, names: Iterable[str]) -> set[str]:
        return {name for name in names if self._view.files.is_tracked(name, TRACKED_FILE)}

    def _names_of(self, name: str) -> set[str]:
        """Returns every path at which a memory file's words may once have stood."""
        return {name, *self._view.history.former_names(name), *self._retired}

    @cached_property
    def _all_paths(self) -> set[str]:
        return {path for name in self._those_tracked(file.name for file in self._files) for path in self._names(name)}

    @cached_property
    def _all(self) -> Versions:
        return Versions(self._context.root, self._delta.ever(self._all_paths))

    @cached_property
    def _merges(self) -> Versions:
        return Versions(self._context.root, log.merges(self._context.root, self._delta.head, self._all_paths))

    @cached_property
    def _recent(self) -> Versions:
        paths = {file.name for file in self._files}.union(*map(self._names, self._tracked))
        return Versions(self._context.root, self._delta.recent(paths))

    def _declared(self) -> dict[int, Source]:
        named = {
            at: text.lower()
            for at, d in enumerate(self._memories)
            if re.fullmatch(r"(?i)[0-9a-f]{7,64}", text := d.claim.declared_commit or "")
        }
        earlier = (parsed.previous.source for at in named if (parsed := self._memories[at]).previous)
        known = {
            name: commit
            for commit in earlier
            if commit and commit.time
            for name in (commit.id, commit.id[:7], commit.id[:12])
        }
        known |= log.resolve(self._delta.root, set(named.values()) - known.keys())
        # A whole id is kept even where this clone lacks the commit.
        commits = {
            at: known.get(name) or (Commit(name, 0, "") if len(name) == 40 else None) for at, name in named.items()
        }
        return {at: (commit, "declared") for at, commit in commits.items() if commit}

    def _kept(self, parsed: ParsedMemory) -> Source | None:
        old, name = parsed.previous, parsed.file.name
        if old is None or old.source is None or old.source_kind == "declared":
            return None
        if name not in self._tracked:
            return old.source, old.source_kind
        unchanged = old.source_kind == "history" and (old.words, old.file, old.gone_at) == (parsed.words, name, None)
        still_ours = not self._delta.is_whole and old.source.id not in self._delta.dropped
        return (old.source, "history") if unchanged and still_ours else None

    def _committed(self, candidates: list[int]) -> list[int]:
        """Returns those whose words are in the commit, not only in the work tree."""
        names = {self._memories[at].file.name for at in candidates}
        at_head = {
            name: words_in(data) for name in names if (data := self._view.files.committed_instead(name)) is not None
        }
        memories = ((at, self._memories[at]) for at in candidates)
        return [at for at, d in memories if d.file.name not in at_head or squash(d.claim.text) in at_head[d.file.name]]

    def _observed(self, parsed: ParsedMemory) -> Source:
        """Dates uncommitted text: HEAD if a check saw it appear, or else the last commit before its own date."""
        old = parsed.previous
        if old and old.source and old.source_kind in ("seen", "dated") and old.words == parsed.words:
            return old.source, old.source_kind
        if self._workspace.head == self._delta.head:
            return self._head, "seen"
        moment = written_at(parsed, own_date=self._workspace.checked_at is None)
        if self._head.time <= moment:
            return self._head, "seen" if self._workspace.checked_at else "dated"
        return next((commit for commit in self._line if commit.time <= moment), self._line[-1]), "dated"

    @cached_property
    def _head(self) -> Commit:
        if (changes := self._delta.changes) and changes[-1].commit.id == self._delta.head:
            return changes[-1].commit
        return log.commits(self._delta.root, "-1", self._delta.head)[0]

    @cached_property
    def _line(self) -> list[Commit]:
        return log.commits(self._delta.root, "--first-parent", self._delta.head)


def written_at(parsed: ParsedMemory, own_date: bool = True) -> float:
    """Returns the end of the memory's own day, or its file's modification time if that is earlier."""
    try:
        modified = os.stat(parsed.file.path).st_mtime
    except OSError:
        modified = clock.now()
    if own_date and parsed.claim.date:
        return min(modified, clock.midnight(date.fromisoformat(parsed.claim.date)) + clock.DAY - 1)
    return modified
