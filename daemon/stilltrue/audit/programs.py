"""How each agent is started so that it can only read, and how its answer is taken from what it prints.

Each runs in a folder of stilltrue's own, so it never meets a repository's hooks, settings or servers. Its own tools are
switched off. It reads through the server that `agents/reading_server.py` provides.
"""

import json
import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from stilltrue import config, homes
from stilltrue.audit import answers
from stilltrue.system import program_files

SERVER = "repository"
ENVIRONMENT = {
    "GEMINI_CLI_TRUST_WORKSPACE": "true",  # `--skip-trust` comes too late for the settings that switch its hooks off
    "CLAUDE_CODE_MAX_RETRIES": "3",  # else it tries again for minutes, and says nothing
    "NO_BROWSER": "true",
    "NO_COLOR": "1",
}
_CODEX_FEATURES = (
    "shell_tool unified_exec shell_snapshot hooks apps plugins multi_agent browser_use computer_use image_generation "
    "view_image goals memories tool_suggest skill_mcp_dependency_install unbounded_connection_retries"
).split()
_GEMINI_POLICY = f"""\
[[rule]]
toolName = "*"
decision = "deny"
priority = 998

[[rule]]
toolName = "*"
mcpName = "{SERVER}"
decision = "allow"
priority = 999
"""


class Reply(NamedTuple):
    text: str
    error: str = ""
    tokens: int = 0
    dollars: float = 0


class Program(NamedTuple):
    arguments: Callable[[str, Sequence[str]], list[str]]  # from its folder and the server's command
    reply: Callable[[list[dict[str, Any]]], Reply]  # from the JSON objects that it printed


def reply_of(name: str, output: str) -> Reply:
    try:
        return PROGRAMS[name].reply([value for _, value in answers.parsed(output) if isinstance(value, dict)])
    except (LookupError, TypeError, AttributeError, ValueError):  # it printed something else
        return Reply("")


def _claude(_folder: str, server: Sequence[str]) -> list[str]:
    servers = {"mcpServers": {SERVER: {"command": server[0], "args": server[1:]}}}
    return [
        *("--print", "--output-format", "json", "--no-session-persistence", "--disable-slash-commands"),
        *("--tools", "", "--permission-mode", "dontAsk", "--allowedTools", f"mcp__{SERVER}"),
        *("--strict-mcp-config", "--mcp-config", json.dumps(servers)),
        *("--setting-sources", "user", "--settings", json.dumps({"disableAllHooks": True, "autoMemoryEnabled": False})),
    ]


def _from_claude(events: list[dict[str, Any]]) -> Reply:
    result = [event for event in events if event.get("type") == "result"].pop()
    text, usage = str(result.get("result") or ""), result.get("usage") or {}
    tokens = sum(number for name, number in usage.items() if name.endswith("_tokens") and isinstance(number, int))
    error = (text or str(result.get("subtype"))) if result.get("is_error") else ""
    return Reply("" if error else text, error, tokens, float(result.get("total_cost_usd") or 0))


def _codex(_folder: str, server: Sequence[str]) -> list[str]:
    """Keeps the user's settings, which may name the model provider, and disables the MCP servers in them."""
    own = config.read_toml(homes.codex("config.toml"))[0].get("mcp_servers")
    ours = f"command={json.dumps(server[0])}, args={json.dumps(list(server[1:]), ensure_ascii=False)}, required=true"
    others = set(own) - {SERVER} if isinstance(own, dict) else ()
    servers = [f"{json.dumps(name)}={{enabled=false}}" for name in sorted(others)]
    servers.append(f'{SERVER}={{{ours}, enabled=true, default_tools_approval_mode="approve"}}')
    settings = [f"mcp_servers={{{', '.join(servers)}}}", 'approval_policy="never"', 'web_search="disabled"']
    settings += ["notify=[]", "project_root_markers=[]", "agents.enabled=false"]
    settings += (f"features.{name}=false" for name in _CODEX_FEATURES)
    options = ("exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only")
    return [*options, *(part for one in settings for part in ("--config", one)), "-"]


def _from_codex(events: list[dict[str, Any]]) -> Reply:
    def of(kind: str, key: str) -> list[Any]:
        return [event[key] for event in events if event.get("type") == kind]

    text = "\n".join(item["text"] for item in of("item.completed", "item") if item["type"] == "agent_message")
    usage = of("turn.completed", "usage")
    errors = [] if usage else [*of("error", "message"), *(one["message"] for one in of("turn.failed", "error"))]
    return Reply(text, "".join(errors[-1:]), sum(one["input_tokens"] + one["output_tokens"] for one in usage))


def _gemini(folder: str, server: Sequence[str]) -> list[str]:
    settings = {
        "mcpServers": {SERVER: {"command": server[0], "args": server[1:]}},
        "hooksConfig": {"enabled": False},
        "skills": {"enabled": False},
        "experimental": {"enableAgents": False},
        "tools": {"discoveryCommand": "", "sandbox": False},
    }
    program_files.save(os.path.join(folder, ".gemini", "settings.json"), json.dumps(settings))
    program_files.save(policy := os.path.join(folder, "policy.toml"), _GEMINI_POLICY)
    return [
        *("--output-format", "json", "--approval-mode", "default", "--extensions", "none"),
        *("--allowed-mcp-server-names", SERVER, "--policy", policy, "--admin-policy", policy, "--prompt", ""),
    ]


def _from_gemini(events: list[dict[str, Any]]) -> Reply:
    result = events[-1]
    tokens = sum(model["tokens"]["total"] for model in result.get("stats", {}).get("models", {}).values())
    return Reply(str(result.get("response") or ""), str(result.get("error", {}).get("message", "")), tokens)


PROGRAMS = {
    "claude": Program(_claude, _from_claude),
    "codex": Program(_codex, _from_codex),
    "gemini": Program(_gemini, _from_gemini),
}
