"""Recalls past errors before an agent runs a risky shell command."""

import os
import re
from collections.abc import Sequence

from stilltrue import config
from stilltrue.language import shell_shape, words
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


def is_risky(command: str) -> bool:
    return _RISKY.search(command[:2000]) is not None


def past_errors(ledger: Ledger, root: str | None, command: str, settings: config.Settings) -> lookup.Recall:
    """Recalls what is known about a command: user-level errors, project errors, then user-level learnings."""
    order = [(True, "ERRORS.md"), (False, "ERRORS.md"), (True, "LEARNINGS.md")]
    asked = list(dict.fromkeys(words.terms(command[:500])))[:20]
    # The program and its first word must be shared; the arguments differ every time.
    leads = [
        set(words.terms(" ".join(part[:2])))
        for part in shell_shape.parts(command)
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
