"""The kinds of reference. One more is a module here, and a row in KINDS."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from stilltrue.errors import too_many
from stilltrue.judge.kinds import (
    command,
    count,
    dependency,
    lists,
    module,
    option,
    path,
    place,
    symbol,
    value,
    version,
    work,
)
from stilltrue.judge.kinds.kind import Kind
from stilltrue.model import FILE_KINDS, MAX_REFERENCES, Claim, Form, MemoryFile, Problem, Reference

_LONG_FILE, _SAMPLE = 1_000_000, 200  # characters; memories

# Where two kinds have a finding on the same words, the earlier one's is reported.
KINDS: dict[str, Kind] = {
    kind.name: kind
    for kind in (
        work.KIND,
        path.KIND,
        command.KIND,
        symbol.KIND,
        module.KIND,
        option.KIND,
        dependency.KIND,
        version.KIND,
        value.KIND,
        count.KIND,
        place.KIND,
        lists.KIND,
    )
}


def references(
    file: MemoryFile, claims: Sequence[Claim], is_wanted: Callable[[Claim], object] = bool
) -> list[list[Reference]]:
    """Returns the references of each of a file's memories, and none for a memory that is not wanted."""
    if (step := len(claims) // _SAMPLE) > 10 and sum(len(claim.text) for claim in claims) > _LONG_FILE:
        # Reading up to the limit takes many seconds. Without its largest, a sample is unlikely to err upwards.
        sizes = sorted(map(len, _extracted(file, claims[::step], is_wanted)))
        if sum(sizes[:-10]) * step > MAX_REFERENCES:
            raise too_many(MAX_REFERENCES, "references")
    return _extracted(file, claims, is_wanted)


def _extracted(
    file: MemoryFile, claims: Sequence[Claim], is_wanted: Callable[[Claim], object]
) -> list[list[Reference]]:
    from stilltrue.notes.terms import passages

    found, total = [], 0
    for mentions in passages.mentions(file, claims, is_wanted):
        claimed = (kind.extract(one) for one in mentions for kind in _taking(one.form))
        found.append([reference for own in claimed for reference in own])
        if (total := total + len(found[-1])) > MAX_REFERENCES:
            raise too_many(MAX_REFERENCES, "references")
    return found


@cache
def _taking(form: Form) -> list[Kind]:
    return [kind for kind in KINDS.values() if form in kind.forms]


def precedence(reference: Reference) -> int:
    """Returns a number that is lowest for the reference whose finding is reported."""
    is_guess = reference.kind == "path" and reference.form == "module"  # `a.b` is more often a member than a file
    return len(KINDS) if is_guess else list(KINDS).index(reference.kind)


def complaints(skipped: Iterable[str]) -> list[Problem]:
    """Returns a problem for each name that is not a kind."""
    known = (*KINDS, *FILE_KINDS, "reading")
    remedy = f"the kinds are {', '.join(known)}"
    return [
        Problem("", f"`skip` names {name}, which is not a kind of reference", remedy)
        for name in skipped
        if name not in known
    ]
