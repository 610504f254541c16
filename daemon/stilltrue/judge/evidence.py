"""What is known about a reference that no longer holds. It is gathered the same way for every kind."""

import posixpath
import re
from typing import Literal, NamedTuple

from stilltrue.git import search
from stilltrue.index.file_roles import is_searched, role_of
from stilltrue.index.readers import lexer
from stilltrue.index.readers.comments import is_live
from stilltrue.index.readers.manifests.declaration import key_of
from stilltrue.index.readers.manifests.table import is_manifest
from stilltrue.index.readers.tasks.table import TASK_FILES
from stilltrue.index.source_text import source_text
from stilltrue.index.view import RepositoryView, shared
from stilltrue.index.words import CODE
from stilltrue.judge.case import Basis, Case, Verdict
from stilltrue.judge.kinds import declared
from stilltrue.language import names
from stilltrue.model import Commit, Form, Reference, Role
from stilltrue.text.patterns import lazy

# When a line was written or edited, against the commit that broke it. A line with no date counts as "before".
Order = Literal["before", "with", "after"]
Cue = Literal["none", "example", "guarded", "no claim"]

# A word anywhere in its sentence that may turn its sense. Unlike a cue, it need not be about the reference.
Hedge = Literal["none", "past", "denial", "doubt"]

_PAST = lazy(r"(?i)\b(?:was|were|had|previously|earlier|formerly|no longer)\b")
_DENIAL = lazy(r"(?i)\b(?:(?<!, )not|no|never|removed)\b|n['’]t\b")  # "edit A, not B" does not deny A
_DOUBT = lazy(r"(?i)\b(?:without|instead|if|unless|not)\b")
# A numbered file among a subagent's notes is about one piece of work, such as `story-2-8-findings.md`.
# A file in a dated folder is a copy from that day.
_OF_ITS_DAY = lazy(r"agent-memory(?:-local)?/.*\d[^/]*$|^(?!/).*20\d\d-?[01]\d-?[0-3]\d[^/]*/")
_FOLLOWED = ("link", "import", "tree", "condition")  # whatever is said of them
_MAX_CHANGES = 300
_LEXED = CODE._replace(most=5, is_sample=True)
# What these tones mean for a kind that names files, and for any other. A build "writes `a.js`", which is then no
# claim about the tree; but a class that "emits `saved`" does claim that event.
_BY_KIND: dict[str, tuple[Cue, Cue]] = {
    "plain": ("none", "none"),
    "output": ("example", "none"),
    "made": ("no claim", "none"),
    "naming": ("example", "no claim"),
    "example": ("example", "example"),
    "guarded": ("guarded", "guarded"),
    "quiet": ("no claim", "no claim"),
}


class Evidence(NamedTuple):
    kind: str
    status: str
    basis: Basis
    form: Form
    role: Role
    cue: Cue
    hedge: Hedge
    is_generic: bool  # in an example, these words could stand for anything
    is_entry: bool  # of a table or a drawing, or a link: it has no sentence that could tell of a change
    is_committed: bool
    is_record: bool  # it stands in a journal, or in a part of a memory that tells of its own day
    written: Order  # when the line got these words
    edited: Order  # when the line was last edited
    is_new_file: bool  # the breaking commit added the whole file, which may have lain untracked before
    was_there: bool  # what they name was there when the memory got them
    other_reading: str  # a file in which the term lives on as something else


def cue_of(reference: Reference) -> Cue:
    if reference.tone == "naming" and reference.is_blamed:  # "naming it X breaks the build" is true once X is gone
        return "no claim"
    names_file = reference.kind in ("path", "command", "count")
    cue = _BY_KIND[reference.tone][not names_file]
    return "no claim" if cue == "example" and reference.generic and names_file else cue


def gather(case: Case, verdict: Verdict, view: RepositoryView) -> Evidence:
    reference, commit = case.reference, verdict.broken_by
    # A file that is as it was before the commit has no later line, which saves a walk through its history.
    is_edited = commit and not view.past.is_unchanged(case.file.name, f"{commit.id}^")
    is_dated = is_edited and case.written() and not view.past.may_predate(case, commit)
    first, *edits = case.written() if is_dated else [None]
    return Evidence(
        reference.kind,
        verdict.status,
        verdict.basis,
        reference.form,
        case.file.role,
        cue_of(reference),
        _hedge(case),
        reference.generic,
        reference.form in _FOLLOWED or case.line.lstrip().startswith("|"),
        not verdict.uncommitted,
        case.is_record or _OF_ITS_DAY.search(case.file.name) is not None,
        _order(view, first, commit),
        _order(view, edits[0] if edits else first, commit),
        first is not None and first == commit and not view.past.had(f"{first.id}^", case.file.name),
        verdict.status != "unknown" and view.past.predates(case, commit),
        _other_reading(view, case, verdict),
    )


def _hedge(case: Case) -> Hedge:
    if case.reference.form in _FOLLOWED:
        return "none"
    words = re.sub(r"`[^`]*`", "", case.rest_of_sentence)
    hedges: tuple[tuple[Hedge, re.Pattern[str]], ...] = (("past", _PAST), ("denial", _DENIAL), ("doubt", _DOUBT))
    return next((hedge for hedge, pattern in hedges if pattern.search(words)), "none")


def _order(view: RepositoryView, written: Commit | None, broken_by: Commit | None) -> Order:
    if written is None or broken_by is None:
        return "before"
    return "with" if written.id == broken_by.id else "after" if view.past.is_before(broken_by, written) else "before"


def _other_reading(view: RepositoryView, case: Case, verdict: Verdict) -> str:
    """Looks for another explanation of a missing name: a parsing error, or a move to a file that is not parsed."""
    if case.reference.kind in ("symbol", "option") and verdict.status in ("removed", "moved") and verdict.word:
        hidden = view.words.find(verdict.word, lambda one: not is_live(one) and lexer.is_code(one), _LEXED)
        if hidden:
            return hidden.path
    if verdict.status == "unknown" and case.reference.kind == "path" and not names.extension(case.reference.target):
        package, _, inner = case.reference.target.partition("/")  # as `convex/react` is a part of a dependency
        listed = declared.now(view, key_of(package)) if inner and view.head else []
        return next((one.path for one in listed if one.declaration.subject == "dependency"), "")
    if (
        verdict.status != "removed"
        or not verdict.word
        or case.reference.kind not in ("command", "dependency", "symbol")
    ):
        return ""
    name, commit = verdict.word, verdict.broken_by
    # `code-reviewer` may be a subagent or a package, and `lint` a file among the tasks.
    tail = name.replace(":", "/")
    namesakes = view.files.with_stem(tail) + view.files.ending_in(tail) if case.reference.kind != "dependency" else []
    is_like = (lambda _: "-" in name) if case.reference.kind == "symbol" else re.compile(r"tasks/").search
    found = [path for path in namesakes if is_like(path) and role_of(path) == "code" and view.files.has(path)]
    if commit and case.reference.kind != "symbol" and not found:
        arrivals = _arrivals(view, commit, name, verdict.path)
        found = [path for path in arrivals if search.has_word(source_text(view.files.read(path) or b""), name)]
    return next(iter(found), "")


@shared
def _arrivals(view: RepositoryView, commit: Commit, name: str, source: str) -> list[str]:
    """Returns the files in which the commit began a line with the name."""

    def has(blob: str) -> bool:
        text = source_text(view.past.blob(blob))
        # An entry stands first on its line, perhaps after the names of the tables that hold it.
        starts = (text[text.rfind("\n", 0, at) + 1 : at] for at in search.positions(text, name))
        return any(re.fullmatch(r"""[ \t"'\[-]*(?:\w+[.:]["']?)*""", start) for start in starts)

    changes = (one for one in view.past.changes_in(commit)[:_MAX_CHANGES] if one.status != "D" and one.path != source)
    return [one.path for one in changes if _may_list(one.path) and has(one.new_blob) and not has(one.old_blob)]


def _may_list(path: str) -> bool:
    """Returns True for a file of settings that no reader understands."""
    is_settings = names.extension(path) in names.DATA | {"in", "mk", "just"}
    is_plain = is_searched(path) or path.endswith(".txt")
    is_read = is_manifest(path) or any(posixpath.basename(path) in one.names for one in TASK_FILES.values())
    is_own = role_of(path) == "code" and not names.is_foreign(path) and not path.startswith(".github/")
    return is_settings and is_plain and is_own and not is_read
