"""Reads learnings logs: WorkBuddy's `- **ID**:` entries and the `## [ID] category` dialect of `.learnings/`."""

import re
import unicodedata
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from stilltrue.formats import comments, dates
from stilltrue.language.chinese import simplified

CLOSED = ("resolved", "promoted", "wont_fix")
# The first two names of each field are the ones that new entries are written with.
NAMES = {
    "id": ("ID", "ID", "编号"),
    "type": ("Type", "类型", "category"),
    "content": ("Content", "内容", "summary"),
    "source": ("Source", "来源"),
    "date": ("Date", "日期", "logged"),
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
_FIELD = re.compile(
    r"(?P<indent>\s*+)(?P<bullet>(?:[-*+•]|\d+[.)])\s++)?"
    r"(?:(?P<bold>\*\*|__)(?P<name>[^*:：]{1,40}?) ?(?:(?P=bold)\s?[:：]|[:：] ?(?P=bold))|"
    r"(?P<bare>[\w -]{1,20}?) ?[:：])[ \t\xa0]*"
)
_ENTRY_HEADING = re.compile(r"\s*#{2,3}\s*[\[【]?((?:LRN|ERR|FEAT|FRQ)-\w+-\w+)[\]】]?\s*(.*)", re.IGNORECASE)
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_RULE = re.compile(r"\s*(?:-{3,}|\*{3,}|_{3,})\s*$")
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
    dialect: str  # workbuddy or learnings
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
    reader, fence = None, ""
    for number, line in enumerate(lines, 1):
        marker = re.match(r"\s*+(`{3,}(?=[^`]*$)|~{3,})", line)
        if fence or marker:
            fence = marker[1] if marker and not fence else ("" if marker and marker[1].startswith(fence) else fence)
            if reader:
                reader.go_on(number, line)
            continue
        found = _FIELD.match(line)
        key = _KEYS.get(_plain(found["name"] or found["bare"]), "") if found else ""
        heading = _HEADING.match(line)
        if opening := _ENTRY_HEADING.match(line):
            reader = _Reader("learnings", number)
            reader.fields["id"] = Field(opening[1], number, number, opening.start(1))
            reader.fields["type"] = Field(opening[2].strip(), number, number, opening.start(2))
            readers.append(reader)
        elif found and key == "id" and (found["bold"] or re.match(r"(?i)(LRN|ERR|FRQ)-", line[found.end() :])):
            if reader and reader.dialect == "learnings" and reader.end_line == reader.line:
                readers.pop()  # the heading only repeated the ID
            reader = _Reader("workbuddy", number)
            reader.start_field(key, number, line, found.end())
            readers.append(reader)
        elif reader is None:
            continue
        elif _RULE.match(line) or (heading and (reader.dialect == "workbuddy" or len(heading[1]) < 3)):
            reader = None
        elif heading:
            reader.start_section(_plain(heading[2]), number, line)
        elif found and (found["bold"] or (key and key not in reader.fields)):
            reader.start_field(key or _plain(found["name"]), number, line, found.end())
        elif reader.dialect == "workbuddy" and line[:1].strip() and number > reader.end_line + 1:
            reader = None
        else:
            reader.go_on(number, line)
    return [reader.entry() for reader in readers]


class _Reader:
    """Collects one entry's fields, line by line."""

    def __init__(self, dialect: str, line: int) -> None:
        self.dialect, self.line, self.end_line = dialect, line, line
        self.fields: dict[str, Field] = {}
        self._more: dict[str, list[str]] = {}
        self._current = self._section = ""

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
        if not self._first_line("id"):
            complaints.append((self.line, "it has no ID"))
        if not self._first_line("content"):
            complaints.append((self.line, "it has no Content"))
        days = [day for key in ("date", "first_seen", "last_seen") if (day := self._date(key, complaints))]
        if not days and (from_id := dates.iso_or_none(self._first_line("id"))):
            days = [date.fromisoformat(from_id)]
        return LogEntry(
            self._first_line("id").upper(),
            self.line,
            self.end_line,
            self.dialect,
            self.fields,
            self._choice("status", _STATUSES, "pending", complaints),
            self._choice("priority", _PRIORITIES, "medium", complaints),
            self._count(complaints),
            min(days, default=None),
            max(days, default=None),
            tuple(complaints),
        )

    def _first_line(self, key: str) -> str:
        return self.fields[key].value.partition("\n")[0].strip(" `*\xa0") if key in self.fields else ""

    def _choice(self, key: str, choices: dict[str, str], default: str, complaints: list[tuple[int, str]]) -> str:
        value = self._first_line(key)
        name = _plain(re.split(r"[(（,，]", value)[0])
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
