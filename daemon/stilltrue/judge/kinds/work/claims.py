"""Finds the sentences which say that a request or an issue is pending, or that a branch, tag or commit is in force."""

import re
from collections.abc import Iterator

from stilltrue.model import Details, Reference
from stilltrue.notes.terms.mention import Mention
from stilltrue.text.patterns import lazy

# These are merged again and again, and go on.
LASTING = lazy(r"(?:main|master|trunk|dev\w*|next|stag\w+|prod\w*|release|stable|beta|canary|gh-pages)(?:/.*)?")

_MAY_NUMBER = lazy(r"[#!]\d|[PM]R \d|/(?:pull|issues|merge_requests)/\d")
_MAY_NAME = lazy(r"ranch| on \**`|分支|tag|released|[a-f\d]{7}")
_NUMBERED = lazy(
    r"(?i)(?:\b(?:(?P<request>PRs?|pull requests?|MRs?|merge requests?)|(?P<issue>issues?|bugs?|tickets?))[\s*:\[(`]*)?"
    r"(?P<text>(?:(?P<project>[\w.-]+/[\w.-]+)|(?<![\w/&])|(?<=[PM]R))(?P<mark>[#!]|(?<=[PM]R ))(?P<number>\d{1,6})\b|"
    r"https?://[^/\s]+/(?P<site>[\w./-]+?)(?:/-)?/(?P<page>pull|issues|merge_requests)/(?P<paged>\d+))"
    r"(?![-.]\w)(?:[^\[\]]{0,80}\]\((?:https?://[^/\s]+/(?P<linked>[\w./-]+?)(?:/-)?/\w+/\d+)?[^\s)]*\))?"
)
_BOUNDARY = lazy(r"[.!?;](?:\s|$)|[。；]")
_NOT_YET = r"(?:not|n['’]t)(?: yet)?(?: been)? (?:merged|fixed|landed|resolved|closed)\b"
_STATE = r"(?:open|pending|unmerged|unfixed|unresolved|(?:a )?draft|in progress|ready to merge)\b(?! (?:an?|the)\b|-)"
_PENDING_AFTER = lazy(
    r"(?i)(?: ?\([^()]*\))?(?:[,/ ]+(?:and )?[#!]\d+)*[\s*`:|—–(\[,-]*(?:(?:is|are|has|remains?|still|currently) ?)*"
    rf"(?:{_STATE}|{_NOT_YET})|[^#!]{{0,120}}?(?:(?:still|remains) (?:open|pending)|{_NOT_YET}|\bin review|"
    r"(?:awaiting|pending|waiting for|ready for|needs|under) (?:\w+ )?(?:review|merge|approval)|[(|] ?open ?[)|]|"
    r"status\W+open|[待未](?:合并|修复|审核|关闭)|审核中)"
)
_PENDING_BEFORE = lazy(
    r"(?i)(?:\b(?:wait(?:ing|s)? (?:for|on)|awaiting|blocked (?:by|on)|pending|unmerged)|等待|"
    r"(?:^|[^\w\s,] ?)(?:open|known)|"  # elsewhere "open" is as often a verb, or tells how it was then
    r"^\W*(?:\d+\. )?(?:\[ \] )?\W*(?:review (?:and|&) )?merge)"
    r"(?: (?:[PM]Rs|issues|bugs))?[\s*:\[(`]*(?:[#!]\d+,? (?:and )?)*$"
)
_CONDITION = lazy(r"(?i)\b(?:until|once|when|after)[\s*\[`]*$")
_HAPPENS = lazy(r"(?i)[\s*`]*(?:\([^()]*\) )?(?:(?:is|gets) (?:merged|fixed|closed|resolved)|merges|lands)\b")
_UNDER_PENDING = lazy(r"(?i)\b(?:(?:open|pending|unmerged|known) (?:[PM]Rs?|pull requests|issues|bugs)|in review)\W*$")
# With any other word before it, a bare number may count something else, as in "finding #3".
_BEFORE_BARE = lazy(
    r"(?i)(?:^|[^\w\s]|\b(?:for|on|by|until|once|when|after|and|but|only|merge|awaiting|pending)|[^\x00-\x7f])"
    r"[\s*\[(`]*$"
)
_OVER = lazy(
    r"(?i)\b(?:merged|closed|fixed|done|resolved|landed|shipped|completed?|deleted|was|were|upstream|e\.g)\b|"
    r"✅|\[x\]|~~"
)

_NAME = r"(?P<name>\w[\w./-]*\w)"
_STANDS = r"(?i)\b(?:is|are|lives?|sits|working|progress|wip|currently|continues)\b(?: \w+){0,2}"
_BRANCH = (
    lazy(rf"{_STANDS} [io]n (?:the )?(?:branch |(?=`\S+` branch))\**`{_NAME}`"),
    lazy(rf"{_STANDS} on \**`(?=[\w-]+[/-][\w/-]+`){_NAME}`"),
    lazy(rf"(?i)(?:\b(?:current|active|working) (?:\w+ )?branch(?: is |\**[:|])|当前分支[:：])[* ]*`?{_NAME}"),
    lazy(rf"(?i)(?:\bbranch |(?=`\S+` branch))`{_NAME}`(?: branch)? (?:has|holds|contains|is (?:still|not|un)\w*)\b"),
)
_VERSION = r"`?(?P<name>v?\d+(?:\.\d+)+[\w.-]*(?<![.-]))`?"
_UNDONE = r"(?:(?:still )?un|(?:not|n['’]t)(?: yet)?(?: been)? )"
_NAMED = (
    *(("branch", pattern) for pattern in _BRANCH),
    ("unreleased", lazy(rf"(?i)(?<![\w.]){_VERSION}\**(?: is| has)? ?{_UNDONE}(?:released|tagged)")),
    ("latest", lazy(rf"(?i)\b(?:latest|last|newest|current) (?:git |release )?tag(?: is)?[*:| ]+{_VERSION}")),
    ("tag", lazy(rf"{_STANDS} (?:at|on|under|in|to) (?:the )?(?:tag |(?=`\S+` tag))`{_NAME}`")),
    (
        "commit",
        lazy(
            r"(?i)(?:\b(?:since|as of|thanks to|fixed (?:in|by))(?: commit)?|^\W*commit)[ *`(]+"
            r"(?P<name>(?=[a-f]*\d)[a-f\d]{7,40})\b"
        ),
    ),
)


def extract(mention: Mention) -> Iterator[Reference]:
    assert mention.around
    if mention.around.language is None and not mention.around.is_procedure:
        yield from _numbered(mention) if _MAY_NUMBER.search(mention.text) else ()
        yield from _named(mention) if _MAY_NAME.search(mention.text) else ()


def branches(text: str) -> list[str]:
    """Returns the branches on which a text says that work is."""
    return [found["name"] for pattern in _BRANCH for found in pattern.finditer(text)] if _MAY_NAME.search(text) else []


def _named(mention: Mention) -> Iterator[Reference]:
    named = {found.span("name"): (how, found) for how, one in _NAMED for found in one.finditer(mention.text)}
    for span, (how, found) in named.items():
        rest = "".join(_sides(mention.text, *found.span()))
        if not (re.search("(?i)revert", rest) if how == "commit" else _says_it_is_over(rest)):
            yield _reference(mention, span, found["name"], {"how": how}, "")


def _numbered(mention: Mention) -> Iterator[Reference]:
    assert mention.around
    for found in _NUMBERED.finditer(mention.text):
        before, after = _sides(mention.text, *found.span())
        has_noun = found["request"] or found["issue"] or found["page"] or found["linked"]
        leads = not re.search(r"[^\W\d]", before) and _UNDER_PENDING.search("".join(mention.around.context[:1]))
        later = _PENDING_AFTER.match(after) or (_CONDITION.search(before) and _HAPPENS.match(after))
        cue = later or _PENDING_BEFORE.search(before)
        if not (cue or leads) or not (has_noun or _BEFORE_BARE.search(before)):
            continue
        if _says_it_is_over(before[-60:] + (later[0] if later else after[:200])):
            continue
        is_gitlab = found["mark"] == "!" or found["page"] == "merge_requests" or (found["request"] or " ")[0] in "Mm"
        is_request = is_gitlab or found["request"] or found["page"] == "pull"
        details: Details = {
            "how": "request" if is_request else "issue" if found["issue"] or found["page"] else "either",
            "project": (found["project"] or found["site"] or found["linked"] or "").lower(),
        }
        word = "".join(re.findall(r"\b[A-Za-z]+\b", cue[0] if cue else "")[-1:])
        target = ("!" if is_gitlab else "#") + (found["number"] or found["paged"])
        yield _reference(mention, found.span("text"), target, details, word)


def _sides(text: str, start: int, end: int) -> tuple[str, str]:
    return _BOUNDARY.split(text[:start])[-1], _BOUNDARY.split(text[end:])[0]


def _says_it_is_over(text: str) -> bool:
    return _OVER.search(re.sub(rf"(?i){_NOT_YET}|be merged|(?:is|gets) \w+ed$", "", text)) is not None


def _reference(mention: Mention, span: tuple[int, int], target: str, details: Details, cue: str) -> Reference:
    """Builds the reference. Its cue word dates it too, since the line may have had the number before it said "open"."""
    text = mention.text[span[0] : span[1]]
    dated_by = (target[1:] if cue and text[0] in "#!" else text, *filter(None, [cue]))
    return mention.reference("git", target, details, text=text, column=mention.column + span[0], dated_by=dated_by)
