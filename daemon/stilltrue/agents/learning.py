"""Captures lessons from a session: from its failed commands, and at its end from what the user typed."""

import contextlib
import os
import time
from functools import partial

from stilltrue import homes
from stilltrue.agents import transcripts
from stilltrue.agents.event import HookEvent
from stilltrue.errors import Failure, cause
from stilltrue.language import shell_shape
from stilltrue.lessons import failures
from stilltrue.lessons.lesson import RULES, Lesson, Origin
from stilltrue.masking import secrets
from stilltrue.model import Notice
from stilltrue.profiles.common.profile import Message
from stilltrue.service import log_lines
from stilltrue.system import clock, pathnames
from stilltrue.text.terminal import gist

_SAID = {
    "recorded": 'stilltrue recorded "{text}" (`stilltrue forget {id}` erases it)',
    "repeated": 'stilltrue counted "{text}" again',
    "queued": 'stilltrue will record "{text}" once its log can be written; `stilltrue status` says why not',
    "waiting": 'stilltrue left "{text}" in `stilltrue inbox` for you to confirm',
}
_MESSAGES, _LESSONS, _QUESTIONS = 2000, 30, 15  # the last so many of a transcript


def from_outcome(event: HookEvent, failed: bool, output: str) -> None:
    if failures.is_probe(event.command) or not (failed or failures.has_failures(event.ledger, event.session)):
        return
    from stilltrue.lessons import recording
    from stilltrue.lessons.workspace_terms import WorkspaceTerms

    mask = partial(secrets.mask, known=(known := WorkspaceTerms(event.root)))
    command, dropped = shell_shape.of(event.command, event.text("cwd"))
    if failed:
        content = failures.failure_text(mask(command), output, dropped, mask)
        failures.note_failure(event.ledger, event.session, mask(command), content, event.now)
        found = [(content, "")]
    else:
        found = failures.fixes(event.ledger, event.session, mask(command), event.now)
    for content, fix in found:
        origin = Origin(event.root, event.session, event.source, users_own=False)
        recording.record(event.ledger, Lesson("error", content, fix), origin, event.settings, event.now, known)


def from_transcript(event: HookEvent) -> Message:
    from stilltrue.lessons import capture, recording
    from stilltrue.lessons.workspace_terms import WorkspaceTerms

    started, said, lost = time.monotonic(), list[str](), list[str]()
    messages = {one.text: one for one in transcripts.user_messages(os.path.expanduser(event.text("transcript_path")))}
    every = [(*one, typed) for typed in list(messages.values())[-_MESSAGES:] for one in capture.found_in(typed.text)]
    found = [one for one in every if one[1]][-_LESSONS:]
    found += [one for one in every if not one[1] and one[2].is_sure][-_QUESTIONS:]
    found = [one for one in found if not recording.was_superseded(event.ledger, one[0], event.session)]
    (known := WorkspaceTerms(event.root)).expect(lesson.content for lesson, _, _ in found)
    for lesson, is_sure, message in found:
        is_own, doubt = lesson.kind in RULES, "" if is_sure else "You typed it, and it may be a lasting rule."
        origin = Origin(event.root, event.session, event.source, is_own, not message.is_sure, is_own, doubt)
        text = gist(recording.masked(lesson, known).content, 200)
        try:
            result = recording.record(event.ledger, lesson, origin, event.settings, event.now, known, message.at)
        except (Failure, OSError) as error:
            lost.append(f'stilltrue could not record "{text}" in {pathnames.short(homes.data())}: {cause(error)}')
        else:
            said += [_SAID[result.status].format(id=result.id, text=text)] if result.status in _SAID else []
    with contextlib.suppress(Failure):  # it is only a statistic
        event.ledger.usage.add(learning_seconds=time.monotonic() - started)
    if lost:
        _notify(event, "\n".join(["A lesson was not recorded", *lost]))
    return {"systemMessage": "\n".join([*said, *lost])} if said or lost else {}


def _notify(event: HookEvent, text: str) -> None:
    """Sends a notice directly, for when the ledger is full. An agent that is closing may not show a hook's output."""
    from stilltrue.notices import channels

    notice = Notice(os.urandom(4).hex(), "ledger", event.root, clock.now(), text)
    with contextlib.suppress(OSError):
        log_lines.log_line("a lesson was not recorded", cause=text.rpartition(": ")[2])
    with contextlib.suppress(Failure):
        if event.settings.notify_command:
            channels.command(event.settings.notify_command, notice, [notice])
    with contextlib.suppress(Failure):
        if event.settings.notify_desktop:
            channels.desktop(notice)
