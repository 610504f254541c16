"""Notes what each memory's verdicts rest on, so that a change has only those memories judged again."""

from collections.abc import Callable, Hashable
from typing import Literal, TypeVar, TypeVarTuple

Topic = Literal[
    "path",  # whether this path, in lower case, is there or ever was
    "name",  # the same, for any path with this `index.key_of`
    "pattern",  # the same, for any path that matches
    "content",  # what this file holds, and held
    "word",  # whether the code has this word
    "disk",  # a `disk.fact`
    "always",  # something that cannot be watched, such as git's index
]
Need = tuple[Topic, str]

R = TypeVar("R")
Arguments = TypeVarTuple("Arguments")


class Trail:
    def __init__(self) -> None:
        self.by_memory: dict[str, set[Need]] = {}
        self._needs: set[Need] = set()

    def follow(self, memory: str) -> None:
        """What is noted from now on is this memory's."""
        self._needs = self.by_memory.setdefault(memory, set())

    def note(self, topic: Topic, subject: str = "") -> None:
        self._needs.add((topic, subject))

    def record(self, function: Callable[[*Arguments], R], *arguments: *Arguments) -> tuple[R, set[Need]]:
        """The result, and what was noted on the way to it. Whoever uses the result must `replay` that."""
        outer, self._needs = self._needs, set()
        try:
            return function(*arguments), self._needs
        finally:
            self._needs = outer

    def replay(self, recorded: tuple[R, set[Need]]) -> R:
        self._needs |= recorded[1]
        return recorded[0]

    def cached(self, function: Callable[[*Arguments], R]) -> Callable[[*Arguments], R]:
        """As `functools.cache`, which would hide from a second memory what the result rests on."""
        results: dict[Hashable, tuple[R, set[Need]]] = {}

        def call(*arguments: *Arguments) -> R:
            if arguments not in results:
                results[arguments] = self.record(function, *arguments)
            return self.replay(results[arguments])

        return call
