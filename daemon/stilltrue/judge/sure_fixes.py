"""Decides whether a replacement may be written without asking. It must keep the sentence true."""

import posixpath
import re

from stilltrue.judge.case import Case, Verdict
from stilltrue.judge.evidence import Evidence
from stilltrue.text.patterns import lazy

_UNSURE = ("several", "literal", "mention", "any project", "line")
_SHORT_TAIL = 4  # words. With more after it, a version is what its sentence makes a claim about
# With one of these, a sentence takes a stand on its value.
_STAND = lazy(
    r"(?i)\b(?:not|no|never|cannot|until|yet|unless|except|but|want\w*|wish|hope|plan\w*|will|would|wait\w*|stuck)\b|"
    r"n['’]t\b|不|无法|暂"
)


def is_sure(case: Case, verdict: Verdict, evidence: Evidence) -> bool:
    reference, new = case.reference, verdict.replacement or next((edit.new for edit in verdict.edits), "")
    # Whoever wrote the line in or after the change may have meant the old words.
    if "with" in (evidence.written, evidence.edited) or evidence.written == "after" or evidence.hedge == "past":
        return False
    if evidence.is_record or (evidence.edited == "after" and evidence.hedge != "none") or verdict.basis in _UNSURE:
        return False
    if reference.is_blamed or reference.tone == "naming":
        return False
    if verdict.basis == "tail" and "/" not in reference.target.strip("/"):
        return False
    if reference.kind == "symbol" and reference.form == "code" and evidence.role == "procedure":
        return False
    if verdict.status != "outdated":
        return f"`{new}`" not in case.line or reference.form == "link"
    before, after = case.line[: reference.column - 1], case.line[reference.column - 1 + len(reference.text) :]
    # The new value, the old one again, the file that gave way, or its own name with a second value.
    words = [*(one for one in (new, reference.text) if not one.isdigit()), posixpath.basename(verdict.replaced_file)]
    has_second = any(
        len(re.findall(rf"(?i)\b{re.escape(name)}\W+v?\d", case.line)) > 1 for name in reference.dated_by[1:]
    )
    has_other = any(_has(f"{before} {after}", word) for word in words if word)
    tail = re.match(r"[\w' -]*", after) if reference.kind == "version" else None
    is_subject = tail is not None and len(tail[0].split()) > _SHORT_TAIL
    return not (reference.is_rule or is_subject or has_second or has_other or _STAND.search(case.rest_of_sentence))


def _has(text: str, word: str) -> bool:
    """Returns True if the text has the word. A number may follow letters, as in `node20.1`."""
    before, after = (r"(?<![\d.])", r"(?!\d)") if word[0].isdigit() else (r"\b", r"\b")
    return re.search(before + re.escape(word) + after, text) is not None
