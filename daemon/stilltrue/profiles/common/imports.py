"""`@path` imports, as each agent finds them and as a person means them."""

import os
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from stilltrue.profiles.common.entry import Entry, Loss, blanked
from stilltrue.profiles.common.tree import Tree
from stilltrue.system import pathnames
from stilltrue.text.patterns import lazy
from stilltrue.text.splice import Edit

_SPAN = lazy(r"(?<!`)(`++)[^`\n].*?\1")
_MEANT = lazy(r"(?<![\w@/.-])@((?:[\w~./-]|\\ )+\.(?:md|mdc|txt))(?![\w/-]|\.\w)")
_GENERAL = lazy(r"(?i)readme|contributing|changelog|license|security")  # named for the reader to open


class Rules(NamedTuple):
    agent: str
    title: str
    pattern: re.Pattern[str] | None  # None if it follows no imports
    hops: int = 0
    has_home: bool = False  # `~/` means the home folder
    outside: Literal["asked", "refused", "ignored"] = "ignored"  # what becomes of a file outside the project


class Import(NamedTuple):
    target: str
    line: int
    text: str


def with_imports(tree: Tree, rules: Rules, path: str, within: str, loaded: set[str], hop: int = 0) -> Iterator[Entry]:
    """Yields what a file imports, and what it only means to. Nothing outside `within` is loaded.

    `loaded` holds the real paths of the files that the agent has, and grows.
    """
    text, title = tree.text(path), rules.title
    followed = list(_found(rules.pattern, text, path, rules.has_home)) if rules.pattern else []
    for one in dict.fromkeys((*followed, *_found(_MEANT, text, path, has_home=True))):
        if (real := os.path.realpath(one.target)) in loaded:
            continue
        if not pathnames.inside(real, within):
            if rules.outside == "asked" and one in followed:  # a repository may have named it, so it is not read
                yield Entry(one.target, "later", f"it is outside the project, so {title} asks you before it imports it")
            elif rules.outside == "refused" and one.text.endswith(".md"):
                yield _lost(tree, rules, path, one, f"{title} imports nothing from outside the project", "move it in")
        elif not tree.has(one.target):
            continue
        elif rules.pattern is None:
            yield _lost(tree, rules, path, one, f"{title} follows no imports", "put its text here, or say to read it")
        elif one not in followed:
            yield _lost(
                tree,
                rules,
                path,
                one,
                f"{title} reads the adjacent punctuation as part of the path",
                "put spaces around it",
            )
        elif hop >= rules.hops:
            yield _lost(
                tree, rules, path, one, f"{title} follows only {rules.hops} imports in a row", "import it higher up"
            )
        else:
            loaded.add(real)
            yield Entry(one.target, "loaded", f"{tree.name(path)} imports it")
            yield from with_imports(tree, rules, one.target, within, loaded, hop + 1)


def embeds(text: str, root: str) -> Iterator[Import]:
    """Yields the files whose text a command or a skill takes in, with `@file` or with "!`cat file`"."""
    yield from _found(_MEANT, text, f"{root}/.", has_home=False)
    for number, line in enumerate(text.split("\n") if "!`cat" in text else (), 1):
        for name in re.findall(r"!`cat +([\w./-]+\.md)\b[^`\n]*`", line):
            yield Import(os.path.normpath(f"{root}/{name}"), number, name)


def addition(importer: str, target: str) -> tuple[Edit, ...]:
    """Returns the edit that has one file import another."""
    return (Edit(0, 0, "", f"@{os.path.relpath(target, os.path.dirname(importer))}", importer),)


def _found(pattern: re.Pattern[str], text: str, path: str, has_home: bool) -> Iterator[Import]:
    for number, line in enumerate(blanked(text, _SPAN).split("\n") if "@" in text else (), 1):
        for found in pattern.finditer(line) if "@" in line else ():
            name = found[1].replace("\\ ", " ")
            name = os.path.expanduser(name) if has_home and name.startswith("~/") else name
            if len(name) < 400 and "\0" not in name:
                yield Import(os.path.normpath(os.path.join(os.path.dirname(path), name)), number, f"@{found[1]}")


def _lost(tree: Tree, rules: Rules, path: str, one: Import, why: str, remedy: str) -> Entry:
    if rules.pattern is None and _GENERAL.match(os.path.basename(one.target)):
        return Entry(one.target, "hidden", why)
    message = f"{why}, so it never gets {tree.name(one.target)}; {remedy}"
    loss = Loss(path, one.line, f"{rules.agent} import {one.text}", message, [one.target], one.text, cause=why)
    return Entry(one.target, "hidden", why, loss=loss)
