"""The verdict on an identifier: the code defined it when the memory was written, and has it nowhere now."""

import re
from collections.abc import Collection, Sequence
from concurrent.futures import Executor
from fnmatch import fnmatchcase

from stilltrue.errors import GitFailure, GitUnavailable
from stilltrue.git import content, log
from stilltrue.model import Commit
from stilltrue.references.snapshot import is_foreign
from stilltrue.references.verdict import SILENT, Case, Verdict

NOT_CODE = (
    *("*.md", "*.mdc", "*.mdx", "*.markdown", "*.txt", "*.rst", "*.adoc", "*.lock", "*-lock.json", "*-lock.yaml"),
    *("*.sum", "*.svg", "*.map", "*.min.js", "*.snap", "*.golden", "*.csv", "*.jsonl", "*.log", "*.patch", "*.diff"),
    *(
        "*.cursorrules",
        "*.windsurfrules",
        "*.clinerules",
        "*.goosehints",
        "*cassettes/*",
        "*testdata/*",
        "*.stilltrue.toml",
    ),
)
Removals = dict[str, tuple[Commit, str] | None]  # by source commit and word: the commit, and the file it was in
_DEFINES = (
    r"\b(?:def|class|func|function|fn|fun|type|interface|struct|enum|trait|module|const|let|var|val|protocol|record|"
    r"object|define|defp?|defmodule|macro_rules!|scope|attr_\w+)\*?\s+(?:\([^()]*\)\s*|self\.|\w+::|:)?{0}\b"
    r"|^\s*(?:(?:export|pub|public|private|protected|static|readonly|final|async)\s+)*(?:self\.|this\.)?{0}\??\s*(?::(?!:)|:?=(?!=))"
    r"|^\s*(?!return|await|new|throw|else)(?:[\w<>\[\]*&:,?]+\s+)*\*?{0}\s*\([^;]*\)[^;()=]*\{{\s*$"
)


def find(root: str, head: str, words: Collection[str]) -> dict[str, str]:
    """For each word that the code has, one file that has it."""
    return {word: min(path for path, _ in hits) for word, hits in content.grep(root, head, words, NOT_CODE).items()}


class SymbolJudge:
    def __init__(self, root: str, head: str, pool: Executor) -> None:
        self._root, self._head, self._pool = root, head, pool
        self.removals: Removals = {}

    def judge(self, cases: Sequence[Case], present: dict[str, str], known: Removals) -> list[Verdict]:
        moments = [self._moments(case, present) for case in cases]
        wanted: dict[str, set[str]] = {}
        for case, commits in zip(cases, moments, strict=True):
            for commit in commits:
                if (key := f"{commit} {case.reference.target}") in known:
                    self.removals[key] = known[key]
                else:
                    wanted.setdefault(commit, set()).add(case.reference.target)
        for found in self._pool.map(self._removed_since, wanted, wanted.values()):
            self.removals.update(found)
        return [
            self._verdict(case.reference.target, commits, present) for case, commits in zip(cases, moments, strict=True)
        ]

    def _moments(self, case: Case, present: dict[str, str]) -> list[str]:
        """The commits at which the code may have had a word that it lacks now."""
        if case.reference.target in present or case.reference.tone != "plain":
            return []
        return [commit.id for commit in (case.written, case.first_named()) if commit and commit.id != self._head]

    def _verdict(self, word: str, commits: list[str], present: dict[str, str]) -> Verdict:
        if word in present:
            return Verdict("holds", present[word])
        for commit, path in filter(None, (self.removals[f"{source} {word}"] for source in commits)):
            return Verdict("removed", path, f"{word} is no longer in the code (it was in {path})", commit)
        return SILENT

    def _removed_since(self, source: str, words: set[str]) -> Removals:
        found: Removals = {f"{source} {word}": None for word in words}
        try:
            for word, hits in content.grep(self._root, source, words, NOT_CODE, lines=True).items():
                own = [path for path, line in hits if not is_foreign(path) and _defines(word, line[:500])]
                if own and (commit := self._remover(source, word, {path for path, _ in hits})):
                    found[f"{source} {word}"] = (commit, own[0])
        except GitUnavailable:
            raise
        except GitFailure:
            pass  # an object is missing: with no commit to name, there is no error
        return found

    def _remover(self, since: str, word: str, paths: set[str]) -> Commit | None:
        """Follows the word from file to file until a commit leaves it in none."""
        commit = None
        for _ in range(8):
            changes = log.occurrence_changes(self._root, f"{since}..{self._head}", word, paths)
            if not changes:
                break
            commit, since = changes[0].commit, changes[0].commit.id
            paths = {path for path, _ in content.grep(self._root, since, [word], NOT_CODE).get(word, ())}
            if not paths:
                break
        return commit


def _defines(word: str, line: str) -> bool:
    if re.match(r"\s*(?:import|from|use|using)\b", line) or re.search(r"\brequire\(", line):
        return False
    is_setting = word.isupper() and re.search(rf"""["'.]{word}\b""", line) is not None
    return is_setting or re.search(_DEFINES.format(word), line) is not None


def is_code(path: str) -> bool:
    return not any(fnmatchcase(path, pattern) for pattern in NOT_CODE)
