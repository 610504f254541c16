"""One case's view of a workspace. Every query goes through it, so that all of a verdict's dependencies are recorded."""

import os
from collections.abc import Callable
from typing import TypeVar

from stilltrue.errors import GitFailure
from stilltrue.index import disk
from stilltrue.index.commit_lines import CommitLines
from stilltrue.index.dependencies import Dependency
from stilltrue.index.files import Files
from stilltrue.index.history import History
from stilltrue.index.past import Past
from stilltrue.index.recorder import DependencyRecorder, Unchecked, shared
from stilltrue.index.shared import Repository
from stilltrue.index.words import Words
from stilltrue.index.work import Work
from stilltrue.model import USER_LEVEL
from stilltrue.system import pathnames

__all__ = ["RepositoryView", "Unchecked", "shared"]

T = TypeVar("T")
MAX_SUGGESTED = 500


class RepositoryView:
    def __init__(self, repository: Repository, may_search: bool = True) -> None:
        self._recorder = DependencyRecorder(repository, may_search)
        self.head = repository.head
        self.files = Files(self._recorder)  # the tree that the view stands on
        self.words = Words(self._recorder, self.files)  # the words in that tree's code
        self.history = History(self._recorder, self.files)  # what became of paths
        self.past = Past(self._recorder)  # what files held at earlier commits
        self.lines = CommitLines(self._recorder, self.past)  # what a commit took out and put in
        self.work = Work(self._recorder)  # branches, tags, and what commits say of them

    def begin(self, dependencies: set[Dependency], may_search: bool) -> None:
        """Switches to another case, whose dependencies are added to this set."""
        self._recorder.dependencies, self._recorder.may_search = dependencies, may_search

    @property
    def root(self) -> str:
        """The workspace's path. Another worktree cannot take over a verdict that asked for it."""
        self._recorder.note("checkout")
        return self._recorder.repository.root

    @property
    def name(self) -> str:
        """The name of the main checkout's folder, which a worktree's need not have."""
        repository = self._recorder.repository
        return os.path.basename(repository.layout.repository if repository.layout else repository.root)

    def within(self, path: str) -> str | None:
        """Returns an absolute path as the workspace names it, or None if it lies outside."""
        is_inside = pathnames.inside(path, self._recorder.repository.root)
        return path[len(self.root) + 1 :] if is_inside else None

    @property
    def is_user_level(self) -> bool:
        """True for the user's own memory files, which belong to no workspace. Paths are then absolute."""
        return self._recorder.repository.root == USER_LEVEL

    @property
    def may_search(self) -> bool:
        """False if the reference's tone rules out any finding. A question about history then ends the verdict."""
        return self._recorder.may_search

    def may_suggest(self, name: str) -> bool:
        """Returns False once a check has sought the likely successors of a great many other names.

        Each is compared with all that might replace it, and nobody reads so many suggestions.
        """
        granted = self._recorder.repository.suggested_for
        if len(granted) < MAX_SUGGESTED:
            granted.add(name)
        return name in granted

    @property
    def dependencies(self) -> set[Dependency]:
        return self._recorder.dependencies

    def judge_around(self, path: str, judge: Callable[["RepositoryView"], T]) -> T | None:
        """Calls the judge with a view of the repository that an absolute path lies in.

        Returns None if there is none.
        """
        try:
            other = self._recorder.repository.around(path)
        except GitFailure as error:
            self._recorder.note("always")
            raise Unchecked(path, str(error)) from None
        if other is None:
            return None
        view = RepositoryView(other, self._recorder.may_search)
        verdict = judge(view)
        # That repository's commits are not followed from here, so the files in which git keeps HEAD stand for them.
        assert other.layout
        heads = (os.path.join(other.layout.git_dir, "HEAD"), other.layout.branch_file())
        facts = [disk.fact("outside", file, disk.outside_digest(file)) for file in heads if file]
        facts += (disk.made_absolute(other.root, fact) for topic, fact in view.dependencies if topic == "disk")
        self.dependencies.update(("disk", fact) for fact in facts)
        self.dependencies.update(view.dependencies & {("always", "")})
        return verdict
