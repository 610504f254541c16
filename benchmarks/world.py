"""A scratch home folder, repositories of any size, and a daemon to look at."""

import contextlib
import json
import os
import random
import statistics
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from stilltrue import homes

PROGRAM = os.path.join(sysconfig.get_path("scripts"), "stilltrue")
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]


@contextlib.contextmanager
def scratch_home() -> Iterator[Path]:
    before = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="stilltrue-") as folder:
        home = Path(folder).resolve()
        for name in (
            *homes.VARIABLES,
            "DBUS_SESSION_BUS_ADDRESS",
            "XDG_RUNTIME_DIR",
            *(n for n in before if n.startswith("GIT_")),
        ):
            os.environ.pop(name, None)
        os.environ["HOME"] = str(home)
        write(
            home / ".gitconfig",
            "[user]\nname = demo\nemail = demo@example.com\n[gc]\nauto = 0\n[init]\ndefaultBranch = main\n",
        )
        notifier = json.dumps(["sh", "-c", 'cat >> "$HOME/notified"'])
        write(home / ".config/stilltrue/config.toml", f"[notify]\ndesktop = false\ncommand = {notifier}\n")
        write(home / "notified", "")
        try:
            yield home
        finally:
            os.environ.clear()
            os.environ.update(before)


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def git(root: Path, *arguments: str, stdin: str | None = None) -> str:
    return subprocess.run(["git", *arguments], cwd=root, input=stdin, check=True, capture_output=True, text=True).stdout


def timed(*command: str | Path, cwd: Path | None = None, stdin: str = "") -> float:
    started = time.perf_counter()
    done = subprocess.run(command, cwd=cwd, input=stdin, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise RuntimeError(f"{command} failed: {done.stderr}")
    return time.perf_counter() - started


def median(measure: Callable[[], float], runs: int) -> float:
    return statistics.median(measure() for _ in range(runs))


def wait(condition: Callable[[], object], seconds: float = 300) -> float:
    """Returns how long it took."""
    started = time.perf_counter()
    while not condition():
        if time.perf_counter() - started > seconds:
            raise TimeoutError("the daemon did not get there")
        time.sleep(0.005)
    return time.perf_counter() - started


def sentence(chance: random.Random, length: int = 8) -> str:
    """Made-up words, a few of them common and most of them rare, as in real text."""
    numbers = (int(20_000 ** chance.random()) + 3000 for _ in range(length))
    return " ".join("".join(_SYLLABLES[number // 52**place % 52] for place in range(3)) + "k" for number in numbers)


def source(number: int) -> str:
    return f"src/p{number // 1000}/d{number // 25 % 40}/m{number}.py"


def repository(root: Path, files: int, commits: int, memories: int) -> Path:
    """One commit in twenty renames a file and one in twenty deletes one. Memory N names `source(N)`, 100 to a file."""
    chance, lines = random.Random(0), []

    def put(path: str, text: str) -> None:
        lines.append(f"M 100644 inline {path}\ndata {len(text)}\n{text}")

    extra = commits // 20 * 2
    for number in range(commits):
        lines.append(
            f"commit refs/heads/main\ncommitter demo <demo@example.com> {1_600_000_000 + number * 60} "
            "+0000\ndata 6\nChange"
        )
        if number == 0:
            for index in range(files + extra // 2):
                put(source(index), f"def work_{index}():\n    return {index}\n")
            for first in range(0, memories, 100):
                notes = (
                    f"- {sentence(chance)}: see `{source(n)}`.\n" for n in range(first, min(first + 100, memories))
                )
                put(
                    f".serena/memories/notes{first}.md",
                    "".join(notes) + f"- An old one: `{source(files + extra // 2 - 1)}`.\n" * bool(extra),
                )
        elif number % 20 == 1 and extra:
            lines.append(f"D {source(files + number // 20)}")
        elif number % 20 == 11 and memories + number // 20 < files:
            lines.append(f"R {source(memories + number // 20)} lib/d{number // 500}/m{number}.py")
        else:
            put(source(index := chance.randrange(memories)), f"def work_{index}():\n    return {number}\n")
    root.mkdir(parents=True)
    git(root, "init", "-q", "--template=")
    git(root, "fast-import", "--quiet", stdin="\n".join(lines) + "\n")
    if commits > 1000:
        git(root, "repack", "-adfq")  # fast-import chains its deltas as no real repository does
    git(root, "reset", "-q", "--hard")
    return root


class Daemon:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.pid = process.pid

    def is_idle(self) -> bool:
        with contextlib.suppress(FileNotFoundError):
            return json.loads(Path(homes.state("daemon.json")).read_text())["pending"] == 0
        return False

    def commit_to_notice(self, root: Path, path: str) -> float:
        """From the start of `git commit` until the `[notify] command` has the notice."""
        wait(self.is_idle)
        notified = Path.home() / "notified"
        size = notified.stat().st_size
        git(root, "rm", "-q", path)
        return timed("git", "commit", "-qm", "Remove it", cwd=root) + wait(lambda: notified.stat().st_size > size)

    # The rest reads /proc, so it is for Linux.
    def fact(self, name: str) -> int:
        return int(Path(f"/proc/{self.pid}/status").read_text().partition(f"\n{name}:")[2].split()[0])

    def cpu_seconds(self) -> float:
        return (
            sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{self.pid}/task").glob("*/schedstat")) / 1e9
        )

    def idle_percent(self, seconds: int = 120) -> float:
        """All HEADs are swept every two minutes, and all memory files every ten."""
        time.sleep(15)  # the next sweep tidies up after the work before
        before = self.cpu_seconds()
        time.sleep(seconds)
        return 100 * (self.cpu_seconds() - before) / seconds

    def watches(self) -> int:
        return sum(path.read_text().count("inotify wd:") for path in Path(f"/proc/{self.pid}/fdinfo").iterdir())

    def cpu_seconds_with_children(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(") ")[2].split()
        return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")

    def children(self) -> Sequence[str]:
        return [pid for path in Path(f"/proc/{self.pid}/task").glob("*/children") for pid in path.read_text().split()]

    def open_files(self) -> int:
        return len(os.listdir(f"/proc/{self.pid}/fd"))


@contextlib.contextmanager
def daemon() -> Iterator[Daemon]:
    with subprocess.Popen([PROGRAM, "daemon"], stdout=subprocess.DEVNULL) as process:
        try:
            yield Daemon(process)
        finally:
            process.terminate()
