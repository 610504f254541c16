"""The one file of dated bullets that follows a user across projects."""

import os
import time
from typing import NamedTuple

from stilltrue import config, homes
from stilltrue.system import pathnames

MAX_BLOCK_BYTES = 100 * 1024
EMPTY_MARKER = "<!-- memory cleared -->\n"
_ON = ("1", "on", "true", "yes", "y", "enabled")


class UserMemory(NamedTuple):
    path: str
    enabled: bool  # whether `#` prompts are taken and the block is handed to agents


def codewhale() -> UserMemory:
    document, _ = config.read_toml(pathnames.home(".codewhale", "config.toml"))
    table = document.get("memory")
    enabled = isinstance(table, dict) and table.get("enabled") is True
    named = os.environ.get("DEEPSEEK_MEMORY_PATH") or document.get("memory_path")
    path = pathnames.expand(named) if named and isinstance(named, str) else pathnames.home(".codewhale", "memory.md")
    newer = os.path.join(os.path.dirname(path), "memory", "global", "MEMORY.md")
    switch = os.environ.get("DEEPSEEK_MEMORY", "").strip().lower()
    return UserMemory(newer if os.path.isfile(newer) else path, enabled or switch in _ON)


def locate(settings: config.Settings) -> UserMemory:
    """Returns CodeWhale's file while its switch is on, and otherwise ours."""
    theirs = codewhale()
    if settings.memory_path:
        return UserMemory(pathnames.expand(settings.memory_path), settings.memory_enabled or theirs.enabled)
    return theirs if theirs.enabled else UserMemory(homes.data("memory.md"), settings.memory_enabled)


def bullet(note: str, now: float) -> str:
    return f"- ({time.strftime('%Y-%m-%d %H:%M', time.gmtime(now))} UTC) {' '.join(note.split())}\n"


def note_in_prompt(prompt: str) -> str | None:
    """Returns the note of a prompt such as `# prefer pytest`."""
    line = prompt.strip()
    if not line.startswith("#") or line.startswith(("##", "#!")) or "\n" in line or "\r" in line:
        return None
    return None if line[1:2].isdigit() else line[1:].strip() or None  # "#123 is failing" is about an issue
