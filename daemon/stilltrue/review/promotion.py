"""Finds the candidates, and plans each promotion as one change: the lesson written, and its sources marked."""

import os
from collections.abc import Iterator, Sequence
from datetime import date

from stilltrue import config
from stilltrue.check import run
from stilltrue.edits import checked, placing, writer
from stilltrue.edits.journal import FileChange
from stilltrue.errors import Failure
from stilltrue.install import registrations
from stilltrue.language import likeness
from stilltrue.language.chinese import is_chinese
from stilltrue.ledger import Ledger
from stilltrue.loading import setup
from stilltrue.model import USER_LEVEL, Workspace
from stilltrue.notes import log_writing
from stilltrue.notes.log_writing import Log
from stilltrue.recall import delivery
from stilltrue.review import candidates, lessons, shared_rules, team_rules, unwanted
from stilltrue.review.authorship import Authorship
from stilltrue.review.candidates import Candidate
from stilltrue.review.lessons import LoggedLesson
from stilltrue.system import clock

_HEADINGS = ("## Learned rules", "## 经验规则")


def own_groups(ledger: Ledger, workspaces: Sequence[Workspace]) -> list[list[LoggedLesson]]:
    """Returns the user's own log entries, grouped by the lesson that they teach."""
    logged = list(lessons.logged(ledger, workspaces))
    echoes = {lesson.memory.id for lesson in unwanted.echoes(ledger, logged)}
    own = map(Authorship().own, (one for one in logged if one.memory.id not in echoes))
    return lessons.grouped(ledger, filter(None, own))


def find(ledger: Ledger, workspaces: Sequence[Workspace], groups: Sequence[Sequence[LoggedLesson]]) -> list[Candidate]:
    """Returns the candidates and near misses of both levels, without those that the user has refused."""
    projects = [row for row in workspaces if row.path != USER_LEVEL]
    found = [candidate for group in groups for candidate in candidates.of_group(group, projects)]
    found += shared_rules.candidates(ledger, workspaces)
    refused = {level: list(map(likeness.gist, ledger.reviews.refusals(level))) for level in ("user", "global")}

    def is_refused(candidate: Candidate) -> bool:
        texts = {candidate.text, *(lesson.text for lesson in candidate.logged[:5])} if refused[candidate.level] else ()
        return any(likeness.same(gist, no) for gist in map(likeness.gist, texts) for no in refused[candidate.level])

    return sorted(
        (candidate for candidate in found if not is_refused(candidate)), key=lambda candidate: -candidate.occurrences
    )


def plan(ledger: Ledger, candidate: Candidate, settings: config.Settings, now: float) -> list[FileChange]:
    """Returns the changes. The target comes first, so that a kill can never leave a lesson marked but not written."""
    if candidate.level == "team":
        return [team_rules.change(candidate)]
    today, target = clock.day(now), writer.OpenFile(candidate.target)
    marked = [s for s in candidate.logged if s.is_user_level == (candidate.level == "global")]
    if candidate.level == "user" and marked:
        Log(marked[0].log, target.splice).add(_entry(candidate, today), today)
    else:
        _add_rule(target, candidate, today)
    logs: dict[str, tuple[writer.OpenFile, Log]] = {}
    for lesson in marked:
        if lesson.path not in logs:
            # An earlier promotion may have changed this log since the candidates were found.
            draft = checked.open_file(
                ledger, run.check(ledger, lesson.workspace.path, settings, now=now), lesson.memory.file
            )
            logs[lesson.path] = draft, Log(lesson.log, draft.splice)
        _mark(logs[lesson.path][1], lesson, candidate, today)
    return [target.change(), *_for_agents(candidate, today), *(draft.change() for draft, _ in logs.values())]


def apply(
    ledger: Ledger, candidate: Candidate, changes: Sequence[FileChange], settings: config.Settings, now: float
) -> None:
    writer.apply("promote", changes, now=now)
    for root in {USER_LEVEL, *(lesson.workspace.path for lesson in candidate.logged)}:
        run.check(ledger, root, settings, now=now)


def _for_agents(candidate: Candidate, today: date) -> Iterator[FileChange]:
    """Puts a rule in the user-level file of each agent that no start hook of ours would hand it to."""
    if candidate.logged and candidate.logged[0].log != "LEARNINGS.md":
        return
    paths = (shared_rules.user_file(agent) for agent in setup.installed() if not registrations.runs_hooks(agent))
    for path in sorted({os.path.realpath(path) for path in paths if path} - {os.path.realpath(candidate.target)}):
        file = writer.OpenFile(path)
        used = sum(len(line) for line in file.splice.text.plain().split("\n") if delivery.PROMOTED.match(line))
        if used + len(candidate.text) <= 2 * delivery.BUDGET:  # half of each line is its comment
            _add_rule(file, candidate, today)
            yield file.change()


def _entry(candidate: Candidate, today: date) -> dict[str, str]:
    best, group = candidate.logged[0].entry, candidate.logged
    days = [day for lesson in group for day in lesson.days()] or [today]
    priorities = ("low", "medium", "high", "critical")
    tags = dict.fromkeys(tag for lesson in group for tag in lesson.entry.listed("tags"))
    projects = list(dict.fromkeys(os.path.basename(lesson.workspace.path) for lesson in group))
    return {
        "type": best.get("type"),
        "content": candidate.text,
        "fix": best.get("fix"),
        "source": ", ".join(projects[:10]),
        "date": min(days).isoformat(),
        "priority": max((lesson.entry.priority for lesson in group), key=priorities.index),
        "status": "resolved",
        "tags": f"[{', '.join(tags)}]",
        "see_also": ", ".join(
            f"{os.path.basename(s.workspace.path)}/{s.entry.id or f'line {s.memory.line}'}" for s in group[:20]
        ),
        "occurrences": str(candidate.occurrences),
        "last_seen": max(days).isoformat(),
        "pattern_key": best.get("pattern_key"),
    }


def _add_rule(target: writer.OpenFile, candidate: Candidate, today: date) -> None:
    content = target.splice.text.plain()
    if likeness.stands_in(candidate.text, content):
        return
    outline = placing.Outline(target.splice.lines())
    sections = [outline.section_of(leaf) for leaf in outline.leaves if leaf.level]
    title = [heading for own in sections[-1:] for heading in own[:1] if heading.startswith("# ")]
    new = (*title, _HEADINGS[is_chinese(content or candidate.text)])
    origin = (
        f"from {candidate.logged[0].entry.id}" if candidate.logged else f"from {candidate.occurrences} repositories"
    )
    line = f"- {log_writing.inert(candidate.text)} <!-- promoted {today} {origin} -->"
    headings = next((own for own in reversed(sections) if own[-1] in _HEADINGS), new)
    placing.add(target.splice, placing.Addition([line], headings))


def _mark(log: Log, lesson: LoggedLesson, candidate: Candidate, today: date) -> None:
    same = [
        e
        for e in log.entries
        if (e.id, e.status, e.get("content")) == (lesson.entry.id, lesson.entry.status, lesson.entry.get("content"))
    ]
    entry = next((entry for entry in same if entry.get("source") == lesson.entry.get("source")), None)
    if entry is None:
        raise Failure(f"{lesson.entry.id} in {lesson.path} has changed, so nothing was promoted; run the command again")
    log.mark_promoted(entry, candidate.level, os.path.basename(candidate.target), today)
