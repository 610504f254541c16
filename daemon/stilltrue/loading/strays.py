"""Finds files in an agent's folders that it skips because of their name or front matter."""

import os
import re
from collections.abc import Callable, Iterator

from stilltrue import front_matter
from stilltrue.loading.setup import Setup
from stilltrue.model import MemoryFile
from stilltrue.profiles.common import imports
from stilltrue.profiles.common.entry import Loss, is_pointer
from stilltrue.profiles.common.tree import Tree
from stilltrue.profiles.known import LOADING, TITLES
from stilltrue.text.patterns import lazy
from stilltrue.text.splice import Edit

_READERS = {
    "AGENTS.md": ("codex", "claude", "cursor", "opencode"),
    "CLAUDE.md": ("claude",),
    "GEMINI.md": ("gemini",),
}
_NO_RULE = lazy(r"(?i)(?:readme|index|license|changelog|_.*|.*template.*|AGENTS|CLAUDE)\.md")


def losses(
    tree: Tree, setup: Setup, file: MemoryFile, is_named: Callable[[MemoryFile], bool]
) -> Iterator[tuple[str, Loss]]:
    """Yields each skipped file with its agent. `is_named` tests whether another note points to a file."""
    if not tree.has(file.path):
        return
    inner = file.name.removeprefix(file.base).lstrip("/")
    found = [(agent, *why) for agent in setup.agents if (why := _passed_over(tree, agent, file.path, inner))]
    if found and not (found[0][2].startswith("name it") and is_named(file)):
        titles = " and ".join(TITLES[agent] for agent, *_ in found[:2])
        _, fault, remedy = found[0]
        loss = Loss(file.path, 1, "passed over", f"{titles} will not load {file.name}, because {fault}; {remedy}")
        yield from ((agent, loss._replace(cause=f"{titles} will not load a file if {fault}")) for agent, *_ in found)
    if file.role == "procedure" and file.agent == "claude" and "claude" in setup.agents:
        yield from (("", loss) for loss in _empty_embeds(tree, file))


def _passed_over(tree: Tree, agent: str, path: str, inner: str) -> tuple[str, str] | None:
    """Returns the fault and its remedy. `inner` is the path from the folder that has the agent's own."""
    folder, name = os.path.split(inner)
    stem, right = name.rpartition(".")[0], f"{name.rpartition('.')[0].upper()}.md"
    if not folder and name != right and agent in _READERS.get(right, ()):
        is_linked = os.path.realpath(f"{os.path.dirname(path)}/{right}") == path or _has_exactly(path, right)
        return None if is_linked else ("its name has the wrong case, which matters on Linux", f"rename it to {right}")
    if _NO_RULE.fullmatch(name):
        return None
    about = front_matter.of_yaml(tree.text(path))
    if agent == "cursor" and inner.startswith(".cursor/rules/"):
        if name.endswith(".md") and name != "RULE.md" and not tree.has(f"{path}c"):
            return "it does not end in .mdc", f"name it {stem}.mdc"
        if name.endswith(".mdc") and not tree.text(path).lstrip().startswith("---"):
            return "it has no front matter", "give it alwaysApply, globs or a description"
    if agent == "copilot" and inner.startswith(".github/instructions/") and not name.endswith(".instructions.md"):
        return "it does not end in .instructions.md", f"name it {stem}.instructions.md"
    if agent == "claude" and inner.startswith(".claude/agents/") and about.values.get("name"):
        return _lacks(tree.text(path), ("description",))
    if folder in LOADING[agent].skills and "description" in about.values and not os.path.isdir(path[:-3]):
        return "a skill needs a folder of its own", f"move it to {stem}/SKILL.md"
    if os.path.dirname(folder) in LOADING[agent].skills and name.lower() == "skill.md":
        if name != "SKILL.md" and not _has_exactly(path, "SKILL.md"):
            return "its name has the wrong case, which matters on Linux", "rename it to SKILL.md"
        return _lacks(tree.text(path), LOADING[agent].skill_needs)
    return None


def _lacks(text: str, keys: tuple[str, ...] | None) -> tuple[str, str] | None:
    head = "\n".join(text.split("\n")[: front_matter.of_yaml(text).end_line])
    if not keys:
        return None if head or keys is None else ("it has no front matter", "give it a name and a description")
    # A value may begin on the next line.
    missing = [
        key for key in keys if not re.search(rf"""(?m)^["']?{key}["']?:[ \t]*(?:["']?[^\s"']|\n+[ \t]+\S)""", head)
    ]
    return (f"its front matter has no {' or '.join(missing)}", "add that") if missing else None


def _has_exactly(path: str, name: str) -> bool:
    return os.path.isdir(folder := os.path.dirname(path)) and name in os.listdir(folder)


def _empty_embeds(tree: Tree, file: MemoryFile) -> Iterator[Loss]:
    """Finds embedded files that only import another file. Imports in an embedded file are not followed."""
    root = os.path.join(tree.root, file.base).rstrip("/")
    for embed in imports.embeds(tree.text(file.path), root):
        name = os.path.basename(embed.target)
        if os.path.dirname(embed.target) != root or name not in _READERS:
            continue
        for other in (other for other in _READERS if other != name and tree.has(f"{root}/{other}")):
            if is_pointer(tree.text(embed.target), other) and other not in tree.text(file.path):
                cause = f"{name} only points to {other}, so embedding it gives Claude Code none of the rules"
                column = tree.text(file.path).split("\n")[embed.line - 1].index(embed.text) + 1
                offer = (Edit(embed.line, column, embed.text, embed.text.replace(name, other)),)
                message = f"{cause}; embed {other}"
                yield Loss(file.path, embed.line, f"embed {name}", message, [embed.target], embed.text, offer=offer)
