"""What a person or an agent says about a memory: confirmed, dismissed, disabled, archived."""

import os
from collections.abc import Sequence

from stilltrue.errors import Failure
from stilltrue.ledger import Ledger
from stilltrue.ledger.memories import MemoryEvent
from stilltrue.model import Finding, Memory, Workspace
from stilltrue.system import pathnames
from stilltrue.text.terminal import gist, safe
from stilltrue.workspaces import locate

STRIKES = 3
_MIN_PREFIX = 4


def find(ledger: Ledger, name: str) -> Memory:
    """Returns the memory with this start of an id or of a finding's id, or the log entry with this ID.

    Worktrees share ids. The memory is that of the worktree around the current folder, or else of the first one known.
    """
    prefix = name.strip().lower()
    found = ledger.memories.named(name.strip().upper()) if prefix else []
    if len(prefix) >= _MIN_PREFIX and not found:
        owners = (ledger.memories.get(f.workspace, f.memory) for f in ledger.checks.findings_like(prefix))
        found = ledger.memories.like(prefix) or list(filter(None, owners))
    if not found:
        raise Failure(f"no memory has the id {name}; `stilltrue list` shows the ids")
    here = locate.around(".") if len(found) > 1 and os.path.exists(".") else None
    if len({memory.id for memory in found}) > 1:
        # Logs number their entries alike. Meant is the one that is here, or that a capture has just named.
        roots = (here, ledger.captures.root_of(key := name.strip().upper()))
        found = [memory for memory in found if memory.key == key and memory.workspace in roots] or found
    if len(ids := list(dict.fromkeys(memory.id for memory in found))) > 1:
        raise Failure(f"{name} could mean any of {', '.join(ids[:5])}")
    return min(
        found, key=lambda one: (one.workspace != here, not os.path.isdir(one.workspace), one.gone_at is not None)
    )


def current(ledger: Ledger, workspace_path: str, memory_id: str) -> Memory:
    """Returns a memory as the ledger has it now."""
    if (memory := ledger.memories.get(workspace_path, memory_id)) is None:
        raise Failure(f"no memory has the id {memory_id} any more")
    return memory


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
        ledger.memories.record(workspace, [MemoryEvent(finding.memory, now, "dismissed", finding.text)])
        _invalidate_checkouts(ledger, workspace)


def defer(ledger: Ledger, workspace: Workspace, findings: Sequence[Finding], now: float) -> None:
    with ledger.transaction():
        for finding in findings:
            ledger.checks.defer(workspace, finding)
        ledger.memories.record(workspace, [MemoryEvent(one.memory, now, "put off", one.text) for one in findings])
        _invalidate_checkouts(ledger, workspace)


def disable(ledger: Ledger, memory: Memory, now: float, by: str = "user") -> None:
    detail = f"after {STRIKES} corrections in a row" if by == "feedback" else ""
    _save(ledger, memory._replace(disabled_by=by, state="disabled"), MemoryEvent(memory.id, now, "disabled", detail))


def enable(ledger: Ledger, memory: Memory, now: float) -> None:
    """Enables a memory again, and restores its dismissed and postponed findings."""
    workspace = workspace_of(ledger, memory)
    with ledger.transaction():
        ledger.usage.clear_strikes(workspace, memory)
        ledger.checks.undismiss(workspace, memory.id)
        _invalidate_checkouts(ledger, workspace)
        _save(ledger, memory._replace(disabled_by=""), MemoryEvent(memory.id, now, "enabled"))


def archived(ledger: Ledger, memory: Memory, now: float, where: str) -> None:
    with ledger.transaction():
        _save(ledger, memory._replace(state="archived", gone_at=now), MemoryEvent(memory.id, now, "archived", where))
        ledger.memories.index(workspace_of(ledger, memory), {memory.id: []})


def feedback(ledger: Ledger, memory: Memory, helped: bool, now: float) -> bool:
    """Records feedback on a memory. Returns True if this correction disabled it."""
    workspace = workspace_of(ledger, memory)
    with ledger.transaction():
        ledger.usage.add(useful_recalls=helped, false_recalls=not helped)
        ledger.memories.record(workspace, [MemoryEvent(memory.id, now, "helped" if helped else "corrected")])
        if helped:
            ledger.usage.clear_strikes(workspace, memory)
        elif ledger.usage.strike(workspace, memory) >= STRIKES and not memory.disabled_by:
            disable(ledger, memory, now, "feedback")
            if memory.role not in ("log", "workflow"):
                place = f"{pathnames.short(os.path.join(memory.workspace, memory.file))}:{memory.line}"
                lines = (
                    f"An agent called this wrong {STRIKES} times, and still loads it: {place}",
                    gist(memory.text, 200),
                    f"Edit it, or run: stilltrue enable {memory.id}",
                )
                ledger.notices.add("feedback", workspace, now, "\n".join(map(safe, lines)), payload=memory.id)
                ledger.notices.publish_count()
            return True
    return False


def _invalidate_checkouts(ledger: Ledger, workspace: Workspace) -> None:
    for checkout in (workspace, *ledger.workspaces.siblings(workspace)):
        ledger.workspaces.invalidate(checkout.id)


def _save(ledger: Ledger, memory: Memory, event: MemoryEvent) -> None:
    workspace = workspace_of(ledger, memory)
    with ledger.transaction():
        ledger.memories.put(workspace, [memory])
        ledger.memories.record(workspace, [event])
        ledger.workspaces.invalidate(workspace.id)
