"""Words that look like a reference to what a commit took away, and mean something else."""

import pytest

from tests.references.changes import after, fenced, package, swapped
from tests.support import Repo


@pytest.mark.parametrize("note", ["Run `make format` (backend).", "Run `make format` from `apps/backend/`."])
def test_a_task_of_the_package_that_the_line_names(note):
    files = {"Makefile": "all:\nformat:\n", "apps/a/Makefile": "format:\n", "apps/backend/Makefile": "format:\n"}
    assert after(note, files, {"Makefile": "all:\n"}) == []


def test_a_task_of_a_package_that_the_line_does_not_name():
    files = {"Makefile": "all:\nformat:\n", "apps/backend/Makefile": "format:\n"}
    assert len(after("Run `make format`.", files, {"Makefile": "all:\n"})) == 1


def test_a_kind_of_settings_file_and_generated_folders():
    files = {"tests/data/.tool-versions": ..., ".codex/a.toml": ...}
    note = "It reads `.tool-versions` files.\n\nGenerated shims and settings under `.codex/` stay local."
    assert after(note, files, dict.fromkeys(files)) == []


def test_a_path_that_only_another_line_of_history_had():
    repo = Repo(files={"README.md": ...})
    repo.git("branch", "rewrite")
    repo.commit({"config/a.py": ...})
    repo.commit({"config/a.py": None})
    repo.git("switch", "-q", "rewrite")
    repo.commit({"core/config/b.ts": ..., "AGENTS.md": "Settings are in `config/`.\n"})
    repo.git("merge", "--no-edit", "main")
    assert repo.findings() == []


def test_a_namespace_is_no_path():
    assert (
        after(
            r"Use `App\Data` and `Forms\Fields\`.",
            {"app/Data/A.php": ..., "Forms/Fields/B.php": ...},
            {"Forms/Fields/B.php": None},
        )
        == []
    )


def test_a_submodule_that_is_not_checked_out():
    repo = Repo(files={"AGENTS.md": "The parser is in `parser/`.\n"})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{repo.head},parser")
    repo.git("commit", "-qm", "Add the parser")
    (repo.path / "parser").mkdir()
    assert repo.findings() == []


@pytest.mark.parametrize(
    ("note", "path", "code"),
    [
        (fenced("sh", "echo $PULL_NUMBER"), "release.sh", "PULL_NUMBER=$(cat n)\necho $PULL_NUMBER\n"),
        ("Pass it as `rootFolder`.", "a.js", "function f() {\n  const rootFolder = find();\n}\n"),
        ("Call `ask_human()`.", "GUIDE.MD", "def ask_human(): ...\n"),
        ("Wrap them in a `GlassContainer`.", "A.swift", "  GlassContainer(spacing: gap) {\n  }\n"),
    ],
)
def test_a_name_that_the_code_never_offered(note, path, code):
    assert after(note, {path: code}, {path: "\n"}) == []


def test_a_folder_is_no_route():
    files = {"docs/agents/a.md": ..., "app.js": 'app.get("/docs/agents", f);\n'}
    assert after("Guides live in `/docs/agents`.", files, {"app.js": "\n"}) == []


def test_a_flag_whose_name_moves_into_a_constant():
    old, new = 'c.Flags().String("config", "")\n', 'const flagConfig = "config"\nc.Flags().String(flagConfig, "")\n'
    assert swapped("Pass `--config`.", "cmd/shop/main.go", old, old, new) == []


def test_a_skill_that_comes_with_another_project_now():
    skill = ".claude/skills/run-in-ci/SKILL.md"
    assert after("Follow the bundled `run-in-ci` skill.", {skill: "Be brief.\n"}, {skill: None}) == []


def test_a_package_that_allows_less_than_the_project_asks_for():
    workflow = (
        "jobs:\n  a:\n    steps:\n      - uses: actions/setup-node@v4\n        with:\n          node-version: 24\n"
    )
    others = {".github/workflows/ci.yml": workflow}
    assert (
        swapped("Node 24+ is required.", "lib/package.json", package(engines={"node": ">=24"}), "24", "22", others)
        == []
    )


def test_a_folder_of_plans_that_empties_and_fills_again():
    files = {"AGENTS.md": "Plans are in `plans/active/`.\n", "plans/active/1.md": "One.\n", "plans/done/.keep": ""}
    repo = Repo(files=files)
    repo.commit({"plans/active/1.md": None, "plans/done/1.md": "One.\n"})
    assert repo.findings() == []
    repo.commit({"plans/active/2.md": "Two.\n"})
    assert repo.findings() == []


def test_another_services_key_is_not_written_in():
    repo = Repo(files={"AGENTS.md": "Set `QUOTES_API_KEY`.\n", "a.py": 'os.environ["QUOTES_API_KEY"]\n'})
    repo.commit({"a.py": 'os.environ["LLM_API_KEY"]\n'})
    assert [(f["status"], f["replacement"]) for f in repo.findings()] == [("removed", None)]
