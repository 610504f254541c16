"""Which agents a user has, and those of their settings that decide what they load."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from stilltrue import homes
from stilltrue.git.layout import Layout
from stilltrue.model import Problem
from stilltrue.notes import agent_settings, locations
from stilltrue.system import pathnames

TITLES = {"claude": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI", "cursor": "Cursor", "copilot": "Copilot"}
CODEX_BUDGET = 32 * 1024
_CLAUDE_PLUGINS = ("cc-plugin-agents-md@builtin", "agents-md@builtin")


class Setup(NamedTuple):
    agents: tuple[str, ...]
    claude_mode: str = "claude-md-or-agents-md"
    claude_excludes: tuple[str, ...] = ()
    claude_memory: str = ""  # the folder of auto-memory, unless that is switched off
    codex_budget: int = CODEX_BUDGET
    codex_fallbacks: tuple[str, ...] = ()
    codex_distrusts: bool = False
    gemini_names: tuple[str, ...] = ("GEMINI.md",)
    main: str = ""  # the main checkout


def installed() -> list[str]:
    folders = (homes.claude(), homes.codex(), homes.gemini(), pathnames.home(".cursor"), homes.copilot())
    return [name for name, folder in zip(TITLES, folders, strict=True) if os.path.isdir(folder)]


def complaints(named: Iterable[str]) -> list[Problem]:
    unknown = (name for name in named if name.lower() not in TITLES)
    return [
        Problem("", f"`agents` names {name}, whose rules are not known", f"name {', '.join(TITLES)}")
        for name in unknown
    ]


def of(root: str, repository: Layout | None, named: Iterable[str] = ()) -> Setup:
    """`named` are agents to take besides those that are installed."""
    wanted = {*installed(), *map(str.lower, named)}
    main = repository.main_root if repository else root
    setup = Setup(tuple(name for name in TITLES if name in wanted), main=main)
    if "claude" in wanted:
        setup = _with_claude(setup, root)
    if "codex" in wanted:
        budget = agent_settings.latest(agent_settings.codex_files(root), "project_doc_max_bytes")
        trust = agent_settings.value(homes.codex("config.toml"), "projects", main, "trust_level")
        setup = setup._replace(
            codex_budget=budget if type(budget) is int and budget >= 0 else CODEX_BUDGET,
            codex_fallbacks=tuple(agent_settings.codex_fallbacks(root)),
            codex_distrusts=trust == "untrusted",
        )
    if "gemini" in wanted:
        setup = setup._replace(gemini_names=tuple(dict.fromkeys((*agent_settings.gemini_names(root), "GEMINI.md"))))
    return setup


def _with_claude(setup: Setup, root: str) -> Setup:
    files = agent_settings.claude_files(root)
    modes = (
        agent_settings.value(files[0], "pluginConfigs", id, "options", "instructionFiles") for id in _CLAUDE_PLUGINS
    )
    lists = (agent_settings.value(path, "claudeMdExcludes") for path in files)
    own = [agent_settings.own_auto_memory(setup.main), *locations.claude_folders(setup.main)] if root else [None]
    folder = next(filter(None, (own[0], agent_settings.shared_auto_memory(), *own[1:])), "")
    return setup._replace(
        claude_mode=next((mode for mode in modes if isinstance(mode, str)), setup.claude_mode),
        claude_excludes=tuple(str(pattern) for found in lists if isinstance(found, list) for pattern in found),
        claude_memory="" if agent_settings.latest(files, "autoMemoryEnabled") is False else folder,
    )
