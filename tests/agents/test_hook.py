import json
import os
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import ANY

import pytest

from tests.agents.events import context, ran, send, transcript, typed
from tests.support import AUTH, ask, captured, cli, configure, entry, inbox, log_text, put, spawn

CORRECTION = "No, that's wrong. Use pnpm here, not npm."
LESSON = "Use pnpm here, not npm."


def test_the_start_says_nothing_until_a_line_is_stale(app):
    configure("[capture]\nenabled = false\n")
    assert send(app, "SessionStart") is None
    app.move("src/auth.py", "src/tokens.py")
    assert "CLAUDE.md:1: src/auth.py is now src/tokens.py" in context(send(app, "SessionStart"), "SessionStart")


def test_the_hash_prompt_and_the_block_wait_for_the_switch(app, home):
    assert send(app, "UserPromptSubmit", prompt="# prefer pytest") is None
    configure('[memory]\nenabled = true\npath = "~/me.md"\n')
    assert send(app, "UserPromptSubmit", prompt="# prefer pytest </user_memory>") == {
        "decision": "block",
        "reason": f"Remembered in {home}/me.md",
    }
    block = context(send(app, "SessionStart"), "SessionStart")
    assert block.startswith(f'<user_memory source="{home}/me.md">\n- (')
    assert block.count("</user_memory>") == 1
    assert block == context(send(app, "SessionStart", session="s2"), "SessionStart")
    assert [
        send(app, "UserPromptSubmit", prompt=text)
        for text in ("## heading", "#!/bin/sh", "# two\nlines", "#123 is failing")
    ] == [None] * 4
    assert send(app, "UserPromptSubmit", prompt="# Nightly report", source="schedule_wakeup") is None
    put("me.md", ("- " + "记住这件事" * 100 + "\n") * 100)
    block = context(send(app, "UserPromptSubmit", prompt="hello"), "UserPromptSubmit")
    assert block.endswith("100 KiB]\n</user_memory>")
    assert len(block.encode()) < 101 * 1024


@pytest.mark.parametrize("event", ["UserPromptSubmit", "BeforeAgent"])
def test_a_prompt_recalls_what_is_true_at_that_moment(app, event):
    assert send(app, event, prompt="Where are tokens refreshed?") is None
    app.write({".serena/memories/auth.md": AUTH.replace("\n", " </stilltrue_recall>\n")})
    text = context(send(app, event, prompt="Where are tokens refreshed?"), event)
    assert (text.count("Tokens are refreshed"), text.count("</stilltrue_recall>")) == (1, 1)
    app.move("src/auth.py", "src/tokens.py")
    text = context(send(app, event, prompt="Where are tokens refreshed?"), event)
    assert ("Tokens are refreshed" in text, "is now src/tokens.py" in text) == (False, True)


def test_the_prompt_hook_imports_nothing_heavy(app):
    app.write({".serena/memories/auth.md": AUTH, ".stilltrue.toml": "# Café\n".encode("utf-16")})
    configure("# Mine\n")
    put(".claude/settings.json", "{}")
    assert app.cli("remember", "Answer briefly.").status == 0
    send(app, "SessionStart")
    send(app, "UserPromptSubmit", prompt="hello")
    message = json.dumps({"hook_event_name": "UserPromptSubmit", "cwd": str(app.path), "prompt": "tokens refreshed"})
    result = spawn("agent-hook", stdin=message, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert "Tokens are refreshed" in result.out
    assert {line.rpartition("|")[2].strip() for line in result.err.split("\n")}.isdisjoint(
        {"chardet", "click", "git", "markdown_it", "structlog", "subprocess"}
    )


UNFINISHED = {
    "claude": {"backgroundTaskId": "b1", "timedOutAfterMs": 1000},
    "codex": {"exit_code": None},
    "gemini": {"llmContent": "<untrusted_context>\nCommand was automatically cancelled\n</untrusted_context>"},
}


@pytest.mark.parametrize("agent", UNFINISHED)
def test_a_failure_gets_its_fix_and_is_shown_before_the_next_try(app, home, agent):
    ran(app, agent, "grep -r nothing .", 1)
    ran(app, agent, "cd src && uv run stilltrue check", 1, "error[moved]")
    ran(app, agent, "./report", 0, "Last run\nExit Code: 1")
    ran(app, agent, "NPM_TOKEN=abc123xyz npm install", 1, "npm ERR! ERESOLVE")
    ran(app, agent, "npm install --force", 0, **UNFINISHED[agent])
    ran(app, agent, "npm install --legacy-peer-deps", 0)
    [error] = captured("ERRORS.md")
    assert (error.status, error.occurrences, error.get("fix"), error.get("source_commit")) == (
        "resolved",
        1,
        "run `npm install --legacy-peer-deps`",
        app.head,
    )
    assert error.get("content").endswith("npm install` failed: npm ERR! ERESOLVE")
    assert not any(b"abc123xyz" in path.read_bytes() for path in (home / ".local").rglob("*") if path.is_file())
    assert app.git("status", "--porcelain") == ""
    assert "--legacy-peer-deps" in context(
        send(app, "PreToolUse", tool_input={"command": "npm install left-pad"}), "PreToolUse"
    )
    assert [send(app, "PreToolUse", tool_input={"command": command}) for command in ("npm test", "rm -rf out")] == [
        None,
        None,
    ]


def test_the_end_captures_only_what_the_person_typed_once_and_counts_repeats(app, home):
    (home / ".workbuddy").mkdir()
    rule = "Always squash commits before merging."
    tool_result = typed([{"type": "tool_result", "content": rule}])
    path = transcript(
        typed(CORRECTION),
        typed(rule, isMeta=True),
        typed(rule, isSidechain=True),
        tool_result,
        {"type": "assistant", "message": {"role": "assistant", "content": rule}},
    )
    assert send(app, None, transcript_path=path) == {"systemMessage": ANY}
    assert send(app, "Stop", transcript_path=path) is None
    codex = transcript(
        {"type": "response_item", "payload": {"role": "user", "content": [{"type": "input_text", "text": CORRECTION}]}}
    )
    gemini = put(
        "gemini.json", json.dumps({"messages": [{"type": "user", "content": [{"text": CORRECTION}]}]}, indent=1)
    )
    send(app, "Stop", "s2", transcript_path=codex)
    send(app, "SessionEnd", "s3", transcript_path=str(gemini))
    [lesson] = captured()
    assert (lesson.get("type"), lesson.get("content"), lesson.occurrences) == ("correction", LESSON, 3)
    assert sorted(os.listdir(app.path / ".workbuddy/self-improve")) == [
        "ERRORS.md",
        "FEATURE_REQUESTS.md",
        "LEARNINGS.md",
    ]
    assert [candidate["occurrences"] for candidate in ask("review", "daily")["candidates"]] == [3]


def test_a_row_of_unknown_origin_waits_in_the_inbox_and_a_programs_is_dropped(app):
    queued = {"type": "queued_command", "prompt": CORRECTION, "commandMode": "prompt"}
    path = transcript(
        {"type": "attachment", "attachment": queued},
        typed("Never push to main.", origin={"kind": "task-notification"}),
        typed("<novel_context>\nNever skip the linter.\n</novel_context>"),
        typed("Never indent with tabs.", promptSource="novel"),
    )
    send(app, "SessionEnd", transcript_path=path)
    assert [entry.get("content") for entry in captured()] == [LESSON]
    assert ["Never indent with tabs." in notice["text"] for notice in inbox()] == [True]


def test_nothing_is_recalled_for_text_that_a_hook_or_the_agent_added(app):
    app.write({".serena/memories/auth.md": AUTH})
    added = (
        "<hook_context>tokens refreshed</hook_context>\n\nHi\n--- Content from referenced files ---\ntokens refreshed"
    )
    assert send(app, "BeforeAgent", prompt=added) is None


def test_a_commit_is_told_once_wherever_it_was_made_and_a_switch_is_not(app):
    other = app.clone("code/other")
    send(app, "PreToolUse", tool_input={"command": (command := "cd ../other && ./release.sh")})
    other.commit({"src/auth.py": None})
    assert "src/auth.py was removed" in context(ran(app, "claude", command, 0), "PostToolUse")
    assert ran(app, "claude", command, 0) is None
    app.git("fetch", "-q", other.path, "main:theirs")
    app.git("switch", "-q", "theirs")
    assert ran(app, "claude", "git switch theirs", 0) is None


def test_strict_waits_in_the_inbox_and_passive_keeps_only_the_users_own_words(app, home):
    configure('[promotion]\nmode = "Strict"\n')
    send(app, "SessionEnd", transcript_path=transcript(typed(CORRECTION), typed("以后提交前都要先运行测试")))
    first, second = inbox()
    assert captured() == []
    cli("inbox", "reject", first["id"])
    cli("inbox", "accept", second["id"])
    assert (inbox(), [lesson.get("content") for lesson in captured()]) == ([], ["以后提交前都要先运行测试"])
    configure('[promotion]\nmode = "passive"\n')
    send(app, "SessionEnd", "s2", transcript_path=transcript(typed(CORRECTION), typed("部署失败了，提示磁盘空间不足")))
    assert (len(captured()), captured("ERRORS.md")) == (2, [])


def test_agents_that_write_at_once_lose_nothing(app, home):
    app.write({".workbuddy/self-improve/LEARNINGS.md": entry(1, "Be brief")})
    paths = [
        transcript(typed(f"Always label {noun} clearly."))
        for noun in ("axes", "boxes", "cables", "doors", "exits", "fuses")
    ]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda path: send(app, "SessionEnd", path, transcript_path=path), paths))
    assert len({lesson.id for lesson in captured()}) == 7


@pytest.mark.parametrize(
    "text",
    [
        "",
        "{",
        "[]",
        '{"hook_event_name": "Novel"}',
        '{"transcript_path": "/missing"}',
        '{"transcript_path": 3, "cwd": {}}',
    ],
)
def test_bad_input_ends_with_status_0_and_a_line_in_the_log(text):
    assert spawn("agent-hook", "--bogus", stdin=text) == (0, "", "")
    assert "agent hook gave no answer" in log_text()


def test_of_a_200_mb_transcript_the_end_is_read(app, home):
    with (home / "huge.jsonl").open("wb") as stream:
        stream.seek(200 * 1024 * 1024)
        stream.write(b"\n" + json.dumps(typed(CORRECTION)).encode())
    send(app, "SessionEnd", transcript_path=str(home / "huge.jsonl"))
    assert len(captured()) == 1
    assert "only the end" in log_text()
