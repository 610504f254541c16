import json
import subprocess
import tomllib
from pathlib import Path

import pytest

from stilltrue import __version__
from stilltrue.install import agents
from stilltrue.text import jsonc
from tests.support import PROGRAM, ask, cli, put

THEIRS = '{\n\t"model":"é",\n\t"hooks": {"SessionEnd": [{"hooks": [{"type": "command", "command": "mine"}]}]}}'
FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "workbuddy": ".workbuddy/settings.json",
}


@pytest.mark.parametrize(("name", "timeout"), [("claude", 30), ("codex", 30), ("gemini", 30_000), ("workbuddy", 30)])
def test_install_merges_repeats_and_uninstalls_to_the_same_bytes(name, timeout):
    path = put(FILES[name], THEIRS)
    assert cli("agents", "install").status == 0
    once = path.read_text()
    cli("agents", "install", name)
    assert path.read_text() == once
    hooks = json.loads(once)["hooks"]
    assert hooks["SessionEnd"][0]["hooks"][0]["command"] == "mine"
    [ours] = hooks["Stop" if name == "codex" else "SessionEnd"][-1]["hooks"]
    assert ours["timeout"] == timeout
    assert subprocess.run(ours["command"], shell=True, input=b"{}", capture_output=True).stderr == b""
    cli("agents", "uninstall")
    assert path.read_text() == THEIRS


@pytest.mark.parametrize(
    "theirs", [None, '{"version": 1, "hooks": {}}', '{"version": 1, "hooks": {"stop": [{"command": "mine"}]}}']
)
@pytest.mark.parametrize(
    ("name", "file", "servers"),
    [("cursor", ".cursor/hooks.json", "mcp.json"), ("copilot", ".copilot/hooks/stilltrue.json", "mcp-config.json")],
)
def test_hooks_in_a_flat_list(home, name, file, servers, theirs):
    path = put(file, theirs) if theirs else home / file
    results = [ask("agents", "install", name)["agents"][0]["result"] for _ in range(2)]
    settings = json.loads(path.read_text())
    assert (results, settings["version"]) == (["installed", "already installed"], 1)
    [before] = settings["hooks"]["preToolUse" if name == "cursor" else "PreToolUse"]
    assert (before["matcher"], f"--agent {name}" in before["command"]) == (
        "Shell" if name == "cursor" else "Bash",
        True,
    )
    assert json.loads((home / f".{name}" / servers).read_text())["mcpServers"]["stilltrue"]["args"] == ["mcp"]
    cli("agents", "uninstall")
    assert (path.read_text() if path.exists() else None, (home / f".{name}" / servers).exists()) == (theirs, False)


def test_a_plugin_of_the_same_name_is_left_alone():
    path = put(".config/opencode/plugins/stilltrue.js", "// Mine\n")
    assert "not changed" in cli("agents", "install").err
    assert (cli("agents", "uninstall").status, path.read_text()) == (0, "// Mine\n")
    path.unlink()
    assert [ask("agents", "install")["agents"][0]["result"] for _ in range(2)] == ["installed", "already installed"]
    cli("uninstall")
    assert not path.exists()


def test_uninstall_keeps_later_edits_and_removes_a_file_that_it_made(home):
    cli("agents", "install", "codex")
    cli("agents", "install", "claude")
    path = home / FILES["claude"]
    path.write_text(json.dumps(json.loads(path.read_text()) | {"theme": "dark"}))
    cli("uninstall")
    assert (json.loads(path.read_text()), (home / FILES["codex"]).exists()) == ({"theme": "dark"}, False)


@pytest.mark.parametrize("text", ["{ // a comment\n}", "[]", '{"hooks": {"SessionEnd": 3}}'])
def test_settings_that_cannot_be_parsed_are_left_alone(text):
    bad, good = put(FILES["claude"], text), put(FILES["gemini"], "{}")
    result = cli("agents", "install")
    assert (result.status, bad.read_text(), "agent-hook" in good.read_text()) == (2, text, True)
    assert "not changed" in result.err


@pytest.mark.parametrize(
    "text",
    [
        '// Mine\n{\n  "theme": "a//b" // last\n}\n',
        "{ /* none */ }",
        '{\r\n\t"mcpServers": {\r\n\t\t"x": {} /* é */\r\n\t},'
        '\r\n\t// off\r\n\t"hooks": {"BeforeTool": [ {} // mine\r\n]}\r\n}',
    ],
)
def test_geminis_comments_are_kept_wherever_its_folder_is(text, monkeypatch, home):
    monkeypatch.setenv("GEMINI_CLI_HOME", str(home / "elsewhere"))
    path = put("elsewhere/.gemini/settings.json", text)
    assert cli("agents", "install").status == 0
    assert jsonc.loads(path.read_text())["mcpServers"]["stilltrue"]["args"] == ["mcp"]
    path.write_bytes(b"// Later\n" + path.read_bytes())
    cli("agents", "uninstall")
    assert path.read_text().split() == ["//", "Later", *text.split()]


def test_the_server_is_registered_and_no_credential_is_copied(home):
    claude = put(".claude.json", '{\n  "primaryApiKey": "hush",\n  "projects": {}\n}')
    codex = put(".codex/config.toml", '# Mine\nmodel = "m"\n\n[mcp_servers.other]\ncommand = "hush"\n')
    before = claude.read_text(), codex.read_text()
    for name in ("claude", "codex"):
        cli("agents", "install", name)
    server = {"command": PROGRAM, "args": ["mcp"]}
    assert json.loads(claude.read_text())["mcpServers"]["stilltrue"] == server
    assert tomllib.loads(codex.read_text())["mcp_servers"]["stilltrue"] == server
    cli("agents", "uninstall")
    assert (claude.read_text(), codex.read_text()) == before
    assert not any(b"hush" in path.read_bytes() for path in (home / ".local").rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("name", "hooks", "manifest"),
    [("claude", "plugin/hooks", "plugin/.claude-plugin/plugin.json"), ("gemini", "hooks", "gemini-extension.json")],
)
def test_the_packages_have_the_hooks_and_the_version_of_the_command(name, hooks, manifest):
    project = Path(__file__).parents[2]
    packaged = json.loads((project / hooks / "hooks.json").read_text())["hooks"]
    found = {event: group | {"hooks": group["hooks"][:1]} for event, [group] in packaged.items()}
    assert found == agents.hook_groups(name, "stilltrue", "--packaged 2>/dev/null || true")
    assert json.loads((project / manifest).read_text())["version"] == __version__
