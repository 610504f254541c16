from stilltrue.model import MemoryFile
from stilltrue.notes import claims

TEXT = """\
---
globs: *.ts
---
# Title

A paragraph
over two lines.

- A bullet
  - with a child

      and more
1. Numbered

| a | b |
| - | - |
| 1 | 2 |
| 3 | 4 |

```sh
- not a bullet
```
<!--
- hidden
-->
## In `src/`
"""


def spans(text, **file):
    return [
        (c.kind, c.line, c.end_line)
        for c in claims.parse(MemoryFile("a.md", "a.md", "x", "notes", **file), text).claims
    ]


def test_each_kind_of_memory_has_its_exact_lines():
    assert spans(TEXT) == [
        ("condition", 2, 2),
        ("paragraph", 6, 7),
        ("bullet", 9, 12),
        ("bullet", 13, 13),
        ("row", 17, 17),
        ("row", 18, 18),
        ("code", 20, 22),
        ("heading", 26, 26),
    ]


def test_workbuddy_notes_count_each_section_as_one():
    assert spans("# Day\n\n## One\n- a\n### Sub\n- b\n\n## Two\ntext\n", sections=True) == [
        ("section", 3, 6),
        ("section", 8, 9),
    ]
