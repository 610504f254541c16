"""`verify --run` runs what a memory says to run, and nothing that it only mentions."""

import pytest

from tests.support import Repo

FILES = {"Makefile": "test:\n\ttouch tested\n", "precious.txt": "keep", "web/Makefile": "test:\n\ttouch tested\n"}
WORKFLOW = '+++\ncues = ["ship"]\n+++\n# Ship\n\n## Steps\n1. Run `rm precious.txt`.\n\n## Checks\n'


def verify(note, name="AGENTS.md"):
    repo = Repo(files=FILES | {name: note + "\n"})
    return repo, repo.cli("verify", repo.memories()[-1]["id"], "--run", "--yes")


@pytest.mark.parametrize(
    "note",
    [
        "Check with `make test`. Never run `rm precious.txt`.",
        "Run `make test`, not `rm precious.txt`.",
        "Run `make test` instead of `rm precious.txt`.",
        "Tests: `make test`. Do not, whatever happens, use `rm precious.txt`.",
        "Run `make test`. If you run `rm precious.txt`, the data is gone.",
        "Run `make test`. `rm precious.txt` is dangerous.",
        "Run `make test`. The old job called `rm precious.txt`.",
        "Run `make test`. Some commands, e.g. `rm precious.txt`, take care.",
        "- `make test` must pass\n  - Never run:\n    - `rm precious.txt`",
        "运行 `make test`。不要运行 `rm precious.txt`。",
        "```sh\nmake test\n# never do this:\nrm precious.txt\n```",
        "```sh\nmake test\nrm precious.txt  # don't\n```",
        "```console\n$ make test\nrm precious.txt\n```",
    ],
)
def test_only_what_it_says_to_run(note):
    repo, result = verify(note)
    assert (result.status, (repo.path / "tested").exists(), repo.read("precious.txt")) == (0, True, "keep")


@pytest.mark.parametrize("above", ["## Never run", "## Dangerous commands", "Do not do this:", "## Example"])
def test_nothing_under_a_warning(above):
    repo, result = verify(f"{above}\n\n```sh\nrm precious.txt\n```")
    assert (result.status, repo.read("precious.txt")) == (2, "keep")
    assert "names no command to run" in result.err


def test_of_a_workflow_only_its_checks():
    repo, result = verify(WORKFLOW + "- `make test`\n- Never `rm precious.txt`", ".stilltrue/workflows/ship.md")
    assert (result.status, (repo.path / "tested").exists(), repo.read("precious.txt")) == (0, True, "keep")


@pytest.mark.parametrize("note", ["```sh\ncd web\nmake test\n```", "Run `cd web`, then `make test`."])
def test_a_change_of_folder_lasts(note):
    repo, result = verify(note)
    assert (result.status, [path.parent.name for path in repo.path.rglob("tested")]) == (0, ["web"])


def test_a_block_is_one_shell_with_the_users_environment(monkeypatch):
    monkeypatch.setenv("GIT_PAGER", "mine")
    block = 'export A=1\nfor n in 2 3; do\n  echo "$A $n" \\\n    "$GIT_PAGER" >>out\ndone\ncat >>out <<END\nlast\nEND'
    repo, result = verify(f"```bash\n{block}\n```")
    assert (result.status, repo.read("out")) == (0, "1 2 mine\n1 3 mine\nlast\n")


def test_the_first_failure_ends_the_block_and_is_named():
    repo, result = verify("```sh\ntrue\nfalse && true\nrm precious.txt\n```")
    assert (result.status, repo.read("precious.txt"), repo.memories()[0]["confirmed_at"]) == (1, "keep", None)
    assert "`false && true` exited with 1" in result.err
