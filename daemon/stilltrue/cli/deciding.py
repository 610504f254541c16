"""Walks through a review's decisions."""

from collections.abc import Sequence

from stilltrue.check import run
from stilltrue.cli import console, editor, promote, settling
from stilltrue.config import Settings
from stilltrue.edits import checked, writer
from stilltrue.edits.diff import unified
from stilltrue.errors import Failure
from stilltrue.language import likeness
from stilltrue.ledger import Ledger
from stilltrue.lessons import recording
from stilltrue.mending import marks
from stilltrue.mending.fixes import Mender
from stilltrue.review import expiry, news
from stilltrue.review.decisions import Decision, place_of
from stilltrue.service import discovery
from stilltrue.system import clock
from stilltrue.text.terminal import gist

_LISTED = 10
_QUESTIONS = {
    "lesson": ("Yes, no, skip or quit?", "ynsq"),
    "alike": ("Yes, no, skip or quit?", "ynsq"),
    "conflict": ("The newer, the older, both, skip or quit?", "nobsq"),
}


def walk(ledger: Ledger, decisions: Sequence[Decision], settings: Settings) -> None:
    for number, decision in enumerate(decisions, 1):
        console.say(f"\n{number} of {len(decisions)}: {decision.text}", bold=True)
        console.say("; ".join(filter(None, (decision.where, decision.why))))
        for memory in decision.memories[:_LISTED]:
            console.say(f"  {place_of([memory])}: {gist(memory.text)}")
        if decision.kind in _QUESTIONS:
            if not _settle(ledger, decision):
                return
            continue
        question = f"Do it, keep things as they are, later (in {news.LATER_DAYS} days), skip or quit?"
        answer = console.ask(question, "dklsq", "s")
        if answer in (None, "q"):
            return
        try:
            if answer == "d":
                _do(ledger, decision, settings)
            elif answer == "k":
                _keep(ledger, decision)
            elif answer == "l":
                ledger.reviews.answer(decision.keys, "later", clock.now())
        except Failure as error:
            console.warn([str(error)])


def _settle(ledger: Ledger, decision: Decision) -> bool:
    """Asks a question that one key answers. Returns False if the user quits."""
    answer, now = console.ask_for_key(*_QUESTIONS[decision.kind], "s"), clock.now()
    if answer in (None, "q", "s"):
        return answer == "s"
    if decision.notice and answer == "y":
        recording.accept(ledger, decision.notice, now)
    elif decision.notice:
        ledger.notices.close(decision.notice.id)
    elif decision.kind == "alike" or answer == "b":
        newer, older = (likeness.key(side[0].text) for side in decision.sides)
        ledger.captures.pair(newer, older, is_same=answer == "y")
    else:
        for lesson in decision.sides[answer == "n"]:
            marks.disable(ledger, lesson.memory, now)
            console.say(f"`stilltrue enable {lesson.memory.id}` brings the other back.")
    return True


def _do(ledger: Ledger, decision: Decision, settings: Settings) -> None:
    if decision.findings:
        _mend(ledger, decision, settings)
    elif decision.candidate:
        promote.decide(ledger, decision.candidate, settings)
    elif decision.kind == "expired":
        rows = {marks.workspace_of(ledger, memory) for memory in decision.memories}
        console.warn(expiry.archive_expired(ledger, list(rows), settings, clock.now(), everything=True).problems)
    elif decision.memories:
        row = run.check(ledger, decision.memories[0].workspace, settings)
        memory = marks.current(ledger, row.path, decision.memories[0].id)
        opened = checked.open_file(ledger, row, memory.file)
        editor.edit(opened.path, opened.before, memory.line)
    else:
        console.say(f"Run: {decision.command}")


def _mend(ledger: Ledger, decision: Decision, settings: Settings) -> None:
    row, ids = run.check(ledger, decision.findings[0].workspace, settings), {one.id for one in decision.findings}
    mender = Mender(ledger, row, settings, lambda: discovery.search(settings).found)
    planned = mender.plan([one for one in mender.open_findings() if one.id in ids])
    console.warn([*planned.failures, *planned.left_alone])
    console.show_diff(unified(planned.changes, row.path))
    if planned.changes and console.confirm("Write that?", False):
        writer.apply("fix", planned.changes)
    settling.settle(mender, lambda finding: finding.id in ids)


def _keep(ledger: Ledger, decision: Decision) -> None:
    now = clock.now()
    if decision.findings:  # `enable` takes a dismissal back, so nothing else may remember it
        for finding in decision.findings:
            marks.dismiss(ledger, finding, now)
    elif decision.candidate:
        ledger.reviews.refuse(decision.candidate.level, decision.candidate.text)
    else:
        ledger.reviews.answer(decision.keys, "keep", now)
