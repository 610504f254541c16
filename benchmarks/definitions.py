"""Compares the patterns that tell a definition with tree-sitter's grammars, which the `grammars` extra installs."""

import importlib
import random
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.world import git
from stilltrue.index.readers.definitions import definition, is_declared
from stilltrue.index.words import occurrences

# By file ending: the grammar's package, and the function that returns the language.
GRAMMARS = {
    ".py": ("python", "language"),
    ".js": ("javascript", "language"),
    ".ts": ("typescript", "language_typescript"),
    ".go": ("go", "language"),
    ".rs": ("rust", "language"),
    ".java": ("java", "language"),
    ".kt": ("kotlin", "language"),
    ".rb": ("ruby", "language"),
    ".cs": ("c_sharp", "language"),
    ".swift": ("swift", "language"),
    ".php": ("php", "language_php"),
}
FILES = 200  # of each language
_DEFINING = re.compile(
    r"(?:function|method|class|interface|struct|enum|trait|protocol|record|object|type_alias)_"
    r"(?:definition|declaration|item)|type_spec|(?:singleton_)?method|class|module"
)


def definitions(_home: Path, roots: Sequence[Path]) -> Iterator[str]:
    """of the functions and types that tree-sitter sees, those that the patterns find; and calls taken for one"""
    try:
        tree_sitter = importlib.import_module("tree_sitter")
    except ImportError:
        yield "skipped: it needs pip install -e '.[grammars]'"
        return
    files = [root / name for root in roots for name in git(root, "ls-files", "-z").split("\0")]
    for ending, (package, function) in GRAMMARS.items():
        language = getattr(importlib.import_module(f"tree_sitter_{package}"), function)()
        parser = tree_sitter.Parser(tree_sitter.Language(language))
        own = [path for path in files if path.suffix == ending and _is_written_by_hand(path)]
        tally, seconds = Counter[str](), {"parsing": 0.0, "patterns": 0.0}
        for path in random.Random(0).sample(own, min(FILES, len(own))):
            data, started = path.read_bytes(), time.perf_counter()
            tree = parser.parse(data)
            seconds["parsing"] += time.perf_counter() - started
            defined = set(_defined(tree.root_node))
            for name in defined:
                started = time.perf_counter()
                tally.update(defined=1, found=any(map(definition, occurrences(path.name, data, name))))
                seconds["patterns"] += (time.perf_counter() - started) / len(defined)
            bound = set(re.findall(r"(\w+)\s*(?::[^=\n]*)?=", text := data.decode(errors="replace")))
            for name in set(re.findall(r"\b([A-Za-z]\w{5,})\(", text)) - defined - bound:
                tally.update(called=1, mistaken=any(map(is_declared, occurrences(path.name, data, name))))
        yield (
            f"{package}: found {tally['found']} of {tally['defined']}; took {tally['mistaken']} of {tally['called']} "
            f"calls; one name in each file takes {seconds['patterns']:.3f} s, parsing them {seconds['parsing']:.3f} s"
        )


def _is_written_by_hand(path: Path) -> bool:
    is_small = path.is_file() and path.stat().st_size < 100_000
    return is_small and all(len(line) < 1000 for line in path.read_bytes().splitlines())


def _defined(root: Any) -> Iterator[str]:
    nodes = [root]
    while nodes:
        node = nodes.pop()
        nodes += node.named_children
        name = node.child_by_field_name("name") if _DEFINING.fullmatch(node.type) else None
        if name and re.fullmatch(rb"\w+", name.text):
            yield name.text.decode()
