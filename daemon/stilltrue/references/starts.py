"""The folders from which a reference may be meant."""

import posixpath
from typing import NamedTuple

from stilltrue import places
from stilltrue.references.history import History
from stilltrue.references.snapshot import Snapshot
from stilltrue.references.verdict import Case, join


class Reading(NamedTuple):
    target: str  # relative, with no trailing slash
    starts: tuple[str, ...]  # likeliest first
    tail: str | None  # what another path would have to end in to be the one meant


class Starts:
    def __init__(self, snapshot: Snapshot, history: History) -> None:
        self._snapshot, self._history = snapshot, history
        self._resolve = snapshot.trail.cached(self._find_folders)

    def reading(self, case: Case) -> Reading | None:
        """None for a path that is outside the workspace."""
        reference, root = case.reference, self._snapshot.root
        target = reference.target
        if target.startswith(("/", "~/")):
            full = places.expand(target)
            if places.inside(full, root):
                return Reading(full[len(root) + 1 :], ("",), None)
            if target[0] == "~" or places.inside(full, places.home()):
                return None
            target = target.strip("/")
            return Reading(target, tuple(dict.fromkeys((case.file.base, ""))), None)
        target = posixpath.normpath(target)
        tail = None if target.startswith("../") else target
        if reference.form == "tree":
            return self._in_drawing(case, target)
        if reference.form in ("link", "import"):
            rooted = reference.bases == ("/",)
            starts = [case.file.base, ""] if rooted else [case.folder, case.file.base, ""]
            return Reading(target, tuple(dict.fromkeys(starts[: 1 if reference.form == "import" else 3])), tail)
        return Reading(target, self.folders(case), tail)

    def folders(self, case: Case) -> tuple[str, ...]:
        """Empty when a `cd` leads somewhere that this workspace never had."""
        reference, base = case.reference, case.file.base
        starts = [folder for named in reference.bases for folder in self._resolve(base, named)]
        if not reference.pinned:
            own = [case.folder] if case.file.role == "procedure" else []
            starts += [*own, base, "", case.folder]
        elif not starts and reference.bases[0].rpartition("/")[2] == posixpath.basename(self._snapshot.root):
            starts = [""]  # `git clone …` and `cd project`
        return tuple(dict.fromkeys(starts))

    def _in_drawing(self, case: Case, target: str) -> Reading:
        drawn, *context = case.reference.bases
        around = [*(folder for named in context for folder in self._resolve(case.file.base, named)), case.file.base, ""]
        top, _, below = drawn.partition("/")
        if top and not self._resolve(case.file.base, top):
            drawn = below  # the drawing starts with the project's own name
        starts = (join(start, drawn) for start in around)
        return Reading(target, tuple(dict.fromkeys(s for s in starts if s is not None)), join(drawn, target))

    def _find_folders(self, base: str, named: str) -> list[str]:
        """The folders, present or past, that a heading or a `cd` may mean."""
        full = places.expand(named) if named.startswith(("/", "~")) else ""
        inside = bool(full) and places.inside(full, self._snapshot.root)
        exact = [full[len(self._snapshot.root) + 1 :]] if inside else [join(base, named), join("", named)]
        found = [path for path in exact if path is not None and (not path or self._was_ever(path))]
        if found or not (tail := join("", named)):
            return found
        return [*filter(self._snapshot.is_folder, self._snapshot.ending_in(tail)), *self._history.ending_in(tail)][:4]

    def _was_ever(self, path: str) -> bool:
        return self._snapshot.is_folder(path) or self._history.had(path)
