"""How much evidence a path needs, going by how it is written."""

import re

from stilltrue.index.history import PathOutcome
from stilltrue.index.view import RepositoryView
from stilltrue.judge.case import Case, Verdict
from stilltrue.judge.kinds.base_folders import Search
from stilltrue.language import names
from stilltrue.model import Reference
from stilltrue.text.patterns import lazy

EXACT_FORMS = ("link", "import")
AGENT_FILES = ("CLAUDE.md", "AGENTS.md", "GEMINI.md")  # in running text, a kind of file
_SEARCHABLE = lazy(r"\w[\w.-]*\w", re.ASCII)
_SCAFFOLD = lazy(r"(?:^|/)(?:templates?|scaffolds?|skeleton|starters?|boilerplate)/")
_CLAUSE_END = r"\s*(?:$|[,.;:(#]|\b(?:and|but|as|since|because|so|in|on)\b)"
_BY_MISTAKE = r"(?:accidentally|inadvertently|mistakenly) (?:committed|added|tracked|checked[- ]in)"
# A commit with such a subject took a file out of git, not out of the project. `what` must then be about files.
_UNTRACKED = lazy(
    rf"(?i)\bfrom (?:git(?: tracking| index)?|tracking|version control){_CLAUSE_END}|"
    rf"(?:{_BY_MISTAKE}|\buntrack|\bstop tracking)\b(?P<what>.*)|(?P<which>.*)(?:committed|added) by (?:mistake|"
    r"accident)"
)
_FILE_WORDS = names.words("file files folder folders directory generated artifacts binary binaries output local config")


def is_loose(case: Case) -> bool:
    """Returns True for words such as `and/or` in running text, where only the very path, with history, counts."""
    target = case.reference.target
    is_named = names.extension(target) in names.EXTENSIONS or target.endswith("/") or target.startswith(".")
    return case.reference.form == "prose" and not is_named


def is_excused(view: RepositoryView, case: Case, outcome: PathOutcome, by_tail: bool) -> bool:
    """Returns True if the memory is probably not about this path, although history had it."""
    reference, name = case.reference, _name(case.reference)
    excuses = (
        names.is_local(outcome.path),
        reference.form == "code" and (by_tail or case.file.role == "procedure"),
        reference.form == "prose" and name in AGENT_FILES,
        reference.form not in EXACT_FORMS and re.fullmatch(r"/[\w-]+", reference.target),  # a route or a slash command
        is_loose(case) and (outcome.successor or "").endswith(f"/{name}"),
        _was_untracked(outcome),
    )
    return any(excuses) or (_is_weak(case, by_tail) and not view.past.predates(case, outcome.commit))


def is_used_at_run_time(view: RepositoryView, case: Case, outcome: PathOutcome) -> bool:
    """Returns True for a bare file name that the program reads or writes, rather than the file that git had."""
    name = _name(case.reference)
    is_data = names.extension(name) in names.DATA | {"md"} and not (outcome.successor and case.reference.form == "span")
    is_in_doubt = _is_file_name(case.reference) and (is_data or not view.past.predates(case, outcome.commit))
    return is_in_doubt and is_in_code(view, name)


def in_scaffold(view: RepositoryView, path: str) -> str | None:
    """Returns the same path within a template for new projects, which is then what a drawn tree shows."""
    found = (one for one in view.files.ending_in(path) if _SCAFFOLD.search(one[: -len(path)]))
    return next(filter(view.files.has, found), None) if "/" in path else None


def is_in_code(view: RepositoryView, name: str) -> bool:
    return bool(_SEARCHABLE.fullmatch(name) and view.words.find(name, lambda _: True))


def was_passing(view: RepositoryView, case: Case, verdict: Verdict) -> bool:
    """Returns True if a saved command names a file that git had only later, and so one made at run time."""
    if case.file.role != "procedure" or verdict.status != "removed" or not verdict.broken_by:
        return False
    if view.past.may_predate(case, verdict.broken_by):
        return False
    return not any(view.past.had(commit.id, verdict.path) for commit in view.past.dates(case))


def is_claim(case: Case, search: Search) -> bool:
    """Returns True if the text is definite enough to be reported without evidence from history."""
    reference = case.reference
    if names.is_local(search.target):
        return False
    if reference.form == "import":
        return True
    if case.file.role in ("log", "journal") or names.is_placeholder(search.tail or search.target):
        return False
    if reference.target.rstrip("/") == f"/{search.target}":  # as likely a route or a system file
        return reference.form == "link" and names.extension(search.target) == "md" and case.file.role != "procedure"
    is_firm = reference.form == "link" or case.file.role != "procedure"
    return is_firm and reference.form not in ("word", "code") and not is_loose(case)


def _is_weak(case: Case, by_tail: bool) -> bool:
    """Returns True for a form that counts only if the path was there when the memory named it."""
    reference, name = case.reference, _name(case.reference)
    if reference.form in ("word", "code", "module") or case.file.role == "procedure":
        return True
    is_any_folder = by_tail and not _is_file_name(case.reference) and not name.startswith("__")
    return is_loose(case) or (
        is_bare(reference) and (reference.form == "prose" or names.is_generic(name) or is_any_folder)
    )


def _was_untracked(outcome: PathOutcome) -> bool:
    found = outcome.commit and not outcome.successor and _UNTRACKED.search(outcome.commit.subject)
    if not found:
        return False
    named = set(re.findall(r"[a-z0-9]+", (found["what"] or found["which"] or "").lower())) - {"remove", "delete", "the"}
    own = set(re.findall(r"[a-z0-9]+", outcome.path.lower()))
    # "Stop tracking page views" is about a feature, even if it deletes `views.py`.
    return named <= own or not named.isdisjoint(_FILE_WORDS) or outcome.path.rpartition("/")[2] in found[0]


def _name(reference: Reference) -> str:
    return reference.target.removeprefix("./").strip("/")


def is_bare(reference: Reference) -> bool:
    """Returns True for a name without a folder, in a place that does not say where it is."""
    return "/" not in _name(reference) and reference.form not in (*EXACT_FORMS, "tree")


def _is_file_name(reference: Reference) -> bool:
    return is_bare(reference) and "." in _name(reference) and not reference.target.endswith("/")
