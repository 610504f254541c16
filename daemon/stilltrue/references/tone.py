"""Whether the words around a reference present it as a part of this repository, now."""

import re
from functools import lru_cache

from stilltrue.language.chinese import simplified
from stilltrue.model import Tone

MASK = "\x01"  # stands for each character of a reference in the text that is read here
_RANK: dict[Tone, int] = {"plain": 0, "example": 1, "guarded": 2, "quiet": 3}


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text.replace("@", MASK))


# Between a cue and its object may stand a few words that are not prepositions, then the list's earlier items.
_ITEMS = r"[\s:(\"']*(?:@[\s,/、\"']*+(?:(?:\w+ )?(?:and|or|nor) |[和或与及] ?)?)*$"
_WORDS = r"(?: (?!(?:in|to|into|under|inside|at|from|by|via|on|of|see|with|for|is|are|lives?|use|and)\b)[\w'-]+){0,4}"
_ZH_WORDS = r"[^,，;；@在到于见从]{0,6}"
_CLAUSE_END = re.compile(r"[.!?;](?:\s|$)|[。！？；|]| [—–] |\bbut\b|\n\s*(?:[-*+]|\d+[.)]) ")
_NOT = r"(?:\b(?:not|never|no longer|stop|avoid|without ever)|n['’]t)"
_ZH_NOT = r"(?:不要|不得|禁止|请勿|切勿|避免|不再|不能|无需|(?<![特分区类级识个])别)"
_QUIET_CUES = (
    # Not to be used.
    rf"{_NOT}(?: ever| directly| manually| need to| be)? (?:us(?:e|ing)|run(?:ning)?|call(?:ing)?|import(?:ing)?|"
    r"add(?:ing)?|creat(?:e|ing)|commit(?:ting)?|put|place|rely|depend|refer(?:ence)?|reintroduce|recreate|bring back|"
    r"look|have|pass(?:ing)?|write|invoke|restore|exists?|needs?)(?: [\w'-]+){0,4}",
    r"\b(?:instead of|rather than|in place of|not|never|no|nor|avoid|no more)(?: the| an?| in| from)?",
    r"❌[^@✅]*|~~",
    rf"{_ZH_NOT}再?(?:直接)?(?:使用|用|运行|执行|调用|引用|导入|创建|提交|添加)?{_ZH_WORDS}",
    rf"(?:而不是|而非|取代|替代|没有){_ZH_WORDS}",
    # Gone.
    rf"\b(?:removed|deleted|dropped|retired|deprecated|renamed|moved|replace[ds]|supersedes|merged|migrated){_WORDS}",
    r"\b(?:moved|renamed|migrated|split|extracted|ported|merged)(?: [\w'-]+){0,3} (?:from|out of)",
    r"\b(?:formerly|previously|originally|(?<!is )(?<!re )(?<!be )used to)(?: [\w'-]+){0,3}",
    r"\b(?:was|were|lived)(?: in| at| called| named)?|\b(?:old|former|obsolete)",
    r"\b(?:commit|tag|version)s? that (?:still )?(?:contains?|ha[sd])",
    rf"(?:删除|删掉|移除|废弃|弃用|原来|原先|旧的|旧版){_ZH_WORDS}",
    r"(?:原来|原先|曾经|(?:^|[,，\s])[以之]前)[^,，@]{0,4}[在于是]|[以之]前的",
    # Still to be made, or made at run time.
    rf"\b(?:creat(?:es?|ing)|generates?|produces?|scaffold|emits?|outputs?|writes?|touch|delete|remove){_WORDS}",
    rf"\badd (?:a|an|new){_WORDS}|\b(?:new|planned) (?:file|folder|directory|module|script)(?: at| in)?",
    r"\b(?:create|add) an?(?: new)?(?: [\w-]+){1,2} (?:at|named|called)",
    r"\b(?:saved?|saves|written|writes|outputs?|generate[sd]|exported|logs?|cached|downloaded)"
    r"(?: [\w'-]+){0,3} (?:to|as|into)",
    r"\b(?:temporary|temp|scratch|throwaway) (?:files?|scripts?|notes?|work|outputs?)\b[^@]{0,60} (?:in|into|under|to)",
    r"\b(?:generated|created|produced) (?:in|at|under)|\b(?:copy|cp|rename) @ (?:to|as)|\bif there is an?",
    rf"(?:创建|新建|新增|生成){_ZH_WORDS}|(?:输出|保存|写入|导出)[到至为]",
)
_QUIET_BEFORE = _pattern(f"(?:{'|'.join(_QUIET_CUES)}){_ITEMS}")
_GUARDED_BEFORE = _pattern(
    rf"(?:{_NOT}(?: ever| directly| manually)? (?:hand-)?(?:edit|modify|touch|change|delete|remove)\w*"
    rf"(?: [\w'-]+){{0,3}}|{_ZH_NOT}(?:手动|直接)?(?:修改|编辑|改动|改|动|删除){_ZH_WORDS}){_ITEMS}"
)
_LIST = _pattern(r"@(?:[\s,/、]*@)+")
_REMINDER = re.compile(r"forget|without|unless|\bsure\b|不要忘|别忘")
_QUIET_AFTER = _pattern(
    r"(?:[\s,/、]*(?:(?:and|or|和|与)\s*)?@)*(?: (?:file|folder|directory|module|script|package|target|command|"
    r"function|class)s?)?"
    r"(?:[\s(（:：,—–-]*(?:which |that )?(?:(?:is|are|was|were|has|have|had|been|got|now|since|long|"
    r"all|both|will|be) )+"
    r"(?:removed|deleted|gone|dropped|retired|deprecated|obsolete|renamed|moved|replaced|merged|"
    r"split|superseded|optional|"
    r"generated|created|git-?ignored|ignored|not (?:used|needed|tracked|committed|checked))\b"
    r"|[\s(（:：,—–|-]*(?:now )?(?:removed|deleted|gone|deprecated|obsolete|planned|optional|new|todo|generated|"
    r"auto-?generated|"
    r"git-?ignored|to be \w+|not yet\b.*|future|legacy, removed)\s*(?:$|[)）,.;|]|(?:in|on|by|at|during|since|"
    r"after|from)\b)"
    r"|[\s(（:：,—–-]*(?:(?:moved|renamed) to|replaced (?:by|with)|became|is now @|now @|use @ instead)"
    r"|[\s(,]*(?:is |are )?(?:no longer|do(?:es)? ?n['o’]t exist|never existed|(?<!is )(?<!re )used to (?:be|"
    r"live|hold)|must not|should not be used)"
    r"|[^@.;]{0,30}\b(?:if (?:it |they |one )?(?:exists?|present|any|available|missing|needed)|when present)|~~"
    r"| (?:exists|is present)\b"
    r"|[\s(（,，]*(?:文件|目录|模块)?(?:已经?|被|已被)(?:删除|移除|废弃|弃用|移[到至动]|迁移|重命名|改名|改为|"
    r"合并|拆分|过时)"
    r"|[\s(（]*(?:不再|不存在|如果存在|待创建|可选|自动生成|は削除|を削除|を作成))"
)
_EXAMPLE = re.compile(
    r"\be\.g\b|\beg\b|\bexamples?\b|for instance|such as|\blike\b|\bsay\b|\bsample\b|\bwould\b|\bcould\b|"
    r"\bwill (?:be|live|go)\b|"
    r"\bnamed\b|\bnaming\b|\bconsider\b|\byour\b|\[ \]|例如|比如|示例|譬如|例[:：]"
)
_ELSEWHERE = re.compile(
    r"\b(?:that|other|another|separate|sibling|their|upstream|external|target|user'?s'?|consumer'?s?) "
    r"(?:repo|repositor|project|codebase|checkout)|\brepo\s+`[\w.-]+/|`[\w.-]+/[\w.-]+` repo|另一个(?:仓库|项目)|"
    r"其他(?:仓库|项目)"
)
_QUIET_CONTEXT = re.compile(
    r"\b(?:removed|deleted|deprecated|obsolete|retired|formerly)(?: \w+){0,2}\W*$|anti-?patterns?|\bdon['’]?ts?\W*$|"
    r"\b(?:do not|never) (?:use|run)\W*$|\bavoid\W*$|\bno longer\b.*:\W*$|\bto (?:create|delete|remove)\W*$|"
    r"\bnew files\b|"
    r"^\W*(?:planned|proposed|future|roadmap|change ?log|release notes|(?:version |change )?history\W*$|"
    r"before\W*$|old\b|"
    r"bad\W*$|wrong\W*$|incorrect\b)|\b(?:creates?|generates?)(?: the following| these)?(?: \w+)?:\W*$|^\W*❌|"
    r"已删除|已废弃|已移除|更新日志|变更记录|计划中"
)
_EXAMPLE_CONTEXT = re.compile(
    r"\bexamples?\b|\be\.g\b|\bsample\b|\btemplate\b|\brecommended\b|\bsuggested\b|\bnaming\b|\btodo\b|\bnext steps\b|"
    r"\boutputs?\b|\bartifacts\b|\bgenerated\b|\bruntime\b|\b(?:adding|creating) (?:an? )?new\b|示例|例如|模板"
)
_POINTER = _pattern(
    r"(?:\b(?:see|read|refer to|documented in|described in|defined in|lives? in)|参见|详见|参考)(?: also| the)?"
    + _ITEMS
)


def weaker(one: Tone, other: Tone) -> Tone:
    return one if _RANK[one] >= _RANK[other] else other


@lru_cache(maxsize=4096)
def of_context(text: str) -> Tone:
    """The tone that a heading, an introducing line or a parent bullet gives to what stands under it."""
    text = simplified(re.sub(r"`[^`]*`", " ", text).lower()).strip()
    if not text.startswith("#"):
        text = (
            _CLAUSE_END.split(text.rstrip(". "))[-1]
            if text.rstrip("*_ ").endswith((":", "：")) or len(text) < 50
            else ""
        )
    if _QUIET_CONTEXT.search(text):
        return "quiet"
    # A document's title, such as "Shop template", is about the project and not about what follows.
    return "example" if _EXAMPLE_CONTEXT.search(text) and not text.startswith("# ") else "plain"


def of_contexts(context: tuple[str, ...]) -> Tone:
    tone: Tone = "plain"
    for text in context:
        tone = weaker(tone, of_context(text))
    return tone


def speaks_of_elsewhere(text: str) -> bool:
    return _ELSEWHERE.search(simplified(text.lower())) is not None


def of_remark(text: str) -> Tone:
    """The tone that a trailing comment gives, as in a drawn tree."""
    remark = _tidy(text).lstrip(" #<←-/")
    if _QUIET_AFTER.match(remark) or re.search(
        r"\((?:[^()]*\b)?(?:generated|ignored|planned|removed|optional|new)\b", remark
    ):
        return "quiet"
    return "plain"


def around(masked: str, start: int, end: int) -> tuple[Tone, bool]:
    """The tone of the reference at this place in masked text, and whether the reader is sent to it."""
    sentence = _tidy(masked[max(0, start - 300) : start].replace("e.g.", "eg").replace("E.g.", "eg"))
    if _QUIET_AFTER.match(_tidy(masked[end : end + 160]).replace("\n", " ")):
        return "quiet", False
    return _after_words(_LIST.sub(MASK, _CLAUSE_END.split(sentence)[-1].replace("\n", " "))[-120:])


@lru_cache(maxsize=4096)
def _after_words(before: str) -> tuple[Tone, bool]:
    if not any(map(str.isalpha, before)) and "❌" not in before and "~~" not in before:
        return "plain", False
    if _GUARDED_BEFORE.search(before):
        return "guarded", False
    if (cue := _QUIET_BEFORE.search(before)) and not _REMINDER.search(cue[0]):
        return "quiet", False
    return ("example", False) if _EXAMPLE.search(before) else ("plain", _POINTER.search(before) is not None)


def _tidy(text: str) -> str:
    return re.sub(r"[ \t]+", " ", re.sub(f"{MASK}+", MASK, simplified(text.lower()).replace("*", "")))
