"""How much evidence a path needs, going by how it is written."""

import re

from stilltrue.references import names
from stilltrue.references.history import Fate
from stilltrue.references.starts import Reading
from stilltrue.references.verdict import Case

EXACT_FORMS = ("link", "import")
_AGENT_FILES = ("CLAUDE.md", "AGENTS.md", "GEMINI.md")  # in running text, a kind of file
# Such a commit took a file out of git, not out of the project.
_UNTRACKED = re.compile(
    r"(?i)(?:accidentally|inadvertently|mistakenly) (?:commit|add|track|checked)|(?:committed|"
    r"added) by (?:mistake|accident)|"
    r"\buntrack\b|stop tracking|from (?:git|tracking|version control)\b"
)


def is_loose(case: Case) -> bool:
    """Such as `and/or` or `client/server` in running text: only the very path, with history, counts."""
    target = case.reference.target
    is_named = names.extension(target) in names.EXTENSIONS or target.endswith("/") or target.startswith(".")
    return case.reference.form == "prose" and not is_named


def is_excused(case: Case, fate: Fate, by_tail: bool) -> bool:
    """History had such a path, and yet the memory is probably not about it."""
    reference, name = case.reference, _name(case)
    excuses = (
        names.is_local(fate.path),
        _is_bare(case) and reference.tone == "example",
        reference.form == "code" and (by_tail or case.file.role == "procedure"),
        reference.form == "prose" and name in _AGENT_FILES,
        reference.form not in EXACT_FORMS and re.fullmatch(r"/[\w-]+", reference.target),  # a route or a slash command
        is_loose(case) and (fate.successor or "").endswith(f"/{name}"),
        fate.commit and not fate.successor and _UNTRACKED.search(fate.commit.subject),
    )
    return any(excuses) or (_is_weak(case, by_tail) and not case.predates(fate.commit))


def runtime_name(case: Case, fate: Fate) -> str:
    """A bare file name that may be one that the program reads or writes, rather than the file that git had."""
    name = _name(case)
    is_data = names.extension(name) in names.DATA | {"md"} and not (fate.successor and case.reference.form == "span")
    return name if _is_file_name(case) and (is_data or not case.predates(fate.commit)) else ""


def is_claim(case: Case, reading: Reading) -> bool:
    """Whether the text is firm enough to be doubted without any evidence from history."""
    reference = case.reference
    if reference.tone != "plain" or names.is_local(reading.target):
        return False
    if reference.form == "import":
        return True
    if case.file.role in ("log", "journal") or names.is_placeholder(reading.tail or reading.target):
        return False
    if reference.target.rstrip("/") == f"/{reading.target}":  # as likely a route or a system file
        return reference.form == "link" and names.extension(reading.target) == "md"
    is_firm = reference.form == "link" or case.file.role != "procedure"
    return is_firm and reference.form not in ("word", "code") and not is_loose(case)


def _is_weak(case: Case, by_tail: bool) -> bool:
    """A weak form counts only if the path was there when the memory named it."""
    reference, name = case.reference, _name(case)
    if reference.tone == "example" or reference.form in ("word", "code", "module") or case.file.role == "procedure":
        return True
    is_any_folder = by_tail and not _is_file_name(case) and not name.startswith("__")
    return is_loose(case) or (_is_bare(case) and (reference.form == "prose" or names.is_generic(name) or is_any_folder))


def _name(case: Case) -> str:
    return case.reference.target.removeprefix("./").strip("/")


def _is_bare(case: Case) -> bool:
    return "/" not in _name(case) and case.reference.form not in (*EXACT_FORMS, "tree")


def _is_file_name(case: Case) -> bool:
    return _is_bare(case) and "." in _name(case) and not case.reference.target.endswith("/")
