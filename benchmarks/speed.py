"""Speed and memory on made-up repositories. Each function yields lines of `what: figure`."""

import json
import os
import random
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from benchmarks import world
from benchmarks.world import PROGRAM, git, median, timed, wait
from stilltrue import config, homes, ledger
from stilltrue.check import run


def _cold(root: Path) -> tuple[float, float]:
    """Seconds and peak megabytes of a check with no ledger."""
    shutil.rmtree(Path.home() / ".local", ignore_errors=True)
    started = time.perf_counter()
    process = subprocess.Popen([PROGRAM, "check", root], stdout=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        status = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()
        peak = int(status[0]) if status else peak
        time.sleep(0.01)
    return time.perf_counter() - started, peak / 1024


def _after_commit(root: Path, *change: str, amend: bool = False) -> float:
    git(root, *change)
    git(root, "commit", "-qm", "One file", *(["--amend"] if amend else []))
    with ledger.opened() as opened:
        started = time.perf_counter()
        run.check(opened, str(root), config.Settings(), after_commit=True)
        return time.perf_counter() - started


def _size(home: Path, scale: int) -> Iterator[str]:
    root = world.repository(home / "code/big", 10_000 * scale, 10_000 * scale, 1000 * scale)
    numbers = iter(range(1000))

    def edit() -> float:
        world.write(root / (path := world.source(next(numbers))), "edited = True\n")
        return _after_commit(root, "add", path)

    def add_memory() -> float:
        with (root / (path := ".serena/memories/notes0.md")).open("a") as notes:
            notes.write(f"- Mind `{world.source(999 - next(numbers))}`.\n")
        return _after_commit(root, "add", path)

    commits = {
        "edits a file": edit,
        "removes a file that a memory names": lambda: _after_commit(root, "rm", "-q", world.source(next(numbers))),
        "renames one": lambda: _after_commit(root, "mv", world.source(n := next(numbers)), f"lib/moved{n}.py"),
        "amends the last one": lambda: _after_commit(root, "rm", "-q", world.source(next(numbers)), amend=True),
        "adds a memory": add_memory,
    }
    colds = [_cold(root) for _ in range(3)]
    yield f"first check: {statistics.median(seconds for seconds, _ in colds):.2f} s, {colds[-1][1]:.0f} MB"
    yield f"repeat check: {median(lambda: timed(PROGRAM, 'check', root), 7):.2f} s"
    prompt = json.dumps(
        {
            "hook_event_name": "UserPromptSubmit",
            "cwd": str(root),
            "prompt": f"Change {world.sentence(random.Random(0))}",
        }
    )
    assert (
        "stilltrue_recall"
        in subprocess.run([PROGRAM, "agent-hook"], input=prompt, capture_output=True, text=True, check=True).stdout
    )
    yield f"prompt hook: {median(lambda: timed(PROGRAM, 'agent-hook', stdin=prompt), 21) * 1000:.0f} ms"
    for kind, commit in commits.items():
        yield f"work after a commit that {kind}: {median(commit, 15) * 1000:.0f} ms"
    with world.daemon() as daemon:
        wait(lambda: (home / "notified").stat().st_size)
        yield f"commit to notice: {median(lambda: daemon.commit_to_notice(root, world.source(next(numbers))), 7):.2f} s"


def usual(home: Path) -> Iterator[str]:
    """10,000 files, 10,000 commits, 1,000 memories"""
    yield from _size(home, 1)


def tenfold(home: Path) -> Iterator[str]:
    """100,000 files, 100,000 commits, 10,000 memories"""
    yield from _size(home, 10)


def _thousand(home: Path, number: int = 1000) -> list[Path]:
    first = world.repository(home / "code/w0", files=30, commits=10, memories=10)
    return [first, *(shutil.copytree(first, home / f"code/w{at}") for at in range(1, number))]


def workspaces(home: Path) -> Iterator[str]:
    """1,000 workspaces of 30 files, 10 commits and 10 memories"""
    roots = _thousand(home)
    with world.daemon() as daemon:
        yield f"discovered and first checked: {wait(daemon.is_idle):.1f} s"
        yield f"idle: {daemon.idle_percent():.3f}% of a core"
        yield (
            f"resident: {daemon.fact('VmRSS') / 1024:.0f} MB, {daemon.fact('Threads')} threads, "
            f"{len(daemon.children())} child processes"
        )
        times = [daemon.commit_to_notice(root, world.source(0)) for root in roots[::100]]
        yield f"commit to notice, no hook: median {statistics.median(times):.2f} s, worst {max(times):.2f} s"
    with open(homes.settings_file(), "a") as settings:
        settings.write("[watch]\nevents = false\n")
    with world.daemon() as daemon:
        yield (
            "commit to notice with no events at all: worst "
            f"{max(daemon.commit_to_notice(root, world.source(0)) for root in roots[1:4]):.1f} s"
        )


def scale(home: Path) -> Iterator[str]:
    """the first scan and a restart, in seconds of CPU with git's"""
    for number in (1000, 5000):
        for folder in ("code", ".local"):
            shutil.rmtree(home / folder, ignore_errors=True)
        roots = _thousand(home, number)
        time.sleep(3)  # so that no file is as new as its check
        for what in ("first scan", "restart"):
            Path(homes.state("daemon.json")).unlink(missing_ok=True)
            with world.daemon() as daemon:
                wait(daemon.is_idle, 900)
                cost = f"{daemon.cpu_seconds_with_children():.1f} s, {daemon.fact('VmRSS') / 1024:.0f} MB"
                time.sleep(3)
                notice = daemon.commit_to_notice(roots[len(what)], world.source(0))
                yield f"{number} workspaces, {what}: {cost}; then a notice in {notice:.2f} s"
                if (number, what) == (5000, "restart"):
                    yield f"… idle: {daemon.idle_percent(600):.3f}% of a core, {daemon.watches()} watches"


def dead(home: Path) -> Iterator[str]:
    """a file of 50,000 references, which is the limit, to files that one commit has removed"""
    root = home / "code/dead"
    names = [f"src/part{number // 100}/file{number}.py" for number in range(50_000)]
    for name in (*names, "src/main.py"):
        world.write(root / name, f"# {name}\n")
    lines = (", ".join(f"`{name}`" for name in names[start : start + 5]) for start in range(0, len(names), 5))
    world.write(root / "AGENTS.md", "".join(f"- See {line}.\n" for line in lines))
    for step in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "Start"), ("rm", "-rq", "src/part*")):
        git(root, *step)
    git(root, "commit", "-qm", "Remove them")
    seconds, megabytes = _cold(root)
    yield f"first check: {seconds:.1f} s, {megabytes:.0f} MB"


def hook(home: Path) -> Iterator[str]:
    """an ordinary commit with and without the hooks, in turns"""
    roots = [world.repository(home / name, 1000, 100, 10) for name in ("plain", "hooked")]
    timed(PROGRAM, "hooks", "install", roots[1])
    times: list[list[float]] = [[], []]
    for number in range(100):
        for root, own in zip(roots, times, strict=True):
            world.write(root / world.source(0), str(number))
            own.append(timed("git", "commit", "-qam", "Edit", cwd=root))
    yield f"added to a commit: {(statistics.median(times[1]) - statistics.median(times[0])) * 1000:.1f} ms"


def review(home: Path) -> Iterator[str]:
    """the daily review of 1,000 workspaces"""
    roots, chance = _thousand(home), random.Random(0)
    timed(PROGRAM, "check", "--all")
    for each in (10, 100):
        lessons = [world.sentence(chance) for _ in range(each * 700)]
        for root in roots:
            fields = f"  **Source**: a task\n  **Date**: {date.today()}\n  **Status**: resolved\n"
            entries = (
                f"- **ID**: LRN-{each}-{n:03d}\n  **Content**: {chance.choice(lessons)}\n{fields}" for n in range(each)
            )
            world.write(root / ".workbuddy/self-improve/LEARNINGS.md", "\n".join(entries))
        yield f"{each * 1000:,} entries, all of them new: {timed(PROGRAM, 'review', 'daily'):.1f} s"
        yield f"{each * 1000:,} entries, the day after: {timed(PROGRAM, 'review', 'daily'):.1f} s"


def endurance(home: Path) -> Iterator[str]:
    """10,000 commits under one daemon; one in ten breaks or heals a memory"""
    root = world.repository(home / "code/app", 30, 10, 10)
    with world.daemon() as daemon:
        for number in range(10_001):
            path = root / world.source(0 if number % 10 == 0 else 1)
            os.unlink(path) if number % 20 == 10 else world.write(path, str(number))
            git(root, "add", "-A")
            git(root, "commit", "-qm", "Change")
            if number in (1000, 5000, 10_000):
                time.sleep(1)
                wait(daemon.is_idle)
                yield f"after {number:,}: {daemon.fact('VmRSS') / 1024:.1f} MB, {daemon.open_files()} open files"
