"""A note that several repositories load is changed only where all of them agree that it is wrong."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from stilltrue import config
from stilltrue.check import run
from stilltrue.errors import Failure
from stilltrue.git import content, layout
from stilltrue.ledger import Ledger
from stilltrue.model import Finding, Workspace
from stilltrue.notes import locations
from stilltrue.system import pathnames

_MAX_DEPTH = 3  # below an agent's folder


class Sharing:
    def __init__(
        self, ledger: Ledger, workspace: Workspace, settings: config.Settings, discover: Callable[[], Iterable[str]]
    ) -> None:
        """`discover` gives the workspaces on this machine, whether or not the ledger knows them."""
        self._ledger, self._workspace, self._settings = ledger, workspace, settings
        self._discover, self._others = discover, cache(self._findings_elsewhere)

    def objection(self, finding: Finding) -> str | None:
        """Returns why the finding's words must stay as they are, if they must."""
        where = f"{pathnames.short(finding.file)}:{finding.line}"
        if finding.why_read_only:
            return f"{where} was not changed: {finding.message}, but {finding.why_read_only}"
        own = (finding.line, finding.column, finding.replacement)
        for root, findings in self._others(finding.file).items():
            if all((other.line, other.column, other.replacement) != own for other in findings):
                return (
                    f"{where} was not changed: {finding.message}, but the note is "
                    f"shared with {pathnames.short(root)}, where this is not the case"
                )
        return None

    def _findings_elsewhere(self, name: str) -> dict[str, list[Finding]]:
        here = self._workspace.path
        if not here or (layout.is_root(here) and name in content.index(here)):
            return {}
        real, found = os.path.realpath(os.path.join(here, name)), {}
        for root in sorted({*run.present(self._ledger, self._settings), *self._discover(), *_neighbours(here)}):
            with contextlib.suppress(Failure):  # `status` names a workspace that cannot be read
                if self._loads(root, real) and _repository(root) != _repository(here):
                    findings = self._ledger.checks.findings(run.check(self._ledger, root, self._settings))
                    found[root] = [f for f in findings if os.path.realpath(os.path.join(root, f.file)) == real]
        return found

    def _loads(self, root: str, real: str) -> bool:
        known = self._ledger.workspaces.get(root)
        stored = (file.path for file in (self._ledger.checks.files(known) if known else ()))
        return real in stored or any(pathnames.inside(real, target) for target in _memory_at_top(root))


def _repository(root: str) -> str:
    return found.common_dir if (found := layout.of(root)) else root


def _neighbours(root: str) -> list[str]:
    with contextlib.suppress(OSError), os.scandir(os.path.dirname(root)) as entries:
        return [entry.path for entry in entries if not entry.is_symlink() and layout.is_root(entry.path)]
    return []


def _memory_at_top(root: str) -> Iterator[str]:
    """Yields where the memory files and links in a workspace's own agent folders lead, without walking all of it."""
    todo = [(os.path.join(root, name), 0) for name in locations.FIRST_NAMES]
    for path, depth in todo:
        if os.path.islink(path) or (os.path.isfile(path) and locations.classify(root, path[len(root) + 1 :])):
            yield os.path.realpath(path)
        elif depth < _MAX_DEPTH and os.path.isdir(path) and not layout.is_root(path):
            with contextlib.suppress(OSError):
                todo += ((os.path.join(path, name), depth + 1) for name in os.listdir(path))
