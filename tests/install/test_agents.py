import json
import subprocess

import pytest

from tests.support import cli, put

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
    assert "left alone" in result.err
