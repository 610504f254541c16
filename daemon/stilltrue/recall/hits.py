"""Formats recalled and withheld memories for a model or a person."""

from stilltrue.recall import dating
from stilltrue.recall.blocks import block
from stilltrue.recall.lookup import Recall
from stilltrue.recall.ranking import Pick
from stilltrue.system import clock, pathnames

_PATHS = 3


def heading(pick: Pick) -> str:
    memory = pick.memory
    source = f", written at {memory.source.id[:7]}" if memory.source else ""
    verified = f"names checked {clock.day(memory.verified_at)}" if memory.verified_at else "not checked"
    read = dating.words(memory)
    facts = [verified] * (not read or bool(memory.anchors)) + [read] * bool(read)
    if memory.is_confirmed and memory.paths:
        facts.append(f"rests on {', '.join(memory.paths[:_PATHS])}")
    return f"[{memory.id}] {pathnames.short(memory.file)}:{memory.line}{source}, {', '.join(facts)}"


def withholding(pick: Pick) -> str:
    return f"Withheld [{pick.memory.id}] {pathnames.short(pick.memory.file)}:{pick.memory.line}: {pick.reason}"


def of_recall(
    result: Recall, lead: str = "Notes that may be relevant to this task. They are hints to confirm, not proof."
) -> str:
    withheld = [withholding(pick) for pick in result.withheld if pick.memory.state != "disabled"]
    parts = [f"{heading(pick)}\n{pick.text}" for pick in result.recalled]
    parts += ["If one helps or misleads: stilltrue feedback ID helped|wrong"] if parts else []
    return block("stilltrue_recall", "\n\n".join([lead, *parts, *withheld])) if parts or withheld else ""
