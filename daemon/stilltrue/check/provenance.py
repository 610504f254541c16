"""The source commit of each memory."""

import os
import re
from collections.abc import Mapping, Sequence
from datetime import date
from functools import cached_property

from stilltrue import clock
from stilltrue.check.blame import Versions
from stilltrue.check.identity import Draft
from stilltrue.check.past import Past
from stilltrue.formats import locations
from stilltrue.formats.comments import squash
from stilltrue.git import content, log
from stilltrue.model import Commit, Workspace
from stilltrue.references.history import History
from stilltrue.references.snapshot import read_within

Source = tuple[Commit | None, str]


class Provenance:
    def __init__(
        self,
        workspace: Workspace,
        past: Past,
        tracked: Mapping[str, content.Entry],
        history: History,
        drafts: Sequence[Draft],
    ) -> None:
        self._workspace, self._past, self._tracked, self._drafts = workspace, past, tracked, drafts
        files = {draft.file.name for draft in drafts if draft.file.name in tracked}
        retired = {path for path in history.paths() if path not in tracked and locations.classify("", path)}
        self._names = {name: {name, *history.former_names(name), *retired} for name in files}
        self._paths = {path for names in self._names.values() for path in names}
        self.mentions: dict[str, Commit | None] = {}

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
        return [found.get(at) or self._observed(draft) for at, draft in enumerate(drafts)]

    def _renew(self, kept: dict[int, Source]) -> None:
        """The same words may have been taken out and written again since the last check."""
        touched = {change.path for change in self._past.walk.recent(self._paths)}
        again = [at for at, (_, kind) in kept.items() if kind == "history" and self._drafts[at].file.name in touched]
        wanted = [(self._drafts[at].file.name, self._drafts[at].claim.text) for at in again]
        for at, commit in zip(again, self._recent.origins(wanted) if again else (), strict=True):
            if commit and (old := kept[at][0]) and commit.time >= old.time:
                kept[at] = commit, "history"

    def first_named(self, draft: Draft, text: str, known: Mapping[str, Commit | None]) -> Commit | None:
        name = draft.file.name
        if name not in self._names:
            return None
        key = f"{name}\0{text}"
        if key not in self.mentions:
            recent = self._recent.first_named(self._names[name], text) if not self._past.walk.whole else None
            self.mentions[key] = recent or (
                known[key] if key in known else self._all.first_named(self._names[name], text)
            )
        return self.mentions[key]

    @cached_property
    def _all(self) -> Versions:
        return Versions(self._past.walk.root, self._past.walk.ever(self._paths))

    @cached_property
    def _recent(self) -> Versions:
        return Versions(self._past.walk.root, self._past.walk.recent(self._paths))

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

    def _kept(self, draft: Draft) -> Source | None:
        old = draft.previous
        if old is None or old.source is None or old.source_kind == "declared":
            return None
        if draft.file.name not in self._tracked:
            return old.source, old.source_kind
        unchanged = old.source_kind == "history" and old.words == draft.words and old.gone_at is None
        still_ours = not self._past.walk.whole and old.source.id not in self._past.dropped
        return (old.source, "history") if unchanged and still_ours else None

    def _committed(self, candidates: list[int]) -> list[int]:
        """Those whose words are in the commit, not only in the work tree."""
        edited = set()
        for file in {self._drafts[at].file for at in candidates}:
            if not content.is_blob(read_within(self._past.walk.root, file.name), self._tracked[file.name].blob):
                edited.add(file.name)
        at_head = Versions(self._past.walk.root, [], [self._tracked[name].blob for name in edited])
        return [
            at
            for at in candidates
            if (name := self._drafts[at].file.name) not in edited
            or squash(self._drafts[at].claim.text) in at_head.words(self._tracked[name].blob)
        ]

    def _observed(self, draft: Draft) -> Source:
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


def written_at(draft: Draft, own_date: bool = True) -> float:
    """The end of the memory's own day, or its file's modification time if that is earlier."""
    try:
        modified = os.stat(draft.file.path).st_mtime
    except OSError:
        modified = clock.now()
    if own_date and draft.claim.date:
        return min(modified, clock.midnight(date.fromisoformat(draft.claim.date)) + clock.DAY - 1)
    return modified
