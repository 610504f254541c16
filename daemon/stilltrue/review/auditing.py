"""The audit in reviews: how much of what agents always load has been read, and the monthly run of the user's agent."""

import math
import os
from collections import Counter
from collections.abc import Iterator

from stilltrue import config
from stilltrue.errors import Failure
from stilltrue.git import log
from stilltrue.ledger import Ledger
from stilltrue.ledger.reviews import Coverage
from stilltrue.model import Memory, Problem, Workspace
from stilltrue.review.decisions import Decision, key_of, place_of
from stilltrue.review.load import Load
from stilltrue.review.report import Item, Section
from stilltrue.system import clock, pathnames
from stilltrue.text.terminal import count
from stilltrue.workspaces import locate

_DORMANT_DAYS = 90


def run_agent(ledger: Ledger, settings: config.Settings, problems: list[Problem]) -> Section:
    """Audits each workspace, with its own caps. Stops at the first failure of the agent, which would repeat."""
    section = Section("Audited", [])
    for written in settings.audit_workspaces if settings.audit_agent else ():
        from stilltrue.audit import unattended

        limits = unattended.Limits(settings.audit_minutes, settings.audit_memories)
        try:
            root = locate.require(os.path.realpath(pathnames.expand(written)))
            run = unattended.Auditor(ledger, root, settings).run(settings.audit_agent, limits)
        except Failure as error:
            problems.append(Problem(written, f"it was not audited: {error}"))
            continue
        section.items.extend([Item(pathnames.short(root), str(run))] * bool(run.asked))
        if run.failure:
            problems.append(Problem(root, f"the audit stopped here: {run.failure}"))
            break
    return section


def coverage(ledger: Ledger, load: Load, now: float) -> Coverage | None:
    loaded = [one for one in load.memories if one.id in load.at_start and (one.due or one.read)]
    false = {one.memory for one in ledger.checks.findings(load.workspace) if one.kind == "reading"} if loaded else ()
    sizes = Counter[str]()
    for memory in loaded:
        sizes[_share_of(memory, memory.id in false)] += len(memory.text.encode(errors="replace"))
    return Coverage(clock.day(now).isoformat(), **sizes) if sizes else None


def _share_of(memory: Memory, is_false: bool) -> str:
    if memory.state == "stale" or is_false:
        return "stale"
    if memory.due:
        return "unread" if memory.due == "unread" else "due"
    return "confirmed" if memory.is_confirmed else "advice"


def to_do(load: Load, now: float) -> Iterator[Decision]:
    """Yields one decision for the workspace. Unread notes that are loaded only on demand do not call for it."""
    row, waiting = load.workspace, [one for one in load.memories if one.due and not one.disabled_by]
    again = [one for one in waiting if one.due != "unread"]
    unread = [one for one in waiting if one.due == "unread" and one.id in load.at_start]
    if (memories := [*again, *unread]) and not _is_dormant(row, now):
        keys = [key_of("audit", row, f"{one.id} {one.words} {one.read and one.read.at}") for one in again]
        reasons = [f"{len(again):,} changed since they were read"] * bool(again)
        reasons += [f"{len(unread):,} always loaded and never read"] * bool(unread)
        yield Decision(
            "audit",
            keys + [key_of("audit", row, "unread")] * bool(unread),
            f"Audit {count(len(memories), 'memory')}",
            f"stilltrue audit {pathnames.for_a_shell(row.path)}",
            0.1 + math.log1p(len(again)) / 2 + math.log1p(len(unread)) / 20,
            place_of(memories),
            "; ".join(reasons),
        )


def _is_dormant(row: Workspace, now: float) -> bool:
    last = log.resolve(row.path, [row.head]).values() if row.head and not row.failure else ()
    return any(now - commit.time > _DORMANT_DAYS * clock.DAY for commit in last)
