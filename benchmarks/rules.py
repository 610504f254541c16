"""How many real rules are still readable once they are masked as typed text.

The figure in docs/figures.md is from ANKM0/SIFTQ, Allmight97/audiobook-boss, BeehiveInnovations/zen-mcp-server,
BradGroux/veritas-kanban, Bucurenciu-Cristian/sauna-booking-automation, CCharlesMeng/MetricCanvas,
EchoTools/nevr-runtime, NamoTaiXuanL/Simple_Firewall, RuinedofJoker/comfy-pilot-backend, Usagi-org/ai-goofish-monitor,
caidaoli/ccLoad, containers/kubernetes-mcp-server, cyanheads/mcp-ts-template, czlonkowski/n8n-mcp,
frankbria/ralph-claude-code, getsentry/sentry-cli, lfnovo/open-notebook, micro/go-micro,
modelcontextprotocol/python-sdk, sirmalloc/ccstatusline, sooperset/mcp-atlassian, unibest-tech/unibest and
we-promise/sure.
"""

import random
import re
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.world import git
from stilltrue.language.chinese import is_chinese
from stilltrue.lessons.workspace_terms import WorkspaceTerms
from stilltrue.masking import secrets

ENGLISH, CHINESE = 150, 50
_NOTES = re.compile(
    r"(?:^|/)(?:CLAUDE\.md|AGENTS\.md|GEMINI\.md|\.cursorrules|copilot-instructions\.md|\.cursor/rules/.*)$"
)
_RULE = re.compile(
    r"(?i)\b(?:always|never|must|do not|don't|avoid|prefer|should|use)\b|必须|禁止|不要|不得|避免|优先|始终|务必|使用"
)


def rules(home: Path, roots: Sequence[Path]) -> Iterator[str]:
    """200 rules drawn from instruction files: how many are kept whole, in their own repository and in an empty one"""
    found: list[list[tuple[str, Path]]] = []
    for root in roots:
        clone = home / root.name
        git(home, "clone", "--quiet", "--shared", "--no-checkout", str(root), str(clone))
        git(clone, "read-tree", "HEAD")
        notes = [name for name in git(clone, "ls-files", "-z").split("\0") if _NOTES.search(name)]
        own = sorted({rule for name in notes for rule in _rules_in(clone, name)})
        random.Random(0).shuffle(own)
        found.append([(rule, clone) for rule in own])
        # Or each file would vouch for its own words.
        git(clone, "rm", "--quiet", "--cached", "--force", "--ignore-unmatch", "--", *notes, "none")
    drawn = [row for size, chinese in ((ENGLISH, False), (CHINESE, True)) for row in _in_turn(found, chinese)[:size]]
    in_chinese, sources = sum(is_chinese(rule) for rule, _ in drawn), sorted({root.name for _, root in drawn})
    yield f"{len(drawn)} rules, {in_chinese} in Chinese, from {len(sources)} repositories: {', '.join(sources)}"
    for title, is_own in (("its own repository", True), ("an empty one", False)):
        masked = [(rule, secrets.mask(rule, WorkspaceTerms(str(root) if is_own else None))) for rule, root in drawn]
        changed = [pair for pair in masked if pair[0] != pair[1]]
        yield from (f"{rule}\n    {after}" for rule, after in changed)
        yield (
            f"in {title}: {len(drawn) - len(changed)} of {len(drawn)} whole; "
            f"{sum(is_chinese(rule) for rule, _ in changed)} of the others are Chinese"
        )


def _rules_in(clone: Path, name: str) -> list[str]:
    text = subprocess.run(["git", "show", f":{name}"], cwd=clone, capture_output=True).stdout.decode(errors="replace")
    items = re.findall(r"(?m)^\s*(?:[-*]|\d+\.) +(.{12,300})$", re.sub(r"(?s)```.*?```", "", text))
    return [item.strip() for item in items if _RULE.search(item)]


def _in_turn(found: list[list[tuple[str, Path]]], chinese: bool) -> list[tuple[str, Path]]:
    """Takes one rule from each repository, then a second, and so on."""
    own = [[row for row in rows if is_chinese(row[0]) == chinese] for rows in found]
    return [row for _, row in sorted((turn, row) for rows in own for turn, row in enumerate(rows))]
