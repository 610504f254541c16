"""One event of an agent's session, read out of whichever shape that agent sends."""

import re
from typing import Any, NamedTuple

from stilltrue import config
from stilltrue.ledger import Ledger

Answer = dict[str, Any]
_EXIT_CODE = r"(?im)^(?:process |command )?exit(?:ed with)? code:? (-?\d+)"


class HookEvent(NamedTuple):
    name: str
    message: dict[str, Any]
    agent: str
    root: str | None
    session: str
    settings: config.Settings
    ledger: Ledger
    now: float

    def context(self, *parts: str) -> Answer:
        text = "\n\n".join(filter(None, parts))
        return {"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": text}} if text else {}

    def text(self, key: str) -> str:
        return value if isinstance(value := self.message.get(key), str) else ""

    @property
    def command(self) -> str:
        given = self.message.get("tool_input")
        command = given.get("command") or given.get("cmd") if isinstance(given, dict) else None
        if isinstance(command, list):
            command = command[-1] if command[1:2] in (["-c"], ["-lc"]) else " ".join(map(str, command))
        return command if isinstance(command, str) and self.text("tool_name") != "apply_patch" else ""

    @property
    def source(self) -> str:
        return f"{self.agent or 'agent'} session {self.session[:36]}"

    def result(self) -> tuple[bool | None, str]:
        """Returns whether the command failed (None if the agent does not say), and what it printed."""
        if self.name == "PostToolUseFailure":
            return True, self.text("error")
        response = self.message.get("tool_response")
        fields = response if isinstance(response, dict) else {"output": response}
        error = given.get("message") if isinstance(given := fields.get("error"), dict) else given
        parts = (*(fields.get(key) for key in ("llmContent", "output", "aggregated_output", "stdout", "stderr")), error)
        output = "\n".join(part for part in parts if isinstance(part, str))
        codes = [fields[key] for key in ("exit_code", "exitCode", "returncode") if isinstance(fields.get(key), int)]
        codes += map(int, re.findall(_EXIT_CODE, output) if "stdout" not in fields else ())
        if fields.get("interrupted") or not (codes or isinstance(response, dict)):
            return None, output
        return any(codes[:1]) or bool(error) or fields.get("success") is False, output
