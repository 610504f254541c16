"""What a task asks for: its clauses, without those that it rules out, and whether each asks for a change."""

import re
from typing import NamedTuple

from stilltrue.language import words
from stilltrue.language.chinese import is_chinese
from stilltrue.text.patterns import lazy

MAX_CHARS = 4000
# The patterns that few prompts need are left uncompiled: this module is part of every prompt's time.
_CHANGE = (
    r"add|create|make|implement|write|fix|change|update|remove|delete|rename|move|build|introduce|"
    r"wire|register|support|"
    r"refactor|replace|bump|cut|set up|bind|assign|edit|modify|extend|use|give"
)
_CLAUSE = lazy(
    r"[.!?](?:\s|$)|[;,()。！？；，（）\n]|\b(?:but|then|however|just)\b|\b(?:and|so)(?= (?:also |"
    rf"please )?(?:{_CHANGE})\b)|但是?|然后|并且|并(?=[添加新修改删])"
)
_NEGATION = lazy(
    r"\b(?:not|never|without|no|dont|avoid|skip|except|excluding|instead of|rather than|nothing|leave|ignore|"
    r"neither)\b|n't\b|"
    r"不要|不用|不需要|无需|不必|不得|禁止|请勿|切勿|而不是|而非|除了|不(?=[加改动碰添新含包涉])|"
    r"(?<![区分特类级识个])别"
)
# A negative that describes a fault, or that is itself denied, rules nothing out.
_NO_RULING = (
    r"(?:not|n't|never) (?:forget|only|just)|\b(?:does|did|is|are|was|were|can|could|wo|has|ca)(?: ?not|"
    r"n't)\b(?! (?:need|want|required|necessary))|"
    r"\bno longer\b|(?:别|不要)忘"
)
_RULED_OUT_AFTER = (
    r"\b(?:is|are)(?: not|n't) (?:needed|wanted|required|necessary)|\bout of scope|(?:不需要|不用[改动加管]?|"
    r"不要[改动]?|不必[改动]?)了?\s*$"
)
_READS = lazy(
    r"\W*(?:(?:please|can you|could you|would you|i want to|i'd like to|help me|first|only|let's|now|go|and)\s+)*"
    r"(?:review|explain|read|describe|list|summari[sz]e|show(?= (?:me|us|how|wh\w+)\b)|tell|look|take a look|audit|"
    r"inspect|investigate|"
    r"find|search|check|"
    r"analy[sz]e|understand|compare|count|document|walk me|study|proofread|what|which|why|where|who|when|"
    r"is there|are there|do we|does|"
    r"how(?! (?:do|can|should|would) (?:i|we)| to))\b"
    r"|.{0,6}?(?:解释|说明|介绍|看看|看一下|看下|查看|阅读|审查|审阅|检查|总结|列出|分析|了解|讲讲)|.*(?:为什么|"
    r"哪些|是什么|在哪|是怎么)"
)
# The product is to do the listing or checking, at some place or moment of its own.
_BY_THE_PRODUCT = (
    r"^(?:list|count|search|find|check|tell|compare|summari[sz]e|read)\b(?! (?:me|us|if|whether)\b).*(?:"
    r"\b(?:in|on|from) (?:the|an?|each|every) (?:\w+ )?(?:\w*bar|panel|dialog|menu|page|screen|footer|view|tooltip|"
    r"ui)\b|"
    r"\b(?:on|at) (?:startup|launch|load|save|exit)\b)"
)
_DOCS_ONLY = (
    r"\b(?:doc(?:s|umentation)?|readme|comments?) only\b|\bonly (?:\w+ ){0,3}(?:doc(?:s|umentation)?|readme)\b|"
    r"(?:只|仅)\w{0,8}文档"
)
_REFERS_BACK = rf"\b(?:{_CHANGE}) (?:one|it|them|another|a new one)\b|再加一个|(?:修复|修改|改)(?:它|一下)"


class Task(NamedTuple):
    changing: list[str]  # the clauses that ask for a change
    reading: list[str]  # those that ask only to read, review or explain
    dropped: list[str]

    @property
    def kept(self) -> list[str]:
        return [*self.changing, *self.reading]


def read(text: str) -> Task:
    folded = words.fold(text[:MAX_CHARS])
    task, reads = Task([], [], []), False
    for clause in filter(None, (part.strip() for part in _CLAUSE.split(folded))):
        cut = _ruled_out_from(clause)
        if cut < len(clause):
            task.dropped.append(clause[cut:])
        if not (kept := clause[:cut].strip()):
            continue
        # "Review a, b and c": a clause with no verb of its own goes with the one before.
        reads = bool(_READS.match(kept) and not re.search(_BY_THE_PRODUCT, kept)) or (
            reads and not re.search(rf"\b(?:{_CHANGE})\b|[加改写删建]|修复|实现", kept)
        )
        if not reads and task.reading and re.search(_REFERS_BACK, kept):
            task.changing.append(task.reading.pop())
        (task.reading if reads else task.changing).append(kept)
    if ("only" in folded or "文档" in folded) and re.search(_DOCS_ONLY, folded):
        return Task([], task.kept, task.dropped)
    return task


def _ruled_out_from(clause: str) -> int:
    negation = _NEGATION.search(clause)
    if (negation or "scope" in clause) and re.search(_RULED_OUT_AFTER, clause):
        return 0
    return negation.start() if negation and not re.search(_NO_RULING, clause) else len(clause)


def only_reads(text: str) -> bool:
    return bool(_READS.match(words.fold(text))) or bool(
        re.search(r"\b(?:review|audit|docs?|documentation)\b|文档", words.fold(text))
    )


def mentions(clause: str, cue: str) -> bool:
    """Returns True if the text has the phrase's words in order, whatever their endings and articles."""
    if is_chinese(cue):
        return "".join(words.tokens(cue)) in "".join(words.tokens(clause))
    wanted, said = (
        " ".join(words.stem(word) for word in words.tokens(text) if word not in ("a", "an", "the"))
        for text in (cue, clause)
    )
    return bool(wanted) and f" {wanted} " in f" {said} "
