"""A fix leaves its sentence true and its layout whole."""

import pytest

from tests.support import Repo, body, put

APP = dict.fromkeys(("main/src/ipc/a.ts", "main/src/ipc/b.ts", "main/src/utils/c.ts", "main/x.sh", "web/d.ts"), ...)


def fixed(note, files, *moves):
    """Returns the note after `fix --yes`, and the findings that are left."""
    repo = Repo(files={**files, "AGENTS.md": note})
    for old, new in moves:
        repo.move(old, new)
    assert repo.cli("fix", "--yes").status == 0
    text, left = repo.read("AGENTS.md"), repo.findings()
    assert repo.ask("fix", "--yes")["diff"] == ""
    return text, left


@pytest.mark.parametrize(
    "note",
    [
        "Naming it `hooks/a.json` breaks discovery.",
        "If you call it `hooks/a.json`, discovery breaks.",
        "`hooks/a.json` is not picked up.",
        "Loading via `hooks/a.json` instead breaks discovery.",
        "A common mistake is to write `hooks/a.json`.",
        "Write it all into a file called `hooks/a.json`.",
        "`hooks/b.json` works; `hooks/a.json` is slow.",
    ],
)
def test_a_sentence_about_the_name_itself_is_left_alone(note):
    assert fixed(note, {"hooks/a.json": ...}, ("hooks/a.json", "hooks/b.json"))[0] == note


@pytest.mark.parametrize(
    ("note", "files", "moves", "offer"),
    [
        ("Public packages go in `pkg/`.", ["pkg/a.go"], [("pkg", "internal")], "internal/"),
        ("`pkg/` has the public packages.", ["pkg/a.go"], [("pkg", "internal")], "internal/"),
        ("Put helpers in `pkg/util/`.", ["pkg/util/a.go"], [("pkg", "internal")], "internal/util/"),
        ("Stable code belongs in `stable/`.", ["stable/a.go"], [("stable", "beta")], "beta/"),
        ("The deepest `GEMINI.md` wins.", ["GEMINI.md"], [("GEMINI.md", "NOTES.md")], "NOTES.md"),
        ("`jobs/` has the jobs.", ["jobs/a.go", "core/b.go"], [("jobs/a.go", "core/a.go")], "core/"),
        (
            "Follow `docs/plan.md`.",
            ["docs/plan.md"],
            [("docs/plan.md", "docs/archive/plan.md")],
            "docs/archive/plan.md",
        ),
    ],
)
def test_a_move_that_changes_the_meaning_is_only_suggested(note, files, moves, offer):
    text, [finding] = fixed(note, dict.fromkeys(files, ...), *moves)
    assert (text, finding["replacement"], finding["suggestions"][0]) == (note, None, offer)


@pytest.mark.parametrize(
    ("note", "right"),
    [
        (
            "## `main/src/ipc/`\n\n- `a.ts` asks\n- `b.ts` answers\n",
            "## `apps/desktop/src/ipc/`\n\n- `a.ts` asks\n- `b.ts` answers\n",
        ),
        ("### IPC (main/src/)\n\n- `ipc/a.ts`\n", "### IPC (apps/desktop/src/)\n\n- `ipc/a.ts`\n"),
        ("- `main/src/`\n  - `ipc/`\n    - `a.ts`\n", "- `apps/desktop/src/`\n  - `ipc/`\n    - `a.ts`\n"),
        ("```sh\ncd main && ./x.sh\n```\n", "```sh\ncd apps/desktop && ./x.sh\n```\n"),
        ("Tests go in `main/src/ipc/`.", "Tests go in `apps/desktop/src/ipc/`."),
        ("See `main/src/{ipc,utils}/`.", "See `apps/desktop/src/{ipc,utils}/`."),
        ("See `main/src/ipc/{a, b}.ts`.", "See `apps/desktop/src/ipc/{a, b}.ts`."),
        ("See `{main,web}/`.", "See `{apps/desktop,web}/`."),
        (
            "```\nmain/                 # the app\n├── src/              # code\n│   └── ipc/          # calls\n└── "
            "x.sh\n```\n",
            "```\napps/desktop/         # the app\n├── src/              # code\n│   └── ipc/          # calls\n└── "
            "x.sh\n```\n",
        ),
        (
            "```\nshop/\n├── main/     # 桌面\n│   └── src/  # code\n└── web/      # site\n```\n",
            "```\nshop/\n├── apps/desktop/  # 桌面\n│   └── src/       # code\n└── web/           # site\n```\n",
        ),
        (
            "| Path             | Job |\n| ---------------- | --- |\n| `main/`          | app |\n",
            "| Path             | Job |\n| ---------------- | --- |\n| `apps/desktop/`  | app |\n",
        ),
        (
            "| 路径    | Job  |\n|:-------:|------|\n| `main/` | app  |\n| `web/`  | site |\n",
            "| 路径            | Job  |\n|:---------------:|------|\n| `apps/desktop/` | app  |\n| `web/`          | "
            "site |\n",
        ),
        ("| Path | Job |\n|---|---|\n| `main/` | app |\n", "| Path | Job |\n|---|---|\n| `apps/desktop/` | app |\n"),
    ],
)
def test_a_folder_that_moved_is_written_once_and_in_line(note, right):
    assert fixed(note, APP, ("main", "apps/desktop")) == (right, [])


@pytest.mark.parametrize(
    "note",
    [
        "Keep Node 20.1 for now.",
        "Builds fail even though we still run Node 20.1.",
        "Node 20.1 (the image is built on 22.4)",
        "Node 20.1 (toolchain node20.1.3)",
        "## Recent changes\n\n- Login: Node 20.1",
    ],
)
def test_a_version_that_its_sentence_argues_about_is_not_written(note):
    repo = Repo(files={".nvmrc": "20.1.3\n", "AGENTS.md": note})
    repo.commit({".nvmrc": "22.4.1\n"})
    assert repo.ask("fix", "--yes")["diff"] == ""


def test_a_list_whose_items_parted_is_left_alone():
    note = "See `main/src/{ipc,utils}/`."
    assert fixed(note, APP, ("main/src/ipc", "apps/ipc"))[0] == note


@pytest.mark.parametrize(
    ("new", "right"), [("docs/todo/general.md", "docs/todo/general.md"), ("docs/TASKS.md", "TASKS.md")]
)
def test_a_bare_name_becomes_one_that_can_be_found(new, right):
    assert fixed("See `TODO.md`.", {"docs/TODO.md": ...}, ("docs/TODO.md", new)) == (f"See `{right}`.", [])


@pytest.mark.parametrize("home_of_note", ["notes/shared.md", "code/one/CLAUDE.local.md", "code/two/CLAUDE.local.md"])
def test_a_note_that_two_repositories_share_is_changed_only_when_both_agree(home_of_note):
    one, two = (Repo(f"code/{name}", {"src/a.py": body("a"), ".gitignore": "*.local.md\n"}) for name in ("one", "two"))
    note = put(home_of_note, "See `src/a.py`.\n")
    for link in {one.path / "CLAUDE.local.md", two.path / "CLAUDE.local.md"} - {note}:
        link.symlink_to(note)
    one.move("src/a.py", "src/b.py")
    result = one.cli("fix", "--yes")
    assert (result.status, note.read_text()) == (0, "See `src/a.py`.\n")
    assert "shared with ~/code/two" in result.err
    two.move("src/a.py", "src/b.py")
    one.cli("fix", "--yes")
    assert note.read_text() == "See `src/b.py`.\n"


CONFLICT = "<<<<<<< HEAD\n- See `src/auth.py`.\n=======\n- See `src/main.py`.\n>>>>>>> side\n"


@pytest.mark.parametrize("text", [CONFLICT, CONFLICT.replace("\n", "\r\n"), f"```sh\n{CONFLICT}```\n"])
def test_a_file_with_conflict_markers_is_named_and_never_written(app, text):
    app.commit({"CLAUDE.md": text, "AGENTS.md": "- See `src/main.py`.\n"})
    assert (app.cli("check").status, app.cli("check", "--strict").status) == (0, 1)
    app.move("src/auth.py", "src/tokens.py")
    for command in (["stamp"], ["fix", "--yes"], ["fix"]):
        result = app.cli(*command, stdin="a\n")
        assert (result.status, "merge conflict" in result.err) == (2, True)
    assert (app.path / "CLAUDE.md").read_bytes() == text.encode()
    assert "stilltrue: source=" in app.read("AGENTS.md")


def test_a_conflict_that_is_only_shown_is_none(app):
    app.commit({"CLAUDE.md": f"A conflict looks like this:\n\n```\n{CONFLICT}```\n"})
    assert app.ask("check")["problems"] == []
