"""Real repositories, a real daemon and the real command, in a scratch home folder."""

import contextlib
import hashlib
import io
import itertools
import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import sysconfig
import time
import zlib
from pathlib import Path
from typing import NamedTuple

import pytest

from stilltrue.cli import main
from stilltrue.notes import logs

PROGRAM = os.path.join(sysconfig.get_path("scripts"), "stilltrue")
TOOLS = Path(__file__).parents[1] / ".tools"
SOAK = bool(os.environ.get("STILLTRUE_SOAK"))
AUTH = "- Tokens are refreshed in `src/auth.py`.\n"
# Each commit is a second later than the one before, however fast a test makes them.
_ticks = itertools.count(int(time.time()) - 100_000)


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def cli(*arguments, cwd=None, stdin=""):
    """Runs the command in this process, through its own error boundary."""
    out, err, before = io.StringIO(), io.StringIO(), sys.stdin
    sys.stdin = io.StringIO(stdin)
    try:
        with contextlib.chdir(cwd or Path.home()), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            main.run(list(map(str, arguments)))
    except SystemExit as stop:
        assert "unexpected" not in err.getvalue(), err.getvalue() + log_text()
        return Result(stop.code, out.getvalue(), err.getvalue())
    finally:
        sys.stdin = before


def ask(*arguments, cwd=None):
    result = cli(*arguments, "--format", "json", cwd=cwd)
    assert result.status in (0, 1), result.err
    assert result.json["version"] == 1
    return result.json


def spawn(*arguments, cwd=None, stdin="", **options):
    done = subprocess.run(
        [PROGRAM, *map(str, arguments)],
        cwd=cwd or Path.home(),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=120,
        **options,
    )
    assert "Traceback" not in done.stderr
    return Result(done.returncode, done.stdout, done.stderr)


def log_text():
    path = Path.home() / ".local/state/stilltrue/stilltrue.log"
    return path.read_text() if path.exists() else ""


def put(path, content):
    path = Path.home() / path
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode(errors="surrogateescape"))
    return path


def configure(text):
    return put(".config/stilltrue/config.toml", text)


def wait_for(condition, seconds=40):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"the condition never held\n{log_text()[-3000:]}"
        time.sleep(0.03)
    return value


def tool(name):
    """Returns a program's path: the copy that `.ci/tools` installs, or else the system's."""
    if found := shutil.which(name, path=os.pathsep.join([*map(str, TOOLS.glob("*/bin")), os.environ["PATH"]])):
        return found
    assert not os.environ.get("STILLTRUE_REQUIRE_TOOLS"), f"{name} is not installed"
    pytest.skip(f"{name} is not installed")


def body(name, lines=8):
    """Content that git will not take for a copy of any other file."""
    digests = (hashlib.sha256(f"{name} {number}".encode()).hexdigest()[:16] for number in range(lines))
    return "".join(f"# line {number} of {name} {digest}\n" for number, digest in enumerate(digests))


def package(**sections):
    return json.dumps(sections, indent=2) + "\n"


class Repo:
    def __init__(self, path="code/app", files=None, init=True):
        self.path = Path.home() / path
        self.path.mkdir(parents=True, exist_ok=True)
        if init:
            self.git("init", "-q", "-b", "main")
        if files:
            self.commit(files, "Start")

    def run_git(self, *arguments, at=None):
        when = f"{int(at or next(_ticks))} +0000"
        environment = os.environ | {"GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when}
        return subprocess.run(
            ["git", *map(str, arguments)],
            cwd=self.path,
            env=environment,
            capture_output=True,
            text=True,
            errors="replace",
        )

    def git(self, *arguments, at=None):
        done = self.run_git(*arguments, at=at)
        assert done.returncode == 0, done.stderr
        return (done.stdout + done.stderr).strip()

    def write(self, files):
        """A value of None deletes the file, and ... gives it content of its own."""
        for name, content in files.items():
            if content is None:
                shutil.rmtree(self.path / name) if (self.path / name).is_dir() else (self.path / name).unlink()
            else:
                put(self.path / name, body(name) if content is ... else content)

    def read(self, name):
        return (self.path / name).read_text()

    def commit(self, files=None, message="Change", at=None):
        self.write(files or {})
        self.git("add", "-A")
        self.said = self.git("commit", "-q", "--allow-empty", "-m", message, at=at)
        return self.head

    def move(self, old, new, message="Move"):
        (self.path / new).parent.mkdir(parents=True, exist_ok=True)
        self.git("mv", "--", old, new)
        return self.commit(message=message)

    def clone(self, path, *options):
        self.git("clone", "-q", *options, f"file://{self.path}", Path.home() / path)
        return Repo(path, init=False)

    def worktree(self, path, *options):
        """Adds a linked worktree, on a new branch of its own name unless the options say otherwise."""
        self.git("worktree", "add", "-q", Path.home() / path, *options)
        return Repo(path, init=False)

    def remove(self, worktree):
        self.git("worktree", "remove", "--force", worktree.path)

    def remember(self, files):
        """Writes Claude Code's auto-memory for this very path, and returns its folder."""
        folder = Path.home() / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(self.path)) / "memory"
        for name, content in files.items():
            put(folder / name, content)
        return folder

    def relocate(self, path):
        (Path.home() / path).parent.mkdir(parents=True, exist_ok=True)
        self.path = self.path.rename(Path.home() / path)

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")

    def cli(self, *arguments, stdin=""):
        return cli(*arguments, cwd=self.path, stdin=stdin)

    def ask(self, *arguments):
        return ask(*arguments, cwd=self.path)

    def findings(self, *options):
        return self.ask("check", *options)["findings"]

    def verdicts(self):
        return [(finding["text"], finding["status"], finding["moved_to"]) for finding in self.findings()]

    def memories(self, *options):
        return self.ask("list", *options)["memories"]


class Daemon:
    def __init__(self, command=(PROGRAM, "daemon"), **options):
        self.output = Path.home() / f"daemon-{time.monotonic_ns()}.out"
        with self.output.open("w") as stream:
            self.process = subprocess.Popen(command, stdout=stream, stderr=stream, cwd=Path.home(), **options)

    def settle(self):
        def is_idle():
            assert self.process.poll() is None, self.output.read_text()
            try:
                report = json.loads((Path.home() / ".local/state/stilltrue/daemon.json").read_text())
            except FileNotFoundError:
                return False
            return report["pid"] == self.process.pid and report["pending"] == 0

        wait_for(is_idle)
        return self

    def stop(self, how=signal.SIGTERM):
        if self.process.poll() is None:
            self.process.send_signal(how)
        status = self.process.wait(30)
        assert "Traceback" not in self.output.read_text()
        return status


def executable(path, text):
    put(path, text).chmod(0o755)
    return path


def listing(folder):
    return {
        str(path): (
            path.lstat().st_mode,
            os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes(),
        )
        for path in folder.rglob("*")
    }


def captured(name="LEARNINGS.md"):
    """Returns the entries of every log of that name."""
    paths = (path for path in Path.home().rglob(name) if "backups" not in path.parts)
    return [found for path in paths for found in logs.entries(path.read_text())]


def inbox():
    return ask("inbox")["notices"]


def entry(number, content, status="resolved", source="a task", date="2026-05-08", prefix="LRN", **more):
    fields = {
        "Type": "correction",
        "Content": content,
        "Source": source,
        "Date": date,
        "Priority": "medium",
        "Status": status,
    }
    fields |= {name.replace("_", " ").title(): value for name, value in more.items()}
    return (
        f"- **ID**: {prefix}-{str(date).replace('-', '')}-{number:03d}\n"
        + "".join(f"  **{k}**: {v}\n" for k, v in fields.items())
        + "\n"
    )


def stored(home, text):
    """Returns the names of stilltrue's own files that hold the text, looking into the ledger's compressed pages too."""
    files = [(path.name, path.read_bytes()) for path in (home / ".local").rglob("*") if path.is_file()]
    if (path := home / ".local/share/stilltrue/ledger.db").exists():
        with contextlib.closing(sqlite3.connect(path)) as ledger:
            files += (("pages", zlib.decompress(data)) for (data,) in ledger.execute("SELECT data FROM pages"))
    return [name for name, data in files if text.encode() in data]
