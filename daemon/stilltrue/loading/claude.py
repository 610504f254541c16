"""What Claude Code loads when it starts in a folder."""

import os
import re
from collections.abc import Iterator, Sequence

from stilltrue import homes
from stilltrue.loading import imports, index
from stilltrue.loading.entry import Entry, Loss, blanked, is_pointer
from stilltrue.loading.setup import Setup
from stilltrue.loading.tree import Tree
from stilltrue.notes import front_matter
from stilltrue.system import pathnames
from stilltrue.text import globs

_SHARED, _LOCAL = ("CLAUDE.md", ".claude/CLAUDE.md"), "CLAUDE.local.md"
_LINKING = ("AGENTS.md", "CLAUDE.md")  # a file above that links to a deeper one lets the agent find it
_EITHER, _BOTH, _NONE = "claude-md-or-agents-md", "claude-md-and-agents-md", "managed-only"


def entries(tree: Tree, setup: Setup, folder: str) -> Iterator[Entry]:
    loaded: set[str] = set()

    def load(path: str, within: str) -> Iterator[Entry]:
        if not tree.has(path) or (real := os.path.realpath(path)) in loaded:
            return
        if _is_excluded(setup, path) or setup.claude_mode == _NONE:
            yield Entry(path, "hidden", "your settings leave it out")
        elif "/rules/" in path and (patterns := _scope(tree.text(path))):
            yield Entry(path, "later", f"when it reads {', '.join(patterns)}")
        else:
            loaded.add(real)
            yield Entry(path)
            yield from imports.with_imports(tree, "claude", path, within, loaded)

    for path in (homes.claude("CLAUDE.md"), *tree.below(homes.claude("rules"), ".md")):
        yield from load(path, "/")
    # A worktree within the main checkout has its own copy of that checkout's files.
    folders = [one for one in _down_to(folder) if one == tree.root or one != setup.main]
    for one in folders:
        rules = tree.below(f"{one}/.claude/rules", ".md")
        for path in (*(f"{one}/{name}" for name in _SHARED), *rules, f"{one}/{_LOCAL}"):
            yield from load(path, folder)
    named = (f"{one}/{name}" for one in folders for name in (*_SHARED, _LOCAL))
    filled = (path for path in named if path != homes.claude("CLAUDE.md") and tree.text(path).strip())
    hiding = [path for path in filled if not _is_excluded(setup, path)]
    for path in (f"{one}/{name}" for one in folders for name in ("AGENTS.md", ".claude/AGENTS.md")):
        if setup.claude_mode == _BOTH or (setup.claude_mode == _EITHER and not hiding):
            yield from load(path, folder)
        elif tree.has(path) and os.path.realpath(path) not in loaded:
            is_open = setup.claude_mode == _EITHER and path == f"{folder}/AGENTS.md" and not _is_excluded(setup, path)
            reason = (
                f"{tree.name(hiding[-1])} hides it" if setup.claude_mode == _EITHER else "your settings leave it out"
            )
            yield Entry(path, "hidden", reason, loss=_hidden(tree, path, hiding) if is_open else None)
    if setup.claude_memory:
        yield from index.entries(tree, setup.claude_memory)


def _hidden(tree: Tree, path: str, hiding: Sequence[str]) -> Loss | None:
    """Returns None where AGENTS.md and CLAUDE.md are two files for two agents."""
    folder = os.path.dirname(path)
    shared = [one for one in hiding if pathnames.inside(one, tree.root) and not one.endswith(_LOCAL)]
    beside = [one for one in hiding if one in (f"{folder}/{name}" for name in (*_SHARED, _LOCAL))]
    if own := [one for one in shared if one in beside]:
        texts = list(map(tree.text, own))
        is_meant = all(is_pointer(text, "AGENTS.md") or not blanked(text).strip() for text in texts)
        if not is_meant or any(re.search(r"(?<![`\w])@(?:\.+/)?AGENTS\.md", text) for text in texts):
            return None  # an import that fails is a loss of its own
    elif shared:  # in a folder above, which says whether AGENTS.md files are meant for Claude Code too
        top = f"{tree.root}/AGENTS.md"
        is_shared = any(
            "@AGENTS.md" in tree.text(one) or os.path.realpath(one) == os.path.realpath(top) for one in shared
        )
        above = (one for one in _down_to(os.path.dirname(folder)) if pathnames.inside(one, tree.root))
        is_linked = any(path[len(one) + 1 :] in tree.text(f"{one}/{name}") for one in above for name in _LINKING)
        if not is_shared or is_linked:
            return None
    importer = beside[0] if beside else f"{folder}/CLAUDE.md"
    hider = tree.name((beside or hiding)[0])
    cause = f"{hider} hides them from Claude Code"
    message = f"{hider} hides {tree.name(path)} from Claude Code; import it in {tree.name(importer)}"
    return Loss(
        path, 1, "claude hidden", message, [*hiding, importer], offer=imports.addition(importer, path), cause=cause
    )


def _down_to(folder: str) -> list[str]:
    parts = folder.rstrip("/").split("/")
    return ["/".join(parts[:depth]) for depth in range(2, len(parts) + 1)]


def _is_excluded(setup: Setup, path: str) -> bool:
    spellings = (path, os.path.realpath(path)) if setup.claude_excludes else ()
    return any(globs.matcher(pattern)(one[1:]) for pattern in setup.claude_excludes for one in spellings)


def _scope(text: str) -> list[str]:
    """Returns the patterns that a rule is limited to. Only `paths` counts."""
    about = front_matter.of_yaml(text)
    return [pattern for pattern in about.patterns if pattern != "**"] if "paths" in about.values else []
