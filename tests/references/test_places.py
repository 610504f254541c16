import pytest

from tests.references.changes import after, swapped
from tests.support import Repo

LINES = [f"statement_number = {number}\n" for number in range(1, 1001)]
GUIDE = "# Guide\n\n## Set-up & more\n\n## Use\n"


@pytest.mark.parametrize("place", ["cart.py:900", "src/cart.py#L900", "src/cart.py:900-920"])
def test_a_line_past_the_end(place):
    found = after(f"See `{place}`.", {"src/cart.py": "".join(LINES)}, {"src/cart.py": "".join(LINES[:200])})
    assert found == [("place", place, "outdated", "error", None)]


@pytest.mark.parametrize(
    ("added", "expected"), [(5, []), (100, [("place", "a.py:50", "moved", "warning", "a.py:150")])]
)
def test_a_line_that_moved_far_is_a_warning(added, expected):
    assert after("See `a.py:50`.", {"a.py": "".join(LINES)}, {"a.py": "\n" * added + "".join(LINES)}) == expected


@pytest.mark.parametrize("form", ["See `{}`.", "See [it]({})."])
def test_a_renamed_heading(form):
    found = swapped(form.format("guide.md#set-up--more"), "guide.md", GUIDE, "Set-up & more", "Install")
    assert found == [("place", "guide.md#set-up--more", "moved", "error", "guide.md#install")]


def test_a_heading_of_the_same_file():
    repo = Repo(files={"AGENTS.md": GUIDE + "\nSee [use](#use).\n"})
    repo.commit({"AGENTS.md": repo.read("AGENTS.md").replace("## Use", "## Run")})
    assert [(f["text"], f["replacement"]) for f in repo.findings()] == [("#use", "#run")]


def test_a_heading_that_keeps_its_anchor():
    assert swapped("See `guide.md#use`.", "guide.md", GUIDE, "## Use", '<a id="use"></a>\n## Run') == []


@pytest.mark.parametrize(("left", "is_found"), [("pass\n", True), ("from b import load_cart\n__all__ = []\n", False)])
def test_a_definition_that_went_to_another_file(left, is_found):
    code = "def load_cart(): ...\n"
    found = after("`load_cart()` is defined in `src/a.py`.", {"src/a.py": code}, {"src/a.py": left, "src/b.py": code})
    assert found == [("place", "src/a.py", "moved", "error", "src/b.py")] * is_found
