"""Weighs whether a typed sentence may be a lasting rule. What it catches is only asked about.

A rule speaks of kinds of things and of any time. A task points at things in the conversation, and at the moment.
"""

import re
from collections.abc import Sequence

from stilltrue.language import rule_words, words
from stilltrue.language.shell_shape import TOOLS
from stilltrue.text.languages import COMMON_WORDS

ENOUGH = 10
_CLAUSE = r"(?:^\W*|[,:;(—–] ?| - |\b(?:and|but|please|just|so) )"
_MANNER = (
    "use|keep|follow|write|preserve|ask|stick|put|handle|be|remember|name|reply|respond|answer|"
    "maintain|adhere|treat|minimi[sz]e|prioriti[sz]e|organi[sz]e|favou?r|respect|enforce"
)
_TASTE = r"(?:prefer|hate|like|always|never|don'?t (?:like|want))"
_DUTY = "must|prefer(?:red)?|rather|require[sd]?|forbidden|banned|allowed"
_PRACTICE = r"tests?|commit\w*|push\w*|merg\w+|lint\w*|typecheck\w*|branch\w*|prs?|errors|docs|comments|code\w*"
_TASK = (
    "add|create|make(?! sure)|change|remove|delete|implement|export|undo|show|give|tell|fix|debug|update|merge|"
    "review|revise|analy[sz]e|search|find|check (?:if|about)|(?:commit|push)(?! (?:after|before|only))|"
    "(?:can|could) you|we (?:need|should|can|got|have)"
)
_NO_PLURAL = "does|was|has|its|yes|pls|seems|looks|says|lets|thanks"
_NONE_OF = r"no(?= [a-z`])(?! (?:the|it|there|all|no|matter|need)\b)"
_WHEN = "before|after|when(?:ever)?|unless|until"
_SCOPE = "before|after|unless|without|until|per|where(?:ver)?|throughout"
_NO_BAN = "need|worry|seem|know|think|see|have|understand|care|mind|want to"
_PARTICULAR = "the|this|that|it|my|me|our|i|now|again"
_MOMENT = "let'?s|(?<!from )now|yet|still|today|maybe|also|else|try|continue|see|then"
_PLACE = r"https?:|\\\w|(?<!\w)@[\w.]|\[image|(?<!\w)~?/\w|[\w-]/[\w.-]+/|[\w-]\.[a-z]{2,4}\b(?<!\.js)"
_NAME = r"""(?<!\w)['"]\w|\b\w+_\w"""
_NOTES = r"(?:in|to) (?:your |the )?(?:memory\b|(?:claude|agents)\.md)"
_ORDER = rf"^(?:{_TASK})\b(?! messages)"
_ANY_TIME = (
    r"\b(?:always|never|whenever|(?:every|each|next|any) ?time|from now on|going forward|in (?:the )?future|"
    r"as you go)\b|(?:\bnot|n'?t) ever |^(?:以后|今后)|总是|始终|永远|一律|每次|禁止|必须|务必|不得"
)
# The weight of each sign, and how many times it counts. The weights are fitted to public rules and prompts.
_SIGNS = (
    # any time
    (9, 1, _ANY_TIME),
    (20, 1, rf"^remember\b|\bremember (?:this|that)\b|\b(?:save|add|put|write)\b.* {_NOTES}|记住"),
    (4, 1, rf"^(?:if|when(?:ever)?)\b|\b(?:{_SCOPE})\b|[之交]前|之后"),
    (4, 1, rf"\b(?:{_WHEN}) (?:you|\w+ing|i (?:tell|say|ask|request))\b|\b(?:for|on|{_WHEN}) (?:any|every|each)\b"),
    (7, 1, rf"^(?:if|{_WHEN})\b[^,]*, (?!(?:i|it|the|we|you|there|this|that|they)\b)"),  # a condition, then an order
    # a ban, a duty or a manner
    (3, 1, r"^(?:[^:]+: )?(?:never|do not|don'?t|avoid|use)\b"),
    (8, 1, rf"{_CLAUSE}(?:(?:we )?(?:don'?t|do not)|{_NONE_OF}|avoid|(?:stop|quit|you keep) \w+ing|only)\b"),
    (6, 1, rf"\b(?:{_DUTY}|i {_TASTE})\b|不要|避免|优先|别再"),
    (6, 1, rf"{_CLAUSE}(?:we )?(?:{_MANNER})\b|^(?:we|all|one) (?!should|need|have|can|will|are)|^(?:使用|保持|用)"),
    (4, 1, r"^(?:\S+ ){0,3}\w+s (?:should|needs? to|have to|go|belong|live)\b"),
    # kinds of things
    (2, 2, rf"(?<!the )(?<!my )(?<!our )\b(?!(?:{_NO_PLURAL})\b)\w+[^\Wsui]s\b"),
    (2, 2, rf"\b(?!^test |^commit (?!messages))(?:{_PRACTICE})\b"),
    (4, 1, rf"^(?!.*\b(?:{_PARTICULAR})\b)\S+ \S+ \S|^(?!.*[这那了吗呢吧啊的])[\u4e00-\u9fff]{{4}}"),
    (4, 1, r"\w `name`"),
    # a short sentence, which has few words to speak for it
    (2, 1, r"^.{,40}$"),
    # things in the conversation
    (-3, 2, r"\b(?:this|these|those)\b|\bthat(?:'s|\W*$)|\b(?:it|them)\b(?!'s)"),
    (-4, 1, _PLACE),
    (-4, 1, _NAME),
    (-5, 1, r"\b\d+\b(?!-[a-z])"),
    # a report, or a duty that is lifted
    (-9, 1, r"\b(?:fail\w*|works|got|found|shown|visible|conflicts)\b|^(?:\w+ )?(?:more|another)\b"),
    (-8, 1, rf"\b(?:don'?t|do not|no(?: longer)?) (?:\w+ )?(?:{_NO_BAN})\b"),
    # the moment
    (-4, 2, rf"^yes\b|\b(?:{_MOMENT})\b|暂时|先不|现在|帮我"),
    (-3, 1, rf"{_ORDER}|\b(?:can you|was|were|did|didn't|isn't|doesn't|there|(?:is|are) not)\b"),
    # a language whose words these signs do not fit
    (-8, 2, rf"[à-úа-я]|(?<!\S)(?:{'|'.join(' '.join(COMMON_WORDS.values()).split())})(?= )"),
)
_PATTERNS = [(weight, most, re.compile(pattern)) for weight, most, pattern in _SIGNS]
_FEWEST_BYTES, _LONGEST = 8, 220
_ASIDE = re.compile(r"[:;] | [-—–] | \(")


def weight(sentence: str) -> float:
    """Weighs the whole sentence, or its heaviest part: a label or an explanation often tells of particular things."""
    said = plain(sentence)
    parts = (part for part in _ASIDE.split(said) if part != said)
    return max([_weight(said), *(_weight(part) - 4 for part in parts)])


def _weight(said: str) -> float:
    if len(said.encode()) < _FEWEST_BYTES or len(said) > _LONGEST or not words.terms(said) or said.endswith(":"):
        return 0
    return signs(said) + rule_words.balance(said)


def signs(said: str) -> int:
    """Returns the weight of the signs in a plain sentence."""
    return sum(weight * min(most, len(pattern.findall(said))) for weight, most, pattern in _PATTERNS)


def is_general(sentence: str) -> bool:
    """Returns True if it weighs enough, and names no one place or thing."""
    return weight(sentence) >= ENOUGH and not re.search(f"{_PLACE}|{_NAME}", plain(sentence))


def says_that_it_lasts(sentence: str) -> bool:
    return bool(re.search(_ANY_TIME, words.fold(sentence)))


def is_about_working(sentence: str) -> bool:
    """Returns True if it names a tool or a practice. Other bans are mostly about the current feature."""
    said = words.fold(sentence)
    tools = TOOLS.intersection(re.findall(r"[a-z][a-z0-9-]+", said))
    return bool(tools or re.search(rf"\b(?!code\b)(?:{_PRACTICE})\b", said))


def is_task(sentences: Sequence[str]) -> bool:
    """Returns True if a message gives an order, or says much beside what may be rules."""
    others = [sentence for sentence in sentences if sentence and weight(sentence) < ENOUGH]
    return len(others) > 1 or any(map(is_order, others))


def is_order(sentence: str) -> bool:
    return bool(re.search(_ORDER, words.fold(sentence)))


def has_order(sentence: str) -> bool:
    """Returns True if any clause of the sentence gives an order."""
    return any(map(is_order, re.split(_CLAUSE, words.fold(sentence))))


def plain(sentence: str) -> str:
    """Returns the sentence with spans and links as one name, and without the scope that every rule has."""
    said = words.fold(re.sub(r"\[[^]]*\]\([^)]*\)|`[^`]*`", "`name`", sentence))
    return re.sub(r" ?\b(?:in |for )?this (?:project|repo\w*|codebase)\b", "", said).strip(" ,")
