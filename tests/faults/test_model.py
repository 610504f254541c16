"""After any sequence of git's and the user's moves, what was kept up step by step equals a check from nothing."""

import random

import pytest

from stilltrue import config, ledger
from stilltrue.check import run
from tests.support import SOAK, Repo, wait_for

PATHS = [f"{folder}/{name}.py" for folder in ("src", "src/core", "lib") for name in ("alpha", "beta", "gamma")]
CLAIMS = [
    *PATHS,
    "src/core/",
    "lib/*.py",
    "beta.py",
    "core/gamma.py",
    "make lint",
    "make pack",
    "load_alpha",
    "load_beta",
]


class World:
    def __init__(self, seed):
        self.chance, self.serial = random.Random(seed), 0
        self.repo = Repo(
            files={path: self.code() for path in PATHS[:6]} | {"Makefile": "lint:\n", "AGENTS.md": self.notes()}
        )
        self.repo.git("branch", "side")

    def code(self):
        self.serial += 1
        lines = "".join(f"value = {self.chance.random()}\n" for _ in range(6))
        return lines + self.chance.choice(["def load_alpha(): ...\n", "def load_beta(): ...\n", "", ""])

    def notes(self):
        return "".join(f"- Look at `{claim}`.\n" for claim in CLAIMS if self.chance.random() < 0.7)

    def step(self):
        repo, chance = self.repo, self.chance
        present = [path for path in PATHS if (repo.path / path).exists()]
        absent = [path for path in PATHS if path not in present]
        move = chance.choice(
            (
                "add edit delete delete rename rename unrelated target notes revert switch switch merge merge amend "
                "reset"
            ).split()
        )
        if move == "add" and absent:
            repo.commit({chance.choice(absent): self.code()})
        elif move in ("edit", "delete") and present:
            repo.commit({chance.choice(present): self.code() if move == "edit" else None})
        elif move == "rename" and present and absent:
            old = chance.choice(present)
            repo.commit({chance.choice(absent): repo.read(old) + "# edited\n" * chance.randrange(2), old: None})
        elif move == "target":
            repo.commit({"Makefile": chance.choice(["lint:\n", "pack:\n", "lint:\npack:\n", "all:\n"])})
        elif move == "notes":
            repo.commit({"AGENTS.md": self.notes()})
        elif move == "switch":
            repo.git("switch", "-q", "side" if repo.git("branch", "--show-current") == "main" else "main")
        elif move in ("revert", "merge"):
            other = "side" if repo.git("branch", "--show-current") == "main" else "main"
            if repo.run_git(move, "--no-edit", "HEAD" if move == "revert" else other).returncode:
                repo.git("reset", "-q", "--hard")
        elif move == "amend":
            repo.git("commit", "-q", "--amend", "--allow-empty", "-m", "Amended")
        elif move == "reset":
            repo.run_git("reset", "-q", "--hard", "HEAD~1")
        else:
            repo.commit({f"docs/{chance.random()}.txt": "text"})
        return move

    def from_nothing(self):
        with ledger.opened(lasting=False) as empty:
            run.check(empty, str(self.repo.path), config.Settings())
            return self.state(empty)

    def state(self, opened):
        row = opened.workspaces.get(str(self.repo.path))
        findings = [
            (f.line, f.text, f.status, f.severity, f.moved_to, f.broken_by) for f in opened.checks.findings(row)
        ]
        return row.head, findings, [(m.line, m.state, m.source) for m in opened.memories.of(row)]


# The last three once found faults in how merges were recorded.
@pytest.mark.parametrize("seed", range(150) if SOAK else [*range(5), 25, 65, 113])
def test_the_incremental_check(seed):
    world, moves = World(seed), []
    if world.chance.random() < 0.5:
        world.repo.commit({"AGENTS.md": world.repo.read("AGENTS.md") + "- Be brief.\n"})
    with ledger.opened() as kept:
        for _ in range(25):
            moves += [world.step() for _ in range(world.chance.choice([1, 1, 3]))]
            run.check(kept, str(world.repo.path), config.Settings(), after_commit=True)
            assert world.state(kept) == world.from_nothing(), moves


@pytest.mark.parametrize("seed", range(20 if SOAK else 2))
def test_the_daemon(seed, start):
    world = World(1000 + seed)
    start().settle()
    for _ in range(5):
        for _ in range(6):
            world.step()
        expected = world.from_nothing()
        with ledger.opened() as kept:
            wait_for(lambda kept=kept, expected=expected: world.state(kept) == expected)
