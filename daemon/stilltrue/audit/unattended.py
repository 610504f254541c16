"""Runs the user's agent on the work order in batches. Recorded answers are kept even if a later batch fails."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from stilltrue import config
from stilltrue.audit import answers, checkout, order, programs, session
from stilltrue.audit.answers import Outcome, Refusal
from stilltrue.audit.order import Order
from stilltrue.audit.session import OutOfTime, Session
from stilltrue.errors import Failure
from stilltrue.ledger import Ledger
from stilltrue.masking import secrets
from stilltrue.system import clock
from stilltrue.text.terminal import count, gist

_BATCH, _BATCH_SECONDS = 30, 900
_LEAD = (
    "You are auditing the notes that coding agents keep about a repository. Read its code with the tools of the "
    f"`{programs.SERVER}` server. You cannot ask the user. End with the lines of JSON, and nothing else."
)


class Limits(NamedTuple):
    minutes: float
    memories: int
    budget: int = order.BUDGET  # of one batch


@dataclass
class Run:
    agent: str
    outcome: Outcome = field(default_factory=lambda: Outcome([], []))
    asked: set[str] = field(default_factory=set)
    left: int = 0
    tokens: int = 0
    dollars: float = 0
    cap: str = ""  # the one that ended it
    failure: str = ""

    def __str__(self) -> str:
        costs = [f"${self.dollars:.2f}"] * (self.dollars >= 0.005) + [count(self.tokens, "token")] * bool(self.tokens)
        cost = f" {self.agent} reports {' and '.join(costs)}." * bool(costs)
        return f"{self.outcome} {self.left:,} left{f', at the cap on {self.cap}' * bool(self.cap)}.{cost}"

    def as_json(self) -> dict[str, Any]:
        cost = {"tokens": self.tokens or None, "cost_usd": self.dollars or None}
        ending = {"cap": self.cap or None, "problems": [self.failure] * bool(self.failure)}
        return {"agent": self.agent, **self.outcome.as_json(), "left": self.left, **cost, **ending}


class Auditor:
    def __init__(
        self, ledger: Ledger, root: str, settings: config.Settings, is_wanted: Callable[[str], bool] = bool
    ) -> None:
        self._ledger, self._root, self._settings, self._is_wanted = ledger, root, settings, is_wanted

    def run(self, agent: str, limits: Limits, progress: Callable[[Run], None] = lambda _: None) -> Run:
        run, deadline = Run(agent), time.monotonic() + limits.minutes * 60
        try:
            with session.opened(agent, self._root) as opened:
                while (batch := self._next(run, limits)).entries:
                    if len(run.asked) >= limits.memories or time.monotonic() >= deadline:
                        run.cap = "memories" if len(run.asked) >= limits.memories else "time"
                        break
                    run.asked.update(entry.memory.id for entry in batch.entries)
                    progress(run)
                    self._read(opened, batch, run, deadline)
        except Failure as error:
            is_capped = isinstance(error, OutOfTime) and run.outcome.recorded and time.monotonic() >= deadline
            run.cap, run.failure = ("time", "") if is_capped else ("", str(error))
            self._next(run, limits)
        return run

    def _next(self, run: Run, limits: Limits) -> Order:
        """Returns the next batch.

        Each memory is offered once, so one that the agent cannot answer does not block the rest.
        """
        with checkout.opened(self._ledger, self._root, self._settings) as opened:
            waiting = order.due(opened, self._is_wanted)
            run.left, most = len(waiting), max(1, min(_BATCH, limits.memories - len(run.asked)))
            return order.make(opened, [one for one in waiting if one.id not in run.asked], limits.budget, most)

    def _read(self, opened: Session, batch: Order, run: Run, deadline: float) -> None:
        """Runs one batch, and gives the agent one retry for the answers that were refused."""
        before, refused = len(run.outcome.recorded), list[Refusal]()
        text, outcome = self._ask(opened, batch, refused, run, deadline)
        again = [entry for entry in batch.entries if any(entry.memory.id == one.id for one in outcome.refused)]
        if again and time.monotonic() < deadline:
            ids = {entry.memory.id for entry in again}
            refused = [one for one in outcome.refused if one.id not in ids]
            text, outcome = self._ask(opened, batch._replace(entries=again), outcome.refused, run, deadline)
        run.outcome.refused.extend([*refused, *outcome.refused])
        if len(run.outcome.recorded) == before and not (before and again):  # a few hard memories are no failure
            said = next((one.reason for one in outcome.refused), f'it said "{gist(secrets.evident(text[:999]), 200)}"')
            raise Failure(f"{run.agent} gave no answer that could be recorded: {said}")

    def _ask(
        self, opened: Session, batch: Order, refused: Sequence[Refusal], run: Run, deadline: float
    ) -> tuple[str, Outcome]:
        faults = "\n".join(f"| [{one.id}] {one.reason}" for one in refused)
        parts = (_LEAD, order.HOW, batch.listing(), faults and f"## Answers that were refused; try again\n{faults}")
        reply = opened.ask("\n\n".join(parts), min(_BATCH_SECONDS, max(deadline - time.monotonic(), 1)))
        run.tokens, run.dollars = run.tokens + reply.tokens, run.dollars + reply.dollars
        given = [(line, value) for line, value in answers.parsed(reply.text) if isinstance(value, dict)]
        with checkout.opened(self._ledger, self._root, self._settings) as now:
            # The user may have edited a note while the agent read its old words.
            shown = {(entry.memory.id, entry.memory.words) for entry in batch.entries}
            asked = {one.id for one in now.memories if (one.id, one.words) in shown}
            outcome = answers.record(now, given, run.agent, clock.now(), asked)
        run.outcome.recorded.extend(outcome.recorded)
        return reply.text, outcome
