"""A short tour with the real daemon."""

import shlex
import subprocess
import time
from pathlib import Path

from benchmarks import world

FILES = {
    "src/auth.py": "def refresh_token():\n    return 'fresh'\n",
    "src/main.py": "print('hello')\n",
    "Makefile": "test:\n\tpytest\n",
    "CLAUDE.md": (
        "# Notes\n\n- Tokens are refreshed in `src/auth.py`.\n- The entry point is `src/main.py`.\n- Run `make test` "
        "before you push.\n"
    ),
}


def say(text: str) -> None:
    print(f"\n# {text}", flush=True)
    time.sleep(1)


def show(root: Path, line: str) -> None:
    print(f"$ {line}", flush=True)
    subprocess.run(
        [world.PROGRAM if word == "stilltrue" else word for word in shlex.split(line)], cwd=root, check=False
    )


def main() -> None:
    with world.scratch_home() as home:
        root = home / "code/shop"
        for name, text in FILES.items():
            world.write(root / name, text)
        for command in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "Start the shop")):
            world.git(root, *command)
        say("The daemon starts in a scratch home folder, and finds a sample repository by itself.")
        with world.daemon() as daemon:
            world.wait(daemon.is_idle, 30)
            show(root, "stilltrue list")
            say("A commit moves a file. No hook is installed.")
            (root / "src/auth").mkdir()
            show(root, "git mv src/auth.py src/auth/tokens.py")
            show(root, "git commit -qm 'Split the auth module'")
            say(f"The notice arrived {world.wait(lambda: (home / 'notified').stat().st_size, 30):.1f} s later.")
            show(root, "stilltrue inbox")
            show(root, "stilltrue check")
            say("Mending the memory resolves the notice.")
            show(root, "stilltrue fix --yes")
            show(root, "stilltrue inbox")
    say("The daemon has stopped, and the scratch folder is gone.")


main()
