"""The agents of which only the memory files are known."""

import os
import sys
from collections.abc import Iterator

from stilltrue import homes
from stilltrue.git.layout import Layout
from stilltrue.profiles import claude
from stilltrue.profiles.common.profile import LOGS, Location, Place, Profile, file_at
from stilltrue.system import pathnames

_QWEN_NOTES = Location("**/*.md", "qwen", "notes")


def _codewhale_outside(_: str, layout: Layout | None) -> Iterator[Place]:
    if layout and os.path.isdir(pathnames.home(".codewhale")) and (origin := layout.origin()):
        import hashlib

        folder = pathnames.home(".codewhale", "memory", "workspace", hashlib.sha256(os.fsencode(origin)).hexdigest())
        yield folder, Location("MEMORY.md", "codewhale", "notes")


def _qwen_outside(root: str, _: Layout | None) -> Iterator[Place]:
    """Returns Qwen Code's auto-memory folder. Each worktree has its own, named as Claude Code names it."""
    if os.path.isdir(homes.qwen()):
        yield homes.qwen("projects", claude.key_of(root), "memory"), _QWEN_NOTES


def _cline_user_level() -> Iterator[Place]:
    """Returns Cline's user-level rules. Documents is skipped on macOS, where reading it would prompt the user."""
    folders = (".cline/rules", "Cline/Rules", *["Documents/Cline/Rules"] * (sys.platform != "darwin"))
    return ((pathnames.home(folder), Location("**/*.{md,txt}", "cline")) for folder in folders)


PROFILES = (
    Profile(
        "codewhale", in_workspace=(Location(".codewhale/instructions.md", "codewhale"),), outside=_codewhale_outside
    ),
    Profile(
        "qwen",
        in_workspace=(
            Location("QWEN.md", "qwen", imports=True),
            Location(".qwen/QWEN.local.md", "qwen", imports=True),
            Location(".qwen/team-memory/**/*.md", "qwen", "notes"),
        ),
        outside=_qwen_outside,
        user_level=lambda: (
            file_at(homes.qwen("QWEN.md"), "qwen", imports=True),
            (homes.qwen("memories"), _QWEN_NOTES),
        ),
    ),
    Profile(
        "cline",
        in_workspace=(
            Location(".clinerules", "cline"),
            Location(".clinerules/{workflows,hooks}/**/*.md", "cline", "procedure"),
            Location(".clinerules/**/*.{md,txt}", "cline"),
            Location(".cline/rules/**/*.{md,txt}", "cline"),
            Location(".cline/workflows/**/*.md", "cline", "procedure"),
            Location("memory-bank/*.md", "cline", "notes"),
        ),
        user_level=_cline_user_level,
    ),
    *(
        Profile(rows[0].agent, in_workspace=rows)
        for rows in (
            (
                Location(".agents/rules/**/*.md", "antigravity"),
                Location(".agent/rules/**/*.md", "antigravity"),
                Location(".agents/workflows/*.md", "antigravity", "procedure"),
                Location(".agent/workflows/*.md", "antigravity", "procedure"),
            ),
            (
                Location(".windsurfrules", "windsurf"),
                Location(".windsurf/rules/**/*.md", "windsurf"),
                Location(".windsurf/workflows/**/*.md", "windsurf", "procedure"),
            ),
            (Location(".roo/rules/**/*.{md,txt}", "roo"), Location(".roo/rules-*/**/*.{md,txt}", "roo")),
            (Location(f".learnings/{LOGS}", "self-improving-agent", "log"),),
            (Location(".serena/memories/**/*.md", "serena", "notes"),),
            (Location(".kiro/steering/**/*.md", "kiro"),),
            (Location(".junie/guidelines.md", "junie"),),
            (Location(".continue/rules/**/*.md", "continue"),),
            (Location(".amazonq/rules/**/*.md", "amazonq"),),
            (Location(".goosehints", "goose"),),
            (Location("CODEBUDDY.md", "codebuddy"),),
        )
    ),
)
