"""The shell commands that failed in a session, and the later commands that fixed them."""

import json
import os
import re
from collections.abc import Callable, Sequence

from stilltrue.language import shell_shape
from stilltrue.ledger import Ledger

# These answer a question by their status, or only look around.
_PROBES = frozenset(
    (
        "grep rg egrep find ls cat head tail test [ [[ diff cmp which type command pgrep stat echo pwd wc "
        "false true cd sleep"
    ).split()
)
_LAUNCHERS = frozenset("uv uvx pipx poetry run tool exec env time python python3".split())
_MAX_OPEN = 10


def is_probe(command: str) -> bool:
    return all(
        part[0] in _PROBES
        or _is_ours(part)
        or part[:2] in (["git", "diff"], ["git", "status"], ["git", "log"], ["git", "grep"])
        for part in shell_shape.parts(command)
    )


def _is_ours(part: list[str]) -> bool:
    """Returns True for stilltrue itself, whose status 1 is a finding and no failure."""
    program = next((word for word in part if word not in _LAUNCHERS and not word.startswith("-")), "")
    return os.path.basename(program.strip("\"'")) == "stilltrue"


def failure_text(command: str, output: str, values: Sequence[str], mask: Callable[[str], str]) -> str:
    """Describes a failure. `values` are the command's arguments, which are masked if the message repeats them."""
    lines = [line.strip() for line in re.sub(r"\x1b\[[0-9;]*\w", "", output[-20_000:]).splitlines()]
    lines = list(filter(None, lines))
    telling = (
        line
        for line in lines
        if re.search(r"(?i)error|err!|fatal|failed|denied|not found|no such|cannot|错误|失败", line)
    )
    message = next(telling, lines[-1] if lines else "no message")[:2000]
    for value in sorted((part for one in values for part in (one, *re.split(r"[\s:=@]+", one))), key=len, reverse=True):
        message = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", "…", message) if len(value) > 5 else message
    message = mask(message)
    return f"`{' '.join(command.replace('`', ' ').split())[:200]}` failed: {message[:300]}"


def has_failures(ledger: Ledger, session: str) -> bool:
    return any(name.startswith("failed ") for name in ledger.usage.marks(session))


def note_failure(ledger: Ledger, session: str, command: str, content: str, now: float) -> None:
    open_ones = [name for name in ledger.usage.marks(session) if name.startswith("failed ")]
    for name in open_ones[:-_MAX_OPEN]:
        ledger.usage.unmark(session, name)
    ledger.usage.mark(session, f"failed {command[:500]}", now, json.dumps({"content": content, "since": []}))


def fixes(ledger: Ledger, session: str, command: str, now: float) -> list[tuple[str, str]]:
    """Returns each earlier failure that this successful command resolves, with the fix."""
    found = []
    for name, value in ledger.usage.marks(session).items():
        if not name.startswith("failed "):
            continue
        failed, story = name.removeprefix("failed "), json.loads(value)
        ledger.usage.unmark(session, name)
        if _is_retry(failed, command):
            steps = story["since"] if failed == command[:500] else [command]
            found += [(story["content"], "run " + ", then ".join(f"`{step[:200]}`" for step in steps))] if steps else []
        else:
            ledger.usage.mark(session, name, now, json.dumps({**story, "since": [*story["since"], command[:200]][-2:]}))
    return found


def _is_retry(failed: str, command: str) -> bool:
    before, after = (
        {word for part in shell_shape.parts(text) if part[0] != "cd" for word in part if word != "…"}
        for text in (failed, command)
    )
    return len(before & after) > len(before) / 2 or (
        len(before) == len(after) == 2 and shell_shape.parts(failed)[-1][-1] == shell_shape.parts(command)[-1][-1]
    )
