"""The places at which text says that a credential stands, whatever it looks like. Each function yields spans."""

import re
from collections.abc import Iterator
from functools import lru_cache

from stilltrue.masking import vocabulary
from stilltrue.text.patterns import lazy

Span = tuple[int, int]

_SECRET = r"pass ?(?:word|wd|phrase|code)|pwd|secret|credentials?|creds|mnemonic|(?:seed|recovery) (?:phrase|words)"
_CHINESE = r"密码|密碼|密钥|密鑰|秘钥|口令|令牌|凭证|验证码"
_KINDS = r"(?:api|access|auth|private|secret|signing|encryption|master|app|client|licen[sc]e|refresh|bot|admin|jwt)"
_IS_ABOUT_ONE = lazy(
    rf"(?i)(?<![a-z])(?:(?:{_SECRET}|{_KINDS}[ _-]?(?:key|token)|log[ -]?in|sign[ -]?in|unlock|decrypt|authenticate|"
    rf"t?otp|2fa|webhook)s?|(?-i:PIN))(?![a-z])|{_CHINESE}|登[录錄入]|解[锁压密]"
)
# A name that ends in one of these is given a credential. With the second, it may only be a cache's key.
_SURE_KEY = lazy(
    rf"(?:^|_)(?:\w*pass(?:word|wd|phrase|code)|(?:store|key|require)?pass|pwd?|\w*secret|credentials?|salt|"
    rf"pepper|mnemonic|pin|{_KINDS}_?(?:key|token))(?:_base|_hash|_\d+)?$"
)
_LIKELY_KEY = lazy(r"(?:^|_)(?:key|token|auth|authorization|cookie|signature|sig|seed|dsn|webhook(?:_url)?)$")
_NAME = lazy(r"(?<![A-Za-z0-9])[A-Za-z][A-Za-z0-9_-]*+")
_LITERAL = lazy(r"""(["'`])((?:\\.|(?!\1).)*+)\1?""")
_ASSIGNED = lazy(
    r"""["']?(?:\s*(?::-|=>|:=|[=:])\s*|>|(?<=[A-Z]) +(?=\S+$))(?![\s"'`$<{\[=:|])([^\s<]++(?: (?![#/])[^\s<]++)*)"""
)
_IS_EXPRESSION = lazy(r"[(\[]|[,;{]$|^[a-z_]\w*\.[A-Za-z_]| [=|?+] ")
_HARMLESS = lazy(r"(?i:true|false|none|null|nil)|\d{1,3}|\$[A-Z_{(].*|[{<].*[>}]|…|\[secret\]|[A-Z]+(?:_[A-Z]+)+|")

# What follows "the token is" or "the password" when no credential does.
_GRAMMAR = frozenset(
    (
        "a an the not no never always only still too in on at to for from of by with as and or but so then when if is "
        "are was be it its your our all any use used do don't must should can will into via without through that this "
        "invalid valid wrong incorrect empty set reset read kept sent optional unknown undefined bad good fine ok case "
        "unique present short long keep store here there"
    ).split()
)
# What a space alone may part from "password".
_NOUNS = lazy(r"(?i)(?:hash|field|input|manager|polic|length|strength|check|validat|auth|file|prompt|form|rule)")
_VALUE = r"""(?:[`"'“「](?P<quoted>[^`"'”」\n]+)|(?P<bare>(?![*`"'\[(<])[!-;=?-_a-~]*[!#-&*+/-9=?-Z^_a-z~]))"""
_LABEL = lazy(
    rf"(?i)(?:{_KINDS} (?:key|token)|(?:seed|recovery) (?:phrase|words)|identified by)\b|"
    rf"{_CHINESE}|(?-i:{_NAME.pattern})"
)
_GIVEN = lazy(
    r"""(?i)[`"'*]*(?:(?P<sign> ?(?:=>|[:=：>]) ?)|[^\s!-~，。；]{0,4}?[是为為用成填] ?|"""
    r"""(?P<verb>(?: (?:for|of|on|to|in) [\w .-]{1,30}?| \w+)?"""
    rf" (?:is|was|(?:should|must|will)(?: \w+)? be)(?: now| always| still| just)?:? )|(?P<gap> to | as | ?)){_VALUE}"
)
_SETS = lazy(r"(?i)\b(?:set|reset|change|keep|leave|default)")
_NEXT_WORD = lazy(r" ([a-z]+)\b")
# The groups of these are credentials.
_ANYWHERE = [
    lazy(pattern)
    for pattern in (
        r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|\Z))",
        r"://[^\s/:@]{0,100}:([^\s`]{1,200})@",
        r"(?i)\b(?:bearer|authorization: ?(?:basic|token)) +(?!tokens?\b|auth|header|scheme)([\w.~+/=-]{6,})",
        r"(?:\s(?:-u|--user)[ =]['\"]?[^\s:]{1,100}|\b(?:admin|root)):(?!/)([^\s`'\"]+)",
    )
]
_IN_PROSE = [
    lazy(pattern)
    for pattern in (
        rf"(?i)(?<!\S){_VALUE}[`\"']? (?:as|is|for) the (?:\w+ )?(?:pass(?:word|phrase|code)|pin)\b",
        r"\b(?:[Ll]og|[Ss]ign)[ -]?in (?:as \S+ )?(?:with|using) (?!email|oauth|sso|pass|cred)([a-z]+)\b(?![\w./-]\w)",
        r"(?: -P|\b(?:login|sshpass|mysql\w*|mariadb|mongo\w*|(?:un)?rar|7za?)\b[^|;&\n]{0,200}? -p|"
        r"\bredis-cli\b[^|;&\n]{0,200}? -a|\bldap\w+\b[^|;&\n]{0,200}? -w) ?(?!-)([^\s`]+)",
        r"(?<![\w.-])(\d{3,5}(?:[ -]\d{3,5}){2,})(?![\w.])",
    )
]


def is_about_one(sentence: str) -> bool:
    return _IS_ABOUT_ONE.search(sentence) is not None


def is_label(word: str) -> bool:
    return _IS_ABOUT_ONE.fullmatch(word) is not None


def in_prose(text: str) -> Iterator[Span]:
    """Yields the word after a credential's name, unless it is an ordinary continuation of the sentence."""
    yield from _matched([*_ANYWHERE, *_IN_PROSE], text)
    for label in _LABEL.finditer(text):
        name = "password" if not label[0].isascii() or " " in label[0] else label[0]
        if not _sort_of(name) or not (given := _GIVEN.match(text, label.end())) or not _is_given(label, given):
            continue
        start, end = given.span("quoted" if given["quoted"] else "bare")
        value = text[start:end]
        is_sure = name.lower() == "token" and given["verb"]
        if is_secret("password" if is_sure else name, value) and (given["quoted"] or not _is_grammar(value)):
            is_phrase = given["bare"] and (given["verb"] or re.search("(?i)phrase|words|mnemonic", label[0]))
            while is_phrase and (word := _NEXT_WORD.match(text, end)) and not _is_grammar(word[1]):
                end = word.end()
            yield start, end


def _is_given(label: re.Match[str], given: re.Match[str]) -> bool:
    """Returns False where only a space or "to" follows a word that has other uses, as in "pass tests"."""
    if given["gap"] is None:
        return not (given["sign"] and label[0].lower() == "credentials")
    before = label.string[max(0, label.start() - 40) : label.start()]
    if given["gap"].strip():
        return bool(_SETS.search(before)) and label[0].lower() not in ("pass", "key", "credentials")
    is_word = re.fullmatch(
        r"(?i)\S*pass(?:word|phrase|code)|mnemonic|(?-i:PIN)|\w+ (?:phrase|words|by)|[^!-~]+", label[0]
    )
    is_apart = (bool(given["gap"]) or not label[0].isascii()) and not _NOUNS.match(given["bare"] or "")
    return is_apart and bool(is_word or re.search(r"(?<![\w-])--?$", before))


def _is_grammar(word: str) -> bool:
    stem = re.sub(r"(?:ed|ing|ly|able)$", "", own := word.lower())
    return own in _GRAMMAR or (
        stem != own
        and len(stem) > 3
        and any(vocabulary.is_term(stem + end) for end in ("", "e"))
        and own in vocabulary.dictionary("en")
    )


def in_code(text: str) -> Iterator[Span]:
    """Yields the value assigned to a credential's name, and the strings that follow the name on its line."""
    yield from _matched(_ANYWHERE, text)
    above = ""
    for line in re.finditer(r".+", text):
        names = [found for found in _NAME.finditer(text, *line.span()) if _sort_of(found[0])]
        # As in `name: DB_PASSWORD` over `value: …`.
        continued = re.compile(r"""\W*(?:value|default)\b""").match(text, *line.span()) if above else None
        keys = [(found[0], found.end()) for found in names[:20]] + ([(above, continued.end())] if continued else [])
        for key, end in keys:
            strings = (found for found in _LITERAL.finditer(text, *line.span()) if found.start() >= end)
            yield from (found.span(2) for found in strings if is_secret(key, found[2]))
            bare = _ASSIGNED.match(text, end, line.end())
            is_setting = key.isupper() and text.startswith("=", end)
            if bare and is_secret(key, bare[1]) and (is_setting or not _IS_EXPRESSION.search(bare[1])):
                yield bare.span(1)
        above = names[-1][0] if names else ""


def is_secret(key: str, value: str) -> bool:
    """Returns True if a name such as `JWT_SECRET` says that its value is a credential."""
    if not (sort := _sort_of(key)) or _HARMLESS.fullmatch(value):
        return False
    parts = [part for run in re.findall(r"[^\W_]+", value) for part in vocabulary.humps(run)]
    return sort == "sure" or not all(vocabulary.is_term(part) or (part.isdigit() and len(part) < 6) for part in parts)


@lru_cache(maxsize=4096)
def _sort_of(key: str) -> str:
    name = "_".join(vocabulary.humps(key)).lower()
    return "sure" if _SURE_KEY.search(name) or key.endswith("_TOKEN") else "likely" if _LIKELY_KEY.search(name) else ""


def _matched(patterns: list[re.Pattern[str]], text: str) -> Iterator[Span]:
    for found in (found for pattern in patterns for found in pattern.finditer(text)):
        group = next(number for number, own in enumerate(found.groups(), 1) if own)
        if not _HARMLESS.fullmatch(found[group]) and found[group].lower() not in _GRAMMAR:
            yield found.span(group)
