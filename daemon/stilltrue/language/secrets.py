"""Masks secrets before captured text is stored."""

import re

MASK = "[secret]"
_NAME = (
    r"(?:pass(?:word|wd|phrase)?|pwd|secret|token|api[ _-]?key|access[_-]?key|private[_-]?key|credentials?|cookie|"
    r"密码|密碼|密钥|密鑰|口令|令牌)"
)
# Where a pattern has a group, that part stays and the rest is masked.
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)",
        r"(?<![A-Za-z0-9])(?:[spr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_|pypi-|whsec_|AIza|"
        r"ya29\.)(?=[\w-]*[\dA-Z]|[a-z]{16})[A-Za-z0-9_-]{12,}",
        r"(?<![A-Za-z0-9])(?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
        r"(://[^\s/:@]{0,100}:)[^\s/]{1,200}(?=@)",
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
        text = pattern.sub(lambda found: (found[1] if found.re.groups else "") + MASK, text)
    return text
