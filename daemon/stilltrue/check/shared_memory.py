"""Memory outside the work tree serves every branch, so only the default one can make it stale or have it rewritten."""

from functools import cached_property

from stilltrue.check.context import CheckContext
from stilltrue.git import branches
from stilltrue.model import Finding, MemoryFile
from stilltrue.system import pathnames


def is_shared(root: str, file: MemoryFile) -> bool:
    return bool(root) and not pathnames.inside(file.path, root)


def objection(standing: branches.Standing) -> str:
    """Returns why this checkout may not rewrite shared memory, or an empty string if it may."""
    return (
        ""
        if standing.is_trunk
        else f"every branch shares this note, so only the main checkout on {standing.default} may change it"
    )


class SharedMemory:
    def __init__(self, context: CheckContext) -> None:
        self._context = context

    def weigh(self, finding: Finding, file: MemoryFile) -> Finding:
        """Adapts a finding for this checkout: it gets no fix, and is marked as coming if the checkout's own branch
        caused it.
        """
        standing = self._context.standing
        if standing.is_trunk or not is_shared(self._context.root, file):
            return finding
        read_only = finding._replace(
            why_read_only=objection(standing), edits=(), replacement=None, suggestions=(), choices=()
        )
        if finding.severity != "error" or not finding.last_cause or finding.last_cause.id not in self._unmerged:
            return read_only
        return read_only._replace(
            severity="warning",
            is_error_once_merged=True,
            message=f"{finding.message} (coming: not on {standing.default} yet)",
        )

    @cached_property
    def _unmerged(self) -> set[str]:
        context = self._context
        return branches.beyond(context.root, context.head or "", *context.standing.tips)
