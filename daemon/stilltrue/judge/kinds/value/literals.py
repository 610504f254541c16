"""The verdict on a number or a string that has no key. Its anchor is a line of the code that had it."""

import re
from collections.abc import Sequence, Set
from functools import partial

from stilltrue.index.readers.comments import is_live
from stilltrue.index.view import RepositoryView
from stilltrue.index.words import Accept, Occurrence, Scope
from stilltrue.judge import swaps, tracer
from stilltrue.judge.case import SILENT, Basis, Case, Verdict, silent
from stilltrue.language import names
from stilltrue.text.patterns import lazy

_SCOPE = Scope(("code",), lambda path: not names.is_foreign(path), most=25, is_sample=True)
_SERVES = lazy(r"(?i)port|listen|expose|addr|bind|serve| -p\b")
# Nearly any line of code, or of a note, may have one of these.
_VAGUE = swaps.parts(
    "max maximum min minimum limit cap default the an of to is in for and or at on up by with from as it be are "
    "not no if use size length count value number const let var new return int type name set get all per "
    "version ms px src app port"
)
_SHAPES = {"string": lazy(r"[\w./-]*\w"), "version": lazy(r"\d+(?:\.\d+)+")}
_NUMBER = lazy(r"\d+")
_MAX_ANCHORS = 4


def judge(case: Case, view: RepositoryView, how: str, said: str) -> Verdict:
    """Judges a literal. `how` is port, limit, version or string, and `said` is the text that describes it."""
    literal, words = case.reference.target, swaps.parts(said) - _VAGUE
    words = {word for word in words if len(word) > 2 and not word.isdigit()}
    is_anchor: Accept = {"port": _is_port, "string": _is_quoted}.get(how, partial(_is_beside, words))
    kept = view.words.find_all(literal, is_anchor, _SCOPE)
    # A port stands in many places. If one of them has changed, the sentence may still tell which one it means.
    if kept and how != "port":
        return Verdict("holds", kept[0].path, word=literal)
    anchors = tracer.grounded(view, case, literal, is_anchor, _SCOPE)
    anchors = [one for one in anchors if not any(own.path == one.path for own in kept)]
    best_kept = max(kept, key=partial(_closeness, words), default=None)
    for anchor in sorted(anchors, key=partial(_closeness, words), reverse=True)[:_MAX_ANCHORS]:
        lead = _closeness(words, anchor) - (_closeness(words, best_kept) if best_kept else -1)
        is_common = len({one.path for one in kept}) > 1
        if lead > 0 or (lead == 0 and not is_common):
            basis: Basis = "literal" if how != "port" else "named" if lead > 0 else "several"
            if verdict := _swapped(view, anchor, is_anchor, how, sorted(words)):
                return verdict._replace(basis=basis) if basis != "several" else verdict._replace(basis=basis).in_doubt()
    if best_kept:
        return Verdict("holds", best_kept.path, word=literal, watch=[(one.path, literal) for one in kept])
    return SILENT if anchors else silent("never-here")


def _swapped(
    view: RepositoryView, anchor: Occurrence, accept: Accept, how: str, words: Sequence[str]
) -> Verdict | None:
    literal = anchor.word
    if not (
        change := tracer.loss(
            view, anchor.path, literal, " ".join(words) if how in ("limit", "version") else how, accept
        )
    ):
        return None
    # The line may have changed again since, so it is compared with the file as it is now.
    path, line = tracer.current_name(view, anchor.path), (anchor.before + literal + anchor.after).strip()
    now = view.files.read(path) if path else None
    new = swaps.swaps(
        anchor.source.encode(errors="replace"), now or b"", literal, _SHAPES.get(how, _NUMBER), line.__eq__
    )
    if not path or not now or len(new) != 1:
        return None
    at = next((one.line for one in tracer.accepted(path, now, new[0].word, accept)), 0)
    message = f"the {'value' if how == 'string' else how} is {new[0].word} in {path}, no longer {literal}"
    verdict = Verdict("outdated", path, message, change.commit, word=literal, line=at, replacement=new[0].word)
    return verdict if how == "port" else verdict.in_doubt()


def _closeness(words: Set[str], found: Occurrence) -> int:
    """Counts the sentence's words that the line or its file's path has."""
    return len(words & swaps.parts(f"{found.path} {found.before} {found.after}"))


def _is_port(found: Occurrence) -> bool:
    is_mapping = re.fullmatch(r"""\s*- ["']?(?:[\d.]+:)?""", found.before) and found.after.startswith(":")
    is_served = is_mapping or _SERVES.search(found.before[-60:])
    return bool(is_served) and not found.path.startswith(".github/") and is_live(found)


def _is_quoted(found: Occurrence) -> bool:
    return found.after[:1] in ("'", '"', "`", "/") and is_live(found)


def _is_beside(words: Set[str], found: Occurrence) -> bool:
    """Returns True if the literal is given to a name that has a word of the sentence, or the start of one."""
    key = re.search(r"""([A-Za-z][\w./-]*)["']?\s*(?::\s*\w+\s*)?(?::?=+|:|@)[\s"'^~v]*$""", found.before[-100:])
    if not key or re.match(r"\.\d|\s*\*", found.after):
        return False
    own = {key[1].rpartition("/")[2].lower(), *swaps.parts(key[1])} - _VAGUE
    return any(len(part) > 2 and word.startswith(part) for part in own for word in words) and is_live(found)
