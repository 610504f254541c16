"""Hook events, as the agents send them."""

import json
import os

from tests.support import put, spawn


def send(repo, event, session="s1", **fields):
    message = {
        "session_id": session,
        "cwd": str(repo.path),
        "transcript_path": "/nowhere",
        **({"hook_event_name": event} if event else {}),
        **fields,
    }
    result = spawn("agent-hook", stdin=json.dumps(message))
    assert (result.status, result.err, "permissionDecision" in result.out) == (0, "", False)
    return json.loads(result.out) if result.out else None


def context(answer, event):
    assert answer["hookSpecificOutput"]["hookEventName"] == event
    return answer["hookSpecificOutput"]["additionalContext"]


def transcript(*rows):
    return str(put(f"transcript-{os.urandom(3).hex()}.jsonl", "".join(json.dumps(row) + "\n" for row in rows)))


def typed(text, **flags):
    return {"type": "user", "message": {"role": "user", "content": text}, **flags}


def ran(repo, agent, command, status, output="", **more):
    """Sends what the agent sends after a command, in the shapes that tests/real_agents sees."""
    fields = {"tool_input": {"command": command}, "tool_use_id": "call_1"}
    if agent == "claude" and status:
        return send(repo, "PostToolUseFailure", error=f"Exit code {status}\n{output}", is_interrupt=False, **fields)
    if agent == "claude":
        return send(repo, "PostToolUse", tool_response={"stdout": output, "stderr": "", **more}, **fields)
    if agent == "gemini":
        code = f"\nExit Code: {status}" * bool(status)
        content = f"<untrusted_context>\nOutput: {output}{code}\nProcess Group PGID: 42\n</untrusted_context>"
        return send(repo, "AfterTool", tool_response={"llmContent": content, "returnDisplay": output} | more, **fields)
    item = {"type": "CommandExecution", "id": "call_1", "exit_code": status} | more
    path = transcript({"type": "event_msg", "payload": {"type": "item_completed", "item": item}})
    return send(repo, "PostToolUse", tool_response=output, transcript_path=path, **fields)


def teach(repo, *texts, session=None):
    """Ends a session in which the user typed these."""
    return send(repo, "SessionEnd", session or os.urandom(4).hex(), transcript_path=transcript(*map(typed, texts)))


def started(repo):
    """Returns what Claude Code is told at the start of a new session."""
    event = {"hook_event_name": "SessionStart", "cwd": str(repo.path)}
    return context(json.loads(spawn("agent-hook", "--agent", "claude", stdin=json.dumps(event)).out), "SessionStart")


def before(repo, command):
    answer = send(repo, "PreToolUse", tool_input={"command": command})
    return context(answer, "PreToolUse") if answer else ""
