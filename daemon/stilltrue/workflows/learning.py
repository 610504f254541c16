"""Drafts workflows from history: the words that commit messages share, and the files that those commits touch."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from stilltrue.git import log
from stilltrue.language import words
from stilltrue.model import Commit
from stilltrue.notes import locations, workflows

MIN_COMMITS = 3
_SHORT = 30  # commits, which are too few to hold any back
MAX_FILES = 25  # a commit that touches more is a sweep, not a kind of change
_NOISE = re.compile(r"(?i)(?:^|/)(?:changelog[^/]*|[^/]*\.lock|[^/]*-lock\.\w+|go\.sum)$")
_TEST = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*[._](?:test|spec)\.\w+)$")
_VERBS = (
    "add fix change remove refactor improve support implement feat chore wip merge revert test doc clean move rename "
    "allow handle show set"
)
_VAGUE = frozenset(
    words.terms(f"{_VERBS} file code error issue bug more better now missing minor small initial work default pr")
)


class CommitSummary(NamedTuple):
    """One commit, as what it says and where it works. A new file is its folder with a pattern."""

    commit: Commit
    phrases: dict[str, str]  # by their stems
    places: frozenset[str]


class WorkflowDraft(NamedTuple):
    title: str
    cues: list[str]
    places: list[str]  # most often touched first
    sources: list[Commit]

    @property
    def name(self) -> str:
        return "-".join(words.tokens(self.title))[:60].strip("-") or self.sources[0].id[:7]


def summarise(changes: Iterable[log.Change], present: Collection[str]) -> list[CommitSummary]:
    folders = {posixpath.dirname(path) for path in present}
    found = []
    for commit, group in groupby(changes, key=lambda change: change.commit):
        own = [
            c
            for c in group
            if c.status != "D"
            and not _NOISE.search(c.path)
            and not locations.classify("", c.path)
            and c.path.isprintable()
            and "`" not in c.path
        ]
        new = {_slot(c.path) for c in own if c.status == "A" and posixpath.dirname(c.path) in folders}
        if len(own) <= MAX_FILES:
            found.append(
                CommitSummary(
                    commit,
                    _phrases(commit.subject),
                    frozenset(new | {c.path for c in own if c.status != "A" and c.path in present}),
                )
            )
    return found


def recurring(history: Sequence[CommitSummary], limit: int) -> list[WorkflowDraft]:
    by_phrase: dict[str, list[CommitSummary]] = {}
    for edit in history:
        for phrase in edit.phrases if edit.places else ():
            by_phrase.setdefault(phrase, []).append(edit)
    usual = Counter(place for edit in history for place in edit.places)
    scored = []
    for phrase, group in by_phrase.items():
        counts = Counter(place for edit in group for place in edit.places)
        typical = [
            place
            for place, n in sorted(counts.items(), key=lambda row: (-row[1], row[0]))
            if n >= max(MIN_COMMITS, 0.4 * len(group))
        ][:8]
        together = [edit for edit in group if len(edit.places.intersection(typical)) >= 2]
        # In a short history everything is frequent. In a long one, a file that every commit touches says nothing.
        telling = len(history) < _SHORT or any(
            counts[place] / len(group) >= 2 * usual[place] / len(history) for place in typical
        )
        is_proven = len(history) < _SHORT or (_is_distinctive(phrase, group, typical) and _predicts(group))
        if len(together) >= MIN_COMMITS and telling and is_proven:
            scored.append((len(together) ** 2 / len(group), phrase.count(" "), phrase, typical, together))
    drafts: list[WorkflowDraft] = []
    for *_, phrase, typical, together in sorted(scored, key=lambda row: row[:3], reverse=True):
        cue = Counter(edit.phrases[phrase] for edit in together).most_common(1)[0][0]
        twin = next((d for d in drafts if len(set(d.places) & set(typical)) * 2 > len({*d.places, *typical})), None)
        if twin is None:
            drafts.append(WorkflowDraft(_title(cue, together), [cue], typical, [edit.commit for edit in together[:10]]))
        elif len(twin.cues) < 4 and not any(cue in known or known in cue for known in twin.cues):
            twin.cues.append(cue)
    return drafts[:limit]


def _is_distinctive(phrase: str, group: Sequence[CommitSummary], places: Collection[str]) -> bool:
    """Returns True if most commits with these words touch these places. A single word needs stronger evidence."""
    share = sum(not edit.places.isdisjoint(places) for edit in group) / max(len(group), 1)
    is_name = any(
        phrase in map(words.stem, words.tokens(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", place))) for place in places
    )
    return share >= 0.6 if " " in phrase or is_name or not phrase.isascii() else share >= 0.9 and len(group) >= 6


def _predicts(group: Sequence[CommitSummary]) -> bool:
    """Returns True if the older of these commits would have named the files of the newest third."""
    held, older = group[: max(1, len(group) // 3)], group[max(1, len(group) // 3) :]
    counts = Counter(place for edit in older for place in edit.places)
    named = {place for place, number in counts.most_common(8) if number >= max(2, 0.4 * len(older))}
    return bool(named) and sum(len(named & edit.places) for edit in held) >= 0.4 * len(named) * len(held)


def single(own: Sequence[CommitSummary], history: Sequence[CommitSummary]) -> WorkflowDraft:
    places, phrases = (
        {place for edit in own for place in edit.places},
        {k: v for edit in own for k, v in edit.phrases.items()},
    )
    saying = {key: [*own, *(edit for edit in history if key in edit.phrases and edit not in own)] for key in phrases}
    fitting = [phrase for key, phrase in phrases.items() if _is_distinctive(key, saying[key], places)]
    cues = [phrase for phrase in fitting if " " in phrase][:3] or fitting[:3]
    title = _without_prefix(own[-1].commit.subject)
    return WorkflowDraft(
        title[:1].upper() + title[1:],
        cues or [title],
        sorted({p for edit in own for p in edit.places}),
        [edit.commit for edit in own],
    )


def step(place: str) -> str:
    folder, pattern = posixpath.split(place)
    return f"Put the new `{pattern}` file in `{folder or '.'}/`." if "*" in pattern else f"Update `{place}`."


def render(draft: WorkflowDraft, present: Collection[str], scripts: Collection[str], head: str) -> str:
    tests = [place for place in draft.places if _TEST.search(place) and "*" not in place]
    stems = {posixpath.basename(place).partition(".")[0] for place in draft.places} - {"index", "__init__", "main", "*"}
    tests += (
        path
        for path in sorted(present)
        if _TEST.search(path) and re.sub(r"^test_|[._](?:test|spec)?\.?\w+$", "", posixpath.basename(path)) in stems
    )
    checks = [
        f"`{command}`" for command in dict.fromkeys(filter(None, (_command(path, scripts) for path in tests[:4])))
    ]
    whole = [f"`{command}`" for command in scripts][:1]
    sections = {"Steps": map(step, draft.places), "Checks": checks or whole}
    return workflows.render(
        draft.title,
        {"cues": draft.cues, "exclude": ()},
        head,
        [commit.id for commit in draft.sources],
        sections,
    )


def _command(test: str, scripts: Collection[str]) -> str | None:
    if re.search(r"[^\w./@+-]", test) or test.startswith("-"):
        return None
    if test.endswith(".go"):
        return f"go test ./{posixpath.dirname(test)}"
    runner = {"py": "pytest", "rb": "bundle exec rspec" if "_spec" in test else "ruby -Itest"}.get(
        test.rpartition(".")[2]
    )
    return f"{runner} {test}" if runner else f"npm test -- {test}" if "npm test" in scripts else None


def _slot(path: str) -> str:
    folder, name = posixpath.split(path)
    return posixpath.join(folder, ("test_*" if name.startswith("test_") else "*") + posixpath.splitext(name)[1])


def _without_prefix(subject: str) -> str:
    return re.sub(r"^\w+(?:\([^)]*\))?!?: *|\s*\(#\d+\)|[`<>]", "", subject).strip()


def _phrases(subject: str) -> dict[str, str]:
    scope = re.match(r"\w+\(([^)]*)\)", subject)
    tokens = words.tokens(f"{scope[1] if scope else ''} the {_without_prefix(subject)}")
    telling = [
        t if t.isascii() and len(t) > 2 and not t[0].isdigit() and set(words.terms(t)) - _VAGUE else "" for t in tokens
    ]
    found = [*filter(None, telling), *(f"{a} {b}" for a, b in pairwise(telling) if a and b)]
    found += (term for token in tokens if not token.isascii() for term in words.terms(token) if not term.isascii())
    return {" ".join(map(words.stem, phrase.split())): phrase for phrase in found}


def _title(cue: str, group: Sequence[CommitSummary]) -> str:
    verbs = Counter(_without_prefix(edit.commit.subject).partition(" ")[0].lower() for edit in group)
    verb, times = verbs.most_common(1)[0]
    is_usual = times * 2 > len(group) and verb in (*_VERBS.split(), "bump", "update")
    return f"{verb.capitalize() if is_usual else 'Change'} {cue}"
