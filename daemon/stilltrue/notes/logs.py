"""Reads learnings logs: WorkBuddy's `- **ID**:` entries, those of `.learnings/` under a heading, and plain bullets."""

import re
import unicodedata
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from stilltrue.language.chinese import simplified
from stilltrue.notes import comments, dates
from stilltrue.text.patterns import lazy

CLOSED = ("resolved", "promoted", "wont_fix")
# The first two names of each field are the ones that new entries are written with.
NAMES = {
    "id": ("ID", "ID", "编号"),
    "type": ("Type", "类型", "category"),
    "content": ("Content", "内容", "summary", "摘要", "总结", "概要", "requested capability"),
    "source": ("Source", "来源"),
    "date": ("Date", "日期", "logged", "记录时间"),
    "priority": ("Priority", "优先级"),
    "status": ("Status", "状态"),
    "tags": ("Tags", "标签"),
    "see_also": ("See Also", "关联"),
    "occurrences": ("Occurrences", "出现次数", "recurrence count"),
    "first_seen": ("First Seen", "首次出现"),
    "last_seen": ("Last Seen", "最近出现"),
    "source_commit": ("Source Commit", "来源提交"),
    "verified": ("Verified", "验证日期"),
    "fix": ("Fix", "解决方案", "solution", "修复", "解决", "解决方法", "修复方法"),
    "promoted": ("promoted", "promoted"),
    "files": ("Related Files", "相关文件"),
    "pattern_key": ("Pattern-Key", "Pattern-Key"),
}
_STATUSES = {
    **{name.replace("_", ""): name for name in ("pending", "in_progress", *CLOSED)},
    "open": "pending",
    "待处理": "pending",
    "待解决": "pending",
    "进行中": "in_progress",
    "处理中": "in_progress",
    "done": "resolved",
    "fixed": "resolved",
    "已解决": "resolved",
    "已修复": "resolved",
    "不修复": "wont_fix",
    "promotedtoskill": "promoted",
    "已晋升": "promoted",
    "已提升": "promoted",
}
_PRIORITIES = {"low": "low", "medium": "medium", "high": "high", "critical": "critical"}
_PRIORITIES |= {"低": "low", "中": "medium", "高": "high", "紧急": "critical", "严重": "critical"}
_FIELD = lazy(
    r"(?P<indent>\s*+)(?P<bullet>(?:[-*+•]|\d+[.)])\s++)?"
    r"(?:(?P<bold>\*\*|__)(?P<name>[^*:：]{1,40}?) ?(?:(?P=bold)\s?[:：]|[:：] ?(?P=bold))|"
    r"(?P<bare>[\w -]{1,20}?) ?[:：])[ \t\xa0]*"
)
_ID = lazy(r"[^\w\[【]*[\[【]?((?i:LRN|ERR|FEAT|FRQ)-\w+(?:-\w+)*|[A-Z]{1,8}-?\d{2,}(?:-\w+)*)[\]】]?[\s:：—–-]*")
_DATED = lazy(
    r"\W*(\d{4}[-/.年]\d\d?[-/.月]\d\d?日?)(?:[T ]\d\d?:[\d:]+\w*)?(?: ?\(?[A-Z]{3}\)?(?= |$))?[\s\])】:：|—–*-]*"
)
_BULLET = lazy(r"(?:[-*+]|\d+[.)]) +(?=\S)")
# A log's own instructions.
_PREAMBLE = lazy(
    r"(?i)\W*(?:(?:entry |log )?(?:format|template)s?|quick reference|how to (?:use|log|add|pick)\b.*|usage|legend|"
    r"index|"
    r"(?:status|priority|category|area)(?: \w+)?|categories|skill extraction fields|table of contents|guidelines|"
    r".*YYYY.*|.*XXX.*|(?:记录|条目)?(?:格式|模板)(?:说明)?|使用说明|目录|统计)\W*"
)
_PARTS = frozenset(
    "details context error metadata usercontext complexityestimate problem cause rootcause lesson impact prevention "
    "whathappened 问题 详情 原因 根因 背景 错误 教训 影响 元数据".split()
)
# In the order in which they stand in for a summary.
_STANDS_IN = (
    "title",
    "lesson",
    "learning",
    "rule",
    "教训",
    "正确做法",
    "problem",
    "issue",
    "问题",
    "description",
    "描述",
)
_HEADING = lazy(r" {0,3}(#{1,6})\s+(.*)")
_RULE = lazy(r"\s*(?:-{3,}|\*{3,}|_{3,})\s*$")
_LABELS = ("heading date", "area", "time", "时间", "severity", "严重程度", "领域")
_FIX_SECTIONS = ("suggestedfix", "suggestedaction", "resolution", "suggestedimplementation")


class Field(NamedTuple):
    value: str
    line: int
    end_line: int
    column: int  # how many characters stand before the value


class LogEntry(NamedTuple):
    id: str
    line: int
    end_line: int
    dialect: str  # workbuddy, learnings or bullet
    fields: dict[str, Field]
    status: str
    priority: str
    occurrences: int
    first_seen: date | None
    last_seen: date | None
    complaints: tuple[tuple[int, str], ...]  # an entry with any is reported and left untouched

    def get(self, name: str) -> str:
        return self.fields[name].value if name in self.fields else ""

    def listed(self, name: str) -> list[str]:
        return [item for part in re.split(r"[,，、;；]", self.get(name)) if (item := part.strip(" \n[]【】`\"'"))]


@lru_cache(maxsize=1024)
def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", simplified(unicodedata.normalize("NFKC", name)).lower())


_KEYS = {_plain(name): key for key, names in NAMES.items() for name in names}


def entries(text: str) -> list[LogEntry]:
    lines, _ = comments.blank(text.split("\n"))
    return entries_in(lines)


def entries_in(lines: list[str]) -> list[LogEntry]:
    """Reads the entries of lines whose comments are blanked, so that a template's sample is not one."""
    readers: list[_Reader] = []
    reader, fence, skipped = None, "", 0  # `skipped` is the level of the heading of a log's own instructions
    for number, line in enumerate(lines, 1):
        marker = re.match(r"\s*+(`{3,}(?=[^`]*$)|~{3,})", line)
        if fence or marker:
            fence = marker[1] if marker and not fence else ("" if marker and marker[1].startswith(fence) else fence)
            if reader:
                reader.go_on(number, line)
            continue
        found = _FIELD.match(line)
        key = _KEYS.get(_plain(found["name"] or found["bare"]), "") if found else ""
        if heading := _HEADING.match(line):
            level, last = len(heading[1]), readers[-1] if readers else None
            if _is_part(heading, reader or (None if skipped else last), is_open=reader is not None):
                reader = reader or last
                assert reader
                reader.start_section(_plain(heading[2]), number, line)
            elif _PREAMBLE.fullmatch(heading[2]) or (0 < skipped < level and not _is_named(heading[2])):
                reader, skipped = None, min(skipped or level, level)
            else:
                reader, skipped = _Reader.headed(heading, number) if level > 1 or _is_named(heading[2]) else None, 0
                readers += filter(None, [reader])
        elif found and key == "id" and (found["bold"] or re.match(r"(?i)(LRN|ERR|FRQ)-", line[found.end() :])):
            if not reader or "id" in reader.fields or reader.end_line == reader.line or found["bullet"]:
                readers += [reader := _Reader("workbuddy", number)]
            reader.start_field(key, number, line, found.end())
        elif _RULE.match(line):
            reader = None
        elif _opens_bullet(line, reader) and not skipped:
            readers += [reader := _Reader.bulleted(line, number)]
        elif reader is None:
            continue
        elif found and (found["bold"] or (key and key not in reader.fields)):
            reader.start_field(key or _plain(found["name"]), number, line, found.end())
        elif reader.dialect != "learnings" and line[:1].strip() and number > reader.end_line + 1:
            reader = None
        else:
            reader.go_on(number, line)
    # A heading with nothing under it only groups what follows, or repeats its ID.
    filled = (reader.entry() for reader in readers if reader.dialect != "learnings" or reader.end_line > reader.line)
    return [entry for entry in filled if not re.search("YYYY|XXX|NNN", entry.id)]


def opens_field(line: str) -> bool:
    found = _FIELD.match(line)
    return bool(found and (found["bold"] or _plain(found["bare"]) in _KEYS))


def _is_named(title: str) -> bool:
    return bool(_ID.match(title) or _DATED.match(title))


def _is_part(heading: re.Match[str], reader: "_Reader | None", is_open: bool) -> bool:
    """Returns True if the heading opens a section of this entry, and not another entry."""
    if reader is None or reader.dialect != "learnings" or _is_named(heading[2]) or len(heading[1]) < reader.level:
        return False
    is_known = (name := _plain(heading[2])) in _KEYS or name in _PARTS or name in _FIX_SECTIONS
    is_deeper = len(heading[1]) > reader.level and is_open
    return is_known or (is_deeper and (reader.is_titled or reader.end_line > reader.line))


def _opens_bullet(line: str, reader: "_Reader | None") -> bool:
    """Returns True for a list item that stands under no heading, or under one that gives no more than a date."""
    if not _BULLET.match(line) or len(line.strip()) < 12:
        return False
    if reader is None or reader.dialect == "bullet":
        return True
    is_bare = reader.dialect == "learnings" and not reader.is_titled and reader.end_line == reader.line
    return is_bare and not opens_field(line)


class _Reader:
    """Collects one entry's fields, line by line."""

    def __init__(self, dialect: str, line: int) -> None:
        self.dialect, self.line, self.end_line = dialect, line, line
        self.fields: dict[str, Field] = {}
        self._more: dict[str, list[str]] = {}
        self._current = self._section = ""
        self.level, self.is_titled = 0, False

    @classmethod
    def headed(cls, heading: re.Match[str], number: int) -> "_Reader":
        reader, at = cls("learnings", number), heading.start(2)
        for key, pattern in (("id", _ID), ("heading date", _DATED), ("id", _ID)):
            if key not in reader.fields and (found := pattern.match(heading.string, at)):
                reader.fields[key], at = Field(found[1], number, number, found.start(1)), found.end()
        title = heading.string[at:].strip()
        is_category = "id" in reader.fields and re.fullmatch(r"[\w.:/-]*", title, re.ASCII)
        reader.fields["type" if is_category else "title"] = Field(title, number, number, at)
        reader.level, reader.is_titled = (
            len(heading[1]),
            "id" in reader.fields or bool(title and reader.fields.get("heading date")),
        )
        reader.start_field("text", number, heading.string, len(heading.string))
        return reader

    @classmethod
    def bulleted(cls, line: str, number: int) -> "_Reader":
        reader, at = cls("bullet", number), found.end() if (found := _BULLET.match(line)) else 0
        if dated := _DATED.match(line, at):
            reader.fields["heading date"], at = Field(dated[1], number, number, dated.start(1)), dated.end()
        reader.start_field("content", number, line, at)
        return reader

    def start_field(self, key: str, number: int, line: str, column: int) -> None:
        if key in self.fields:  # such as a second `promoted` marker
            key = f"{key}:{number}"
        self.fields[key] = Field(line[column:].rstrip(), number, number, column)
        self._current, self.end_line = key, number
        if self._section == "resolution" and key.startswith("notes"):
            self._more.setdefault("fix", []).append(line[column:])

    def start_section(self, name: str, number: int, line: str) -> None:
        self._section = name
        self.start_field("fix" if name in _FIX_SECTIONS else _KEYS.get(name, name), number, line, len(line))

    def go_on(self, number: int, line: str) -> None:
        if line.strip():
            self.end_line = number
            if self._current:
                self._more.setdefault(self._current, []).append(line.strip())
                self.fields[self._current] = self.fields[self._current]._replace(end_line=number)

    def entry(self) -> LogEntry:
        for key, more in self._more.items():
            if key in self.fields:
                self.fields[key] = self.fields[key]._replace(value="\n".join([self.fields[key].value, *more]).strip())
        complaints: list[tuple[int, str]] = []
        if self.dialect == "workbuddy" and not self._first_line("id"):
            complaints.append((self.line, "it has no ID"))
        if not self._first_line("content") and not self._find_content():
            complaints.append((self.line, "it has no text"))
        # WorkBuddy's fields have fixed values. In the other dialects people write what they like.
        doubts = complaints if self.dialect == "workbuddy" else []
        days = [day for key in ("date", "first_seen", "last_seen") if (day := self._date(key, doubts))]
        if not days and (named := dates.iso_or_none(f"{self._first_line('heading date')} {self._first_line('id')}")):
            days = [date.fromisoformat(named)]
        return LogEntry(
            self._first_line("id").upper(),
            self.line,
            self.end_line,
            self.dialect,
            self.fields,
            self._choice("status", _STATUSES, "pending", doubts),
            self._choice("priority", _PRIORITIES, "medium", doubts),
            self._count(doubts),
            min(days, default=None),
            max(days, default=None),
            tuple(complaints),
        )

    def _find_content(self) -> bool:
        """Uses the entry's title as its content, or else the text of its first field."""
        others = (key for key in self.fields if key.partition(":")[0] not in (*NAMES, *_LABELS))
        for key in (*_STANDS_IN, *others, "fix", "type"):
            if self._first_line(key):
                self.fields["content"] = self.fields[key]
                return True
        return False

    def _first_line(self, key: str) -> str:
        return self.fields[key].value.partition("\n")[0].strip(" `*\xa0") if key in self.fields else ""

    def _choice(self, key: str, choices: dict[str, str], default: str, complaints: list[tuple[int, str]]) -> str:
        value = self._first_line(key)
        name = _plain(re.split(r"[(（,，→—]| [-\d]", value)[0])
        if name and name not in choices:
            known = ", ".join(dict.fromkeys(choices.values()))
            complaints.append((self.fields[key].line, f"its {key} `{value[:40]}` is none of {known}"))
        return choices.get(name, default)

    def _date(self, key: str, complaints: list[tuple[int, str]]) -> date | None:
        try:
            return dates.parse(value) if (value := self._first_line(key)) else None
        except ValueError as error:
            complaints.append((self.fields[key].line, str(error)))
            return None

    def _count(self, complaints: list[tuple[int, str]]) -> int:
        value = unicodedata.normalize("NFKC", self._first_line("occurrences"))
        if found := re.match(r"[x×]?(\d{1,9})(?![\d.,]\d)", value):
            return max(1, int(found[1]))
        if value:
            complaints.append((self.fields["occurrences"].line, f"its count `{value[:40]}` is not a whole number"))
        return 1
