"""Turns verdicts into findings, and into each memory's next state, provenance and history."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from stilltrue import clock, config, globs
from stilltrue.check.identity import ParsedMemory, digest
from stilltrue.check.provenance import Source, written_at
from stilltrue.language import words
from stilltrue.ledger.memories import MemoryEvent
from stilltrue.model import Anchor, Finding, Memory, Reference, Severity, State, Workspace
from stilltrue.references.verdict import Verdict


@dataclass
class Outcome:
    workspace: Workspace
    head: str | None
    now: float
    team: config.Team
    dismissed: Collection[str]
    changed: list[Memory] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    events: list[MemoryEvent] = field(default_factory=list)
    terms: dict[str, list[str]] = field(default_factory=dict)
    references: int = 0

    def add(self, draft: ParsedMemory, source: Source, verdicts: Sequence[Verdict]) -> None:
        old, claim = draft.previous, draft.claim
        edited = old is not None and (old.words != draft.words or old.conditions != claim.conditions)
        disabled_by = "" if old is None or (edited and old.disabled_by == "feedback") else old.disabled_by
        pairs = list(zip(draft.references, verdicts, strict=True))
        verified_at, verified_commit = (old.verified_at, old.verified_commit) if old else (None, None)
        if verified_at is None and claim.declared_verified:
            verified_at = clock.midnight(date.fromisoformat(claim.declared_verified))
        findings = [] if disabled_by else list(self._findings(draft, source, pairs, verified_at))
        anchors = tuple(
            dict.fromkeys(
                Anchor(r.text, v.path, _word(r)) for r, v in pairs if v.status == "holds" and r.tone != "quiet"
            )
        )
        state = _state(findings, bool(anchors), bool(disabled_by))
        edited_at = self._edited_at(draft, source, edited)
        memory = Memory(
            *(draft.id, self.workspace.path, draft.file.name, claim.line, claim.end_line, claim.kind),
            *(draft.file.role, draft.file.agent),
            key=claim.key,
            text=claim.text,
            words=draft.words,
            state=state,
            source=source[0],
            source_kind=source[1],
            paths=tuple(dict.fromkeys(verdict.path for _, verdict in pairs if verdict.path)),
            anchors=anchors,
            conditions=claim.conditions,
            verified_at=None if state == "unanchored" and not (old and old.confirmed_at) else verified_at,
            verified_commit=None if state == "unanchored" and not (old and old.confirmed_at) else verified_commit,
            confirmed_at=old.confirmed_at if old else None,
            confirmed_commit=old.confirmed_commit if old and not edited else None,
            edited_at=edited_at,
            stale_since=self._stale_since(old, findings, edited_at) if state == "stale" else None,
            disabled_by=disabled_by,
            references=len(findings) + sum(verdict.status == "holds" for verdict in verdicts),
        )
        self.findings += findings
        self.references += memory.references
        if memory != old:
            self.changed.append(memory)
            self.events += self._events(memory, old, findings)
        if old is None or edited or old.gone_at is not None:
            self.terms[memory.id] = words.terms(_searchable(memory))

    def retire(self, memory: Memory) -> None:
        if memory.gone_at is None:
            self.changed.append(memory._replace(gone_at=self.now))
            self.events.append(MemoryEvent(memory.id, self.now, "gone", "", self.head))
            self.terms[memory.id] = []

    def _findings(
        self, draft: ParsedMemory, source: Source, pairs: list[tuple[Reference, Verdict]], verified_at: float | None
    ) -> Iterator[Finding]:
        seen: Counter[tuple[str, str]] = Counter()
        taken: dict[tuple[int, int], str] = {}
        lines = draft.claim.text.split("\n")
        for reference, verdict in pairs:
            if verdict.status in ("holds", "silent") or self._is_ignored(reference, verdict):
                continue
            # A dead module is not also a dead symbol; but each item of a brace list is its own finding.
            if taken.setdefault((reference.line, reference.column), reference.form) != reference.form:
                continue
            seen[name := (reference.text, reference.target)] += 1
            finding_id = digest(draft.id, *name, seen[name])
            if finding_id in self.dismissed:
                continue
            severity: Severity = "warning" if verdict.status == "unknown" or verdict.uncommitted else "error"
            if draft.file.role == "journal":
                severity = "note"
            yield Finding(
                finding_id,
                self.workspace.path,
                draft.id,
                draft.file.name,
                reference.line,
                reference.column,
                reference.text,
                reference.kind,
                verdict.status,
                severity,
                f"{verdict.message} (not committed yet)" if verdict.uncommitted else verdict.message,
                _excerpt(lines, reference, draft.claim.line),
                verdict.broken_by,
                verdict.moved_to,
                verdict.edits,
                source[0],
                verified_at,
            )

    def _is_ignored(self, reference: Reference, verdict: Verdict) -> bool:
        spellings = (reference.text, reference.target, *([verdict.path] if not _word(reference) else []))
        return any(globs.matches_any(text, self.team.ignore) for text in spellings)

    def _edited_at(self, draft: ParsedMemory, source: Source, edited: bool) -> float:
        if draft.previous:
            return self.now if edited else draft.previous.edited_at
        return min(self.now, source[0].time if source[0] and source[1] == "history" else written_at(draft))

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
        if memory.state == "stale" and (old is None or old.state != "stale"):
            first = next(finding for finding in findings if finding.severity == "error")
            yield event("stale", first.message, first.broken_by.id if first.broken_by else None)
        elif old and old.state == "stale" and memory.state not in ("stale", "disabled"):
            yield event("healed")


def _state(findings: list[Finding], anchored: bool, disabled: bool) -> State:
    severities = {finding.severity for finding in findings}
    if disabled:
        return "disabled"
    if "error" in severities:
        return "stale"
    if "warning" in severities:
        return "suspect"
    return "fresh" if anchored and not severities else "unanchored"


def _word(reference: Reference) -> str:
    return reference.target if reference.tool or reference.kind == "symbol" else ""


def _excerpt(lines: list[str], reference: Reference, first_line: int) -> str:
    """The reference's line. Stamp lines are not in a memory's text, so it may stand a little higher there."""
    at = min(max(reference.line - first_line, 0), len(lines) - 1)
    fitting = (
        line for line in lines[max(at - 2, 0) : at + 1][::-1] if line.startswith(reference.text, reference.column - 1)
    )
    return next(fitting, " " * (reference.column - 1) + reference.text)


def _searchable(memory: Memory) -> str:
    if memory.kind != "entry":
        return memory.text[:4000]
    from stilltrue.formats import logs

    return " ".join(
        entry.get(name)
        for entry in logs.entries(memory.text)
        for name in ("content", "tags", "fix", "details", "error")
    )[:4000]
