"""Classifies a file by its path. A name in a test or a changelog is weaker evidence than one in the code."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Literal

from stilltrue.text.patterns import lazy

FileRole = Literal["code", "test", "sample", "record", "prose"]
# From the most telling to the least.
ROLES: tuple[FileRole, ...] = ("code", "test", "sample", "record", "prose")

# A copied dependency is no more the repository's code than an installed one. A deeper `vendor` may be a feature.
_VENDORED = "vendor/* *vendored/* *third_party/* *third-party/* *node_modules/*".split()
# These are never searched, in any letter case.
NOT_CODE = (
    "*.md *.mdc *.mdx *.markdown *.txt *.rst *.adoc *.cursorrules *.windsurfrules *.clinerules *.goosehints "
    "*.lock *-lock.json *-lock.yaml *.sum *.svg *.map *.min.js *.snap *.golden *.csv *.jsonl *.log *.patch *.diff "
    "*.png *.jpg *.jpeg *.gif *.webp *.ico *.pdf *.woff *.woff2 *.ttf *.mp4 *.zip *.gz *.jar *.db *.wasm "
    "*cassettes/* *testdata/* *.stilltrue.toml"
).split() + _VENDORED
_ENDINGS = tuple(pattern[1:] for pattern in NOT_CODE if not pattern.endswith("*"))
_FOLDERS = lazy("|".join("^" * (one[0] != "*") + one.strip("*") for one in NOT_CODE if one.endswith("*")))
_PATTERNS: tuple[tuple[FileRole, re.Pattern[str]], ...] = (
    ("prose", lazy(r"(?i)^(?:docs?|documentation|wiki)/|(?:^|/)docs?/.*\.(?:html?|json|ya?ml|ipynb|tex)$")),
    (
        "record",
        lazy(
            r"(?i)(?:^|/)(?:migrations?|migrate|alembic|\.?changesets?|changelogs?|archived?|\.beads)/|"
            r"(?:^|/)(?:change-?log|changes|history|news|release[-_]?notes)(?:\.(?:html?|json|xml|ya?ml))?$"
        ),
    ),
    (
        "sample",
        lazy(
            r"(?:^|/)(?:vendor|vendored|third_party|node_modules|_*fixtures_*|examples?|samples?|dist|\.(?:\w+/)?cache)/"
        ),
    ),
    (
        "test",
        lazy(
            r"(?:^|/)(?:tests?|specs?|e2e|_*(?:tests|mocks|snapshots)_*|\w+Tests?|[\w.]+\.Tests?)/|(?:^|/)test_[^/]*$|"
            r"[._-](?:test|spec)\.\w+$|Tests?\.\w+$"
        ),
    ),
)
COMMAND_LINE = "command line"
_COMMAND_LINE = lazy(
    r"(?i)cli(?!ent|p)|cmd|command|main\.|args|opts|options|flags|(?:^|/)(?:bin|exe)/|program|console|^[^/]+$"
)


def is_vendored(path: str) -> bool:
    return any(fnmatchcase(path.lower(), pattern) for pattern in _VENDORED)


def is_searched(path: str) -> bool:
    return not path.lower().endswith(_ENDINGS) and not _FOLDERS.search(path.lower())


@lru_cache(maxsize=16384)
def role_of(path: str) -> FileRole:
    return next((role for role, pattern in _PATTERNS if pattern.search(path)), "code")


@lru_cache(maxsize=16384)
def is_command_line(path: str) -> bool:
    """Returns True for code that may define a program's subcommands and flags."""
    return role_of(path) == "code" and _COMMAND_LINE.search(path) is not None


def areas_of(path: str) -> list[str]:
    """Returns the parts of the code that a file belongs to. The empty name stands for all of it."""
    return ["", role_of(path), *[COMMAND_LINE] * is_command_line(path)]
