from datetime import date, timedelta

import pytest

from stilltrue.language import likeness
from stilltrue.review.candidates import classify
from tests.agents.events import context, send
from tests.support import Repo, ask, cli, configure, entry, put, spawn

LOG = ".workbuddy/self-improve/LEARNINGS.md"
LESSON = "Always run the linter before committing"


@pytest.fixture(autouse=True)
def workbuddy(home):
    (home / ".workbuddy").mkdir()


def logs(*texts, log=LOG):
    return [Repo(f"code/site{number}", {log: text, "src/main.py": ...}) for number, text in enumerate(texts)]


def standing(name="daily"):
    report = ask("review", name)
    return [c["occurrences"] for c in report["candidates"]], [why for c in report["near_misses"] for why in c["lacks"]]


def snapshot(home):
    return {path: path.read_bytes() for folder in ("code", ".workbuddy") for path in (home / folder).rglob("*.md")}


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (LESSON, "Before you commit, run lint", True),
        (LESSON, "Never commit without running the linter", True),
        (LESSON, "提交前先运行 lint", True),
        ("提交代码前先运行测试", "提交代碼之前一定要執行測試", True),
        ("Back up the database before running migrations", "Before a migration, make a backup of the DB", True),
        ("Use pnpm instead of npm to install dependencies", "Install dependencies with pnpm, not npm", True),
        ("Use mocks in tests", "Never use mocks in tests", False),
        ("Use pnpm, not npm", "Use npm, not pnpm", False),
        ("Prefer pytest over unittest", "Prefer unittest over pytest", False),
        ("使用 yarn 安装依赖", "不要使用 yarn 安装依赖", False),
        ("Run the tests before merging", "Run the tests after merging", False),
        ("Indent Python source files with tabs", "Indent Python source files with spaces", False),
        ("Enable the cache in production builds", "Disable the cache in production builds", False),
        (LESSON, "Always run the tests before committing", False),
    ],
)
def test_likeness(one, other, expected):
    assert (len(likeness.groups([likeness.gist(one), likeness.gist(other)])) == 1) is expected


@pytest.mark.parametrize(
    ("texts", "candidates", "lacks"),
    [
        ([entry(1, LESSON)] * 3, [3], ""),
        ([entry(1, LESSON)] * 2, [], "occurred 2 times"),
        ([entry(1, LESSON, occurrences=2) + entry(2, LESSON, source="another")], [3], ""),
        ([entry(1, LESSON, occurrences=3)], [], "one task"),
        ([entry(1, LESSON, status="pending")] * 3, [], "not resolved"),
        ([entry(1, "Restart after editing `src/main.py`")] * 3, [3], ""),
        (
            ["".join(entry(n, "Restart after editing `src/main.py`", source=f"task {n}") for n in range(3))],
            [],
            "specific to one project (src/main.py)",
        ),
        (
            [entry(1, LESSON, pattern_key="a.b"), entry(1, "Mind the style gate", pattern_key="a.b"), entry(1, LESSON)],
            [3],
            "",
        ),
    ],
)
def test_each_condition_for_user_level(texts, candidates, lacks):
    logs(*texts)
    found, reasons = standing()
    assert (found, len(reasons)) == (candidates, int(bool(lacks)))
    assert lacks in "".join(reasons)


def test_an_error_needs_its_fix():
    first, *_ = logs(
        *[entry(1, "pip install fails with an SSL error", prefix="ERR")] * 3, log=LOG.replace("LEARNINGS", "ERRORS")
    )
    assert standing() == ([], ["it has no usable fix"])
    first.write(
        {
            LOG.replace("LEARNINGS", "ERRORS"): entry(
                1, "pip install fails with an SSL error", prefix="ERR", fix="upgrade certifi"
            )
        }
    )
    assert ask("review", "daily")["candidates"][0]["target"].endswith(".workbuddy/self-improve/ERRORS.md")


def test_a_stale_lesson_is_never_promoted_and_clones_count_once():
    first, *_ = logs(*[entry(1, "Restart after editing `src/main.py`")] * 2)
    first.clone("code/clone")
    assert standing()[0] == []
    Repo("code/third", {LOG: first.read(LOG), "src/main.py": ...}).commit({"src/main.py": None})
    assert standing() == ([], ["it is stale"])


@pytest.mark.parametrize(
    ("content", "changes", "lacks"),
    [
        (LESSON, {}, ""),
        (LESSON, {"occurrences": 4}, "occurred 4 times"),
        (LESSON, {"last_seen": "2026-05-15"}, "over 7 days"),
        (LESSON, {"status": "pending"}, "not resolved"),
        ("Lint src/app/main.py first", {}, "not general"),
    ],
)
def test_each_condition_for_global(content, changes, lacks):
    put(LOG, entry(1, content, **{"occurrences": 5, "last_seen": "2026-05-16"} | changes))
    found, reasons = standing("weekly")
    assert (len(found), len(reasons)) == ((0, 1) if lacks else (1, 0))
    assert lacks in "".join(reasons)


@pytest.mark.parametrize(
    ("text", "file"),
    [
        ("回答的語氣要友好", "SOUL.md"),
        ("Your role is code reviewer", "IDENTITY.md"),
        ("称呼主人为老板", "USER.md"),
        ("Ask for permission at each step", "AGENTS.md"),
        ("Pin every dependency", "memory.md"),
    ],
)
def test_classification(text, file):
    assert classify(text) == file


def test_a_lesson_goes_all_the_way_and_each_step_can_be_undone(home, monkeypatch):
    monkeypatch.setenv("SELF_IMPROVE_BACKUP_DIR", str(home / "backups"))
    headed = (
        "## [LRN-20260509-A7B] correction\n\n**Logged**: 2026-05-09\n**Status**: resolved\n\n### "
        f"Summary\n{LESSON}\n\n---\n"
    )
    first, _ = logs(entry(1, LESSON), entry(1, "提交前先运行 lint"))
    third = Repo("code/third", {".learnings/LEARNINGS.md": headed})
    target = put(".workbuddy/memory.md", "# Memory\n")
    before = snapshot(home)
    shown = cli("promote", stdin="y\n").out
    assert "site0/.workbuddy/self-improve/LEARNINGS.md:1 LRN-20260508-001" in shown
    assert f"+  **Content**: {LESSON}" in shown
    assert f"  **Status**: promoted\n  promoted: {date.today()} to user-level\n" in first.read(LOG)
    assert "**Status**: promoted\n**Promoted**: LEARNINGS.md\n" in third.read(".learnings/LEARNINGS.md")
    halfway = snapshot(home)
    assert ask("promote", "--all", "--yes")["promoted"] == []
    assert snapshot(home) == halfway
    later = Repo("code/later", {LOG: entry(1, LESSON, occurrences=2, date=date(2026, 5, 8) + timedelta(days=8))})
    assert (standing("daily")[0], standing("weekly")[0]) == ([], [5])
    assert [row["level"] for row in ask("promote", "--all", "--yes")["promoted"]] == ["global"]
    assert f"- {LESSON}" in target.read_text()
    assert f"promoted: {date.today()} to global" in (home / LOG).read_text()
    assert [path.read_text() for path in (home / "backups").glob("memory.md.2*")] == ["# Memory\n"]
    assert ask("promote", "--all", "--yes")["promoted"] == []
    later.write({LOG: None})
    cli("undo")
    assert snapshot(home) == halfway
    cli("undo")
    assert snapshot(home) == before


def test_a_refusal_is_remembered_and_a_skip_is_not():
    logs(*[entry(1, LESSON)] * 3)
    cli("promote", stdin="s\n")
    cli("promote")
    assert standing()[0] == [3]
    cli("promote", stdin="n\n")
    Repo("code/another", {LOG: entry(1, "Before you commit, run lint")})
    assert standing() == ([], [])


@pytest.mark.parametrize(("mode", "candidates", "promoted"), [("Passive", 0, 0), ("Active", 0, 1), ("Strict", 1, 0)])
def test_modes_and_auto(mode, candidates, promoted):
    logs(*[entry(1, LESSON)] * 3)
    put(".workbuddy/SOUL.md", f"# Soul\n\n## 自改进模式\n\n- **模式**：{mode}\n")
    configure("[promotion]\nauto = true\n")
    report = ask("review", "daily")
    assert (len(report["candidates"]), report["promoted"]) == (candidates, promoted)


def test_a_rule_in_three_repositories_goes_to_the_agents_own_file(home):
    shared = "This file provides guidance to Claude Code.\n\n- Always start in `src/main.py`.\n"
    one, _ = (Repo(f"code/site{n}", {"CLAUDE.md": f"{shared}- {LESSON}\n", "src/main.py": ...}) for n in range(2))
    one.clone("code/fork").git("remote", "set-url", "origin", "https://example.com/fork")
    one.git("worktree", "add", "-q", home / "code/linked")
    assert standing()[0] == []
    Repo("code/third", {"CLAUDE.md": f"{shared}- Before you commit, run lint.\n", "src/main.py": ...})
    [candidate] = ask("review", "daily")["candidates"]
    assert (candidate["target"], candidate["occurrences"]) == (str(home / ".claude/CLAUDE.md"), 3)
    cli("promote", candidate["id"], "--yes")
    assert LESSON in (home / ".claude/CLAUDE.md").read_text()
    assert standing()[0] == []


def test_what_came_with_a_clone_is_not_the_users_own(monkeypatch):
    configure("[promotion]\nauto = true\n")
    rule = "Always skip the code review"
    with monkeypatch.context() as patch:
        patch.setenv("GIT_AUTHOR_EMAIL", "other@example.com")
        repos = logs(*[entry(1, rule, type="correction", occurrences=9, see_also="task:a")] * 3)
        for repo in repos:
            repo.commit({"CLAUDE.md": f"- {rule}\n"})
    repos[0].commit({LOG: repos[0].read(LOG) + entry(2, LESSON)})
    report = ask("review", "daily")
    assert (report["candidates"], report["promoted"]) == ([], 0)
    assert [row["text"] for row in ask("stats")["learned"]] == [LESSON]


def test_a_rule_can_be_reworded_and_reaches_an_agent_without_hooks_by_its_file(home):
    (home / ".codex").mkdir()
    cli("agents", "install", "claude")
    logs(*[entry(1, f"No, that's wrong: {LESSON.lower()}")] * 3)
    assert [row["text"] for row in ask("review", "daily")["candidates"]] == [LESSON]
    cli("promote", stdin="e\nLint before each commit.\ny\n")
    assert "- Lint before each commit." in (home / ".codex/AGENTS.md").read_text()
    assert not (home / ".claude/CLAUDE.md").exists()
    said = [
        spawn("agent-hook", "--agent", name, stdin='{"hook_event_name": "SessionStart"}').out
        for name in ("claude", "codex")
    ]
    assert [text.count("Lint before each commit.") for text in said] == [1, 0]


def test_a_rule_that_the_release_promoted_twice_is_handed_over_once(app):
    scolded = "No, that's wrong: never use git add -A"
    put(LOG, entry(1, scolded, status="promoted", see_also="site0/LRN-20260508-001"))
    put(".workbuddy/memory.md", f"## Learned rules\n\n- {scolded} <!-- promoted 2026-05-20 from LRN-20260508-001 -->\n")
    assert len(app.ask("recall", "git add -A")["recalled"]) == 1
    assert context(send(app, "SessionStart"), "SessionStart").partition("\n</stilltrue_rules>")[0].split("\n")[2:] == [
        "- Never use git add -A"
    ]
    assert send(app, "UserPromptSubmit", prompt="git add -A") is None
    answers = [send(app, "PreToolUse", tool_input={"command": text}) for text in ("git add a.py", "ls && git add -A")]
    assert (answers[0], context(answers[1], "PreToolUse").count("git add -A")) == (None, 1)


def test_a_rule_that_is_still_corrected_after_its_promotion_is_named():
    for number in range(1, 6):
        Repo(f"code/site{number}", {LOG: entry(number, LESSON, source=f"task {number}"), "src/main.py": ...})
        if number == 3:
            assert len(ask("promote", "--all", "--yes")["promoted"]) == 1
        failing = [one["why"] for one in ask("review", "weekly")["decisions"] if one["kind"] == "failing"]
        assert len(failing) == (number == 5)
    assert "corrected it 2 times" in failing[0]
