import pytest

from stilltrue.language import words
from tests.recall import scores
from tests.support import Repo, ask, cli, configure, entry, inbox, put

FILE = ".stilltrue/workflows/shortcut.md"
WORKFLOW = """\
+++
cues = ["keyboard shortcut", "hotkey", "快捷鍵"]
exclude = ["menu label"]
+++
# Add a keyboard shortcut

## Steps
1. Register the action in `src/actions.ts`.
2. List it in `src/Help.tsx`. <!-- cues: help dialog -->
"""
TASK = "Add a keyboard shortcut"


@pytest.fixture
def editor():
    return Repo(files={FILE: WORKFLOW, "src/actions.ts": ..., "src/Help.tsx": ...})


@pytest.mark.parametrize(
    ("task", "why"),
    [
        (TASK, None),
        ("新增一个快捷键", None),
        ("Fix the database connection", "none of its cues"),
        ("Add a toolbar button, but do not add a keyboard shortcut", "rules out"),
        ("Review keyboard shortcuts in documentation only", "only reads"),
        ("Change the hotkey's menu label", "exclusion"),
    ],
)
def test_cues_negation_and_reading(editor, task, why):
    result = editor.ask("recall", task, "--explain")
    assert [(hit["file"], hit["source_commit"]) for hit in result["recalled"]] == ([] if why else [(FILE, editor.head)])
    assert why is None or why in result["passed_over"][0]["reason"]


def test_a_step_with_cues_comes_only_with_them(editor):
    assert "Help.tsx" not in editor.ask("recall", TASK)["recalled"][0]["text"]
    assert editor.ask("recall", f"{TASK} to the help dialog")["recalled"][0]["text"].endswith(
        "2. List it in `src/Help.tsx`."
    )


@pytest.mark.parametrize("committed", [True, False])
@pytest.mark.parametrize(
    ("moves", "reason"), [(True, "src/actions.ts is now src/keys.ts"), (False, "src/actions.ts was removed")]
)
def test_a_stale_hit_is_withheld_with_the_reason(editor, committed, moves, reason):
    editor.ask("recall", TASK)
    editor.write({"src/keys.ts": editor.read("src/actions.ts") if moves else ..., "src/actions.ts": None})
    if committed:
        editor.commit()
    result = editor.ask("recall", TASK)
    assert result["recalled"] == []
    assert reason in result["withheld"][0]["reason"]
    assert ask("stats")["recall"]["withheld"] == 1


def test_lookup_order_and_budget(app):
    files = [put(".workbuddy/self-improve/LEARNINGS.md", entry(1, "Docker builds need the platform flag"))]
    app.write(
        {
            ".workbuddy/self-improve/ERRORS.md": entry(1, "The docker build ran out of disk"),
            ".workbuddy/memory/MEMORY.md": "## Docker\nA docker build is slow.\n",
        }
    )
    hits = app.ask("recall", "speed up the docker build")["recalled"]
    assert [hit["file"] for hit in hits] == [
        str(files[0]),
        ".workbuddy/self-improve/ERRORS.md",
        ".workbuddy/memory/MEMORY.md",
    ]
    assert sum(len(hit["text"]) for hit in app.ask("recall", "docker build", "--budget", "150")["recalled"]) == 150


def test_three_corrections_in_a_row_disable_a_memory_until_it_is_edited(editor):
    name = editor.ask("recall", TASK)["recalled"][0]["id"]
    states = [
        ask("feedback", name, verdict)["state"] for verdict in ("wrong", "wrong", "helped", "wrong", "wrong", "wrong")
    ]
    assert states == ["fresh"] * 5 + ["disabled"]
    assert "disabled" in editor.ask("recall", TASK)["withheld"][0]["reason"]
    editor.write({FILE: WORKFLOW.replace("Register", "Declare")})
    assert [hit["id"] for hit in editor.ask("recall", TASK)["recalled"]] == [name]
    assert [ask("stats")["recall"][key] for key in ("useful_recalls", "false_recalls", "recalls")] == [1, 5, 2]


def test_the_labelled_sets_stay_within_their_targets(home):
    recall = scores.recall_score(home / "labelled")
    assert (recall.precision >= 0.95, recall.recall >= 0.90) == (True, True), recall.mistakes
    assert scores.capture_score().precision >= 0.90


def test_the_memory_command(home, monkeypatch):
    path = home / ".local/share/stilltrue/memory.md"
    assert cli("remember", "prefer", "pytest; token=abc123def").out == f"Remembered in {path}\n"
    assert path.read_text().endswith(" UTC) prefer pytest; token=[secret]\n")
    assert (cli("memory", "path").out, cli("memory", "edit").out) == (f"{path}\n", f"vi {path}\n")
    assert "prefer pytest" in cli("memory").out
    cli("memory", "clear")
    assert "prefer pytest" not in cli("memory", "show").out
    assert cli("remember", " ").status == 2


def test_codewhales_file_is_used_only_while_its_switch_is_on(home, monkeypatch):
    def path():
        return ask("memory", "path")["path"].removeprefix(f"{home}/")

    put(".codewhale/memory.md", "")
    assert path() == ".local/share/stilltrue/memory.md"
    put(".codewhale/config.toml", "[memory]\nenabled = true\n")
    assert path() == ".codewhale/memory.md"
    put(".codewhale/memory/global/MEMORY.md", "")
    assert path() == ".codewhale/memory/global/MEMORY.md"
    monkeypatch.setenv("DEEPSEEK_MEMORY_PATH", "~/other.md")
    assert path() == "other.md"
    configure('[memory]\npath = "~/mine.md"\n')
    assert path() == "mine.md"


def test_learn_drafts_what_recurs_and_writes_it_only_when_accepted():
    repo = Repo(
        files={"src/registry.py": ..., "tests/test_registry.py": ..., "src/providers/base.py": ..., "README": ...}
    )
    commits = []
    for name in ("github", "google", "okta"):
        commits.append(
            repo.commit({f"src/providers/{name}.py": ..., "src/registry.py": name}, f"feat: add the {name} provider")
        )
        repo.commit({"README": name}, f"Mention {name}")
    [draft] = repo.ask("learn")["drafts"]
    assert (draft["cues"], draft["commits"], draft["written"]) == (["provider"], commits[::-1], False)
    assert repo.git("status", "--porcelain") == ""
    repo.cli("learn", stdin="y\n")
    [hit] = repo.ask("recall", "add an Apple provider")["recalled"]
    for part in ("Update `src/registry.py`", "new `*.py` file in `src/providers/`", "`pytest tests/test_registry.py`"):
        assert part in hit["text"]
    assert repo.ask("learn")["drafts"] == []
    cli("disable", hit["id"])
    repo.commit({"src/providers/base.py": "x", "src/providers/apple.py": ...}, "Add the apple provider")
    repo.cli("learn", "--from", "HEAD", "--yes")
    [again] = repo.ask("recall", "add another provider")["recalled"]
    assert (again["id"], "base.py" in again["text"]) == (hit["id"], True)


@pytest.mark.parametrize("forms", ["apply applies applied", "retry retries retrying", "migrate migrations 迁移"])
def test_the_forms_of_a_word_are_one_term(forms):
    assert len(set(words.terms(forms))) == 1


def test_corrections_do_not_silence_a_line_that_the_agent_loads(app):
    name = app.memories()[0]["id"]
    for _ in range(3):
        cli("feedback", name, "wrong")
    assert ["still loads it" in notice["text"] for notice in inbox()] == [True]
    app.commit({"src/auth.py": None})
    assert [finding["severity"] for finding in app.findings()] == ["error"]
    app.commit({"CLAUDE.md": "- Tokens are refreshed in `src/main.py`.\n"})
    assert (app.findings(), [notice for notice in inbox() if notice["kind"] == "feedback"]) == ([], [])


def test_learning_from_a_commit_keeps_what_people_wrote():
    name = ".stilltrue/workflows/provider.md"
    mine = '+++\ncues = ["provider"] # mine\n+++\n# Add one\n\n## Steps\n1. Edit `a.py`.\n2. Ask Ops.\n'
    mine += "\n## Caveats\n- Slow.\n"
    repo = Repo(files={"a.py": ..., "b.py": ..., name: mine})
    repo.commit({"a.py": "x", "b.py": "x"}, "Add the apple provider")
    assert [draft["file"] for draft in repo.ask("learn", "--from", "HEAD", "--yes")["drafts"]] == [name]
    assert repo.read(name).endswith(mine.partition("# mine\n+++")[2].replace("Ops.\n", "Ops.\n3. Update `b.py`.\n"))
    assert 'cues = ["provider", "apple provider"] # mine' in repo.read(name)


def test_a_cue_must_be_distinctive_and_predict_later_commits():
    repo = Repo(files={f"{name}.py": ... for name in ("theme", "palette", *"abcdefgh")})
    for number, name in enumerate("abcdefgh" * 3):
        pair = ("a", "b") if number < 10 else (name, "h")
        repo.commit({f"{one}.py": str(number) for one in pair}, f"Fix a typo {number}")
        if number % 3 == 0:
            repo.commit({"theme.py": str(number), "palette.py": str(number)}, f"Add theme {number}")
    assert [draft["cues"] for draft in repo.ask("learn")["drafts"]] == [["theme"]]
