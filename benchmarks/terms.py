"""Prints `masking/terms.txt` from a folder of clones: the words that programmers in many projects have in common.

Run it as `python -m benchmarks.terms FOLDER`. The list comes from these public repositories: getsentry/sentry-mcp,
jlowin/fastmcp, go-vikunja/vikunja, rommapp/romm, humanlayer/humanlayer, cameroncooke/XcodeBuildMCP,
meshtastic/Meshtastic-Android, shakacode/react_on_rails, thomhurst/TUnit, stacklok/toolhive, BloopAI/vibe-kanban,
elie222/inbox-zero, liam-hq/liam, coleam00/Archon, dyoshikawa/rulesync, eyaltoledano/claude-task-master,
PatrickJS/awesome-cursorrules, github/awesome-copilot, wshobson/agents, tldr-pages/tldr, github/gitignore,
spring-projects/spring-petclinic, jhipster/generator-jhipster, laravel/boost, koel/koel, astral-sh/uv, jdx/mise,
localsend/localsend, Dimillian/IceCubesApp, cookiecutter/cookiecutter-django, fmtlib/fmt, phoenixframework/phoenix,
huggingface/peft, vbenjs/vue-vben-admin, macrozheng/mall, AmanVarshney01/create-better-t-stack,
VoltAgent/awesome-claude-code-subagents and affaan-m/everything-claude-code.
"""

import re
import sys
from collections import Counter
from pathlib import Path

from stilltrue.git import content
from stilltrue.masking import vocabulary

# In how many repositories a word must stand: as a part of a longer name; or, if no dictionary has it, anywhere.
IN_NAMES, ANYWHERE = 6, 3
_FILES, _FILE_BYTES, _LINE_CHARS = 6000, 200_000, 300
_NO_PROSE_OR_CODE = re.compile(
    r"(?i)\.(?:svg|snap|po|csv|map|sum|xcstrings|arb)$|\.min\.|emoji|(?:^|/)(?:locales?|i18n|l10n|lang|translations?|"
    r"pages\.\w+|values-[\w-]+|\w+\.lproj)/"
)
_NAME = re.compile(r"(?<![\w+=\\])[A-Za-z][A-Za-z0-9]*(?:[-_][A-Za-z0-9]+)*(?![\w+])")
_WITH_DIGITS = re.compile(r"[a-z]{1,10}\d{1,3}[a-z]{0,6}|es20\d\d")
# Test data has these in every project, and people also use them in earnest.
_WEAK = re.compile(
    r"[a-z]*(?:123\d*|passw[0o]?rd\d+|passw0rd|s3cr\w+)|(?:my|super|top|test|dev|not|very)\w*(?:secret|pass)\w*|hunter2|changeme|changeit|letmein|(?:secret|admin|pass)\d+|qwerty|asdf\w*|abc\w+"
)


def words_of(root: str) -> tuple[set[str], set[str]]:
    """Returns a repository's words, and those of them that are parts of longer names."""
    files = {path: one.blob for path, one in content.tree(root, "HEAD").items() if not _NO_PROSE_OR_CODE.search(path)}
    blobs = content.blobs(root, list(files.values())[:: len(files) // _FILES + 1], _FILE_BYTES).values()
    texts = ("\n".join(files), *(data.decode(errors="replace") for data in blobs if b"\0" not in data))
    lines = {line for text in texts for line in text.split("\n") if len(line) <= _LINE_CHARS}
    anywhere, in_names = set(), set()
    for name in {name for line in lines for name in _NAME.findall(line)}:
        parts = [part.lower() for part in vocabulary.humps(name)]
        if len(name) < 40 and all(part.isalpha() or _WITH_DIGITS.fullmatch(part) for part in parts):
            anywhere.update(parts)
            in_names.update(parts if parts[1:] else ())
            in_names.update([name.lower()] if len(parts) == 2 and name.isalnum() and len(name) < 13 else ())
    return anywhere, in_names


def main() -> None:
    anywhere, in_names = Counter[str](), Counter[str]()
    for root in sorted(Path(sys.argv[1]).iterdir()):
        for counter, words in zip((anywhere, in_names), words_of(str(root)), strict=True):
            counter.update(words)
    english = vocabulary.dictionary("en")
    terms = {word for word, number in in_names.items() if number >= IN_NAMES}
    terms |= {word for word, number in anywhere.items() if number >= ANYWHERE and word not in english}
    is_hex = re.compile(r"(?=.*\d)[0-9a-f]{4,}").fullmatch
    print("\n".join(sorted(word for word in terms if len(word) < 20 and not (_WEAK.fullmatch(word) or is_hex(word)))))


main()
