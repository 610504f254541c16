"""What stilltrue says and does at each event of an agent's session."""

import contextlib
import hashlib
import json
import os
from collections.abc import Callable
from typing import Any

from stilltrue import config, homes
from stilltrue import ledger as ledgers
from stilltrue.agents import transcripts
from stilltrue.agents.event import HookEvent
from stilltrue.errors import Failure, cause
from stilltrue.model import USER_LEVEL, Memory
from stilltrue.notes import user_memory
from stilltrue.profiles.common.profile import Message, Profile
from stilltrue.recall import blocks, delivery, freshness, hits, lookup, project_rules
from stilltrue.recall.delivery import Rule
from stilltrue.service import log_lines
from stilltrue.system import clock, pathnames, spelling
from stilltrue.workspaces import locate

_STALE_LINES, _UNCHECKED_LINES = 20, 5
_STARTING = "starting"
_RECORD = """<stilltrue_record>
When the user states a lasting rule or corrects how you work, call stilltrue's `record` tool, if you have it, at once.
Give their exact words as `quote`, and as `content` the rule in a form that stands alone. Not for a limit of one task.
</stilltrue_record>"""


def answer(message: dict[str, Any], sender: Profile, starts_at_prompt: bool = False) -> Message:
    """Handles one event. The message and the answer are both in Claude Code's format."""
    # WorkBuddy has one event, and may not name it.
    name = str(message.get("hook_event_name") or ("SessionEnd" if "transcript_path" in message else ""))
    if name not in _HANDLERS:
        raise Failure(f"unknown event `{name[:60]}`")
    cwd, settings = message.get("cwd") or ".", config.load()
    root = locate.around(cwd) if isinstance(cwd, str) and os.path.isdir(cwd) else None
    if (
        root is None
        and sender.name in ("workbuddy", "")
        and os.path.isdir(homes.workbuddy())
        and os.path.isdir(str(cwd))
    ):
        root = None if pathnames.inside(spelling.real(pathnames.home()), real := spelling.real(cwd)) else real
    if root and settings.excludes(root):
        return {}
    session = str(message.get("session_id") or message.get("transcript_path") or os.urandom(4).hex())
    with ledgers.opened(optional=True, timeout=2) as ledger:
        event = HookEvent(name, message, sender, root, session, settings, ledger, clock.now(), starts_at_prompt)
        return {} if sender.dialect.is_sender and _was_answered(event) else _HANDLERS[name](event)


def _was_answered(event: HookEvent) -> bool:
    """Returns True for a duplicate event. An editor sends each event to the hooks of every agent that it knows."""
    digest = hashlib.sha256(json.dumps(event.message | {"cwd": None}, sort_keys=True).encode()).hexdigest()
    with contextlib.suppress(Failure):  # twice is better than never
        return not event.ledger.usage.mark(event.session, f"event {digest[:16]}", event.now)
    return False


def _note_transcript(event: HookEvent) -> None:
    """Records where the transcript is, so that `record` can look up what the user typed."""
    if (path := event.text("transcript_path")) and transcripts.MARK not in event.ledger.usage.marks(event.session):
        value = json.dumps([event.root, event.source, os.path.abspath(os.path.expanduser(path))])
        with contextlib.suppress(Failure):  # a rule then waits in the inbox
            event.ledger.usage.mark(event.session, transcripts.MARK, event.now, value)


def _start(event: HookEvent) -> Message:
    _note_transcript(event)
    if event.starts_at_prompt:
        event.ledger.usage.mark(event.session, _STARTING, event.now)
        return {}
    return event.context(*_at_the_start(event))


def _at_the_start(event: HookEvent) -> list[str]:
    rows = filter(
        None,
        (freshness.checked(event.ledger, root, event.settings) for root in (USER_LEVEL, *filter(None, [event.root]))),
    )
    lines, unchecked = list[str](), list[str]()
    for row in rows:
        unchecked += (f"- {problem}" for problem in row.unchecked[:_UNCHECKED_LINES])
        loaded = {memory.id for memory in event.ledger.memories.stale(row) if _is_loaded(memory, event)}
        for finding in event.ledger.checks.findings(row):
            if finding.memory in loaded and finding.severity == "error":
                since = f" (since {finding.broken_by.id[:7]})" if finding.broken_by else ""
                lines.append(f"- {pathnames.short(finding.file)}:{finding.line}: {finding.message}{since}")
    more = [f"and {len(lines) - _STALE_LINES} more: run `stilltrue check`"] if lines[_STALE_LINES:] else []
    lead = "These lines of your memory files are out of date. Trust the repository; `stilltrue fix` corrects them."
    stale = blocks.block("stilltrue_stale", "\n".join([lead, *lines[:_STALE_LINES], *more])) if lines else ""
    if unchecked:
        lead = (
            "stilltrue could not check all of your memory files, so what follows may hide lines that are out of date."
        )
        stale += "\n\n" * bool(stale) + blocks.block("stilltrue_unchecked", "\n".join([lead, *unchecked]))
    personal = blocks.of_user_memory(event.settings)
    _is_news(event, personal)
    rules = delivery.promoted(event.ledger, event.settings)
    own = _own_rules(event, rules)
    for rule in (*delivery.fitting(rules), *delivery.fitting(own)):
        event.ledger.usage.mark(event.session, f"rule {rule.memories[0].id}", event.now, rule.text)
    unloaded = [rule for rule in rules if not any(_starts_with(memory, event) for memory in rule.memories)]
    handed = delivery.at_start(unloaded, "every project"), delivery.at_start(own, "this project, the latest first")
    return [stale, *handed, personal, _RECORD if event.settings.capture_enabled else ""]


def _own_rules(event: HookEvent, promoted: list[Rule], is_wanted: Callable[[str], bool] = bool) -> list[Rule]:
    """Returns the project's rules that the agent does not get in another way."""

    def is_loaded(memory: Memory) -> bool:
        return event.loaded() is None or _starts_with(memory, event)

    roots = [USER_LEVEL, *filter(None, [event.root])]
    return [
        rule
        for rule in project_rules.of(event.ledger, event.root, event.settings, is_wanted)
        if not delivery.teaches_one_of(rule.memories[0], (one.text for one in promoted))
        and not any(map(is_loaded, project_rules.instructions_with(event.ledger, roots, rule.text)))
    ]


def _starts_with(memory: Memory, event: HookEvent) -> bool:
    return (context := event.loaded()) is not None and context.has_at_start(memory)


def _is_loaded(memory: Memory, event: HookEvent) -> bool:
    if memory.role not in ("instructions", "notes"):
        return False
    context = event.loaded()
    return context is None or memory.agent in ("team", "stilltrue") or context.gets(memory)


def _is_news(event: HookEvent, block: str) -> bool:
    """Returns True if this session has not yet been given this version of the user's memory."""
    mark = "user memory " + hashlib.sha256(block.encode(errors="replace")).hexdigest()[:16]
    return bool(block) and event.ledger.usage.mark(event.session, mark, event.now)


def _prompt(event: HookEvent) -> Message:
    _note_transcript(event)
    prompt, source = transcripts.own_words(event.text("prompt")), event.text("source") or "user"
    if source == "user" and (note := user_memory.note_in_prompt(prompt)) and user_memory.locate(event.settings).enabled:
        from stilltrue.lessons import remembering

        done = remembering.remember(note, event.root, event.settings, event.now)
        return {"decision": "block", "reason": "; ".join([f"Remembered in {done.path}", *done.remarks])}
    if not event.sender.dialect.takes_prompt_context:
        return {}
    start = []
    if event.starts_at_prompt and _STARTING in event.ledger.usage.marks(event.session):
        event.ledger.usage.unmark(event.session, _STARTING)
        start = _at_the_start(event)
    personal = blocks.of_user_memory(event.settings)
    own_file = user_memory.locate(event.settings).path

    def is_wanted(memory: Memory) -> bool:
        """Returns True for a memory that the agent does not get anyway. User memory has its own block and switch."""
        if memory.role == "procedure" or memory.agent == "codewhale" or memory.file == own_file:
            return False
        marks = event.ledger.usage.marks(event.session)
        if delivery.teaches_one_of(memory, (text for name, text in marks.items() if name.startswith("rule "))):
            return False
        if memory.role not in ("instructions", "notes") or (context := event.loaded()) is None:
            return memory.role != "instructions"
        if memory.role == "notes":
            return not context.has_at_start(memory)
        # Another agent's user-level file is about that agent.
        return bool(memory.workspace) and not context.gets(memory) and not context.has_words(memory.text)

    result = lookup.for_task(event.ledger, event.root, prompt, event.settings, is_wanted)
    return event.context(*start, personal if _is_news(event, personal) else "", hits.of_recall(result))


def _before_tool(event: HookEvent) -> Message:
    from stilltrue.agents import commits

    commits.note_heads(event)
    text = _about_the_command(event)
    return {"systemMessage": text} if text and event.warns_late else event.context(text)


def _about_the_command(event: HookEvent) -> str:
    from stilltrue.recall import commands

    def is_about(rule: str) -> bool:
        from stilltrue.language import rules

        return rules.is_about(rule, event.command)

    if not event.command:
        return ""
    promoted = delivery.promoted(event.ledger, event.settings)
    rules = [*_own_rules(event, promoted, is_about), *(rule for rule in promoted if is_about(rule.text))]
    text = delivery.before_command(rules)
    if not commands.is_risky(event.command):
        return text
    found = commands.past_errors(event.ledger, event.root, event.command, event.settings)
    shown = [rule.text for rule in rules if rule.text in text]
    found = found._replace(
        recalled=[pick for pick in found.recalled if not delivery.teaches_one_of(pick.memory, shown)]
    )
    return "\n\n".join(filter(None, (text, hits.of_recall(found, "This has gone wrong before."))))


def _after_tool(event: HookEvent) -> Message:
    from stilltrue.agents import commits, learning, outcomes

    if not event.command:
        return {}
    failed, output = outcomes.of(event.name, event.message)
    late = _about_the_command(event) if event.warns_late else ""
    if failed is not None and event.settings.capture_enabled:
        try:
            learning.from_outcome(event, failed, output)
        except (Failure, OSError) as error:  # the agent must still hear what its commit broke
            with contextlib.suppress(OSError):
                log_lines.log_line("a command's outcome was not captured", cause=cause(error))
    return event.context(late, commits.report(event, output))


def _end(event: HookEvent) -> Message:
    from stilltrue.agents import learning

    if event.name == "SessionEnd":
        with contextlib.suppress(Failure):  # it also lapses by itself
            event.ledger.usage.unmark(event.session, transcripts.MARK)
    return learning.from_transcript(event) if event.settings.capture_enabled else {}


_HANDLERS: dict[str, Callable[[HookEvent], Message]] = {
    "SessionStart": _start,
    **dict.fromkeys(("UserPromptSubmit", "BeforeAgent"), _prompt),
    **dict.fromkeys(("PreToolUse", "BeforeTool"), _before_tool),
    **dict.fromkeys(("PostToolUse", "PostToolUseFailure", "AfterTool"), _after_tool),
    **dict.fromkeys(("SessionEnd", "Stop"), _end),
}
