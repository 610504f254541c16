"""Copilot in VS Code, from its documentation and source. It runs the hooks of Claude Code, for every tool."""

from collections.abc import Iterator

from stilltrue import front_matter, homes
from stilltrue.profiles import claude, copilot
from stilltrue.profiles.common.entry import Entry
from stilltrue.profiles.common.profile import Dialect, Loading, Message, Profile, text_of
from stilltrue.profiles.common.tree import Tree

_NAMES = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")


def _at_start(tree: Tree, _: None, _folder: str) -> Iterator[Entry]:
    yield from map(Entry, filter(tree.has, (homes.claude("CLAUDE.md"), *(f"{tree.root}/{name}" for name in _NAMES))))
    for path in tree.below(f"{tree.root}/.github/instructions", ".instructions.md"):
        is_scoped = bool(front_matter.of_yaml(tree.text(path)).patterns)
        yield copilot.instructions(tree, path) if is_scoped else Entry(path, "later", "when the task matches it")
    for path in (*tree.below(homes.claude("rules"), ".md"), *tree.below(f"{tree.root}/.claude/rules", ".md")):
        yield claude.rule(tree, path)


def _is_sender(message: Message) -> bool:
    """Recognizes VS Code by its transcript path, which is in the extension's storage. No field names the sender."""
    return "hookEventName" in message or "copilot-chat/transcripts/" in text_of(message.get("transcript_path"))


def _read(message: Message) -> Message:
    if message.get("tool_name", "run_in_terminal") not in ("run_in_terminal", "runTerminalCommand"):
        return {}
    return message | {
        "hook_event_name": message.get("hook_event_name") or message.get("hookEventName"),
        "session_id": message.get("session_id") or message.get("sessionId"),
        # It does not say how a command ended.
        "tool_response": {"output": message.get("tool_response"), "interrupted": True},
    }


PROFILE = Profile(
    "vscode",
    "VS Code",
    loading=Loading(_at_start, skills=(".github/skills", ".claude/skills", ".agents/skills")),
    dialect=Dialect(_read, is_sender=_is_sender),
)
