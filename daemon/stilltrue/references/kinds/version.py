"""The version of the project, a dependency, a runtime or an image, to the precision written."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from stilltrue.model import Reference
from stilltrue.references.case import SILENT, Case, Verdict
from stilltrue.references.kinds import declared, following
from stilltrue.references.kinds.declared import Declared
from stilltrue.references.kinds.kind import Kind, Sample
from stilltrue.references.manifests.declaration import Declaration, key_of
from stilltrue.references.mention import Mention
from stilltrue.references.repository.view import RepositoryView

_NUMBER = re.compile(
    r"(?<![\w.+/#$%])(?<!\d[,-])(?:v|(?<=[:@=])|\b)(\d{1,4}(?:\.\d{1,4}){0,3})(\.x|\.\*)?(\+)?(?![\w%]|[.,:/]\d)"
)
_GAP = r"""[\s*`|:"'(\[=@>≥^~]"""
_NAME = r"[@.]?[A-Za-z][\w#./-]*"
_NAMED = re.compile(
    rf"(?:({_NAME}) )?({_NAME})(?:{_GAP}+(?i:version|sdk|runtime|toolchain|is|at least|minimum))*({_GAP}{{1,12}})$"
)
_OWN = re.compile(
    r"(?i)(?:(?:^|[|·•(,>—-])[\s*_#]*(?:(?:project|app|package|release) )?version|\b(?:current|latest)"
    rf"(?: \w+)? (?:version|release)(?: is)?|\(current(?:ly)?){_GAP}+$"
)
_OR_LATER = re.compile(
    r"(?i)[`*)]* (?:or|and) (?:higher|later|newer|above|greater|up)\b|[`*]* minimum\b|\s*(?:及|或)?以上"
)
_AT_LEAST = re.compile(r"(?i)\b(?:minimum|min|at least|msrv)\b[^.;,|\d]*$|[>≥]=?\s*$")
_MINOR_MATTERS = ("python", "go", "ruby", "php", "kotlin", "swift", "rust")


def extract(mention: Mention) -> Iterator[Reference]:
    assert mention.around
    text, is_prose = mention.text, mention.around.language in (None, "tree")
    for number in _NUMBER.finditer(text):
        start, before = max(0, number.start() - 90), text[max(0, number.start() - 90) : number.start()]
        if not is_prose and not re.search(r"(?:^|\s)(?:#|//) |^\s*FROM |image:", before):
            continue  # a block of code mostly shows someone else's manifest
        if "." in number[1] and is_prose and (own := _OWN.search(before)):
            keys, start, words = [""], start + own.start(), []
        elif named := _NAMED.search(before):
            keys, start = [key_of((named[1] or "") + named[2]), key_of(named[2])], start + named.start(2)
            words = [named[2]]
        else:
            continue
        is_floor = bool(number[3] or _OR_LATER.match(text, number.end()) or _AT_LEAST.search(before))
        files = [one.value for one in mention.around.mentions if one.value and one.form != "target"]
        details = {"keys": list(dict.fromkeys(keys)), "is_floor": is_floor, "files": files}
        phrase = (start, number.end())
        yield mention.part(
            "version",
            number.span(1),
            number[1],
            phrase,
            dated_by=(text[number.start() : number.end(1)], *words),
            details=details,
        )


def judge(case: Case, view: RepositoryView) -> Verdict:
    if view.head is None:
        return SILENT
    for key in case.reference.details["keys"]:
        if present := _meant(view, case, key, declared.now(view, key)):
            if found := next((one for one in present if _agrees(case, one.declaration)), None):
                own = found.declaration
                return Verdict("holds", found.path, word=own.name or "version", watch=[(found.path, own.number)])
            return _compare(view, case, key, present)
    return SILENT


def _compare(view: RepositoryView, case: Case, key: str, present: Sequence[Declared]) -> Verdict:
    """Judges a version that no manifest gives any more, by whether one did when it was written."""
    for date in view.past.dates(case):
        then = _meant(view, case, key, declared.at(view, date, key))
        if anchors := [one for one in then if _is_same(case, one.declaration)]:
            break
    else:
        return SILENT
    homes = {following.current_name(view, anchor.path): anchor for anchor in anchors}
    followed = [
        one for one in present if one.path in homes and one.declaration.subject == homes[one.path].declaration.subject
    ]
    if not followed and not key:
        return SILENT  # another package's version says nothing about this one
    now, written = (followed or present)[0], case.reference.target
    values = list(
        dict.fromkeys(
            ".".join(one.declaration.number.split(".")[: written.count(".") + 1]) for one in followed or present
        )
    )
    own = now.declaration
    what = "the version" if not key else own.name
    verdict = Verdict(
        "outdated",
        now.path,
        f"{what} is {own.version.lstrip('^~=v')} in {now.path}, no longer {written}",
        word=own.name or "version",
        line=declared.line_of(view, now),
        replacement=values[0] if len(values) == 1 else None,
        suggestions=values if len(values) > 1 else (),
        # "React 18+" is still true of 19. It only falls behind.
        is_warning=case.reference.details["is_floor"] and not (own.is_floor and own.subject == "runtime"),
    )
    anchor = homes.get(now.path, anchors[0])
    path = now.path if followed else anchor.path
    holds = declared.test_for(view, path, partial(_is_anchor, case, key, anchor.declaration.subject))
    blamed = following.blame(view, verdict._replace(path=path), f"{key} is {written}", holds, anchor.path)
    return blamed._replace(path=now.path) if blamed.is_finding else blamed


def _meant(view: RepositoryView, case: Case, key: str, found: Sequence[Declared]) -> list[Declared]:
    usable = [one for one in found if one.declaration.number and one.declaration.subject != "program"]
    if key and any(one.declaration.subject != "project" for one in usable):
        usable = [one for one in usable if one.declaration.subject != "project"]
    elif key:
        return []  # "Shop 2.1" mostly tells what that release brought
    if key == "":
        usable = [one for one in usable if one.declaration.number.strip("0.")]
    floors = [one for one in usable if one.declaration.is_floor and one.declaration.subject == "runtime"]
    return declared.nearest(view, case, floors if floors and case.reference.details["is_floor"] else usable)


def _is_anchor(case: Case, key: str, subject: str, one: Declaration) -> bool:
    return key in one.keys and one.subject == subject and _is_same(case, one)


def _is_same(case: Case, one: Declaration) -> bool:
    """Returns True if the numbers agree as far as both go, so that 18 is 18.3.1."""
    written, own = _numbers(case.reference.target), _numbers(one.number)
    return (
        bool(own)
        and written == ((*own, 0, 0, 0) if one.is_floor or len(own) > 1 else (*own, *written[1:]))[: len(written)]
    )


def _agrees(case: Case, one: Declaration) -> bool:
    written, own = _numbers(case.reference.target), _numbers(one.number)
    if _is_same(case, one):
        return True
    if not case.reference.details["is_floor"]:
        return one.is_floor and own < written and (one.subject == "runtime" or own[0] == written[0])
    if one.is_floor and one.subject == "runtime":
        return False
    telling = 2 if written[0] == 0 or not one.keys.isdisjoint(_MINOR_MATTERS) else 1
    return own >= written and own[:telling] == written[:telling]


def _numbers(text: str) -> tuple[int, ...]:
    return tuple(int(part[:9]) for part in text.split(".") if part)


KIND = Kind(
    "version",
    ("line",),
    extract,
    judge,
    Sample("We run on Node 20.11.0.", {".nvmrc": "20.11.0\n"}, {".nvmrc": "22.4.1\n"}, "outdated"),
)
