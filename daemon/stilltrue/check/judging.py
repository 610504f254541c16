"""Puts each reference of a workspace before the judge of its kind, asking git in batches."""

import re
from collections.abc import Sequence
from concurrent.futures import Executor, Future

from stilltrue import config, globs
from stilltrue.check.basis import Basis, content_digest
from stilltrue.git import content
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
    verdicts = [
        SILENT if case.reference.kind == "symbol" or case.reference.tool else paths.judge(case) for case in cases
    ]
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


def _ignored(snapshot: Snapshot, verdicts: Sequence[Verdict]) -> set[str]:
    # Git gives up on the whole list at a path behind a link or in a submodule.
    paths = {v.path for v in verdicts if v.status in ("moved", "removed", "unknown") and not snapshot.is_opaque(v.path)}
    paths = {path for path in paths if not snapshot.is_behind_link(path)}
    as_folders = {f"{path}/" for path in paths if "." not in path.rpartition("/")[2][1:]}
    return {path.rstrip("/") for path in content.ignored(snapshot.root, paths | as_folders)}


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
