"""Masks secrets before captured text is stored: by detect-secrets' rules, and by how people and shells write them."""

import re
from functools import cache

from stilltrue.patterns import lazy

MASK = "[secret]"
_NAME = (
    r"(?:pass(?:word|wd|phrase)?|pwd|secret|token|api[ _-]?key|access[_-]?key|private[_-]?key|credentials?|cookie|"
    r"密码|密碼|密钥|密鑰|口令|令牌)"
)
# What follows "the token is" when no token does.
_STATES = (
    r"\[secret|[a-z]+(?:ed|ing)|in|on|at|an?|the|not|no|never|always|only|still|too|invalid|valid|wrong|incorrect|empty|"
    r"set|read|kept|sent|optional|unknown|null|undefined|bad|good|fine|ok|to|for|from|case|unique|present|short|long"
)
_LONG_WORD = lazy(r"(?<![\w/.+=-])[A-Za-z0-9+/_=-]{20,}")
_RANDOM = 3.5  # bits a character
_NOT_SECRETS = ("IPPublicDetector", "BasicAuthDetector")  # the second would take a URL's user too
# Where a pattern has a group, that part stays and the rest is masked.
_PATTERNS = [
    lazy(pattern)
    for pattern in (
        r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)",
        r"(?<![A-Za-z0-9])(?:[spr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_|pypi-|whsec_|AIza|"
        r"ya29\.)(?=[\w-]*[\dA-Z]|[a-z]{16})[A-Za-z0-9_-]{12,}",
        r"(?<![A-Za-z0-9])(?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
        r"(://[^\s/:@]{0,100}:)[^\s/]{1,200}(?=@)",
        r"(https?://)[^\s/:@]{12,200}(?=@)",
        r"([?&][\w.-]{1,40}=)[^\s&#`'\"]{6,}",
        r"(\b[A-Z][A-Z0-9_]{0,60}(?:KEY|AUTH|DSN|SALT|PAT|SID|PW|PIN|HOOK\w*)[\"']?\s?[=:]\s?[\"']?)(?!\$)[^\s\"'`]{4,}",
        r"(?i)(\bx-[\w-]{1,40}(?:key|auth|signature)[\w-]{0,20}: ?)[^\s\"'`]{6,}",
        r"(\b(?:login|sshpass|redis-cli|mongo\w*)\b[^|;&\n]{0,200}? -[pa] ?)(?!\$)[^\s`]+",
        r"(?i)(\b(?:pass(?:word|phrase|code)|secret|token|key|pin)(?: (?:for|of|to) [\w .-]{1,30}?)? (?:is|was|"
        r"should be):? "
        rf"(?:now )?[`\"']?)(?!(?:{_STATES})\b)(?:(?<=[`\"'])[^`\"'\n]+|[^\s`\"']*[^\s`\"'.,;])",
        r"(?i)(\b(?:bearer|authorization: ?(?:basic|token)) +)[\w.~+/=-]{8,}",
        r"(\s(?:-u|--user)[ =][^\s:]{1,100}:|\bmysql\w* [^|;&\n]{0,200}?-p)[^\s]+",
        rf"(?i)({_NAME}(?:[_-][\w-]{{1,30}})?[\"']?\s?[=:：]\s?|--{_NAME} +)(?:\"[^\"]*\"|'[^']*'|"
        rf"(?!\$)[!#-&(-+\--:<-_a-~]{{3,}})",
        rf"(?i)({_NAME}(?:(?: is| was)? |[是为為] ?)[`\"']?)(?=[!-~]{{0,60}}\d)[!#-&(-+\--:<-_a-~]{{6,}}",
        r"(?<![\w/+])(?=[A-Za-z0-9+]{0,60}[a-z])(?=[A-Za-z0-9+]{0,60}[A-Z])(?=[A-Za-z0-9+]{0,60}\d)[A-Za-z0-9+]{32,}=*",
    )
]


def mask(text: str) -> str:
    for pattern in _PATTERNS:
        text = pattern.sub(_masked, text)
    for pattern in _vendors():
        text = pattern.sub(MASK, text)
    return _LONG_WORD.sub(lambda found: MASK if _is_random(found[0]) else found[0], text)


def _masked(found: re.Match[str]) -> str:
    kept = found[1] if found.re.groups else ""
    return found[0] if found[0] == f"{kept}…" else kept + MASK  # a command's shape has left it out already


@cache
def _vendors() -> list[re.Pattern[str]]:
    """Returns the scanner's patterns alone, so that its checks against the vendors' servers can never run."""
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

    plugins = (one for one in get_mapping_from_secret_type_to_class().values() if one.__name__ not in _NOT_SECRETS)
    return [pattern for plugin in plugins for pattern in getattr(plugin, "denylist", ())]


def _is_random(word: str) -> bool:
    """A commit's id is left alone, and so is a name, in which digits and letters seldom alternate."""
    from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString

    if re.fullmatch("[0-9a-f]{40}", word) or len(re.findall(r"\d+(?=[A-Za-z])", word)) < 3:
        return False
    return bool(Base64HighEntropyString().calculate_shannon_entropy(word) >= (3 if word.isalnum() else _RANDOM))
