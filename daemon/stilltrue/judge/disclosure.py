"""Keeps the credentials that the code holds out of verdicts, and so out of all that is stored, shown or written."""

from collections.abc import Iterable

from stilltrue.judge.case import Case, Verdict
from stilltrue.masking import secrets
from stilltrue.text.splice import Edit


def masked(case: Case, verdict: Verdict) -> Verdict:
    """Masks credentials in a verdict's message, and removes any replacement that contains one."""
    key = verdict.word if case.reference.kind == "value" else ""
    offers = [*filter(None, [verdict.replacement]), *verdict.suggestions]
    offers += (edit.new for edits in (verdict.edits, *verdict.choices) for edit in edits)
    # What the memory or a file's name says already is no news.
    said = f"{case.line} {verdict.path} {verdict.moved_to}"
    hidden = {
        secret for text in (verdict.message, *offers) for secret in secrets.hidden_in_code(text) if secret not in said
    }
    hidden.update(secret for offer in offers if key for secret in secrets.hidden_in_code(offer, key))
    if not hidden:
        return verdict

    def is_safe(text: str) -> bool:
        return not any(secret in text for secret in hidden)

    def are_safe(edits: Iterable[Edit]) -> bool:
        return all(is_safe(edit.new) for edit in edits)

    return verdict._replace(
        message=secrets.without(verdict.message, hidden),
        cause=secrets.without(verdict.cause, hidden),
        replacement=verdict.replacement if is_safe(verdict.replacement or "") else None,
        suggestions=list(filter(is_safe, verdict.suggestions)),
        edits=verdict.edits if are_safe(verdict.edits) else (),
        choices=list(filter(are_safe, verdict.choices)),
    )
