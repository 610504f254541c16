"""After any sequence of git's and the user's moves, what was kept up step by step equals a check from nothing."""

import random

import pytest

from stilltrue import config, ledger
from stilltrue.check import run
from stilltrue.check.cache import invalidation
from stilltrue.judge.kinds import KINDS
from stilltrue.recall import lookup
from stilltrue.recall.ranking import Pick
from stilltrue.system import paged_map
from tests.support import SOAK, Repo, wait_for

FOLDERS = ("src", "src/core", "lib")
PATHS = [f"{folder}/{name}.py" for folder in FOLDERS for name in ("alpha", "beta", "gamma")]
NOTES = ("AGENTS.md", "src/CLAUDE.md")
CLAIMS = [
    *PATHS,
    *("src/core/", "lib/", "core/", "lib/*.py", "src/**/gamma.py", "beta.py", "core/gamma.py", "src/core/alpha"),
    *("src.core.beta", "SRC/alpha.py", "src/{alpha,gamma}.py", "cd src/core && python beta.py"),
    *("make lint", "make pack", "load_alpha", "load_beta"),
]
COMMITTED = "add edit delete delete rename rename folder unrelated target notes notes ignore".split()
OF_HISTORY = "revert switch switch merge merge amend reset".split()
UNCOMMITTED = "draft stray lose tidy".split()


def notes_of(kind):
    return f".claude/rules/{kind.name}.md"


class World:
    def __init__(self, seed, moves):
        self.chance, self.moves = random.Random(seed), moves
        self.share = self.chance.choice([0.15, 0.4, 0.7])  # a path that no memory names must be followed too
        files = {path: self.code() for path in PATHS[:6]} | {name: self.notes() for name in NOTES}
        self.samples = random.Random(f"samples {seed}")
        for kind in KINDS.values():
            files |= {**kind.sample.before, notes_of(kind): kind.sample.note + "\n"}
        self.repo = Repo(files=files | {"Makefile": "lint:\n"})
        self.repo.git("branch", "side")
        self.subject = "Change"

    def code(self):
        lines = "".join(f"value = {self.chance.random()}\n" for _ in range(6))
        return lines + self.chance.choice(["def load_alpha(): ...\n", "def load_beta(): ...\n", "", ""])

    def notes(self):
        claims = (claim for claim in CLAIMS if self.chance.random() < self.share)
        return "- Be brief.\n" + "".join(f"- Look at `{claim}`.\n" for claim in claims)

    def makefile(self):
        return self.chance.choice(["lint:\n", "pack:\n", "lint:\npack:\n", "all:\n"])

    def step(self):
        move = self.chance.choice(self.moves)
        present = [path for path in PATHS if (self.repo.path / path).exists()]
        absent = [path for path in PATHS if path not in present]
        if move not in OF_HISTORY and self.samples.random() < 0.5:
            self.play(self.samples.choice(list(KINDS.values())), is_broken=self.samples.random() < 0.6)
        if move in OF_HISTORY:
            self.rewrite(move)
        elif move in UNCOMMITTED:
            self.scribble(move, present, absent)
        else:
            self.repo.write(self.change(move, present, absent))
            self.repo.git("add", "--all", "--force")
            self.repo.commit(message=self.subject)
        return move

    def play(self, kind, is_broken):
        """Puts the files of a kind's sample into the state in which its note holds, or the one that breaks it."""
        whole = dict.fromkeys(kind.sample.after) | kind.sample.before
        files = whole | kind.sample.after if is_broken else whole
        self.subject = (is_broken and kind.sample.subject) or "Change"
        self.repo.write({path: text for path, text in files.items() if text or (self.repo.path / path).exists()})

    def change(self, move, present, absent):
        choose = self.chance.choice
        if move == "add" and absent:
            return {choose(absent): self.code()}
        if move in ("edit", "delete") and present:
            return {choose(present): self.code() if move == "edit" else None}
        if move == "rename" and present and absent:
            old = choose(present)
            return {choose(absent): self.repo.read(old) + choose(["", "# edited\n"]), old: None}
        if move == "folder":
            old, new = self.chance.sample(FOLDERS[1:], 2)
            paths = [path for path in present if path.startswith(old)]
            return {path.replace(old, new): self.repo.read(path) for path in paths} | dict.fromkeys(paths)
        if move == "target":
            return {"Makefile": self.makefile()}
        if move == "notes":
            return {choose(NOTES): self.notes()}
        if move == "ignore":
            return {".gitignore": choose(["", "gamma.py\n", "lib/\n"])}
        return {f"docs/{self.chance.random()}.txt": "text"}

    def rewrite(self, move):
        repo = self.repo
        repo.git("reset", "-q", "--hard")
        other = "side" if repo.git("branch", "--show-current") == "main" else "main"
        if move == "switch":
            repo.git("switch", "-q", "--force", other)
        elif move == "amend":
            repo.git("commit", "-q", "--amend", "--allow-empty", "-m", "Amended")
        elif move == "reset":
            repo.run_git("reset", "-q", "--hard", "HEAD~1")
        elif repo.run_git(move, "--no-edit", "HEAD" if move == "revert" else other).returncode:
            repo.git("reset", "-q", "--hard")

    def scribble(self, move, present, absent):
        if move == "draft":
            self.repo.write({"Makefile": self.makefile()})
        elif move == "stray" and absent:
            self.repo.write({self.chance.choice(absent): self.code()})
        elif move == "lose" and present:
            self.repo.write({self.chance.choice(present): None})
        else:
            self.repo.git("reset", "-q", "--hard")
            self.repo.git("clean", "-fdq")

    def from_nothing(self, only_committed=False):
        with ledger.opened(persistent=False) as empty:
            run.check(empty, str(self.repo.path), config.Settings())
            return self.state(empty, only_committed)

    def state(self, opened, only_committed=False):
        """The source of words that git does not have depends on when they were first seen."""
        row = opened.workspaces.get(str(self.repo.path))
        findings = [
            (f.file, f.line, f.text, f.status, f.severity, f.moved_to, f.broken_by) for f in opened.checks.findings(row)
        ]
        memories = [
            (m.file, m.line, m.state, m.source if m.source_kind == "history" or not only_committed else None)
            for m in opened.memories.of(row)
        ]
        return row.head, row.memories, row.references, findings, memories


PLAYS = {
    "commits": COMMITTED,
    "history": COMMITTED + OF_HISTORY,
    "work tree": COMMITTED + OF_HISTORY + UNCOMMITTED * 2,
}


# These reach rare states: merges, a memory that changes its file, a folder that goes and comes back between two checks,
# and a folder that two branches add.
TELLING = [("history", 5), ("history", 19), ("history", 43), ("history", 54), ("work tree", 20), ("work tree", 21)]
CASES = [(kind, seed) for kind in PLAYS for seed in range(100 if SOAK else 3)]


@pytest.mark.parametrize(("kind", "seed"), sorted({*CASES, *TELLING}))
def test_the_incremental_check(kind, seed, monkeypatch):
    # As in a large workspace, most pages stay unread and the tree is not walked after a commit.
    monkeypatch.setattr(paged_map, "KEYS_PER_PAGE", 2)
    monkeypatch.setattr(invalidation, "SMALL_TREE", 0)
    world, moves = World(f"{kind} {seed}", PLAYS[kind]), []
    with ledger.opened() as kept:
        for _ in range(25):
            moves.append([world.step() for _ in range(world.chance.choice([1, 1, 3]))])
            after_commit = kind != "work tree" and world.chance.random() < 0.8
            run.check(kept, str(world.repo.path), config.Settings(), after_commit=after_commit)
            assert world.state(kept) == world.from_nothing(), moves


@pytest.mark.parametrize("seed", range(60 if SOAK else 4))
def test_worktrees_that_come_and_go_and_a_repository_that_moves(seed):
    world, moves = World(f"worktrees {seed}", [move for move in PLAYS["work tree"] if move != "switch"]), []
    main, linked, chance = world.repo, [], random.Random(seed)
    with ledger.opened() as kept:
        for number in range(20):
            moves.append(move := chance.choice(["add", "add", "remove", "move", "private", "work", "work", "work"]))
            world.repo = chance.choice([main, *linked])
            if move == "add":
                start = chance.choice(["HEAD", "side"])
                linked.append(main.worktree(f"trees/w{number}", "-b", f"w{number}", start))
                world.repo = linked[-1]
            elif move == "remove" and linked:
                main.remove(linked.pop(chance.randrange(len(linked))))
                world.repo = main
            elif move == "move":
                run.check(kept, str(main.path), config.Settings())
                main.relocate(f"code/app{number}")
                main.git("worktree", "repair")
            elif move == "private":
                is_there = (world.repo.path / "CLAUDE.local.md").exists()
                # Words that a tracked file once had would keep their source, which a new ledger cannot know.
                notes = world.notes().replace("Look", f"Peek {number}").replace("Be brief", f"Hush {number}")
                world.repo.write({"CLAUDE.local.md": None if is_there else notes})
            else:
                moves.append([world.step() for _ in range(2)])
            run.check(kept, str(world.repo.path), config.Settings())
            assert world.state(kept, only_committed=True) == world.from_nothing(only_committed=True), moves
            run.check(kept, str(main.path), config.Settings())
            assert set(run.present(kept, config.Settings())) == {row.path for row in kept.workspaces.all()}
            assert {row.path for row in kept.workspaces.all()} == {str(one.path) for one in (main, *linked)}


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_fires_on_its_sample_and_heals(name):
    world, kind = World(name, COMMITTED), KINDS[name]

    def step(is_broken):
        world.play(kind, is_broken)
        is_taken_back = kind.sample.subject and not is_broken
        world.repo.commit(message=f"This reverts commit {world.repo.head}" if is_taken_back else world.subject)
        row = run.check(kept, str(world.repo.path), config.Settings(), after_commit=True)
        assert world.state(kept) == world.from_nothing()
        [memory] = kept.memories.in_file(row, notes_of(kind))
        found = [f for f in kept.checks.findings(row) if f.file.startswith(".claude/")]
        return memory.state, [(f.file, f.kind, f.status, f.severity, f.broken_by.id) for f in found]

    with ledger.opened() as kept:
        for _ in range(2):
            assert step(is_broken=False) == ("unanchored" if kind.sample.subject else "fresh", [])
            assert step(is_broken=True)[1] == [
                (notes_of(kind), name, kind.sample.status, kind.sample.severity, world.repo.head)
            ]


@pytest.mark.parametrize("seed", range(40 if SOAK else 3))
def test_recall_withholds_just_what_a_check_from_nothing_finds(seed):
    world = World(f"recall {seed}", PLAYS["work tree"])
    world.repo.commit(
        {
            "CLAUDE.md": "- Run `just -f tasks.just db::migrate`.\n- Run `task start:billing`.\n",
            "tasks.just": "mod db\n",
            "db.just": "migrate:\n",
            "Taskfile.yml": "tasks:\n  start:*: {}\n",
        }
    )
    with ledger.opened() as kept:
        for _ in range(15):
            world.step()
            with ledger.opened(persistent=False) as empty:
                row = run.check(empty, root := str(world.repo.path), config.Settings())
                lines = {memory.id: (memory.file, memory.line) for memory in empty.memories.of(row)}
                broken = {
                    lines[f.memory]
                    for f in empty.checks.findings(row)
                    if f.status != "unknown"
                    and f.kind != "count"
                    and (f.severity == "error" or not f.broken_by or f.reason in ("written-later", "edited-later"))
                }
            # One hit at a time, so that no other hit's doubt brings on the check that this one needs.
            for place in world.chance.sample(sorted(lines.values()), min(6, len(lines))):

                def pick(scopes, place=place):
                    memories = (memory for scope in scopes for memory in kept.memories.of(scope))
                    return [Pick(memory, "", "", True) for memory in memories if (memory.file, memory.line) == place]

                result = lookup.gather(kept, root, config.Settings(), pick)
                if place[0] not in {file.name for file in kept.checks.files(kept.workspaces.get(root))}:
                    continue  # a new instruction file is no hit until a check has met it
                assert (len(result.withheld), len(result.recalled)) == ((1, 0) if place in broken else (0, 1)), place


@pytest.mark.parametrize("seed", range(20 if SOAK else 2))
def test_the_daemon(seed, start):
    world = World(seed, PLAYS["history"])
    start().settle()
    for _ in range(5):
        for _ in range(6):
            world.step()
        expected = world.from_nothing()
        with ledger.opened() as kept:
            wait_for(lambda kept=kept, expected=expected: world.state(kept) == expected)
