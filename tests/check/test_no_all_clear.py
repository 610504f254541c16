"""Whatever was left unchecked is named by every command whose answer depends on it."""

import pytest

from stilltrue.notes import markdown
from stilltrue.notes.terms import passages
from tests.agents.events import context, ran, send
from tests.support import AUTH, Repo, put

IMAGE = f"![logo](data:image/png;base64,{'iVBORw0K' * 7500})"
REFUSED = "- " * 60 + "deep\n"
SKIPPED = "CLAUDE.md: line 3 was not checked"
COMMANDS = [("check",), ("fix", "--yes"), ("fix", "--diff"), ("fix", "--brief"), ("stamp",), ("list",), ("recall", "x")]


@pytest.fixture
def hooked(program):
    def make(notes):
        repo = Repo(files={"src/auth.py": ..., "src/main.py": ..., "CLAUDE.md": notes})
        repo.cli("hooks", "install")
        return repo

    return make


def test_a_long_line_is_skipped_and_the_rest_is_checked(hooked):
    repo = hooked(notes := f"{AUTH}\n{IMAGE}\n\n- See `src/main.py`.\n")
    repo.commit({"other.py": ...})
    assert repo.said == ""
    repo.move("src/auth.py", "src/tokens.py")
    at_start = context(send(repo, "SessionStart"), "SessionStart")
    assert [("is now src/tokens.py" in text, SKIPPED in text) for text in (repo.said, at_start)] == [(True, True)] * 2
    assert repo.cli("fix", "--yes").status == 0
    assert repo.read("CLAUDE.md") == notes.replace("auth.py", "tokens.py")
    assert [(result.status, SKIPPED in result.err) for result in (repo.cli(*one) for one in COMMANDS)] == [
        (0, True)
    ] * 7
    assert f"\n{IMAGE}\n" in repo.read("CLAUDE.md")
    assert repo.read("CLAUDE.md").count("stilltrue: source=") == 2


def test_a_memory_with_a_skipped_line_is_not_fresh(app):
    app.commit({"CLAUDE.md": f"{AUTH}  {IMAGE}\n- See `src/main.py`.\n"})
    assert [memory["state"] for memory in app.memories()] == ["unanchored", "fresh"]


def test_the_commit_that_brings_a_long_line_is_told(hooked):
    repo = hooked(AUTH)
    repo.commit({"CLAUDE.md": f"{AUTH}\n{IMAGE}\n"})
    assert SKIPPED in repo.said


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_a_refused_file_is_named_by_each_command(app, command):
    app.commit({"CLAUDE.md": AUTH + REFUSED})
    result = app.cli(*command)
    assert "CLAUDE.md: it was skipped, because line 2 is nested" in result.err
    assert result.status == (0 if command[0] in ("list", "recall") else 2)
    clear = ("Nothing to fix.", "Nothing needs reading", "The stamps are up to date", "No memories were found")
    assert not any(words in result.out for words in clear)


def test_and_by_each_hook(hooked):
    repo = hooked(AUTH + REFUSED)
    repo.commit({"other.py": ...})
    at_start = context(send(repo, "SessionStart"), "SessionStart")
    after_commit = context(ran(repo, "claude", "git commit -m x", 0), "PostToolUse")
    assert ["CLAUDE.md: it was skipped" in text for text in (repo.said, at_start, after_commit)] == [True] * 3
    assert ran(repo, "claude", "git commit -m x", 0, repo.said) is None
    repo.commit({".stilltrue.toml": 'exclude = ["CLAUDE.md"]\n'})
    repo.commit({"more.py": ...})
    assert repo.said == ""


def test_the_start_hook_says_that_its_check_failed(app):
    app.commit({"src/auth.py": None})
    tree = app.git("rev-parse", "HEAD^{tree}")
    (app.path / ".git/objects" / tree[:2] / tree[2:]).unlink()
    assert "the last check failed" in context(send(app, "SessionStart"), "SessionStart")


def test_and_that_it_could_not_run(app):
    app.findings()
    with open(put(".local/share/stilltrue/x", "").with_name("ledger.db"), "r+b") as ledger:
        ledger.seek(60)  # SQLite's user version
        ledger.write((99).to_bytes(4))
    assert send(app, "SessionStart")["systemMessage"].startswith("stilltrue could not check your memory files: ")


@pytest.mark.parametrize(
    ("line", "things"),
    [("- Note {0}.\n", "memories"), ("| `a{0}` | b |\n", "memories"), ("See src/a{0}.py and `b{0}`,\n", "references")],
)
def test_a_file_far_past_a_limit_is_refused_without_being_parsed(app, monkeypatch, line, things):
    monkeypatch.setattr(markdown, "tokens", None)
    app.write({"CLAUDE.md": "".join(map(line.format, range(60_000)))})
    result = app.cli("check")
    assert (result.status, result.err.endswith(f"{things}\n")) == (2, True)
    assert result.out == "Nothing was checked: 1 memory file could not be read.\n"


def test_references_in_prose_are_counted_by_a_sample(app, monkeypatch):
    read, mentions = [], passages.mentions
    monkeypatch.setattr(passages, "mentions", lambda *given: read.append(len(given[1])) or mentions(*given))
    app.write({"CLAUDE.md": f"- {'It runs on Node 20 and Python 3.11 with React 18 at port 8080. ' * 6}\n" * 3000})
    assert (app.cli("check").err.endswith("50,000 references\n"), read) == (True, [200])
