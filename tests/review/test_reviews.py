import os
import re
import time
from datetime import date, timedelta
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.support import AUTH, Repo, ask, cli, configure, entry, inbox, put, spawn, tool

LOG = ".workbuddy/self-improve/LEARNINGS.md"
DAY = 86400


def ago(days):
    return date.today() - timedelta(days=days)


def sections(name):
    text = Path(ask("review", name)["report"]).read_text()
    return {re.sub(r" \(\d+\)", "", part.partition("\n")[0]): part for part in text.split("\n## ")}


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
    assert ask("review", "monthly")["todo"] == ["Archive expired entries (1)"]
    assert app.git("status", "--porcelain") == ""
    assert ask("review", "monthly", "--apply")["archived"] == 1
    cli("undo")
    assert app.git("status", "--porcelain") == ""


def test_the_daily_review_and_its_one_notice(app):
    assert (ask("review", "daily")["todo"], inbox()) == ([], [])
    notes = {f".workbuddy/memory/{ago(days)}.md": f"# Day\n## Note of day {days}\n- text\n" for days in (6, 7)}
    app.commit(notes | {"src/auth.py": None})
    ask("review", "daily")
    found = sections("daily")
    assert "CLAUDE.md:1" in found["Went stale"]
    assert app.head[:7] in found["Stale memories"]
    assert ("day 6" in found["Notes of the last 7 days"], "day 7" in found["Notes of the last 7 days"]) == (True, False)
    assert "code/app" in found["Workspaces without logs"]
    assert [notice["kind"] for notice in inbox()] == ["review"]
    app.git("revert", "--no-edit", "HEAD")
    app.write({LOG: entry(1, "Be brief", status="perhaps")})
    found = sections("daily")
    assert "CLAUDE.md:1" in found["Healed"]
    assert "LEARNINGS.md:7: this entry cannot be read" in found["Could not be read"]


def test_the_weekly_review():
    repo = Repo()
    repo.commit({"src/auth.py": ..., "CLAUDE.md": AUTH + "- Greet people by name.\n"}, at=time.time() - 91 * DAY)
    repeated = "- Always run the linter before committing.\n- Before you commit, run lint.\n"
    repo.commit({"src/auth.py": "new\n", "CLAUDE.md": repo.read("CLAUDE.md") + repeated}, at=time.time() - 89 * DAY)
    folder = f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(repo.path))}/memory"
    for name, text in {"MEMORY.md": "- [a](linked.md)\n" + "\n" * 200, "linked.md": "a\n", "orphan.md": "b\n"}.items():
        put(f"{folder}/{name}", text)
    lines = {title: re.findall(r"(\w+\.md(?::\d)?):", text) for title, text in sections("weekly").items()}
    assert lines["Their files were largely rewritten"] == ["CLAUDE.md:1"]
    assert lines["Duplicates"] == ["CLAUDE.md:4", "CLAUDE.md:3"]
    assert lines["Nothing to check, and untouched for 90 days"] == ["CLAUDE.md:2"]
    assert (lines["Too large to be loaded whole"], lines["Not linked from their index"]) == (
        ["MEMORY.md"],
        ["orphan.md"],
    )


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
    report = ask("review", "daily")
    assert "\\<b>bold" in Path(report["report"]).read_text()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=tool("chromium"), args=["--disable-background-networking"])
        backgrounds, requests = set(), []
        for scheme in ("light", "dark"):
            page = browser.new_page(viewport={"width": 360, "height": 700}, color_scheme=scheme)
            page.on("request", lambda request: requests.append(request.url))
            page.goto(Path(report["html"]).as_uri())
            assert page.locator("h2").all_inner_texts() == [
                "To do today",
                "Workspaces",
                "Stale memories",
                "Fresh against stale",
            ]
            assert markup in page.inner_text("main")
            assert (page.locator("img, script, b").count(), page.locator("svg polyline").count()) == (0, 2)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        browser.close()
    assert (len(backgrounds), len(requests)) == (2, 2)
