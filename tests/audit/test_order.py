"""Which memories an agent is asked to read, and in what form."""

import pytest

from tests.audit.shop import KIND, MODES, NET, NOTES, RETRIES, RETRY, answer, due, memory, read, send, shop
from tests.support import cli, put

TREE = "```\nsrc/\n├── net.py   # tries again\n└── cart.py  # adds up\n```\n"


def test_it_has_each_memory_under_its_headings():
    repo = shop()
    found, text = repo.ask("audit"), repo.cli("audit").out
    assert found["left"] == 0
    assert found["memories"][0] == {
        "id": memory(repo)["id"],
        "file": "CLAUDE.md",
        "line": 5,
        "end_line": 5,
        "due": "unread",
        "text": f"- {RETRY}",
        "headings": ["Shop", "Network"],
    }
    assert f"## CLAUDE.md > Shop > Network\n[{memory(repo)['id']}]\n5 - {RETRY}\n[" in text
    assert "would have to change if the statement became false" in text
    assert repo.git("status", "--porcelain") == ""


def test_lost_evidence_comes_first_with_its_hunk_and_then_what_is_always_loaded():
    skill = "---\nname: ship\ndescription: Ships\n---\nShipping takes a tag.\n"
    repo = shop(**{".claude/skills/ship/SKILL.md": skill, "A/CLAUDE.md": "Parts are lazy.\n"})
    read(repo, RETRIES, words="Parts are lazy")
    repo.commit({"src/net.py": NET.replace("= 3", "= 5"), "B/CLAUDE.md": "Views are cached.\n"}, "Try harder")
    assert [text for text, _ in due(repo)] == [
        *("Parts are lazy.", RETRY, MODES, KIND, "Views are cached.", "Shipping takes a tag."),
    ]
    first = repo.ask("audit")["memories"][0]
    assert (first["due"], "-RETRIES = 3\n+RETRIES = 5" in first["hunk"]) == ("evidence", True)
    assert f'no longer has `RETRIES = 3`, since {repo.head[:7]} "Try harder"' in repo.cli("audit").out


def test_an_audit_keeps_to_its_budget_and_goes_on_where_it_stopped():
    repo, seen = shop("".join(f"- Rule number {number} is to be kept by all.\n" for number in range(60))), []
    while memories := (found := repo.ask("audit", "--budget", "2500"))["memories"]:
        assert len(repo.cli("audit", "--budget", "2500").out) <= 2500
        assert 5 < len(memories) < 30 or not found["left"]
        seen += (one["line"] for one in memories)
        assert len(seen) + found["left"] == 60
        assert send(repo, *({"id": one["id"], "verdict": "advice"} for one in memories)).json["left"] == found["left"]
    assert seen == list(range(1, 61))
    assert "Nothing is due" in repo.cli("audit").out


def test_a_memory_larger_than_the_budget_is_cut_and_does_not_block_the_rest():
    found = shop(f"- {'Many words. ' * 500}\n- {KIND}\n").ask("audit", "--budget", "10")
    assert (found["left"], found["memories"][0]["text"].endswith("the rest is in its file]")) == (1, True)


@pytest.mark.parametrize("verdict", ["advice", "unknown"])
def test_what_has_no_evidence_is_marked_once(verdict):
    repo = shop()
    read(repo, words=KIND, verdict=verdict)
    repo.commit({"src/net.py": None, "CLAUDE.md": f"- {KIND}\n"})
    assert due(repo) == []
    assert memory(repo, KIND)["state"] == "unanchored"


def test_installed_ignored_and_disabled_memories_are_left_out():
    skill = "---\nname: pdf\ndescription: Reads\n---\nPages are read in order.\n"
    notes = f"- {RETRY}\n- {MODES} <!-- stilltrue: ignore -->\n- {KIND}\n"
    repo = shop(notes, **{".claude/skills/pdf/SKILL.md": skill, ".claude/skills/pdf/LICENSE.txt": "MIT\n"})
    cli("disable", memory(repo, KIND)["id"])
    assert due(repo) == [(RETRY, "unread")]


def test_a_path_limits_it_to_one_file():
    repo = shop(**{"web/AGENTS.md": "Pages are static.\n"})
    assert due(repo, "web/AGENTS.md") == [("Pages are static.", "unread")]
    assert "is not a memory file" in repo.cli("audit", "src/net.py").err
    assert "belongs to no repository" in cli("audit", put(".claude/CLAUDE.md", "- Be brief.\n")).err


def test_a_copy_is_read_once_but_the_same_words_elsewhere_are_not_a_copy():
    repo = shop(NOTES + f"\n## Mail\n\n- {RETRY}\n", **{"AGENTS.md": NOTES, "web/CLAUDE.md": NOTES})
    assert [text for text, _ in due(repo)].count(RETRY) == 3
    read(repo, RETRIES)
    assert [(one["file"], one["line"]) for one in repo.memories() if one["read_at"]] == [
        ("AGENTS.md", 5),
        ("CLAUDE.md", 5),
    ]


def test_a_tree_is_answered_line_by_line():
    repo = shop(TREE)

    def lines():
        return [(one["due"], one.get("lines")) for one in repo.ask("audit")["memories"]]

    read(repo, RETRIES, words="src/", line=3)
    assert lines() == [("unread", [2, 4])]
    send(repo, *(answer(repo, {"file": "src/cart.py"}, words="src/", line=line) for line in (2, 4)))
    assert lines() == []
    repo.commit({"CLAUDE.md": "Layout:\n\n" + TREE.replace("adds up", "sums")})
    read(repo, words="Layout", verdict="advice")
    assert lines() == [("edited", [6])]
    repo.commit({"src/net.py": NET.replace("= 3", "= 5")})
    assert lines() == [("evidence", [5, 6])]
    read(repo, {"members": "src"}, words="src/")
    assert lines() == []
    assert "lines 3 to 7" in send(repo, answer(repo, {"file": "src"}, words="src/", line=9)).err


def test_the_brief_ends_with_the_work_order():
    repo = shop()
    read(repo, RETRIES)
    before = repo.head
    repo.commit({"src/net.py": NET.replace("= 3", "= 5")})
    found = repo.ask("fix", "--brief")
    assert found["rewritten"] == [
        {"memory": memory(repo)["id"], "file": "CLAUDE.md", "line": 5, "anchor": "src/net.py", "since": before}
    ]
    assert found["brief"].index("+RETRIES = 5") < found["brief"].index(MODES)
    assert "has 3 memories to read" in repo.ask("fix", "--brief", "--budget", "1500")["brief"]
    repo.cli("verify", memory(repo)["id"])
    assert repo.ask("fix", "--brief")["rewritten"] == []
