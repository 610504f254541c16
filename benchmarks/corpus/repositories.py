"""The corpus's repositories: their list, their clones, and a checkout of one state of each."""

import csv
import os
import subprocess
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).parent / "data"
HALVES = ("tuning", "held-back")


class CorpusError(Exception):
    """A failure whose message is meant for the person who runs the corpus."""


class Repository(NamedTuple):
    name: str  # owner/name on GitHub
    commit: str
    half: str
    is_quick: bool


class State(NamedTuple):
    """A commit. With `forgotten`, that file is as the commit's parent had it."""

    commit: str
    forgotten: str = ""


def listed(data: Path) -> list[Repository]:
    with (data / "repositories.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        if row["half"] not in HALVES:
            raise CorpusError(f"{row['name']} is in the half {row['half']!r}, which is neither of {HALVES}")
    return [Repository(row["name"], row["commit"], row["half"], row["quick"] == "yes") for row in rows]


def git(folder: Path, *arguments: str, check: bool = True) -> str:
    environment = os.environ | {"GIT_TERMINAL_PROMPT": "0", "GIT_LFS_SKIP_SMUDGE": "1"}
    settings = ("-c", "core.quotepath=off", "-c", "core.autocrlf=false", "-c", "core.hooksPath=/dev/null")
    done = subprocess.run(
        ["git", *settings, "-C", folder, *arguments], env=environment, capture_output=True, text=True, errors="replace"
    )
    if check and done.returncode:
        raise CorpusError(f"git {arguments[0]} failed: {done.stderr.strip()}")
    return done.stdout


def clone_of(repository: Repository, folder: Path) -> Path:
    """Returns the clone at `owner+name` or `owner+name/repo` in the folder, and makes it if there is none."""
    place = folder / repository.name.replace("/", "+")
    if not place.exists():
        folder.mkdir(parents=True, exist_ok=True)
        git(folder, "clone", "--quiet", "--bare", "--", _address(repository), place.name)
    for clone in (place / ".git", place, place / "repo/.git", place / "repo"):
        if (clone / "objects").is_dir() and (clone / "HEAD").is_file():
            if not git(clone, "rev-parse", "--quiet", "--verify", f"{repository.commit}^{{commit}}", check=False):
                git(clone, "fetch", "--quiet", _address(repository), repository.commit)
            return clone.resolve()
    raise CorpusError(f"{place} is not a clone")


def borrow(repository: Repository, clone: Path, scratch: Path) -> Path:
    """Returns an empty repository that reads the clone's objects. It has none of its branches, which move on."""
    root = scratch / repository.name.partition("/")[2]
    git(scratch, "init", "--quiet", "--initial-branch=main", "--template=", "--", root.name)
    (root / ".git/objects/info/alternates").write_text(f"{clone / 'objects'}\n")
    git(root, "remote", "add", "origin", _address(repository))
    return root


def check_out(root: Path, state: State) -> None:
    commit = git(root, "rev-parse", "--verify", f"{state.commit}^{{commit}}").strip()
    git(root, "read-tree", "--reset", commit)
    if state.forgotten:
        git(root, "--literal-pathspecs", "reset", "--quiet", f"{commit}^", "--", state.forgotten)
        commit = _rewritten(root, commit, git(root, "write-tree", "--missing-ok").strip())
    git(root, "update-ref", "HEAD", commit)
    git(root, "clean", "-ffdxq")
    git(root, "checkout-index", "--all", "--force", "--index", check=False)
    if lacking := git(root, "ls-files", "--deleted").splitlines():
        raise CorpusError(f"its clone lacks {lacking[0]}")


def _rewritten(root: Path, commit: str, tree: str) -> str:
    """Returns a commit like this one in its parents, dates and message, with another tree."""
    rest = git(root, "cat-file", "commit", commit).partition("\n")[2]
    text = root / ".git/rewritten"
    text.write_text(f"tree {tree}\n{rest}", encoding="utf-8")
    return git(root, "hash-object", "-t", "commit", "-w", "--literally", str(text)).strip()


def _address(repository: Repository) -> str:
    return f"https://github.com/{repository.name}.git"
