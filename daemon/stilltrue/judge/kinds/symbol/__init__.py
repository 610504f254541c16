"""A name that the code defines or reads: a function, a type, a member, a variable, a setting, an event or a route."""

import re
from collections.abc import Iterator

from stilltrue.index.view import RepositoryView
from stilltrue.judge.case import SILENT, Case, Verdict
from stilltrue.judge.kinds.kind import Kind, Sample
from stilltrue.judge.kinds.symbol import identifiers, members, routes
from stilltrue.language import names
from stilltrue.model import Details, Reference
from stilltrue.notes.terms.mention import Mention
from stilltrue.text.patterns import lazy

# A word that no sentence would have: it has an underscore, or a capital after a small letter.
_CODE_SHAPED = lazy(
    r"(?<![\w/\\-])(?=\w*(?:[A-Za-z0-9]_[A-Za-z0-9]|[a-z0-9][A-Z][A-Za-z]))[A-Za-z_]\w{4,80}+(?![/\\-]\w)", re.ASCII
)
_KEY = lazy(r"[a-z][a-z0-9_]*(?:[-.:][a-z][a-zA-Z0-9_]*)+")
_MEMBER = lazy(r"@?(?:\w+(?:\.|::))*?([A-Za-z]\w{2,})(?:\.|::|#|->)([A-Za-z_]\w{2,})[?!]?(?:\(.*\))?", re.ASCII)
_CALL = lazy(r"(?:\w+\.)?(\w{3,})\(((?:\w++\??(?:\s*[=:][^,()]*+)?(?:,\s*+|(?=\))))+)\)", re.ASCII)
_OWN_VARIABLE = lazy(r"\b(?:const|let|var|val|for|as)\s+[\[{(]?[\w\s,]*$")
_TEST_FILTER = lazy(r"""(?: -k| -run| --filter| --tests|cargo test)[ =]["']?$""")  # it may be part of a name
_NOT_PROSE = lazy(r"`[^`]*`|\]\([^)]*\)|\w+://\S+|<[^<>]*>")


def extract(mention: Mention) -> Iterator[Reference]:
    yield from routes.extract(mention)
    yield from _in_line(mention) if mention.form == "line" else _in_span(mention)


def judge(case: Case, view: RepositoryView) -> Verdict:
    details = case.reference.details
    if view.head is None:
        return SILENT
    if "route" in details:
        return routes.judge(case, view)
    if "parameters" in details:
        return members.judge_parameter(case, view)
    if "owner" in details:
        view.words.expect(
            members.type_name(details["owner"]), *[case.reference.target] * ("is_plain_word" not in details)
        )
    verdict = SILENT if "is_plain_word" in details else identifiers.judge(case, view)
    if verdict.is_finding or not ("owner" in details or "arguments" in details):
        return verdict
    closer = members.judge_member(case, view) if "owner" in details else members.judge_call(case, view)
    return verdict if closer.status == "silent" else closer


def _in_span(mention: Mention) -> Iterator[Reference]:
    text = mention.text
    if not text or names.extension(text) in names.EXTENSIONS or text in names.NAMED_FILES or len(text) > 300:
        return
    name, member, call = names.as_symbol(text), _MEMBER.fullmatch(text), _CALL.fullmatch(text)
    details: Details = {"owner": member[1]} if member else {}
    if call:
        found = list(re.finditer(r"(?:^|,\s*)(\w+)", call[2]))
        arguments = [one[1] for one in found]
        details |= {} if member else {"arguments": arguments}
        for one in found if len(found) > 1 else ():
            span = (call.start(2) + one.start(1), call.start(2) + one.end(1))
            own: Details = {"function": call[1], "parameters": arguments}
            yield mention.part(
                "symbol", span, one[1], form="span", generic=True, dated_by=(call[1], one[1]), details=own
            )
    if name or member:
        target = name or (member[2] if member else "")
        details |= {} if name else {"is_plain_word": True}
        yield mention.reference("symbol", target, form="span", generic=True, dated_by=(target,), details=details)
    if not name and len(text) > 5 and _KEY.fullmatch(text):
        yield mention.reference("symbol", text, form="code", generic=True)
    elif not name and not names.as_path(text):
        yield from (mention.part("symbol", one.span(), one[0], form="code", generic=True) for one in _names_in(text))


def _in_line(mention: Mention) -> Iterator[Reference]:
    assert mention.around
    is_prose = mention.around.language in (None, "tree")
    text = _NOT_PROSE.sub(lambda found: " " * len(found[0]), mention.text) if is_prose else mention.text
    paths = [(one.column - 1, one.column - 1 + len(one.text)) for one in mention.around.mentions if one.value]
    for found in _names_in(text):
        if not any(start <= found.start() < end for start, end in paths):
            yield mention.part("symbol", found.span(), found[0], form="prose" if is_prose else "code", generic=is_prose)


def _names_in(text: str) -> Iterator[re.Match[str]]:
    """Yields the code-shaped words, apart from file names and the variables that the text itself introduces."""
    for found in _CODE_SHAPED.finditer(text):
        ending = re.match(r"\.(\w+)\b(?!\()", text[found.end() :])
        is_own = found[0][0].islower() and _OWN_VARIABLE.search(text[max(0, found.start() - 60) : found.start()])
        is_filter = _TEST_FILTER.search(text[max(0, found.start() - 20) : found.start()])
        if (
            not is_own
            and not is_filter
            and not (ending and ending[1] in names.EXTENSIONS)
            and not found[0].startswith("__")
        ):
            yield found


KIND = Kind(
    "symbol",
    ("inline", "line"),
    extract,
    judge,
    Sample("Call `price_cart()`.", {"shop.py": "def price_cart(): ...\n"}, {"shop.py": "pass\n"}, "removed"),
)
