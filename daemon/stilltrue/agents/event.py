"""One event of an agent's session, parsed from that agent's message format."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from stilltrue import config
from stilltrue.ledger import Ledger
from stilltrue.profiles.common.profile import Message, Profile, text_of
from stilltrue.profiles.known import LOADING
from stilltrue.recall import blocks
from stilltrue.system import spelling

if TYPE_CHECKING:
    from stilltrue.loading.context import Context


class HookEvent(NamedTuple):
    name: str
    message: dict[str, Any]
    sender: Profile
    root: str | None
    session: str
    settings: config.Settings
    ledger: Ledger
    now: float
    starts_at_prompt: bool = False  # what is said at the start waits for the first prompt

    def context(self, *parts: str) -> Message:
        kept = list(filter(None, parts))
        text = "\n\n".join(blocks.fitted(kept, *cap) if (cap := self.sender.dialect.cap) else kept)
        return {"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": text}} if text else {}

    @property
    def warns_late(self) -> bool:
        """True if a warning can only follow the command, as in Gemini CLI, which its event names identify."""
        return self.sender.dialect.warns_late or self.name in ("BeforeTool", "AfterTool")

    def loaded(self) -> "Context | None":
        """Returns what the agent loads by itself, if its rules are known."""
        return _context(self.sender.name, self.root or "", spelling.real(self.text("cwd") or "."))

    def text(self, key: str) -> str:
        return text_of(self.message.get(key))

    @property
    def command(self) -> str:
        given = self.message.get("tool_input")
        command = given.get("command") or given.get("cmd") if isinstance(given, dict) else None
        if isinstance(command, list):
            command = command[-1] if command[1:2] in (["-c"], ["-lc"]) else " ".join(map(str, command))
        return command if isinstance(command, str) and self.text("tool_name") != "apply_patch" else ""

    @property
    def source(self) -> str:
        return f"{self.sender.name or 'agent'} session {self.session[:36]}"


@lru_cache(maxsize=1)
def _context(agent: str, root: str, folder: str) -> "Context | None":
    from stilltrue.loading import context

    return context.of(agent, root, folder) if agent in LOADING else None
