"""Words near a reference that look like a cue and are not one."""

import pytest

from tests.support import Repo


@pytest.mark.parametrize(
    "note",
    [
        "To create a release run `scripts/x.sh`",
        "Before you write code read `scripts/x.sh`",
        "When you remove a route update `scripts/x.sh`",
        "To generate the client execute `scripts/x.sh`",
        "Do not commit before running `scripts/x.sh`",
        "Never delete data until you check `scripts/x.sh`",
        "Create releases using `scripts/x.sh`",
    ],
)
def test_a_verb_about_something_else_hides_no_removal(note):
    repo = Repo(files={"AGENTS.md": note + "\n", "scripts/x.sh": ...})
    commit = repo.commit({"scripts/x.sh": None})
    assert [(f["severity"], f["broken_by"]) for f in repo.findings()] == [("error", commit)]


@pytest.mark.parametrize(
    ("subject", "is_reported"),
    [
        ("Remove the pixel from tracking service", True),
        ("Drop the helper from git wrapper", True),
        ("Stop tracking page views", True),
        ("Remove accidentally added retry loop", True),
        ("Remove pixel.py from tracking", False),
        ("Stop tracking src/pixel.py", False),
        ("Untrack generated files", False),
        ("Remove file committed by mistake", False),
    ],
)
def test_only_a_subject_about_git_says_that_a_file_was_untracked(subject, is_reported):
    repo = Repo(files={"AGENTS.md": "Events go through `src/pixel.py`.\n", "src/pixel.py": ...})
    repo.commit({"src/pixel.py": None}, subject)
    assert len(repo.findings()) == is_reported


@pytest.mark.parametrize("heading", ["Runtime", "Output", "Template engine", "Sample rate", "Generated clients"])
def test_a_heading_that_is_a_topic_hides_no_symbol(heading):
    repo = Repo(files={"AGENTS.md": f"## {heading}\n\n- Call `load_cart()`.\n", "a.py": "def load_cart(): ...\n"})
    repo.commit({"a.py": "pass\n"})
    assert [(f["text"], f["severity"]) for f in repo.findings()] == [("load_cart()", "error")]
