import json

import pytest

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
