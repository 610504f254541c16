"""Finds the sentences which say that a request or an issue is pending, or that a branch, tag or commit is in force."""

import re
from collections.abc import Iterator

from stilltrue.model import Details, Reference
from stilltrue.notes.terms.mention import Mention
from stilltrue.text.patterns import lazy

_MAY_CLAIM = lazy(r"[#!]\d|[PM]R \d|/(?:pull|issues|merge_requests)/\d|ranch| on `|分支|\btag|elease|[a-f\d]{7}")
_NUMBERED = lazy(
    r"(?i)(?:\b(?:(?P<request>PRs?|pull requests?|MRs?|merge requests?)|(?P<issue>issues?|bugs?|tickets?))[\s*:\[(`]*)?"
    r"(?P<text>(?:(?P<project>[\w.-]+/[\w.-]+)|(?<![\w/&])|(?<=[PM]R))(?P<mark>[#!]|(?<=[PM]R ))(?P<number>\d{1,6})\b|"
    r"https?://[^/\s]+/(?P<site>[\w./-]+?)(?:/-)?/(?P<page>pull|issues|merge_requests)/(?P<paged>\d+))"
    r"(?![-.]\w)(?:[^\[\]]{0,80}\]\((?:https?://[^/\s]+/(?P<linked>[\w./-]+?)(?:/-)?/\w+/\d+)?[^\s)]*\))?"
)
_BOUNDARY = lazy(r"[.!?;](?:\s|$)|[。；]")
_NOT_YET = r"(?:not|n['’]t)(?: yet)?(?: been)? (?:merged|fixed|landed|resolved|closed)\b"
_STATE = rf"(?:open|pending|unmerged|unfixed|unresolved|(?:a )?draft|in progress|ready to merge)\b(?! (?:a|an|the|in)\b|-)|{_NOT_YET}"
_PENDING_AFTER = lazy(
    rf"(?i)(?: ?\([^()]*\))?(?:[,/ ]+(?:and )?[#!]\d+)*[\s*`:|—–(\[,-]*(?:(?:is|are|has|remains?|still|currently) ?)*(?:{_STATE})|"
    rf"[^#!]{{0,120}}?(?:still (?:open|pending)|{_NOT_YET}|(?:awaiting|pending|waiting for|ready for|needs|under) (?:\w+ )?"
    r"(?:review|merge|approval)|\bin review|[(|] ?open ?[)|]|status\W+open|[待未](?:合并|修复|审核|关闭)|审核中)"
)
_PENDING_BEFORE = lazy(
    r"(?i)(?:\b(?:wait(?:ing|s)? (?:for|on)|awaiting|blocked (?:by|on)|pending|open|unmerged|known)|等待|"
    r"^\W*(?:\d+\. )?(?:\[ \] )?\W*(?:review (?:and|&) )?merge)[\s*:\[(`]*$"
)
_CONDITION = lazy(r"(?i)\b(?:until|once|when|after)[\s*\[`]*$")
_HAPPENS = lazy(r"(?i)[\s*`]*(?:\([^()]*\) )?(?:(?:is|gets) (?:merged|fixed|closed|resolved)|merges|lands)\b")
_UNDER_PENDING = lazy(
    r"(?i)\b(?:open|pending|unmerged|known) (?:PRs?|pull requests|MRs?|issues|bugs)\W*$|\bin review\W*$"
)
# With any other word before it, a bare number may count something else, as in "finding #3".
_BEFORE_BARE = lazy(
    r"(?i)(?:^|[^\w\s]|\b(?:for|on|by|until|once|when|after|and|but|merge|awaiting|pending)|[^\x00-\x7f])[\s*\[(`]*$"
)
_OVER = lazy(
    r"(?i)\b(?:merged|closed|fixed|done|resolved|landed|shipped|completed?|deleted|was|were|upstream|e\.g)\b|✅|\[x\]|~~"
)

# These are merged again and again, and go on.
LASTING = lazy(r"(?:main|master|trunk|dev\w*|next|stag\w+|prod\w*|release|stable|beta|canary|gh-pages)(?:/.*)?")
_BRANCH_NAME = r"(?P<name>\w[\w./-]*\w)"
_BRANCH = (
    lazy(
        rf"(?i)\b(?:is|are|lives?|sits|working|progress|wip|currently|continues)\b(?: \w+){{0,2}} on (?:the )?(?:branch )?\**`{_BRANCH_NAME}`"
    ),
    lazy(rf"(?i)\b(?:is|are|lives?|sits)\b(?: \w+){{0,2}} in (?:the )?(?:branch |(?=`\S+` branch))`{_BRANCH_NAME}`"),
    lazy(
        rf"(?i)(?:\b(?:current|active|working) (?:git |feature |working )?branch(?: is)?|当前分支)[*:：| ]+`?{_BRANCH_NAME}"
    ),
    lazy(
        rf"(?i)(?:\bbranch |(?=`\S+` branch))`{_BRANCH_NAME}`(?: branch)? (?:has|holds|contains|is (?:still|not|un)\w*)\b"
    ),
)
_TAG_NAME = r"`?(?P<name>v?\d+(?:\.\d+)+[\w.-]*(?<![.-]))`?"
_TAG = (
    (
        "unreleased",
        lazy(
            rf"(?i){_TAG_NAME}\**(?: is| has)? ?(?:(?:still )?un|(?:not|n['’]t)(?: yet)?(?: been)? )(?:released|tagged)"
        ),
    ),
    ("latest", lazy(rf"(?i)\b(?:latest|last|newest|current) (?:git |release )?tag(?: is)?[*:| ]+{_TAG_NAME}")),
    (
        "tag",
        lazy(
            r"(?i)\b(?:is|are|lives?)\b(?: \w+){0,2} (?:at|on|under|in|to) (?:the )?(?:tag |(?=`\S+` tag))`(?P<name>[\w./-]+)`"
        ),
    ),
)
_COMMIT = lazy(
    r"(?i)(?:\b(?:since|as of|thanks to|fixed (?:in|by))(?: commit)?|^\W*commit)[ *`(]+(?P<name>(?=[a-f]*\d)[a-f\d]{7,40})\b"
)


def extract(mention: Mention) -> Iterator[Reference]:
    assert mention.around
    if mention.around.language is not None or mention.around.is_procedure or not _MAY_CLAIM.search(mention.text):
        return
    yield from _numbered(mention)
    patterns = (*(("branch", one) for one in _BRANCH), *_TAG, ("commit", _COMMIT))
    named = {found.span("name"): (how, found) for how, one in patterns for found in one.finditer(mention.text)}
    for span, (how, found) in named.items():
        before, after = _sides(mention.text, *found.span())
        is_over = re.search("(?i)revert", before + after) if how == "commit" else _OVER.search(_unsaid(before + after))
        if not is_over:
            yield _reference(mention, span, found["name"], {"how": how}, "")


def branches(text: str) -> list[str]:
    """Returns the branches on which a text says that work is."""
    return [found["name"] for pattern in _BRANCH for found in pattern.finditer(text)] if _MAY_CLAIM.search(text) else []


def _numbered(mention: Mention) -> Iterator[Reference]:
    assert mention.around
    for found in _NUMBERED.finditer(mention.text):
        before, after = _sides(mention.text, *found.span())
        has_noun = found["request"] or found["issue"] or found["page"] or found["linked"]
        leads = not re.search(r"[^\W\d]", before) and _UNDER_PENDING.search("".join(mention.around.context[:1]))
        later = _PENDING_AFTER.match(after) or (_CONDITION.search(before) and _HAPPENS.match(after))
        earlier = _PENDING_BEFORE.search(before)
        if not (later or earlier or leads) or not (has_noun or _BEFORE_BARE.search(before)):
            continue
        if _OVER.search(_unsaid(before[-60:] + (later[0] if later else after[:60]))):
            continue
        is_request = found["request"] or found["mark"] == "!" or found["page"] in ("pull", "merge_requests")
        details: Details = {
            "how": "request" if is_request else "issue" if found["issue"] or found["page"] else "either",
            "project": (found["project"] or found["site"] or found["linked"] or "").lower(),
        }
        cue = "".join(re.findall(r"[A-Za-z]+", later[0] if later else earlier[0] if earlier else "")[-1:])
        is_gitlab = (
            found["mark"] == "!" or found["page"] == "merge_requests" or (found["request"] or "")[:1] in ("M", "m")
        )
        yield _reference(
            mention, found.span("text"), "#!"[is_gitlab] + (found["number"] or found["paged"]), details, cue
        )


def _sides(text: str, start: int, end: int) -> tuple[str, str]:
    return _BOUNDARY.split(text[:start])[-1], _BOUNDARY.split(text[end:])[0]


def _unsaid(text: str) -> str:
    """Takes out the words that say that something has yet to happen."""
    return re.sub(rf"(?i){_NOT_YET}|(?:is|gets|be) (?:merged|fixed|closed|resolved)", "", text)


def _reference(mention: Mention, span: tuple[int, int], target: str, details: Details, cue: str) -> Reference:
    """The line is dated by its cue too, since it may have had the number long before it called it open."""
    text = mention.text[span[0] : span[1]]
    dated_by = (text, cue) if cue else (text,)
    return mention.reference("git", target, details, text=text, column=mention.column + span[0], dated_by=dated_by)
