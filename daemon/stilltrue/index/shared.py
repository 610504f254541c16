"""What all views of one check share: the caches, the open git processes and the questions that wait for git."""

import contextlib
import os
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any, TypeVar

from stilltrue.git import branches, content, layout, log, search
from stilltrue.git.objects import ObjectReader
from stilltrue.git.partial import is_partial
from stilltrue.index import commit_delta, past_search, path_index, source_text
from stilltrue.index.batch import Batch, NotReady, gather
from stilltrue.index.caches import RepositoryCache
from stilltrue.index.commit_delta import CommitDelta
from stilltrue.index.file_roles import NOT_CODE
from stilltrue.index.removed_paths import RemovedPaths
from stilltrue.index.trees import GitTree, Tree, WorkTree
from stilltrue.model import Commit
from stilltrue.system.paged_map import Tables

if TYPE_CHECKING:
    from stilltrue.git.refs import Refs

T = TypeVar("T")
V = TypeVar("V")


class Repository:
    """A workspace during one check. Kinds never get this, only a `RepositoryView` of it."""

    def __init__(
        self,
        root: str,
        head: str | None,
        cache: RepositoryCache,
        entries: Mapping[str, content.TreeEntry] = {},
        seen: Collection[str] = (),
    ) -> None:
        """`entries` is as much of HEAD's tree as has been read. `seen` holds what a folder without git once had."""
        self.root, self.head, self.cache, self.entries, self.seen = root, head, cache, entries, seen
        self.layout = layout.of(root) if root else None
        self.objects, self.paths = ObjectReader(root), cache.paths
        self.tree: Tree = WorkTree(root)
        self.delta: CommitDelta | None = None  # set once history has been walked
        self.results: dict[Hashable, Any] = {}  # of functions that are `view.shared`
        self.suggested_for: set[str] = set()
        self.read = lru_cache(maxsize=384)(lambda path: self.tree.read(path))
        self._others: dict[str, Repository] = {}
        at = head or ""
        self.ignored = Batch(partial(_ignored, root), False)
        self.words_at_head: Batch[str, dict[str, bool]] = Batch(partial(_words, root, at), {}, cost=1)
        self.words_in_tree: Batch[str, dict[str, bool]] = Batch(lambda words: _words(root, self.tree.name, words), {})
        self.replaced_since: Batch[tuple[Commit, str], list[str]] = Batch(
            partial(past_search.replaced_since, root, at), [], cost=2
        )
        self.last_replaced: Batch[str, list[tuple[str, str]]] = Batch(partial(past_search.last_replaced, root, at), [])
        self.renames: Batch[str, dict[str, str]] = Batch(partial(log.renames, root), {})
        self.ancestors = Batch(partial(log.ancestors, root), False)
        self.versions: Batch[str, list[log.Change]] = Batch(lambda paths: _by_path(log.versions(root, at, paths)), [])
        self.changes_in: Batch[str, list[log.Change]] = Batch(partial(log.changes_in, root), [])
        self.arrivals: Batch[str, list[Commit]] = Batch(partial(log.comings_and_goings, root, at), [])
        self.merges: Batch[str, list[log.Change]] = Batch(lambda paths: _by_path(log.merges(root, at, paths)), [])
        self.messages: Batch[str, list[log.Message]] = Batch(
            lambda texts: log.saying(root, self.default_branch[1], texts), []
        )

    @contextlib.contextmanager
    def fetching(self, pool: Executor, cost: int) -> Iterator[None]:
        """Has git answer every waiting question up to this cost while the body runs."""
        repositories = (self, *self._others.values())
        waits: list[Callable[[], None]] = [
            batch.start(pool)
            for one in repositories
            for batch in list(vars(one).values())  # a batch that has started may add to them
            if isinstance(batch, Batch) and batch.cost <= cost
        ]
        yield
        for wait in waits:
            wait()

    def answer_each(self, pool: Executor, function: Callable[[T], V], items: Sequence[T]) -> list[V]:
        """Works as `map`, for a function that asks a view. Git answers the questions of all items together."""
        found: dict[int, V] = {}
        while waiting := [at for at in range(len(items)) if at not in found]:
            try:
                gather(lambda at: found.setdefault(at, function(items[at])), waiting)
            except NotReady as question:
                with self.fetching(pool, question.cost):
                    pass
        return [found[at] for at in range(len(items))]

    def around(self, path: str) -> "Repository | None":
        """Returns the git repository that an absolute path lies in, if there is one with commits."""
        if (root := layout.find_root(path)) is None:
            return None
        if root not in self._others:
            self._others[root] = opened(root)
        return other if (other := self._others[root]).head else None

    def close(self) -> None:
        self.objects.close()
        self.read.cache_clear()
        source_text.forget()
        self.results.clear()
        for other in self._others.values():
            other.close()

    @cached_property
    def removed(self) -> RemovedPaths:
        return RemovedPaths(self.cache.tables)

    @cached_property
    def state_of_refs(self) -> str:
        return self.layout.state_of_refs() if self.layout else ""

    @cached_property
    def default_branch(self) -> tuple[str, tuple[str, ...]]:
        assert self.layout
        name = branches.default(self.layout)
        return name, branches.tips(self.layout, name)

    @cached_property
    def refs(self) -> "Refs":
        from stilltrue.git.refs import Refs

        assert self.layout
        return Refs(self.layout, self.objects)

    @cached_property
    def is_shallow(self) -> bool:
        return bool(self.layout and self.layout.shallow())

    @cached_property
    def is_partial(self) -> bool:
        return is_partial(self.root)

    @cached_property
    def staged_moves(self) -> dict[str, str]:
        changes = log.staged(self.root, self.head) if self.head else []
        return {change.old_path: change.path for change in changes if change.status == "R"}

    @cached_property
    def outside_sparse_checkout(self) -> set[str]:
        tags = content.index(self.root) if isinstance(self.tree, WorkTree) else {}
        left_out = {path for path, tag in tags.items() if tag == "S"}
        return left_out | path_index.folders_of(left_out)

    @cached_property
    def ignore_sources(self) -> set[str]:
        """The files outside the work tree that decide what git ignores."""
        assert self.layout
        return {os.path.join(self.layout.common_dir, "info", "exclude"), *content.global_ignore_sources(self.root)}


def opened(root: str, tree: str = search.WORK_TREE) -> Repository:
    """Returns a repository with nothing cached, standing on `search.WORK_TREE`, `search.INDEX` or a commit."""
    found = layout.of(root)
    head = (found and found.head()) if tree in (search.WORK_TREE, search.INDEX) else tree
    entries = content.tree(root, head) if head else {}
    present = content.staged(root) if tree == search.INDEX else entries
    repository = Repository(root, head, RepositoryCache(Tables()), entries)
    if tree != search.WORK_TREE:
        repository.tree = GitTree(tree, present, repository.objects)
    repository.paths.fill({path: entry.mode for path, entry in entries.items()}, present)
    if head:
        repository.delta = commit_delta.since(root, None, head)
        repository.cache.record_removals(repository.delta)
    return repository


def _ignored(root: str, paths: set[str]) -> dict[str, bool]:
    return dict.fromkeys(content.ignored(root, paths), True)


def _words(root: str, tree: str, words: set[str]) -> search.Hits:
    return search.in_tree(root, tree, words, NOT_CODE)


def _by_path(changes: list[log.Change]) -> dict[str, list[log.Change]]:
    found: dict[str, list[log.Change]] = {}
    for change in changes:
        found.setdefault(change.path, []).append(change)
    return found
