"""What a list can be a copy of."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from stilltrue.model import Commit
from stilltrue.notes.terms.mention import Word


class Member(NamedTuple):
    name: str  # as `missing` gives it
    word: str  # as the list would write it
    sort: str = ""  # a list answers only for the sorts that it has
    place: str = ""  # its own file or folder, if it has one


class Source(NamedTuple):
    """A set, and which of its members one list has."""

    path: str
    title: str  # as a message calls it
    listed: Mapping[str, Word]  # the list's item for each member's name
    members: Callable[[str | None], Mapping[str, Member]]  # by name, at a revision or else now
    arrival: Callable[[Member], Commit | None]
    changes: Callable[[], Sequence[Commit]]  # the commits that may have changed it, newest first
    describe: Callable[[Member], str]
    watch: Sequence[tuple[str, str]]  # as `Verdict.watch`
    is_root: bool = False

    def alike(self, revision: str | None) -> dict[str, Member]:
        """Returns the members that are like those of the list, or all if there is none."""
        now = self.members(None)
        sorts = {now[name].sort for name in self.listed}
        members = now if revision is None else self.members(revision)
        return {name: member for name, member in members.items() if member.sort in sorts or not sorts}
