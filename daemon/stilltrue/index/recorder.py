"""Records the dependencies of one verdict, including those of results that several verdicts share."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Concatenate, ParamSpec, Protocol, TypeVar, cast

from stilltrue.index.dependencies import Dependency, Topic
from stilltrue.index.shared import Repository

P = ParamSpec("P")
R = TypeVar("R")


class SearchRefused(Exception):
    """Ends a verdict with no finding, because its tone rules one out or its word is too common to search for."""


class Unchecked(Exception):
    """Ends a verdict because a file that it needs cannot be read. The check reports the file and the cause."""

    def __init__(self, path: str, cause: str = "it is damaged, in conflict or too large") -> None:
        self.path, self.cause = path, cause


class DependencyRecorder:
    def __init__(self, repository: Repository, may_search: bool) -> None:
        self.repository, self.may_search = repository, may_search
        self.dependencies: set[Dependency] = set()

    def note(self, topic: Topic, subject: str = "") -> None:
        self.dependencies.add((topic, subject))

    def require_search(self) -> None:
        if not self.may_search:
            raise SearchRefused

    def once(self, key: Hashable, compute: Callable[[], R]) -> R:
        """Computes a result once for each check. Every verdict that uses it inherits its dependencies."""
        if known := self.repository.results.get(key):
            self.dependencies |= known[1]
            return cast(R, known[0])
        outer, self.dependencies = self.dependencies, set()
        try:
            result = compute()
            self.repository.results[key] = result, self.dependencies
        finally:
            outer |= self.dependencies
            self.dependencies = outer
        return result


class Recording(Protocol):
    _recorder: DependencyRecorder


T = TypeVar("T", bound=Recording)


def shared(function: Callable[Concatenate[T, P], R]) -> Callable[Concatenate[T, P], R]:
    """Caches, for one check, a function of a view and positional arguments.

    Use it in place of `functools.cache`, which would hide from a second verdict what the result rests on.
    """

    @wraps(function)
    def call(view: T, /, *arguments: P.args, **options: P.kwargs) -> R:
        return view._recorder.once((function, *arguments), lambda: function(view, *arguments, **options))

    return call
