"""What a person or an agent says about a memory: confirmed, dismissed, disabled, archived."""

from stilltrue.errors import Failure
from stilltrue.ledger import Ledger
from stilltrue.ledger.memories import MemoryEvent
from stilltrue.model import Finding, Memory, Workspace

STRIKES = 3
_MIN_PREFIX = 4


def find(ledger: Ledger, name: str) -> Memory:
    """By the start of a memory's or a finding's id, or by a log entry's own ID."""
    prefix = name.strip().lower()
    found = ledger.memories.named(name.strip().upper()) if prefix else []
    if len(prefix) >= _MIN_PREFIX and not found:
        found = ledger.memories.like(prefix)
        found = found or [
            m for finding in ledger.checks.findings_like(prefix) for m in ledger.memories.like(finding.memory)
        ]
    if not found:
        raise Failure(f"no memory has the id {name}; `stilltrue list` shows the ids")
    if len({memory.id for memory in found}) > 1:
        raise Failure(f"{name} could mean any of {', '.join(memory.id for memory in found[:5])}")
    return found[0]


def workspace_of(ledger: Ledger, memory: Memory | Finding) -> Workspace:
    workspace = ledger.workspaces.get(memory.workspace)
    if workspace is None:
        raise Failure(f"{memory.workspace} is no longer a known workspace")
    return workspace


def confirm(ledger: Ledger, memory: Memory, now: float) -> None:
    head = workspace_of(ledger, memory).head
    confirmed = memory._replace(confirmed_at=now, confirmed_commit=head, verified_at=now, verified_commit=head)
    _save(ledger, confirmed, MemoryEvent(memory.id, now, "confirmed", "", head))


def dismiss(ledger: Ledger, finding: Finding, now: float) -> None:
    workspace = workspace_of(ledger, finding)
    with ledger.transaction():
        ledger.checks.dismiss(workspace, finding)
        ledger.memories.record([MemoryEvent(finding.memory, now, "dismissed", finding.text)])
        ledger.workspaces.invalidate(workspace.id)


def disable(ledger: Ledger, memory: Memory, now: float, by: str = "user") -> None:
    detail = f"after {STRIKES} corrections in a row" if by == "feedback" else ""
    _save(ledger, memory._replace(disabled_by=by, state="disabled"), MemoryEvent(memory.id, now, "disabled", detail))


def enable(ledger: Ledger, memory: Memory, now: float) -> None:
    """Also brings back its dismissed findings."""
    with ledger.transaction():
        ledger.usage.clear_strikes(memory)
        ledger.checks.undismiss(memory.id)
        _save(ledger, memory._replace(disabled_by=""), MemoryEvent(memory.id, now, "enabled"))


def archived(ledger: Ledger, memory: Memory, now: float, where: str) -> None:
    with ledger.transaction():
        _save(ledger, memory._replace(state="archived", gone_at=now), MemoryEvent(memory.id, now, "archived", where))
        ledger.memories.index(workspace_of(ledger, memory), {memory.id: []})


def feedback(ledger: Ledger, memory: Memory, helped: bool, now: float) -> bool:
    """Returns whether this correction disabled the memory."""
    with ledger.transaction():
        ledger.usage.add(useful_recalls=helped, false_recalls=not helped)
        ledger.memories.record([MemoryEvent(memory.id, now, "helped" if helped else "corrected")])
        if helped:
            ledger.usage.clear_strikes(memory)
        elif ledger.usage.strike(memory) >= STRIKES and not memory.disabled_by:
            disable(ledger, memory, now, "feedback")
            return True
    return False


def _save(ledger: Ledger, memory: Memory, event: MemoryEvent) -> None:
    workspace = workspace_of(ledger, memory)
    with ledger.transaction():
        ledger.memories.put(workspace, [memory])
        ledger.memories.record([event])
        ledger.workspaces.invalidate(workspace.id)
