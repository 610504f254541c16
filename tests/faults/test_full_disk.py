"""A real file system that fills up: a small tmpfs, in a mount namespace of the test's own."""

import contextlib
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.agents.events import transcript, typed
from tests.support import AUTH, PROGRAM, configure, log_text, wait_for

MOUNT = 'mount -t tmpfs -o size=2m none "$0" && echo ready && exec cat'


class Disk:
    def __init__(self, folder, pid):
        self.outside = Path(f"/proc/{pid}/root{folder}")  # how the test reaches it
        self.program = ("nsenter", f"--target={pid}", "--user", "--mount", "--preserve-credentials", PROGRAM)

    def fill(self):
        with pytest.raises(OSError, match="No space left"):
            (self.outside / "ballast").write_bytes(bytes(3 << 20))

    def free(self):
        (self.outside / "ballast").unlink()

    def run(self, *arguments, stdin=""):
        return subprocess.run([*self.program, *arguments], input=stdin, capture_output=True, text=True, timeout=60)


@pytest.fixture
def small_disk():
    with contextlib.ExitStack() as stack:

        def mount(folder):
            if not (shutil.which("unshare") and shutil.which("nsenter")):
                pytest.skip("it needs Linux's namespaces")
            folder.mkdir(parents=True)
            command = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", MOUNT, folder]
            holder = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
            if not holder.stdout.readline():
                pytest.skip("this system lets no user mount a tmpfs")
            return Disk(folder, holder.pid)

        yield mount


def test_the_daemon_tells_once_there_is_room_again(app, home, small_disk, notified, start):
    disk = small_disk(home / ".local/share")
    start((*disk.program, "daemon")).settle()
    disk.fill()
    commit = app.commit({"src/auth.py": None})
    wait_for(lambda: "disk is full" in log_text())
    disk.free()
    app.commit({"other": ...})
    assert [message["commit"] for message in wait_for(notified)] == [commit]


@pytest.mark.parametrize("full", ["code/app/.cursor/rules", ".local/share/stilltrue/backups"])
def test_a_fix_changes_nothing_until_there_is_room(app, home, small_disk, full):
    disk = small_disk(home / full)
    rule = disk.outside / "rule.md" if "rules" in full else app.path / "AGENTS.md"
    rule.write_text(AUTH)
    app.commit()
    app.move("src/auth.py", "src/tokens.py")
    disk.fill()
    refused = disk.run("fix", "--yes", app.path)
    assert (refused.returncode, refused.stderr) == (2, "stilltrue: nothing was changed: no space left on device\n")
    assert (rule.read_text(), app.read("CLAUDE.md")) == (AUTH, AUTH)
    assert not [*app.path.rglob("*-tmp"), *disk.outside.rglob("*tmp")]
    disk.free()
    assert disk.run("fix", "--yes", app.path).returncode == 0
    assert "src/tokens.py" in rule.read_text()


@pytest.mark.parametrize("settings", ["", '[promotion]\nmode = "strict"\n'])
@pytest.mark.parametrize("is_new", [True, False], ids=["no ledger yet", "a ledger"])
def test_a_lesson_that_finds_no_room_is_told(app, home, small_disk, notified, is_new, settings):
    configure((home / ".config/stilltrue/config.toml").read_text() + settings)
    disk = small_disk(home / ".local/share")
    if not is_new:
        disk.run("check", app.path)
    event = {"hook_event_name": "Stop", "session_id": "s", "cwd": str(app.path)}
    event["transcript_path"] = transcript(typed("Always tag releases."))

    def said():
        return json.loads(disk.run("agent-hook", stdin=json.dumps(event)).stdout)["systemMessage"]

    disk.fill()
    assert said().startswith('stilltrue could not record "Always tag releases." in ~/.local/share/stilltrue: ')
    assert "Always tag releases." in notified()[0]["text"]
    disk.free()
    assert said().startswith("stilltrue left" if settings else "stilltrue recorded")
