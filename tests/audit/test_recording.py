"""What `audit --record` takes and refuses, and what a reading does to its memory."""

import json

import pytest

from tests.audit.shop import KIND, MODES, NET, NOTES, RETRIES, RETRY, answer, due, memory, read, send, shop
from tests.support import Repo, ask, cli, inbox, put, spawn, stored

SECRET = "ghp_" + "x7Kq9ZpL2mVb8RtY4nWc6JdH3sFa5GeU1oXi"


def test_a_read_memory_has_its_paths_and_its_date():
    repo = shop()
    assert (memory(repo)["state"], memory(repo)["read_at"], memory(repo)["verified_at"]) == ("unanchored", None, None)
    read(repo, RETRIES)
    found = memory(repo)
    assert (found["state"], found["paths"], found["read_commit"]) == ("fresh", ["src/net.py"], repo.head)
    assert (found["reading"], found["due"]) == ({"verdict": "true", "reader": "claude", "shared": False}, None)
    day = f"read on {found['read_at'][:10]}"
    for command in (["list"], ["show", found["id"]], ["recall", "how often is a request tried"], ["stamp", "--diff"]):
        assert (day in (text := repo.cli(*command).out), "src/net.py" in text) == (True, True), command
    assert repo.ask("show", found["id"])["evidence"] == [RETRIES | {"ends_line": True}]
    repo.cli("stamp")
    assert (memory(repo)["due"], repo.findings(), repo.cli("stamp", "--diff").out) == (None, [], "")


@pytest.mark.parametrize(
    ("item", "reason"),
    [
        ({"file": "src/net.py", "quote": "RETRIES = 4"}, "the nearest is line 3: RETRIES = 3"),
        ({"file": "src/net.py", "quote": "import time\nRETRY = 3"}, "the nearest is line 3: RETRIES = 3"),
        ({"file": "src/net.py", "quote": "TRIES = 3"}, "does not have that quote"),
        ({"file": "src/net.py", "quote": "timeout=3"}, "does not have that quote"),
        ({"file": "src/net.py", "quote": "("}, "too short"),
        ({"file": "src/net.py", "quote": ""}, "an item of `evidence` is"),
        ({"file": "src/net.py", "quote": "x" * 1001}, "may have 1,000 characters"),
        (RETRIES | {"within": "ping"}, "`ping` in src/net.py does not have"),
        (RETRIES | {"within": "pong"}, "does not define `pong`"),
        (RETRIES | {"file": "net.py"}, "did you mean src/net.py?"),
        (RETRIES | {"file": "src"}, "src is a folder"),
        (RETRIES | {"file": "logo.png"}, "not text"),
        ({"file": "CLAUDE.md", "quote": RETRY}, "is a memory file"),
        ({"file": "alias.txt", "quote": RETRY}, "is a memory file"),
        ({"file": "../outside.py", "quote": "RETRIES = 3"}, "outside the repository"),
        ({"file": "away.py", "quote": "RETRIES = 3"}, "outside the repository"),
        ({"file": ".git/config", "quote": "bare = false"}, "outside the repository"),
        ({"file": ".env", "quote": "RETRIES = 3"}, "git ignores .env"),
        ({"file": "a\0b"}, "outside the repository"),
        ({"file": "src/gone.py"}, "is not in the repository"),
        ({"members": "src/net.py"}, "is not a folder"),
        ({"members": ["net.py"]}, "an item of `evidence` is"),
        ({"absent": "sleep", "under": "src"}, "src/net.py:13 has time.sleep(2**attempt)"),
        ({"absent": "*.py", "under": "."}, "there is src/cart.py"),
        ({"absent": "./src/"}, "there is src"),
        (RETRIES | {"quote": "TRIES = 3"}, "as whole words in a row; the nearest is line"),
        ({"absent": "sleep", "under": "lib"}, "lib is not in the repository"),
        ({"file": 3}, "`file` must be a string"),
        ("src/net.py", "an item of `evidence` is"),
    ],
)
def test_a_citation_that_does_not_hold_is_refused(item, reason):
    repo = shop(**{".gitignore": ".env\n", ".env": "RETRIES = 3\n", "logo.png": b"\x89PNG\0\0\0\x01\0"})
    (repo.path / "away.py").symlink_to(put("code/outside.py", NET))
    (repo.path / "alias.txt").symlink_to("CLAUDE.md")
    result = send(repo, answer(repo, RETRIES, item))
    assert (result.status, result.json["recorded"]) == (2, [])
    assert reason in result.json["refused"][0]["reason"]
    assert reason in result.err


def test_good_lines_are_kept_beside_bad_ones():
    repo = shop()
    lines = [
        "not JSON",
        json.dumps(answer(repo, RETRIES)),
        json.dumps({"id": "ffffffff", "verdict": "advice"}),
        json.dumps(answer(repo, words=MODES)),
        json.dumps(answer(repo, words=KIND, verdict="maybe")),
        "7",
    ]
    result = spawn("audit", "--record", "-", cwd=repo.path, stdin="\n".join(lines))
    assert (result.status, result.out) == (2, "Recorded 1 reading: 1 true. Refused 5. 2 left.\n")
    for part in (
        "line 1 was",
        "line 3 (ffffffff) was refused: no memory",
        "need `evidence`",
        "must be one of",
        "line 6",
    ):
        assert part in result.err
    assert "there are no answers" in spawn("audit", "--record", "-", cwd=repo.path).err
    assert "no such file" in repo.cli("audit", "--record", "nothing.jsonl").err


@pytest.mark.parametrize(
    "form",
    [
        lambda rows: ("\ufeff" + "\r\n\r\n".join(map(json.dumps, rows))).encode(),
        lambda rows: "\r\n".join(map(json.dumps, rows)).encode("utf-16"),
        lambda rows: json.dumps(rows, indent=2),
        lambda rows: "```json\n" + ",\n".join(json.dumps(row, indent=1) for row in rows) + "\n```\n",
    ],
)
def test_answers_as_they_are_really_saved(form):
    repo = shop()
    rows = [
        answer(repo, RETRIES | {"file": str(repo.path / "src/net.py")}, verdict=True, why=None),
        repo.ask("audit")["memories"][2] | {"verdict": "Advice"},
    ]
    assert repo.cli("audit", "--record", put("answers.jsonl", form(rows))).status == 0
    assert due(repo) == [(MODES, "unread")]


def test_a_note_that_was_just_written_gets_its_evidence_at_once():
    repo = shop()
    repo.write({"src/mail.py": "BATCH = 50\n", "CLAUDE.md": NOTES + "- Mail goes out\n  in batches.\n"})
    evidence = [{"file": "src/mail.py", "quote": "BATCH = 50"}]
    assert send(repo, {"file": "CLAUDE.md", "line": 12, "verdict": "true", "evidence": evidence}).status == 0
    repo.commit()
    assert (memory(repo, "Mail")["paths"], memory(repo, "Mail")["due"]) == (["src/mail.py"], None)


def test_false_is_a_warning_with_a_suggestion_and_is_withheld():
    repo = shop(NOTES.replace("is tried three", "is\n  tried three").replace("three", "five"))
    read(repo, RETRIES, words="five", verdict="false", why="It is three.", correction=RETRY)
    [finding] = repo.findings()
    assert (finding["kind"], finding["status"], finding["severity"]) == ("reading", "outdated", "warning")
    assert (finding["fixable"], finding["suggestions"], finding["line"]) == (False, [RETRY], 5)
    assert "claude read this as false on" in finding["message"]
    assert (repo.cli("check").status, repo.cli("check", "--strict").status) == (0, 1)
    assert (repo.findings("--skip", "reading"), inbox()) == ([], [])
    recalled = repo.ask("recall", "how often is a request tried")
    assert (recalled["recalled"], "It is three." in recalled["withheld"][0]["reason"]) == ([], True)
    repo.cli("fix", "--yes")
    assert "five" in repo.read("CLAUDE.md")
    repo.cli("fix", stdin="1\n")
    assert repo.read("CLAUDE.md") == NOTES.replace("is tried", "is\n  tried")
    assert (repo.findings(), memory(repo, "three")["due"]) == ([], "edited")


def test_false_ends_when_it_is_dismissed_overruled_or_loses_its_evidence():
    repo = shop()
    read(repo, RETRIES, verdict="false")
    cli("dismiss", repo.findings()[0]["id"])
    assert repo.findings() == []
    cli("enable", memory(repo)["id"])
    repo.commit({"src/net.py": NET.replace("= 3", "= 5")})
    assert (repo.findings(), memory(repo)["due"]) == ([], "evidence")
    repo.commit({"src/net.py": NET})
    assert len(repo.findings()) == 1
    read(repo, {"file": "src/cart.py"})
    repo.commit({"src/cart.py": None})
    assert (repo.findings(), memory(repo)["due"]) == ([], "evidence")


def test_a_reading_follows_its_memory_until_its_words_change():
    repo = shop()
    read(repo, RETRIES)
    repo.commit({"CLAUDE.md": f"- {KIND}\n", "src/AGENTS.md": "## Retries\n\n1. A request is\n   tried three times.\n"})
    assert (memory(repo, "three")["paths"], memory(repo, "three")["due"]) == (["src/net.py"], None)
    repo.commit({"src/AGENTS.md": "## Retries\n\n1. A request is\n   tried four times.\n"})
    assert (memory(repo, "four")["read_at"], memory(repo, "four")["due"]) == (None, "edited")


def test_worktrees_share_readings_and_each_branch_keeps_its_own():
    repo = shop()
    task = repo.worktree("task")
    task.memories()
    read(repo, RETRIES)
    assert memory(task)["due"] is None
    task.commit({"src/net.py": NET.replace("= 3", "= 1 + 2")})
    assert (memory(task)["due"], memory(repo)["due"]) == ("evidence", None)
    read(task, {"file": "src/net.py", "quote": "RETRIES = 1 + 2"})
    assert (memory(task)["due"], memory(repo)["due"]) == (None, None)
    repo.remove(task)
    repo.git("merge", "-q", "task")
    ask("review", "monthly")
    repo.relocate("code/moved")
    assert (memory(repo)["due"], memory(repo)["state"]) == (None, "fresh")


def test_no_secret_is_stored_exported_or_confirmed(home):
    line = f'TOKEN = "{SECRET}"'
    repo = shop(**{"src/keys.py": f"{line}\nLIMIT = 9\n"})
    read(repo, {"file": "src/keys.py", "quote": f"{line}\nLIMIT = 9"}, why=f"It has {SECRET}")
    for guess in (SECRET[4:20], SECRET[4:19] + "0"):
        result = send(repo, answer(repo, {"file": "src/keys.py", "quote": guess}))
        assert (result.status, SECRET[4:12] in result.out) == (2, False)
    repo.cli("audit", "--export")
    assert (stored(home, SECRET[4:20]), "[secret]" in repo.read(".stilltrue/readings.jsonl")) == ([], True)
    repo.commit({"src/keys.py": 'TOKEN = "another"\nLIMIT = 9\n'})
    assert memory(repo)["due"] is None
    repo.commit({"src/keys.py": f"{line}\nLIMIT = 8\n"})
    assert (memory(repo)["due"], SECRET[4:12] in repo.cli("audit").out) == ("evidence", False)


def test_a_folder_without_git():
    repo = Repo(init=False)
    repo.write({"src/net.py": NET, "CLAUDE.md": NOTES})
    cli("workspaces", "add", repo.path)
    read(repo, RETRIES, {"members": "src"}, {"absent": "thread", "under": "src"})
    assert (memory(repo)["due"], memory(repo)["read_commit"]) == (None, None)
    repo.write({"src/net.py": NET + "import thread\n"})
    assert memory(repo)["due"] == "evidence"
