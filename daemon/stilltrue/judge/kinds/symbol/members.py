"""The verdict on a name that is alive somewhere, but perhaps no longer in the type or with the parameters written."""

import re
from collections.abc import Sequence
from functools import partial

from stilltrue.git import search
from stilltrue.index.readers.comments import is_live
from stilltrue.index.readers.definitions import is_declared, parameters
from stilltrue.index.view import RepositoryView, shared
from stilltrue.index.words import CODE, Occurrence
from stilltrue.judge import swaps, tracer
from stilltrue.judge.case import SILENT, Case, Verdict
from stilltrue.judge.kinds.symbol import identifiers
from stilltrue.text.patterns import lazy

_LIKELY = CODE._replace(most=12, is_sample=True)  # files that have a keyword before the word come first
_TYPE = lazy(r"\b(?:class|struct|interface|enum|trait|module|object|protocol|record|type|actor)\s+$")


def type_name(written: str) -> str:
    return written if written[0].isupper() else "".join(part.capitalize() for part in written.split("_"))


def judge_member(case: Case, view: RepositoryView) -> Verdict:
    """Judges `Type.member`, or `instance.member` where a type has the instance's name."""
    written, member = case.reference.details["owner"], case.reference.target
    owner = type_name(written)
    if not _type(view, owner):
        return SILENT
    if found := view.words.find(owner, lambda one: _is_type(one) and search.has_word(one.source, member), _LIKELY):
        view.files.read(found.path)
        return Verdict("holds", found.path, word=member)
    for home in view.words.find_all(owner, _is_type, _LIKELY)[:1]:
        dated = ((date, tracer.name_at(view, date, home.path)) for date in view.past.dates(case))
        if not any(
            old and tracer.accepted(old, view.past.read(date.id, old), member, is_declared) for date, old in dated
        ):
            return SILENT
        # It may be inherited or mixed in by now.
        uses = [
            f"{name}{glue}{member}" for name in {written, owner, owner[0].lower() + owner[1:]} for glue in (".", "::")
        ]
        view.words.expect(*uses)
        change = tracer.loss(view, home.path, member, "declares", is_declared)
        if not change or any(view.words.find(use, is_live, CODE) for use in uses) or _is_inherited(view, home, member):
            return SILENT
        if tracer.arrives_elsewhere(view, change, member, is_declared):
            return SILENT
        verdict = Verdict(
            "removed", home.path, f"{owner} has no {member} any more", change.commit, word=member, line=home.line
        )
        return identifiers.renamed(view, case, verdict, [change])
    return SILENT


def judge_call(case: Case, view: RepositoryView) -> Verdict:
    """Judges `name(a, b)` by the function with those parameters, since another thing may have the same name."""
    name, arguments = case.reference.target, case.reference.details["arguments"]

    def is_same(one: Occurrence) -> bool:
        return _is_function(one) and _has_run(arguments, one)

    if found := view.words.find(name, is_same, _LIKELY):
        return Verdict("holds", found.path, word=name)
    anchors = tracer.grounded(view, case, name, is_same, CODE)
    home = anchors and tracer.current_name(view, anchors[0].path)
    if home and tracer.accepted(home, view.files.read(home), name, is_declared):
        return SILENT  # only its parameters have changed
    change = tracer.loss(view, anchors[0].path, name, "function", _is_function) if len(anchors) == 1 else None
    if not change or tracer.accepted(change.path, tracer.new_side(view, change), name, _is_bound):
        return SILENT
    if tracer.arrives_elsewhere(view, change, name, is_declared):
        return SILENT
    message = f"{name}() is no longer defined (it was in {change.path})"
    return identifiers.renamed(
        view, case, Verdict("removed", change.path, message, change.commit, word=name, line=anchors[0].line), [change]
    )


def judge_parameter(case: Case, view: RepositoryView) -> Verdict:
    """Judges one parameter of a signature that was copied whole."""
    name, function, written = (
        case.reference.target,
        case.reference.details["function"],
        case.reference.details["parameters"],
    )
    present = view.words.find_all(function, lambda one: parameters(one) is not None, _LIKELY)
    for home in present:
        view.files.read(home.path)
    if found := next((one for one in present if _has_run(written, one)), None):
        return Verdict("holds", found.path, word=name)
    for home, date in ((home, date) for date in (view.past.dates(case) if present else ()) for home in present):
        old = tracer.name_at(view, date, home.path)
        data = view.past.read(date.id, old) if old else None
        if not (then := tracer.accepted(home.path, data, function, partial(_has_run, written))):
            continue
        if any(_takes([name], one) for one in present if one.path == home.path):
            return Verdict("holds", home.path, word=name)
        if re.search(r"\*\*\w|\.\.\.", now := parameters(home) or ""):
            return SILENT
        verdict = Verdict(
            "outdated", home.path, f"{function}() has no parameter {name} any more", word=name, line=home.line
        )
        before, after = (text.replace(",", "\n").encode() for text in (parameters(then[0]) or "", now))
        new = [swap.word for swap in swaps.swaps(before, after, name) if not _takes([swap.word], then[0])]
        return tracer.blame(
            view,
            verdict._replace(suggestions=new),
            f"{function} takes {name}",
            tracer.has(home.path, function, partial(_takes, [name])),
            old or "",
        )
    return SILENT


@shared
def _type(view: RepositoryView, name: str) -> Occurrence | None:
    return view.words.find(name, _is_type, _LIKELY)


def _is_type(found: Occurrence) -> bool:
    return found.before.endswith(" ") and bool(_TYPE.search(found.before[-30:])) and is_declared(found)


def _is_inherited(view: RepositoryView, home: Occurrence, member: str) -> bool:
    """Returns True if the member is declared in a file whose name the type's own file mentions."""
    others = view.words.find_all(member, is_declared, _LIKELY)
    stems = ("".join(swaps.split(other.path.rpartition("/")[2].partition(".")[0])).lower() for other in others)
    bases = " ".join((home.after, *re.findall(r"(?m)^[ \t]*+(?:include|extend|use) .*", home.source))).lower()
    return any(stem in bases or home.word.lower() in stem for stem in stems)


def _is_function(found: Occurrence) -> bool:
    """Returns True for a function that is not a Python method."""
    listed = parameters(found)
    return listed is not None and not re.match(r"\s*(?:self|cls)\b", listed)


def _is_bound(found: Occurrence) -> bool:
    """Returns True if the file imports or assigns the name, as an alias does."""
    return is_live(found) and bool(
        re.match(r"\s*(?:import|from|export|use)\b", found.before) or re.match(r"\s*=[^=]|,?$", found.after)
    )


def _takes(names: Sequence[str], found: Occurrence) -> bool:
    listed = parameters(found)
    return listed is not None and all(search.has_word(listed, name) for name in names)


def _has_run(names: Sequence[str], found: Occurrence) -> bool:
    """Returns True if the function has these parameters one after the other."""
    listed = re.sub(r'"[^"]*"|#.*', "", parameters(found) or "")
    for _ in range(3):  # a comma within a type or a default parts no parameters
        listed = re.sub(r"\[[^\[\]]*\]|\([^()]*\)|<[^<>]*>", "", listed)
    own = [part for part in listed.split(",") if part.strip(" *\n/")]
    return any(all(map(search.has_word, own[at:], names)) for at in range(len(own) - len(names) + 1))
