"""Turns a lesson into a rule: strips the reproach around it, and finds the commands that it is about."""

import re

from stilltrue.language import likeness, words
from stilltrue.language.shell_shape import PROGRAMS, TOOLS
from stilltrue.text.patterns import lazy

_SCOLDING = (
    r"no+|nope|wrong|ugh|stop|wait|correction|actually|again|(?:i|as i) (?:told you|said)(?: (?:before|already))?"
    r"|(?:that|this|it)(?:'?s| is| was) (?:still )?(?:wrong|incorrect|not (?:right|correct|it|"
    r"what i \w+(?: for)?))(?: again)?"
    r"|you(?:'re| are| got it| got that| have it) wrong|you misunderstood|try again|how many times[^,.!?:]*"
    r"|不对|不對|错了|錯了|不是这样|更正一下|你搞错了|理解错了|方向不对|不是"
)
_FILLER = r"ok(?:ay)?|also|and|but|so|please|yes|yeah|good|great|thanks|btw|oh|hey|note|important|remember|好的|对|另外"
_END = r"\s*(?:[,.!:;—–，。！：；-]+\s*|$)"
_LEAD = lazy(rf"(?i)\W*?(?:(?P<scolding>{_SCOLDING}){_END}|(?:{_FILLER}){_END}|(?:also|and|but|please|actually|ok) +)")
_TAIL = lazy(r"(?i)(?:[,.!;] *| )(?:try again|please|thanks|thank you|ok)\W*$")
_FORBIDS = lazy(r"(?i)(?:(?<![\w-])(?:never|not|no|dont|avoid|stop)\b|n't|不要|别|禁止)[^,;，；]*")
_FLAG = lazy(r"--\w[\w-]*")
_TECHNICAL = lazy(r"^-+[a-z]|[/\\|$@]|(?<!\be)(?<!\bi)\.[a-z]|\d\.\d+\.\d")
_RUN = lazy(r"(?i)(?:\b(?:run|running|execute|install|invoke|source) (?:the )?|运行 ?|执行 ?|安装 ?)([a-z][a-z0-9_-]+)")


def without_lead(text: str) -> tuple[str, bool]:
    """Returns a sentence without opening words such as "no" or "also", and whether they were a reproach."""
    text, is_scolding = text.replace("’", "'").strip(), False
    while text and (found := _LEAD.match(text)):
        text, is_scolding = text[found.end() :], is_scolding or bool(found["scolding"])
    return text, is_scolding


def worded(text: str) -> str:
    """Returns the lesson as a rule, or nothing if no lesson is left."""
    rule = _TAIL.sub("", without_lead(" ".join(text.split()))[0])
    first = rule.partition(" ")[0]
    is_word = re.sub("['’]", "", first).isalpha() and first.islower() and first not in PROGRAMS
    names_tool = not TOOLS.isdisjoint(rule.split()[1:])
    fewest_terms = 1 if first.lower() == "always" or _FORBIDS.search(rule) else 2
    has_substance = "`" in rule or names_tool or len(set(words.terms(rule))) >= fewest_terms
    return (rule[0].upper() + rule[1:] if is_word else rule) if has_substance else ""


def commands_in(rule: str) -> list[list[str]]:
    """Returns the words of each command that a rule names. A program alone counts only where it is ruled out."""
    found = []
    for mention in re.finditer(r"`([^`]+)`|(?<![\w./-])([a-z][a-z0-9-]*)(?=((?: [\w:=.-]+)*))", rule):
        parts = mention[1].split() if mention[1] else _unquoted(mention[2], mention[3].split())
        is_denied = re.search(
            r"(?i)(?:never|not|n't|avoid|stop|of|than|over|不要|别|禁止)(?: ?(?:us|run)\w*)? ?$",
            rule[: mention.start()],
        )
        if parts and (parts[1:] or is_denied):
            found.append(parts)
    return found


def is_about(rule: str, command: str) -> bool:
    simple = [part.split() for part in re.split(r"&&|\|\||[;|\n]", command[:2000])]
    if any(_runs(own, named) for named in commands_in(rule) for own in simple):
        return True
    # A rule may say in prose what it forbids, as "no force pushing" does. A flag that it asks for is the way out.
    flags = set(_FLAG.findall(rule)).intersection(_FLAG.findall(command))
    if flags:
        return not flags.isdisjoint(_FLAG.findall(" ".join(_FORBIDS.findall(rule))))
    gist = likeness.gist(_FLAG.sub("", rule))
    denied = (gist.denied | gist.limited) - likeness.EMPTY
    return len(denied.intersection(words.terms(command[:2000]))) >= max(2, len(denied) * 0.6)


def additions(rule: str, typed: str) -> list[str]:
    """Returns the commands, paths and addresses of a rule that what was typed lacks."""
    said, stems = words.fold(typed), set(words.terms(typed))
    exact = (word.strip("`'\"()[],;:!?").rstrip(".") for word in words.fold(rule).split())
    found = [
        word for word in exact if _TECHNICAL.search(word) and not re.search(rf"(?<![\w./-]){re.escape(word)}", said)
    ]
    named = [*re.findall(r"`([^`]*)`", rule), *_RUN.findall(rule), *map(" ".join, commands_in(rule))]
    named += (word for word in re.findall(r"[\w-]+", rule.lower()) if word in TOOLS)
    return found + [text for text in named if not stems.issuperset(words.terms(text))]


def _unquoted(program: str, following: list[str]) -> list[str]:
    """Takes a program's subcommand and its flags, up to where the sentence goes on."""
    if program not in TOOLS:
        return []
    parts = [program]
    for word in (word if word == "." else word.rstrip(".:") for word in following):
        if not (word.startswith("-") or word == "." or (len(parts) == 1 and words.terms(word) and word.islower())):
            break
        parts.append(word)
    return parts


def _runs(command: list[str], named: list[str]) -> bool:
    start = next((at for at, word in enumerate(command) if word not in ("sudo", "time") and "=" not in word), 0)
    own = command[command.index("sudo") if named[0] == "sudo" and "sudo" in command else start :]
    return own[:1] == named[:1] and set(named) <= set(own)
