"""Runs a program on states of the corpus's repositories, on every core, and keeps the results by its digest."""

import hashlib
import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.corpus import repositories
from benchmarks.corpus.programs import Program
from benchmarks.corpus.repositories import CorpusError, Repository, State

Row = dict[str, Any]


class Result(NamedTuple):
    findings: list[Row]  # as `check` prints them
    memories: list[Row]  # the position, state and paths of each
    seconds: float  # CPU time of the check, with git's and without a ledger to start from


class Results(NamedTuple):
    of: dict[tuple[str, State], Result]  # by the repository's name and its state
    left_out: list[str]  # what could not be checked out, and why
    failures: list[str]  # where the program failed


def run(program: Program, wanted: Mapping[Repository, Sequence[State]], clones: Path, cache: Path) -> Results:
    folder = cache / "results" / program.digest
    results = Results({}, [], [])
    with ProcessPoolExecutor() as pool:
        work = [pool.submit(_run_one, program, one, states, clones, folder) for one, states in wanted.items()]
        for number, future in enumerate(as_completed(work), 1):
            part = future.result()
            results.of.update(part.of)
            results.left_out.extend(part.left_out)
            results.failures.extend(part.failures)
            if sys.stderr.isatty():
                print(f"{number} of {len(work)} repositories", end="\r", file=sys.stderr)
    return results


def _run_one(program: Program, repository: Repository, states: Sequence[State], clones: Path, folder: Path) -> Results:
    results = Results({}, [], [])
    files = {state: folder / repository.name / f"{_key(state)}.json" for state in states}
    if due := [state for state, file in files.items() if not file.exists()]:
        with tempfile.TemporaryDirectory(prefix="corpus-") as scratch:
            try:
                root = repositories.borrow(repository, repositories.clone_of(repository, clones), Path(scratch))
            except CorpusError as error:
                return Results({}, [f"{repository.name}: {error}"], [])
            for state in due:
                where = f"{repository.name} at {state.commit[:9]}"
                try:
                    repositories.check_out(root, state)
                    _save(files[state], _measure(program, root, with_memories=not state.forgotten))
                except CorpusError as error:
                    results.left_out.append(f"{where}: {error}")
                except ChildProcessError as error:
                    results.failures.append(f"{where}: {error}")
    for state, file in files.items():
        if file.exists():
            results.of[repository.name, state] = Result(*json.loads(file.read_text()))
    return results


def _measure(program: Program, root: Path, with_memories: bool) -> Result:
    with tempfile.TemporaryDirectory(prefix="corpus-home-") as home:
        started = _children_seconds()
        findings = ask(program, root, home, "check")["findings"]
        seconds = _children_seconds() - started
        memories = ask(program, root, home, "list")["memories"] if with_memories else []
    return Result(
        [{key: value for key, value in finding.items() if key != "workspace"} for finding in findings],
        [{key: memory[key] for key in ("file", "line", "end_line", "state", "paths")} for memory in memories],
        seconds,
    )


def ask(program: Program, root: Path, home: str, *arguments: str) -> Row:
    """Runs a command in a home folder of its own, and returns its JSON."""
    environment = {"HOME": home, "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
    command = [program.command, *arguments, "--format", "json"]
    done = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)
    if not done.stdout:
        raise ChildProcessError(f"`{arguments[0]}` ended with status {done.returncode}: {done.stderr.strip()}")
    answer: Row = json.loads(done.stdout)
    return answer


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _key(state: State) -> str:
    return hashlib.sha256("\0".join(state).encode()).hexdigest()[:16]


def _save(file: Path, result: Result) -> None:
    """Writes the whole file or none of it, so that a run can be interrupted."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps(result))
    draft.replace(file)
