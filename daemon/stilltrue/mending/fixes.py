"""Works out what `fix` would write."""

import contextlib
import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from stilltrue import config, front_matter
from stilltrue.check import run
from stilltrue.edits import alignment, checked, placing, writer
from stilltrue.edits.journal import FileChange
from stilltrue.errors import Failure
from stilltrue.git import layout, log
from stilltrue.ledger import Ledger
from stilltrue.mending import baselines
from stilltrue.mending.sharing import Sharing
from stilltrue.model import Finding, Problem, Workspace
from stilltrue.notes.conflicts import is_conflict


class Plan(NamedTuple):
    changes: list[FileChange]
    fixed: list[Finding]
    failures: list[str]  # one for each file that cannot be written
    left_alone: list[str]  # why, for each finding in a note that other repositories share


class Mender:
    """Plans the fixes for one workspace. `discover` is passed to `Sharing`."""

    def __init__(
        self, ledger: Ledger, workspace: Workspace, settings: config.Settings, discover: Callable[[], Iterable[str]]
    ) -> None:
        self.ledger, self.workspace, self.settings, self._discover = ledger, workspace, settings, cache(discover)
        self.sharing = Sharing(ledger, workspace, settings, self._discover)

    def open_findings(self) -> list[Finding]:
        """Checks again. Returns the errors and the warnings that have an answer, with what is staged to break."""
        self.workspace = run.check(self.ledger, self.workspace.path, self.settings)
        self.sharing = Sharing(self.ledger, self.workspace, self.settings, self._discover)
        findings = {finding.id: finding for finding in self.ledger.checks.findings(self.workspace)}
        findings |= {finding.id: finding for finding in _staged(self.ledger, self.workspace, self.settings)}
        ordered = sorted(findings.values(), key=lambda finding: (finding.file, finding.line, finding.column))
        return [
            f
            for f in ordered
            if f.severity == "error"
            or (f.severity == "warning" and (f.edits or f.choices or f.is_error_once_merged or f.kind == "reading"))
        ]

    def conflicts(self) -> dict[str, Problem]:
        """Returns the memory files that hold conflict markers, by name."""
        files = self.ledger.checks.files(self.workspace)
        return {file.name: problem for file in files for problem in file.problems if is_conflict(problem)}

    def unchecked(self, is_wanted: Callable[[str], bool]) -> list[Problem]:
        """Returns what the check left out of the memory files that `is_wanted` accepts, other than conflicts."""
        return [one for one in self.ledger.checks.problems(self.workspace, is_wanted) if not is_conflict(one)]

    def plan(self, findings: Sequence[Finding], with_baseline: bool = True) -> Plan:
        """Plans the edits. Fixed entries leave the baseline in the same change, so that one `undo` reverts both."""
        objections = {
            finding.id: self.sharing.objection(finding)
            for finding in findings
            if finding.edits or finding.why_read_only
        }
        result = Plan([], [], [], list(filter(None, objections.values())))
        wanted = [finding for finding in findings if finding.edits and not objections[finding.id]]
        for name, group in groupby(sorted(wanted, key=_edited_file), key=_edited_file):
            own = list(group)
            try:
                writer.require_writable(change := self._changed(name, own))
            except Failure as error:
                result.failures.append(str(error))
            else:
                result.changes.append(change)
                result.fixed.extend(own)
        try:
            if with_baseline:
                result.changes.extend(
                    baselines.without_mended(self.ledger, self.workspace, self.settings, result.fixed)
                )
        except Failure as error:
            result.failures.append(str(error))
        return result

    def _changed(self, name: str, findings: Sequence[Finding]) -> FileChange:
        root, edits = self.workspace.path, list(dict.fromkeys(edit for one in findings for edit in one.edits))
        is_known = any(file.name == name for file in self.ledger.checks.files(self.workspace))
        file = (
            checked.open_file(self.ledger, self.workspace, name)
            if is_known
            else writer.OpenFile(os.path.join(root, name), root)
        )
        alignment.replace(file.splice, (edit for edit in edits if not edit.file and "\n" not in edit.new))
        of_lists = {edit for one in findings if one.missing for edit in one.edits}
        for edit in edits:
            if not edit.file and "\n" in edit.new:
                first, _, rest = edit.new.partition("\n")
                file.splice.replace(edit._replace(new=first))
                file.splice.insert_after(edit.line, rest)
            elif edit.file and edit in of_lists:
                file.splice.extend_block(edit.line, edit.new)
            elif edit.file and edit.line >= 0:
                after = edit.line or front_matter.read(file.splice.lines() or [""]).end_line
                file.splice.insert_after(after, edit.new + "\n\n" * (not edit.line and len(file.splice) > after))
        if items := [edit.new for edit in edits if edit.file and edit.line < 0]:
            placing.add(file.splice, placing.Addition(items))
        # A copy is to follow its original, in its headings too.
        return file.unguarded_change() if any(one.kind == "copy" for one in findings) else file.change()


def _edited_file(finding: Finding) -> str:
    return finding.edits[0].file or finding.file


def choosing(findings: Iterable[Finding], number: int) -> list[Finding]:
    """Returns the findings with their suggestion of this number, counted from 1, as their fix."""
    return [
        finding._replace(edits=finding.choices[number - 1]) for finding in findings if finding.choices[number - 1 :]
    ]


def _staged(ledger: Ledger, workspace: Workspace, settings: config.Settings) -> list[Finding]:
    """Returns the findings of the staged changes, which can name a rename, unless the work tree contradicts them."""
    if not workspace.head or not workspace.memories or not layout.of(workspace.path):
        return []
    result = None
    with contextlib.suppress(Failure):  # an index with conflicts makes no commit
        if log.staged(workspace.path, workspace.head):
            from stilltrue.check import staged

            result = staged.check(ledger, workspace.path, settings)
    findings = result.findings if result else ()
    memories = {memory.id: memory for memory in ledger.memories.with_ids(workspace, (f.memory for f in findings))}
    return [
        finding
        for finding in findings
        if (memory := memories.get(finding.memory))
        and memory.text.split("\n")[finding.line - memory.line :][:1] == [finding.excerpt]
        and all(anchor.text != finding.text for anchor in memory.anchors)
    ]
