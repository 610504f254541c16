"""The verdict on an identifier: the code defined it when the memory was written, and has it nowhere now."""

import re
from collections.abc import Sequence
from concurrent.futures import Executor

from stilltrue.errors import GitFailure
from stilltrue.git import content, log
from stilltrue.model import Commit
from stilltrue.references import names
from stilltrue.references.answers import Answers
from stilltrue.references.trail import Trail
from stilltrue.references.verdict import SILENT, Case, Verdict
from stilltrue.references.witnesses import NOT_CODE, Witnesses

_DEFINES = (
    r"\b(?:def|class|func|function|fn|fun|type|interface|struct|enum|trait|module|const|let|var|val|protocol|record|"
    r"object|define|defp?|defmodule|macro_rules!|scope|attr_\w+)\*?\s+(?:\([^()]*\)\s*|self\.|\w+::|:)?{0}\b"
    r"|^\s*(?:(?:export|pub|public|private|protected|static|readonly|final|async)\s+)*(?:self\.|this\.)?{0}\??\s*(?::(?!:)|:?=(?!=))"
    r"|^\s*(?!return|await|new|throw|else)(?:[\w<>\[\]*&:,?]+\s+)*\*?{0}\s*\([^;]*\)[^;()=]*\{{\s*$"
)


class SymbolJudge:
    def __init__(self, root: str, head: str, witnesses: Witnesses, removals: Answers, trail: Trail) -> None:
        """`removals` holds, for a word and a commit that had it, the commit that removed it and the file it was in."""
        self._root, self._head, self._witnesses, self._removals, self._trail = root, head, witnesses, removals, trail

    def judge(self, cases: Sequence[Case], pool: Executor) -> list[Verdict]:
        moments = list(map(self._moments, cases))
        wanted: dict[str, set[str]] = {}
        for case, commits in zip(cases, moments, strict=True):
            for commit in commits:
                if commit not in self._removals.about(case.reference.target):
                    wanted.setdefault(commit, set()).add(case.reference.target)
        for source, found in zip(wanted, pool.map(self._removed_since, wanted, wanted.values()), strict=True):
            for word in wanted[source]:
                self._removals.keep(word, source, found.get(word))
        return [self._verdict(case.reference.target, commits) for case, commits in zip(cases, moments, strict=True)]

    def _moments(self, case: Case) -> list[str]:
        """The commits at which the code may have had a word that it lacks now."""
        self._trail.follow(case.memory)
        self._trail.note("word", case.reference.target)
        if self._witnesses.of(case.reference.target) or case.reference.tone != "plain":
            return []
        return [commit.id for commit in (case.written, case.first_named()) if commit and commit.id != self._head]

    def _verdict(self, word: str, commits: list[str]) -> Verdict:
        if witness := self._witnesses.of(word):
            return Verdict("holds", witness)
        for commit, path in filter(None, (self._removals.about(word)[source] for source in commits)):
            return Verdict("removed", path, f"{word} is no longer in the code (it was in {path})", Commit(*commit))
        return SILENT

    def _removed_since(self, source: str, words: set[str]) -> dict[str, tuple[Commit, str]]:
        found = {}
        try:
            for word, hits in content.grep(self._root, source, words, NOT_CODE, lines=True).items():
                own = [path for path, line in hits if not names.is_foreign(path) and _defines(word, line[:500])]
                if own and (commit := self._remover(source, word, {path for path, _ in hits})):
                    found[word] = (commit, own[0])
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
