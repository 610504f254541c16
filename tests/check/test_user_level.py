"""A path in a user-level file gets the verdict that its repository's own notes would."""

import pytest

from tests.support import ask, put


def verdicts(notes):
    return [(f["status"], f["severity"], f["broken_by"], f["moved_to"]) for f in ask("check", notes)["findings"]]


@pytest.fixture
def notes(app):
    path = put(".claude/CLAUDE.md", "- Copy the style of `~/code/app/src/auth.py`.\n")
    assert verdicts(path) == []
    return path


def test_a_move_is_a_warning_until_it_is_committed(app, notes):
    app.git("mv", "src/auth.py", "src/tokens.py")
    new = str(app.path / "src/tokens.py")
    assert verdicts(notes) == [("moved", "warning", None, new)]
    commit = app.commit()
    assert verdicts(notes) == [("moved", "error", commit, new)]
    assert ask("fix", notes, "--yes")["applied"]
    assert "`~/code/app/src/tokens.py`" in notes.read_text()


def test_a_file_that_its_repository_ignores_is_no_finding(app, notes):
    commit = app.commit({"src/auth.py": None})
    assert verdicts(notes) == [("removed", "error", commit, None)]
    app.write({".gitignore": "auth.py\n"})
    assert verdicts(notes) == app.verdicts() == []
