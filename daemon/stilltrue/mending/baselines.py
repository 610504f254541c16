"""Works out the changes to a team's baseline."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from stilltrue import config
from stilltrue import ledger as ledgers
from stilltrue.check import baseline, run
from stilltrue.check.baseline import FALSE_ALARM, KNOWN, Baseline, Entry
from stilltrue.check.cache.store import excuses_used
from stilltrue.edits import team_files
from stilltrue.edits.journal import FileChange
from stilltrue.errors import Failure
from stilltrue.git import content, layout, partial
from stilltrue.ledger import Ledger
from stilltrue.model import BASELINE, Finding, Workspace


class Survey(NamedTuple):
    """A comparison of a workspace's findings with its baseline."""

    new: list[Finding]
    known: dict[str, Entry]  # by the finding's id
    mended: list[Entry]


def survey(ledger: Ledger, workspace: Workspace, recorded: Baseline) -> Survey:
    """Compares the findings with the baseline. An entry counts as fixed only if this clone could see its finding."""
    findings, files = ledger.checks.findings(workspace), ledger.checks.files(workspace)
    known = recorded.known(findings, {file.name for file in files})
    used = excuses_used(ledger, workspace) | {entry.dumped() for entry in known.values()}
    unread = {file.name for file in files if file.problems}
    unused = [entry for entry in recorded.entries if entry.dumped() not in used and entry.file not in unread]
    is_blind = not unused or lack_of(workspace) or any(one.where not in unread for one in workspace.problems)
    return Survey([one for one in findings if one.id not in known], known, [] if is_blind else unused)


def teams_survey(root: str, settings: config.Settings, recorded: Baseline) -> Survey:
    """Surveys as a new clone would, without this user's dismissals, readings and skipped kinds."""
    with ledgers.opened(persistent=False) as ledger:
        return survey(ledger, run.check(ledger, root, settings._replace(check_skip=())), recorded)


def lack_of(workspace: Workspace) -> str:
    """Says what a checkout lacks that other clones have, if anything."""
    if (repository := layout.of(workspace.path)) is None or workspace.head is None:
        return ""
    if repository.shallow():
        return "this clone is shallow; run `git fetch --unshallow`"
    if partial.lacks(workspace.path, workspace.head):
        return f"this clone is partial; {partial.REMEDY}"
    is_sparse = "S" in content.index(workspace.path).values()
    return "this checkout is sparse; run `git sparse-checkout disable`" * is_sparse


def whole(root: str) -> Baseline:
    """Returns the baseline for editing. A damaged one is refused, so that its entries are not lost."""
    if not root or layout.of(root) is None:
        raise Failure(f"a baseline travels with git, and {root or 'a user-level file'} is not in a repository")
    recorded = baseline.load(root)
    for problem in recorded.problems:
        raise Failure(str(problem))
    return recorded


def shared(root: str, findings: Iterable[Finding]) -> list[Finding]:
    """Returns the findings in tracked files. Those in private notes are not shared."""
    tracked = content.index(root)
    return [finding for finding in findings if finding.file in tracked]


def changes(
    root: str, recorded: Baseline, dropped: Collection[Entry], added: Iterable[Finding] = (), state: str = KNOWN
) -> list[FileChange]:
    entries = set(recorded.entries).difference(dropped)
    for finding in added:
        entry = baseline.entry_for(finding, state)
        while entry in entries and state == KNOWN:
            entry = entry._replace(nth=entry.nth + 1)
        entries.add(entry)
    return team_files.changes(root, BASELINE, (entry.dumped() for entry in entries))


def with_false_alarms(ledger: Ledger, workspace: Workspace, findings: Sequence[Finding]) -> list[FileChange]:
    recorded = whole(workspace.path)
    if len(shared(workspace.path, findings)) < len(findings):
        raise Failure(f"git does not track {findings[0].file}, so the team never sees it; dismiss it without --team")
    known = survey(ledger, workspace, recorded).known
    replaced = [known[finding.id] for finding in findings if finding.id in known]
    return changes(workspace.path, recorded, replaced, findings, FALSE_ALARM)


def without_mended(
    ledger: Ledger, workspace: Workspace, settings: config.Settings, fixed: Sequence[Finding]
) -> list[FileChange]:
    """Drops the entries of findings that are about to be fixed, or were fixed earlier."""
    if not (recorded := baseline.load(workspace.path)).entries:
        return []
    own = survey(ledger, workspace, recorded)
    dropped = [own.known[finding.id] for finding in fixed if finding.id in own.known]
    dropped += teams_survey(workspace.path, settings, recorded).mended if own.mended else ()
    return changes(workspace.path, recorded, dropped) if dropped else []
