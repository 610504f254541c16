"""Reads the cues around a reference, to tell whether they present it as a part of this repository, now."""

import re
from functools import cache, lru_cache

from stilltrue.language.chinese import simplified
from stilltrue.model import Passage, Tone
from stilltrue.notes.terms import cues
from stilltrue.notes.terms.cues import Effect, Position
from stilltrue.notes.terms.mention import weaker
from stilltrue.text.patterns import lazy

MASK = "\x01"  # stands for each character of a reference in the text that is read here
_PHRASE = "\x02"
# Between a cue and its object may stand the list's earlier items.
_ITEMS = r"[\s:(\"']*(?:@[\s,/、\"']*+(?:(?:\w+ )?(?:and|or|nor) |[和或与及] ?)?)*$"
# No cue but "n't" starts within a word. Saying so first spares trying each of them at every letter.
_NOT_MID_WORD = r"(?!(?<=[a-z])(?:[a-mo-z]|n(?!['’]t)))"
_MASKS, _SPACES = lazy(f"{MASK}{MASK}+"), lazy(r"\t[ \t]*| [ \t]+")
_SENTENCE_END = lazy(r"[.!?](?:\s|$)|[。！？]|\n\s*(?:[-*+]|\d+[.)]) ")
_CLAUSE_END = lazy(rf"{_SENTENCE_END.pattern}|;(?:\s|$)|[；|]| [—–] |\bbut\b")
_NO_LONGER_ABOUT_IT = lazy(
    rf"{_SENTENCE_END.pattern}|[,;，；]| (?:instead of|rather than|before|so that|to (?:make sure|check|verify|"
    r"ensure|confirm))\b"
)
_LIST = lazy(rf"{MASK}(?:[\s,/、]*{MASK})+")
_BULLET = lazy(r"[\s|]*(?:(?:[-*+]|\d+[.)])\s+)?(?:\[[ x]\] )?")


def of_passage(passage: Passage, is_heading: bool) -> Tone:
    """Returns the tone that a passage as a whole, and what stands above it, give to its references."""
    tone: Tone = "example" if _pattern("example", "passage").search(simplified(passage.text.lower())) else "plain"
    for text in (*passage.context, *([passage.text] if is_heading else [])):
        tone = weaker(tone, of_context(text))
    return tone


@lru_cache(maxsize=4096)
def of_context(text: str) -> Tone:
    """Returns the tone that a heading, an introducing line or a parent bullet gives to what stands under it."""
    text = simplified(re.sub(r"`[^`]*`", " ", text).lower()).strip()
    if not text.startswith("#"):
        introduces = text.rstrip("*_ ").endswith((":", "：")) or len(text) < 50
        text = _CLAUSE_END.split(text.rstrip(". "))[-1] if introduces else ""
    if _pattern("quiet", "context").search(text):
        return "quiet"
    if text.startswith("# "):  # a title, such as "Shop template", is about the project and not about what follows
        return "plain"
    if _pattern("naming", "context").search(text):
        return "naming"
    if _pattern("example", "context").search(text):
        return "example"
    return "output" if _pattern("output", "context").search(text) else "plain"


def of_remark(text: str) -> Tone:
    """Returns the tone that a trailing comment gives, as in a drawn tree."""
    if not text:
        return "plain"
    remark = _tidy(text).lstrip(" #<←-/")
    return (
        "quiet" if _pattern("quiet", "after").match(remark) or _pattern("quiet", "remark").search(remark) else "plain"
    )


def around(masked: str, start: int, end: int) -> tuple[Tone, bool]:
    """Returns the tone of the reference at this place in masked text, and whether the reader is sent to it."""
    return _of_sides(_before(masked, start, _CLAUSE_END), _after(masked, end))


def of_name(masked: str, start: int, end: int) -> tuple[bool, bool]:
    """Returns whether the text says that things are to be put at this reference, and whether it blames it."""
    before, after = _before(masked, start, _CLAUSE_END)[-120:], _after(masked, end)
    is_rule = _pattern("placement", "clause").search(before) or _pattern("placement", "after").match(after)
    return bool(is_rule), bool(_pattern("blame", "after").match(after) or _pattern("blame", "clause").search(before))


def of_phrase(masked: str, start: int, end: int) -> tuple[Tone, bool]:
    """Returns the tone of words in running text, such as "React 18", and whether they stand in a rule."""
    before, after = _before(masked, start, _CLAUSE_END), _after(masked, end)
    if _pattern("quiet", "phrase").search(f"{before[-60:]}{_PHRASE}{after[:60]}"):
        return "quiet", False
    return _of_sides(before, after)[0], _pattern("rule", "clause").search(before) is not None


def says_to_run(masked: str, start: int, end: int, is_listed: bool) -> bool:
    """Returns True if the text tells its reader to run the command at this place. `is_listed` stands for such a cue."""
    before, after = _before(masked, start, _SENTENCE_END), _after(masked, end)
    if around(masked, start, end)[0] != "plain" or warns(before + MASK + _NO_LONGER_ABOUT_IT.split(after)[0]):
        return False
    leads = _BULLET.fullmatch(before) is not None
    return is_listed or bool(
        _pattern("run", "after").match(after) if leads else _pattern("run", "before").search(before)
    )


def forbids_running(passage: Passage) -> bool:
    """Returns True if what stands above a passage warns of its commands, or shows them only as examples."""
    above = (_SENTENCE_END.split(text.rstrip(". "))[-1] for text in passage.context if not text.startswith("# "))
    return of_passage(passage, is_heading=False) not in ("plain", "output") or any(map(warns, above))


def warns(text: str) -> bool:
    return _pattern("warning", "sentence").search(_tidy(re.sub(r"`[^`]*`", MASK, text))) is not None


def _of_sides(before: str, after: str) -> tuple[Tone, bool]:
    return ("quiet", False) if _pattern("quiet", "after").match(after) else _of_clause(before[-120:])


@lru_cache(maxsize=4096)
def _of_clause(before: str) -> tuple[Tone, bool]:
    if not any(map(str.isalpha, before)) and "❌" not in before and "~~" not in before:
        return "plain", False
    if _pattern("guarded", "before").search(before):
        return "guarded", False
    if (cue := _pattern("quiet", "before").search(before)) and not _pattern("reminder", "clause").search(cue[0]):
        return "quiet", False
    if _pattern("made", "before").search(before):
        return "made", False
    if _pattern("naming", "clause").search(before):
        return "naming", False
    if _pattern("example", "clause").search(before):
        return "example", False
    return "plain", _pattern("pointer", "before").search(before) is not None


@cache
def _pattern(effect: Effect, position: Position) -> re.Pattern[str]:
    """Returns one pattern for all the cues with this effect and position."""
    either = "|".join(f"(?:{cue.pattern})" for cue in cues.CUES if cue[:2] == (effect, position)) or "(?!)"
    pattern = f"{_NOT_MID_WORD}(?:{either}){_ITEMS if position == 'before' else ''}"
    return re.compile(pattern.replace("@", MASK).replace("§", _PHRASE))


@lru_cache(maxsize=2)
def _before(masked: str, start: int, boundary: re.Pattern[str]) -> str:
    text = _tidy(masked[max(0, start - 300) : start].replace("e.g.", "eg").replace("E.g.", "eg"))
    return _LIST.sub(MASK, boundary.split(text)[-1].replace("\n", " "))


@lru_cache(maxsize=2)
def _after(masked: str, end: int) -> str:
    return _tidy(masked[end : end + 160]).replace("\n", " ")


def _tidy(text: str) -> str:
    text = _MASKS.sub(MASK, simplified(text.lower()).replace("*", ""))
    return _SPACES.sub(" ", text) if "  " in text or "\t" in text else text
