"""A check from the start: reads the memories, the commit's tree and history, and judges every reference."""

from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from stilltrue.check import identity, judging, past, reading, user_level
from stilltrue.check.basis import Basis, located
from stilltrue.check.identity import Draft
from stilltrue.check.outcome import Outcome
from stilltrue.check.provenance import Provenance, Source
from stilltrue.check.scan import Scan
from stilltrue.git import content, log
from stilltrue.git.layout import Layout
from stilltrue.ledger import Ledger
from stilltrue.model import USER_LEVEL, Commit, Departure, Workspace
from stilltrue.references import symbols
from stilltrue.references.history import History
from stilltrue.references.snapshot import Snapshot
from stilltrue.references.verdict import Case, Verdict


class Subject(NamedTuple):
    workspace: Workspace
    repository: Layout | None
    head: str | None
    scan: Scan
    old: Basis
    walked: past.Past | None  # if history has been read already


class Evaluation:
    def __init__(self, ledger: Ledger, subject: Subject, now: float) -> None:
        self._ledger, self._subject, self._root = ledger, subject, subject.workspace.path
        self._basis = Basis(shallow=subject.repository.shallow() if subject.repository else "")
        self._outcome = Outcome(
            subject.workspace, subject.head, now, subject.scan.team, ledger.checks.dismissed(subject.workspace)
        )
        self._documents: list[reading.Document] = []
        self._departures: list[Departure] = []
        self._dropped: frozenset[str] | None = None
        self._reusable = True
        self._count = 0

    def run(self) -> None:
        subject, basis = self._subject, self._basis
        with ThreadPoolExecutor(4, "git") as pool:
            basis.located = located(subject.scan)
            # Git walks history while Python parses.
            walking = pool.submit(self._walk) if subject.head and basis.located else None
            tracked = content.tree(self._root, subject.head) if subject.head else {}
            stored = {file.name: file for file in self._ledger.checks.files(subject.workspace, parsed=True)}
            self._documents = reading.load(subject.scan, subject.scan.files(tracked), stored)
            previous = self._ledger.memories.of(subject.workspace, gone_too=True)
            drafts = identity.match(self._root, self._documents, previous, self._ledger.memories.taken)
            if subject.head and drafts:
                walking = walking or pool.submit(self._walk)
            sources, verdicts = self._judge(drafts, tracked, walking, pool)
        remaining = iter(verdicts)
        for draft, source in zip(drafts, sources, strict=True):
            self._outcome.add(draft, source, list(islice(remaining, len(draft.references))))
        kept = {draft.id for draft in drafts}
        for memory in previous:
            if memory.id not in kept:
                self._outcome.retire(memory)
        self._count = len(drafts)
        basis.digests = {document.file.path: document.digest for document in self._documents}
        basis.listing = basis.listing_digest(subject.scan)
        if subject.repository is None:
            basis.seen = sorted(
                {*subject.old.seen, *(verdict.path for verdict in verdicts if verdict.status == "holds")}
            )

    def store(self) -> None:
        """Call within a transaction."""
        ledger, workspace, outcome = self._ledger, self._subject.workspace, self._outcome
        ledger.checks.set_files(workspace, [document.stored for document in self._documents])
        ledger.checks.change_departures(workspace, self._dropped, self._departures)
        ledger.checks.set_basis(workspace, self._basis.dump(), self._reusable)
        ledger.checks.set_findings(workspace, outcome.findings)
        ledger.memories.put(workspace, outcome.changed)
        ledger.memories.index(workspace, outcome.terms)
        ledger.memories.record(outcome.events)
        problems = [*self._subject.scan.problems, *(problem for d in self._documents for problem in d.problems)]
        ledger.workspaces.summarise(workspace, self._count, outcome.references, problems)

    def _walk(self) -> past.Past:
        subject = self._subject
        known = subject.old.walked and subject.old.shallow == self._basis.shallow
        return subject.walked or past.since(self._root, subject.workspace.head if known else None, subject.head or "")

    def _judge(
        self,
        drafts: list[Draft],
        tracked: dict[str, content.Entry],
        walking: "Future[past.Past] | None",
        pool: Executor,
    ) -> tuple[list[Source], list[Verdict]]:
        subject, old = self._subject, self._subject.old
        sources: list[Source] = [(None, "")] * len(drafts)
        cases = [Case(reference, draft.file, draft.id, None) for draft in drafts for reference in draft.references]
        if self._root == USER_LEVEL:
            return sources, user_level.judge(cases, old, self._basis)
        words = {case.reference.target for case in cases if case.reference.kind == "symbol" and subject.head}
        in_code = pool.submit(symbols.find, self._root, subject.head or "", words)
        snapshot = Snapshot(self._root, subject.head, tracked, subject.scan.listing, subject.repository is not None)
        walked = walking.result() if walking else None
        history = History(self._all_departures(walked, tracked), snapshot.has, cache(self._merge_that_dropped))
        if walked:
            old = old if walked.is_continuation else Basis(renames=old.renames)
            provenance = Provenance(subject.workspace, walked, tracked, history, drafts)
            sources, self._basis.mentions = provenance.sources(), provenance.mentions
            cases = [
                Case(
                    reference,
                    draft.file,
                    draft.id,
                    source,
                    partial(provenance.first_named, draft, reference.text, old.mentions),
                )
                for draft, (source, _) in zip(drafts, sources, strict=True)
                for reference in draft.references
            ]
        verdicts = judging.judge(
            cases, snapshot, history, walked.walk if walked else None, in_code, pool, old, self._basis
        )
        self._reusable = not snapshot.used_index and not any(verdict.uncommitted for verdict in verdicts)
        return sources, verdicts

    def _all_departures(self, walked: past.Past | None, tracked: dict[str, content.Entry]) -> list[Departure]:
        if walked is None:
            return []
        workspace, self._basis.walked = self._subject.workspace, True
        self._dropped = None if walked.walk.whole else walked.dropped
        self._departures = walked.departures(self._ledger.checks.next_position(workspace), tracked)
        kept = [] if walked.walk.whole else self._ledger.checks.departures(workspace)
        return [row for row in kept if row.commit.id not in walked.dropped] + self._departures

    def _merge_that_dropped(self, path: str) -> Commit | None:
        changes = log.dropping_merges(self._root, self._subject.head or "", [path])
        return changes[0].commit if changes else None
