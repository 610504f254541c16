"""The source commit of each memory."""

import os
import re
from collections.abc import Iterable
from datetime import date
from functools import cache, cached_property

from stilltrue import clock
from stilltrue.check.basis import Basis
from stilltrue.check.blame import Versions, words_in
from stilltrue.check.identity import ParsedMemory
from stilltrue.check.past import Past
from stilltrue.check.selection import Selection
from stilltrue.formats.comments import squash
from stilltrue.git import log
from stilltrue.model import Commit, Workspace, latest
from stilltrue.references.history import History
from stilltrue.references.index import TRACKED_FILE
from stilltrue.references.snapshot import Snapshot

Source = tuple[Commit | None, str]


class Provenance:
    def __init__(
        self, workspace: Workspace, past: Past, snapshot: Snapshot, history: History, basis: Basis, selection: Selection
    ) -> None:
        self._workspace, self._past, self._snapshot, self._history = workspace, past, snapshot, history
        self._files, self._drafts, self._mentions = selection.files, selection.drafts, basis.answers("mentions")
        self._retired = {path for path in basis.facts.retired if not snapshot.is_tracked(path, TRACKED_FILE)}
        self._tracked = self._those_tracked({draft.file.name for draft in self._drafts})
        self._names = cache(self._names_of)
        self._first_named: dict[tuple[str, str], Commit | None] = {}

    def sources(self) -> list[Source]:
        drafts = self._drafts
        declared = self._declared()
        found = {at: source for at, draft in enumerate(drafts) if (source := declared.get(at) or self._kept(draft))}
        self._renew(found)
        committed = self._committed(
            [at for at, draft in enumerate(drafts) if at not in found and draft.file.name in self._tracked]
        )
        for whole in (False, True):
            if wanted := [at for at in committed if at not in found]:
                versions = self._all if whole or self._past.walk.whole or self._past.dropped else self._recent
                origins = versions.origins([(drafts[at].file.name, drafts[at].claim.text) for at in wanted])
                found |= {at: (commit, "history") for at, commit in zip(wanted, origins, strict=True) if commit}
        found |= {at: (commit, "history") for at in committed if at not in found and (commit := self._by_merge(at))}
        return [found.get(at) or self._observed(draft) for at, draft in enumerate(drafts)]

    def _by_merge(self, at: int) -> Commit | None:
        """Words that a merge carried over from the file's name on another branch, or that it wrote itself."""
        text = self._drafts[at].claim.text
        return next(iter(self._all.bringing(text) or self._merges.bringing(text)[::-1]), None)

    def _renew(self, kept: dict[int, Source]) -> None:
        """The same words may have been taken out and written again since the last check."""
        touched = {change.path for change in self._past.walk.recent(self._tracked)} if kept else set()
        again = [at for at, (_, kind) in kept.items() if kind == "history" and self._drafts[at].file.name in touched]
        wanted = [(self._drafts[at].file.name, self._drafts[at].claim.text) for at in again]
        for at, commit in zip(again, self._recent.origins(wanted) if again else (), strict=True):
            if commit and (old := kept[at][0]) and commit.time >= old.time:
                kept[at] = commit, "history"

    def first_named(self, draft: ParsedMemory, text: str) -> Commit | None:
        name = draft.file.name
        if name not in self._tracked:
            return None
        if (name, text) not in self._first_named:
            known, walk = self._mentions.about(name), self._past.walk
            names, is_known = self._names(name), text in known
            found = self._recent.first_named(names, text) if not walk.whole and (is_known or walk.on_top) else None
            if is_known:
                found = latest(found, known[text] and Commit(*known[text]))
            elif found is None:
                found = self._all.first_named(names, text)
            self._first_named[name, text] = found
            self._mentions.keep(name, text, found)
        return self._first_named[name, text]

    def _those_tracked(self, names: Iterable[str]) -> set[str]:
        return {name for name in names if self._snapshot.is_tracked(name, TRACKED_FILE)}

    def _names_of(self, name: str) -> set[str]:
        """Every path at which a memory file's words may once have stood."""
        return {name, *self._history.former_names(name), *self._retired}

    @cached_property
    def _all_paths(self) -> set[str]:
        return {path for name in self._those_tracked(file.name for file in self._files) for path in self._names(name)}

    @cached_property
    def _all(self) -> Versions:
        return Versions(self._snapshot.root, self._past.walk.ever(self._all_paths))

    @cached_property
    def _merges(self) -> Versions:
        return Versions(self._snapshot.root, log.merges(self._snapshot.root, self._past.walk.head, self._all_paths))

    @cached_property
    def _recent(self) -> Versions:
        paths = {file.name for file in self._files}.union(*map(self._names, self._tracked))
        return Versions(self._snapshot.root, self._past.walk.recent(paths))

    def _declared(self) -> dict[int, Source]:
        named = {
            at: text.lower()
            for at, d in enumerate(self._drafts)
            if re.fullmatch(r"(?i)[0-9a-f]{7,64}", text := d.claim.declared_commit or "")
        }
        earlier = (draft.previous.source for at in named if (draft := self._drafts[at]).previous)
        known = {
            name: commit
            for commit in earlier
            if commit and commit.time
            for name in (commit.id, commit.id[:7], commit.id[:12])
        }
        known |= log.resolve(self._past.walk.root, set(named.values()) - known.keys())
        # A whole id is kept even where this clone lacks the commit.
        commits = {
            at: known.get(name) or (Commit(name, 0, "") if len(name) == 40 else None) for at, name in named.items()
        }
        return {at: (commit, "declared") for at, commit in commits.items() if commit}

    def _kept(self, draft: ParsedMemory) -> Source | None:
        old, name = draft.previous, draft.file.name
        if old is None or old.source is None or old.source_kind == "declared":
            return None
        if name not in self._tracked:
            return old.source, old.source_kind
        unchanged = old.source_kind == "history" and (old.words, old.file, old.gone_at) == (draft.words, name, None)
        still_ours = not self._past.walk.whole and old.source.id not in self._past.dropped
        return (old.source, "history") if unchanged and still_ours else None

    def _committed(self, candidates: list[int]) -> list[int]:
        """Those whose words are in the commit, not only in the work tree."""
        names = {self._drafts[at].file.name for at in candidates}
        at_head = {
            name: words_in(data) for name in names if (data := self._snapshot.committed_instead(name)) is not None
        }
        drafts = ((at, self._drafts[at]) for at in candidates)
        return [at for at, d in drafts if d.file.name not in at_head or squash(d.claim.text) in at_head[d.file.name]]

    def _observed(self, draft: ParsedMemory) -> Source:
        """For words that git does not have: HEAD if we saw them appear, or else the last commit before their date."""
        old = draft.previous
        if old and old.source and old.source_kind in ("seen", "dated") and old.words == draft.words:
            return old.source, old.source_kind
        if self._workspace.head == self._past.walk.head:
            return self._head, "seen"
        moment = written_at(draft, own_date=self._workspace.checked_at is None)
        if self._head.time <= moment:
            return self._head, "seen" if self._workspace.checked_at else "dated"
        return next((commit for commit in self._line if commit.time <= moment), self._line[-1]), "dated"

    @cached_property
    def _head(self) -> Commit:
        if (changes := self._past.changes) and changes[-1].commit.id == self._past.walk.head:
            return changes[-1].commit
        return log.commits(self._past.walk.root, "-1", self._past.walk.head)[0]

    @cached_property
    def _line(self) -> list[Commit]:
        return log.commits(self._past.walk.root, "--first-parent", self._past.walk.head)


def written_at(draft: ParsedMemory, own_date: bool = True) -> float:
    """The end of the memory's own day, or its file's modification time if that is earlier."""
    try:
        modified = os.stat(draft.file.path).st_mtime
    except OSError:
        modified = clock.now()
    if own_date and draft.claim.date:
        return min(modified, clock.midnight(date.fromisoformat(draft.claim.date)) + clock.DAY - 1)
    return modified
