"""Puts each reference of a workspace before the judge of its kind, asking git in batches."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Executor

from stilltrue.check.basis import Basis
from stilltrue.git import content
from stilltrue.references.commands import CommandJudge
from stilltrue.references.history import History
from stilltrue.references.index import parents
from stilltrue.references.paths import PathJudge
from stilltrue.references.snapshot import Snapshot
from stilltrue.references.symbols import SymbolJudge
from stilltrue.references.verdict import SILENT, Case, Verdict
from stilltrue.references.walk import Walk
from stilltrue.references.witnesses import Witnesses

_SEARCHABLE = re.compile(r"\w[\w.-]*\w", re.ASCII)


class Court:
    def __init__(self, snapshot: Snapshot, basis: Basis, pool: Executor, is_repository: bool) -> None:
        self._snapshot, self._basis, self._pool, self._is_repository = snapshot, basis, pool, is_repository
        self._witnesses = Witnesses(snapshot.root, basis.shelf)
        self._searches: list[Callable[[], None]] = []

    def prepare(self, cases: Sequence[Case]) -> None:
        """Starts the search of the code, which needs no history."""
        self._search([case.reference.target for case in cases if case.reference.kind == "symbol"])

    def judge(self, cases: Sequence[Case], history: History, walk: Walk | None) -> list[Verdict]:
        """`walk` is None where there are no commits."""
        snapshot, basis, verdicts = self._snapshot, self._basis, [SILENT] * len(cases)
        never_had = "this branch's history never had it" if walk else "there is no commit that had it"
        never_had = "this clone's history is cut short" if basis.facts.shallow else never_had

        def hear(is_own: Callable[[Case], object], judge: Callable[[list[Case]], list[Verdict]]) -> None:
            own = [at for at, case in enumerate(cases) if is_own(case)]
            for at, verdict in zip(own, judge([cases[at] for at in own]), strict=True):
                verdicts[at] = verdict

        paths = PathJudge(snapshot, history, set(basis.facts.seen), never_had)
        hear(lambda case: case.reference.kind != "symbol" and not case.reference.tool, paths.judge)
        _excuse_sketches(cases, verdicts)
        _excuse_passing_files(snapshot.root, cases, verdicts)
        self._search([verdict.unless_named for verdict in verdicts if _SEARCHABLE.fullmatch(verdict.unless_named)])
        questions = self._ignore_questions(cases, verdicts) if self._is_repository else {}
        ignored = self._pool.submit(content.ignored, snapshot.root, questions)

        commands = CommandJudge(snapshot, history, paths.starts, never_had)
        hear(lambda case: case.reference.tool, lambda own: commands.judge(own, walk, basis.answers("drops")))
        for finish in self._searches:
            finish()
        if walk:
            symbols = SymbolJudge(walk.root, walk.head, self._witnesses, basis.answers("removals"), snapshot.trail)
            hear(lambda case: case.reference.kind == "symbol", lambda own: symbols.judge(own, self._pool))
        unwanted = {questions.get(place) for place in ignored.result()}
        return [self._last_word(case, verdict, unwanted) for case, verdict in zip(cases, verdicts, strict=True)]

    def _search(self, words: list[str]) -> None:
        if words and self._snapshot.head:
            self._searches.append(self._witnesses.search(self._snapshot.head, words, self._pool))

    def _last_word(self, case: Case, verdict: Verdict, ignored: set[str | None]) -> Verdict:
        if verdict.status in ("holds", "silent"):
            return verdict
        trail = self._snapshot.trail
        trail.follow(case.memory)
        if verdict.uncommitted:
            trail.note("always")
        if verdict.unless_named:
            trail.note("word", verdict.unless_named)
        is_ignored = verdict.path in ignored and case.reference.kind != "symbol" and not case.reference.tool
        return SILENT if is_ignored or self._witnesses.of(verdict.unless_named) else verdict

    def _ignore_questions(self, cases: Sequence[Case], verdicts: Sequence[Verdict]) -> dict[str, str]:
        """The missing paths, by the places at which git may ignore them: where they were, or their folder is now."""
        snapshot, asked = self._snapshot, {}
        for case, verdict in zip(cases, verdicts, strict=True):
            if verdict.status in ("holds", "silent"):
                continue
            snapshot.trail.follow(case.memory)
            folder, name = posixpath.split(verdict.path)
            elsewhere = snapshot.ending_in(folder) if "/" in folder else []
            for place in (*(f"{now}/{name}" for now in elsewhere), verdict.path):
                # Git gives up on the whole list at a path behind a link or in a submodule.
                if not snapshot.is_opaque(place) and not snapshot.is_behind_link(place):
                    asked[place] = asked[place if "." in name[1:] else f"{place}/"] = verdict.path
                    for rules in (".git/info/exclude", ".gitignore", *(f"{up}/.gitignore" for up in parents(place))):
                        snapshot.depend_on(rules)
        return asked


def _excuse_passing_files(root: str, cases: Sequence[Case], verdicts: list[Verdict]) -> None:
    """A saved command names what it makes or finds at run time. That git had it later on proves nothing."""
    asked = {
        at: [f"{commit.id}:{verdict.path}" for commit in (case.written, case.first_named()) if commit]
        for at, (case, verdict) in enumerate(zip(cases, verdicts, strict=True))
        if case.file.role == "procedure" and verdict.status == "removed" and verdict.broken_by
    }
    existed = content.existing(root, {name for names in asked.values() for name in names})
    for at, names in asked.items():
        if existed.isdisjoint(names):
            verdicts[at] = SILENT


def _excuse_sketches(cases: Sequence[Case], verdicts: list[Verdict]) -> None:
    """A drawn tree of which a fifth never existed is a sketch, not a map."""
    drawn = [at for at, case in enumerate(cases) if case.reference.form == "tree"]
    entries = Counter(cases[at].memory for at in drawn)
    invented = Counter(cases[at].memory for at in drawn if verdicts[at].status in ("unknown", "silent"))
    for at in drawn:
        if verdicts[at].status == "unknown" and invented[cases[at].memory] > max(1, entries[cases[at].memory] / 5):
            verdicts[at] = SILENT
