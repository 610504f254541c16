"""Two agents' files that were the same until a commit edited only one."""

import pytest

from tests.support import AUTH, Repo

SHARED = "".join(f"- Rule {name}: keep it simple.\n" for name in "abcdefghijkl")
GENERATED = "<!-- Generated from rules/main.md. Do not edit. -->\n"


def drifted(repo):
    return [finding for finding in repo.findings() if finding["kind"] == "copy"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("CLAUDE.md", "AGENTS.md"),
        ("AGENTS.md", ".github/copilot-instructions.md"),
        (".claude/skills/ship/SKILL.md", ".agents/skills/ship/SKILL.md"),
    ],
)
def test_the_other_line_is_a_warning_with_the_new_words(one, other, program):
    repo = Repo(
        files={one: f"# For Claude Code\n{SHARED}- Wait a day.\n", other: f"# For Codex\n{SHARED}- Wait a day.\n"}
    )
    repo.cli("hooks", "install")
    assert drifted(repo) == []
    commit = repo.commit({one: repo.read(one).replace("a day", "a week")})
    assert "of which this was a copy" in repo.said
    repo.commit({"other.txt": ...})
    [finding] = drifted(repo)
    assert (finding["file"], finding["line"], finding["severity"], finding["broken_by"]) == (
        other,
        14,
        "warning",
        commit,
    )
    assert (finding["suggestions"], finding["replacement"]) == (["- Wait a week."], None)
    repo.cli("fix", stdin="1\n")
    assert (repo.read(other), drifted(repo)) == (f"# For Codex\n{SHARED}- Wait a week.\n", [])


def test_added_lines_are_offered_unless_they_are_about_one_agent():
    repo = Repo(files={"CLAUDE.md": SHARED, "AGENTS.md": SHARED})
    repo.commit({"CLAUDE.md": f"- Claude Code should plan first.\n{SHARED}- Tag each release.\n"})
    assert [(finding["line"], finding["suggestions"]) for finding in drifted(repo)] == [(12, ["- Tag each release."])]
    repo.cli("fix", stdin="1\n")
    assert repo.read("AGENTS.md") == f"{SHARED}- Tag each release.\n"


def test_files_that_never_were_copies_and_edits_to_both_raise_nothing():
    own = "".join(f"- Mine {name}.\n" for name in "abcdef")
    repo = Repo(
        files={"CLAUDE.md": SHARED + own, "AGENTS.md": SHARED, "web/CLAUDE.md": SHARED, "web/GEMINI.md": SHARED}
    )
    repo.commit({"AGENTS.md": SHARED.replace("Rule a", "Law a")})
    repo.commit({"web/CLAUDE.md": f"{SHARED}- One.\n", "web/GEMINI.md": f"{SHARED}- Two.\n"})
    assert drifted(repo) == []


def test_a_generated_copy_points_to_its_source_and_is_not_edited():
    repo = Repo(files={"src/auth.py": ..., "CLAUDE.md": AUTH + SHARED, "AGENTS.md": GENERATED + AUTH + SHARED})
    repo.move("src/auth.py", "src/tokens.py")
    assert "edit rules/main.md" in repo.cli("fix", "--yes").err
    assert ("tokens.py" in repo.read("CLAUDE.md"), repo.read("AGENTS.md")) == (True, GENERATED + AUTH + SHARED)
    repo.commit()
    assert [(f["file"], f["suggestions"], f["message"][-18:]) for f in drifted(repo)] == [
        ("AGENTS.md", [], "from rules/main.md")
    ]
