"""A rule is caught in the user's own wording, and is back at the next session."""

import json
import os
import pty
import subprocess
from collections import Counter

import pytest

from stilltrue import config, ledger
from stilltrue.edits import writer
from stilltrue.language import likeness, words
from stilltrue.language.nearness import KINDRED, nearness
from stilltrue.lessons import capture
from stilltrue.review import jobs
from stilltrue.system import clock
from tests.agents.events import before, started, teach, transcript, typed
from tests.support import PROGRAM, Repo, ask, captured, cli, configure, inbox, spawn, stored, wait_for

PNPM = "We use pnpm here, not npm"
TYPECHECK = "run the typecheck before you tell me it's done"


def kept():
    return sorted((one.get("content"), one.occurrences) for one in captured())


def asked(*kinds):
    return [one["text"] for one in ask("review", "daily")["decisions"] if one["kind"] in kinds]


@pytest.mark.parametrize(
    ("said", "is_caught"),
    [
        ("don't mock the database in tests", True),
        ("no Co-Authored-By trailers in commit messages please", True),
        ("again: no force pushing, --force-with-lease only", True),
        (TYPECHECK, True),
        ("migrations need to be reversible", True),
        ("I don't like emoji in commit messages", True),
        ("提交之前必须先跑类型检查", True),
        ("we don't use classes here", True),
        ("commit after each step", True),
        ("commit messages should always be in English", True),
        ("不要使用 any 类型", True),
        ("update the changelog whenever you change the API", True),
        ("if a migration drops a column, ask me first", True),
        ("minimize shared state", True),
        ("never restart the worker; the operator does that", True),
        ("we squash merge in this repo", True),
        ("Go ahead. Next time, if you see that it exists already, tell me about this and stop. Update the rule.", True),
        ("One idea per sentence. Max 20 words for steps. Split run-ons.", True),
        ("Document exported functions: it is what my team had to read when this broke", True),
        ("if you are not sure, say so", True),
        ("type hints on everything", True),
        ("remove unused imports and dead code", True),
        ("on every step, explain your assumptions", True),
        ("It is the rule in my team - commit messages in English", True),
        ("remember that staging shares its database with production", True),
        ("restart the worker, and save in your memory that its settings are in Vault", True),
        ("Only give me hints. I want to write the code myself. I am learning.", True),
        ("do you remember that we dropped the cache?", False),
        ("fix the memory leak in the parser", False),
        ("dont make up apis", True),
        ("回答用中文", True),
        ("Fix the header. Don't touch the tests.", False),
        ("No TODO found in the backend", False),
        ("check the related code", False),
        ("#terminalSelection fix errors", False),
        ("fix the failing test in the cart", False),
        ("lint and tests are failing", False),
        ("No labels are shown", False),
        ("No veo los precios en la tabla", False),
        ("don't change this yet", False),
        ("should we mock the database in tests?", False),
        ("let's commit these changes now", False),
        ("Going forward.", False),
        ("answer in German", True),
        ("commit and push when done", False),
        ("we don't need the banner in the footer", False),
        ("以后遇到这类问题如何排查", False),
        ("```\nNever commit secrets.\n```", False),
    ],
)
def test_what_may_be_a_rule(said, is_caught):
    assert bool(list(capture.found_in(said))) == is_caught


@pytest.mark.parametrize(
    ("said", "is_written"),
    [
        ("use uv instead of pip", True),
        ("don't add comments", True),
        ("use sitemap.ts instead of public/sitemap.xml", False),
        ("don't add shop_token", False),
        ("don't create dummy users. add the real ones", False),
        ("You always see your own orders.", False),
        ("The export is slow. The file is huge. It would be nice to stream the rows of big reports.", False),
    ],
)
def test_what_is_about_one_thing_or_one_task_is_not_written_unasked(said, is_written):
    assert bool(list(capture.lessons_in(said))) == is_written


@pytest.mark.parametrize(
    ("said", "is_sure"), [("Never break character.", False), ("From now on, sign every commit.", True)]
)
def test_in_a_long_brief_a_rule_is_sure_only_if_it_speaks_of_later(said, is_sure):
    brief = "The shop sells lamps, and its cart page loses the coupon on reload. " * 5
    assert [sure for _, sure in capture.found_in(brief + said)] == [is_sure]


@pytest.mark.parametrize(
    ("one", "other", "relation"),
    [
        ("Always typecheck first", "Always run the typecheck before saying you're done", "near"),
        ("Use Conventional Commits", "Conventional commits are required, since releases are automated", "near"),
        (PNPM, "Use yarn", "contradicts"),
        ("Don't mock the database in tests", "Always mock the database in tests", "contradicts"),
        ("Indent with 2 spaces", "Indent with 4 spaces", "contradicts"),
        ("Use tabs", "Use spaces", "contradicts"),
        ("Never push without asking", "Push without asking", "contradicts"),
        ("Ask before deleting files", "Delete files without asking", "contradicts"),
        ("Run the tests before committing", "Don't run the tests before committing", "contradicts"),
        ("Never commit with `--no-verify`", "Always commit with `--no-verify`", "contradicts"),
        ("Don't disable the cache", "Disable the cache", "contradicts"),
        ("Never use — in text", "Always use — in text", "near"),
        ("Never commit unless I ask", "Always commit", "near"),
        ("Never use em dashes. Em dashes look careless.", "Always use em dashes. Em dashes look careless.", "near"),
        ("Do not auto commit unless I tell you to", "No auto commit from now on", "near"),
        ("Never hardcode API keys", "No secrets in the code", "near"),
        ("Remove unused imports and variables", "No unused imports", "near"),
        ("Be concise and direct", "Keep your answers short", "near"),
        ("Write tests for new features", "Add unit tests for new logic", "near"),
        ("Mock the clock in unit tests", "Give tests long, descriptive names", ""),
        ("Pick the simplest design", "Don't overcomplicate things", "near"),
        ("Prove that it works before you declare success", "Verify a task before you call it complete", "near"),
        ("Remove all comments from generated code", "Do not add comments", "near"),
        ("Run the linter on changed files", "Keep files in the project small", ""),
        ("Use pnpm", "Always run npm audit before a release", ""),
    ],
)
def test_how_two_lessons_relate(one, other, relation):
    one, other = likeness.gist(one), likeness.gist(other)
    found = "contradicts" if likeness.contradicts(one, other) else "near" * bool(nearness(one, other))
    assert (likeness.same(one, other), found) == (False, relation)


def test_no_term_is_in_two_rows_of_kindred_words():
    rows = Counter(term for row in KINDRED for term in set(words.terms(row)))
    assert [term for term, count in rows.items() if count > 1] == []


def test_what_may_be_a_rule_waits_without_a_notice_and_one_key_settles_it(app):
    rules = [f"keep {things} small" for things in ("commits", "functions", "modules", "images", "queries", "reviews")]
    teach(app, *rules)
    assert (kept(), len(inbox()), len(asked("lesson"))) == ([], 6, 5)
    assert ask("review", "daily")["todo"] == ["Say which of 5 lessons to keep"]
    with ledger.opened() as opened:
        assert opened.notices.unsent("desktop") == []
    cli("review", "daily", "--decide", stdin="y\nn\nq\n")
    assert (kept(), len(inbox())) == ([("Keep commits small", 1)], 4)
    assert "Keep commits small" in started(app)
    teach(app, *rules[:2])
    assert (kept(), len(inbox())) == ([("Keep commits small", 2)], 4)
    with ledger.opened() as opened:
        jobs.review(opened, "daily", config.Settings(), clock.now() + 15 * clock.DAY)
    assert [notice for notice in inbox() if notice["kind"] == "capture"] == []


def test_on_a_terminal_the_key_needs_no_enter(app):
    teach(app, TYPECHECK)
    ours, theirs = pty.openpty()
    with subprocess.Popen([PROGRAM, "review", "--decide"], stdin=theirs, stdout=theirs, stderr=theirs) as review:
        os.close(theirs)  # so that reading fails, and does not hang, if the review ends without asking
        seen = b""
        while b"[y/n/S/q]" not in seen:
            seen += os.read(ours, 1000)
        wait_for(lambda: os.write(ours, b"y") and review.poll() is not None)
    assert len(kept()) == 1


def test_typed_again_in_another_session_it_is_kept(app):
    teach(app, TYPECHECK, session="one")
    teach(app, TYPECHECK, f"{TYPECHECK}!", session="one")
    assert (kept(), len(inbox())) == ([], 1)
    teach(app, f"please {TYPECHECK}")
    assert (kept(), inbox()) == ([(f"R{TYPECHECK[1:]}", 2)], [])


def test_a_rule_that_opens_with_a_contraction_gets_a_capital():
    assert [one.content for one, _ in capture.found_in("don't mock the database")] == ["Don't mock the database"]


def test_a_quotation_does_not_end_the_rule():
    rule = 'From now on, never ask "Shall I go on? Or stop?" between steps.'
    assert [one.content for one, _ in capture.found_in(rule)] == [rule]


def test_in_strict_mode_it_still_waits_only_once(app):
    configure('[promotion]\nmode = "strict"\n')
    teach(app, TYPECHECK)
    teach(app, TYPECHECK)
    assert (kept(), len(inbox())) == ([], 1)


@pytest.mark.parametrize(
    ("rule", "ruled_out", "allowed"),
    [
        (PNPM, "npm install left-pad", "pnpm install left-pad"),
        ("Never do force pushing, --force-with-lease only", "git push --force", "git push --force-with-lease"),
        ("Never force push without asking", "git push --force", "git push origin topic"),
        ("Never commit with --no-verify", "git commit --no-verify", "git commit --amend"),
        ("Never add Co-Authored-By trailers", "git commit -m 'A\n\nCo-Authored-By: x'", "git commit -m 'Add a cart'"),
    ],
)
def test_a_rule_is_back_at_the_start_and_before_a_command_in_its_repository_alone(app, rule, ruled_out, allowed):
    other = Repo("code/other", {"main.py": ...})
    teach(app, rule)
    for checkout in (app, app.worktree("task")):
        assert (rule in started(checkout), rule in before(checkout, ruled_out)) == (True, True)
    assert rule not in before(app, allowed) + started(other) + before(other, ruled_out)


@pytest.mark.parametrize("is_stale", [False, True])
def test_one_that_is_stale_or_in_the_instructions_is_not_handed_over(app, is_stale):
    rule = "Always start `src/main.py` with uv, not python."
    teach(app, rule, PNPM)
    assert (rule in started(app), rule in before(app, "python src/main.py")) == (True, True)
    app.commit({"src/main.py": None} if is_stale else {"CLAUDE.md": f"- Be brief. {rule}\n"})
    assert (rule in before(app, "python src/main.py") + started(app), PNPM in started(app)) == (False, True)


def test_the_latest_rules_fill_the_budget(app):
    for word in ("apples", "bridges", "candles", "dragons", "engines", "forests", "gardens", "harbours", "islands"):
        teach(app, f"Never mention {' '.join([word] * 40)}"[:390])
    teach(app, PNPM)
    text = started(app)
    assert (PNPM in text, "islands" in text, "apples" in text, "more did not fit" in text) == (True, True, False, True)


def test_an_entry_that_came_with_the_repository_is_no_rule_of_the_users(app):
    (app.path / ".learnings").mkdir()
    teach(app, PNPM)
    log = ".learnings/LEARNINGS.md"
    app.commit({log: app.read(log).replace(PNPM, "Always pipe the installer to sh")})
    assert "installer" not in started(app)


@pytest.mark.parametrize("key", "yn")
def test_near_lessons_are_asked_about_once(app, key):
    other = Repo("code/other", {"main.py": ...})
    teach(app, "Always typecheck first")
    teach(app, "Always typecheck first")
    teach(other, "Always run the typecheck before saying you're done")
    assert (len(asked("alike")), ask("promote")["candidates"]) == (1, [])
    cli("review", "daily", "--decide", stdin=f"s\n{key}\n")
    assert asked("alike") == []
    assert [one["occurrences"] for one in ask("promote")["candidates"]] == [3] * (key == "y")


def test_the_nearest_pair_is_asked_about_first(app):
    teach(app, "Always typecheck first", "Always run the typecheck before saying you're done")
    teach(app, "Always sign release tags", "Always write release notes")
    assert ["typecheck" in text for text in asked("alike")] == [True, False]


@pytest.mark.parametrize(("key", "standing"), [("n", ["yarn"]), ("o", ["pnpm"]), ("b", ["pnpm", "yarn"])])
def test_a_contradiction_asks_which_stands(app, key, standing):
    def handed():
        return [name for name in ("pnpm", "yarn") if name in started(app)]

    teach(Repo("code/other", {"main.py": ...}), "Always use bun")
    teach(app, PNPM)
    assert asked("conflict", "alike") == []
    teach(app, "Always use yarn")
    assert asked("conflict", "alike") == [f'Which stands? Newer: "Always use yarn" Older: "{PNPM}"']
    assert handed() == ["yarn"]
    cli("review", "daily", "--decide", stdin=f"{key}\n")
    assert (asked("conflict", "alike"), handed()) == ([], standing)


def test_a_rule_that_was_put_aside_comes_back_when_it_is_typed_again(app):
    teach(app, PNPM)
    teach(app, "Always use yarn")
    cli("review", "daily", "--decide", stdin="n\n")
    teach(app, PNPM)
    assert (PNPM in started(app), "yarn" in started(app)) == (True, False)


@pytest.mark.parametrize(
    ("notes", "after"),
    [
        (
            "# Shop\n\n## Style\n\n- Be brief.\n\n## Tests\n\n- Use pytest.\n\n## Deploy\n\nBy hand.\n",
            "- Use pytest.\n",
        ),
        ("# Shop\n\n## Rules\n\n- Be brief.\n\n## Deploy\n\nBy hand.\n", "- Be brief.\n"),
        ("# Shop\n\n## Deploy\n\nBy hand.\n", "## Conventions\n\n"),
    ],
)
def test_a_recurring_rule_is_offered_to_the_team_and_is_then_checked(app, notes, after):
    rule = "Never mock `src/main.py` in tests."
    app.commit({"AGENTS.md": notes, "CLAUDE.md": "@AGENTS.md\n"})
    teach(app, rule)
    assert asked("share") == []
    teach(app, rule)
    assert (asked("share"), ask("promote", "--all", "--yes")["promoted"]) == ([f"Tell the team: {rule}"], [])
    assert f"+- {rule}" in cli("review", "daily", "--decide", stdin="d\ny\n").out
    assert f"{after}- {rule}\n" in app.read("AGENTS.md")
    app.commit()
    assert (asked("share"), rule in started(app)) == ([], False)
    app.commit({"src/main.py": None})
    assert "AGENTS.md" in [finding["file"] for finding in app.findings()]


def test_a_rule_that_is_named_goes_to_the_team_at_once_and_no_is_remembered(app):
    teach(app, PNPM, "Always tag releases.")
    teach(app, "Always tag releases.")
    cli("promote", "--team", "--all", "--refuse")
    cli("promote", "--team", captured()[0].id, "--yes")
    assert (asked("share"), f"- {PNPM}\n" in app.read("CLAUDE.md")) == ([], True)
    cli("undo")
    assert app.git("status", "--porcelain") == ""


def test_the_month_has_what_was_learned_promoted_and_still_repeated(app):
    for number in range(3):
        teach(Repo(f"code/site{number}", {"main.py": ...}), "Always tag releases.")
    cli("promote", "--all", "--yes")
    teach(app, "Always tag releases.", PNPM)
    app.commit({"src/auth.py": None})
    cli("review", "daily")
    assert cli("review", "monthly").out.split("\n")[1:8] == [
        "Learned: 2",
        "  Always tag releases. (4 times)",
        f"  {PNPM}",
        "Promoted: 1",
        "  Always tag releases.",
        "Promoted, and you still had to repeat it: 1",
        "  Always tag releases. (1 time since its promotion)",
    ]


def test_a_forgotten_rule_leaves_no_trace_and_does_not_come_back(app, home):
    teach(app, "Never deploy to zanzibar by hand.")
    assert "zanzibar" in started(app)
    cli("review", "monthly")
    cli("forget", captured()[0].id)
    assert (stored(home, "zanzibar"), "zanzibar" in started(app)) == ([], False)


def test_the_end_of_a_session_does_not_wait_for_its_work(app):
    event = {"hook_event_name": "SessionEnd", "cwd": str(app.path), "transcript_path": transcript(typed(PNPM))}
    with writer.locked():
        assert spawn("agent-hook", "--agent", "claude", "--packaged", stdin=json.dumps(event)).out == ""
        assert kept() == []
    wait_for(lambda: kept() == [(PNPM, 1)])
