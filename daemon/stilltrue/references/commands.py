"""The verdict on a script, target or test name. The evidence is the commit that dropped it."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from stilltrue import globs
from stilltrue.git import content
from stilltrue.model import Commit
from stilltrue.references import manifests, names
from stilltrue.references.answers import Answers
from stilltrue.references.drops import Question, dropping_commits
from stilltrue.references.history import History
from stilltrue.references.index import TRACKED_FILE, parents
from stilltrue.references.runners import ANY_PACKAGE
from stilltrue.references.snapshot import Snapshot
from stilltrue.references.starts import Starts
from stilltrue.references.verdict import SILENT, Case, Verdict, join
from stilltrue.references.walk import Walk


class _Missing(NamedTuple):
    """A name that the files it is meant from do not define."""

    meant: list[Question]
    others: list[Question]  # the tool's files elsewhere in the workspace
    elsewhere: str | None  # one of those that does define it


class CommandJudge:
    def __init__(self, snapshot: Snapshot, history: History, starts: Starts, never_had: str) -> None:
        self._snapshot, self._history, self._starts, self._never_had = snapshot, history, starts, never_had
        self._targets = snapshot.trail.cached(self._read_targets)
        self._everywhere = snapshot.trail.cached(self._find_everywhere)

    def judge(self, cases: Sequence[Case], walk: Walk | None, known: Answers) -> list[Verdict]:
        first = [self._now(case) for case in cases]
        self._forget_foreign_programs(cases, first)
        asked = {question for row in first if isinstance(row, _Missing) for question in (*row.meant, *row.others)}
        drops = dropping_commits(asked, walk, known) if walk else {}
        return [
            self._missing(case, row, drops) if isinstance(row, _Missing) else row
            for case, row in zip(cases, first, strict=True)
        ]

    def _forget_foreign_programs(self, cases: Sequence[Case], rows: list[Verdict | _Missing]) -> None:
        """Most programs were never this project's scripts. One look at the memory's own commit spares a search."""
        wanted = {
            at: [f"{case.written.id}:{question.path}" for question in (*row.meant, *row.others) if case.written]
            for at, (case, row) in enumerate(zip(cases, rows, strict=True))
            if isinstance(row, _Missing) and case.reference.tool == "pyproject" and not case.reference.pointed
        }
        blobs = content.blobs(self._snapshot.root, (name for found in wanted.values() for name in found))
        for at, found in wanted.items():
            definition = re.compile(rb"(?m)^[ \t\"']*%s[ \t\"']*=" % re.escape(cases[at].reference.target.encode()))
            if not any(definition.search(blobs.get(name, b"")) for name in found):
                rows[at] = SILENT

    def _now(self, case: Case) -> Verdict | _Missing:
        reference = case.reference
        tool, name = reference.tool, reference.target
        self._snapshot.trail.follow(case.memory)
        files = self._meant_files(case)
        meant = [question for path in files for question in self._with_includes(tool, path, name)]
        if found := next(filter(self._defines, meant), None):
            return Verdict("holds", found.path)
        if reference.tone in ("quiet", "guarded") or any(self._may_define(question) for question in meant):
            return SILENT
        if tool == "make" and any(self._snapshot.has(posixpath.join(posixpath.dirname(path), name)) for path in files):
            return SILENT
        if reference.pinned or reference.package not in ("", ANY_PACKAGE):
            return _Missing(meant + self._lost_includes(tool, files, name), [], None) if meant else SILENT
        others = [
            q for path in self._everywhere(tool) if path not in files for q in self._with_includes(tool, path, name)
        ]
        elsewhere = next((question.path for question in others if self._defines(question)), None)
        if tool == "pyproject" and not elsewhere and not reference.pointed:
            # It may be a program that a package installs.
            packages = self._everywhere("package")
            elsewhere = next((path for path in packages if name in self._targets("package", path).others), None)
        if elsewhere and (reference.package or not meant or tool == "pyproject"):
            return Verdict("holds", elsewhere)
        return _Missing(meant + self._lost_includes(tool, files, name), [] if elsewhere else others[:40], elsewhere)

    def _missing(self, case: Case, missing: _Missing, drops: Mapping[Question, Commit]) -> Verdict:
        reference = case.reference
        noun = manifests.TOOLS[reference.tool].noun
        self._snapshot.trail.follow(case.memory)
        for question in missing.meant:
            if self._defined_at_head(question):
                return Verdict(
                    "removed",
                    question.path,
                    f"{question.path} has no {noun} {question.name} any more",
                    uncommitted=True,
                )
        for group in (missing.meant, missing.others):
            dropped = [(commit, question) for question in group if (commit := drops.get(question))]
            if not dropped:
                continue
            commit, question = max(dropped, key=lambda pair: pair[0].time)
            firm = group is missing.meant and reference.tone == "plain" and not missing.elsewhere
            firm = firm and case.file.role != "procedure" and (reference.pointed or reference.tool != "pyproject")
            if firm or case.predates(commit):
                return Verdict(
                    "removed", question.path, f"{question.path} has no {noun} {question.name} any more", commit
                )
        if missing.elsewhere:
            return Verdict("holds", missing.elsewhere)
        present = [question.path for question in missing.meant if self._snapshot.text(question.path) is not None]
        claimed = (
            reference.pointed and reference.tone == "plain" and case.file.role in ("instructions", "notes", "workflow")
        )
        if present and claimed and not names.is_placeholder(reference.target.replace(":", "/")):
            return Verdict(
                "unknown", present[0], f"{present[0]} has no {noun} {reference.target}, and {self._never_had}"
            )
        return SILENT

    def _meant_files(self, case: Case) -> list[str]:
        reference, snapshot = case.reference, self._snapshot
        tool = manifests.TOOLS[reference.tool]
        folders = self._starts.folders(case)
        if reference.package and reference.tool != "package":  # the command names the file itself
            named = [path for folder in folders if (path := join(folder, reference.package)) and snapshot.has(path)]
            return named[:1] or [path for path in snapshot.ending_in(reference.package) if snapshot.has(path)][:5]
        if reference.package not in ("", ANY_PACKAGE):
            wanted = reference.package.strip(".^{}").removeprefix("/")
            present = (path for path in self._everywhere(reference.tool) if snapshot.has(path))
            return [path for path in present if any(fnmatchcase(name, wanted) for name in self._package_names(path))]
        if reference.pinned:
            folders = tuple(folder for folder in folders if not folder or snapshot.has(folder))
        found = []
        for folder in folders:
            # Every runner but make looks upwards for its file.
            for place in (folder,) if reference.tool == "make" else (folder, *parents(folder), ""):
                paths = [posixpath.join(place, name) for name in tool.files]
                here = list(filter(snapshot.is_known, paths)) or list(filter(self._history.had, paths))
                if here:
                    found += here
                    break
        return list(dict.fromkeys(found))

    def _package_names(self, path: str) -> tuple[str, ...]:
        name, folder = self._targets("package", path).package, posixpath.dirname(path)
        return name, name.rpartition("/")[2], folder, posixpath.basename(folder)

    def _find_everywhere(self, tool: str) -> list[str]:
        found = (self._snapshot.ending_in(name) for name in manifests.TOOLS[tool].files)
        gone = (self._history.ending_in(name) for name in manifests.TOOLS[tool].files)
        return list(dict.fromkeys(path for paths in (*found, *gone) for path in paths if not names.is_foreign(path)))

    def _with_includes(self, tool: str, path: str, name: str) -> list[Question]:
        found = [Question(tool, path, name)]
        for question in found:
            folder = posixpath.dirname(path if tool == "make" else question.path)
            for included, prefix in self._targets(tool, question.path).includes:
                if question.name.startswith(prefix) and len(found) < 200:
                    inner = (
                        Question(tool, file, question.name[len(prefix) :])
                        for file in self._included(tool, folder, included)
                    )
                    found += [one for one in inner if one not in found]
        return found

    def _included(self, tool: str, folder: str, included: str) -> Iterator[str]:
        path = join(folder, included)
        if path and globs.is_glob(path):
            yield from self._snapshot.matching(path)
        elif path and self._snapshot.is_folder(path):
            yield from filter(self._snapshot.is_known, (f"{path}/{name}" for name in manifests.TOOLS[tool].files))
        else:
            yield path or included

    def _lost_includes(self, tool: str, files: list[str], name: str) -> list[Question]:
        ending = manifests.TOOLS[tool].included
        patterns = (posixpath.join(posixpath.dirname(path), f"**/*{ending}") for path in files if ending)
        return [Question(tool, path, name) for pattern in patterns for path in self._history.matching(pattern)]

    def _read_targets(self, tool: str, path: str) -> manifests.Targets:
        text = self._snapshot.text(path)
        if text is not None:
            return manifests.parse(tool, text)
        gone = (self._snapshot.is_tracked(path) and not self._snapshot.has(path)) or self._history.had(path)
        return manifests.Targets(open_ended=not gone)

    def _defines(self, question: Question) -> bool:
        targets = self._targets(question.tool, question.path)
        return question.name in targets.names or any(
            fnmatchcase(question.name, p) for p in targets.patterns if p != "*"
        )

    def _may_define(self, question: Question) -> bool:
        targets = self._targets(question.tool, question.path)
        return targets.open_ended or "*" in targets.patterns or question.name in targets.others

    def _defined_at_head(self, question: Question) -> bool:
        if not self._snapshot.is_tracked(question.path, TRACKED_FILE):
            return False
        data = self._snapshot.committed_instead(question.path)
        return data is not None and question.name in manifests.parse_bytes(question.tool, data).names
