"""Finds the commits in which maintainers corrected, completed or audited their own notes.

The corrections and audits that it lists are candidates: many are rewordings, and someone must read them.
"""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher, get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus.repositories import git
from benchmarks.corpus.runs import Row

COMMITS = 200  # the newest that changed a note
_NOTES = (
    *(f":(glob)**/{name}" for name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md", "copilot-instructions.md")),
    *(f":(glob){folder}/**/*.md*" for folder in (".claude/rules", ".cursor/rules", ".kiro/steering", "memory-bank")),
    ":(glob,exclude)**/templates/**",
    ":(glob,exclude)**/fixtures/**",
)
_TOKEN = re.compile(r"-{0,2}[\w@](?:[\w@./:*+-]*[\w/*+])?")
_IS_FACT = re.compile(r"\d|[a-z][A-Z]|[_/]|\w[.:]\w|^--")
_AUDIT = re.compile(r"(?i)stale|drift|outdated|out of date|audit|accura|\bsync|refresh|reflect|\balign|up.to.date")
_TASK = {"Makefile": r"(?m)^([a-z][\w-]*) *:(?!=)", "justfile": r"(?m)^([a-z][\w-]*)[^:=\n]*:(?!=)"}
_FIRST_NAME = re.compile(r"(\W*)(?:(?:npm run|pnpm run|bun run|pnpm|yarn|make|just) )?([\w@][\w@./:-]*)")
_SCAFFOLD = re.compile(r"(?i)^(\.|_|index\.|mod\.|main\.|readme|agents\.|claude\.)|test|spec\.")


class Edit(NamedTuple):
    """What one commit did to one note."""

    clone: Path
    commit: str
    subject: str
    file: str
    before: list[str]
    after: list[str]

    def hunks(self) -> Iterator[tuple[range, range]]:
        """Yields the indexes of the lines that went, and of those that came in their place."""
        for tag, start, end, new_start, new_end in SequenceMatcher(None, self.before, self.after, False).get_opcodes():
            if tag != "equal":
                yield range(start, end), range(new_start, new_end)


def edits(clone: Path, head: str) -> Iterator[Edit]:
    options = ("--no-merges", "--no-renames", "--diff-filter=M", "--name-only", "--format=%x00%H %s", f"-{COMMITS}")
    for entry in git(clone, "log", *options, head, "--", *_NOTES).split("\0")[1:]:
        title, *files = filter(None, entry.split("\n"))
        commit, _, subject = title.partition(" ")
        for file in files:
            before, after = (git(clone, "show", f"{one}:{file}", check=False) for one in (f"{commit}^", commit))
            yield Edit(clone, commit, subject, file, before.split("\n"), after.split("\n"))


def corrections(edit: Edit) -> Iterator[Row]:
    """Finds lines in which one run of at most four words, a name or a number among them, was replaced by another."""
    for gone, come in edit.hunks():
        for index in gone[:30]:
            old = edit.before[index]
            for new in get_close_matches(old, [edit.after[one] for one in come[:30]], n=1, cutoff=0.7):
                had, has = _TOKEN.findall(old), _TOKEN.findall(new)
                runs = [
                    (had[a:b], has[c:d])
                    for tag, a, b, c, d in SequenceMatcher(None, had, has, False).get_opcodes()
                    if tag == "replace"
                ]
                if len(runs) == 1 and len(runs[0][0]) < len(had) and max(map(len, runs[0])) <= 4:
                    was, now = map(" ".join, runs[0])
                    if _IS_FACT.search(was) or f"`{was}`" in old:
                        yield {"line": index + 1, "kind": None, "was": was, "now": now, "old": old, "new": new}


def additions(edit: Edit) -> Iterator[Row]:
    """Finds an item that was added to a list which already named three or more of one folder or task file."""
    for gone, come in edit.hunks():
        for index in come[:10] if not gone else ():
            indent, name = _item(edit.after[index])
            if not name or _SCAFFOLD.search(name) or posixpath.splitext(name)[0] in "\n".join(edit.before):
                continue
            known = set(edit.before)
            others = {_item(line)[1] for line in _list_around(edit.after, index, indent) if line in known}
            sources = {
                source: {one for one in members if _are_alike(one, name, source)}
                for source, members in _collections(edit.clone, edit.commit).items()
                if name in members
            }
            named, source = max(((len(others & alike), source) for source, alike in sources.items()), default=(0, ""))
            if named >= 3 and named > len(others) / 2:
                yield {"missing": name, "source": source, "named": named, "members": len(sources[source])}
                return


def audits(edit: Edit) -> Iterator[Row]:
    """Finds a commit that changes only Markdown, says that it mends drift, and rewrites a small part of the note."""
    if _AUDIT.search(edit.subject):
        changed = git(edit.clone, "diff-tree", "-r", "--name-only", f"{edit.commit}^", edit.commit).splitlines()
        kept = {"".join(line.split()) for line in edit.after} | {""}
        lines = [one + 1 for gone, _ in edit.hunks() for one in gone if "".join(edit.before[one].split()) not in kept]
        if all(path.endswith((".md", ".mdc")) for path in changed) and 3 <= len(lines) <= min(60, len(edit.before) / 3):
            yield {"lines": lines, "subject": edit.subject}


MINERS: dict[str, Callable[[Edit], Iterator[Row]]] = {one.__name__: one for one in (corrections, additions, audits)}


def _item(line: str) -> tuple[int, str]:
    """Returns where a line's first name starts, and that name without its folders."""
    found = _FIRST_NAME.match(line)
    return (len(found[1]), posixpath.basename(found[2].rstrip("./:"))) if found else (0, "")


def _list_around(lines: list[str], index: int, indent: int) -> Iterator[str]:
    for side in (reversed(lines[:index]), lines[index + 1 :]):
        for line in side:
            own, name = _item(line)
            if not line.strip() or line.startswith(("#", "```")) or (name and own < indent):
                break
            if name and own == indent:
                yield line


def _are_alike(member: str, name: str, source: str) -> bool:
    has_same_ending = posixpath.splitext(member)[1] == posixpath.splitext(name)[1]
    return not source.endswith("/") or (has_same_ending and not _SCAFFOLD.search(member))


@lru_cache(maxsize=1)
def _collections(clone: Path, commit: str) -> dict[str, set[str]]:
    """Returns what each folder holds, by its path and a slash, and the tasks of each task file near the top."""
    found = defaultdict(set)
    for path in git(clone, "ls-tree", "-rt", "--name-only", commit).splitlines():
        folder, name = posixpath.split(path)
        found[f"{folder}/"].add(name)
        if "/" not in folder and name in (*_TASK, "package.json"):
            found[path] = _tasks(name, git(clone, "show", f"{commit}:{path}", check=False))
    return found


def _tasks(name: str, text: str) -> set[str]:
    if name in _TASK:
        return set(re.findall(_TASK[name], text))
    try:
        return set(json.loads(text).get("scripts", ()))
    except ValueError:
        return set()  # a broken manifest has no tasks that a note could list
