import re
from datetime import date

import pytest

from stilltrue.notes import log_writing, logs
from stilltrue.text.splice import Splice
from stilltrue.text.textfile import Text
from tests.support import Repo

CLEAN = """\
- **ID**: LRN-20260508-001
  **类型**: correction
  **内容**: 提交前先运行 `make lint`
  **来源**: 发布 1.4
  **日期**: 2026-05-08
  **优先级**: high
  **状态**: resolved
  **标签**: [lint, 提交]
  **出现次数**: 3
"""
HEADED = """\
## [LRN-20260508-001] correction

**Logged**: 2026-05-08T10:00:00Z
**Priority**: high
**Status**: resolved

### Summary
提交前先运行 `make lint`

### Metadata
- Source: 发布 1.4
- Tags: lint, 提交
- Recurrence-Count: 3

---
"""
ENGLISH = {
    "类型": "TYPE",
    "内容": "content",
    "来源": "Source",
    "日期": "Date",
    "优先级": "Priority",
    "状态": "Status",
    "标签": "Tags",
    "出现次数": "Occurrences",
}
LOOSE = [
    CLEAN,
    HEADED,
    CLEAN.replace("**: ", "**："),
    CLEAN.replace("**: ", ":** "),
    CLEAN.replace("  **", "- **"),
    CLEAN.replace("\n", "\n\n"),
    CLEAN.replace("2026-05-08", "2026年5月8日").replace("resolved", "已解决").replace(": 3", ": ３次"),
    CLEAN.replace("2026-05-08", "2026/5/8").replace("resolved", "Resolved ✅").replace("high", "HIGH"),
    CLEAN.replace("2026-05-08", "May 8, 2026"),
    CLEAN.replace("类型", "類型").replace("内容", "內容").replace("状态", "狀態").replace("出现次数", "出現次數"),
    CLEAN.replace("先运行 ", "先运行\n    ").replace("  **来源", "  **备注**: 无\n  **来源"),
    re.sub("|".join(ENGLISH), lambda name: ENGLISH[name[0]], CLEAN),
    log_writing.template("LEARNINGS.md", True) + CLEAN,
]


def facts(entry):
    return (
        " ".join(entry.get("content").split()),
        entry.get("type"),
        entry.get("source"),
        entry.first_seen,
        entry.priority,
        entry.status,
        entry.listed("tags"),
        entry.occurrences,
        entry.complaints,
    )


EXPECTED = (
    "提交前先运行 `make lint`",
    "correction",
    "发布 1.4",
    date(2026, 5, 8),
    "high",
    "resolved",
    ["lint", "提交"],
    3,
    (),
)


@pytest.mark.parametrize("text", LOOSE)
def test_loose_typing_reads_the_same(text):
    assert list(map(facts, logs.entries(text))) == [EXPECTED]


@pytest.mark.parametrize("text", LOOSE)
def test_what_is_written_in_a_files_style_reads_back(text):
    log = log_writing.Log("LEARNINGS.md", Splice(Text(text)))
    log.set(log.entries[0], "occurrences", "4")
    log.extend(log.entries[0], "see_also", ["task:a"])
    log.mark_promoted(log.entries[0], "user", "LEARNINGS.md", date(2026, 5, 9))
    log.add({"content": "a <!-- b\n- **ID**: c", "status": "pending", "date": "2026-05-08"}, date(2026, 5, 8))
    written = log.splice.result().decode()
    old, new = logs.entries(written)
    assert facts(old) == (*EXPECTED[:5], "promoted", EXPECTED[6], 4, ())
    assert (old.get("see_also"), old.get("promoted") != "") == ("task:a", True)
    assert (new.id, new.status, new.dialect, new.complaints) == ("LRN-20260508-002", "pending", old.dialect, ())
    assert written.count("内容") in (0, 2, 3)


@pytest.mark.parametrize(
    ("old", "new", "line", "why"),
    [
        ("2026-05-08", "05/08/2026", 5, "ambiguous"),
        ("resolved", "maybe", 7, "none of"),
        (": 3", ": many", 9, "whole number"),
    ],
)
def test_an_unreadable_entry_says_where_and_why(old, new, line, why):
    [(found, complaint)] = logs.entries(CLEAN.replace(old, new))[0].complaints
    assert found == line
    assert why in complaint


@pytest.mark.parametrize(
    ("text", "contents"),
    [
        ("## [FEAT-20260508-001] export\n**Status**: new\n### Requested Capability\nExport it\n", ["Export it"]),
        ("## [ERR-20260508-001] build\n### 问题\n构建失败\n### 原因\n缓存\n", ["构建失败"]),
        ("## [LRN-20260508-001] correction\n**行为**: 没有先问\n**正确做法**: 先问再做\n", ["先问再做"]),
        (
            "## 2026-04-20: Pin the image\nIt drifted.\n\n## 2026-04-21 (KST) — Use rg\n- Faster.\n",
            ["Pin the image", "Use rg"],
        ),
        ("## 2026-04-20\n### Pin the image\nIt drifted.\n### Use rg\nFaster.\n", ["Pin the image", "Use rg"]),
        ("## Docker\n### L001: Pin the image\nIt drifted.\n\n---\n### Context\nCI\n", ["Pin the image"]),
        ("# Learnings\n- 2026-04-20: Pin the image\n- Use rg, not grep\n", ["Pin the image", "Use rg, not grep"]),
        ("## Format\n- **ID**: LRN-YYYYMMDD-XXX\n  **Status**: a | b\n## Quick Reference\n- Errors go here, too\n", []),
    ],
)
def test_logs_as_people_keep_them(text, contents):
    entries = logs.entries(text)
    assert [(entry.get("content"), entry.complaints) for entry in entries] == [(content, ()) for content in contents]
    log = log_writing.Log("LEARNINGS.md", Splice(Text(text)))
    for entry in log.entries:
        log.set(entry, "occurrences", "2")
        log.mark_promoted(entry, "user", "LEARNINGS.md", date(2026, 5, 9))
    log.add({"content": "Another"}, date(2026, 5, 9))
    written = [(e.get("content"), e.occurrences, e.status) for e in logs.entries(log.splice.result().decode())]
    assert written == [*((content, 2, "promoted") for content in contents), ("Another", 1, "pending")]


def test_what_an_entry_tells_of_the_past_is_no_error():
    text = "## [LRN-20260508-001] x\n### Details\n`src/a.py` crashed.\n### Suggested Action\nCall `src/b.py`.\n"
    repo = Repo(files={".learnings/LEARNINGS.md": text, "src/a.py": ..., "src/b.py": ..., "src/c.py": ...})
    repo.commit({"src/a.py": None, "src/b.py": None})
    assert [(f["text"], f["severity"]) for f in repo.findings()] == [("src/a.py", "note"), ("src/b.py", "error")]
