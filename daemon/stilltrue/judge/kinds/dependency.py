"""A library, a tool or a package manager that the project is said to use."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache, partial

from stilltrue.git import search
from stilltrue.git.log import Change
from stilltrue.index.file_roles import is_searched
from stilltrue.index.path_index import parents
from stilltrue.index.readers.comments import is_live
from stilltrue.index.readers.manifests.declaration import Declaration, key_of
from stilltrue.index.readers.manifests.table import LOCK_FILES, is_manifest
from stilltrue.index.view import RepositoryView, Unchecked
from stilltrue.index.words import Occurrence, Scope
from stilltrue.judge import near_names, tracer
from stilltrue.judge.case import SILENT, Case, Verdict, silent
from stilltrue.judge.kinds import base_folders, declared
from stilltrue.judge.kinds.declared import Declared
from stilltrue.judge.kinds.kind import Kind, Sample
from stilltrue.language import names
from stilltrue.model import Reference
from stilltrue.notes.terms import shell
from stilltrue.notes.terms.mention import Mention
from stilltrue.system import pathnames
from stilltrue.text.patterns import lazy

_MANAGERS = {name: group for group in LOCK_FILES for name in group}
# With these the manager does not act on this project's packages, or is only a runtime.
_NOT_ABOUT_THE_LOCK = names.words(
    "-g --global publish view info login pack version link create init x dlx exec tool pip venv python config self"
)
_STACK = lazy(r"(?i)stack|technolog|dependenc|librar|framework|\btool(?:s|ing|chain)\b|packages|built with|技术栈|依赖")
_USES = lazy(r"(?i)\b(?:us(?:e|es|ing)|via|with|on|by)\s+(?:the\s+)?[*`_\[]*|[:：]\**\s+[*`]*")
_NAME = lazy(r"(?<![\w@./-])@?[A-Za-z][\w-]*(?:[./][A-Za-z][\w-]*){0,3}(?![\w(-])")
_JOINED = lazy(r"(?:[,+/&(|]|\band|^\s*(?:[-*+]|\d+\.))\s*[*`_\[]*$")
_ENDS_ITEM = lazy(r"(?i)[*`_\]]|\s*(?:$|[,.;:+/&()|—–-]|v?\d)| (?:for|and|with|as|to|in|or)\b")
_VERSION = lazy(r" v?\d")
_FILE_ENDINGS = names.EXTENSIONS - {"js"}
_PACKAGE = lazy(r"@?[A-Za-z][\w./-]*\w")
_USED = Scope(("code", "test"), lambda path: not is_manifest(path), most=60)


def extract(mention: Mention) -> Iterator[Reference]:
    if mention.form == "command":
        yield from _in_command(mention)
    elif mention.around and mention.around.language in (None, "tree"):
        yield from _in_prose(mention)


def judge(case: Case, view: RepositoryView) -> Verdict:
    if view.head is None:
        return SILENT
    return (
        _judge_manager(view, case)
        if case.reference.target in _MANAGERS
        else judge_package(view, case, case.reference.target)
    )


def judge_package(view: RepositoryView, case: Case, name: str) -> Verdict:
    """Judges a package by whether any manifest still lists it, or the code still uses it."""
    key = key_of(name)
    if present := [one for one in declared.now(view, key) if one.declaration.subject != "program"]:
        if lost := _lost_by_own_package(view, case, name, present):
            return lost
        is_passing = all(one.declaration.subject == "project" or one.declaration.is_weak for one in present)
        if is_passing and case.reference.form == "line" and case.reference.kind == "dependency":
            return SILENT  # neither the project's own name nor what CI sets up is listed anywhere
        return Verdict(
            "holds",
            present[0].path,
            word=(own := present[0].declaration.name),
            watch=[(present[0].path, own.rpartition(":")[2])],
        )
    if not declared.may_have_had(view, name):
        return SILENT
    anchors = declared.nearest(view, case, _listed_then(view, case, key))
    if not anchors or _has_relative(view, key, anchors[0]):
        return SILENT
    anchor = anchors[0]
    path = tracer.current_name(view, anchor.path) or anchor.path
    if declared.in_file(view, path, view.files.read(path)) is None:
        raise Unchecked(path)
    spellings = dict.fromkeys((name, anchor.declaration.name, anchor.declaration.name.replace("-", "_")))
    if not case.reference.details.get("is_installed"):
        view.words.expect(*spellings)
        if any(view.words.find(word, _is_use, _USED) for word in spellings):
            return SILENT
    return _dropped(view, case, name, anchor, path)


def _listed_then(view: RepositoryView, case: Case, key: str) -> Iterator[Declared]:
    """Yields the manifests' entries for a package at the reference's likeliest dates."""
    then = (one for date in view.past.dates(case)[:2] for one in declared.at(view, date, key))
    return (one for one in then if _is_listed(key, one.declaration))


def _dropped(view: RepositoryView, case: Case, name: str, anchor: Declared, path: str) -> Verdict:
    key, old = key_of(name), anchor.declaration.name
    is_listed = declared.test_for(view, path, partial(_is_listed, key))
    verdict = Verdict("removed", path, f"{path} no longer lists {old}", word=old)
    verdict = tracer.blame(view, verdict, f"lists {key}", is_listed, anchor.path)
    change = view.past.breaking_change(path, f"lists {key}", is_listed) if verdict.broken_by else None
    # A package is called by as many parts of its name as the old one was.
    parts = name.count("/") + 1 if name != old and not old.startswith("@") else 0
    written = ("/".join(re.sub(r"/v\d+$", "", new).split("/")[-parts:]) for new in _successors(view, change, old))
    return verdict._replace(suggestions=[case.reference.text.replace(name, new, 1) for new in written])


def _successors(view: RepositoryView, change: Change | None, old: str) -> list[str]:
    """Returns the packages that came when this one went: those that took its place in a line, then namesakes."""
    if change is None:
        return []
    before, after, now = (
        {one.name for one in declared.in_file(view, change.path, data) or () if one.subject == "dependency"}
        for data in (view.past.blob(change.old_blob), view.past.blob(change.new_blob), view.files.read(change.path))
    )
    gained = (after - before) & now
    named = tracer.stand_ins(view, change, old, _PACKAGE)
    in_place = [new for word in named for new in now - {old} if word == new or word.startswith(f"{new}/")]
    is_exchange = len(gained) <= 2 and len(before - after) <= 2
    # An unrelated name has taken its place only if a file that used the old one uses it now.
    code = (one for one in view.past.changes_in(change.commit)[:100] if _USED.has(one.path) and is_searched(one.path))
    users = [view.past.blob(one.new_blob) for one in code if old.encode() in view.past.blob(one.old_blob)]
    unrelated = dict.fromkeys((*in_place, *sorted(gained if is_exchange else ())))
    taken_up = [new for new in unrelated if not users or any(new.encode() in data for data in users)]
    return list(dict.fromkeys((*taken_up, *near_names.closest(old, gained, near_names.RELATED))))[:3]


def _lost_by_own_package(view: RepositoryView, case: Case, name: str, present: list[Declared]) -> Verdict | None:
    """Judges an entry in a package's own list of libraries, which other packages of the workspace still have."""
    base, key = case.file.base, key_of(name)
    if (
        not base
        or not case.reference.details.get("is_entry")
        or any(pathnames.inside(one.path, base) for one in present)
    ):
        return None
    anchor = next((one for one in _listed_then(view, case, key) if posixpath.dirname(one.path) == base), None)
    own_code = _USED._replace(paths=lambda path: pathnames.inside(path, base) and not is_manifest(path))
    if not anchor or not declared.in_file(view, anchor.path, view.files.read(anchor.path)):
        return None
    if view.words.find(anchor.declaration.name, _is_use, own_code):
        return None
    verdict = _dropped(view, case, name, anchor, anchor.path)
    return verdict if verdict.is_finding else None


def _in_command(mention: Mention) -> Iterator[Reference]:
    program, *rest = (word.text for word in mention.words)
    through = mention.details["through"]
    if program in _MANAGERS:
        is_runtime = program == "bun" and any(word == "test" or names.extension(word) for word in rest[:2])
        if (
            not is_runtime
            and _NOT_ABOUT_THE_LOCK.isdisjoint(rest)
            and not any(word.endswith("version") for word in rest)
        ):
            is_same_everywhere = rest in ([], ["install"]) or (rest[0] == "run" and "--" not in rest)
            yield mention.reference("dependency", program, details={"is_portable": is_same_everywhere})
    elif (
        re.fullmatch(r"[a-z][\w-]+", program)
        and through not in ("uvx", "interpreter")
        and (through or program not in shell.NOT_PACKAGES)
    ):
        yield mention.reference("dependency", program, details={"is_installed": through not in ("", "npx", "bunx")})


def _in_prose(mention: Mention) -> Iterator[Reference]:
    assert mention.around
    text, is_listing = mention.text, any(map(_is_about_the_stack, mention.around.context[:3]))
    # A skill names many libraries in passing, so there a name must stand in a code span.
    if (needs_span := mention.around.is_procedure) and "`" not in text:
        return
    used = {found.end() for found in _USES.finditer(text)}
    # Outside a list of libraries, only a name in a code span, after "use" or before a version can be a package's.
    if not (is_listing or used or "`" in text or _VERSION.search(text)):
        return
    for found in _NAME.finditer(text):
        start, end = found.span()
        is_used, is_spanned = start in used, text[start - 1 : start] == text[end : end + 1] == "`"
        is_listing, has_version = is_listing or is_used, _VERSION.match(text, end)
        if not (is_spanned or (not needs_span and (is_listing or has_version))):
            continue
        before, name = text[max(0, start - 30) : start], found[0]
        is_item = is_listing and _ENDS_ITEM.match(text, end) and (is_used or _JOINED.search(before))
        if not (is_item or is_spanned or is_used or has_version) or (text.count("`", 0, start) % 2 and not is_spanned):
            continue
        is_name = (
            (is_spanned and "_" not in name and name[1:].islower()) or (is_used and not name.islower()) or has_version
        )
        if name in _MANAGERS and not (is_used and (is_item or is_spanned) and not before.rstrip("`* ").endswith(" on")):
            continue
        if (
            (is_item or is_name)
            and len(name) > 2
            and not (is_spanned and re.search(r"[a-z][A-Z]\w+[A-Z]|_\w+_", name))
            and names.extension(name) not in _FILE_ENDINGS
        ):
            yield mention.part(
                "dependency",
                found.span(),
                name,
                generic=True,
                details={"is_portable": name in _MANAGERS, "is_entry": bool(is_listing and is_item)},
            )


@lru_cache(maxsize=256)
def _is_about_the_stack(heading: str) -> bool:
    return _STACK.search(heading) is not None


def _judge_manager(view: RepositoryView, case: Case) -> Verdict:
    name = case.reference.target
    group, starts = _MANAGERS[name], base_folders.folders(view, case)
    folders = dict.fromkeys(folder for start in starts for folder in (start, *parents(start), ""))
    locks = [posixpath.join(folder, file) for folder in folders for file in group[name]]
    if found := next((path for path in locks if view.files.is_known(path) and view.files.has(path)), None):
        return Verdict("holds", found, word=name, watch=[(found, "-")])
    if (
        any(
            view.files.has(path) and not names.is_foreign(path)
            for file in group[name]
            for path in view.files.ending_in(file)
        )
        and not case.reference.bases_only
    ):
        # Another package may still use it, unless the root's own lock file gave way.
        locks = [path for path in locks if "/" not in path]
    elif not case.reference.bases_only:
        locks += (path for file in group[name] for path in view.history.ending_in(file) if not names.is_foreign(path))
    for lock in (path for path in dict.fromkeys(locks) if view.files.is_tracked(path) or view.history.had(path)):
        homes = (posixpath.dirname(lock), *parents(posixpath.dirname(lock)), "")
        others = [
            (other, path)
            for home in homes
            for other, files in group.items()
            for file in files
            if view.files.has(path := posixpath.join(home, file))
        ]
        outcome = None if view.files.is_tracked(lock) else view.history.outcome(lock)
        if (
            not others
            or others[0][0] == name
            or not any(view.past.had(date.id, lock) for date in view.past.dates(case))
        ):
            continue
        other, path = others[0]
        if case.file.role == "procedure" and search.has_word(view.files.text(case.file.name) or "", other):
            return silent("any-project")
        is_sure = case.reference.details["is_portable"] and len({other for other, _ in others}) == 1
        return Verdict(
            "outdated",
            path,
            f"the package manager is now {other}: {lock} was replaced by {path}",
            outcome.commit if outcome else None,
            uncommitted=outcome is None,
            word=name,
            line=1,
            replaced_file=lock,
            basis="any project" if case.file.role == "procedure" else "named",
            replacement=other if is_sure else None,
            suggestions=() if is_sure else [other],
        )
    return SILENT


def _is_listed(key: str, one: Declaration) -> bool:
    return key in one.keys and one.subject == "dependency" and not one.is_weak


def _has_relative(view: RepositoryView, key: str, anchor: Declared) -> bool:
    """Returns True if another package carries the name on, as `ioredis` does for Redis."""
    others = (one for other, own in declared.all_now(view).items() if key in other for one in own)
    return len(key) > 3 and any(
        one.declaration.name != anchor.declaration.name and one.declaration.subject != "program" for one in others
    )


def _is_use(found: Occurrence) -> bool:
    return is_live(found) and not found.path.rpartition("/")[2].endswith("ignore")


KIND = Kind(
    "dependency",
    ("command", "line"),
    extract,
    judge,
    Sample(
        "Stack: zustand",
        {"web/package.json": '{"dependencies": {"zustand": "^4.5.0"}}\n'},
        {"web/package.json": "{}\n"},
        "removed",
    ),
)
