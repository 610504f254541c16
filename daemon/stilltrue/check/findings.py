"""Turns verdicts into findings, and into each memory's next state, provenance and history."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from functools import cache, cached_property

from stilltrue.check import offers, watching
from stilltrue.check.context import CheckContext
from stilltrue.check.provenance.identity import ParsedMemory
from stilltrue.check.provenance.sources import Source, written_at
from stilltrue.check.shared_memory import SharedMemory
from stilltrue.judge import kinds
from stilltrue.judge.case import Verdict
from stilltrue.language import words
from stilltrue.ledger import checks
from stilltrue.ledger.memories import TOPIC_MARK, MemoryEvent
from stilltrue.model import Anchor, Finding, Memory, Reference, State
from stilltrue.notes import generated
from stilltrue.readings.standing import Standing
from stilltrue.system import clock
from stilltrue.system.digests import digest_of
from stilltrue.text import globs, textfile


class Outcome:
    """Collects what a check has to store."""

    def __init__(self, context: CheckContext) -> None:
        self.workspace, self.head, self.now, self.team = context.workspace, context.head, context.now, context.team
        self._dismissed = context.ledger.checks.dismissed(context.workspace)
        self._shared, self._of_files = SharedMemory(context), context.cache.tables["of_files"]
        self._source_of = cache(lambda file: generated.source_of(textfile.read_or_empty(file.path)))
        self._has_new_rules = not context.cache.is_usable
        self._context = context
        self._excuses: set[str] = set()
        self.files: Collection[str] = ()  # the names of all memory files
        self.changed: list[Memory] = []
        self.findings: list[Finding] = []
        self.events: list[MemoryEvent] = []
        self.terms: dict[str, list[str]] = {}
        self.references = 0

    def add(self, parsed: ParsedMemory, source: Source, verdicts: Sequence[Verdict], standing: Standing) -> list[str]:
        """Adds one memory's verdicts. Returns the suppressions that applied, for `CheckCache.set_excuses`."""
        old, claim, self._excuses = parsed.previous, parsed.claim, set()
        edited = old is not None and (old.words != parsed.words or old.conditions != claim.conditions)
        disabled_by = "" if old is None or (edited and old.disabled_by == "feedback") else old.disabled_by
        pairs = list(zip(parsed.references, verdicts, strict=True))
        verified_at, verified_commit = (old.verified_at, old.verified_commit) if old else (None, None)
        if verified_at is None and claim.declared_verified:
            verified_at = min(self.now, clock.midnight(date.fromisoformat(claim.declared_verified)))
        # An agent's verdict keeps a line out of recall. It cannot silence one that the agent goes on loading.
        is_silenced = bool(disabled_by) and (disabled_by != "feedback" or parsed.file.role in ("log", "workflow"))
        found = () if is_silenced else self._findings(parsed, source, pairs, verified_at)
        findings = [self._shared.weigh(one, parsed.file) for one in found if not self._is_false_alarm(one, parsed)]
        references = len(findings) + sum(verdict.status == "holds" for verdict in verdicts)
        of_file = (checks.loaded(self.workspace.path, row) for row in self._of_files.get(parsed.id) or ())
        read = () if "reading" in self.team.skip else watching.findings(self.workspace.path, parsed, standing)
        others = () if is_silenced or claim.ignored else (*of_file, *(one._replace(source=source[0]) for one in read))
        findings += (one for one in others if not self._is_false_alarm(one, parsed))
        if findings and (made_from := self._source_of(parsed.file)):
            findings = [_generated(finding, made_from) for finding in findings]
        findings = [self._dated(one) if one.severity == "error" else one for one in findings]
        anchors = tuple(
            dict.fromkeys(
                Anchor(r.text, v.path, v.word, r.kind) for r, v in pairs if v.status == "holds" and r.tone != "quiet"
            )
        )
        is_unchecked = claim.is_partial or any(verdict.is_unchecked for verdict in verdicts)
        is_confirmed = not standing.due and standing.read is not None and standing.read.verdict == "true"
        state = _state(findings, (bool(anchors) or is_confirmed) and not is_unchecked, bool(disabled_by))
        has_no_date = state == "unanchored" and not is_unchecked and not (old and old.confirmed_at)
        edited_at = self._edited_at(parsed, source, edited)
        memory = Memory(
            *(parsed.id, self.workspace.path, parsed.file.name, claim.line, claim.end_line, claim.kind),
            *(parsed.file.role, parsed.file.agent),
            key=claim.key,
            text=claim.text,
            words=parsed.words,
            state=state,
            source=source[0],
            source_kind=source[1],
            paths=tuple(dict.fromkeys([*(verdict.path for verdict in verdicts if verdict.path), *standing.paths])),
            anchors=anchors,
            conditions=claim.conditions,
            verified_at=None if has_no_date else verified_at,
            verified_commit=None if has_no_date else verified_commit,
            confirmed_at=old.confirmed_at if old else None,
            confirmed_commit=old.confirmed_commit if old and not edited else None,
            edited_at=edited_at,
            stale_since=self._stale_since(old, findings, edited_at) if state == "stale" else None,
            disabled_by=disabled_by,
            references=references,
            due=standing.due,
            read=standing.read,
        )
        self.findings += findings
        self.references += memory.references
        if memory != old:
            self.changed.append(memory)
            self.events += self._events(memory, old, findings)
        if old is None or edited or old.gone_at is not None or self._has_new_rules:
            self.terms[memory.id] = _search_terms(memory, claim.topic)
        return sorted(self._excuses)

    def retire(self, memory: Memory) -> None:
        if memory.gone_at is None:
            self.changed.append(memory._replace(gone_at=self.now))
            self.events.append(MemoryEvent(memory.id, self.now, "gone", "", self.head))
            self.terms[memory.id] = []

    def _findings(
        self, parsed: ParsedMemory, source: Source, pairs: list[tuple[Reference, Verdict]], verified_at: float | None
    ) -> Iterator[Finding]:
        seen: Counter[tuple[str, str]] = Counter()
        reported = [pair for pair in pairs if pair[1].is_finding and not self._is_ignored(*pair)]
        for reference, verdict in _one_for_each_place(reported):
            assert verdict.status != "holds" and verdict.status != "silent"
            seen[name := (reference.text, reference.target)] += 1
            edits, replacement, choices = offers.of(reference, verdict)
            yield Finding(
                digest_of(parsed.id, *name, seen[name]),
                self.workspace.path,
                parsed.id,
                parsed.file.name,
                reference.line,
                reference.column,
                reference.text,
                reference.kind,
                verdict.status,
                verdict.severity,
                f"{verdict.message} (not committed yet)" if verdict.uncommitted else verdict.message,
                parsed.line_of(reference),
                verdict.broken_by,
                verdict.moved_to,
                edits,
                source[0],
                verified_at,
                replacement,
                list(choices),
                (verdict.path, verdict.line) if verdict.line else None,
                verdict.misled_commit,
                list(choices.values()),
                verdict.cause,
                subject=(verdict.path, verdict.word),
                reason=verdict.reason,
                missing=verdict.missing,
            )

    @cached_property
    def _earlier_errors(self) -> dict[str, str | None]:
        found = self._context.ledger.checks.findings(self.workspace)
        return {finding.id: finding.found_at for finding in found if finding.severity == "error"}

    def _dated(self, error: Finding) -> Finding:
        """Records the commit at which an error appeared.

        That can follow its cause, as when a commit adds a stale note.
        """
        has_moved = self.workspace.announced and self.workspace.head not in (None, self.head)
        is_followed = has_moved and not self._has_new_rules and not self._context.delta().dropped
        return error._replace(found_at=self._earlier_errors.get(error.id, self.head if is_followed else None))

    def _is_ignored(self, reference: Reference, verdict: Verdict) -> bool:
        spellings = (reference.text, reference.target, *([verdict.path] if not verdict.word else []))
        patterns = {one for one in self.team.ignore if any(globs.matches_any(text, [one]) for text in spellings)}
        self._excuses |= patterns
        return bool(patterns)

    def _is_false_alarm(self, finding: Finding, parsed: ParsedMemory) -> bool:
        def lines() -> list[str]:
            return textfile.read_or_empty(parsed.file.path).split("\n")

        if entry := self._context.baseline.false_alarm(finding, self.files, lines):
            self._excuses.add(entry.dumped())
        return entry is not None or finding.id in self._dismissed

    def _edited_at(self, parsed: ParsedMemory, source: Source, edited: bool) -> float:
        if parsed.previous:
            return self.now if edited else parsed.previous.edited_at
        return min(self.now, source[0].time if source[0] and source[1] == "history" else written_at(parsed))

    def _stale_since(self, old: Memory | None, findings: list[Finding], edited_at: float) -> float:
        if old and old.stale_since:
            return old.stale_since
        broken = min(f.broken_by.time if f.broken_by else self.now for f in findings if f.severity == "error")
        return min(self.now, max(broken, edited_at))

    def _events(self, memory: Memory, old: Memory | None, findings: list[Finding]) -> Iterator[MemoryEvent]:
        def event(what: str, detail: str = "", commit: str | None = self.head) -> MemoryEvent:
            return MemoryEvent(memory.id, self.now, what, detail, commit)

        if old is None or old.gone_at is not None:
            yield event("appeared" if old is None else "returned", f"{memory.file}:{memory.line}")
        elif old.file != memory.file:
            yield event("moved", f"from {old.file}")
        if old and old.words != memory.words:
            yield event("edited")
        if memory.read and memory.read.losses and (old is None or old.due != "evidence"):
            loss = memory.read.losses[0]
            yield event("due", loss.message, loss.commit.id if loss.commit else None)
        if memory.state == "stale" and (old is None or old.state != "stale"):
            first = next(finding for finding in findings if finding.severity == "error")
            yield event("stale", first.message, first.broken_by.id if first.broken_by else None)
        elif old and old.state == "stale" and memory.state not in ("stale", "disabled"):
            yield event("healed")


def _generated(finding: Finding, source: str) -> Finding:
    """For a generated memory file, makes the finding name the source file to edit instead."""
    if any(edit.file not in ("", finding.file) for edits in (finding.edits, *finding.choices) for edit in edits):
        return finding
    message = finding.message if finding.kind == "copy" else f"{finding.message} (generated: edit {source})"
    why = f"the file is generated, so edit {source} and generate it again"
    return finding._replace(message=message, why_read_only=why, edits=(), choices=(), replacement=None)


def _state(findings: list[Finding], anchored: bool, disabled: bool) -> State:
    severities = {finding.severity for finding in findings}
    if "error" in severities:
        return "stale"
    if disabled:
        return "disabled"
    if "warning" in severities:
        return "suspect"
    return "fresh" if anchored and not severities else "unanchored"


def _one_for_each_place(pairs: list[tuple[Reference, Verdict]]) -> Iterator[tuple[Reference, Verdict]]:
    """Where kinds claim the same words, keeps the first kind's finding. Each item of a brace list keeps its own."""
    by_line: dict[int, list[tuple[int, int, int]]] = {}
    for reference, _ in pairs:
        extent = (kinds.precedence(reference), reference.column, reference.column + len(reference.text))
        by_line.setdefault(reference.line, []).append(extent)
    for reference, verdict in pairs:
        rank, start, end = kinds.precedence(reference), reference.column, reference.column + len(reference.text)
        if reference.kind == "list" or not any(
            other < rank and begins < end and start < ends for other, begins, ends in by_line[reference.line]
        ):
            yield reference, verdict


def _search_terms(memory: Memory, topic: str) -> list[str]:
    own = words.terms(_searchable(memory))
    return [*own, TOPIC_MARK, *dict.fromkeys(words.terms(topic))] if own and topic else own


def _searchable(memory: Memory) -> str:
    if memory.kind != "entry":
        return memory.text[:4000]
    from stilltrue.notes import logs

    return " ".join(
        entry.get(name)
        for entry in logs.entries(memory.text)
        for name in ("content", "tags", "fix", "details", "error")
    )[:4000]
