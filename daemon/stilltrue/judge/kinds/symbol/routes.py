"""An HTTP route, which a string in the code or the path of a file defines."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from stilltrue.git.log import Change
from stilltrue.index.batch import gather
from stilltrue.index.file_roles import is_searched
from stilltrue.index.readers.comments import is_live
from stilltrue.index.view import RepositoryView
from stilltrue.index.words import CODE, Occurrence
from stilltrue.judge import swaps, tracer
from stilltrue.judge.case import SILENT, Case, Verdict, silent
from stilltrue.language import names
from stilltrue.model import Reference
from stilltrue.notes.terms.mention import Mention
from stilltrue.text.patterns import lazy

_METHODS = "GET|POST|PUT|PATCH|DELETE"
_PATH = r"/[\w{}:<>\[\]./-]*[\w}>\]]"
_REQUEST = lazy(rf"\b({_METHODS})[`*| ]+({_PATH})|(?:localhost|127\.0\.0\.1):\d+({_PATH})")
_LONE = lazy(r"/[a-z][\w-]*(?:/[\w{}:<>\[\]-]+)+")
_PARAMETER = lazy(r"[:{<\[*$].*|\d+")
_ROUTING = lazy(
    r"(?i)(?:\b(?:get|post|put|patch|delete|all|use|match|mount|path|url|nest|group|websocket|ws)|route\w*|"
    r"mapping|handle\w*|map[a-z]+|http[a-z]+|controller)\s*[(:=]?\s*\(?\s*(?:(?:value|path)\s*=\s*)?[rf]?$"
)
_CLIENT = lazy(r"(?i)\b(?:await|return|fetch|axios|client|requests|http|api)\b[\w.<>\[\] ]*\(\s*f?$|\w\s=\s.*\.get\(")
_FILE_ROUTES = lazy(
    r"(?:^|/)(?:app|pages|routes|server)/(.*?)(?:/(?:route|page|index|\+server|\+page))?\.(?:[jt]sx?|svelte|vue)$"
)
_SHAPE = lazy(r"[\w./-]*\w")
_SCOPE = CODE._replace(most=60)


def extract(mention: Mention) -> Iterator[Reference]:
    found = (
        [(one[1] or "", one.span(2 if one[1] else 3), one.start()) for one in _REQUEST.finditer(mention.text)]
        if mention.around
        else []
    )
    if not mention.around and _LONE.fullmatch(mention.text):
        found = [("", (0, len(mention.text)), 0)]
    for method, span, start in found:
        path = mention.text[span[0] : span[1]]
        if any(part != "*" for part in segments(path)) and names.extension(path) not in names.EXTENSIONS:
            yield mention.part("symbol", span, path, (start, span[1]), form="code", details={"route": method})


def judge(case: Case, view: RepositoryView) -> Verdict:
    path, method = case.reference.target, case.reference.details["route"]
    if not method and view.files.is_tracked(path.strip("/")):
        return SILENT
    route, words = segments(path), _words(path)
    last = next(part for part in reversed(route) if part != "*")
    if file := next((file for file in _files(view, last, is_gone=False) if _serves(file, route)), None):
        return Verdict("holds", file)
    view.words.expect(*words)
    defines = partial(_defines, route, method)
    for word in words:
        if found := view.words.find(word, defines, _SCOPE):
            return Verdict("holds", found.path, word=word)
    if any(view.words.find(word, partial(_may_serve, route, method), _SCOPE) for word in words):
        return silent("still-used")
    gone = [file for file in _files(view, last, is_gone=True) if _serves(file, route)]
    for file in (file for file in gone if any(view.past.had(date.id, file) for date in view.past.dates(case))):
        return _of_file(view, path, file)
    for word, anchors in zip(
        words, gather(lambda word: tracer.grounded(view, case, word, defines, CODE), words), strict=True
    ):
        if anchors and (
            change := tracer.last_loss(view, [one.path for one in anchors], word, f"{method} {path}", defines, CODE)
        ):
            message = f"the route {f'{method} {path}'.strip()} was removed (it was in {change.path})"
            verdict = Verdict("removed", change.path, message, change.commit, word=word, line=anchors[0].line)
            for swap in swaps.swaps(view.past.blob(change.old_blob), tracer.new_side(view, change), word, _SHAPE)[:1]:
                if (new := path.replace(word, swap.word)) != path and not word.endswith(swap.word):
                    return (
                        verdict._replace(status="moved", message=f"the route {path} is now {new}", replacement=new)
                        if swap.is_sure
                        else verdict._replace(suggestions=[new])
                    )
            # A route that was split into a prefix and a rest is still served.
            return SILENT if _is_split(view, change, last, anchors[0]) else verdict
    return SILENT


def _of_file(view: RepositoryView, path: str, file: str) -> Verdict:
    outcome = view.history.outcome(file)
    if not outcome or not outcome.commit:
        return SILENT
    verdict = Verdict("removed", file, f"the route {path} was removed (it was {file})", outcome.commit, word=path)
    new = _served(outcome.successor) if outcome.successor else None
    if new is None:
        return SILENT if outcome.successor else verdict
    route = "/" + "/".join(new)
    return verdict._replace(
        status="moved", message=f"the route {path} is now {route}", replacement=None if "*" in new else route
    )


def _is_split(view: RepositoryView, change: Change, last: str, anchor: Occurrence) -> bool:
    quoted = re.compile(rb"""["':/]%s["'/,\s]""" % re.escape(last.encode()))
    whole = (re.split("[\"'`]", anchor.before)[-1] + anchor.word + re.split("[\"'`]", anchor.after)[0]).encode()
    same = re.compile(rb"""["'`]%s["'`]""" % re.escape(whole))  # the same path under another method
    for one in view.past.changes_in(change.commit)[:300]:
        added = (
            set(view.past.blob(one.new_blob).split(b"\n")).difference(view.past.blob(one.old_blob).split(b"\n"))
            if CODE.has(one.path) and is_searched(one.path)
            else ()
        )
        if any(
            quoted.search(line)
            and not same.search(line)
            and re.search(rb"(?i)rout|prefix|mapping|group|resources?\b|\.(?:get|post|use)\(", line)
            for line in added
        ):
            return True
    return False


def segments(path: str) -> list[str]:
    return ["*" if _PARAMETER.fullmatch(part) else part for part in path.partition("?")[0].split("/") if part]


def _words(path: str) -> list[str]:
    """Returns what a string that defines the route would have in it, whichever prefix the router adds."""
    run = next(run for run in reversed("/".join(segments(path)).split("*")) if run.strip("/")).strip("/").split("/")
    return ["/".join(run[-2:]), f"/{run[-1]}"] if len(run) > 1 else [f"/{run[-1]}", *_whole_first(path, run[-1])]


def _whole_first(path: str, last: str) -> list[str]:
    """Returns the last segment without its slash if it follows a parameter such as `:id`, so that a search finds it."""
    return [last] if re.search(rf":\w+/{re.escape(last)}\b", path) else []


def _string_around(found: Occurrence) -> tuple[str, list[str]] | None:
    """Returns the code before the string that the word stands in, and that string's segments."""
    start = re.search(r"""["'`](?:[A-Z]+ )?([^"'`\s]*)$""", found.before)
    end = re.match(r"""([^"'`\s]*)["'`]""", found.after)
    if not start or not end or not is_live(found):
        return None
    lead = found.before[: start.start()]
    if not lead.strip():  # the call opens on the line above
        lead = found.source[max(0, found.offset - 300) : found.offset - len(found.before)].rstrip().rpartition("\n")[2]
    return lead, segments(start[1] + found.word + end[1])


def _may_serve(route: Sequence[str], method: str, found: Occurrence) -> bool:
    """Returns True for any string that ends the route, unless it is a definition for another method."""
    if not (string := _string_around(found)) or not string[1]:
        return False
    lead, own = string
    named = re.findall(
        rf"(?i)(?<![a-z])({_METHODS})(?=mapping|\s*[(\s\"'`])", f"{lead[-30:]}{found.before[-30:]} {found.after}"
    )
    if method and named and _ROUTING.search(lead) and method not in (name.upper() for name in named):
        return False
    fixed = list(route[: max(at for at, part in enumerate(route) if part != "*") + 1])
    return any(whole[-len(own) :] == own or own[-len(whole) :] == whole for whole in (list(route), fixed))


def _defines(route: Sequence[str], method: str, found: Occurrence) -> bool:
    string = _string_around(found)
    is_routing = string and _ROUTING.search(string[0]) and not _CLIENT.search(string[0])
    return bool(
        string and is_routing and list(route[-len(string[1]) :]) == string[1] and _may_serve(route, method, found)
    )


def _files(view: RepositoryView, name: str, is_gone: bool) -> list[str]:
    """Returns the files that could serve a route with this last name, by the rules of Next.js and its like."""
    if is_gone:
        named = [
            *view.history.ending_in(name),
            *(path for end in ("ts", "js", "tsx") for path in view.history.ending_in(f"{name}.{end}")),
        ]
        inner = [row.path for folder in named if _is_routed(folder) for row in view.history.removals_under(folder)]
        return [path for path in (*named, *inner) if not view.files.is_tracked(path)]
    folders = [folder for folder in view.files.ending_in(name) if _is_routed(folder)]
    return [
        *view.files.with_stem(name),
        *(path for folder in folders[:6] for path in view.files.matching(f"{folder}/**")),
    ]


def _is_routed(folder: str) -> bool:
    return _FILE_ROUTES.search(f"{folder}.ts") is not None


def _served(file: str) -> list[str] | None:
    found = _FILE_ROUTES.search(file)
    if not found or not re.search(r"(?:^|/)pages/|/(?:route|page|\+server|\+page)\.\w+$|server/api/", file):
        return None
    return [part for part in segments(found[1]) if not part.startswith("(")]


def _serves(file: str, route: Sequence[str]) -> bool:
    return _served(file) == list(route)
