"""Short-lived worktrees of a real repository, as agents make them."""

import json
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks import world
from benchmarks.world import PROGRAM, git, median, timed, wait
from stilltrue import homes

WORKTREES = 30


def worktrees(home: Path, roots: Sequence[Path]) -> Iterator[str]:
    """30 worktrees are added, committed in and removed beside the daemon"""
    for root in roots:
        clone = home / "code" / root.name
        git(home, "clone", "--quiet", "--shared", str(root), str(clone))

        def cold(clone: Path = clone) -> float:
            shutil.rmtree(home / ".local", ignore_errors=True)
            return timed(PROGRAM, "check", clone)

        def first(clone: Path = clone) -> float:
            git(clone, "worktree", "add", "--quiet", "--detach", str(home / "linked"))
            seconds = timed(PROGRAM, "check", home / "linked")
            git(clone, "worktree", "remove", str(home / "linked"))
            _ask("status")
            return seconds

        yield f"{root.name}: a cold check {median(cold, 3):.2f} s, a new worktree's first {median(first, 3):.2f} s"
        for is_breaking in (False, True):
            yield (
                "every third commit deletes a file that the notes name:" if is_breaking else "each commit adds a file:"
            )
            yield from (f"  {line}" for line in _churn(home, clone, is_breaking))
        shutil.rmtree(clone)


def _churn(home: Path, clone: Path, is_breaking: bool) -> Iterator[str]:
    subprocess.run([PROGRAM, "hooks", "install"], cwd=clone, check=True, capture_output=True)
    named = {path for memory in _ask("list", str(clone))["memories"] for path in memory["paths"]}
    files = sorted(path for path in named.intersection(git(clone, "ls-files").split("\n")) if not path.endswith(".md"))
    with world.daemon() as daemon:

        def settle() -> None:
            time.sleep(0.5)  # for the events to arrive
            wait(daemon.is_idle)

        settle()
        time.sleep(4)  # the first scan's notice waits for quiet
        (home / "notified").write_text("")
        size, notices, cpu = _ledger_size(), len(_ask("inbox")["notices"]), daemon.cpu_seconds_with_children()
        paths = [clone / ".claude/worktrees" / f"w{n}" if n % 2 else home / f"code/w{n}" for n in range(WORKTREES)]
        for number, path in enumerate(paths):
            git(clone, "worktree", "add", "--quiet", "-B", f"task-{number}", str(path))
            settle()
            if is_breaking and number % 3 == 0:
                (path / files[number * 7 % len(files)]).unlink()
            else:
                (path / "new.txt").write_text("new")
            git(path, "add", "--all")
            git(path, "commit", "--quiet", "-m", f"Task {number}")
            settle()
        largest = _ledger_size()
        for path in paths:
            git(clone, "worktree", "remove", str(path))
        settle()
        cpu = daemon.cpu_seconds_with_children() - cpu
        sent = [one for line in (home / "notified").read_text().splitlines() for one in json.loads(line)["notices"]]
        texts = [notice["text"].partition(": ")[2] for notice in sent if notice["kind"] != "review"]
        yield (
            f"{len(texts)} notices, {len(texts) - len(set(texts))} repeated; left in the inbox "
            f"{len(_ask('inbox')['notices']) - notices}, in status {len(_ask('status')['problems'])}"
        )
        yield f"the ledger: {size:.1f} MB before, {largest:.1f} with all, {_ledger_size():.1f} after"
        yield f"the daemon and its git: {cpu:.1f} s of CPU, a peak of {daemon.fact('VmHWM') / 1024:.0f} MB"


def _ask(*arguments: str) -> Any:
    return json.loads(subprocess.run([PROGRAM, *arguments, "--format", "json"], capture_output=True, check=True).stdout)


def _ledger_size() -> float:
    return sum(path.stat().st_size for path in Path(homes.data()).glob("ledger.db*")) / 1e6
