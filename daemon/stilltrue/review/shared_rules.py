"""General rules that stand in the instruction files of several repositories."""

import contextlib
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from stilltrue.errors import Failure
from stilltrue.git import log
from stilltrue.language import likeness, rule_signs, words
from stilltrue.ledger import Ledger
from stilltrue.model import Memory, Workspace
from stilltrue.profiles.known import PROFILES
from stilltrue.review.authorship import Authorship
from stilltrue.review.candidates import Candidate, is_general
from stilltrue.review.lessons import repository_of
from stilltrue.system import pathnames
from stilltrue.system.digests import digest_of
from stilltrue.text import textfile

REPOSITORIES = 3


def user_file(agent: str) -> str | None:
    profile = PROFILES.get(agent)
    return profile.rule_file() if profile and profile.rule_file else None


def rule_of(memory: Memory) -> str:
    return re.sub(r"^(?:[-*+]|\d+[.)]) ", "", " ".join(memory.text.split()))


def candidates(ledger: Ledger, workspaces: Sequence[Workspace]) -> Iterator[Candidate]:
    rows = {row.path: row for row in workspaces if row.path}
    rules = [
        memory for row in rows.values() for memory in ledger.memories.of(row, role="instructions") if _is_rule(memory)
    ]
    first_commits, authorship = dict[str, str](), Authorship()
    for indexes in likeness.groups([likeness.gist(rule_of(memory)) for memory in rules]):
        if len({rules[at].workspace for at in indexes}) < REPOSITORIES:
            continue
        group = [rules[at] for at in indexes if authorship.is_own(rows[rules[at].workspace], rules[at])]
        agents = Counter(memory.agent for memory in group if user_file(memory.agent))
        if len(group) < REPOSITORIES or not agents:
            continue
        text, target = rule_of(group[0]), user_file(agents.most_common(1)[0][0]) or ""
        by_origin = {repository_of(memory.workspace): memory for memory in group}
        if len(by_origin) < REPOSITORIES or likeness.stands_in(text, textfile.read_or_empty(target)):
            continue
        # A fork has another origin and the same first commit. Among many repositories, a few forks decide nothing.
        for root in (
            {memory.workspace for memory in by_origin.values()} - first_commits.keys() if len(by_origin) < 20 else ()
        ):
            with contextlib.suppress(Failure):
                first_commits[root] = log.first_commit(root, head) if (head := rows[root].head) else root
        distinct = {first_commits.get(memory.workspace, memory.workspace): memory for memory in by_origin.values()}
        if len(distinct) >= REPOSITORIES:
            evidence = [f"{pathnames.short(os.path.join(m.workspace, m.file))}:{m.line}" for m in distinct.values()]
            yield Candidate(digest_of("rule", text, length=8), "user", text, target, len(distinct), evidence, [])


def _is_rule(memory: Memory) -> bool:
    if memory.kind not in ("bullet", "paragraph") or memory.state not in ("fresh", "unanchored") or memory.conditions:
        return False
    text = words.fold(rule_of(memory))
    if not 6 <= len(text) <= 300 or text.rstrip("*").endswith(":") or any(not anchor.word for anchor in memory.anchors):
        return False
    return rule_signs.weight(text) >= rule_signs.ENOUGH and is_general(text)
