"""The lessons that wait in the inbox for the user's confirmation."""

import json
from typing import NamedTuple

from stilltrue import homes
from stilltrue.errors import Failure
from stilltrue.ledger import Ledger
from stilltrue.lessons.lesson import Capture, Lesson, Origin
from stilltrue.model import Notice
from stilltrue.system import clock, pathnames
from stilltrue.text.terminal import gist
from stilltrue.workspaces import locate

DAYS = 14  # that what only may be a rule waits


class Waiting(NamedTuple):
    notice: Notice
    capture: Capture
    is_rejected: bool = False

    @classmethod
    def of(cls, notice: Notice, is_rejected: bool = False) -> "Waiting":
        values = json.loads(notice.payload)
        lesson, origin = Lesson(*values["lesson"]), Origin(*values["origin"])
        return cls(notice, Capture(lesson, origin, values["commit"], notice.created_at, counts=True), is_rejected)


def every(ledger: Ledger) -> list[Waiting]:
    """Returns the waiting lessons, oldest first, including those that the user rejected."""
    return [Waiting.of(*row) for row in ledger.notices.of_kind("capture")]


def add(ledger: Ledger, capture: Capture) -> str:
    """Puts a lesson in the inbox, without sending a notice. Returns the notice's id."""
    lesson, origin, commit, now, _ = capture
    if not ledger.persistent:
        raise Failure(f"the inbox in {pathnames.short(homes.data())} cannot be written")
    workspace = locate.register(ledger, origin.root, "agent") if origin.root else None
    lines = [f"Record this {lesson.kind.replace('_', ' ')}? {gist(lesson.content, 600)}"]
    lines += [f"Fix: {gist(lesson.fix, 600)}"] * bool(lesson.fix) + [origin.doubt] * bool(origin.doubt)
    lines += [f"In: {pathnames.short(origin.root)}"] if origin.root else []
    text = "\n".join([*lines, "Run: stilltrue inbox accept ID, or reject"])
    with ledger.transaction():
        for one in every(ledger) if lesson.fix else ():
            if one.capture.lesson == lesson._replace(fix=""):
                ledger.notices.delete(one.notice.id)  # the same error, before its fix was known
        payload = json.dumps({"lesson": lesson, "origin": origin, "commit": commit})
        notice_id = ledger.notices.add("capture", workspace, now, text, commit=commit, payload=payload, quiet=None)
    ledger.notices.publish_count()
    return notice_id


def expire(ledger: Ledger, now: float) -> None:
    for one in every(ledger):
        if one.capture.origin.doubt and not one.is_rejected and now - one.capture.at > DAYS * clock.DAY:
            ledger.notices.delete(one.notice.id)
