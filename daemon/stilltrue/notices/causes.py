"""Groups the findings that have one cause, so that it is shown once and answered once."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from stilltrue.model import Finding
from stilltrue.text.terminal import count

_MOST_FOR_A_COMMIT = 4  # a commit that broke more things than this is itself the cause


class Cause(NamedTuple):
    title: str
    findings: Sequence[Finding]

    @property
    def is_one_thing(self) -> bool:
        return all(finding.message == self.findings[0].message for finding in self.findings)


def of(findings: Iterable[Finding]) -> list[Cause]:
    """Returns the causes in the order of their first findings."""
    findings = list(findings)
    things: dict[Hashable, set[str]] = {}
    for finding in findings:
        things.setdefault(_commit(finding), set()).add(finding.cause or finding.message)
    groups: dict[Hashable, list[Finding]] = {}
    for finding in findings:
        is_sweeping = finding.last_cause and len(things[_commit(finding)]) > _MOST_FOR_A_COMMIT
        groups.setdefault((_commit(finding), is_sweeping or finding.cause or finding.message), []).append(finding)
    return [Cause(_title(group), group) for group in groups.values()]


def _commit(finding: Finding) -> Hashable:
    return finding.workspace, finding.severity, finding.last_cause and finding.last_cause.id


def _title(findings: Sequence[Finding]) -> str:
    for titles in ({finding.message for finding in findings}, {finding.cause for finding in findings}):
        if len(titles) == 1 and (title := titles.pop()):
            return title
    return f"one commit broke {count(len(findings), 'reference')}"
