"""Checks whole memory files: which parts an agent does not load, and which copies have diverged."""

import contextlib
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial

from stilltrue import front_matter
from stilltrue.git import log
from stilltrue.git.objects import ObjectReader
from stilltrue.index.commit_delta import CommitDelta
from stilltrue.loading import context as contexts
from stilltrue.loading import copies, strays
from stilltrue.loading.setup import Setup
from stilltrue.model import USER_LEVEL, Commit, Finding, MemoryFile, Workspace
from stilltrue.profiles import claude_index
from stilltrue.profiles.common.entry import Loss
from stilltrue.profiles.common.tree import Tree
from stilltrue.system import digests, pathnames
from stilltrue.text.splice import Edit

_MAX_COMMITS = 400  # that are tried as the cause of one loss
_MAX_FOLDERS = 200

Probe = Callable[[Tree], Iterable[Loss]]


class FileJudge:
    def __init__(
        self, workspace: Workspace, head: str | None, setup: Setup, files: Sequence[MemoryFile], on_disk: bool
    ) -> None:
        """Judges the files on disk, or else those of `head`."""
        self._root, self._repository, self._head, self._setup = workspace.path, workspace.repository, head, setup
        self._files = {file.path: file for file in files}
        self._objects = ObjectReader(self._root)
        self._at = cache(lambda revision: Tree(self._root, partial(self._objects.file, revision)))
        self.tree = Tree(self._root) if on_disk else self._at(head)

    def findings(self, skip: Sequence[str], history: Callable[[], CommitDelta]) -> list[Finding]:
        """Returns the findings. The caller fills in their memories."""
        found = dict[tuple[str, str], Finding]()
        with contextlib.closing(self._objects):
            for probe in self._probes() if "loading" not in skip else ():
                for loss in probe(self.tree):
                    name = (os.path.realpath(loss.path), loss.key)
                    if name[0] in self._files and name not in found:
                        found[name] = self._finding(loss._replace(commit=self._cause(probe, loss)))
            for loss in self._copies(history) if "copy" not in skip and self._head else ():
                found.setdefault((loss.path, f"copy {loss.line}"), self._finding(loss))
        return list(found.values())

    def _probes(self) -> Iterator[Probe]:
        setup, files = self._setup, self._files.values()
        bases = sorted({"", *(file.base for file in files if file.role == "instructions")})[:_MAX_FOLDERS]
        for agent in setup.agents:
            for base in bases:
                yield partial(_at_start, agent, setup, os.path.join(self._root, base).rstrip("/"))
        kept = {
            os.path.dirname(file.path) for file in files if "/agent-memory" in file.path and "claude" in setup.agents
        }
        for folder in sorted(kept):
            yield partial(
                lambda folder, tree: filter(None, (entry.loss for entry in claude_index.entries(tree, folder))), folder
            )
        for file in files if setup.agents and self._root != USER_LEVEL else ():
            yield partial(
                lambda file, tree: (loss for _, loss in strays.losses(tree, setup, file, self._is_named)), file
            )

    def _is_named(self, file: MemoryFile) -> bool:
        name = re.compile(rf"(?<![\w-]){re.escape(os.path.basename(file.name))}(?!\w)")
        others = (other for other in self._files.values() if other != file and other.role == "instructions")
        return any(
            name.search(self.tree.text(other.path))
            for other in others
            if not other.name.endswith(".md") or os.path.dirname(other.name) != os.path.dirname(file.name)
        )

    def _cause(self, probe: Probe, loss: Loss) -> Commit | None:
        """Returns the latest commit before which the text was not lost, or None if no commit has it lost."""

        @cache
        def is_lost(revision: str) -> bool:
            return any((other.path, other.key) == (loss.path, loss.key) for other in probe(self._at(revision)))

        head = self._head
        if not head or not is_lost(head):
            return None
        paths = (os.path.realpath(path) for path in (loss.path, *loss.involves))
        names = [self.tree.name(path) for path in paths if pathnames.inside(path, self._root)]
        commits = log.touching(self._root, head, names, _MAX_COMMITS)
        return next(
            (one for one in commits if not is_lost(f"{one.id}^") and is_lost(one.id)), commits[-1] if commits else None
        )

    def _copies(self, history: Callable[[], CommitDelta]) -> Iterator[Loss]:
        pairs = copies.pairs(self.tree, list(self._files.values()))
        changes = history().ever({file.name for pair in pairs for file in pair}) if pairs else []
        for pair in pairs:
            own = [change for change in changes if change.path in (pair[0].name, pair[1].name)]
            yield from copies.losses(self.tree, pair, own, self._objects)

    def _finding(self, loss: Loss) -> Finding:
        file, text = self._files[os.path.realpath(loss.path)], self.tree.text(loss.path)
        lines, number = text.split("\n"), loss.line
        if loss.kind == "loading" and not loss.text:  # it is shown at the first line that says something
            start = max(number, front_matter.of_yaml(text).end_line + 1)
            number = next((at for at in range(start, len(lines) + 1) if number == 1 and lines[at - 1].strip()), number)
        line = lines[number - 1] if number <= len(lines) else ""
        words = loss.text or (line if loss.kind == "copy" else line.strip()[:200])
        finding = Finding(
            id=digests.digest_of(self._repository, file.name, loss.key),
            workspace=self._root,
            memory="",
            file=file.name,
            line=number,
            column=max(line.find(words), 0) + 1,
            text=words,
            kind=loss.kind,
            status="unloaded" if loss.kind == "loading" else "outdated",
            severity="warning",
            message=loss.message,
            excerpt=line,
            broken_by=loss.commit,
            edits=self._relative(loss.edits),
            cause=loss.cause,
        )
        offer = self._relative(loss.offer)
        return finding._replace(suggestions=[offer[0].new], choices=[offer]) if offer else finding

    def _relative(self, edits: Iterable[Edit]) -> tuple[Edit, ...]:
        """Makes the findings' paths relative, as in the ledger, so that another worktree can reuse them."""
        return tuple(
            edit._replace(file=edit.file.removeprefix(f"{self._root}/") if self._root else edit.file) for edit in edits
        )


def _at_start(agent: str, setup: Setup, folder: str, tree: Tree) -> Iterator[Loss]:
    return filter(
        None, (entry.loss for entry in contexts.at_start(agent, tree, setup, folder, whole=folder == tree.root))
    )
