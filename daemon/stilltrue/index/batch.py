"""Collects the questions of many verdicts, so that one git process answers them all.

A judge asks as if the answer were at hand. If it is not, `NotReady` ends that judge's turn; the judge is called again
from the start once git has answered. So a judge must have no side effects.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from concurrent.futures import Executor
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")
T = TypeVar("T")


class NotReady(Exception):
    """A question is waiting for git. `cost` is that of the cheapest batch that its judge waits for."""

    def __init__(self, cost: int = 0) -> None:
        self.cost = cost


class Batch(Generic[K, V]):
    def __init__(self, load: Callable[[set[K]], Mapping[K, V]], default: V, cost: int = 0) -> None:
        """`load` runs on another thread. A key that it leaves out gets the default.

        A batch with a `cost` reads much whatever it is asked, so it waits until no cheaper one has questions.
        """
        self._load, self._default, self.cost = load, default, cost
        self._answers: dict[K, V] = {}
        self._wanted: set[K] = set()

    def __contains__(self, key: K) -> bool:
        return key in self._answers

    def get(self, key: K) -> V:
        if key not in self._answers:
            self._wanted.add(key)
            raise NotReady(self.cost)
        return self._answers[key]

    def start(self, pool: Executor) -> Callable[[], None]:
        """Starts to load what was asked for, and returns a function that waits for it."""
        wanted, self._wanted = self._wanted, set()
        loading = pool.submit(self._load, wanted) if wanted else None

        def wait() -> None:
            found = loading.result() if loading else {}
            self._answers.update((key, found.get(key, self._default)) for key in wanted)

        return wait


def gather(function: Callable[[T], V], items: Iterable[T]) -> list[V]:
    """Works as `map`, but lets every item put its questions before it waits for any."""
    results, costs = [], []
    for item in items:
        try:
            results.append(function(item))
        except NotReady as waiting:
            costs.append(waiting.cost)
    if costs:
        raise NotReady(min(costs))
    return results
