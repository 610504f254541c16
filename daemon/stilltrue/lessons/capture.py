"""Finds lessons in what the user typed. A lesson must make sense to someone who did not see the conversation."""

import re
from collections.abc import Iterator

from stilltrue.language import rule_signs, rules, words
from stilltrue.lessons.lesson import Kind, Lesson

_MAX_MESSAGE_CHARS = 2000  # beyond this it was pasted, not said
_REMARK_CHARS = 300  # a longer message is a brief, and its limits are that task's unless they say otherwise
_ENOUGH_IN_A_TASK = 24  # after an order, a ban is mostly that task's limit
_FENCED = re.compile(r"(?s)```.*?(?:```|\Z)|^>[^\n]*", re.MULTILINE)
_SENTENCE = re.compile(
    r"(?:`[^`\n]*`|\"[^\"\n]*\"|e\.g\.|i\.e\.|(?<=\w ) ?\.(?= [a-z])|[^.!?。！？\n]|[.!?](?=[^\s.!?]))+[.!?。！？]*"
)
_QUESTION = re.compile(
    r"[?？]\s*$|是不是|对不对|行不行|能不能|如何|[吗呢吧]\W*$|"
    r"^(?:why|how|what|where is|did|does|is|are|can|could|should)\b"
)
_HAS_ITS_PLACE = r"^(?:the |our |all )?(?:[\w.`-]+ ){1,3}(?:lives?|go(?:es)?|belongs?) (?:in|under)\b"
_CUSTOM = re.compile(
    r"\bwe use |\b(?:use \w+(?: here| in this \w+)?,?|prefer .*) (?:not|instead of|rather than|over) \w+\W*$|"
    + _HAS_ITS_PLACE
)
_KANA = re.compile("[\u3040-\u30ff]")  # Japanese shares characters with the Chinese wordings, but not their sense
_SUPPOSITION = re.compile(r"\b(?:if|unless|in case|whether)\b|如果|假如|万一|一旦|若")
# Words that point into the conversation, or that limit a sentence to the moment.
_POINTS_BACK = re.compile(
    r"^(?:\w+ ){0,3}(?:it|them|they|its)\b|^that\b"
    r"|\b(?:this|these|those|such(?! as))\b(?! (?:project|repo|codebase)\w*)"
    r"|\b(?:do|did|use|like|of|to|about|with|in|for|add|change|that) that\b|\bthe (?:same|other|above|one|last|"
    r"previous)\b"
    r"|\b(?:above|below|yet|for now|right now|today|earlier|just now|so far|anything(?: else)?|else)\b"
    r"|\b(?:task|line|step|option|issue|session) #?\d|#\d|\b0\d\d\b|(?<!\w)@\S+\.[a-z]{2,4}\b"
    r"|这个(?!项目)|那个|刚才|上面|暂时|先不"
)
_WORK = (
    r"(?:use|run|add|commit|push|merge|write|create|edit|modify|mock|put|leave|import|install|hard-?code|skip|ask|call|"
    r"include|mention|catch|swallow|ignore|delete|amend|rebase|force|stage|log|print|guess|assume|introduce|rely|store|"
    r"keep|make|touch|generate|duplicate|disable|suppress|apologi[sz]e|prefix|end|start|abbreviate|nest|wrap)"
)
_NO_ONE_THING = r"(?!(?:the|an?|my|our|your)\b)"
_NO_REPORT = r"(?! (?:mind|got|had|saw|said|did|\w+ed|\w{3,}ing|\w+[^\Wsu]s)\b)"  # as in "always fails"
_SUBJECT = r"(?:(?:you|we) (?:should |must |need to |have to )?|make sure (?:to |you |that you |we ))"
# "In the future" is missing on purpose: it more often opens a plan, or gives the purpose of a task.
_FROM_NOW = r"(?:from now on|going forward|next time|as a rule(?! of))"
_OPENS_A_RULE = re.compile(rf"{_FROM_NOW}\b(?!,? (?:perhaps|maybe|i am|i'm|\w+(?:'ll| will| may)))")
_ANY_FUTURE = rf"{_FROM_NOW}|in (?:the )?future"
_FOR_LATER = re.compile(rf"{_ANY_FUTURE}|^remember\b|以后|今后")
# The first that fits wins. Each is tried on a sentence without its opening words.
_STANDING: tuple[tuple[Kind, str], ...] = (
    (
        "request",
        r"\bi wish (?:you|it|this|there|we|\w+ \w+) (?:could|would|was|were|had)|"
        r"^is there (?:a|any) way (?:for you )?to (?:make you|auto|have you|get you)|"
        r"^it would be (?:nice|great|helpful|useful|good) if|\bfeature request\b|"
        r"\b(?:can|could) you (?:also )?(?:support|learn to|add a feature)|"
        r"我希望你能|有没有办法|加个功能|能加一?个(?=.*吗)|要是能(?=.*就好了)|"
        r"你能不能(?=.*(?:支持|自动|功能|以后|每次|批量|导出))",
    ),
    (
        "knowledge_gap",
        r"^[^:]*\b(?:is|are|was|'s) (?:now )?(?:outdated|out of date|deprecated|obsolete)\b"
        r"(?=.*\b(?:use|now|new|instead)\b)|"
        r"^we (?:no longer|now|don't|do not) use\b|^we(?:'ve| have)? (?:switched|migrated) (?:from|to)|"
        r"\bno longer applies|\bdon't use\b(?=.*\bany ?more)|过时了|已经?不适用|现在改用|旧版是(?=.*新版)",
    ),
    (
        "best_practice",
        rf"^(?!you (?:always|never))(?:(?:when|whenever|before|after|in|for) [^,]{{3,80}}, ?)?{_SUBJECT}?"
        rf"(?:always|never)\b{_NO_REPORT}|^{_OPENS_A_RULE.pattern}|"
        rf"^{_SUBJECT}?(?:don'?t |do not )?{_WORK}\b.* {_FROM_NOW}\W*$|^i (?:always |generally |usually )?prefer\b|"
        r"^prefer \S+ .*\b(?:over|to)\b|^remember (?:to always|that we)|"
        r"^stop (?:\w+ing)\b(?<!talking)(?<! being)|^(?:don'?t|do not) ever\b|"
        r"^(?:whenever|every time|each time) you .*, |"
        r"\b(?:is|was) the right (?:way|approach)|^以后都|"
        r"^(?=.*(?:都要|不要|别(?![的人])|必须|一律|记得|请))(?:以后|今后|永远|总是|每次都|记住)|我(?:更?喜欢|偏好|习惯)",
    ),
    (
        "error",
        r"^(?:\S+ ){1,5}(?:failed|fails|crashed)(?= (?:because|due to)\b)|(?:失败|报错|出错)了[,，](?=.*(?:因为|原因))",
    ),
)
_RULES = [(kind, re.compile(pattern)) for kind, pattern in _STANDING]
# In a short message that orders nothing, or after a scolding, these are rules too if what they are about is general.
_GENERAL_BAN = re.compile(
    rf"^{_SUBJECT}?(?:don'?t|do not|avoid|should not|shouldn'?t|not) (?:be )?{_WORK}\w* {_NO_ONE_THING}"
    r"(?!(?:any|new|more|me)\b)|^(?:不要|禁止|别)(?:再|使用|用)"
)
_THIS_NOT_THAT = re.compile(
    rf"^(?:we )?(?:use|run) {_NO_ONE_THING}\S+(?: \S+){{0,4}}?,? (?:not|instead of|rather than) {_NO_ONE_THING}\S+"
)
_CORRECTS = re.compile(
    rf"^we (?:use|run)\b|^use {_NO_ONE_THING}|{_HAS_ITS_PLACE}|"
    r"\b(?:are|is) \w+ed, (?:not|never)\b|\bshould be \w+ for\b|^the (?:right|correct) way is|"
    r"应该|应当|正确的做法是|而不是|[,，]不是|在[^,，]*[下里中]\W*$"
)
_OPENS_A_CORRECTION = re.compile(r"^(?:the (?:right|correct) way is|正确的做法是|实际上应该是)")
_GOES_ON = re.compile(
    rf"^(?:instead|only|just|always|never|prefer|otherwise|because|use|{_WORK}\b.*\b(?:instead|only|first))\b|"
    r"^(?:it|they|that|this) (?:breaks?|causes?|hides?|makes?|is|are)\b|^(?:而是|改用|应该|只|否则|因为)"
)


def sentences_in(message: str) -> list[str]:
    """Splits a message into sentences, without pasted code blocks and quotations."""
    prose = _FENCED.sub("\n", message[:50_000])
    return [text for found in _SENTENCE.finditer(prose) if (text := found[0].strip(" -*•\t"))]


def lessons_in(message: str) -> Iterator[Lesson]:
    """Yields the lessons whose wording is certain enough to be written without asking."""
    return (lesson for lesson, is_sure in found_in(message) if is_sure)


def found_in(message: str) -> Iterator[tuple[Lesson, bool]]:
    """Yields each lesson, and whether its wording is sure. Any other only may be a rule."""
    sentences, was_scolded = sentences_in(message), False
    if (size := sum(map(len, sentences)) + len(sentences) - 1) > _MAX_MESSAGE_CHARS:
        return
    is_remark = size <= _REMARK_CHARS
    bare = [text for one in sentences if (text := rules.without_lead(one)[0])]
    is_task = rule_signs.is_task(bare)
    is_alone = is_remark and not is_task and not any(_QUESTION.search(words.fold(one)) for one in bare)
    is_all_rules = not is_task and all(_kind(one, True, True) or _GOES_ON.match(words.fold(one)) for one in bare)
    while sentences:
        text, is_scolding = rules.without_lead(typed := sentences.pop(0))
        is_correction = is_scolding or was_scolded
        kind, said = _kind(text, is_correction, is_alone), words.fold(text)
        if kind in ("best_practice", "correction"):
            is_sure = _lasts(words.fold(typed), said, is_remark, is_all_rules)
        else:  # Beside an order, a wish, a failure or a piece of news is its reason. A question wants an answer.
            is_sure = kind is not None and not (is_task or rule_signs.has_order(typed) or _QUESTION.search(said))
        was_scolded = is_correction and not text
        is_before_the_order = bare[:1] == [text] and not rule_signs.is_order(text)
        enough = _ENOUGH_IN_A_TASK if is_task and not is_before_the_order else rule_signs.ENOUGH
        may_last = (is_remark or rule_signs.says_that_it_lasts(text)) and not _QUESTION.search(said)
        if kind is None and not (may_last and (_OPENS_A_RULE.match(said) or rule_signs.weight(text) >= enough)):
            continue
        for _ in range(2):  # what to do instead, and why
            if sentences and _goes_on(sentences[0], is_sure):
                text += f" {sentences.pop(0)}"
        if (rule := rules.worded(text)) and ("`" in rule or words.terms(re.sub(_ANY_FUTURE, "", words.fold(rule)))):
            yield Lesson(kind or "best_practice", rule), is_sure


def _lasts(typed: str, said: str, is_remark: bool, is_all_rules: bool) -> bool:
    """Returns True if a sure wording applies beyond the current task. `said` is `typed` without its lead."""
    if _FOR_LATER.search(typed):
        return True
    is_lasting = rule_signs.says_that_it_lasts(said) or bool(_CUSTOM.search(said))
    is_about_working = rule_signs.is_about_working(said)
    if is_all_rules:
        return is_lasting or is_about_working
    # Beside other talk, "always" and "never" mostly describe the feature at hand.
    return is_remark and is_lasting and is_about_working


def _goes_on(sentence: str, is_sure: bool) -> bool:
    """Returns True if a sentence continues the previous one. A sure sentence never continues an unsure one."""
    text, is_scolding = rules.without_lead(sentence)
    said = words.fold(text)
    is_own = is_scolding or said.startswith(("always", "never")) or (not is_sure and _kind(text, False, True))
    return bool(_GOES_ON.match(said)) and not _QUESTION.search(said) and not is_own


def _kind(text: str, is_correction: bool, is_remark: bool) -> Kind | None:
    said = words.fold(re.sub(r"`[^`]*`", "`code`", text))
    if _KANA.search(said):
        return None
    kind, found = next(((kind, found) for kind, pattern in _RULES if (found := pattern.search(said))), (None, None))
    if kind == "request" or len(said) > 400:
        is_whole = kind == "request" and found and not _POINTS_BACK.search(f"… {said[found.end() :]}")
        return kind if is_whole and len(set(words.terms(said))) > 3 else None
    if _QUESTION.search(said) or said.endswith(":") or (found and _SUPPOSITION.search(said[: found.start()])):
        return None
    # What is outdated may go unnamed, as long as what took its place is named.
    if _POINTS_BACK.search(said[found.end() :].lstrip(",， ") if found and kind == "knowledge_gap" else said):
        return None
    if kind:
        return "correction" if is_correction and kind == "best_practice" else kind
    if (is_correction and _CORRECTS.search(said)) or _OPENS_A_CORRECTION.match(said):
        return "correction"
    if _GENERAL_BAN.match(said) or _THIS_NOT_THAT.match(said):
        is_custom = said.startswith("we use") or not said.isascii()
        return "correction" if is_correction or (is_remark and (is_custom or rule_signs.is_general(text))) else None
    return None
