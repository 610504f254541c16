"""Text that was meant to reach an agent and does not."""

import json

import pytest

from tests.support import AUTH, Repo, put, spawn

RULES = "# Rules\n\n- Be brief.\n"
SKILL = "---\nname: ship\n---\nShip it.\n"


def filler(kilobytes, title="Part"):
    """Each kilobyte is a heading and nine lines."""
    return "".join(f"## {title} {n}".ljust(99) + "\n" + ("- " + "x" * 97 + "\n") * 9 for n in range(kilobytes))


@pytest.fixture
def using(home):
    return lambda *agents: [(home / f".{agent}").mkdir(exist_ok=True) for agent in agents]


def lost(repo, *options):
    found = [finding for finding in repo.findings(*options) if finding["kind"] == "loading"]
    assert {(finding["status"], finding["severity"]) for finding in found} <= {("unloaded", "warning")}
    return found


def test_a_file_past_codexs_budget(using, program):
    repo = Repo(files={"AGENTS.md": filler(30)})
    repo.cli("hooks", "install")
    base = repo.head
    repo.commit({"AGENTS.md": filler(40)})
    assert (repo.said, lost(repo)) == ("", [])
    using("codex")
    grown = repo.head
    repo.commit({"AGENTS.md": filler(41)})
    [finding] = lost(repo)
    assert (finding["line"], finding["broken_by"]) == (328, grown)
    assert 'from line 328 on, with "Part 33", "Part 34"' in finding["message"]
    assert [memory["line"] for memory in repo.memories("--state", "suspect")] == [328]
    assert (len(lost(repo, "--since", base)), lost(repo, "--since", grown), lost(repo, "--skip", "loading")) == (
        1,
        [],
        [],
    )
    assert (repo.cli("check").status, repo.cli("check", "--strict").status) == (0, 1)
    put(".codex/config.toml", "project_doc_max_bytes = 65536\n")
    assert (lost(repo), repo.memories("--state", "suspect")) == ([], [])


def test_the_deepest_is_cut_first_siblings_share_nothing_and_the_committer_is_told(program):
    repo = Repo(
        files={".stilltrue.toml": 'agents = ["codex"]\n', "web/AGENTS.md": filler(20), "api/AGENTS.md": filler(10)}
    )
    repo.cli("hooks", "install")
    assert lost(repo) == []
    repo.write({"AGENTS.md": filler(20)})
    repo.git("add", "-A")
    assert [finding["file"] for finding in lost(repo, "--staged")] == ["web/AGENTS.md"]
    commit = repo.commit()
    assert repo.said.startswith("stilltrue: this commit left text that an agent will not get")
    assert [(f["file"], f["line"], f["broken_by"]) for f in lost(repo)] == [("web/AGENTS.md", 128, commit)]
    [codex] = repo.ask("context", "web")["agents"]
    assert [(row["file"], row["cut_at"]) for row in codex["files"]] == [("AGENTS.md", None), ("web/AGENTS.md", 128)]
    assert "cut at line 128  web/AGENTS.md" in repo.cli("context", "web").out
    repo.cli("dismiss", lost(repo)[0]["id"])
    repo.commit({"web/AGENTS.md": filler(21, "Other")})
    assert lost(repo) == []


def test_a_long_index_and_a_topic_that_nothing_links(app):
    topic = "---\nname: Deploys\ndescription: By hand\n---\nSee [[role]].\n"
    lines = ["- [First](first.md)\n", *(f"- Note {number}\n" for number in range(258)), "- [Late](late.md)\n"]
    folder = app.remember({"MEMORY.md": "".join(lines), "first.md": "- One.\n", "late.md": "- Two.\n"})
    [finding] = lost(app)
    assert (finding["line"], "with it late.md;" in finding["message"]) == (201, True)
    app.remember({"MEMORY.md": lines[0] + lines[-1], "deploys.md": topic, "user.md": "---\nname: role\n---\nGo.\n"})
    assert [(finding["line"], finding["fixable"]) for finding in lost(app)] == [(5, True), (4, True)]
    app.cli("fix", "--yes")
    assert (folder / "MEMORY.md").read_text().split("\n")[2] == "- [Deploys](deploys.md) — By hand"
    assert lost(app) == []


@pytest.mark.parametrize(
    ("name", "text", "importer"),
    [
        ("CLAUDE.local.md", "- Mine.\n", "CLAUDE.local.md"),
        ("CLAUDE.md", "Read AGENTS.md first.\n", "CLAUDE.md"),
        ("../CLAUDE.md", "- For all my code.\n", "CLAUDE.md"),
    ],
)
def test_claude_code_is_offered_the_import_of_a_hidden_file(using, name, text, importer):
    using("claude")
    repo = Repo(files={"AGENTS.md": RULES})
    assert lost(repo) == []
    repo.write({name: text})
    assert [(f["file"], f["suggestions"], f["broken_by"]) for f in lost(repo)] == [("AGENTS.md", ["@AGENTS.md"], None)]
    repo.cli("fix", stdin="1\n")
    assert (repo.read(importer).split("\n")[0], lost(repo)) == ("@AGENTS.md", [])


@pytest.mark.parametrize(
    ("agent", "files", "place", "remedy"),
    [
        ("codex", {"AGENTS.md": RULES, "AGENTS.override.md": ""}, "AGENTS.md:1", "delete it"),
        ("codex", {"AGENTS.MD": RULES}, "AGENTS.MD:1", "rename it to AGENTS.md"),
        ("claude", {"claude.md": RULES}, "claude.md:1", "rename it to CLAUDE.md"),
        ("cursor", {".cursor/rules/style.md": RULES}, ".cursor/rules/style.md:1", "style.mdc"),
        ("copilot", {".github/instructions/a.md": RULES}, ".github/instructions/a.md:1", "a.instructions.md"),
        ("codex", {".agents/skills/ship/SKILL.md": SKILL}, ".agents/skills/ship/SKILL.md:4", "no description"),
        ("gemini", {".gemini/skills/ship/SKILL.md": SKILL}, ".gemini/skills/ship/SKILL.md:4", "no description"),
        ("codex", {"AGENTS.md": RULES + "\n@docs/a.md\n"}, "AGENTS.md:5", "follows no imports"),
        ("gemini", {"GEMINI.md": "Follow @docs/a.md.\n"}, "GEMINI.md:1", "put spaces around it"),
        (
            "claude",
            {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": RULES, "web/AGENTS.md": RULES},
            "web/AGENTS.md:1",
            "web/CLAUDE.md",
        ),
        (
            "claude",
            {"CLAUDE.md": "@0.md\n", **{f"{hop}.md": f"@{hop + 1}.md\n" for hop in range(5)}},
            "3.md:1",
            "only 4 imports",
        ),
    ],
)
def test_each_has_its_remedy_and_is_said_only_to_that_agents_users(using, agent, files, place, remedy):
    repo = Repo(files={"docs/a.md": RULES})
    commit = repo.commit(files)
    assert lost(repo) == []
    using(agent)
    [finding] = lost(repo)
    assert (f"{finding['file']}:{finding['line']}", remedy in finding["message"], finding["broken_by"]) == (
        place,
        True,
        commit,
    )


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": RULES, "CLAUDE.md": "- Plan first.\n", "CLAUDE.local.md": "- Mine.\n", "web/AGENTS.md": RULES},
        {
            "CLAUDE.md": "@AGENTS.md\n",
            "AGENTS.md": "See a/AGENTS.md\n",
            "a/AGENTS.md": "See b/AGENTS.md\n",
            "a/b/AGENTS.md": RULES,
        },
        {"AGENTS.md": RULES, "CLAUDE.local.md": ""},
        {"AGENTS.md": RULES, "AGENTS.override.md": "- Mine.\n"},
        {"AGENTS.md": "See @README.md and `@docs/a.md`. Ask @docs.\n", "README.md": RULES, "docs/a.md": RULES},
        {".cursor/rules/README.md": RULES, ".cursor/rules/a.md": RULES, "AGENTS.md": "Read `.cursor/rules/a.md`.\n"},
        {".claude/skills/ship/SKILL.md": SKILL, "docs/agents.md": RULES},
    ],
)
def test_what_is_so_on_purpose_is_no_finding(using, files):
    using("claude", "codex", "gemini", "cursor", "copilot")
    assert lost(Repo(files=files)) == []


def test_a_command_that_embeds_a_pointer(using):
    using("claude")
    repo = Repo(files={"CLAUDE.md": filler(1), ".claude/commands/review.md": "Review it.\n\nRules: @CLAUDE.md\n"})
    assert lost(repo) == []
    commit = repo.commit({"AGENTS.md": filler(1), "CLAUDE.md": "@AGENTS.md\n"})
    assert [(f["line"], f["text"], f["suggestions"], f["broken_by"]) for f in lost(repo)] == [
        (3, "@CLAUDE.md", ["@AGENTS.md"], commit)
    ]


def test_an_agent_is_warned_of_what_it_loads_and_is_handed_what_it_does_not():
    def hook(agent, event, **fields):
        message = json.dumps({"hook_event_name": event, "cwd": str(repo.path), **fields})
        answer = spawn("agent-hook", "--agent", agent, stdin=message).out
        return json.loads(answer)["hookSpecificOutput"]["additionalContext"] if answer else ""

    notes = AUTH + "- Invoices are rounded per line.\n"
    repo = Repo(files={"src/auth.py": ..., "src/main.py": ..., "AGENTS.md": notes, "CLAUDE.md": "- Plan first.\n"})
    repo.commit({"src/auth.py": None})
    agents = ("claude", "codex", "gemini")
    assert ["AGENTS.md:1" in hook(agent, "SessionStart") for agent in agents] == [False, True, False]
    assert [bool(hook(agent, "UserPromptSubmit", prompt="invoices rounded")) for agent in agents] == [True, False, True]
