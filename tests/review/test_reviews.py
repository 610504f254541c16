import os
import re
import time
from datetime import date, timedelta
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from stilltrue import config, ledger
from stilltrue.check import run
from stilltrue.notices.announce import announce
from stilltrue.review import jobs
from tests.support import AUTH, Repo, ask, cli, configure, entry, inbox, put, spawn, tool

LOG = ".workbuddy/self-improve/LEARNINGS.md"
DAY = 86400
WORDS = "parser mailer cache router ledger worker indexer gateway planner crawler billing search export login".split()


def ago(days):
    return date.today() - timedelta(days=days)


def page(name):
    return Path(ask("review", name)["report"]).read_text()


def decisions(name, kind=None):
    return [one for one in ask("review", name)["decisions"] if kind in (None, one["kind"])]


@pytest.mark.parametrize(
    ("fields", "setting", "archived"),
    [
        ({"date": ago(90)}, "", 1),
        ({"date": ago(89)}, "", 0),
        ({"date": ago(90), "status": "wont_fix"}, "", 1),
        ({"date": ago(200), "last_seen": ago(89)}, "", 0),
        ({"date": ago(200), "status": "pending"}, "", 0),
        ({"date": ago(30)}, "days = 30", 1),
        ({"date": ago(200)}, "auto = false", 0),
        ({"date": ago(200), "occurrences": "many"}, "", 0),
    ],
)
def test_what_expires(app, fields, setting, archived):
    configure(f"[archive]\n{setting}\n")
    old, kept = entry(1, "Pin `src/main.py`", **fields), entry(2, "Be brief", date=ago(1))
    app.write({LOG: f"# Log\n\n{old}{kept}"})
    assert ask("review", "monthly")["archived"] == archived
    assert ask("review", "monthly")["archived"] == 0
    assert app.read(LOG) == f"# Log\n\n{'' if archived else old}{kept}"
    if archived:
        text = app.read(LOG.replace(".md", f"-archive-{date.today()}.md"))
        assert old.strip() in text
        assert f"source_commit={app.head}" in text


@pytest.mark.parametrize(
    ("days", "priority", "archived"), [(91, "medium", 1), (89, "medium", 0), (91, "high", 0), (91, "critical", 0)]
)
def test_a_stale_entry_expires_unless_it_is_open_and_important(days, priority, archived):
    repo = Repo()
    repo.commit({"src/old.py": ..., "src/main.py": ...}, at=time.time() - 300 * DAY)
    repo.commit({"src/old.py": None}, at=time.time() - days * DAY)
    repo.write({LOG: entry(1, "See `src/old.py`", status="pending", date=ago(200), priority=priority)})
    assert ask("review", "monthly")["archived"] == archived


def test_a_tracked_log_is_only_proposed(app):
    app.commit({LOG: entry(1, "Be brief", date=ago(100))})
    assert ask("review", "monthly")["todo"] == ["Archive expired entries (1)", "Audit 1 memory"]
    assert app.git("status", "--porcelain") == ""
    assert ask("review", "monthly", "--apply")["archived"] == 1
    cli("undo")
    assert app.git("status", "--porcelain") == ""


def test_the_daily_review_leads_with_what_changed(app):
    assert (ask("review", "daily")["todo"], inbox()) == ([], [])
    notes = {f".workbuddy/memory/{ago(days)}.md": f"# Day\n## Note of day {days}\n- text\n" for days in (6, 7)}
    app.commit(notes | {"src/auth.py": None})
    changed, todo = page("daily").split("\n## ")[1:3]
    assert re.search(r"Went stale: 1 .*\n  - ~/code/app/CLAUDE.md:1", changed)
    assert app.head[:7] in todo
    listed = cli("review", "daily", "--all").out
    assert ("day 6" in listed, "day 7" in listed, "without logs:\n  ~/code/app" in listed) == (True, False, True)
    app.git("revert", "--no-edit", "HEAD")
    app.write({LOG: entry(1, "Be brief", status="perhaps")})
    assert "Healed: 1" in page("daily")
    assert "LEARNINGS.md:7: this entry cannot be read" in decisions("daily", "unread")[0]["why"]


def days_of_reviews(days):
    with ledger.opened() as opened:
        for day in days:
            jobs.review(opened, "daily", config.Settings(), time.time() + day * DAY, notify=True)
        return [notice.text for notice, _ in opened.notices.of_kind("review")]


def test_only_news_is_a_notice(app):
    app.commit({"src/db.py": ..., "CLAUDE.md": AUTH + "- Queries are in `src/db.py`.\n", "src/auth.py": None})
    cli("check", cwd=app.path)
    assert len(days_of_reviews(range(3))) == 1
    app.commit({"src/db.py": None})
    assert ["src/db.py" in text for text in days_of_reviews(range(3, 100, 8))] == [False, True]
    assert len(inbox()) == 1
    assert len(ask("dismiss", "--all")["dismissed"]) == 2
    assert (len(ask("review", "daily")["todo"]), inbox(), cli("check", cwd=app.path).status) == (1, [], 0)


def test_a_cause_that_had_its_own_notice_is_no_news(app):
    app.commit({"src/auth.py": None})
    with ledger.opened() as opened:
        announce(opened, run.check(opened, str(app.path), config.Settings()), time.time())
    assert (len(decisions("daily")), [notice["kind"] for notice in inbox()]) == (1, ["scan"])


def test_dismissing_a_backlog_keeps_to_its_workspace_and_to_today(app):
    other = Repo("code/other")
    other.commit({"src/auth.py": ..., "src/db.py": ..., "CLAUDE.md": AUTH + "- See `src/db.py`.\n"})
    for repo in (app, other):
        repo.commit({"src/auth.py": None})
    assert len(ask("dismiss", "--all", cwd=other.path)["dismissed"]) == 1
    other.commit({"src/db.py": None})
    assert [one["text"] for one in ask("check", app.path, other.path)["findings"]] == ["src/auth.py", "src/db.py"]


def test_one_thing_to_do_with_its_causes_ranked_by_harm_and_the_rest_a_count():
    repo, names = Repo(), [f"src/part{number}/main.py" for number in range(14)]
    lines = [f"- The {word} starts in `{name}`.\n" for word, name in zip(WORDS, names, strict=True)]
    files = {"CLAUDE.md": lines[0], ".serena/memories/map.md": "".join(lines[1:]), "src/main.py": ...}
    repo.commit(dict.fromkeys(names, ...) | files, at=time.time() - 30 * DAY)
    for number in (5, *range(5), *range(6, 14)):
        repo.commit({names[number]: None}, at=time.time() - (20 * DAY if number == 5 else 60))
    for _ in range(9):
        cli("recall", f"where the {WORDS[9]} starts", cwd=repo.path)
    found = ask("review", "daily")
    assert (found["todo"], len(found["decisions"])) == (["Fix 14 memories, from 14 causes"], 14)
    assert [re.search(r"part(\d+)", one["text"])[1] for one in found["decisions"][:3]] == ["9", "0", "5"]
    assert "More to decide: 9" in Path(found["report"]).read_text()
    assert "1 workspace" in Path(found["html"]).read_text()
    assert [one["kind"] for one in decisions("weekly")] == ["audit"]


def test_the_weekly_review():
    put(".claude/settings.json", "{}")
    repo, quiet = Repo(), Repo("code/quiet")
    quiet.commit({"CLAUDE.md": "- Greet people by name.\n"}, at=time.time() - 400 * DAY)
    repo.commit({"src/auth.py": ..., "CLAUDE.md": AUTH}, at=time.time() - 91 * DAY)
    rules = "- Always run the linter before committing.\n- Before you commit, run lint.\n"
    alike = "- Run the unit tests: `just test-unit`\n- Run all the unit tests: `just test`\n"
    repo.commit({"src/auth.py": "new\n", "CLAUDE.md": AUTH + rules + alike, "GEMINI.md": rules})
    folder = f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(repo.path))}/memory"
    for name, text in {"MEMORY.md": "- [a](linked.md)\n", "linked.md": "a\n", "orphan.md": "b\n"}.items():
        put(f"{folder}/{name}", text)
    assert {one["kind"]: one["where"].rpartition("/")[2] for one in decisions("weekly")} == {
        "audit": "MEMORY.md:1 and 5 more places",
        "duplicate": "CLAUDE.md:3",
        "loading": "orphan.md:1",
    }
    text = page("weekly")
    assert "| 0.2 KB (Claude Code) | none | 0.1 KB |" in text
    assert "quiet/CLAUDE.md" not in text


def test_deciding_acts_and_remembers(app):
    twice = "- Always run the linter before committing.\n- Before you commit, run lint.\n"
    app.commit({"src/db.py": ..., "CLAUDE.md": AUTH + "- Queries are in `src/db.py`.\n" + twice})
    app.git("mv", "src/auth.py", "src/login.py")
    app.commit({"src/db.py": None})
    assert [one["kind"] for one in decisions("weekly")] == ["stale", "stale", "duplicate", "audit"]
    cli("review", "weekly", "--decide", stdin="d\ny\nl\nk\nk\n")
    assert "src/login.py" in app.read("CLAUDE.md")
    assert decisions("weekly") == []
    with ledger.opened() as opened:
        later = jobs.review(opened, "weekly", config.Settings(), time.time() + 31 * DAY)
    assert [one.text for one in later.decisions] == ["src/db.py was removed"]


def test_what_feedback_disabled_is_in_the_review(app):
    [memory] = ask("list", cwd=app.path)["memories"]
    for _ in range(3):
        cli("feedback", memory["id"], "wrong")
    assert [one["why"] for one in decisions("weekly", "disabled")] == [
        "it is no longer recalled, but still always loaded"
    ]


def test_the_monthly_review_tells_the_month(app):
    app.commit({"src/auth.py": None}, at=time.time())
    app.write({LOG: entry(1, "Be brief", date=ago(100))})
    cli("check", cwd=app.path)
    app.write({"CLAUDE.md": "- Greet people by name.\n"})
    with ledger.opened() as opened:
        result = jobs.review(opened, "monthly", config.Settings(), time.time() + 5.5 * DAY)
    month = Path(result.path("md")).read_text().split("\n## ")[1]
    assert "Healed: 1 (fixed after 5 days" in month
    assert "Archived: 1" in month


def test_a_verification_date_never_lies_ahead(app):
    app.commit({"src/db.py": ..., "CLAUDE.md": AUTH + "- Queries are in `src/db.py`.\n"})
    with ledger.opened() as opened:
        run.check(opened, str(app.path), config.Settings(), now=time.time() + 400 * DAY)
    app.commit({"src/auth.py": None})
    dates = [memory["verified_at"][:10] for memory in ask("list", cwd=app.path)["memories"]]
    assert dates == [str(date.today())] * 2


def test_open_hands_the_page_to_the_browser(app, home):
    put("browser", '#!/bin/sh\necho "$1" > "$HOME/opened"\n').chmod(0o755)
    page = spawn("review", "--open", "--format", "json", env=os.environ | {"BROWSER": str(home / "browser")}).json[
        "html"
    ]
    assert (home / "opened").read_text() == Path(page).as_uri() + "\n"


def test_old_reports_are_pruned(app):
    old = put(f".local/share/stilltrue/reports/{ago(91)}-daily.md", "")
    recent = put(f".local/share/stilltrue/reports/{ago(89)}-daily.md", "")
    cli("review", "monthly")
    assert (old.exists(), recent.exists()) == (False, True)


def test_init_and_stats(app):
    assert len(ask("init", "--dry-run")["files"]) == 3
    assert not (app.path / ".workbuddy").exists()
    app.write({LOG: entry(1, "Be brief", occurrences=2)})
    assert len(ask("init")["files"]) == 2
    stats = ask("stats")
    assert stats["learned"] == [{"type": "correction", "text": "Be brief", "occurrences": 2}]
    assert [stats["workspaces"][0][key] for key in ("learnings", "errors", "fresh")] == [1, 0, 1]
    assert "Be brief" in cli("stats").out
    cli("init", "--force")
    assert "Be brief" not in app.read(LOG)
    cli("undo")
    assert "Be brief" in app.read(LOG)


def test_the_page_in_a_real_browser(app):
    markup = "<img src=x onerror=alert(1)><script>alert(2)</script>"
    app.commit({"CLAUDE.md": f"- `src/auth.py` {markup} {'unbroken' * 20}\n"})
    app.commit({"src/auth.py": None}, "<b>bold</b>")
    cli("check", cwd=app.path)
    days_of_reviews([-1])
    report = ask("review", "daily")
    assert "\\<b>bold" in Path(report["report"]).read_text()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=tool("chromium"), args=["--disable-background-networking"])
        backgrounds, requests = set(), []
        for scheme in ("light", "dark"):
            page = browser.new_page(viewport={"width": 360, "height": 700}, color_scheme=scheme)
            page.on("request", lambda request: requests.append(request.url))
            page.goto(Path(report["html"]).as_uri())
            assert page.locator("h2").all_inner_texts()[1:] == ["To do", "Workspaces", "Fresh against stale"]
            assert markup in page.inner_text("main")
            assert (page.locator("img, script, b").count(), page.locator("svg polyline").count()) == (0, 2)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        browser.close()
    assert (len(backgrounds), len(requests)) == (2, 2)
