"""The rules that the user has typed in one project. They reach its agents at once, and those of no other project."""

import os
from collections.abc import Callable, Iterable, Iterator

from stilltrue import config
from stilltrue.ledger import Ledger
from stilltrue.model import Memory, Workspace
from stilltrue.recall import freshness
from stilltrue.recall.delivery import Rule
from stilltrue.system.digests import digest_of

_MOST, _COMPARED = 100, 20


def of(
    ledger: Ledger, root: str | None, settings: config.Settings, is_wanted: Callable[[str], bool] = bool
) -> list[Rule]:
    """Returns each rule once, the last one typed first. What is stale or was contradicted later is left out."""
    typed = ledger.captures.typed() if root else {}
    row = freshness.current(ledger, root, settings) if root and typed else None
    if row is None:
        return []
    # A worktree does not have the untracked logs of the main checkout.
    rows = [row, *filter(None, [freshness.current(ledger, row.repository, settings)] if row.is_linked else [])]
    found = sorted((one for own in rows for one in _typed_in(ledger, own, typed)), key=lambda one: -one[0])
    rules = [rule for rule in _distinct(ledger, [rule for _, rule in found[:_MOST]]) if is_wanted(rule.text)]
    return [rule for rule in rules if _holds(ledger, rule.memories[0], settings)]


def instructions_with(ledger: Ledger, roots: Iterable[str], rule: str) -> Iterator[Memory]:
    """Yields the memories of these workspaces' instruction files that hold the rule already."""
    from stilltrue.language import likeness

    rows, terms = list(filter(None, map(ledger.workspaces.get, roots))), sorted(likeness.gist(rule).terms)
    found = (hit.memory for hit in (ledger.memories.search(rows, terms, _COMPARED) if terms and rows else ()))
    return (one for one in found if one.role == "instructions" and likeness.stands_in(rule, one.text))


def _typed_in(ledger: Ledger, row: Workspace, typed: dict[str, tuple[str, float]]) -> Iterator[tuple[float, Rule]]:
    """Yields the rules that the user typed.

    An edited entry counts only in stilltrue's own folder, not in a workspace.
    """
    for memory in (one for one in ledger.memories.of(row, role="log") if one.key in typed and not one.disabled_by):
        from stilltrue.notes import logs

        words, at = typed[memory.key]
        for entry in logs.entries(memory.text)[:1]:
            if entry.status != "wont_fix" and (os.path.isabs(memory.file) or digest_of(entry.get("content")) == words):
                yield at, Rule(" ".join(entry.get("content").split()), [memory])


def _distinct(ledger: Ledger, rules: list[Rule]) -> Iterator[Rule]:
    if rules:
        from stilltrue.language import likeness

        answers = ledger.captures.pairs()
        known = [(likeness.key(rule.text), likeness.gist(rule.text)) for rule in rules]
        for at, (key, gist) in enumerate(known):
            if not any(
                answers.get(
                    frozenset((key, later_key)), likeness.same(gist, later) or likeness.contradicts(gist, later)
                )
                for later_key, later in known[:at]
            ):
                yield rules[at]


def _holds(ledger: Ledger, memory: Memory, settings: config.Settings) -> bool:
    row = ledger.workspaces.get(memory.workspace)
    if row and freshness.is_in_doubt(ledger, row, [memory]):
        row = freshness.checked(ledger, row.path, settings)
    current = ledger.memories.get(memory.workspace, memory.id)
    return bool(row and current and not freshness.reason_to_withhold(ledger, current, row))
