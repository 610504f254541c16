"""Work that a note calls pending or in force, and that git shows to be over. The event must come after the note."""

import re
from collections.abc import Iterable

from stilltrue.git.log import Message
from stilltrue.index.view import RepositoryView
from stilltrue.judge.case import SILENT, Case, Verdict, silent
from stilltrue.judge.kinds.kind import Kind, Sample
from stilltrue.judge.kinds.work import claims
from stilltrue.model import Commit

# What GitHub, GitLab, Gitea, Bitbucket and Azure write into the commit that merges or squashes a request.
_MERGES = (
    r"\AMerge pull request #{0}\b|\A(?!Revert\b).*\((?:pull request )?[#!]{0}\)(?: from \S+ into \S+)?$|"
    r"^See merge request \S*!{0}$|\AMerged PR {0}:"
)
_CLOSES = (
    r"(?i)(?<!not )(?<!n't )(?<!partially )(?<!partly )"
    r"\b(?:clos|fix|resolv)(?:e|es|ed|ing)?:? (?:#\d+,? (?:and )?)*#{0}\b"
)
_MERGES_BRANCH = (
    r"\AMerge (?:(?:remote-tracking )?branch '(?:[\w-]+/)?{0}'(?! of )|pull request .* from (?:[\w.-]+/)?{0}(?!\S))"
)
_GOES_ON = silent("goes-on")


def judge(case: Case, view: RepositoryView) -> Verdict:
    if view.head is None or view.is_user_level or not view.past.dates(case):
        return SILENT
    ways = {"branch": _branch, "unreleased": _unreleased, "latest": _latest, "tag": _tag, "commit": _commit}
    return ways.get(case.reference.details["how"], _numbered)(view, case)


def _numbered(view: RepositoryView, case: Case) -> Verdict:
    target, how, project = case.reference.target, case.reference.details["how"], case.reference.details["project"]
    if project:
        with view.work.refs() as refs:
            if project not in refs.projects():
                return silent("other-project")
    messages = view.work.saying(target, f"PR {target[1:]}:")
    for sort, pattern, happened in (("request", _MERGES, "merged"), ("issue", _CLOSES, "closed")):
        events = _matching(messages, pattern.format(target[1:])) if how in (sort, "either") else []
        # A request's own commit can bring the note that calls it open.
        if event := _first_in_force(view, case, events, may_be_own=sort == "request"):
            return _over(case, f"{target} was {happened} on {view.work.default[0]}", event)
    return _GOES_ON._replace(watch=[("", target[1:])])


def _commit(view: RepositoryView, case: Case) -> Verdict:
    words = f"reverts commit {case.reference.target.lower()}"
    if event := _first_in_force(view, case, view.work.saying(words)):
        return _over(case, f"commit {case.reference.target[:7]} was reverted", event)
    return _GOES_ON._replace(watch=[("", words)])


def _branch(view: RepositoryView, case: Case) -> Verdict:
    name, (default, trunk) = case.reference.target, view.work.default
    if name == default or view.files.is_known(name):
        return SILENT
    with view.work.refs() as refs:
        tips = refs.branch(name)
        is_seen = view.work.has_seen(f"refs/heads/{name}", bool(tips)) or name in refs.checked_out
        if not claims.LASTING.fullmatch(name) and all(view.work.leads_to(tip, trunk) for tip in tips):
            merges = _matching(view.work.saying(name), _MERGES_BRANCH.format(re.escape(name)))
            event = _first_in_force(view, case, merges)
            if not event and tips and refs.was_committed_on(name):  # it was merged without a commit that says so
                event = last if _is_later(view, case, last := refs.commit(tips[0]), may_be_own=True) else None
            if event:
                return _over(case, f"the branch {name} was merged into {default}", event)
        if tips or not is_seen or name in refs.tags():
            return (_GOES_ON if tips else silent("unseen"))._replace(watch=[("", name)])
    return Verdict("removed", "", f"the branch {name} was deleted", word=name)


def _tag(view: RepositoryView, case: Case) -> Verdict:
    name = case.reference.target
    with view.work.refs() as refs:
        is_there = name in refs.tags()
    if not view.work.has_seen(f"refs/tags/{name}", is_there):
        return silent("unseen")
    return _GOES_ON if is_there else Verdict("removed", "", f"the tag {name} was deleted", word=name)


def _unreleased(view: RepositoryView, case: Case) -> Verdict:
    with view.work.refs() as refs:
        for tag in (tag for tag in refs.tags() if tag.lstrip("v") == case.reference.target.lstrip("v")):
            if _is_released_later(view, case, commit := refs.tagged(tag)):
                return _over(case, f"{tag} was tagged", commit)
    return _GOES_ON


def _latest(view: RepositoryView, case: Case) -> Verdict:
    def numbers(tag: str) -> list[int]:
        return [int(part[:9]) for part in re.findall(r"\d+", tag)]

    name = case.reference.target
    with view.work.refs() as refs:
        alike = [tag for tag in refs.tags() if re.sub(r"\d+", "0", tag) == re.sub(r"\d+", "0", name)]
        newest = max(alike, key=numbers, default=name)
        if name in alike and newest != name and _is_released_later(view, case, commit := refs.tagged(newest)):
            return _over(case, f"the latest tag is {newest}, no longer {name}", commit)._replace(suggestions=[newest])
    return _GOES_ON


def _is_released_later(view: RepositoryView, case: Case, commit: Commit) -> bool:
    return view.work.leads_to(commit.id, view.work.default[1]) and _is_later(view, case, commit, may_be_own=True)


def _matching(messages: Iterable[Message], pattern: str) -> list[Message]:
    return [one for one in messages if re.search(pattern, one.text, re.MULTILINE)]


def _first_in_force(
    view: RepositoryView, case: Case, events: Iterable[Message], may_be_own: bool = False
) -> Commit | None:
    """Returns the first of these commits that came after the note and has not been taken back."""
    commits = (one.commit for one in events if _is_later(view, case, one.commit, may_be_own))
    return next((commit for commit in commits if not _is_reverted(view, commit)), None)


def _is_reverted(view: RepositoryView, commit: Commit, depth: int = 3) -> bool:
    reverts = view.work.saying(f"reverts commit {commit.id}") if depth else []
    return any(not _is_reverted(view, one.commit, depth - 1) for one in reverts)


def _is_later(view: RepositoryView, case: Case, commit: Commit, may_be_own: bool) -> bool:
    written = view.past.dates(case)[0]
    if commit.id == written.id:
        return may_be_own and (bool(case.written()) or case.reference.details["how"] == "branch")
    return not view.work.leads_to(commit.id, [written.id])


def _over(case: Case, message: str, event: Commit) -> Verdict:
    return Verdict("outdated", "", message, event, word=case.reference.target)


KIND = Kind(
    "git",
    ("line",),
    claims.extract,
    judge,
    Sample("PR #330 is still open.", {}, {"cart.txt": "cart\n"}, "outdated", subject="Add the cart (#330)"),
    names_files=True,
)
