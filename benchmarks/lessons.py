"""How well rules are told from other prompts without an agent's help, and how long a session's end takes.

The set is other people's words, so it is not kept here. lesson_sources.csv names the repositories that it came from,
which a new held-back draw must avoid. STILLTRUE_LESSON_SET names a file of JSON lines, each with `half`, `sort` and
`text`. The sorts:

- `prompt`: from a public prompt history. `is_rule` is true, false, or null if nobody has labelled it.
- `rule`: a line of an instruction file that is a whole instruction.
- `same`: lines with one `group` are paraphrases. `opposite`: `text` and `other` contradict each other.
"""

import json
import os
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

from benchmarks import world
from stilltrue.language import likeness
from stilltrue.language.nearness import nearness
from stilltrue.lessons import capture

_TRANSCRIPT_BYTES = 10_000_000


def lessons(home: Path) -> Iterator[str]:
    """rules that are written or asked about, questions for each 100 prompts, and paraphrases that are joined"""
    if not (path := os.environ.get("STILLTRUE_LESSON_SET")):
        yield "skipped: it needs STILLTRUE_LESSON_SET"
        return
    every = [json.loads(line) for line in Path(path).read_text().splitlines()]
    for half in sorted({row["half"] for row in every}):
        rows = [row for row in every if row["half"] == half]
        yield from (f"{half}: {line}" for line in (*_caught(rows), *_related(rows)))


def ending(home: Path) -> Iterator[str]:
    """the plugin's hook at the end of a session with a transcript of 10 MB, and when the rule is in its log"""
    root = world.repository(home / "app", files=30, commits=10, memories=10)
    filler = json.dumps({"type": "user", "toolUseResult": "x", "message": {"content": "a line of output " * 100}})
    for turn in ("Always tag releases.", "Never push to main.", "Always squash commits."):
        typed = json.dumps({"type": "user", "message": {"role": "user", "content": turn}})
        world.write(path := home / "session.jsonl", f"{filler}\n" * (_TRANSCRIPT_BYTES // len(filler)) + typed)
        event = json.dumps({"hook_event_name": "SessionEnd", "cwd": str(root), "transcript_path": str(path)})
        started = time.monotonic()
        hook = world.timed(world.PROGRAM, "agent-hook", "--agent", "claude", "--packaged", stdin=event)
        world.wait(partial(_is_logged, home, turn))
        yield f"the hook: {hook:.2f} s; written after {time.monotonic() - started:.2f} s"


def _is_logged(home: Path, rule: str) -> bool:
    return any(rule in log.read_text() for log in home.rglob("LEARNINGS.md"))


def _caught(rows: list[dict[str, Any]]) -> Iterator[str]:
    found = {row["text"]: [is_sure for _, is_sure in capture.found_in(row["text"])] for row in rows}
    prompts = [row for row in rows if row["sort"] == "prompt"]
    typed = [row["text"] for row in prompts if row["is_rule"]]
    filed = [row["text"] for row in rows if row["sort"] == "rule"]
    for name, rules in (("rules of files", filed), ("typed rules", typed)):
        yield f"{name} written or waiting: {sum(bool(found[text]) for text in rules)} of {len(rules)}"
    written = Counter(row["is_rule"] for row in prompts if any(found[row["text"]]))
    yield f"written unasked, of files: {sum(any(found[text]) for text in filed)}; of prompts, by label: {dict(written)}"
    questions = sum(found[row["text"]].count(False) for row in prompts)
    yield f"questions: {questions} in {len(prompts)} prompts"


def _related(rows: list[dict[str, Any]]) -> Iterator[str]:
    same = combinations((row for row in rows if row["sort"] == "same"), 2)
    pairs = {
        "paraphrases": [(one["text"], other["text"]) for one, other in same if one["group"] == other["group"]],
        "opposites": [(row["text"], row["other"]) for row in rows if row["sort"] == "opposite"],
        "any two rules": list(combinations((row["text"] for row in rows if row["sort"] == "rule"), 2)),
    }
    yield from (f"{name}: {dict(Counter(_relation(*pair) for pair in own))}" for name, own in pairs.items())


def _relation(*texts: str) -> str:
    one, other = map(likeness.gist, texts)
    if likeness.same(one, other):
        return "joined"
    return "contradict" if likeness.contradicts(one, other) else "alike" if nearness(one, other) else "apart"
