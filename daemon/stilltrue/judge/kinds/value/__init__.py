"""A default, a port, a limit or a name, stated beside the key that it belongs to."""

import re
from collections.abc import Iterator

from stilltrue.index.view import RepositoryView
from stilltrue.judge import swaps
from stilltrue.judge.case import SILENT, Case, Verdict
from stilltrue.judge.kinds.kind import Kind, Sample
from stilltrue.judge.kinds.value import keyed, literals
from stilltrue.language import names
from stilltrue.model import Details, Reference
from stilltrue.notes.terms.mention import Mention
from stilltrue.text.patterns import lazy

_VALUE = r"""[`"'*]*(?P<value>-?\d+(?:[.,_]\d+)*(?![\w/:-])|\w[\w./:@-]*(?<![.:]))"""
_KEY = r"(?P<key>[A-Za-z_][\w.-]{2,60})"
_DEFAULT = lazy(rf"(?i)(?:\bdefaults?(?: value)?(?: to| is| of)?|默认(?:值)?(?:为|是)?)[*:：=\s]*{_VALUE}")
_KEY_IN_TEXT = lazy(
    r"`(?:--|\$)?([A-Za-z_][\w.-]{2,60})(?:[ =:][^`]*)?`|\b([A-Z][A-Z0-9]*_[A-Z0-9_]+)\b|--([a-z][\w-]+)|"
    r"\*\*([a-z]+_\w+)\*\*"
)
_ASSIGNED = lazy(rf"(?:export |const |let |var )?{_KEY}(?:: ?\w+)? ?[=:] ?{_VALUE}[\"';,]*(?:\s+(?:#|//).*)?")
_BRACKETED = lazy(rf"`{_KEY}`(?: \((?:currently )?| (?:is |is set to |= |of )){_VALUE}")
_LABELLED = lazy(r"(?i)(?P<key>[a-z]+(?: [a-z]+){1,3})(?:\**:\**| of| is) +[`*]*(?P<value>\d+)(?![\w/-]|[.,:]\d)")
_PORT = lazy(r"(?i)(?:(?:localhost|127\.0\.0\.1|0\.0\.0\.0):|\bport[\s:`*(=]+|端口\s*)(?P<value>\d{4,5})\b")
_LIMIT = lazy(
    r"(?i)(?:≤|<=|\bmax(?:imum)?(?: of)?:?|\bup to|\bat most|\b(?:limit|timeout|cap)(?:ped|ed)?(?: of| to| at|:)?)"
    r" ?[`*]*(?P<value>\d{2,})(?![\w/%-]|[.,:]\d)"
)
_OUTSIDE = lazy(r"(?:~|\$HOME)/(\.?[\w-]+(?:/[\w.-]+)+)/?")
_LITERALS = names.words("true false none null nil")


def extract(mention: Mention) -> Iterator[Reference]:
    if mention.form == "inline":
        outside = _OUTSIDE.fullmatch(mention.text)
        return iter([mention.reference("value", outside[1], {"keys": [], "literal": "string"})] if outside else [])
    found: dict[tuple[int, int], Reference] = {}
    for match, keys, how in _claims(mention):
        value = match["value"]
        is_literal = (
            value[-1].isdigit() or value.lower() in _LITERALS or match.string[match.start("value") - 1] in "`\"'="
        )
        if is_literal and not names.is_placeholder(value) and match.span("value") not in found:
            is_labelled = how == "labelled" and len(value) > 1
            details: Details = {"keys": keys, "how": how, "literal": "limit" if is_labelled else "" if keys else how}
            details["is_in_code"] = mention.around is not None and mention.around.language not in (None, "tree")
            dated_by = (value, *(key for key in keys[:1] if key in mention.text))
            found[match.span("value")] = mention.part(
                "value", match.span("value"), value, match.span(), dated_by=dated_by, details=details
            )
    return iter(found.values())


def judge(case: Case, view: RepositoryView) -> Verdict:
    if view.head is None:
        return SILENT
    details = case.reference.details
    verdict = keyed.judge(case, view) if details["keys"] else SILENT
    if verdict.status != "silent" or not (how := details["literal"]):
        return verdict
    verdict = literals.judge(case, view, how, f"{case.line} {case.topic}" if how == "port" else case.rest_of_sentence)
    if not verdict.is_finding or how != "string":
        return verdict.in_doubt() if details.get("is_in_code") else verdict
    reference = case.reference
    return verdict._replace(suggestions=[reference.text.replace(reference.target, new) for new in verdict.suggestions])


def _claims(mention: Mention) -> Iterator[tuple[re.Match[str], list[str], str]]:
    """Yields each stated value with the names that its key may have in the code, and how it is stated."""
    assert mention.around
    text, is_prose = mention.text, mention.around.language in (None, "tree")
    for found in _DEFAULT.finditer(text) if "default" in text.lower() or "默认" in text else ():
        if keys := [next(filter(None, key.groups())) for key in _KEY_IN_TEXT.finditer(text, 0, found.start())]:
            is_own = len(keys) == 1 or re.search(r"`\s*[(:—–-]?\s*$", text[: found.start()])
            yield found, _spellings(keys[-1] if is_own else keys[0]), "default"
    yield from _in_table(mention)
    spans = [
        (one.column - 1, one.column - 1 + len(one.text)) for one in mention.around.mentions if one.form == "inline"
    ]
    for start, end in spans if is_prose else [(len(text) - len(text.lstrip(' \t"-')), len(text.rstrip()))]:
        if (pair := _ASSIGNED.fullmatch(text, start, end)) and len(swaps.split(pair["key"])) + pair[
            "key"
        ].isupper() > 1:
            is_copy = is_prose and " = " in pair[0] and pair["key"].isupper()
            yield pair, [pair["key"].rpartition(".")[2]], "default" if is_copy else "setting"
    if any(map(str.isdigit, text)):
        yield from (
            (found, _spellings(found["key"]), "default")
            for found in _BRACKETED.finditer(text)
            if found["value"][0].isdigit()
        )
        for found in _LABELLED.finditer(text) if is_prose else ():
            words = found["key"].lower().split()
            yield (
                found,
                list(dict.fromkeys(key for size in (len(words), 2) for key in _spellings("-".join(words[-size:])))),
                "labelled",
            )
        yield from ((found, [], "port") for found in _PORT.finditer(text))
        yield from ((found, [], "limit") for found in _LIMIT.finditer(text))


def _in_table(mention: Mention) -> Iterator[tuple[re.Match[str], list[str], str]]:
    """Reads the Default column of a row whose first cell is a key."""
    assert mention.around
    header = next((above for above in mention.around.context[:1] if above.lstrip().startswith("|")), "")
    if not header:
        return
    titles = [title.strip(" *").lower() for title in header.split("|")]
    column = next(
        (at for at, title in enumerate(titles) if title in ("default", "default value", "value", "默认值")), 0
    )
    cells = list(re.finditer(r"(?:^|(?<=\|))[^|]*", mention.text))
    if 1 < column < len(cells) and (key := re.fullmatch(rf"[\s`*]*(?:--)?{_KEY}[\s`*]*", cells[1][0])):
        found = re.compile(rf"""\s*{_VALUE}[`"'*]*\s*(?:\(.*\)\s*)?""").fullmatch(mention.text, *cells[column].span())
        yield from [(found, _spellings(key["key"]), "default")] if found else []


def _spellings(key: str) -> list[str]:
    """Returns the key as written, and for one with dashes also as each language would spell it."""
    if "-" not in key:
        return [key.rpartition(".")[2]]
    words = key.split("-")
    return [key, "_".join(words), "_".join(words).upper(), words[0] + "".join(map(str.capitalize, words[1:]))]


KIND = Kind(
    "value",
    ("line", "inline"),
    extract,
    judge,
    Sample(
        "`retry_limit` (default: 5)", {"limits.py": "retry_limit = 5\n"}, {"limits.py": "retry_limit = 3\n"}, "outdated"
    ),
)
