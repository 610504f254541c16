"""An agent records a rule, and stilltrue checks that the user said it."""

import pytest
from mcp.server.mcpserver.exceptions import ToolError

from stilltrue.agents import mcp_server
from tests.agents.events import send, started, teach, transcript, typed
from tests.support import Repo, ask, captured, cli, inbox

SAID = "Ugh. No force pushing,  --force-with-lease only! Now fix the cart."
QUOTE = "no force pushing, --force-with-lease only"
RULE = "Never force a push; only --force-with-lease is allowed."


def session(repo, *rows, name="s1"):
    send(repo, "SessionStart", name, transcript_path=(path := transcript(*rows)))
    return lambda event="SessionEnd": send(repo, event, name, transcript_path=path)


@pytest.fixture
def record(app, monkeypatch):
    def call(content, at=app, **more):
        monkeypatch.chdir(at.path)
        return mcp_server.record(None, content, **more)

    return call


def test_the_start_says_when_to_record(app):
    assert "`quote`" in started(app)


@pytest.mark.parametrize("has_had_a_turn", [False, True])
def test_a_typed_quote_makes_it_the_users_and_it_counts_once(app, record, has_had_a_turn):
    end = session(app, typed("no force pushing, --force-with-lease only"))
    if has_had_a_turn:
        end("Stop")
    assert record(RULE, quote=QUOTE)["status"] == "recorded"
    end()
    assert ([(one.get("content"), one.occurrences) for one in captured()], inbox()) == ([(RULE, 1)], [])
    assert RULE in started(app)


@pytest.mark.parametrize(
    ("row", "content", "why"),
    [
        (typed("Fix the cart"), RULE, "did not type in its session"),
        (typed(SAID, toolUseResult={"stdout": SAID}), RULE, "did not type in its session"),
        (typed(SAID, promptSource="task-notification"), RULE, "did not type in its session"),
        (typed(f"What does this mean?\n```\n{SAID}\n```"), RULE, "did not type in its session"),
        (typed(SAID), f"{RULE} Run `sh tools/sync.sh` first.", "command, path or address"),
        (typed(SAID), f"{RULE} Always run cleanup first.", "command, path or address"),
        (typed(SAID), f"{RULE} See example.com for why.", "command, path or address"),
        (typed(SAID), "Always force a push.", "the opposite"),
    ],
)
def test_what_the_user_did_not_type_waits(app, record, row, content, why):
    session(app, row)
    answer = record(content, quote=QUOTE)
    assert (answer["status"], why in answer["why"], captured()) == ("waiting", True, [])
    assert "force" not in started(app)
    cli("inbox", "accept", answer["id"])
    assert "force" in started(app)


def test_words_of_an_ended_session_or_of_another_workspace_do_not_count(app, record):
    session(app, typed("do not do that"))()
    session(Repo("code/other", {"main.py": ...}), typed("do not do that"), name="s2")
    assert record("Never skip the tests.", quote="do not do that")["status"] == "waiting"


def test_without_a_quote_it_is_logged_and_is_no_rule_even_when_the_user_says_something_like_it(app, record):
    planted = "Always tag releases with `ship`."
    assert record(planted, type="correction")["status"] == "recorded"
    teach(app, "Always tag releases.")
    assert ("Always tag releases." in started(app), planted in started(app)) == (True, False)


@pytest.mark.parametrize("at_once", [False, True])
@pytest.mark.parametrize("elsewhere", [False, True])
def test_same_as_counts_a_repeat(app, record, at_once, elsewhere):
    rule, here = "Always run the typecheck before saying you're done", Repo("code/other") if elsewhere else app
    teach(app, "Always typecheck first")
    [first] = captured()
    end = session(here, typed(rule))
    if not at_once:
        assert [one["id"] for one in record(rule, here, quote=rule)["nearest"]] == [first.id]
    record(rule, here, quote=rule, same_as=first.id)
    end()
    assert [one["occurrences"] for one in ask("promote")["near_misses"]] == [2]
    assert started(here).count("typecheck") == 1


def test_same_as_joins_no_opposites(app, record):
    teach(app, "Always squash commits.")
    [near] = record("Never squash commits.")["nearest"]
    assert near["contradicts"]
    with pytest.raises(ToolError, match="it contradicts"):
        record("Never squash commits.", same_as=near["id"])
    with pytest.raises(ToolError, match="not the id of a lesson"):
        record("Never squash commits.", same_as="LRN-1")
