"""The verdict on a path. Spelling only says how much evidence is needed; the evidence comes from history."""

import posixpath
from collections.abc import Collection, Sequence

from stilltrue import globs
from stilltrue.references import doubts, names, patterns, restyle
from stilltrue.references.evidence import Evidence
from stilltrue.references.history import Fate, History
from stilltrue.references.index import TRACKED_FOLDER, parents
from stilltrue.references.names import is_foreign, is_vendored
from stilltrue.references.snapshot import Snapshot
from stilltrue.references.starts import Reading, Starts
from stilltrue.references.verdict import SILENT, Case, Verdict, join

_MODULE_ENDINGS = (".py", ".pyi", ".java", ".kt", "")


class PathJudge:
    def __init__(self, snapshot: Snapshot, history: History, seen: Collection[str], never_had: str) -> None:
        """`seen` holds the paths that a plain folder once had. `never_had` words a lack of history."""
        self._snapshot, self._history, self._never_had = snapshot, history, never_had
        self._evidence = Evidence(snapshot, history, seen)
        self.starts = Starts(snapshot, history)

    def judge(self, cases: Sequence[Case]) -> list[Verdict]:
        """A verdict that had to guess at a commit's renames is given again once they are known."""
        verdicts, pending = [SILENT] * len(cases), list(range(len(cases)))
        while pending:
            unsettled = []
            for at in pending:
                guesses = self._history.guesses
                verdicts[at] = self._judge(cases[at])
                if self._history.guesses > guesses:
                    unsettled.append(at)
            self._history.learn(self._snapshot.root)
            pending = unsettled
        return verdicts

    def _judge(self, case: Case) -> Verdict:
        self._snapshot.trail.follow(case.memory)
        reading = self.starts.reading(case)
        if reading is None or not reading.starts or reading.target in ("", "."):
            return SILENT
        if case.reference.form == "module":
            verdict = self._module(case, reading)
        elif globs.is_glob(reading.target):
            verdict = patterns.judge(case, reading, self._evidence)
        else:
            verdict = self._plain(case, reading)
        tone = case.reference.tone
        if verdict.status != "holds" and (tone == "quiet" or (tone == "guarded" and verdict.status != "moved")):
            return SILENT
        return verdict

    def _plain(self, case: Case, reading: Reading) -> Verdict:
        snapshot = self._snapshot
        exact = {path: start for start in reversed(reading.starts) if (path := join(start, reading.target))}
        exact = dict(reversed(exact.items()))
        if found := next((path for path in exact if snapshot.has(path)), None):
            return Verdict("holds", found)
        if not exact or any(snapshot.is_opaque(path) for path in exact):
            return SILENT
        tail = reading.tail if not doubts.is_loose(case) else None
        elsewhere = [path for path in snapshot.ending_in(tail) if not is_foreign(path, tail)] if tail else []
        alive = next((path for path in elsewhere if snapshot.has(path)), None)
        fate = self._evidence.latest(exact)
        if fate and not (alive and self._means_the_other(case, reading, fate, exact[fate.path], elsewhere)):
            return self._broken(case, fate, exact[fate.path])
        if alive:
            return Verdict("holds", alive)
        if tail and (fate := self._latest_of_tail(case, reading, [*elsewhere, *self._history.ending_in(tail)], tail)):
            # A name that a template or an example still has is not taken for a dead one somewhere else.
            samples = (p for p in snapshot.ending_in(tail) if p != fate.successor and not is_vendored(p))
            if sample := next(filter(snapshot.has, samples), None):
                return Verdict("holds", sample)
            start = fate.path.removesuffix(reading.target).rstrip("/") if case.reference.form == "tree" else None
            return self._broken(case, fate, start, by_tail=True)
        return self._respelled(case, reading, exact) or self._unknown(case, reading, exact)

    def _latest_of_tail(self, case: Case, reading: Reading, paths: list[str], tail: str) -> Fate | None:
        paths = [*paths, *(path for path in self._evidence.seen if path.endswith(f"/{tail}"))]
        gone = [path for path in paths if not is_foreign(path, tail) and not self._snapshot.has(path)]
        for start in (start for start in reading.starts if start):
            if near := [path for path in gone if path.startswith(start + "/")]:
                return self._evidence.latest(near[:50])
        # A package's own memory that names a common file or a bare folder does not mean one in another package.
        is_common = "/" not in tail and (names.is_generic(tail) or names.extension(tail) in names.DATA)
        return None if case.file.base and is_common else self._evidence.latest(gone[:50])

    def _means_the_other(self, case: Case, reading: Reading, fate: Fate, start: str, elsewhere: list[str]) -> bool:
        """The path is gone from where it was written, but another one ends the same way."""
        reference = case.reference
        if reference.form in doubts.EXACT_FORMS:
            return False
        if not case.predates(fate.commit):
            return True
        if reference.form == "tree" or (reference.kind == "command" and "/" in reference.target):
            return False
        within = [path for path in elsewhere if path != fate.path and (not start or path.startswith(start + "/"))]
        return bool(within) if "/" not in reading.target else fate.successor in within

    def _broken(self, case: Case, fate: Fate, start: str | None, by_tail: bool = False) -> Verdict:
        reference = case.reference
        if doubts.is_excused(case, fate, by_tail) or (not fate.successor and self._evidence.is_output(fate.path)):
            return SILENT
        uncommitted = self._evidence.is_uncommitted(fate)
        verdict = Verdict("removed", fate.path, f"{fate.path} was removed", fate.commit, uncommitted=uncommitted)
        if fate.successor:
            if reference.form == "tree" and start and not self._snapshot.has(start):
                start = (self._evidence.fate(start) or Fate(start, None, None)).successor or start
            edits = restyle.edits(reference, self._snapshot.root, start, fate.path, fate.successor, case.file.base)
            message = f"{fate.path} is now {fate.successor}"
            verdict = verdict._replace(status="moved", message=message, moved_to=fate.successor, edits=edits)
        return verdict._replace(unless_named="" if start else doubts.runtime_name(case, fate))

    def _respelled(self, case: Case, reading: Reading, exact: dict[str, str]) -> Verdict | None:
        """Written without its extension, or in another letter case."""
        snapshot, tail = self._snapshot, reading.tail or reading.target
        if doubts.is_loose(case) and not any(snapshot.is_known(posixpath.dirname(path)) for path in exact):
            return None
        if "/" in tail and names.extension(tail) not in names.EXTENSIONS - {"js"}:
            if found := next(
                (path for path in snapshot.with_stem(tail.removesuffix(".js")) if snapshot.has(path)), None
            ):
                return Verdict("holds", found)
            for path, start in exact.items():
                if fate := self._evidence.latest(
                    p for p in self._history.with_stem(path) if names.extension(p) in names.IMPORTABLE
                ):
                    return self._broken(case, fate, start)
        if doubts.is_loose(case) or case.reference.form == "word":
            return None
        for found in (path for path in snapshot.ending_in(tail, any_case=True) if snapshot.has(path)):
            meant = next((path for path in exact if path.lower() == found.lower()), None)
            if (
                meant is None
                or not doubts.is_claim(case, reading)
                or ("/" not in tail and case.reference.form != "link")
            ):
                return Verdict("holds", found)
            edits = restyle.edits(case.reference, snapshot.root, exact[meant], meant, found, case.file.base)
            return Verdict("unknown", meant, f"{meant} is spelled {found} in this repository", None, found, edits)
        fate = self._latest_of_tail(case, reading, self._history.ending_in(tail, any_case=True), tail)
        if (
            fate
            and case.predates(fate.commit)
            and (names.extension(tail) or "/" in tail)
            and case.reference.form != "prose"
        ):
            return self._broken(case, fate, None, by_tail=True)
        return None

    def _unknown(self, case: Case, reading: Reading, exact: dict[str, str]) -> Verdict:
        reference, target = case.reference, reading.target
        near = [path for path in exact if self._has_own_folder(path, exact[path])]
        path = (near or list(exact))[0]
        if any(map(self._snapshot.is_folder_on_disk, exact)):  # an empty folder
            return SILENT
        if not doubts.is_claim(case, reading) or self._evidence.is_output(
            path, names.BUILD_OUTPUT | names.OFTEN_OUTPUT
        ):
            return SILENT
        is_file = names.extension(target) in names.EXTENSIONS
        if reference.form in doubts.EXACT_FORMS:
            presented = reference.form == "import" or is_file or bool(near)
        elif reference.form == "tree":
            is_tracked = self._snapshot.is_tracked
            drawn = [path for path, start in exact.items() if not start or is_tracked(start, TRACKED_FOLDER)]
            path, presented = (drawn or [path])[0], bool(drawn) and (is_file or bool(reference.bases[0]))
        elif "/" not in target:
            presented = reference.pointed and reference.form == "span" and is_file
        else:
            in_usual_place = is_file and (names.is_generic(target.partition("/")[0]) or not self._snapshot.head)
            presented = (bool(near) or in_usual_place) and (is_file or reference.form != "argument")
            presented &= not (target.startswith(".") and names.extension(target) == "json")  # a tool's own settings
        if not presented:
            return SILENT
        named = (
            target.rpartition("/")[2]
            if is_file and reference.form not in doubts.EXACT_FORMS and "/" not in target
            else ""
        )
        return Verdict("unknown", path, f"{path} does not exist, and {self._never_had}", unless_named=named)

    def _has_own_folder(self, path: str, start: str) -> bool:
        return any(len(parent) > len(start) and self._snapshot.is_folder(parent) for parent in parents(path))

    def _module(self, case: Case, reading: Reading) -> Verdict:
        parts = reading.target.split("/")
        for depth in range(len(parts), 1, -1):
            stem = "/".join(parts[:depth])
            tails = [stem + ending for ending in _MODULE_ENDINGS]
            present = [path for tail in tails for path in self._snapshot.ending_in(tail) if not is_foreign(path, tail)]
            if found := next(filter(self._snapshot.has, present), None):
                return Verdict("holds", found)
            once = [path for tail in tails[:-1] for path in self._history.ending_in(tail) if not is_foreign(path, tail)]
            once += (posixpath.dirname(path) for path in self._history.ending_in(f"{stem}/__init__.py"))
            if fate := self._evidence.latest([*present, *once]):
                package = self._snapshot.text(posixpath.join(posixpath.dirname(fate.path), "__init__.py")) or ""
                return SILENT if parts[depth - 1] in names.identifiers(package) else self._broken(case, fate, None)
        return SILENT
