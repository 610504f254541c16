"""The conditions for promoting a lesson: from a project to user level, and from there to a global file."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stilltrue import homes
from stilltrue.index.disk import read_within
from stilltrue.language import names, rules, words
from stilltrue.model import Anchor, Memory, Workspace
from stilltrue.review.lessons import LoggedLesson, repository_of
from stilltrue.system import clock, pathnames
from stilltrue.system.digests import digest_of

TO_USER_OCCURRENCES, TO_USER_TASKS = 3, 2
TO_GLOBAL_OCCURRENCES, TO_GLOBAL_DAYS = 5, 7
# In order of precedence where two have as many keywords. Anything else goes to memory.md.
CLASSES = {
    "SOUL.md": (
        "性格 信念 边界 态度 风格 语气 character personality belief boundary boundaries attitude style tone honest"
    ),
    "IDENTITY.md": "身份 角色 使命 名称 定位 identity role mission persona",
    "USER.md": "主人 称呼 偏好 互动 沟通 user prefer preference interact interaction communicate communication",
    "AGENTS.md": (
        "流程 步骤 规范 操作 权限 安全 workflow process procedure step convention permission security safety approval"
    ),
    "memory.md": "工具 环境 配置 项目 技术 经验 tool environment configuration config project technical experience",
}
_THIS_PROJECT = re.compile(
    r"\b(?:this|our) (?:project|repo|repository|codebase)\b|本项目|这个项目|该项目|此项目|本仓库|这个仓库"
)
_HAS_FIX = re.compile(
    r"\bfix|solution|solved|resolved by|workaround|instead|\buse\b|\brun\b.*\bfirst|→|->|解决|修复|改用|改为|"
    r"换成|加上|需要|应该|先"
)


class Candidate(NamedTuple):
    id: str
    level: str  # user, global or team
    text: str
    target: str
    occurrences: int
    evidence: list[str]
    lacks: list[str]  # empty unless it is a near miss
    logged: Sequence[LoggedLesson] = ()  # the first gives the words; none for a rule of instruction files

    def as_json(self) -> dict[str, object]:
        names = ("id", "level", "text", "target", "occurrences", "evidence", "lacks")
        return {name: getattr(self, name) for name in names}


def of_group(group: Sequence[LoggedLesson], everywhere: Sequence[Workspace]) -> Iterator[Candidate]:
    personal = [lesson for lesson in group if lesson.is_user_level]
    if not personal:
        if waiting := [lesson for lesson in group if lesson.entry.status != "promoted"]:
            yield from _to_user(waiting, everywhere)
    elif personal[0].log == "LEARNINGS.md" and not any(lesson.entry.status == "promoted" for lesson in personal):
        yield from _to_global(personal, [lesson for lesson in group if not lesson.is_user_level])


def corrections_since(group: Sequence[LoggedLesson]) -> int:
    """Returns how often a lesson has been taught in projects since it was promoted from them."""
    personal = [one for one in group if one.is_user_level and "/" in one.entry.get("see_also")]
    taught = sum(one.entry.occurrences for one in group if not one.is_user_level)
    return taught - sum(one.entry.occurrences for one in personal) if personal and group[0].log == "LEARNINGS.md" else 0


def classify(text: str) -> str:
    folded, stems = words.fold(text), set(map(words.stem, words.tokens(text)))
    scores = {
        name: sum(words.stem(k) in stems if k.isascii() else k in folded for k in keys.split())
        for name, keys in CLASSES.items()
    }
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else "memory.md"


def _to_user(group: list[LoggedLesson], everywhere: Sequence[Workspace]) -> Iterator[Candidate]:
    occurrences = sum(lesson.entry.occurrences for lesson in group)
    if occurrences < TO_USER_OCCURRENCES - 1:
        return
    usable = [lesson for lesson in group if lesson.entry.status == "resolved" and _has_fix(lesson)]
    specifics = {lesson.memory.id: _specific(lesson, group, everywhere) for lesson in (usable or group)[:5]}
    best = min((usable or group)[:5], key=lambda lesson: bool(specifics[lesson.memory.id]))
    tasks = len({task for lesson in group for task in lesson.tasks()})
    resolved = any(lesson.entry.status == "resolved" for lesson in group)
    conditions = {
        f"it has occurred {occurrences} times, not {TO_USER_OCCURRENCES}": occurrences < TO_USER_OCCURRENCES,
        f"it comes from one task, not {TO_USER_TASKS}": tasks < TO_USER_TASKS,
        "it has no usable fix" if resolved else "it is not resolved": not usable,
        f"it is specific to one project ({specifics[best.memory.id]})": bool(specifics[best.memory.id]),
    }
    yield from _candidate("user", best, group, os.path.join(homes.user_logs(), best.log), occurrences, conditions)


def _to_global(personal: list[LoggedLesson], projects: list[LoggedLesson]) -> Iterator[Candidate]:
    best = min(personal, key=lambda lesson: lesson.entry.status != "resolved")
    # The user-level entry began with the count of the entries that were promoted into it. Later ones add to that.
    folded_in = sum(s.entry.occurrences for s in projects if s.entry.status == "promoted")
    occurrences = max(sum(s.entry.occurrences for s in personal), folded_in)
    occurrences += sum(s.entry.occurrences for s in projects if s.entry.status != "promoted")
    if occurrences < TO_GLOBAL_OCCURRENCES - 1:
        return
    days = [day for lesson in (*personal, *projects) for day in lesson.days()]
    for lesson in personal:
        if lesson.entry.occurrences > 1 and "last_seen" not in lesson.entry.fields and len(set(lesson.days())) == 1:
            days.append(clock.day(os.stat(lesson.path).st_mtime))  # its count was raised, at the latest then
    span = (max(days) - min(days)).days if days else 0
    conditions = {
        f"it has occurred {occurrences} times, not {TO_GLOBAL_OCCURRENCES}": occurrences < TO_GLOBAL_OCCURRENCES,
        f"it has recurred over {span} days, not more than {TO_GLOBAL_DAYS}": span <= TO_GLOBAL_DAYS,
        "it is not resolved": best.entry.status != "resolved",
        "it is not general: it names a project or one of its files": not is_general(best.text),
    }
    target = homes.global_file(classify(f"{best.text} {best.entry.get('tags')}"))
    yield from _candidate("global", best, [*personal, *projects], target, occurrences, conditions)


def _candidate(
    level: str,
    best: LoggedLesson,
    group: Sequence[LoggedLesson],
    target: str,
    occurrences: int,
    failed: dict[str, bool],
) -> Iterator[Candidate]:
    text = rules.worded(best.text) if best.log == "LEARNINGS.md" else best.text
    if not text:
        return
    failed["it is stale"] = any(lesson.memory.state == "stale" for lesson in group)
    lacks = [reason for reason, has_failed in failed.items() if has_failed]
    if len(lacks) <= 2:
        ordered = [best, *(lesson for lesson in group if lesson is not best)]
        evidence = [
            f"{pathnames.short(s.path)}:{s.memory.line} {s.entry.id}, {s.entry.status}, {s.entry.occurrences}×"
            for s in ordered
        ]
        yield Candidate(
            digest_of(level, best.log, best.text, length=8),
            level,
            text,
            target,
            occurrences,
            evidence,
            lacks,
            ordered,
        )


def is_general(text: str) -> bool:
    paths = re.findall(r"(?<![\w/~.-])(?:[\w.-]+/)+[\w-]+\.\w{1,5}\b|`[\w.-]+/[\w./-]*`", text, re.ASCII)
    return not paths and not _THIS_PROJECT.search(words.fold(text))


def _has_fix(lesson: LoggedLesson) -> bool:
    if lesson.log == "ERRORS.md":
        return bool(lesson.entry.get("fix") or _HAS_FIX.search(words.fold(lesson.text)))
    return bool(words.terms(lesson.text))


def _specific(lesson: LoggedLesson, group: Sequence[LoggedLesson], everywhere: Sequence[Workspace]) -> str:
    """Returns something that the lesson names and only its own project has, or nothing."""
    if len({other.repository for other in group}) == 1:
        name = os.path.basename(lesson.workspace.path).lower()
        is_name = len(name) > 3 and not names.is_generic(name) and name not in ("project", "repo", "work", "code")
        if _THIS_PROJECT.search(words.fold(lesson.text)) or (
            is_name and re.search(rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])", lesson.text.lower())
        ):
            return "it says so"
    for anchor in _anchors(lesson.memory, lesson.text):
        shared = any(other.repository != lesson.repository and _holds(anchor, other.memory) for other in group)
        if not shared and not any(
            _has(row.path, anchor) and repository_of(row.path) != lesson.repository for row in everywhere[:100]
        ):
            return anchor.text
    return ""


def _anchors(memory: Memory, lesson: str) -> Iterator[Anchor]:
    """Yields the anchors within the lesson itself, apart from files that any project may have."""
    for anchor in memory.anchors:
        is_common = (
            not anchor.word
            and "/" not in anchor.path
            and (names.is_generic(anchor.path) or anchor.path.startswith("."))
        )
        if anchor.text in lesson and not is_common:
            yield anchor


def _holds(anchor: Anchor, memory: Memory) -> bool:
    return any((other.word or other.text) == (anchor.word or anchor.text) for other in memory.anchors)


def _has(root: str, anchor: Anchor) -> bool:
    if anchor.word:
        return os.fsencode(anchor.word) in (read_within(root, anchor.path) or b"")
    return os.path.lexists(os.path.join(root, anchor.path))
