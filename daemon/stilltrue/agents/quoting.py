"""Records a rule in an agent's words, as the user's own only if the words that the agent quotes were really typed."""

import contextlib
import json
import os
import time
from collections.abc import Collection, Iterator
from typing import NamedTuple

from stilltrue import config
from stilltrue.agents import transcripts
from stilltrue.errors import Failure
from stilltrue.language import likeness, rules, words
from stilltrue.ledger import Ledger
from stilltrue.lessons import capture, recording
from stilltrue.lessons.lesson import Lesson, Origin, Recorded

_QUIET_SECONDS = 3600  # after which a session that never said that it had ended counts as over
_SESSIONS = 5
_PAUSES = (0, 0.3, 0.7)  # an agent writes its transcript a moment after the turn has begun


class Typed(NamedTuple):
    session: str
    source: str
    message: str
    sentences: str  # those that the quote is part of


def record(
    ledger: Ledger, lesson: Lesson, quote: str, origin: Origin, here: str | None, settings: config.Settings, now: float
) -> tuple[Recorded, str]:
    """Records the rule, and also returns why it awaits confirmation, if it does. `here` is the session's workspace."""
    typed = _find(ledger, {here, origin.root}, quote)
    doubt = _doubt(lesson, typed) if typed else "An agent quoted words for it that you did not type in its session."
    if typed and not doubt:
        origin = origin._replace(session=typed.session, source=typed.source, is_typed=True)
        own = (one for one, _ in capture.found_in(typed.message) if _overlap(one.content, typed.sentences))
        recording.supersede(ledger, list(own), origin, now)
    origin = origin._replace(users_own=True, is_doubtful=bool(doubt), doubt=doubt)
    return recording.record(ledger, lesson, origin, settings, now), doubt


def _doubt(lesson: Lesson, typed: Typed) -> str:
    if rules.additions(f"{lesson.content}\n{lesson.fix}", typed.sentences):
        return "An agent worded it, with a command, path or address that you did not type."
    if likeness.contradicts(likeness.gist(lesson.content), likeness.gist(typed.sentences)):
        return "An agent worded it, and it seems to say the opposite of what you typed."
    return ""


def _find(ledger: Ledger, roots: Collection[str | None], quote: str) -> Typed | None:
    """Searches the workspace's active sessions for the quote, because the MCP server does not know its own session."""
    sessions = list(_under_way(ledger, roots))
    for pause in _PAUSES if sessions and words.tokens(quote) else ():
        time.sleep(pause)
        for session, source, path in sessions:
            with contextlib.suppress(Failure):  # what cannot be read vouches for nothing
                for message in reversed(transcripts.user_messages(path)):
                    if message.is_sure and (sentences := _around(quote, message.text)):
                        return Typed(session, source, message.text, sentences)
    return None


def _under_way(ledger: Ledger, roots: Collection[str | None]) -> Iterator[tuple[str, str, str]]:
    """Yields the name and transcript of each active session, most recently written first."""
    found = []
    for session, value in ledger.usage.with_mark(transcripts.MARK):
        root, source, path = json.loads(value)
        if root in roots:
            written = os.path.getmtime(path) if os.path.isfile(path) else 0
            found += [(written, session, source, path)] * (not written or time.time() - written < _QUIET_SECONDS)
    yield from (row[1:] for row in sorted(found, reverse=True)[:_SESSIONS])


def _around(quote: str, message: str) -> str:
    """Returns the whole sentences that have the quote's words, whatever their case and punctuation."""
    sentences = [(text, _plain(text)) for text in capture.sentences_in(message) if words.tokens(text)]
    start = "".join(plain for _, plain in sentences).find(wanted := _plain(quote))
    found, at = [], 0
    for text, plain in sentences if start >= 0 else ():
        found += [text] * (at < start + len(wanted) and start < at + len(plain))
        at += len(plain)
    return " ".join(found)


def _overlap(one: str, other: str) -> bool:
    return _plain(one) in _plain(other) or _plain(other) in _plain(one)


def _plain(text: str) -> str:
    """Puts a space on both sides of each word. A Han character is a word."""
    return "".join(f" {word} " for run in words.tokens(text) for word in (run if run >= "\u3400" else [run]))
