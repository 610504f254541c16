"""Capture does no harm, and keeps the lesson."""

import json
import threading

import pytest

from stilltrue import config, ledger
from stilltrue.lessons import capture, recording
from stilltrue.lessons.lesson import Lesson, Origin
from stilltrue.review import jobs
from stilltrue.system import clock
from tests.agents.events import ran, teach
from tests.support import Repo, ask, captured, cli, configure, entry, inbox, put, stored

SECRET = "xq7Zt0pLm42Rw9"
ERRORS = ".learnings/ERRORS.md"


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("That's wrong, try again.", None),
        ("No, it should not be marked as done yet.", None),
        ("Don't touch the header for now.", None),
        ("Never do that again!", None),
        ("Change the retry code to prevent timeouts in the future", None),
        ("In the future, I'd like to add a search page.", None),
        ("Make sure you do not make such mistakes again", None),
        ("It hangs on start. Any idea why? Don't write code.", None),
        ("1. yes\n2. yes, always show the owner's name", None),
        ("Each time you've restarted the server, the port went up.", None),
        ("We migrated from webpack to vite. Update the deploy script.", None),
        ("Fix the Dockerfile - we don't use yarn anymore", None),
        ("Is there a way to automatically add this key to staging?", None),
        ("cart.test.js fails due to an expired certificate and fix it", None),
        ("We switched from moment to dayjs, so update the imports", None),
        ("有没有办法让导入脚本支持断点续传？", None),
        ("Is there a way to automatically resume a broken upload?", None),
        ("以后如果做别的项目，还是 vite 用得比较多", None),
        ("一次改好，以后都不用再管", None),
        ("不是，脚本是在我出门的时候跑到途中断了", None),
        ("登录报错了，检查并修改", None),
        ("do not modify code", None),
        ("The title wraps onto two lines. I prefer truncation.", None),
        ("Stop giving the sidebar any spare height", None),
        ("no, don't touch report.py", None),
        ("No, use the second layout", None),
        ("记住: 只看第二个接口的日志", None),
        ("use some date parsing package instead of writing parseDay", None),
        ("use text-muted instead of text-faint", None),
        ("The tabs flicker. Always show every option.", None),
        ("every time you break the layout", None),
        ("Next time you will see the banner", None),
        ("Never closing the socket", None),
        ("Reload should always fetch the newest orders", None),
        ("It would be nice to add totals to the invoice page", None),
        ("Always run the following steps:", None),
        ("no, run the tests again", None),
        ("no, use your helper, not the raw curl calls", None),
        ("Always fails on CI", None),
        ("From now on I am only sending screenshots", None),
        ("以后还会有新的主题", None),
        ("以后上传大文件，界面显示进度", None),
        ("总是连接超时", None),
        ("今後も使用できるように。", None),
        ("No, use pnpm", "Use pnpm"),
        ("Always pass the locale", ...),
        ("No, the settings live in app.toml", "The settings live in app.toml"),
        ("Don't ever use inline styles", ...),
        ("Use httpx instead of requests", ...),
        ("以后都用 pnpm", ...),
        ("Fix the login page. Never use git add -A.", "Never use git add -A."),
        ("Keep PRs small. Use pnpm, not npm.", "Use pnpm, not npm."),
        ("No, use pnpm here, not npm. How are invoices rounded?", "Use pnpm here, not npm."),
        ("No, use uv in this repo, not pip. Why is the build slow?", "Use uv in this repo, not pip."),
        ("Never use `Any`.", ...),
        ("grep: warning: GREP_OPTIONS is deprecated; please use an alias", None),
        ("No, that's wrong: never use git add -A", "Never use git add -A"),
        ("Never mock the database. Use the docker fixture instead.", ...),
        ("Don't add comments that restate the code.", ...),
        ("Stop using git add -A! Only stage what you touched.", ...),
        ("Go ahead. Also, from now on, ask before you push. Then fix the tests.", "From now on, ask before you push."),
        ("不对，应该用 pnpm 安装依赖，不是 npm", "应该用 pnpm 安装依赖，不是 npm"),
    ],
)
def test_the_lesson_and_not_the_scolding(said, kept):
    assert [lesson.content for lesson in capture.lessons_in(said)] == [said if kept is ... else kept] * bool(kept)


@pytest.mark.parametrize(
    ("command", "shape"),
    [
        ("BILLING={} npm run deploy", "BILLING=… npm run deploy"),
        ("docker login -u me -p {} registry", "docker login -u … -p …"),
        ("curl -H 'X-Thing: {}' https://example.com/?t={}", "curl -H …"),
        ("mysql -p{} -e 'select 1'", "mysql -p… -e …"),
        ("echo {} | ./deploy --stage={} src/main.py", "echo … | ./deploy --stage=… src/main.py"),
        ("./deploy {}", "./deploy …"),
        ("aws configure set anything {}", "aws configure …"),
    ],
)
@pytest.mark.parametrize("secret", [SECRET, "correcthorse"])
def test_of_a_command_only_its_shape_is_kept(app, home, command, shape, secret):
    ran(app, "claude", command.replace("{}", secret), 1, f"error: {secret} was refused")
    assert [error.get("content") for error in captured("ERRORS.md")] == [f"`{shape}` failed: error: … was refused"]
    assert stored(home, secret) == []


@pytest.mark.parametrize(
    "text",
    [
        "the password is correcthorse",
        f"export BILLING_KEY={SECRET}",
        f"call https://example.com/a?sig={SECRET}",
        f"clone https://{SECRET}@example.com/a",
        f"send X-Api-Key: {SECRET}",
        f"run docker login -p {SECRET}",
        f"use SG.{'a' * 22}.{'correcthorse'.ljust(43, 'a')}",
        f"use {SECRET}{SECRET[::-1]}",
    ],
)
def test_typed_secrets_are_masked(app, home, text):
    assert "[secret]" in teach(app, f"From now on, for staging deploys {text}")["systemMessage"]
    assert stored(home, SECRET) == stored(home, "correcthorse") == []


def test_a_tracked_log_is_left_alone_and_the_review_still_sees_the_capture(app):
    app.commit({ERRORS: "# Errors\n"})
    ran(app, "claude", "make deploy", 2, "error: no rule")
    assert (app.git("status", "--porcelain"), app.ask("stats")["workspaces"][0]["errors"]) == ("", 1)


def test_with_the_setting_a_capture_waits_for_a_rebase_and_branches_share_no_id(app):
    configure("[capture]\ntracked = true\n")
    app.commit({ERRORS: "# Errors\n"})
    app.git("switch", "-qc", "topic")
    ran(app, "claude", "make lint", 2, "error: unused import")
    [first] = captured("ERRORS.md")
    app.commit({"src/main.py": "topic\n"})
    app.git("switch", "-q", "main")
    app.commit({"src/main.py": "main\n"})
    assert app.run_git("rebase", "topic").returncode
    before = app.read(ERRORS)
    ran(app, "claude", "cargo build", 2, "error: linker not found")
    assert app.read(ERRORS) == before
    assert any("a captured lesson is waiting" in problem for problem in ask("status")["problems"])
    app.git("rebase", "--abort")
    inbox()
    [second] = captured("ERRORS.md")
    assert ("cargo" in second.get("content"), second.id != first.id) == (True, True)


def test_beside_another_writer_nothing_is_dropped_and_backups_stay_small(app, home):
    log = put(app.path / ".learnings/LEARNINGS.md", "".join(entry(n, f"Old {n} " + "x" * 300) for n in range(200)))
    stop = threading.Event()

    def scribble():
        while not stop.wait(0.002):
            with log.open("a") as stream:
                stream.write("\n")

    (writer := threading.Thread(target=scribble)).start()
    with ledger.opened() as opened:
        for number in range(20):
            origin = Origin(str(app.path), f"s{number}", "test", users_own=True)
            recording.record(opened, Lesson("insight", f"`tool{number}`"), origin, config.Settings(), clock.now())
    stop.set()
    writer.join()
    inbox()
    assert len(captured()) == 220
    assert (
        sum(path.stat().st_size for path in (home / ".local/share/stilltrue/backups").rglob("*.*")) < log.stat().st_size
    )


def test_a_capture_in_a_large_log_can_be_undone(app):
    log = put(app.path / ".learnings/LEARNINGS.md", "".join(entry(n, f"Old {n}") for n in range(60)))
    teach(app, "Always tag releases.")
    before = log.read_bytes()
    teach(app, "Always tag releases.")
    cli("undo", ask("undo", "--list")["changes"][0]["number"])
    assert log.read_bytes() == before


def test_an_error_that_never_recurs_expires(app):
    for command in ("make lint", "cargo build"):
        ran(app, "claude", command, 2, f"error: {command} broke")
    ran(app, "claude", "cargo build --locked", 0)
    with ledger.opened() as opened:
        opened.workspaces.add(str(app.path), "command", "", 0)
        jobs.review(opened, "monthly", config.Settings(), clock.now() + 31 * clock.DAY)
    assert ["cargo" in error.get("content") for error in captured("ERRORS.md")] == [True]


def test_forget_erases_an_entry_everywhere(home):
    (home / ".claude").mkdir()
    repos = [Repo(f"code/site{number}", {"main.py": ...}) for number in range(3)]
    for repo in repos:
        said = teach(repo, "Never deploy to zanzibar by hand.", "Always tag releases.")["systemMessage"]
    cli("review", "daily")
    assert len(ask("promote", "--all", "--yes")["promoted"]) == 2
    assert "zanzibar" in (home / ".claude/CLAUDE.md").read_text()
    name = said.split("forget ")[1].partition("`")[0]
    assert len(ask("forget", name)["files"]) == 5
    assert stored(home, "zanzibar") == []
    assert {one.get("content") for one in captured()} == {"Always tag releases."}
    assert "zanzibar" not in (home / ".claude/CLAUDE.md").read_text()
    assert "tag releases" in (home / ".claude/CLAUDE.md").read_text()


def test_old_entries_that_look_secret_or_repeat_an_instruction_file_are_offered_for_erasure(app):
    texts = ("Always squash commits.", f"The password is {SECRET}", "Always tag releases.")
    log = "".join(entry(number, text, source="gemini session 1") for number, text in enumerate(texts))
    app.write({"GEMINI.md": "- Always squash commits.\n", ".learnings/LEARNINGS.md": log})
    cli("setup", "--yes", "--no-service", "--no-hooks")
    notices = inbox()
    assert ([notice["kind"] for notice in notices], SECRET in json.dumps(notices)) == (["secret", "echo"], False)
    cli("inbox", "accept", notices[0]["id"])
    cli(*notices[1]["text"].rpartition("stilltrue ")[2].split())
    assert ([one.get("content") for one in captured()], inbox()) == (["Always tag releases."], [])
