"""The verdict on a name: the code defined it when the memory named it, and no code uses it now."""

import re
from functools import partial
from itertools import islice

from stilltrue.git.log import Change
from stilltrue.index.file_roles import role_of
from stilltrue.index.readers.comments import is_live, is_used
from stilltrue.index.readers.definitions import definition, is_declared, is_local
from stilltrue.index.readers.manifests.table import is_manifest
from stilltrue.index.source_text import source_text
from stilltrue.index.view import RepositoryView, shared
from stilltrue.index.words import CODE, Occurrence, Scope
from stilltrue.judge import near_names, swaps, tracer
from stilltrue.judge.case import SILENT, Case, Verdict, silent
from stilltrue.language import names
from stilltrue.model import Form
from stilltrue.text.patterns import lazy

_BESIDE_CODE = Scope(("test", "sample", "record", "prose"), most=40, is_sample=True)
_STILL_USED = silent("still-used")
_OWN = Scope(("code", "test"))
_SKILL = lazy(r"\.[\w-]+/skills/[^/]+/")  # the names in one skill's scripts are nothing to another
_DECLARES = lazy(
    r"^(?:[A-Z]\w* ?=|(?:export|pub|public|private|internal|static|async|def|class|func|function|fn|fun|type|"
    r"interface|struct|enum|module)\b)"
)
_KEY_SHAPE = lazy(r"\w[\w.:-]*\w")
# A CI service, the system or a common tool gives these their meaning, whether or not this code reads them.
_SUPPLIED = lazy(
    r"(?:GITHUB|GH|RUNNER|ACTIONS|CI|GITLAB|CIRCLE|BUILDKITE|TRAVIS|JENKINS|VERCEL|NETLIFY|XDG|LC|LD|DYLD|GIT|SSH|NODE|NPM|"
    r"CARGO|RUST|UV|PIP|AWS|DOCKER|COMPOSE|RAILS|BUNDLE|DOTNET|ASPNETCORE|GRADLE|OTEL|CLAUDE_(?:CODE|PROJECT|PLUGIN))_|"
    r"(?:JAVA|ANDROID)_HOME|HTTPS?_PROXY|NO_(?:PROXY|COLOR)|FORCE_COLOR|CGO_ENABLED|VIRTUAL_ENV"
)


def judge(case: Case, view: RepositoryView) -> Verdict:
    name = case.reference.target
    if standing := _in_the_code(view, name, case.reference.form):
        return standing
    survivor = view.words.find(name, is_declared, _BESIDE_CODE) or view.words.find(name, is_live, _BESIDE_CODE)
    if survivor and is_declared(survivor):
        return Verdict("holds", survivor.path, word=name) if case.reference.form == "span" else _STILL_USED
    if _SUPPLIED.match(name):
        return SILENT
    is_anchor, scope = partial(_is_anchor, case), _OWN if case.reference.form == "span" and not survivor else CODE
    if committed := view.words.find_committed(name, is_anchor, scope):
        if found := view.words.find_uncommitted(name, is_used, scope):
            return Verdict("holds", found.path, word=name) if definition(found) else _STILL_USED
        return _removed(committed)._replace(uncommitted=True)
    anchors = tracer.grounded(view, case, name, is_anchor, scope) or _of_undated_note(view, case, scope)
    if not anchors:
        is_own = case.reference.form == "span" and case.file.role != "procedure"
        if is_own and (swap := tracer.swapped(view, case, name)).is_finding:
            return swap
        return _STILL_USED if survivor else _namesake(view, case) or silent("never-here")
    anchor = min(anchors, key=lambda one: (role_of(one.path) != "code", not is_declared(one)))
    scope = Scope((role_of(anchor.path),))
    paths = [one.path for one in (anchor, *anchors) if scope.has(one.path)]
    if not (last := tracer.last_loss(view, paths, name, "uses", is_used, scope)):
        return SILENT
    changes = [tracer.loss(view, anchor.path, name, "uses", is_used), last]
    verdict = renamed(view, case, _removed(anchor)._replace(broken_by=last.commit), list(filter(None, changes)))
    # A variable of the environment and a key such as `cart-updated` are the same wherever they stand.
    is_named = case.reference.form == "span" or name.isupper() or not name.isidentifier()
    is_swapped = verdict.status == "moved" and role_of(anchor.path) == "code"
    return verdict if is_named or is_swapped else verdict._replace(basis="mention")


@shared
def _in_the_code(view: RepositoryView, name: str, form: Form) -> Verdict | None:
    """Judges a name by the current code. A definition makes it hold, and any other use only prevents a finding."""

    def defines(found: Occurrence) -> bool:
        how = definition(found)
        is_firm = form == "span" or how == "declared" or (form == "code" and how != "assigned")
        return how is not None and is_firm and not is_manifest(found.path) and not is_local(found)

    # Files with a keyword before the name come first.
    if found := view.words.find(name, defines, CODE._replace(most=8 if form == "span" else 1, is_sample=True)):
        return Verdict("holds", found.path, word=name)
    return _STILL_USED if view.words.find(name, is_used, CODE) else None


def renamed(view: RepositoryView, case: Case, verdict: Verdict, changes: list[Change]) -> Verdict:
    """Adds the name that took the old one's place in these changes, if the code still has it."""
    name, text = case.reference.target, case.reference.text
    shape = swaps.IDENTIFIER if name.isidentifier() else _KEY_SHAPE
    found: dict[str, bool] = {}
    for change in changes:
        old = view.past.blob(change.old_blob)
        for swap in swaps.swaps(old, tracer.new_side(view, change), name, shape):
            is_new = not tracer.accepted(change.path, old, swap.word, is_live)
            if is_new or swap.is_sure:
                found.setdefault(swap.word, swap.is_sure and is_new)
    if changes and not any(found.values()) and view.may_suggest(name):
        likely = _likely(view, name, changes[0], shape)
        found = dict.fromkeys((*(word for word in likely if word in found), *found, *likely), False)
    view.words.expect(*found)
    alive = [word for word in found if view.words.find(word, is_live, _OWN)]
    written = [re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", word, text, count=1) for word in alive]
    if alive and found[alive[0]]:
        return verdict._replace(
            status="moved", message=f"{name} is now {alive[0]} (it was in {verdict.path})", replacement=written[0]
        )
    return verdict._replace(suggestions=written[:3])


def _likely(view: RepositoryView, name: str, change: Change, shape: re.Pattern[str]) -> list[str]:
    """Returns related names that the callers use now or that the commit defined, then namesakes in the same file."""
    old, new = view.past.blob(change.old_blob), tracer.new_side(view, change)
    before = set(shape.findall(source_text(old)))
    called = tracer.stand_ins(view, change, name, shape)
    added = view.past.remember(change.commit, f"defines near {change.path}", lambda: _added(view, change))
    own = [word for word, path in added if path == change.path]
    related = near_names.closest(name, (word for word, _ in added), near_names.RELATED)
    kept = near_names.closest(name, before.intersection(shape.findall(source_text(new))))
    return [
        *(word for word in called if word in dict(added) or near_names.likeness(name, word) >= near_names.RELATED),
        *related[:3],
        *(own if len(own) == 1 else ()),
        *[word for word in kept if tracer.accepted(change.path, new, word, lambda one: bool(definition(one)))][:2],
    ]


def _added(view: RepositoryView, change: Change) -> list[tuple[str, str]]:
    """Returns each name that the commit declared in a file of the same sort, with that file."""
    found: list[tuple[str, str]] = []
    ending = names.extension(change.path)
    for one in view.lines.nearest(change.commit, change.path, lambda c: CODE.has(c.path) and c.path.endswith(ending))[
        :20
    ]:
        lines = view.lines.of(one)
        known = set(swaps.IDENTIFIER.findall("\n".join(lines.removed)))
        for line in lines.added[:1500]:
            words = (
                word for word in swaps.IDENTIFIER.finditer(line, 0, 80) if len(word[0]) > 3 and word[0] not in known
            )
            spots = (Occurrence(one.path, line, word.start(), word[0]) for word in words if _DECLARES.search(line))
            found += islice(((spot.word, one.path) for spot in spots if is_declared(spot)), 1)
    return found[:300]


def _removed(anchor: Occurrence) -> Verdict:
    message = f"{anchor.word} is no longer in the code (it was in {anchor.path})"
    return Verdict("removed", anchor.path, message, word=anchor.word, line=anchor.line)


def _is_anchor(case: Case, found: Occurrence) -> bool:
    """Returns True if a definition can anchor the name. Outside a code span, a field or local variable cannot."""
    if (
        names.is_foreign(found.path)
        or found.path.startswith((".github/", ".gitlab-ci", ".circleci/"))
        or is_manifest(found.path)
        or is_local(found)
        or (
            (skill := _SKILL.match(found.path))
            and case.file.role == "procedure"
            and not case.file.name.startswith(skill[0])
        )
    ):
        return False
    how = definition(found)
    if role_of(found.path) == "test":
        return how == "declared" or (how == "read" and case.reference.form == "span")
    is_firm = case.reference.form == "span" or found.word.isupper() or not found.word.isidentifier()
    return how is not None and (how != "assigned" or is_firm)


def _of_undated_note(view: RepositoryView, case: Case, scope: Scope) -> list[Occurrence]:
    """Returns a name's anchors in any recent version of the code. It is for untracked notes, which git cannot date."""
    if case.reference.form != "span" or view.files.is_tracked(case.file.name):
        return []
    name = case.reference.target
    versions = ((path, view.past.read(at, path)) for path, at in view.past.files_that_had(name) if scope.has(path))
    return [one for version in versions for one in tracer.accepted(*version, name, partial(_is_anchor, case))]


def _namesake(view: RepositoryView, case: Case) -> Verdict | None:
    """Warns of a name that the code lacks, if it declares the same name without one of the words in its middle."""
    reference, words = case.reference, swaps.split(case.reference.target)
    name = reference.target
    is_claim = reference.form == "span" and reference.text.removesuffix("()") == name and case.file.role != "procedure"
    if not is_claim or len(words) < 3 or not name.isidentifier() or names.is_placeholder("_".join(words)):
        return None
    glue = "_" if "_" in name else ""
    candidates = [glue.join(words[:at] + words[at + 1 :]) for at in range(1, len(words) - 1)]
    if view.words.find(name, lambda _: True):
        return None
    view.words.expect(*candidates)
    found = next(
        filter(
            None, (view.words.find(word, is_declared, CODE._replace(most=5, is_sample=True)) for word in candidates)
        ),
        None,
    )
    if found is None or any(view.past.files_with(date, name) for date in view.past.dates(case)):
        return None
    message, suggestion = f"{name} is not in the code, but {found.word} is", reference.text.replace(name, found.word)
    return Verdict("unknown", found.path, message, word=name, line=found.line, suggestions=[suggestion])
