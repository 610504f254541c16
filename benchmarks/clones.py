"""Measurements on real repositories: a folder of clones with work trees, of the user's choosing."""

import os
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from benchmarks.world import PROGRAM, git, median, timed
from stilltrue.git import content, log
from stilltrue.language import tasks
from stilltrue.recall import ranking
from stilltrue.workflows import learning

# Each is run if it is on PATH.
PEERS = {
    "ctxlint": ("--format", "json", "--checks", "paths,commands", "--depth", "5"),
    "agents-md-lint": ("check", "--json"),
    "agentslint": ("check", "--format", "json"),
}


def peers(home: Path, roots: Sequence[Path]) -> Iterator[str]:
    """seconds, each the median of three runs"""

    def cold(program: str, root: Path) -> float:
        shutil.rmtree(home / ".local", ignore_errors=True)
        return timed(program, "check", root)

    tools = {"cold": partial(cold, PROGRAM), "repeat": partial(timed, PROGRAM, "check")}
    if other := os.environ.get("STILLTRUE_COMPARE"):  # the program of another version
        tools |= {"other cold": partial(cold, other), "other repeat": partial(timed, other, "check")}
    tools |= {name: partial(timed, name, *arguments) for name, arguments in PEERS.items() if shutil.which(name)}
    totals = dict.fromkeys(tools, 0.0)
    for root in roots:
        times = {name: median(partial(tool, root), 3) for name, tool in tools.items()}
        totals = {name: totals[name] + times[name] for name in tools}
        yield f"{root.name}: {_listed(times)}"
    yield f"together: {_listed(totals)}"


def _listed(times: dict[str, float]) -> str:
    return ", ".join(f"{name} {seconds:.2f}" for name, seconds in times.items())


def learn(_home: Path, roots: Sequence[Path]) -> Iterator[str]:
    """learn from the older 80% of the last 2,000 commits, then name the newer ones' files from their subjects"""
    for root in roots:
        head = git(root, "rev-parse", "HEAD").strip()
        history = [
            edit
            for edit in learning.summarise(log.recent(str(root), head, limit=2000), content.tree(str(root), head))
            if edit.places
        ]
        newer, older = history[: len(history) // 5], history[len(history) // 5 :]
        drafts = learning.recurring(older, limit=10)
        usual = {place for place, _ in Counter(place for edit in older for place in edit.places).most_common(3)}
        named = []
        for edit in newer:
            task = tasks.read(edit.commit.subject)
            named.append(
                {
                    place
                    for draft in drafts
                    if ranking.weigh(task, draft.cues, (), draft.title)[0]
                    for place in draft.places
                }
            )
        if len(newer) >= 100:
            scores = f"learn {_score(named, newer)}; the 3 most changed files {_score([usual] * len(newer), newer)}"
            yield f"{root.name}: {scores}; a draft matched {sum(map(bool, named))} of {len(newer)} commits"


def _score(named: Sequence[set[str]], edits: Sequence[learning.CommitSummary]) -> str:
    right = sum(len(places & edit.places) for places, edit in zip(named, edits, strict=True))
    return (
        f"precision {right / max(1, sum(map(len, named))):.0%}, recall "
        f"{right / sum(len(edit.places) for edit in edits):.1%}"
    )
