import pytest

from stilltrue.language import tasks
from tests.support import Repo, ask


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        ("show token cost in the sidebar", True),
        ("Show a spinner while it loads", True),
        ("list open sessions in the status bar", True),
        ("check for updates on startup", True),
        ("show me the sidebar code", False),
        ("show how the sidebar is drawn", False),
        ("list the files in the src folder", False),
    ],
)
def test_a_verb_of_reading_may_be_the_products_own(text, changes):
    assert bool(tasks.read(text).changing) == changes


def test_headings_count():
    repo = Repo()
    notes = "## Dialogs\n\n- Push it on the overlay stack.\n\n## Themes\n\n- Keep colours in a palette.\n\n"
    repo.commit({"AGENTS.md": notes + "## Tests\n\n- Keep them small.\n"})
    found = ask("recall", "Add a new dialog for picking themes", cwd=repo.path)["recalled"]
    assert sorted(hit["line"] for hit in found) == [3, 7]


def test_of_a_long_tree_only_the_branch_is_handed_over():
    repo, names = Repo(), [f"part{number}.py" for number in range(60)]
    tree = ["src/", *(f"├── {name}" for name in names), "└── ui/", "    └── sidebar.py  # token cost"]
    files = dict.fromkeys((*(f"src/{name}" for name in names), "src/ui/sidebar.py"), "pass\n")
    repo.commit(files | {"AGENTS.md": "\n".join(["```", *tree, "```\n"])})
    [hit] = ask("recall", "show token cost in the sidebar", cwd=repo.path)["recalled"]
    assert hit["text"].split("\n") == ["src/", *tree[-2:], "[62 other lines are in its file]"]
