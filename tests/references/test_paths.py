import unicodedata

import pytest

from tests.support import Repo, body

FILES = {"src/auth.py": ..., "src/main.py": ..., "src/api/index.ts": ..., "src/web/index.ts": ..., "docs/guide.md": ...}

# What a memory says before src/auth.py moves to lib/tokens.py, and what `fix` makes of it.
MOVED = [
    ("Tokens are in `src/auth.py`.", "Tokens are in `lib/tokens.py`."),
    ("Tokens are in src/auth.py.", "Tokens are in lib/tokens.py."),
    ("Tokens are in **src/auth.py**, mostly.", "Tokens are in **lib/tokens.py**, mostly."),
    ("令牌在src/auth.py里刷新，见src/main.py。", "令牌在lib/tokens.py里刷新，见src/main.py。"),
    ("See [the code](src/auth.py#L3).", "See [the code](lib/tokens.py#L3)."),
    ("See [`src/auth.py`](./src/auth.py).", "See [`lib/tokens.py`](./lib/tokens.py)."),
    ("See [auth.py](mdc:src/auth.py).", "See [tokens.py](mdc:lib/tokens.py)."),
    ("[code]: src/auth.py", "[code]: lib/tokens.py"),
    ("@src/auth.py", "@lib/tokens.py"),
    (
        "| File | Job |\n| - | - |\n| `src/auth.py` | tokens |",
        "| File | Job |\n| - | - |\n| `lib/tokens.py` | tokens |",
    ),
    ("```sh\npython src/auth.py --check\n```", "```sh\npython lib/tokens.py --check\n```"),
    ("```\nsrc/auth.py\n```", "```\nlib/tokens.py\n```"),
    ("```python\n# src/auth.py\nx = 1\n```", "```python\n# lib/tokens.py\nx = 1\n```"),
    ("Start at `auth.py`.", "Start at `lib/tokens.py`."),
    ("Start at `src/auth.py:12`.", "Start at `lib/tokens.py:12`."),
    ("Start at `src\\auth.py`.", "Start at `lib\\tokens.py`."),
    ("Start at `/src/auth.py`.", "Start at `/lib/tokens.py`."),
    ("Start at `~/code/app/src/auth.py`.", "Start at `~/code/app/lib/tokens.py`."),
    ("Start at `SRC/Auth.py`.", "Start at `lib/tokens.py`."),
    ("Import from `src/auth`.", "Import from `lib/tokens`."),
    ("Import `src.auth`.", "Import `lib.tokens`."),
    ("Run `python -m src.auth`.", "Run `python -m lib.tokens`."),
    ("## `src/`\n\n- `auth.py` has tokens", "## `src/`\n\n- `lib/tokens.py` has tokens"),
    ("Never edit `src/auth.py` by hand.", "Never edit `lib/tokens.py` by hand."),
    ("Don't forget to update `src/auth.py`.", "Don't forget to update `lib/tokens.py`."),
    ("Don't use `requests` in `src/auth.py`.", "Don't use `requests` in `lib/tokens.py`."),
    ("Deleted users are handled in `src/auth.py`.", "Deleted users are handled in `lib/tokens.py`."),
    ("`src/auth.py` is used to refresh tokens.", "`lib/tokens.py` is used to refresh tokens."),
    ("Add new providers to `src/auth.py`.", "Add new providers to `lib/tokens.py`."),
    ("---\nglobs: src/auth.py\n---\nBe careful.", "---\nglobs: lib/tokens.py\n---\nBe careful."),
    ("<important>\n- Look at `src/auth.py`\n</important>", "<important>\n- Look at `lib/tokens.py`\n</important>"),
    ("If `src/auth.py` changes, tell us.", "If `lib/tokens.py` changes, tell us."),
    ("提交之前检查`src/auth.py`，特别是令牌。", "提交之前检查`lib/tokens.py`，特别是令牌。"),
    ("# Shop template\n\nStart at `auth.py`.", "# Shop template\n\nStart at `lib/tokens.py`."),
    ("- Verified: `src/auth.py` works", "- Verified: `lib/tokens.py` works"),
    ("```sh\nURL=<host> python src/auth.py <a|b>\n```", "```sh\nURL=<host> python lib/tokens.py <a|b>\n```"),
    ("```sh\npytest <options> src/auth.py\n```", "```sh\npytest <options> lib/tokens.py\n```"),
    ("> Look at `src/auth.py`", "> Look at `lib/tokens.py`"),
]

# None of these is a claim that src/auth.py, or anything else, is there.
SILENT = [
    "Put temporary scripts and other clutter in `src/auth.py`.",
    "`DELETE /src/auth.py` drops the token.",
    "```sh\nsort <names >src/auth.py\n```",
    "Do not use `src/auth.py`.",
    "`src/auth.py` was removed last year.",
    "We removed `src/auth.py` and `src/other.py`.",
    "Do not wait for the deleted `Bot` status or `src/auth.py`.",
    "Use `src/main.py` instead of `src/auth.py`.",
    "Tokens used to live in `src/auth.py`.",
    "Create `src/auth.py` if you need tokens.",
    "Read `src/auth.py` if it exists.",
    "- ❌ `src/auth.py`",
    "## Removed files\n\n- `src/auth.py`",
    "不要使用 `src/auth.py`。",
    "src/auth.py已经删除了。",
    "If `src/auth.py` exists, read it.",
    "以前在 `src/auth.py`。",
    "Check out a tag that still contains `src/auth.py`.",
    "Never edit `src/auth.py` by hand.",
    "<!-- see `src/auth.py` -->",
    "- `src/auth.py` has tokens <!-- stilltrue: ignore -->",
    "<!-- stilltrue: ignore -->\n- `src/auth.py` has tokens",
    "<!-- stilltrue: off -->\n\nSee `src/auth.py`.\n\n<!-- stilltrue: on -->",
    "<!-- stilltrue: ignore-file -->\n\nText.\n\nSee `src/auth.py`.",
    "See [`src/auth.py`](https://example.com/src/auth.py).",
    "Use and/or, owner/repo, `GET /api/users`, `/help`, `text/html`, Node.js and @scope/package.",
    "Output goes in `dist/bundle.js` and `src/build/out.js`; settings in `.env.local`.",
    "Name it like `src/foo.py` or `src/<name>.py`, e.g. `src/billing.py`.",
    "Ignore `*.log` files. The module is `github.com/owner/repo/pkg`.",
    "Run `bin/rails test src/main.py`.",
    "```sh\ntouch src/auth.py\npython src/auth.py > src/out.txt\n```",
    "```js\nparse('src/notes.txt')\n```",
    "In that repo, the entry point is `src/server.py`.",
    "```\nproject/\n├── src/\n│   ├── one.py\n│   ├── two.py\n│   └── three.py\n```",
]


@pytest.mark.parametrize(("before", "after"), MOVED)
def test_a_move_is_found_and_mended_in_its_own_style(before, after):
    repo = Repo(files=FILES | {"CLAUDE.md": before + "\n"})
    assert [finding for finding in repo.findings() if finding["severity"] == "error"] == []
    commit = repo.move("src/auth.py", "lib/tokens.py")
    [finding] = repo.findings()
    assert (finding["status"], finding["severity"], finding["moved_to"], finding["broken_by"]) == (
        "moved",
        "error",
        "lib/tokens.py",
        commit,
    )
    assert before.split("\n")[finding["line"] - 1].startswith(finding["text"], finding["column"] - 1)
    assert repo.cli("fix", "--yes").status == 0
    assert repo.read("CLAUDE.md") == after + "\n"
    assert repo.findings() == []


@pytest.mark.parametrize("text", SILENT)
def test_silence_on_what_is_fine(text):
    repo = Repo(files=FILES | {"CLAUDE.md": text + "\n"})
    repo.commit({"src/auth.py": None})
    assert repo.findings() == []


@pytest.mark.parametrize(
    ("text", "gone", "reported"),
    [
        ("## src/api/\n\n- `index.ts` starts it", "src/api/index.ts", "index.ts"),
        ("- `src/api/`\n  - `index.ts` starts it", "src/api/index.ts", "index.ts"),
        (
            "```\napp/\n├── src/\n│   ├── api/\n│   │   └── index.ts  # entry\n│   └── main.py\n```",
            "src/main.py",
            "main.py",
        ),
        ("```\nsrc/\n  auth.py    tokens\n  main.py    entry\n```", "src/auth.py", "auth.py"),
        ("See `src/{auth,main}.py`.", "src/auth.py", "src/{auth,main}.py"),
        ("Guides are `docs/*.md`.", "docs", "docs/*.md"),
        ('---\npaths:\n  - "docs/**/*.md"\n---\nWrap lines.', "docs", "docs/**/*.md"),
        ("Guides are in the `docs` folder.", "docs", "docs"),
        ("- `src/api`: server\n- `src/web`: client\n- `docs`: guides", "docs", "docs"),
        ("Read docs/guide.md first.", "docs", "docs/guide.md"),
        ("Read `api/index.ts` first.", "src/api", "api/index.ts"),
    ],
)
def test_a_removal_names_its_commit(text, gone, reported):
    repo = Repo(files=FILES | {"CLAUDE.md": text + "\n", "src/api/routes.ts": ...})
    assert repo.findings() == []
    commit = repo.commit({gone: None})
    repo.commit({"later.txt": ...})
    assert [(f["text"], f["status"], f["broken_by"]) for f in repo.findings()] == [(reported, "removed", commit)]


def test_a_chain_of_renames_with_edits_is_followed(app):
    first = app.move("src/auth.py", "src/login.py")
    app.commit({"src/login.py": None, "lib/session.py": body("src/auth.py") + "# one more\n"})
    app.commit({"src/login.py": ...})
    assert [(f["moved_to"], f["broken_by"]) for f in app.findings()] == [("lib/session.py", first)]


@pytest.mark.parametrize(("name", "successor"), [("lib/auth.py", "lib/auth.py"), ("lib/other.py", None)])
def test_a_mostly_rewritten_file_has_moved_only_if_its_name_agrees(app, name, successor):
    lines = [f"line {number:04} of the file\n" for number in range(160)]
    app.commit({"src/auth.py": "".join(lines[:100])})
    app.commit({"src/auth.py": None, name: "".join(lines[60:])})
    assert [moved_to for _, _, moved_to in app.verdicts()] == [successor]


def test_a_file_that_moved_and_was_then_deleted_is_removed(app):
    app.move("src/auth.py", "src/login.py")
    app.commit({"src/login.py": None})
    assert app.verdicts() == [("src/auth.py", "removed", None)]


def test_a_folder_and_a_glob_follow_their_files():
    repo = Repo(files={"old/a.py": ..., "old/b/c.py": ..., "AGENTS.md": "See `old/` and `old/**/*.py`.\n"})
    repo.move("old", "pkg/new")
    repo.cli("fix", "--yes")
    assert repo.read("AGENTS.md") == "See `pkg/new/` and `pkg/new/**/*.py`.\n"


def test_a_folder_left_with_only_caches_is_gone():
    repo = Repo(files={"pkg/old/a.py": ..., ".gitignore": "__pycache__\n", "AGENTS.md": "See `pkg/old/`.\n"})
    repo.commit({"pkg/old/a.py": None, "pkg/old/__pycache__/a.pyc": "x"})
    assert repo.verdicts() == [("pkg/old/", "removed", None)]


def test_one_item_of_a_brace_list_and_one_tree_entry_are_renamed():
    text = "See `src/{auth,main}.py`.\n\n```\nsrc/\n├── auth.py\n└── main.py\n```\n"
    repo = Repo(files=FILES | {"AGENTS.md": text})
    repo.move("src/auth.py", "src/login.py")
    repo.cli("fix", "--yes")
    assert repo.read("AGENTS.md") == text.replace("auth", "login")


def test_a_tree_whose_folders_start_with_a_slash():
    text = "```\n/src\n├── /api   # the server\n│   └── index.ts\n└── /web\n```\n"
    repo = Repo(files=FILES | {"AGENTS.md": text})
    repo.move("src/api", "src/server")
    assert repo.verdicts() == [("api", "moved", "src/server"), ("index.ts", "moved", "src/server/index.ts")]
    repo.cli("fix", "--yes")
    assert (repo.read("AGENTS.md"), repo.verdicts()) == (text.replace("/api", "/server"), [])


def test_paths_start_at_the_memory_file_and_a_skill_at_its_own_folder():
    files = {
        "web/AGENTS.md": "See `src/a.ts` and [docs](../docs/x.md).\n",
        "web/src/a.ts": ...,
        "docs/x.md": ...,
        "api/src/a.ts": ...,
    }
    repo = Repo(
        files=files | {".claude/skills/s/SKILL.md": "Run `scripts/go.sh`.\n", ".claude/skills/s/scripts/go.sh": ...}
    )
    assert repo.findings() == []
    repo.move("docs/x.md", "docs/y.md")
    repo.commit({"web/src/a.ts": None, ".claude/skills/s/scripts/go.sh": None})
    assert [text for text, _, _ in repo.verdicts()] == ["scripts/go.sh", "src/a.ts", "../docs/x.md"]


def test_a_file_that_only_a_merged_branch_had_is_found():
    repo = Repo(files={"AGENTS.md": "See `src/brief.py` and `src/lost.py`.\n", "src/main.py": ...})
    repo.git("switch", "-qc", "topic")
    repo.commit({"src/brief.py": ..., "src/lost.py": ...})
    removal = repo.commit({"src/brief.py": None})
    repo.git("switch", "-q", "main")
    assert {finding["status"] for finding in repo.findings()} == {"unknown"}
    repo.git("merge", "-q", "--no-ff", "--no-commit", "topic")
    merge = repo.commit({"src/lost.py": None})
    for options in ((), ("--no-ledger",)):
        assert [finding["broken_by"] for finding in repo.findings(*options)] == [removal, merge]


def test_what_never_existed_is_a_warning_that_fails_only_when_strict(app):
    app.commit({"CLAUDE.md": "See `src/billing.py` and [the guide](guide.md).\n"})
    assert [(f["status"], f["severity"], f["broken_by"]) for f in app.findings()] == [("unknown", "warning", None)] * 2
    assert (app.cli("check").status, app.cli("check", "--strict").status) == (0, 1)


def test_wrong_letter_case_is_a_warning_with_a_fix(app):
    app.commit({"CLAUDE.md": "See `src/Auth.py`.\n"})
    assert app.verdicts() == [("src/Auth.py", "unknown", "src/auth.py")]
    app.cli("fix", "--yes")
    assert app.read("CLAUDE.md") == "See `src/auth.py`.\n"


def test_names_with_spaces_and_other_scripts():
    repo = Repo(
        "code/my ápp",
        {
            "docs/My Notes.md": ...,
            "docs/设计.md": ...,
            "AGENTS.md": "`docs/My Notes.md`, [x](docs/My%20Notes.md)，见docs/设计.md里的说明\n",
        },
    )
    repo.move("docs", "wiki")
    repo.cli("fix", "--yes")
    assert repo.read("AGENTS.md") == "`wiki/My Notes.md`, [x](wiki/My%20Notes.md)，见wiki/设计.md里的说明\n"


@pytest.mark.parametrize("how", ["untracked", "ignored", "sparse", "accident"])
def test_no_finding_for_what_git_merely_does_not_hold(app, how):
    if how == "untracked":
        app.git("rm", "-q", "--cached", "src/auth.py")
        app.git("commit", "-qm", "Keep it local")
    elif how == "sparse":
        app.git("sparse-checkout", "set", "other")
    else:
        app.commit(
            {"src/auth.py": None, ".gitignore": "src/auth.py\n" * (how == "ignored")},
            "Drop it" if how == "ignored" else "Remove accidentally committed file",
        )
    assert app.findings() == []


def test_a_data_file_that_the_code_names_is_sought_at_run_time():
    repo = Repo(files={"demo/tool.yaml": ..., "main.py": "open('tool.yaml')\n", "AGENTS.md": "It loads `tool.yaml`.\n"})
    repo.commit({"demo": None})
    assert repo.findings() == []
    repo.commit({"main.py": "pass\n"})
    assert repo.verdicts() == [("tool.yaml", "removed", None)]


def test_a_saved_command_may_name_what_git_had_only_later():
    repo = Repo(files={".claude/commands/plan.md": "Plans are in `notes/shared/`.\n"})
    repo.commit({"notes/shared/a.md": ...})
    repo.commit({"notes": None})
    assert repo.findings() == []


def test_a_name_that_a_template_has_is_not_taken_for_a_dead_one_elsewhere():
    repo = Repo(
        files={"templates/codex/a.md": ..., "src/adapters/codex/a.ts": ..., "AGENTS.md": "Templates: `codex/`.\n"}
    )
    repo.commit({"src": None})
    assert repo.findings() == []


def test_a_route_and_an_empty_folder_are_fine_but_a_package_named_cache_is_not_output():
    repo = Repo(files={"docs/a.md": ..., "src/cache/redis.py": ..., "src/main.py": ...})
    repo.commit({"AGENTS.md": "Open `/docs`. See `src/empty/` and `src/cache/redis.py`.\n"})
    (repo.path / "src/empty").mkdir()
    repo.commit({"docs": None, "src/cache": None}, "Fix accidental logouts")
    assert repo.verdicts() == [("src/cache/redis.py", "removed", None)]


def test_a_sample_file_is_not_the_extensionless_path():
    repo = Repo(files={"hooks/Start.example": ..., "AGENTS.md": "Users keep a hook at `hooks/Start`.\n"})
    repo.commit({"hooks": None})
    assert repo.findings() == []


def test_a_generated_folder_stays_ignored_when_its_parent_moves():
    repo = Repo(
        files={"src/shared/proto/a.ts": ..., "src/shared/b.ts": ..., "AGENTS.md": "Types: `src/shared/proto/`.\n"}
    )
    repo.commit({"src/shared/proto": None, "app/.gitignore": "src/shared/proto/\n"})
    repo.move("src", "app/src")
    assert repo.findings() == []


def test_an_uncommitted_deletion_or_move_is_a_warning(app):
    (app.path / "src/auth.py").rename(app.path / "src/login.py")
    [finding] = app.findings()
    assert (finding["status"], finding["severity"], finding["broken_by"], finding["moved_to"]) == (
        "moved",
        "warning",
        None,
        "src/login.py",
    )
    app.write({"src/login.py": None})
    assert app.verdicts() == [("src/auth.py", "removed", None)]
    app.git("restore", ".")
    assert app.findings() == []


def test_a_dead_path_in_a_journal_is_a_note(app):
    app.commit({"CLAUDE.md": None, ".workbuddy/memory/2026-05-08.md": "## Today\nFixed `src/auth.py`.\n"})
    app.commit({"src/auth.py": None})
    assert [finding["severity"] for finding in app.findings()] == ["note"]
    assert app.cli("check", "--strict").status == 0


def test_editing_a_memory_does_not_hide_its_older_reference():
    repo = Repo(files=FILES | {"AGENTS.md": "Start in auth.py and go on.\n"})
    repo.commit({"src/auth.py": None})
    repo.commit({"AGENTS.md": "Start in auth.py and go on from there.\n"})
    assert repo.verdicts() == [("auth.py", "removed", None)]


def test_team_settings_add_and_ignore(app):
    team = 'include = ["docs/notes/*.md"]\nexclude = ["CLAUDE.md"]\nignore = ["src/main.py"]\n'
    app.commit({".stilltrue.toml": team, "docs/notes/a.md": "See `src/auth.py` and `src/main.py`.\n"})
    app.commit({"src": None})
    assert [(f["file"], f["text"]) for f in app.findings()] == [("docs/notes/a.md", "src/auth.py")]


@pytest.mark.parametrize(
    ("note", "old", "new", "mended"),
    [
        ("`python3 scrape.py`", "scrape.py", "cli/scrape.py", "`python3 cli/scrape.py`"),
        ("`cd Tests`", "Tests", "app/Tests", "`cd app/Tests`"),
        ("`npm -C Tests install`", "Tests", "app/Tests", "`npm -C app/Tests install`"),
    ],
)
def test_what_is_run_or_entered_is_not_excused_by_its_tail(note, old, new, mended):
    repo = Repo(files={"AGENTS.md": note, "scrape.py": ..., "Tests/a.py": ...})
    repo.move(old, new)
    assert [finding["severity"] for finding in repo.findings()] == ["error"]
    repo.cli("fix", "--yes")
    assert repo.read("AGENTS.md") == mended


def test_a_link_that_only_ends_like_a_file_is_a_warning():
    repo = Repo(files={"AGENTS.md": "See [it](guide.md).\n", "docs/guide.md": ...})
    assert [(f["severity"], f["suggestions"]) for f in repo.findings()] == [("warning", ["docs/guide.md"])]


def test_obeying_a_stale_note_does_not_heal_it():
    repo = Repo(
        files={"AGENTS.md": "Endpoints are documented in `doc/api/`\n", "doc/api/a.md": ..., "doc/api/b.md": ...}
    )
    move = repo.move("doc", "docs")
    assert len(repo.findings()) == 1
    repo.commit({"doc/api/c.md": ...})
    for options in ((), ("--no-ledger",), ("--since", "HEAD^")):
        assert [(f["moved_to"], f["broken_by"]) for f in repo.findings(*options)] == [("docs/api", move)]
    repo.commit({f"doc/api/{name}.md": ... for name in "defg"})
    assert repo.findings() == []


@pytest.mark.parametrize(
    ("text", "more"),
    [
        ("## Layout of projects built with this\n\n```\nsrc/\n├── worker.ts\n└── main.py\n```", {}),
        ("```\nsrc/\n├── worker.ts\n├── [tool].ts\n└── [name]/\n```", {}),
        ("```\nsrc/\n├── worker.ts\n└── main.py\n```", {"templates/src/worker.ts": ...}),
        ("The work was done following `src/worker.ts`.", {}),
    ],
)
def test_another_projects_layout_and_the_past(text, more):
    repo = Repo(files={"AGENTS.md": text + "\n", "src/worker.ts": ..., "src/main.py": ...})
    repo.commit({"src/worker.ts": None, **more})
    assert repo.findings() == []


@pytest.mark.parametrize(("written", "stored"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_an_accent_may_be_stored_either_way(written, stored):
    path = unicodedata.normalize(stored, "docs/café.md")
    repo = Repo(
        files={"AGENTS.md": unicodedata.normalize(written, "See `docs/café.md`.\n"), path: ..., "docs/a.md": ...}
    )
    assert [memory["state"] for memory in repo.memories()] == ["fresh"]
    commit = repo.commit({path: None})
    assert [finding["broken_by"] for finding in repo.findings()] == [commit]


def test_a_whole_path_that_is_now_only_a_tail_is_a_warning():
    repo = Repo(files={"AGENTS.md": "See `api/a.py`, or just `b.py`.\n", "api/a.py": ..., "api/b.py": ...})
    repo.move("api", "src/api")
    assert [(f["text"], f["severity"], f["replacement"]) for f in repo.findings()] == [
        ("api/a.py", "warning", "src/api/a.py")
    ]
