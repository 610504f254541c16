"""Judges the selected memories of a workspace, and stores what comes of it."""

from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from stilltrue import config
from stilltrue.check import past, user_level
from stilltrue.check.basis import ANSWERS, TOPICS, Basis
from stilltrue.check.judging import Court
from stilltrue.check.news import News, team_digest
from stilltrue.check.outcome import Outcome
from stilltrue.check.provenance import Provenance, Source
from stilltrue.check.scan import Scan
from stilltrue.check.selection import Selection, Selector
from stilltrue.git import content, log
from stilltrue.git.layout import Layout
from stilltrue.ledger import Ledger
from stilltrue.ledger.checks import StoredFile
from stilltrue.model import USER_LEVEL, Commit, Problem, Workspace
from stilltrue.references import departures, witnesses
from stilltrue.references.history import History
from stilltrue.references.snapshot import Snapshot
from stilltrue.references.trail import Trail
from stilltrue.references.verdict import Case, Verdict


class Subject(NamedTuple):
    workspace: Workspace
    repository: Layout | None
    head: str | None
    settings: config.Settings
    team: config.Team
    files: list[StoredFile]
    basis: Basis
    news: News
    scan: Scan | None  # if the work tree has been walked already
    walked: past.Past | None  # and if history has


class Evaluation:
    def __init__(self, ledger: Ledger, subject: Subject, now: float) -> None:
        self._ledger, self._subject, self._basis = ledger, subject, subject.basis
        self._root, self._trail = subject.workspace.path, Trail()
        self._selector = Selector(ledger, subject.workspace, subject.basis, subject.files)
        self._outcome = Outcome(
            subject.workspace, subject.head, now, subject.team, ledger.checks.dismissed(subject.workspace)
        )
        self._tree: dict[str, content.TreeEntry] = {}
        self._walking: Future[past.Past] | None = None
        self._selection = Selection([], [], [])
        self._is_whole = False

    def run(self) -> None:
        news = self._subject.news
        with ThreadPoolExecutor(4, "git") as pool:
            touched = None if news.everything or self._root == USER_LEVEL else self._selector.touched_by(news)
            selection = self._selection = touched or self._start_over(pool)
            sources, verdicts = self._judge(selection, pool) if selection.files else ([], [])
        self._basis.add_needs(self._trail.by_memory)
        remaining = iter(verdicts)
        for draft, source in zip(selection.drafts, sources, strict=True):
            self._outcome.add(draft, source, list(islice(remaining, len(draft.references))))
        kept = {draft.id for draft in selection.drafts}
        for memory in selection.previous:
            if memory.id not in kept:
                self._outcome.retire(memory)
        if self._subject.repository is None:
            holding = (verdict.path for verdict in verdicts if verdict.status == "holds")
            self._basis.note(seen=sorted({*self._basis.facts.seen, *holding}))

    def store(self) -> None:
        """Call within a transaction."""
        ledger, workspace, outcome = self._ledger, self._subject.workspace, self._outcome
        files, drafts, previous = self._selection
        ledger.checks.change_files(workspace, self._subject.files, files)
        ledger.checks.set_findings(workspace, (memory.id for memory in previous), outcome.findings)
        ledger.memories.put(workspace, outcome.changed)
        ledger.memories.index(workspace, outcome.terms)
        ledger.memories.record(outcome.events)
        memories, references = len(drafts), outcome.references
        if not self._is_whole:
            replaced = [memory for memory in previous if memory.gone_at is None]
            memories += workspace.memories - len(replaced)
            references += workspace.references - sum(memory.references for memory in replaced)
        problems = [Problem(*row) for row in self._basis.facts.problems]
        problems += (problem for file in sorted(files) for problem in file.problems)
        ledger.workspaces.summarise(workspace, memories, references, problems)

    def _start_over(self, pool: Executor) -> Selection:
        subject, basis, self._is_whole = self._subject, self._basis, True
        scan = subject.scan or Scan(self._root, subject.repository, subject.settings)
        basis.note(team=team_digest(subject.team), located=scan.located())
        basis.note(listing=scan.listed(), files=len(scan.listing))
        if subject.head and scan.files():
            self._walking = pool.submit(self._walk)  # git walks history while Python parses
        self._tree = content.tree(self._root, subject.head) if subject.head else {}
        selection = self._selector.everything(scan, self._tree)
        basis.note(problems=scan.problems)
        basis.clear(["paths", "stats", *TOPICS])
        if not subject.news.are_answers_current or not selection.files:
            basis.clear([*ANSWERS, *witnesses.SHELVES])
        if not subject.head or not selection.files:
            basis.clear(departures.SHELVES)
            basis.note(walked=False, retired=())
        if selection.files:
            basis.paths().fill({path: entry.mode for path, entry in self._tree.items()}, scan.listing)
        return selection

    def _walk(self) -> past.Past:
        subject = self._subject
        since = subject.workspace.head if self._basis.facts.walked else None
        return subject.walked or past.since(self._root, since, subject.head or "")

    def _judge(self, selection: Selection, pool: Executor) -> tuple[list[Source], list[Verdict]]:
        subject, basis, drafts = self._subject, self._basis, selection.drafts
        sources: list[Source] = [(None, "")] * len(drafts)
        cases = [Case(reference, draft.file, draft.id, None) for draft in drafts for reference in draft.references]
        if self._root == USER_LEVEL:
            return sources, user_level.judge(cases, set(basis.facts.seen), self._trail)
        snapshot = Snapshot(self._root, subject.head, basis.paths(), self._tree, self._trail)
        court = Court(snapshot, basis, pool, is_repository=subject.repository is not None)
        court.prepare(cases)
        walked = self._walking.result() if self._walking else self._walk() if subject.head else None
        if walked:
            walked.record(basis)
        record, merges = departures.Departures(basis.shelf), cache(self._merge_that_dropped)
        history = History(record, basis.shelf("renames"), self._trail, snapshot.has, merges)
        if walked:
            provenance = Provenance(subject.workspace, walked, snapshot, history, basis, selection)
            sources = provenance.sources()
            cases = [
                Case(reference, draft.file, draft.id, source, partial(provenance.first_named, draft, reference.text))
                for draft, (source, _) in zip(drafts, sources, strict=True)
                for reference in draft.references
            ]
        return sources, court.judge(cases, history, walked.walk if walked else None)

    def _merge_that_dropped(self, path: str) -> Commit | None:
        changes = log.merges(self._root, self._subject.head or "", [path], only_deletions=True)
        return changes[0].commit if changes else None
