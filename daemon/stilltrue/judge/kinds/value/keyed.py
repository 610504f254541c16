"""The verdict on a value whose key is known. Its anchor is the assignment to that key."""

import re
from functools import partial

from stilltrue.index.readers.comments import is_live
from stilltrue.index.view import RepositoryView, shared
from stilltrue.index.words import Occurrence, Scope, occurrences
from stilltrue.judge import tracer
from stilltrue.judge.case import SILENT, Case, Verdict
from stilltrue.language import names
from stilltrue.text.patterns import lazy

_SCOPE = Scope(("code",), lambda path: not path.startswith(".github/") and not names.is_foreign(path), most=40)
_TEXT = r"""(?P<quote>["'`])(?P<text>[^"'`\n${}]*)(?P=quote)"""
_LITERAL = rf"(?:{_TEXT}|(?P<bare>-?\d[\d_]*(?:\.\d+)?|[Tt]rue|[Ff]alse|None|null|nil)[LlfF]?)"
_END = r"(?=\s*(?:$|[,;)}\]#]|//|as const))"
_STARTS_STATEMENT = lazy(
    r"""[\s-]*(?:[\w<>\[\]?&*]+\s+)*(?:self\.|this\.|[@$])?["']?|.*\b(?:def|function|fun|func|constructor)\b.*[(,]\s*"""
)
_FORMS = (
    # key = 5, key: int = 5, key: 5, key = Field(default=5)
    (
        True,
        lazy(rf"""["']?\??\s*(?::[^=]*?|\s[\w.]+\s*)?(?::?=>?|:)\s*(?:\w+\(\s*(?:default\s*=\s*)?)?{_LITERAL}{_END}"""),
    ),
    # getenv("KEY", 5), ${KEY:-5}
    (False, lazy(rf"""(?:["']\s*,\s*(?:default\s*[=:]\s*)?|["']\)\s*\{{\s*){_LITERAL}\s*(?:[)}}]|,\s*\w)""")),
    # env.KEY ?? 5, get("key") or 5
    (False, lazy(rf"""["'\])]*\s*(?:\?\?|\|\||\?:|\bor\b)\s*{_LITERAL}{_END}""")),
    # "--key", type=int, default=5; key: z.number().default(5)
    (False, lazy(rf"""["':].*?\bdefault(?:_value(?:_t)?)?\s*[=:(]\s*{_LITERAL}{_END}""")),
)
_MAY_ASSIGN = lazy(r"[=:,?|{]|or|default")  # most lines fail this, and far sooner
_PLAIN_FILE = lazy(r"""\s*(?::[-=]|[=:]\s*)["']?(?P<bare>[\w./:@-]+)["']?\s*(?:$|[#}])""")


def judge(case: Case, view: RepositoryView) -> Verdict:
    reference = case.reference
    view.words.expect(*(keys := reference.details["keys"]))
    for key in keys:
        if found := _saying(view, key, reference.target):
            return Verdict(
                "holds", found.path, word=key, watch=[(found.path, key), (found.path, assigned(found) or key)]
            )
    is_setting = reference.details["how"] == "setting"
    if is_setting and reference.target.lower() in ("true", "false", "0", "1"):
        return SILENT  # "set `DEBUG=true`" says what to do, whatever the default is
    present = [one for key in keys for one in _assignments(view, key)]
    for date in view.past.dates(case) if present else ():
        names_then = {one.path: tracer.name_at(view, date, one.path) for one in present[:20]}
        versions = {path: view.past.read(date.id, old) for path, old in names_then.items() if old}
        if anchors := [one for one in present if _was(one, versions.get(one.path), reference.target)]:
            values = list(dict.fromkeys(assigned(one) or "" for one in anchors))
            now = anchors[0]
            verdict = Verdict(
                "outdated",
                now.path,
                f"{now.word} is {values[0] or 'empty'} in {now.path}, no longer {reference.target}",
                word=now.word,
                line=now.line,
                replacement=values[0] or None if len(values) == 1 and not is_setting else None,
                suggestions=list(filter(None, values)) if len(values) > 1 or is_setting else (),
                basis="setting" if is_setting else "named",
            )
            holds = partial(_was, now, value=reference.target)
            return tracer.blame(view, verdict, f"{now.word} = {reference.target}", holds, names_then[now.path] or "")
    return SILENT


@shared
def _saying(view: RepositoryView, key: str, value: str) -> Occurrence | None:
    return view.words.find(key, partial(_says, value), _SCOPE)


@shared
def _assignments(view: RepositoryView, key: str) -> list[Occurrence]:
    return view.words.find_all(key, lambda one: assigned(one) is not None, _SCOPE)


def assigned(found: Occurrence) -> str | None:
    """Returns the literal that the code gives to the key here, or None if it gives none."""
    if not _MAY_ASSIGN.search(found.after):
        return None
    after, starts = found.after, _STARTS_STATEMENT.fullmatch(found.before[-200:])
    forms = [] if found.before.endswith("${") and after.startswith(":-") else _FORMS
    match = next(filter(None, (form.match(after) for needs_start, form in forms if starts or not needs_start)), None)
    is_plain_file = names.extension(found.path) in (
        "",
        "yml",
        "yaml",
        "ini",
        "cfg",
        "properties",
        "example",
        "sample",
        "sh",
    )
    if match is None and ((is_plain_file and starts) or found.before.endswith("${")):
        match = _PLAIN_FILE.match(after)
    if match is None or not is_live(found):
        return None
    return str(match["bare"] or match.groupdict().get("text") or "")


def is_same(one: str, other: str) -> bool:
    plain = [re.sub(r"^(?:null|nil)$", "none", text.lower()) for text in (one, other)]
    try:
        return float(plain[0].replace(",", "")) == float(plain[1].replace(",", ""))
    except ValueError:
        return plain[0] == plain[1]


def _says(value: str, found: Occurrence) -> bool:
    return (own := assigned(found)) is not None and is_same(own, value)


def _was(now: Occurrence, data: bytes | None, value: str) -> bool:
    """Returns True if another version of the occurrence's file gives its key this value."""
    return any(_says(value, one) for one in occurrences(now.path, data, now.word))
