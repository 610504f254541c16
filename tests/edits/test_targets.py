"""Each writer changes its target alone. `test_meaning.py` asks the same of generated files."""

import json
import os
import tomllib

import pytest

from tests.agents.events import teach
from tests.edits.documents import html
from tests.support import AUTH, Repo, ask, captured, cli, listing, put


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("requirements.txt", "-r src/base.txt\n"),
        (".cursorrules", json.dumps({"rules": ["See `src/auth.py`."]}, indent=2)),
        (".cursorrules", '{\n  // mine\n  "rules": ["See `src/auth.py`.",],\n}\n'),
        (".windsurfrules", "rules:\n  - See `src/auth.py`.\n"),
        (".clinerules/a.txt", AUTH),
    ],
)
def test_only_markdown_is_stamped(name, text):
    repo = Repo(
        files={"src/auth.py": ..., "src/base.txt": ..., "CLAUDE.md": f"@requirements.txt\n\n{AUTH}", name: text}
    )
    result = repo.cli("stamp")
    assert (result.status, repo.read(name), f"{name} gets no stamps" in result.err) == (0, text, True)
    assert "stilltrue: source=" in repo.read("CLAUDE.md")


@pytest.mark.parametrize("name", ["CLAUDE.md", ".cursorrules"])
def test_a_link_definition_is_stamped_below(name):
    repo = Repo(files={"docs/plan.md": ..., name: (text := "See the [plan].\n\n[plan]: docs/plan.md\n")})
    repo.ask("stamp")
    assert repo.read(name).startswith(f"{text}<!-- stilltrue: source={repo.head}")
    assert html(repo.read(name)) == html(text)


def adopt(repo, loaded, stranded):
    folder = repo.remember(loaded)
    for name, text in stranded.items():
        put(f".claude/projects/-gone/memory/{name}", text)
    result = repo.cli("workspaces", "adopt", ".", "--from", folder.parents[1] / "-gone", "--yes")
    assert result.status == 0, result.err
    return (folder / "MEMORY.md").read_text()


@pytest.mark.parametrize(
    ("loaded", "stranded", "merged"),
    [
        (
            "- Staging\n  - reset nightly\n- Production\n  - never drop\n",
            "- Staging\n  - safe to drop\n",
            "- Staging\n  - reset nightly\n- Production\n  - never drop\n- Staging\n  - safe to drop\n",
        ),
        ("- Web\n  - uses Redis\n", "- Jobs\n  - uses Redis\n", "- Web\n  - uses Redis\n- Jobs\n  - uses Redis\n"),
        ("- Web\n  - a\n  - b\n", "* Web\n    * b\n", "- Web\n  - a\n  - b\n"),
        (
            "# Memory\n\n## Staging\n- a\n\n## Production\n- b\n",
            "# Memory\n- top\n## Staging\n- b\n### Queue\n- c\n",
            "# Memory\n\n- top\n\n## Staging\n- a\n- b\n\n### Queue\n\n- c\n\n## Production\n- b\n",
        ),
        ("Production:\n- never drop\n", "- safe to drop\n", "- safe to drop\n\nProduction:\n- never drop\n"),
        ("**Production**\n- a\n", "**Staging**\n- a\n", "**Production**\n- a\n\n**Staging**\n\n- a\n"),
        ("| A |\n| - |\n| 1 |\n\nEnd.\n", "| A |\n|---|\n| 2 |\n", "| A |\n| - |\n| 1 |\n| 2 |\n\nEnd.\n"),
        ("- a\n", "<!-- stilltrue: ignore -->\n- b\n", "- a\n<!-- stilltrue: ignore -->\n- b\n"),
    ],
)
def test_an_adopted_memory_moves_whole(app, loaded, stranded, merged):
    assert adopt(app, {"MEMORY.md": loaded}, {"MEMORY.md": stranded}) == merged


def test_links_move_as_links_and_undo_brings_them_back(app, home):
    shared, index = put("dotfiles/shared.md", "Shared.\n"), put("dotfiles/index.md", "- Mine\n")
    old = put(".claude/projects/-gone/memory/own.md", "Own.\n").parent
    links = {"shared.md": os.path.relpath(shared, old), "MEMORY.md": index, "more": shared.parent, "alias.md": "own.md"}
    for name, target in links.items():
        (old / name).symlink_to(target)
    os.link(old / "own.md", home / "hard.md")
    new = app.remember({"MEMORY.md": "- Loaded\n"})
    (new / "own.md").symlink_to(old / "own.md")
    before = listing(home / ".claude"), listing(home / "dotfiles")
    assert adopt(app, {}, {}).startswith("- Loaded\n- Mine\n")
    assert (list(old.iterdir()), listing(home / "dotfiles")) == ([], before[1])
    assert [(new / name).resolve() for name in ("shared.md", "more")] == [shared, shared.parent]
    assert [(new / name).read_text() for name in ("own.md", "alias.md")] == ["Own.\n"] * 2
    assert cli("undo").status == 0
    assert {path: row[1] for path, row in listing(home / ".claude").items()} == {
        p: row[1] for p, row in before[0].items()
    }


def test_an_import_goes_below_front_matter_and_an_index_line_under_no_heading(app, home):
    app.commit(
        {
            "CLAUDE.md": "---\ndescription: mine\n---\nSee AGENTS.md.\n",
            "AGENTS.md": "- Always sign your commits.\n- Be brief.\n",
        }
    )
    folder = app.remember({"MEMORY.md": "# Memory\n\n## Obsolete\n- [Old](old.md)\n", "old.md": "a\n", "new.md": "b\n"})
    app.ask("fix", "--yes")
    app.cli("fix", stdin="1\n")
    assert app.read("CLAUDE.md") == "---\ndescription: mine\n---\n@AGENTS.md\n\nSee AGENTS.md.\n"
    assert (folder / "MEMORY.md").read_text() == "# Memory\n\n- [new](new.md)\n\n## Obsolete\n- [Old](old.md)\n"


def test_a_fix_that_would_break_json_is_refused():
    repo = Repo(
        files={"src/auth.py": ..., "src/main.py": ..., ".cursorrules": (text := '{"a": "See `src/auth.py`."}\n')}
    )
    repo.move("src/auth.py", 'src/a"b.py')
    result = repo.cli("fix", "--yes")
    assert (result.status, "its JSON would no longer be valid" in result.err, repo.read(".cursorrules")) == (
        2,
        True,
        text,
    )


def test_a_heading_is_not_archived_from_over_other_memories(app):
    app.commit({"CLAUDE.md": (text := "## Production\n\n- a\n\n## Staging, in `src/auth.py`\n\n- safe to drop\n")})
    app.commit({"src/auth.py": None})
    assert "line 7 would move under another heading" in app.cli("fix", stdin="a\n").err
    assert app.read("CLAUDE.md") == text


def test_a_capture_waits_while_an_open_fence_would_swallow_it(app):
    log = put(app.path / ".learnings/LEARNINGS.md", "## [LRN-20260101-001] x\n\n### Summary\nOld\n\n```sh\nmake\n")
    assert "will record" in teach(app, "Always tag releases.")["systemMessage"]
    assert any("close the open code fence" in problem for problem in ask("status")["problems"])
    log.write_text(log.read_text() + "```\n")
    ask("status")
    assert captured()[-1].get("content") == "Always tag releases."


def test_codexs_other_settings_stay_outside_the_new_table():
    path = put(".codex/config.toml", 'mcp_servers.a.command = "x"\nmodel = "m"\n')
    ask("agents", "install", "codex")
    settings = tomllib.loads(path.read_text())
    assert (settings["model"], sorted(settings["mcp_servers"])) == ("m", ["a", "stilltrue"])
