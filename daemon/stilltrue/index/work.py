"""What has become of work in progress: what the default branch's commits say, and which branches and tags there are."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from stilltrue.errors import Unreadable
from stilltrue.git.log import Message
from stilltrue.index import disk
from stilltrue.index.batch import gather
from stilltrue.index.recorder import DependencyRecorder, Unchecked

if TYPE_CHECKING:
    from stilltrue.git.refs import Refs


class Work:
    """Queries about work in progress. Each depends on the refs, which can change without moving HEAD."""

    def __init__(self, recorder: DependencyRecorder) -> None:
        self._recorder, self._repository = recorder, recorder.repository

    @property
    def default(self) -> tuple[str, tuple[str, ...]]:
        """The default branch's name, and its commits here and at the origin."""
        self._depend()
        return self._repository.default_branch

    def saying(self, *texts: str) -> list[Message]:
        """Returns the default branch's commits whose message has one of these, oldest first."""
        self._depend()
        found = {one for own in gather(self._repository.messages.get, texts) for one in own}
        return sorted(found, key=lambda one: one.number, reverse=True)

    def leads_to(self, commit: str, later: Sequence[str]) -> bool:
        """Returns True if the commit is one of the later ones, or an ancestor of one."""
        return any(gather(self._repository.ancestors.get, [(commit, one) for one in later]))

    @contextlib.contextmanager
    def refs(self) -> Iterator["Refs"]:
        self._depend()
        try:
            yield self._repository.refs
        except Unreadable as error:
            raise Unchecked(".git", str(error)) from None

    def has_seen(self, ref: str, is_there: bool) -> bool:
        """Returns True if some check of this workspace found the ref. Git keeps no record of one that is deleted."""
        seen = self._repository.cache.tables["refs seen"]
        if is_there and ref not in seen:
            seen[ref] = True
        return ref in seen

    def _depend(self) -> None:
        self._recorder.require_search()
        self._recorder.note("refs", state := self._repository.state_of_refs)
        self._recorder.note("disk", disk.fact("refs", ".", state))
