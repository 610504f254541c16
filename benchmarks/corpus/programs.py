"""The stilltrue that is measured: this checkout's, or that of one of its commits."""

import compileall
import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus.repositories import CorpusError, git
from benchmarks.world import PROGRAM

PROJECT = Path(__file__).parents[2]


class Program(NamedTuple):
    command: str
    digest: str  # of its source and its list of dependencies


def current() -> Program:
    compileall.compile_dir(PROJECT / "daemon", quiet=1)  # as an install does
    return Program(PROGRAM, digest(PROJECT))


def at(commit: str, cache: Path) -> Program:
    """Installs that commit, with its own dependencies, unless the cache has it."""
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch)
        git(PROJECT, "archive", f"--output={source / 'all.tar'}", "--end-of-options", commit)
        subprocess.run(["tar", "-xf", "all.tar"], cwd=source, check=True)
        name = digest(source)
        folder = cache / "programs" / name
        if not (folder / "bin/stilltrue").exists():
            subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
            done = subprocess.run([folder / "bin/pip", "install", "--quiet", source], capture_output=True, text=True)
            if done.returncode:
                raise CorpusError(f"{commit} could not be installed: {done.stderr.strip()}")
    return Program(str(folder / "bin/stilltrue"), name)


def digest(project: Path) -> str:
    files = [path for path in (project / "daemon").rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    summary = hashlib.sha256()
    for path in sorted([*files, project / "pyproject.toml"]):
        summary.update(f"{path.relative_to(project)}\0".encode() + hashlib.sha256(path.read_bytes()).digest())
    return summary.hexdigest()[:16]
