"""Finds lessons in what the user typed. A keyword with no lesson around it is not one."""

import re
from collections.abc import Iterator

from stilltrue.language import words
from stilltrue.recall.recording import Kind, Lesson

_MAX_MESSAGE_CHARS = 2000  # beyond this it was pasted, not said
_FENCED = re.compile(r"(?s)```.*?(?:```|\Z)|^>[^\n]*", re.MULTILINE)
_SENTENCE = re.compile(r"(?:`[^`\n]*`|[^.!?。！？\n]|\.(?=\S))+[.!?。！？]*")
_QUESTION = re.compile(r"[?？]\s*$|是不是|对不对|行不行|能不能|[吗呢吧]\W*$")
_SUPPOSITION = re.compile(r"\b(?:if|when|whenever|unless|in case|whether)\b|如果|假如|万一|一旦|若")
_RIGHT_WAY = (
    r"(?:\b(?:should|must|instead|rather|not|never|always|use|is|are|lives?|goes|needs?)\b|应该|应当|而是|要|"
    r"用|是|在|先|改)"
)
# The first kind that fits wins. In each pattern, what is matched is the keyword and not the lesson.
_KEYWORDS: tuple[tuple[Kind, str], ...] = (
    (
        "request",
        r"\bi wish (?:you|it|this|there|we|\w+ \w+) (?:could|would|was|were|had)|\bis there (?:a|any) way to|"
        r"\bit would be (?:nice|great|helpful|useful|good) (?:if|to)|\bfeature request\b|\b(?:can|"
        r"could) you (?:also )?(?:support|learn to|add a feature)|"
        r"我希望你能|有没有办法|加个功能|能加一?个(?=.*吗)|要是能(?=.*就好了)|你能不能(?=.*(?:支持|自动|功能|"
        r"以后|每次|批量|导出))",
    ),
    (
        "knowledge_gap",
        r"\b(?:is|are|was|'s) (?:now )?(?:outdated|out of date|deprecated|obsolete)|\bwe (?:no longer|now|don't|"
        r"do not) use\b(?<!n't use)(?<!not use)|"
        r"\bwe(?:'ve| have)? (?:switched|migrated) (?:from|to)|\bno longer applies|"
        r"\bdon't use\b(?=.*\bany ?more)|过时了|已经?不适用|现在改用|旧版是(?=.*新版)",
    ),
    (
        "correction",
        r"^\W*(?:no|nope|wrong)[,.!:—-]+(?! ?(?:thanks|thank you|problem|worries|need|that's (?:fine|all|ok)|"
        rf"it's (?:fine|ok)))(?=.*{_RIGHT_WAY})|"
        r"\b(?:that|this|it)(?:'s| is) (?:wrong|incorrect|not (?:right|correct|what i \w+))|\byou(?:'re| are|"
        r" got it| got that| have it) wrong|"
        r"\byou misunderstood|\bactually,? (?:it|that|this|they|we|you) (?:should|must)|^\W*i meant\b|"
        r"\bcorrection:|\bthe (?:right|correct) way is|"
        r"^\W*(?:不对|错了|不是这样|不是(?=[,，]|.*[而应]))|实际上应该是|我说的是|更正一下|正确的做法是|你搞错了|"
        r"理解错了|方向不对|[,，]应该是|^\W*应该是",
    ),
    (
        "best_practice",
        r"^\W*(?:please |and |also,? )?(?:always|never(?! mind))\b|\bfrom now on\b|\bgoing forward\b|"
        r"\bin (?:the )?future,|\bi (?:always )?prefer\b|"
        r"\b(?:we|you should|you must) (?:always|never)\b|\bremember (?:to always|that we)|\b(?:is|"
        r"was) the right (?:way|approach)|\bkeep doing\b|"
        r"^\W*(?:以后|今后|永远|总是|每次都|记住)|以后都|我(?:更?喜欢|偏好|习惯)|这样做很好|对[,，]就这样|"
        r"^\W*(?:不错|完美|可以|好的)(?=.*(?:以后|每次|一直|保持))",
    ),
    (
        "error",
        r"\b(?:failed|fails|is failing|crashed|errored|threw)(?= (?:with|on|because|again|at|due)\b|:)|失败了|"
        r"报错了|出错了|不行[,，]|不能用",
    ),
)
_RULES = [(kind, re.compile(pattern)) for kind, pattern in _KEYWORDS]


def lessons_in(message: str) -> Iterator[Lesson]:
    prose = _FENCED.sub("\n", message[:50_000])
    sentences = (
        [text for found in _SENTENCE.finditer(prose) if (text := found[0].strip())]
        if len(prose) <= _MAX_MESSAGE_CHARS
        else []
    )
    at = 0
    while at < len(sentences):
        # "That's wrong." is a lesson only together with the sentence after it.
        for width in (1, 2):
            text = " ".join(sentences[at : at + width])
            if (kind := _kind(text, sentences[at])) is not None:
                yield Lesson(kind, text)
                at += width - 1
                break
        at += 1


def _kind(text: str, first: str) -> Kind | None:
    said = words.fold(re.sub(r"`[^`]*`", " ", text))
    for kind, pattern in _RULES:
        found = pattern.search(said)
        if not found or found.start() >= len(first):
            continue
        if kind != "request" and (_QUESTION.search(said) or _SUPPOSITION.search(said[: found.start()])):
            return None
        rest = said
        for _, keywords in _RULES:
            rest = keywords.sub(" ", rest)
        substance = {*words.terms(rest), *words.terms(" ".join(re.findall(r"`[^`]*`", text)))}
        return kind if len(substance) >= (3 if kind == "error" else 2) else None
    return None
