"""Puts each reference of a workspace before the judge of its kind, asking git in batches."""

import re
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor, Future

from stilltrue import config, globs
from stilltrue.check.basis import Basis, content_digest
from stilltrue.git import content, log
from stilltrue.references import manifests, symbols
from stilltrue.references.commands import CommandJudge
from stilltrue.references.history import History
from stilltrue.references.paths import PathJudge
from stilltrue.references.snapshot import Snapshot
from stilltrue.references.verdict import SILENT, Case, Verdict
from stilltrue.references.walk import Walk

_SEARCHABLE = re.compile(r"\w[\w.-]*\w", re.ASCII)


def judge(
    cases: Sequence[Case],
    snapshot: Snapshot,
    history: History,
    walk: Walk | None,
    in_code: "Future[dict[str, str]]",
    pool: Executor,
    old: Basis,
    basis: Basis,
) -> list[Verdict]:
    """Fills `basis` with what the verdicts rest on. `walk` is None where there are no commits."""
    never_had = "this branch's history never had it" if walk else "there is no commit that had it"
    never_had = "this clone's history is cut short" if basis.shallow else never_had
    paths = PathJudge(snapshot, history, set(old.seen), never_had)
    commands = CommandJudge(snapshot, history, paths.starts, never_had)
    verdicts = [SILENT] * len(cases)
    pending = [at for at, case in enumerate(cases) if case.reference.kind != "symbol" and not case.reference.tool]
    while pending:
        unsettled = []
        for at in pending:
            guesses = history.guesses
            verdicts[at] = paths.judge(cases[at])
            unsettled += [at] if history.guesses > guesses else []
        new = history.wanted - old.renames.keys()
        known = {commit: old.renames[commit] for commit in history.wanted - new}
        history.learn(known | log.renames(snapshot.root, new))
        pending = unsettled
    basis.renames = history.renames
    _excuse_sketches(cases, verdicts)
    _excuse_passing_files(snapshot.root, cases, verdicts)
    named = {verdict.unless_named for verdict in verdicts if _SEARCHABLE.fullmatch(verdict.unless_named)}
    runtime = pool.submit(symbols.find, walk.root, walk.head, named) if walk else in_code
    ignored = pool.submit(_ignored, snapshot, verdicts) if snapshot.is_repository else None

    targets = [at for at, case in enumerate(cases) if case.reference.tool]
    for at, verdict in zip(targets, commands.judge([cases[at] for at in targets], walk, old.drops), strict=True):
        verdicts[at] = verdict
    basis.drops = commands.drops
    if walk:
        words = [at for at, case in enumerate(cases) if case.reference.kind == "symbol"]
        judge = symbols.SymbolJudge(walk.root, walk.head, pool)
        for at, verdict in zip(
            words, judge.judge([cases[at] for at in words], in_code.result(), old.removals), strict=True
        ):
            verdicts[at] = verdict
        basis.removals = judge.removals
        found = in_code.result() | runtime.result()
        basis.words = {word: found.get(word, "") for word in (*named, *(cases[at].reference.target for at in words))}

    unwanted = ignored.result() if ignored else set()
    verdicts = [
        SILENT if v.unless_named in runtime.result() or (v.status != "holds" and v.path in unwanted) else v
        for v in verdicts
    ]
    _note_dependencies(cases, verdicts, snapshot, basis)
    return verdicts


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


def _ignored(snapshot: Snapshot, verdicts: Sequence[Verdict]) -> set[str]:
    """Those missing paths that git would ignore, where they were or where their folder is now."""
    asked: dict[str, str] = {}
    for path in {verdict.path for verdict in verdicts if verdict.status in ("moved", "removed", "unknown")}:
        folder, _, name = path.rpartition("/")
        places = (f"{now}/{name}" for now in snapshot.ending_in(folder) if "/" in folder)
        # Git gives up on the whole list at a path behind a link or in a submodule.
        for place in (p for p in (*places, path) if not snapshot.is_opaque(p) and not snapshot.is_behind_link(p)):
            asked |= {place: path, place + "/" * ("." not in name[1:]): path}
    return {asked[place] for place in content.ignored(snapshot.root, asked) if place in asked}


def _note_dependencies(cases: Sequence[Case], verdicts: Sequence[Verdict], snapshot: Snapshot, basis: Basis) -> None:
    names = {".gitignore", config.TEAM_FILE}
    patterns = set()
    for case, verdict in zip(cases, verdicts, strict=True):
        reference = case.reference
        if reference.kind == "symbol":
            continue
        if reference.tool:
            names.update(name.lower() for name in manifests.TOOLS[reference.tool].files)
        elif globs.is_glob(reference.target) and verdict.status != "holds":
            patterns.add(
                reference.target.strip("./")
                if reference.target.startswith(("./", "../"))
                else reference.target.strip("/")
            )
        spelled = (reference.target, reference.package, verdict.path, verdict.moved_to or "", *reference.bases)
        names.update("/".join(spelled).lower().split("/"))
    for path in (config.TEAM_FILE, ".git/info/exclude", *snapshot.ending_in(".gitignore")):
        snapshot.text(path)
    basis.names, basis.patterns = sorted(names - {""}), sorted(patterns)
    basis.probes = snapshot.probes
    basis.contents = {path: content_digest(data) for path, data in snapshot.read_files.items()}
