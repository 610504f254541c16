"""GitHub Copilot: its files, and its command-line agent. `vscode.py` has the editor."""

import contextlib
import os
import time
from collections.abc import Iterator

from stilltrue import front_matter, homes
from stilltrue.profiles import claude
from stilltrue.profiles.common import imports
from stilltrue.profiles.common.entry import Entry
from stilltrue.profiles.common.profile import (
    Dialect,
    Hooks,
    Loading,
    Location,
    Message,
    Place,
    Profile,
    Servers,
    context_of,
    file_at,
    text_of,
)
from stilltrue.profiles.common.tree import Tree
from stilltrue.text import json_rows
from stilltrue.text.patterns import lazy

_NAMES = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md")
_IMPORTS = imports.Rules("copilot", "Copilot", lazy(r"""(?<![^\s(\["'])@([\w./-]*\w)(?![\w./-]*[#*])"""), 8)
_ENDED = lazy(r"\n?<shellId: [^\n>]* completed with exit code (-?\d+)>\s*\Z")
_ENDING = ".instructions.md"
_ONLY_BETWEEN = "it loads this file only from a folder between the root and the working folder"
_WAITS = 40  # of 50 ms each: it writes its transcript about half a second late


def _user_level() -> Iterator[Place]:
    yield file_at(homes.copilot("copilot-instructions.md"), "copilot", imports=True)
    yield homes.copilot("instructions"), Location("**/*.instructions.md", "copilot")


def instructions(tree: Tree, path: str) -> Entry:
    patterns = front_matter.of_yaml(tree.text(path)).patterns
    is_always = not patterns or not {"**", "**/*"}.isdisjoint(patterns)
    return Entry(path) if is_always else Entry(path, "later", "when a file matches its applyTo")


def _at_start(tree: Tree, _: None, folder: str) -> Iterator[Entry]:
    loaded: set[str] = set()

    def load(entry: Entry, within: str) -> Iterator[Entry]:
        if tree.has(entry.path):
            yield entry
            if entry.state == "loaded" and not entry.path.lower().endswith(("/gemini.md", _ENDING)):
                loaded.add(os.path.realpath(entry.path))
                yield from imports.with_imports(tree, _IMPORTS, entry.path, within, loaded)

    yield from load(Entry(homes.copilot("copilot-instructions.md")), os.path.realpath(homes.copilot()))
    yield from (instructions(tree, path) for path in tree.below(homes.copilot("instructions"), _ENDING))
    for one in tree.down_to(folder):
        entries = [Entry(_in_any_case(tree, f"{one}/{name}")) for name in _NAMES]
        if one in (tree.root, folder):
            entries += (instructions(tree, path) for path in tree.below(f"{one}/.github/instructions", _ENDING))
            entries += (claude.rule(tree, path) for path in tree.below(f"{one}/.claude/rules", ".md"))
            entries.append(Entry(f"{one}/.claude/CLAUDE.md", "hidden", _ONLY_BETWEEN))
        else:
            entries.append(Entry(f"{one}/.claude/CLAUDE.md"))
        for entry in entries:
            yield from load(entry, tree.root)


def _in_any_case(tree: Tree, path: str) -> str:
    folder, name = os.path.split(path)
    with contextlib.suppress(OSError):
        others = () if tree.has(path) else sorted(os.listdir(folder))
        return next((f"{folder}/{one}" for one in others if one.lower() == name.lower()), path)
    return path


def _read(message: Message) -> Message:
    session, name = text_of(message.get("session_id")), message.get("hook_event_name")
    if message.get("parent_agent_id") and name == "UserPromptSubmit":  # the model wrote this prompt
        return {}
    path = homes.copilot("session-state", os.path.basename(session), "events.jsonl")
    for _ in range(_WAITS) if name == "SessionEnd" else ():
        if os.path.isfile(path):
            break
        time.sleep(0.05)
    if name == "SessionEnd" and not os.path.isfile(path):  # nothing was typed
        return {}
    output = text_of(json_rows.inner(message, "tool_result").get("text_result_for_llm"))
    ended = _ENDED.search(output, max(0, len(output) - 200))
    response = {"output": output[: ended.start()], "exit_code": int(ended[1])} if ended else {"interrupted": True}
    return message | {"transcript_path": path, "tool_response": {"output": output} | response}


def _write(event: str, answer: Message) -> Message:
    """Converts an answer. Copilot cannot show a message or block a prompt, so the text goes to the model."""
    if event == "PreToolUse":
        return answer
    text = context_of(answer) or answer.get("reason") or answer.get("systemMessage")
    return {"additionalContext": text} if text else {}


PROFILE = Profile(
    "copilot",
    _IMPORTS.title,
    homes.copilot,
    (
        Location(".github/agents/*.md", "copilot", "procedure"),
        Location(".github/prompts/*.prompt.md", "copilot", "procedure"),
        Location(".github/skills/**/*.md", "copilot", "procedure"),
        Location(".github/copilot-instructions.md", "copilot", imports=True),
        Location(".github/instructions/**/*.md", "copilot"),
    ),
    user_level=_user_level,
    rule_file=lambda: homes.copilot("copilot-instructions.md"),
    loading=Loading(
        _at_start, nested=("AGENTS.md",), skills=(".github/skills", ".agents/skills", ".claude/skills"), skill_needs=()
    ),
    dialect=Dialect(_read, _write),
    hooks=Hooks(
        lambda: homes.copilot("hooks", "stilltrue.json"),
        {"SessionStart": "", "UserPromptSubmit": "", "PreToolUse": "Bash", "PostToolUse": "Bash", "SessionEnd": ""},
        "flat",
    ),
    servers=Servers(lambda: homes.copilot("mcp-config.json"), fields={"type": "local", "tools": ["*"]}),
)
