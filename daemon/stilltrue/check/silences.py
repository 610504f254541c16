"""Lists the references of one memory that a check ignored, with the reasons. They are recomputed, not stored."""

from typing import NamedTuple

from stilltrue import config
from stilltrue.check.context import CheckContext
from stilltrue.check.evaluate import Evaluation
from stilltrue.judge import table
from stilltrue.ledger import Ledger
from stilltrue.model import Memory, Workspace
from stilltrue.system import clock


class Silence(NamedTuple):
    text: str
    kind: str
    reason: str
    meaning: str


def of(ledger: Ledger, workspace: Workspace, memory: Memory, settings: config.Settings) -> list[Silence]:
    """Returns the ignored references of a memory. The workspace must just have been checked."""
    context = CheckContext(ledger, workspace, settings, clock.now())
    context.invalidation.memories.add(memory.id)
    evaluation = Evaluation(context)
    evaluation.verdicts = {}
    evaluation.run()
    pairs = evaluation.verdicts.get(memory.id, [])
    judged = [reference.text for reference, verdict in pairs if verdict.status != "silent"]
    found: dict[str, Silence] = {}
    # Several kinds may try the same words. The one that got furthest has the reason.
    for reference, verdict in sorted(pairs, key=lambda pair: pair[1].reason == "no-anchor"):
        is_guess = reference.kind in ("dependency", "option", "list") and verdict.reason == "no-anchor"
        if verdict.status == "silent" and not is_guess and not any(reference.text in text for text in judged):
            silence = Silence(reference.text, reference.kind, verdict.reason, table.meaning(verdict.reason))
            found.setdefault(reference.text, silence)
    return sorted(found.values(), key=lambda silence: memory.text.find(silence.text))
