import json

import pytest

from tests.references import changes
from tests.support import Repo


def package(*scripts, **more):
    return json.dumps({"scripts": dict.fromkeys(scripts, "true"), **more}, indent=2)


WEB = "packages/web/package.json"
CASES = [
    *(
        (command, "package.json", package("lint", "test"), package("test"))
        for command in ("npm run lint", "pnpm lint", "yarn run lint", "bun run lint", "CI=1 npm run lint -- --fix")
    ),
    ("npm test", "package.json", package("test"), package("test:unit")),
    *(
        (command, WEB, package("dev", name="@acme/web"), package(name="@acme/web"))
        for command in (
            "pnpm --filter @acme/web dev",
            "npm run dev -w packages/web",
            "yarn workspace @acme/web dev",
            "cd packages/web && npm run dev",
            "pnpm -r dev",
        )
    ),
    ("make lint", "Makefile", "lint:\n\ttrue\nall:\n", "all:\n"),
    ("make -C api lint", "api/Makefile", "lint test: deps\n", "test: deps\n"),
    ("just lint", "justfile", "lint *args:\n    true\nall:\n", "lint := 'x'\nall:\n"),
    ("task lint:fix", "Taskfile.yml", "tasks:\n  lint:fix:\n    cmds: [a]\n", "tasks:\n  all: {}\n"),
    ("uv run serve", "pyproject.toml", '[project.scripts]\nserve = "a:b"\n', "[project]\n"),
    ("poe check", "pyproject.toml", '[tool.poe.tasks]\ncheck = "a"\n', "[project]\n"),
    (
        "pytest tests/test_a.py::TestA::test_login",
        "tests/test_a.py",
        "def test_login(): ...\n",
        "def test_other(): ...\n",
    ),
    ("npm t", "package.json", package("test"), package("lint")),
    ("npm run --loglevel silent build", "package.json", package("build"), package()),
    ("just build lint", "justfile", "build:\nlint:\n", "build:\n"),
    ("just lint", "JUSTFILE", "lint:\n", "all:\n"),
    ("make vet", "Makefile", "CHECKS = fmt\nCHECKS += vet\n$(CHECKS):\n", "CHECKS = fmt\n$(CHECKS):\n"),
    ("./gradlew :app:lint", "settings.gradle.kts", 'include(":app", ":core")\n', 'include(":core")\n'),
    ("gradle stage", "build.gradle", 'tasks.register("stage") {}\n', "\n"),
    ("mvn package -Pfast", "pom.xml", "<profile>\n<id>fast</id></profile>\n", "<project/>\n"),
    ("bundle exec rake db:seed", "Rakefile", "namespace :db do\n  task :seed\nend\n", "task :seed\n"),
    ("mage test:unit", "magefile.go", "func (Test) Unit() {}\n", "func (Test) All() {}\n"),
    ("cargo xtask", ".cargo/config.toml", '[alias]\nxtask = "run"\n', "[alias]\n"),
    ("composer lint", "composer.json", package("lint"), package()),
    ("deno task dev", "deno.json", '{"tasks": {"dev": "a"}}', "{}"),
    (
        "tox -e py311,docs",
        "tox.ini",
        "[tox]\nenvlist = py{311,312}\n[testenv:docs]\n",
        "[tox]\nenvlist = py{311,312}\n",
    ),
    ("nox -s lint", "noxfile.py", "@nox.session\ndef lint(session): ...\n", "pass\n"),
    ("mise run fmt", "mise.toml", '[tasks.fmt]\nrun = "a"\n', "[tools]\n"),
    ("turbo run e2e", "turbo.json", '{"tasks": {"e2e": {}}}', '{"tasks": {}}'),
    ("go test -run TestCart ./...", "a_test.go", "func TestCart(t *testing.T) {\n", "\n"),
    ("pnpm --filter @acme/web install", WEB, package(name="@acme/web"), None),
    ("./scripts/deploy.sh --now", "scripts/deploy.sh", "true\n", None),
]


@pytest.mark.parametrize(("command", "file", "before", "after"), CASES)
@pytest.mark.parametrize("form", ["Run `{}`.\n", "```bash\n$ {}\n```\n"])
def test_a_dropped_command_names_the_commit_that_dropped_it(command, file, before, after, form):
    repo = Repo(files={file: before, "AGENTS.md": form.format(command)})
    assert [memory["state"] for memory in repo.memories()] == ["fresh"]
    commit = repo.commit({file: after})
    repo.commit({file: after and after + "\n"} if after else {})
    for options in ((), ("--no-ledger",)):
        assert [(f["kind"], f["status"], f["broken_by"]) for f in repo.findings(*options)] == [
            ("command", "removed", commit)
        ]


@pytest.mark.parametrize(
    ("command", "before", "after"),
    [
        ("make lint", {"Makefile": "lint:\n"}, {"Makefile": "include mk/*.mk\n", "mk/a.mk": "lint:\n"}),
        ("make test-auth", {"Makefile": "test-auth:\n"}, {"Makefile": "test-%:\n\ttrue\n"}),
        ("make lint", {"Makefile": "lint:\n"}, {"Makefile": "include $(EXTRA)\n"}),
        ("make mocks", {"Makefile": "all:\n", "api/Makefile": "mocks:\n"}, {}),
        ("just l", {"justfile": "l:\n"}, {"justfile": "import 'more.just'\n", "more.just": "alias l := lint\nlint:\n"}),
        (
            "task docs:serve",
            {"Taskfile.yml": "tasks:\n  docs:serve: {}\n"},
            {"Taskfile.yml": "includes:\n  docs: ./docs\n", "docs/Taskfile.yml": "tasks:\n  serve: {}\n"},
        ),
        (
            "yarn eslint",
            {"package.json": package("eslint")},
            {"package.json": package(devDependencies={"eslint": "9"})},
        ),
        ("pnpm install", {"package.json": package("install")}, {"package.json": package()}),
        ("npm run lint", {"package.json": package("lint")}, {"package.json": "{ half edited"}),
        (
            "serve --help",
            {"pyproject.toml": '[project.scripts]\nserve = "a"\n'},
            {"pyproject.toml": "", "app/pyproject.toml": '[project.scripts]\nserve = "a"\n'},
        ),
        (
            "serve --help",
            {"pyproject.toml": '[project.scripts]\nserve = "a"\n'},
            {"pyproject.toml": "", "cli/package.json": package(bin={"serve": "a"})},
        ),
        ("just build lint", {"justfile": "build what:\nlint:\n"}, {"justfile": "build what:\n"}),
        ("make vet", {"Makefile": "CHECKS = fmt\nCHECKS += vet\n$(CHECKS):\n"}, {}),
        ("./gradlew build lint", {"build.gradle": "\n"}, {}),
        (
            "gradle stage",
            {"build.gradle": 'tasks.register("stage")\n'},
            {"build.gradle": "\n", "a/P.kt": 'tasks.register("stage")\n'},
        ),
        ("pytest -k test_cart", {"test_a.py": "def test_cart(): ...\n"}, {"test_a.py": "def test_cart_total(): ...\n"}),
        ("/review", {".claude/commands/review.md": "Review.\n"}, {".claude/commands/review.md": None}),
        (
            "/ship",
            {".claude/commands/ship.md": "Ship.\n"},
            {".claude/commands/ship.md": None, ".claude/skills/ship/SKILL.md": "Go.\n"},
        ),
        ("make sure it works", {"Makefile": "all:\n"}, {}),
    ],
)
def test_a_command_that_may_still_work_is_left_alone(command, before, after):
    repo = Repo(files=before | {"AGENTS.md": f"Run `{command}`.\n"})
    repo.commit(after)
    assert repo.findings() == []


def test_cd_decides_which_file_counts():
    repo = Repo(
        files={
            "package.json": package("dev"),
            WEB: package("dev"),
            "AGENTS.md": "```sh\ncd packages/web\nnpm run dev\n```\n",
        }
    )
    repo.commit({WEB: package()})
    assert [finding["message"] for finding in repo.findings()] == [f"{WEB} has no script dev any more"]


def test_a_target_in_an_included_file_that_went_away():
    repo = Repo(files={"Makefile": "include lint.mk\n", "lint.mk": "lint:\n", "AGENTS.md": "Run `make lint`.\n"})
    commit = repo.commit({"Makefile": "all:\n", "lint.mk": None})
    assert [finding["broken_by"] for finding in repo.findings()] == [commit]


def test_a_script_that_never_existed_or_is_dropped_but_not_committed_is_a_warning():
    repo = Repo(files={"package.json": package("lint"), "AGENTS.md": "Run `npm run lint` and `npm run deploy`.\n"})
    repo.write({"package.json": package()})
    assert [(f["status"], f["severity"]) for f in repo.findings()] == [("removed", "warning"), ("unknown", "warning")]


@pytest.mark.parametrize(
    ("note", "path", "written"),
    [
        ("Start with `/plan-phase`.", ".claude/commands/plan-phase.md", "/plan-phase"),
        ("Start with /shop:plan now.", ".claude/commands/shop/plan.md", "/shop:plan"),
        ("Use the `plan-phase` skill.", ".claude/skills/plan-phase/SKILL.md", "plan-phase"),
    ],
)
def test_a_slash_command_or_a_skill_is_its_file(note, path, written):
    assert changes.after(note, {path: "Plan.\n"}, {path: None}) == [("command", written, "removed", "error", None)]


def test_a_renamed_gradle_module():
    found = changes.swapped("`./gradlew :app:lint`", "settings.gradle", "include ':app'\n", "app", "androidApp")
    assert found == [("command", ":app:lint", "moved", "error", ":androidApp:lint")]


def test_a_renamed_script_with_or_without_its_runner():
    found = changes.swapped(
        "`npm run test:e2e`, or `test:e2e`", "package.json", '{"scripts": {\n"test:e2e": "jest -i"\n}}', "e2e", "web"
    )
    assert [(status, offer) for _, _, status, _, offer in found] == [
        ("moved", "npm run test:web"),
        ("moved", "test:web"),
    ]
