"""The verdict on a port or a limit that is stated without its key. Its anchor is a line that swapped it for another."""

import re
from functools import partial

from stilltrue.references import names
from stilltrue.references.case import SILENT, Case, Verdict
from stilltrue.references.kinds import following
from stilltrue.references.repository.view import RepositoryView
from stilltrue.references.repository.words import Occurrence, Scope
from stilltrue.references.source import swaps
from stilltrue.references.source.comments import is_live
from stilltrue.text.patterns import lazy

_SCOPE = Scope(("code",), lambda path: not path.startswith(".github/") and not names.is_foreign(path), most=25)
_SERVES = lazy(r"(?i)port|listen|expose|addr|bind|serve| -p\b")
_KEY = lazy(r"""(\w+)["']?\s*(?::\s*\w+\s*)?(?::?=|:)\s*$""")
_BOUND = swaps.parts("max maximum limit timeout cap")
_VAGUE = _BOUND | swaps.parts("default the a of to is in for and at up size length count value")
_NUMBER = lazy(r"\d+")


def judge(case: Case, view: RepositoryView) -> Verdict:
    number, how = case.reference.target, case.reference.details["how"]
    words = set(case.reference.details["words"])
    is_anchor = _is_port if how == "port" else partial(_is_limit, words)
    if found := view.words.find(number, is_anchor, _SCOPE):
        return Verdict("holds", found.path, word=number)
    anchors = following.grounded(view, case, number, is_anchor, _SCOPE)
    question = how if how == "port" else " ".join(sorted(words))
    for anchor in anchors[:4]:
        if not (change := following.loss(view, anchor.path, number, question, is_anchor)):
            continue
        # The line may have changed again since, so it is compared with the file as it is now.
        path, line = following.current_name(view, anchor.path), (anchor.before + number + anchor.after).strip()
        now = view.files.read(path) if path else None
        new = swaps.swaps(anchor.source.encode(), now or b"", number, _NUMBER, line.__eq__)
        if path and now and len(new) == 1:
            at = next((one.line for one in following.accepted(path, now, new[0].word, is_anchor)), 0)
            message = f"the {how} is {new[0].word} in {path}, no longer {number}"
            return Verdict(
                "outdated",
                path,
                message,
                change.commit,
                word=number,
                line=at,
                replacement=new[0].word,
                is_warning=how == "limit",
            )
    return SILENT


def _is_port(found: Occurrence) -> bool:
    is_mapping = re.fullmatch(r"""\s*- ["']?(?:[\d.]+:)?""", found.before) and found.after.startswith(":")
    return bool(is_mapping or _SERVES.search(found.before[-60:])) and is_live(found)


def _is_limit(words: set[str], found: Occurrence) -> bool:
    """Returns True if the number is given to a name such as `MAX_TITLE`, and the memory speaks of a title."""
    key = _KEY.search(found.before)
    parts = swaps.parts(key[1]) if key else set()
    return (
        bool(parts & _BOUND and parts & words - _VAGUE) and not re.match(r"\.\d|\s*\*", found.after) and is_live(found)
    )
