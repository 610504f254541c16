"""Recall: what is relevant, still true, and fits the budget."""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from stilltrue import config
from stilltrue.errors import Failure
from stilltrue.language import tasks
from stilltrue.ledger import Ledger
from stilltrue.model import USER_LEVEL, Memory, Workspace
from stilltrue.recall import dating, delivery, freshness, ranking
from stilltrue.recall.ranking import Pick
from stilltrue.system import clock

MAX_HITS = 8


class Recall(NamedTuple):
    recalled: list[Pick]
    withheld: list[Pick]
    passed_over: list[Pick]

    def as_json(self, explain: bool = False) -> dict[str, Any]:
        def place(pick: Pick) -> dict[str, Any]:
            return {"id": pick.memory.id, "file": pick.memory.file, "line": pick.memory.line}

        def hit(pick: Pick) -> dict[str, Any]:
            memory = pick.memory
            provenance = {
                "source_commit": memory.source and memory.source.id,
                "verified_at": clock.iso(memory.verified_at),
                "paths": memory.paths,
                **dating.as_json(memory),
            }
            return {
                **place(pick),
                "text": pick.text,
                "state": memory.state,
                **provenance,
                **({"reason": pick.reason} if explain else {}),
            }

        groups = {"withheld": self.withheld, **({"passed_over": self.passed_over} if explain else {})}
        return {
            "recalled": list(map(hit, self.recalled)),
            **{name: [{**place(p), "reason": p.reason} for p in picks] for name, picks in groups.items()},
        }


def for_task(
    ledger: Ledger,
    root: str | None,
    text: str,
    settings: config.Settings,
    wanted: Callable[[Memory], bool] | None = None,
) -> Recall:
    """Recalls memories for a task. `wanted` marks an unsolicited recall, as at a prompt, which needs a close match."""
    task = tasks.read(text)

    def pick(scopes: Sequence[Workspace]) -> list[Pick]:
        cued = [found for scope in scopes for found in ranking.by_cues(ledger, scope, task)]
        return [
            found
            for found in (*cued, *ranking.by_text(ledger, scopes, " ".join(task.kept), is_asked=not wanted))
            if not (wanted and found.chosen) or wanted(found.memory)
        ]

    return gather(ledger, root, settings, pick)


def gather(
    ledger: Ledger, root: str | None, settings: config.Settings, pick: Callable[[Sequence[Workspace]], list[Pick]]
) -> Recall:
    rows = {
        name: row for name in (USER_LEVEL, *filter(None, [root])) if (row := freshness.current(ledger, name, settings))
    }
    picks = pick(list(rows.values()))
    hits = {name: [p.memory for p in picks if p.chosen and p.memory.workspace == name] for name in rows}
    if doubted := [name for name, own in hits.items() if own and freshness.is_in_doubt(ledger, rows[name], own)]:
        rows |= {name: row for name in doubted if (row := freshness.checked(ledger, name, settings))}
        picks = pick(list(rows.values()))
    unchecked = {name: rows[name].failure for name in doubted if rows[name].failure}
    result, room = Recall([], [], []), settings.recall_budget
    for found in picks:
        if not found.chosen:
            result.passed_over.append(found)
        elif reason := freshness.reason_to_withhold(ledger, found.memory, rows[found.memory.workspace]):
            result.withheld.extend([found._replace(reason=reason)] if len(result.withheld) < MAX_HITS else [])
        elif (failure := unchecked.get(found.memory.workspace)) and found.memory.paths:
            result.withheld.append(found._replace(reason=f"it could not be checked: {failure}"))
        elif _repeats(found.memory, [other.memory for other in result.recalled]):
            result.passed_over.append(found._replace(reason="it repeats another hit"))
        elif len(result.recalled) < MAX_HITS and (len(found.text) <= room or (not result.recalled and room > 100)):
            cut = "\n[cut: the rest is in its file]"
            result.recalled.append(
                found._replace(text=found.text if len(found.text) <= room else found.text[: room - len(cut)] + cut)
            )
            room -= len(result.recalled[-1].text)
        else:
            result.passed_over.append(found._replace(reason="it does not fit the budget"))
    size = sum(len(found.text.encode(errors="replace")) for found in result.recalled)
    if result.recalled or result.withheld:
        with contextlib.suppress(Failure):  # a busy ledger costs a statistic, not the answer
            stale = sum(found.memory.state != "disabled" for found in result.withheld)
            each = {f"wanted {found.memory.id}": 1 for found in (*result.recalled, *result.withheld)}
            ledger.usage.add(recalls=len(result.recalled), withheld=stale, handed_over_bytes=size, **each)
    return result


def _repeats(memory: Memory, others: Sequence[Memory]) -> bool:
    """Returns True for a duplicate hit. A promoted lesson exists at each of its levels."""
    lessons = (delivery.lesson_of(other) for other in others if other.file != memory.file)
    return any(other.words == memory.words for other in others) or delivery.teaches_one_of(memory, lessons)
