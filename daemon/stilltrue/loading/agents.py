"""How each agent loads. Claude Code's rules, being many, have a module of their own."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from stilltrue import homes
from stilltrue.loading import claude, imports
from stilltrue.loading.entry import Entry, Loss, headings_from, listed
from stilltrue.loading.setup import Setup
from stilltrue.loading.tree import Tree
from stilltrue.notes import front_matter


def _codex(tree: Tree, setup: Setup, folder: str) -> Iterator[Entry]:
    personal = (homes.codex(name) for name in ("AGENTS.override.md", "AGENTS.md"))
    yield from [Entry(path) for path in personal if tree.text(path).strip()][:1]
    room, before = setup.codex_budget, list[str]()
    chosen = {
        one: [
            path
            for name in ("AGENTS.override.md", "AGENTS.md", *setup.codex_fallbacks)
            if tree.has(path := f"{one}/{name}")
        ]
        for one in _down_to(tree, folder)
    }
    loaded = {os.path.realpath(paths[0]) for paths in chosen.values() if paths}
    for first, *others in filter(None, chosen.values()):
        if setup.codex_distrusts or not setup.codex_budget:
            yield Entry(first, "hidden", "your settings leave it out")
            continue
        data = tree.data(first) or b""
        yield _cut(tree, setup, first, room, before) if len(data.rstrip()) > room else Entry(first)
        if data.strip():
            room, before = max(0, room - len(data)), [*before, first]
        yield from imports.with_imports(tree, "codex", first, tree.root or "/", loaded)
        for path in others:
            message = f"{tree.name(first)} is empty, and hides {tree.name(path)} from Codex; delete it"
            loss = Loss(path, 1, "codex hidden", message, [first]) if not data.strip() and path == others[0] else None
            yield Entry(path, "hidden", f"{tree.name(first)} takes its place", loss=loss)


def _cut(tree: Tree, setup: Setup, path: str, room: int, before: list[str]) -> Entry:
    line = (tree.data(path) or b"")[:room].count(b"\n") + 1
    limit = f"Codex loads only {setup.codex_budget:,} bytes of instructions"
    limit += f", and {listed(list(map(tree.name, before)))} took {setup.codex_budget - room:,} of them" * bool(before)
    headings = headings_from(tree.text(path), line)
    lost = f"is lost from line {line} on{f', with {listed(headings)}' * bool(headings)}" if room else "is lost whole"
    message = f"{limit}, so {tree.name(path)} {lost}; shorten it, or raise project_doc_max_bytes"
    cause = "" if room else f"{limit}, so those in deeper folders are lost"
    loss = Loss(path, line, "codex cut", message, before, cause=cause)
    return Entry(path, "cut" if room else "hidden", limit, line if room else None, loss)


def _gemini(tree: Tree, setup: Setup, folder: str) -> Iterator[Entry]:
    loaded: set[str] = set()
    for one, within in ((homes.gemini(), homes.gemini()), *((one, tree.root) for one in _down_to(tree, folder))):
        for path in (f"{one}/{name}" for name in sorted(setup.gemini_names)):
            if tree.has(path) and (real := os.path.realpath(path)) not in loaded:
                loaded.add(real)
                yield Entry(path)
                yield from imports.with_imports(tree, "gemini", path, os.path.realpath(within), loaded)
        if within == tree.root and tree.has(path := f"{one}/AGENTS.md") and os.path.realpath(path) not in loaded:
            yield Entry(path, "hidden", "context.fileName does not name it")


def _cursor(tree: Tree, setup: Setup, folder: str) -> Iterator[Entry]:
    names = (
        f"{tree.root}/.cursorrules",
        f"{tree.root}/CLAUDE.md",
        *(f"{one}/AGENTS.md" for one in _down_to(tree, folder)),
    )
    yield from map(Entry, filter(tree.has, names))
    for path in (path for one in _down_to(tree, folder) for path in tree.below(f"{one}/.cursor/rules", ".mdc")):
        about = front_matter.of_yaml(tree.text(path))
        if str(about.values.get("alwaysapply")).lower() == "true":
            yield Entry(path)
        elif about.patterns or about.values.get("description"):
            yield Entry(path, "later", "when a file or the task matches it")
        else:
            yield Entry(path, "later", "only when you name it")


def _copilot(tree: Tree, setup: Setup, folder: str) -> Iterator[Entry]:
    names = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md")
    own = (f"{one}/{name}" for one in _down_to(tree, folder) for name in names)
    yield from map(Entry, filter(tree.has, (homes.copilot("copilot-instructions.md"), *own)))
    for one in (homes.copilot("instructions"), f"{tree.root}/.github/instructions"):
        for path in tree.below(one, ".instructions.md"):
            is_always = not {"**", "**/*"}.isdisjoint(front_matter.of_yaml(tree.text(path)).patterns)
            yield Entry(path) if is_always else Entry(path, "later", "when a file matches its applyTo")


def _down_to(tree: Tree, folder: str) -> list[str]:
    """Returns the folders from the workspace's root down to this one."""
    parts = folder[len(tree.root) :].split("/") if tree.root else []
    return [tree.root + "/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]


class Loader(NamedTuple):
    at_start: Callable[[Tree, Setup, str], Iterator[Entry]]
    nested: tuple[str, ...] = ()  # names that it also loads from a deeper folder, once it works there
    skills: tuple[str, ...] = ()  # the folders in which it finds them
    skill_needs: tuple[str, ...] = ()  # in front matter


LOADERS = {
    "claude": Loader(claude.entries, ("CLAUDE.md", "CLAUDE.local.md"), (".claude/skills",)),
    "codex": Loader(_codex, (), (".agents/skills", ".codex/skills"), ("description",)),
    "gemini": Loader(_gemini, ("GEMINI.md",), (".agents/skills", ".gemini/skills"), ("name", "description")),
    "cursor": Loader(_cursor, ("AGENTS.md",), (".cursor/skills",)),
    "copilot": Loader(_copilot, ("AGENTS.md",), (".github/skills",), ("description",)),
}
