"""Judges the selected memories of a workspace, and stores the result."""

import contextlib
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import lru_cache, partial
from itertools import islice

from stilltrue.check import shared_memory, watching
from stilltrue.check.cache.invalidation import loading_digest, team_digest
from stilltrue.check.cache.store import TOPICS
from stilltrue.check.context import CheckContext
from stilltrue.check.findings import Outcome
from stilltrue.check.provenance.identity import ParsedMemory
from stilltrue.check.provenance.sources import Provenance, Source
from stilltrue.check.selection import Focus, Selection, Selector
from stilltrue.errors import Unreadable
from stilltrue.git import content
from stilltrue.index.dependencies import Dependency
from stilltrue.index.recorder import Unchecked
from stilltrue.index.shared import Repository
from stilltrue.index.trees import GitTree
from stilltrue.judge import dispatch, evidence, kinds
from stilltrue.judge.case import Case, Verdict
from stilltrue.ledger import checks
from stilltrue.ledger.checks import StoredFile
from stilltrue.loading import setup
from stilltrue.loading.findings import FileJudge
from stilltrue.model import USER_LEVEL, Finding, MemoryFile, Problem, Reference
from stilltrue.readings.standing import Standing
from stilltrue.text import textfile
from stilltrue.text.terminal import count


class Evaluation:
    def __init__(self, context: CheckContext) -> None:
        self._context, self._cache = context, context.cache
        self._selector = Selector(context)
        self._outcome = Outcome(context)
        self._seen = set() if context.layout else context.ledger.checks.seen(context.workspace)
        self._entries: dict[str, content.TreeEntry] = {}
        self._walking: Future[object] | None = None
        self._selection = Selection([], [], [])
        self._is_whole = False
        self._watched: dict[str, set[tuple[str, str, str]]] = {}  # by memory, as `CheckCache.set_watched` takes them
        self._resting: dict[str, set[Dependency]] = {}  # by memory, for its references and its readings
        self.standings: list[tuple[ParsedMemory, Standing]] = []
        self.verdicts: dict[str, list[tuple[Reference, Verdict]]] | None = None  # by memory, if this is set
        self.unchecked: list[Problem] = []  # one for each file that references could not be checked against

    @property
    def files(self) -> list[StoredFile]:
        return self._selection.files

    def run(self, focus: Focus | None = None) -> None:
        context = self._context
        with ThreadPoolExecutor(4, "git") as pool:
            is_partial = not context.invalidation.everything and context.root != USER_LEVEL
            selection = self._selection = (is_partial and self._selector.invalidated(focus)) or self._start_over(pool)
            if self._is_whole or context.invalidation.touches_loading:
                selection = self._selection = self._judge_files(selection)
            if focus:
                of_files = self._cache.tables["of_files"]
                selection = self._selection = selection.narrowed(
                    lambda one: focus.narrow(one) or (one._replace(references=[]) if one.id in of_files else None)
                )
            is_idle = not selection.files or (focus and not selection.memories)
            sources, verdicts = ([], []) if is_idle else self._judge(selection, pool)
        remaining, self._outcome.files = iter(verdicts), {file.name for file in selection.files}
        for (parsed, standing), source in zip(self.standings, sources, strict=True):
            own = list(islice(remaining, len(parsed.references)))
            self._cache.set_excuses(parsed.id, self._outcome.add(parsed, source, own, standing))
            if self.verdicts is not None:
                self.verdicts[parsed.id] = list(zip(parsed.references, own, strict=True))
            self._cache.set_watched(parsed.id, sorted(self._watched.get(parsed.id, ())))
            self._cache.set_unchecked(parsed.id, [(one.path, one.message) for one in own if one.is_unchecked])
        present = {parsed.id for parsed in selection.memories}
        for memory in selection.previous:
            if memory.id not in self._resting:
                self._cache.disk_facts.pop(memory.id)
            if memory.id not in present:
                self._outcome.retire(memory)
                self._cache.set_watched(memory.id, [])
                self._cache.set_unchecked(memory.id, [])
                self._cache.set_excuses(memory.id, [])
        self.unchecked = [
            Problem(path, f"{count(number, 'reference')} to it could not be checked, because {cause}")
            for (path, cause), number in sorted(self._cache.unchecked().items())
        ]
        if context.layout is None:
            self._seen.update(verdict.path for verdict in verdicts if verdict.status == "holds")

    def marked(self) -> list[Finding]:
        """Returns the judged memories' findings with the known ones marked, and any other whose mark has changed."""
        context, own = self._context, self._outcome.findings
        deferred, judged = context.ledger.checks.deferred(context.workspace), {m.id for m in self._selection.previous}
        if not deferred and not context.baseline.entries:
            return own
        others = [one for one in context.ledger.checks.findings(context.workspace) if one.memory not in judged]
        ordered = sorted([*own, *others], key=lambda one: (not one.is_known, one.file, one.line, one.column))
        known = deferred | context.baseline.known(ordered, self._outcome.files).keys()
        changed = (one for one in others if one.is_known != (one.id in known))
        return [one._replace(is_known=one.id in known) for one in (*own, *changed)]

    def store(self) -> None:
        """Writes the result. Call it within a transaction."""
        ledger, workspace, outcome = self._context.ledger, self._context.workspace, self._outcome
        files, parsed, previous = self._selection
        ledger.checks.change_files(workspace, self._context.files, files)
        ledger.checks.set_findings(workspace, (memory.id for memory in previous), self.marked())
        ledger.memories.put(workspace, outcome.changed)
        ledger.memories.index(workspace, outcome.terms)
        ledger.memories.record(workspace, outcome.events)
        if self._seen:
            ledger.checks.set_seen(workspace, self._seen)
        memories, references = len(parsed), outcome.references
        if not self._is_whole:
            replaced = [memory for memory in previous if memory.gone_at is None]
            memories += workspace.memories - len(replaced)
            references += workspace.references - sum(memory.references for memory in replaced)
        problems = [Problem(*row) for row in self._cache.summary.problems]
        problems += (problem for file in sorted(files) for problem in file.problems)
        ledger.workspaces.summarise(workspace, memories, references, [*problems, *self.unchecked])

    def _start_over(self, pool: Executor) -> Selection:
        context, cache, scan, self._is_whole = self._context, self._cache, self._context.scan, True
        cache.note(team=team_digest(context.team), located=scan.located())
        cache.note(listing=scan.listed(), files=len(scan.listing))
        if context.head and scan.files():
            self._walking = pool.submit(context.delta)  # git walks history while Python parses
        self._entries = content.tree(context.root, context.head) if context.head else {}
        selection = self._selector.everything(self._entries)
        cache.note(
            problems=[
                *scan.problems,
                *context.baseline.problems,
                *_of_a_partial_clone(context, bool(selection.files)),
                *kinds.complaints(context.team.skip),
                *setup.complaints(context.team.agents),
            ]
        )
        cache.tables.clear("paths", "stats", "facts", "unchecked", "watched", "excuses", *TOPICS)
        if not context.invalidation.are_answers_current or not selection.files:
            cache.repository.clear_answers()
        if not context.head or not selection.files:
            cache.repository.clear_removals()
            cache.note(walked=False, retired=())
        if selection.files:
            cache.repository.paths.fill({path: entry.mode for path, entry in self._entries.items()}, scan.listing)
        return selection

    def _judge_files(self, selection: Selection) -> Selection:
        """Puts the findings about whole files in the cache, each with the memory at its line or else the next one.

        Returns the selection with the memories whose findings that has changed.
        """
        context, table, files = self._context, self._cache.tables["of_files"], [one.file for one in selection.files]
        if self._walking:
            self._walking.result()
        judge = FileJudge(context.workspace, context.head, context.setup, files, on_disk=context.staged is None)
        found = dict[str, list[str]]()
        read = {*context.invalidation.files, *(file.name for file in context.invalidation.added)}
        for finding in judge.findings(context.team.skip, context.delta) if files else ():
            if self._is_whole or finding.file in read:
                ends = [(one.claim.end_line, one.id) for one in selection.memories if one.file.name == finding.file]
            else:
                ends = [
                    (one.end_line, one.id) for one in context.ledger.memories.in_file(context.workspace, finding.file)
                ]
            if ends:
                memory = next((id for end, id in ends if end >= finding.line), ends[-1][1])
                found.setdefault(memory, []).append(checks.dumped(finding._replace(memory=memory)))
        changed = {id for id in {*table.whole(), *found} if table.get(id) != found.get(id)}
        for id in changed:
            table.pop(id)
            if id in found:
                table[id] = found[id]
        others = judge.tree.asked.keys() - {file.path for file in files}
        consulted = sorted(path.removeprefix(f"{context.root}/") if context.root else path for path in others)
        self._cache.note(consulted=consulted, loading=loading_digest(context.root, context.setup, consulted))
        return selection if self._is_whole else self._selector.widened(selection, changed)

    def _judge(self, selection: Selection, pool: Executor) -> tuple[list[Source], list[Verdict]]:
        context = self._context
        repository = Repository(context.root, context.head, self._cache.repository, self._entries, self._seen)
        if context.head and context.staged is not None:
            repository.tree = GitTree(context.head, context.staged, repository.objects)
        provenance = Provenance(context, repository, selection.files, selection.memories)
        sources: list[Source] = [(None, "")] * len(selection.memories)

        def load_history() -> None:
            if context.head:
                if self._walking:
                    self._walking.result()
                context.record_history()
                repository.delta = context.delta()
                sources[:] = provenance.sources()

        @lru_cache(maxsize=8)
        def note(file: MemoryFile) -> str:
            try:
                return textfile.decode(context.read(file)).plain()
            except Unreadable as error:  # it went since it was parsed
                raise Unchecked(file.name, str(error)) from None

        cases = [
            Case(
                reference,
                parsed.file,
                parsed.id,
                partial(lambda n: sources[n][0], at),
                partial(provenance.written, parsed.file.name, reference.dated_by or (reference.text,)),
                parsed.line_of(reference),
                parsed.file.role == "journal" or any(a <= reference.line <= b for a, b in parsed.claim.past),
                parsed.claim.topic,
                partial(note, parsed.file),
                partial(provenance.written, parsed.file.name),
            )
            for at, parsed in enumerate(selection.memories)
            for reference in parsed.references
        ]
        with contextlib.closing(repository):
            judged = dispatch.judge_all(cases, repository, pool, load_history)
            self._resting = self._watch(selection, repository, pool)
        for case, verdict, dependencies in zip(cases, *judged, strict=True):
            resting = self._resting.setdefault(case.memory, set())
            resting |= dependencies
            if verdict.is_finding and shared_memory.is_shared(context.root, case.file):
                resting.add(("checkout", ""))
            # Lost evidence of a reading is no alarm, so only references add to the git hook's list.
            if entries := _watched(case, verdict, dependencies):
                self._watched.setdefault(case.memory, set()).update(entries)
        self._cache.set_dependencies(self._resting)
        return sources, judged.verdicts

    def _watch(self, selection: Selection, repository: Repository, pool: Executor) -> dict[str, set[Dependency]]:
        """Checks the evidence of the readings, and returns its dependencies by memory."""
        dependencies: dict[str, set[Dependency]] = {}
        context, files = self._context, {file.name for file in selection.files}
        readings, problems = watching.known(context.ledger, context.workspace, files, context.now)
        if self._is_whole:
            self._cache.note(problems=[*self._cache.summary.problems, *problems])
        found = watching.standings(readings, selection.memories, repository, pool, dependencies)
        self.standings = list(zip(selection.memories, found, strict=True))
        return dependencies


def _of_a_partial_clone(context: CheckContext, has_memory: bool) -> list[Problem]:
    from stilltrue.git import partial as clones

    lacking = clones.lacks(context.root, context.head) if context.head and has_memory else ""
    consequences = {
        "folders": "earlier commits' folders, so anything removed before the clone is at most a warning",
        "content": "earlier versions of files, so names, commands and values removed before the clone can go "
        "unseen, and a move with edits looks like a removal",
    }
    return [Problem("", f"this partial clone lacks {consequences[lacking]}", clones.REMEDY)] if lacking else []


def _watched(case: Case, verdict: Verdict, dependencies: set[Dependency]) -> list[tuple[str, str, str]]:
    """Returns the entries that a reference adds to the git hook's list, each with the reference's text."""
    # A line of the code can also be what keeps a dead reference from being a finding.
    lines = (subject.partition(" ") for topic, subject in dependencies if topic == "lines")
    found, reference = {(path, word) for word, _, path in lines}, case.reference
    if verdict.status == "holds" and evidence.cue_of(reference) != "no claim":
        found.update(verdict.watch or [(verdict.path, verdict.word or "-")])
    elif verdict.status == "incomplete" or reference.kind == "git":
        found.update(verdict.watch)
    elif verdict.status == "moved" and reference.kind == "path" and not verdict.misled_commit:
        found.add((verdict.path, "+"))
    elif verdict.is_finding and verdict.word:  # it may come back unseen, and then go again
        found.update((verdict.path, word) for word in (verdict.word, reference.target))
    return [(path, word, reference.text) for path, word in found if word != "-" and case.file.role != "journal"]
