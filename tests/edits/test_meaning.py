"""Over generated files: after an edit the file parses as before, and every other memory stands where it stood."""

import json
import tomllib
from collections import Counter
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stilltrue import config, ledger
from stilltrue.lessons import recording
from stilltrue.lessons.lesson import Lesson, Origin
from stilltrue.notes import logs
from stilltrue.system import clock
from tests.edits.documents import LOGS, NOTES, html, statements
from tests.faults.test_properties import seeded
from tests.support import Repo, cli, configure, entry, put

LOG = ".learnings/LEARNINGS.md"


@pytest.fixture
def repo():
    return Repo(files={"src/auth.py": ..., "src/main.py": ..., ".gitignore": "*.md\n.stilltrue\n"})


@pytest.fixture
def outcomes():
    """Counts the edits that were made and refused. A writer that mostly refuses would keep every property."""
    counts = Counter()
    yield counts
    assert counts["made"] > 10 and counts["made"] > 3 * counts["refused"], counts


def lost(before, after):
    return Counter(statements(before)) - Counter(statements(after))


def readings(text):
    return [(one.id, one.get("content"), one.get("text"), one.get("fix")) for one in logs.entries(text)]


def test_stamp(repo, outcomes):
    @seeded(80)
    @given(NOTES)
    def check(text):
        repo.commit({"AGENTS.md": text})
        repo.git("add", "-f", "AGENTS.md")
        repo.commit()
        words = [memory["text"] for memory in repo.memories()]
        outcomes["made" if repo.ask("stamp")["files"] else "needless"] += 1
        assert html(repo.read("AGENTS.md")) == html(text)
        assert [memory["text"] for memory in repo.memories()] == words
        assert repo.ask("stamp")["files"] == []

    check()


def test_fix(repo, outcomes):
    repo.move("src/auth.py", "src/tokens.py")

    @seeded(40)
    @given(NOTES)
    def check(text):
        repo.write({"AGENTS.md": text})
        outcomes["made" if repo.ask("fix", "--yes")["applied"] else "needless"] += 1
        assert html(repo.read("AGENTS.md").replace("tokens.py", "auth.py")) == html(text)

    check()


def test_archiving(repo, outcomes):
    repo.commit({"src/auth.py": None})

    @seeded(80)
    @given(NOTES)
    def check(text):
        repo.write({"AGENTS.md": text})
        result = repo.cli("fix", stdin="a\n")
        after = repo.read("AGENTS.md")
        outcomes["made" if after != text else "refused" if "left alone" in result.err else "needless"] += 1
        for words, _, parents in lost(text, after):
            # What else goes is a child of the line, or only introduced it.
            assert (
                "src/auth.py" in " ".join([words, *parents]) or words not in " ".join(after.split()) or len(words) < 13
            )
        assert all("not a heading" in words or "after" in words for words, *_ in lost(after, text))

    check()


def test_adopt(repo, outcomes):
    @seeded(60)
    @given(NOTES, NOTES)
    def check(loaded, stranded):
        index = repo.remember({"MEMORY.md": loaded}) / "MEMORY.md"
        source = put(".claude/projects/-gone/memory/MEMORY.md", stranded)
        result = repo.cli("workspaces", "adopt", ".", "--from", source.parent, "--yes")
        outcomes["refused" if result.status else "made"] += 1
        after = index.read_text()
        assert not lost(loaded, after)
        assert source.exists() == bool(result.status)
        for words, headings, parents in [] if result.status else statements(stranded):
            places = [own for text, own, above in statements(after) if (text, above) == (words, parents)]
            # Text with no title of its own comes under the title of the index.
            assert any(
                own == headings or (own[0].startswith("Title") and own[1:] == headings)
                for own in places
                if own or not headings
            )

    check()


def test_promote(home, outcomes):
    (home / ".claude").mkdir()
    repos = [Repo(f"code/site{number}", {"main.py": ...}) for number in range(2)]

    @seeded(25)
    @given(NOTES, LOGS)
    def check(text, log):
        target = put(".claude/CLAUDE.md", text)
        put(".local/share/stilltrue/self-improve/LEARNINGS.md", "")
        for one in repos:
            one.write({LOG: entry(1, "Always sign tags", date=date.today(), occurrences=2) + "---\n\n" + log})
            one.findings()
        [chosen] = [one["id"] for one in cli("promote", "--format", "json").json["candidates"] if "sign" in one["text"]]
        outcomes["refused" if cli("promote", chosen, "--yes").status else "made"] += 1
        assert not lost(text, target.read_text())
        [(words, headings, parents)] = lost(target.read_text(), text)
        assert (words, headings[-1], parents) == ("Always sign tags", "Learned rules", ())
        assert readings(repos[0].read(LOG))[1:] == readings(log)

    check()


LESSONS = ["Status: always check it", "~~~ opens a fence", "# Not a title", "Hide <!-- this", "**Date**: none", "- x y"]


def test_capture(repo, outcomes):
    sessions = iter(range(1000))

    @seeded(60)
    @given(
        LOGS, st.sampled_from([*LESSONS, "Lesson 100", "Lesson 101", "Build failed"]), st.sampled_from(["", "Run it"])
    )
    def check(text, content, fix):
        repo.write({LOG: text})
        origin = Origin(str(repo.path), f"s{next(sessions)}", "test", users_own=True)
        with ledger.opened() as opened:
            result = recording.record(opened, Lesson("insight", content, fix), origin, config.Settings(), clock.now())
        outcomes["refused" if result.status == "queued" else "made"] += 1
        before, after = readings(text), readings(repo.read(LOG))
        assert [one[:3] for one in after[: len(before)]] == [one[:3] for one in before]
        assert sum(old != new for old, new in zip(before, after, strict=False)) <= (result.status == "repeated")
        assert len(after) - len(before) == (result.status == "recorded")
        assert result.status != "recorded" or content.split()[-1] in after[-1][1]

    check()


def test_forget(repo, outcomes):
    @seeded(50)
    @given(LOGS, st.integers(0, 20))
    def check(text, number):
        repo.write({LOG: text})
        before, memories = readings(text), repo.memories()
        result = repo.cli("forget", memories[number % len(memories)]["id"])
        outcomes["refused" if result.status else "made"] += 1
        if not result.status:
            del before[number % len(memories)]
        assert readings(repo.read(LOG)) == before

    check()


def test_expiry_and_init(repo, outcomes):
    @seeded(45)
    @given(LOGS)
    def check(text):
        repo.write({LOG: text, ".workbuddy/self-improve/ERRORS.md": text})
        repo.ask("init", ".")
        assert repo.read(".workbuddy/self-improve/ERRORS.md") == repo.read(LOG) == text
        problems = repo.ask("review", "monthly", "--apply")["problems"]
        outcomes["refused" if problems else "made" if repo.read(LOG) != text else "needless"] += 1
        assert problems or readings(repo.read(LOG)) == [one for one in readings(text) if "20200101" not in one[0]]

    check()


def test_remember(outcomes):
    configure('[memory]\npath = "~/me.md"\n')

    @seeded(40)
    @given(NOTES, st.sampled_from(LESSONS))
    def check(text, note):
        path = put("me.md", text)
        outcomes["refused" if cli("remember", "--", note).status else "made"] += 1
        assert not lost(text, path.read_text())
        assert [parents for _, _, parents in lost(path.read_text(), text)] == [()]

    check()


TOP = ['model = "m" # mine', 'mcp_servers.a.command = "x"', 'notify = [\n  "a", # first\n]', "# only a remark"]
TABLES = ['[mcp_servers.b]\ncommand = "y"', "[profiles.p]\nn = 1", '[mcp_servers.c.env]\nA = "1"', "[[skills]]\nx = 1"]


def test_agents_install(home, outcomes):
    @seeded(40)
    @given(
        st.lists(st.sampled_from(TOP), unique=True, min_size=1),
        st.lists(st.sampled_from(TABLES), unique=True),
        st.sampled_from(["\n", "\r\n"]),
    )
    def check(top, tables, last_line_end):
        text = "\n".join([*top, *tables]) + last_line_end
        hooks = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "mine"}]}]}, "other": [1.0]}
        settings, other = put(".codex/config.toml", text), put(".codex/hooks.json", json.dumps(hooks))
        outcomes["refused" if cli("agents", "install", "codex").status else "made"] += 1
        after = tomllib.loads(settings.read_text())
        assert after["mcp_servers"].pop("stilltrue")["args"] == ["mcp"]
        assert after == {"mcp_servers": {}} | tomllib.loads(text)
        assert not Counter(text.encode().splitlines(True)) - Counter(settings.read_bytes().splitlines(True))
        assert json.loads(other.read_text())["hooks"]["Stop"][0] == hooks["hooks"]["Stop"][0]
        assert cli("agents", "uninstall", "codex").status == 0
        assert (tomllib.loads(settings.read_text()), json.loads(other.read_text())) == (tomllib.loads(text), hooks)

    check()
