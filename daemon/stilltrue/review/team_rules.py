"""Offers a project's lesson as a line of its own instruction file, where the whole team's agents read it."""

import os
from collections.abc import Iterator, Sequence

from stilltrue.edits import placing, writer
from stilltrue.edits.journal import FileChange
from stilltrue.language import likeness, rules, words
from stilltrue.language.chinese import is_chinese
from stilltrue.ledger import Ledger
from stilltrue.masking import secrets
from stilltrue.notes import log_writing
from stilltrue.recall import project_rules
from stilltrue.review.candidates import Candidate
from stilltrue.review.lessons import LoggedLesson
from stilltrue.system import pathnames
from stilltrue.system.digests import digest_of

OCCURRENCES = 2
_FILES = ("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md")
_HEADINGS = ("## Conventions", "## 约定")
_OF_RULES = frozenset(words.terms("conventions rules guidelines practices standards 约定 规范 规则"))


def candidates(ledger: Ledger, groups: Sequence[Sequence[LoggedLesson]]) -> Iterator[Candidate]:
    """Returns a project's lessons that could become team rules. One that occurred only once is a near miss."""
    typed, refused = ledger.captures.typed(), list(map(likeness.gist, ledger.reviews.refusals("team")))
    for group in (group for group in groups if group[0].log == "LEARNINGS.md"):
        for repository in dict.fromkeys(one.repository for one in group if one.workspace.head):
            own = [one for one in group if one.repository == repository]
            row, text = own[0].workspace, rules.worded(own[0].text)
            occurrences = sum(one.entry.occurrences for one in own)
            is_fit = text and secrets.MASK not in text and all(one.memory.state != "stale" for one in own)
            if not is_fit or not any(one.entry.id in typed for one in own):
                continue
            held = (note for note in project_rules.instructions_with(ledger, [row.path], text) if note.file[0] != "/")
            if any(likeness.same(likeness.gist(text), no) for no in refused) or any(held):
                continue
            evidence = [f"{pathnames.short(one.path)}:{one.memory.line} {one.entry.id}" for one in own]
            lacks = [f"it has occurred once, not {OCCURRENCES} times"] * (occurrences < OCCURRENCES)
            target = _file_for(own[0])
            name = digest_of("team", repository, text, length=8)
            yield Candidate(name, "team", text, target, occurrences, evidence, lacks, own)


def change(candidate: Candidate) -> FileChange:
    file = writer.OpenFile(candidate.target, candidate.logged[0].workspace.path)
    outline = placing.Outline(file.splice.lines())
    new = (_HEADINGS[is_chinese(file.splice.text.plain() or candidate.text)],)
    line = f"- {log_writing.inert(candidate.text)}"
    placing.add(file.splice, placing.Addition([line], _fitting(outline, candidate.text) or new))
    return file.change()


def _file_for(lesson: LoggedLesson) -> str:
    """Returns the largest instruction file, since another may only import it."""
    root, new = lesson.workspace.path, "CLAUDE.md" if lesson.entry.get("source").startswith("claude") else "AGENTS.md"
    found = filter(os.path.isfile, (os.path.join(root, name) for name in _FILES))
    return max(found, key=os.path.getsize, default=os.path.join(root, new))


def _fitting(outline: placing.Outline, rule: str) -> tuple[str, ...]:
    """Returns the section whose heading and text share most with the rule, or else one that is for rules."""
    wanted, sections = likeness.gist(rule).terms - likeness.EMPTY, dict[tuple[str, ...], set[str]]()
    for leaf in outline.leaves:
        text = " ".join(outline.lines[number - 1] for number in leaf.lines)
        sections.setdefault(outline.section_of(leaf), set()).update(words.terms(text))

    def fit(section: tuple[str, ...]) -> float:
        heading = set(words.terms(section[-1]))
        return 2 * len(wanted & heading) + len(wanted & sections[section]) + 1.5 * bool(heading & _OF_RULES)

    best = max((one for one in sections if one and not one[-1].startswith("# ")), key=fit, default=())
    return best if best and fit(best) >= 1 else ()
