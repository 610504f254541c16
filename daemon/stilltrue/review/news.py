"""Filters out decisions that were answered or belong to another review, and sends a notice only for new ones."""

from collections.abc import Sequence

from stilltrue.ledger import Ledger
from stilltrue.review.decisions import Decision
from stilltrue.review.report import Report
from stilltrue.system import clock, pathnames
from stilltrue.text.terminal import count, gist, safe

LATER_DAYS = 30
_REMEMBERED_DAYS = 70  # longer than the pause between two monthly reviews
_NO_NEWS = ("disabled", "audit", "lesson", "alike", "conflict")  # one has had its own notice; the rest is no alarm


def sift(ledger: Ledger, result: Report, found: Sequence[Decision]) -> None:
    ledger.reviews.unsay(result.at - _REMEMBERED_DAYS * clock.DAY)
    said = ledger.reviews.said()
    answered = {
        key
        for key, one in said.items()
        if one.answer == "keep" or (one.answer and result.at - one.at < LATER_DAYS * clock.DAY)
    }
    told = _told(ledger, found)
    for decision in sorted(found, key=lambda decision: -decision.harm):
        if answered.issuperset(decision.keys):
            continue
        if result.name != "daily" and all(key in said and said[key].review == "daily" for key in decision.keys):
            result.in_daily += 1
            continue
        result.decisions.append(decision)
        is_told = any((one.workspace, one.id) in told for one in decision.findings) or decision.kind in _NO_NEWS
        is_said = (any if decision.findings else all)(key in said for key in decision.keys)
        result.news += [decision] * (not is_told and not is_said and not _is_known(decision))


def tell(ledger: Ledger, result: Report, notify: bool) -> None:
    """Updates the review's notice. The last one stays until there is something new, or only postponed items remain."""
    with ledger.transaction():
        ledger.reviews.say(result.name, (key for one in result.decisions for key in one.keys), result.at)
        for notice in ledger.notices.open() if result.news or all(map(_is_known, result.decisions)) else ():
            if notice.kind == "review" and notice.payload == result.name:
                ledger.notices.close(notice.id)
        if result.news:
            lines = [
                f"{result.name.capitalize()} review: {count(len(result.news), 'new thing')} to decide",
                *(gist(f"{one.where}: {one.text}".removeprefix(": "), 160) for one in result.news[:2]),
                f"Open: {pathnames.short(result.path('html'))}",
            ]
            text = "\n".join(map(safe, lines))
            ledger.notices.add("review", None, result.at, text, payload=result.name, quiet=0 if notify else None)
    ledger.notices.publish_count()


def _is_known(decision: Decision) -> bool:
    return bool(decision.findings) and all(finding.is_known for finding in decision.findings)


def _told(ledger: Ledger, found: Sequence[Decision]) -> set[tuple[str, str]]:
    """Returns the findings that have had a notice of their own, each with its workspace."""
    rows = filter(None, map(ledger.workspaces.get, {one.findings[0].workspace for one in found if one.findings}))
    return {
        (row.path, id)
        for row in rows
        for own in (row, *ledger.workspaces.siblings(row)[:1])
        for id in ledger.notices.told(own)
    }
