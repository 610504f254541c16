"""Shell commands that an agent runs: past errors before a risky one, and failures with their fixes after."""

import json
import os
import re
from collections.abc import Callable, Sequence

from stilltrue import config
from stilltrue.language import words
from stilltrue.ledger import Ledger
from stilltrue.model import USER_LEVEL, Workspace
from stilltrue.recall import lookup
from stilltrue.recall.ranking import Pick

_RISKY = re.compile(
    r"(?:^|[;&|(]\s*|\bxargs\s+)(?:sudo|rm|rmdir|shred|dd|mkfs\S*|truncate|chmod|chown|systemctl|launchctl|"
    r"sysctl|defaults write|crontab|dropdb|rsync)\b"
    r"|\b(?:npm|pnpm|yarn|bun|pip3?|pipx|uv|poetry|apt|apt-get|dnf|yum|brew|cargo|gem|go|conda|helm)\b[^;&|"
    r"]{0,40}\b(?:install|uninstall|add|remove|upgrade|update|purge|ci|i|sync)\b"
    r"|\bgit (?:reset --hard|clean|push\b.*(?:--force|-f\b)|branch -D|filter-\w+|rebase|rm|config --global)|"
    r"\bfind\b.*-delete|\b(?:sed|perl) -\w*i"
    r"|migrat|\balembic (?:up|down)grade|\bdb:(?:drop|reset|push)|(?i:\b(?:drop|truncate|alter) (?:table|"
    r"database)|\bdelete from)"
    r"|\b(?:terraform (?:apply|destroy)|kubectl (?:delete|apply)|docker\b.*\b(?:prune|rm|rmi|down))\b"
)
# These answer a question by their status, or only look around.
_PROBES = frozenset(
    (
        "grep rg egrep find ls cat head tail test [ [[ diff cmp which type command pgrep stat echo pwd wc "
        "false true cd sleep"
    ).split()
)
_LAUNCHERS = frozenset("uv uvx pipx poetry run tool exec env time python python3".split())
_MAX_OPEN = 10


def is_risky(command: str) -> bool:
    return _RISKY.search(command[:2000]) is not None


def past_errors(ledger: Ledger, root: str | None, command: str, settings: config.Settings) -> lookup.Recall:
    """Recalls what is known about a command: user-level errors, project errors, then user-level learnings."""
    order = [(True, "ERRORS.md"), (False, "ERRORS.md"), (True, "LEARNINGS.md")]
    asked = list(dict.fromkeys(words.terms(command[:500])))[:20]
    # The program and its first word must be shared; the arguments differ every time.
    leads = [
        set(words.terms(" ".join(part[:2])))
        for part in _parts(command)
        if is_risky(" ".join(part)) or "sudo" in command
    ]

    def pick(scopes: Sequence[Workspace]) -> list[Pick]:
        found = []
        for memory, terms, _ in ledger.memories.search(scopes, asked, 200) if asked and scopes else ():
            place = (memory.workspace == USER_LEVEL, os.path.basename(memory.file))
            shared = len(set(asked).intersection(terms))
            if (
                memory.role == "log"
                and place in order
                and (any(lead and lead <= set(terms) for lead in leads) or shared >= max(2, 0.6 * len(asked)))
            ):
                found.append((order.index(place), Pick(memory, memory.text, "it is about this command", True)))
        return [hit for _, hit in sorted(found, key=lambda row: row[0])[:3]]

    return lookup.gather(ledger, root, settings, pick)


def is_probe(command: str) -> bool:
    return all(
        part[0] in _PROBES
        or _is_ours(part)
        or part[:2] in (["git", "diff"], ["git", "status"], ["git", "log"], ["git", "grep"])
        for part in _parts(command)
    )


def _is_ours(part: list[str]) -> bool:
    """Returns True for stilltrue itself, whose status 1 is a finding and no failure."""
    program = next((word for word in part if word not in _LAUNCHERS and not word.startswith("-")), "")
    return os.path.basename(program.strip("\"'")) == "stilltrue"


def failure_text(command: str, output: str, values: Sequence[str], mask: Callable[[str], str]) -> str:
    """`values` are those that the command was given. A message often repeats them."""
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
    """Returns each earlier failure that this successful command mends, with the fix."""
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


def _parts(command: str) -> list[list[str]]:
    parts = (
        [word for word in part.split() if word != "sudo" and not re.match(r"\w+=", word)]
        for part in re.split(r"&&|\|\||[;|\n]", command[:2000])
    )
    return [part for part in parts if part]


def _is_retry(failed: str, command: str) -> bool:
    before, after = (
        {word for part in _parts(text) if part[0] != "cd" for word in part if word != "…"} for text in (failed, command)
    )
    return len(before & after) > len(before) / 2 or (
        len(before) == len(after) == 2 and _parts(failed)[-1][-1] == _parts(command)[-1][-1]
    )
