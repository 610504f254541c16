"""A place within a file: a line, a heading, or the definition of a name."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache, partial
from urllib.parse import unquote

from stilltrue.index.files import decoded
from stilltrue.index.readers.comments import is_live
from stilltrue.index.readers.definitions import is_declared
from stilltrue.index.source_text import source_text
from stilltrue.index.view import RepositoryView
from stilltrue.index.words import CODE
from stilltrue.judge import near_names, tracer
from stilltrue.judge.case import SILENT, Case, Verdict
from stilltrue.judge.kinds.kind import Kind, Sample
from stilltrue.judge.kinds.path import within
from stilltrue.language import names
from stilltrue.model import Reference
from stilltrue.notes.terms.mention import Mention, weaker
from stilltrue.system.digests import digest_of
from stilltrue.text.patterns import lazy

_LINE = lazy(r"(?::L?|#L)(\d{1,7})(?:[–-]L?(\d{1,7}))?")
_NAME = lazy(r":([A-Za-z_][\w.]*)(?:\(\))?")
_IN_FILE = lazy(
    r"`\**(?: (?:class|function|method|struct|type|interface|hook|constant|enum|helper))?(?: \(?(?:is |"
    r"are )?(?:(?:defined|declared|implemented|located|lives?|exported) )?(?:in|from) | \()[`\[]*"
)
_MOVED_LINES = 25  # a line that has moved less than this is still on the reader's screen
_HEADING = lazy(r"(?m)^(?: {0,3}#{1,6}[ \t]+(.*?)[ \t#]*|(\S.*)\n {0,3}(?:={3,}|-{3,})[ \t]*)$")


def extract(mention: Mention) -> Iterator[Reference]:
    if mention.around:
        yield from _definitions(mention)
        return
    fragment = mention.fragment
    text = mention.text if mention.text.endswith(fragment) else mention.text + fragment
    if line := _LINE.match(fragment):
        yield mention.reference("place", mention.value, text=text, details={"line": int(line[1])})
    elif (
        fragment.startswith("#")
        and len(fragment) > 1
        and (not mention.value or names.extension(mention.value) in ("md", "mdx", "mdc"))
    ):
        yield mention.reference("place", mention.value, text=text, details={"heading": unquote(fragment[1:]).lower()})
    elif name := _NAME.fullmatch(fragment):
        yield mention.reference("place", mention.value, text=text, details={"name": name[1].rpartition(".")[2]})


def judge(case: Case, view: RepositoryView) -> Verdict:
    details, target = case.reference.details, case.reference.target
    path = within.resolve(view, case, target) if target and view.head else case.file.name
    if not view.head or not path or not view.files.is_tracked(path) or view.files.is_folder(path):
        return SILENT
    if (data := view.files.read(path)) is None:
        return SILENT
    return (_line if "line" in details else _heading if "heading" in details else _name)(view, case, path, data)


def _definitions(line: Mention) -> Iterator[Reference]:
    """Reads "`x` is defined in `file`" and its like."""
    assert line.around
    files = {
        one.column - 1: one
        for one in line.around.mentions
        if names.extension(one.value) in names.EXTENSIONS and one.form != "code"
    }
    for span in (one for one in line.around.mentions if one.form == "inline" and files):
        name, glue = names.as_symbol(span.text), _IN_FILE.match(line.text, span.column - 1 + len(span.text))
        if name and glue and (file := files.get(glue.end())) and not names.as_path(span.text):
            yield file.reference(
                "place",
                file.value,
                bases=[*file.bases, *line.bases],
                tone=weaker(weaker(line.tone, file.tone), span.tone),
                dated_by=(name, file.text),
                details={"name": name},
            )


def _line(view: RepositoryView, case: Case, path: str, data: bytes) -> Verdict:
    number, lines = case.reference.details["line"], [line.strip() for line in data.splitlines()]
    holds = Verdict("holds", path, word=f"line {number}", watch=[(path, f"-{len(lines) - number}")])
    for date in view.past.dates(case)[:1]:
        old = tracer.name_at(view, date, path)
        then = [line.strip() for line in (view.past.read(date.id, old) or b"").splitlines()] if old else []
        if not 0 < number <= len(then):
            break
        own = then[number - 1]
        now = lines.index(own) + 1 if len(own) > 15 and then.count(own) == lines.count(own) == 1 else 0
        is_single = case.reference.fragment.strip(":#L").isdecimal()
        new = case.reference.text.removesuffix(str(number)) + str(now) if now and is_single else None
        if number > len(lines):
            verdict = Verdict(
                "outdated",
                path,
                f"{path} has only {len(lines):,} lines",
                word=holds.word,
                line=now or len(lines),
                replacement=new,
            )
            return tracer.blame(
                view, verdict, f"has line {number}", lambda data: len(data.splitlines()) >= number, old or ""
            )
        if now and abs(now - number) > _MOVED_LINES:
            verdict = Verdict(
                "moved",
                path,
                f"line {number} of {path} is now line {now}",
                word=holds.word,
                line=now,
                replacement=new,
                basis="line",
            )
            return tracer.blame(
                view, verdict, f"line {number} is {digest_of(own)}", partial(_is_near, own, number), old or ""
            )
    return holds if number <= len(lines) else SILENT


def _is_near(line: bytes, number: int, data: bytes) -> bool:
    return line in map(bytes.strip, data.splitlines()[max(0, number - 1 - _MOVED_LINES) : number + _MOVED_LINES])


def _heading(view: RepositoryView, case: Case, path: str, data: bytes) -> Verdict:
    wanted, now = case.reference.details["heading"], _slugs(data)
    if wanted in now:
        return Verdict("holds", path, word=f"#{wanted}", watch=[(path, now[wanted])])
    for date in view.past.dates(case):
        old = tracer.name_at(view, date, path)
        if not old or wanted not in (then := list(_slugs(view.past.read(date.id, old) or b""))):
            continue
        # A heading was renamed if just one new one stands between its old neighbours.
        at, present = then.index(wanted), list(now)
        first = next((present.index(slug) + 1 for slug in reversed(then[:at]) if slug in now), 0)
        last = next((present.index(slug) for slug in then[at:] if slug in now), len(present))
        stem = case.reference.text.rpartition("#")[0]
        new = [f"{stem}#{slug}" for slug in present[first:last] if slug not in then]
        is_sure = len(new) == 1 and all(slug in now for slug in then[max(0, at - 1) : at + 2] if slug != wanted)
        verdict = Verdict(
            "removed",
            path,
            f"{path} has no heading #{wanted} any more",
            word=f"#{wanted}",
            suggestions=[*new[:3], *(f"{stem}#{slug}" for slug in near_names.closest(wanted, now)[:2])],
        )
        if is_sure:
            message = f"the heading #{wanted} of {path} is now #{new[0].rpartition('#')[2]}"
            verdict = verdict._replace(status="moved", message=message, replacement=new[0], suggestions=())
        return tracer.blame(view, verdict, f"#{wanted}", lambda data: wanted in _slugs(data), old)
    return SILENT


@lru_cache(maxsize=4)
def _slugs(data: bytes) -> dict[str, str]:
    """Returns each name by which GitHub lets a link reach a place in a page, with the text that gives it."""
    text, found = re.sub(r"(?ms)^ *(```|~~~).*?^ *\1", "", decoded(data) or ""), {}
    repeats: Counter[str] = Counter()
    for heading in _HEADING.finditer(text):
        title = heading[1] or heading[2] or ""
        slug = re.sub(r"[^\w\- ]", "", re.sub(r"\]\([^)]*\)|<[^>]*>|\s*\{#.*\}", "", title).lower()).replace(" ", "-")
        found[f"{slug}-{repeats[slug]}" if repeats[slug] else slug] = title
        repeats[slug] += 1
    return found | {name.lower(): name for name in re.findall(r"""(?:\b(?:id|name)=["']|\{#)([\w-]+)""", text)}


def _name(view: RepositoryView, case: Case, path: str, data: bytes) -> Verdict:
    name = case.reference.details["name"]
    if tracer.accepted(path, data, name, is_live) and not _only_imports(path, data, name):
        return Verdict("holds", path, word=name)
    dated = ((date, tracer.name_at(view, date, path)) for date in view.past.dates(case))
    old = next(
        (old for date, old in dated if old and tracer.accepted(old, view.past.read(date.id, old), name, is_declared)),
        None,
    )
    if old is None or re.search(rb"export \* from|import \*", data):
        return SILENT
    homes = list(
        {
            one.path: one for one in view.words.find_all(name, is_declared, CODE._replace(most=12, is_sample=True))
        }.values()
    )
    if not homes and case.reference.fragment != f":{name}":
        return SILENT  # the name is gone altogether, which is the symbol's own finding
    verdict = Verdict(
        "removed",
        path,
        f"{path} no longer defines {name}",
        word=name,
        suggestions=[one.path + case.reference.fragment for one in homes[:3]],
    )
    if len(homes) == 1:
        new = (
            None
            if re.search(r"\d", case.reference.fragment) or case.reference.form == "link"
            else verdict.suggestions[0]
        )
        verdict = verdict._replace(
            status="moved", message=f"{name} is now defined in {homes[0].path}", replacement=new, suggestions=()
        )
    return tracer.blame(view, verdict, f"declares {name}", tracer.has(path, name, is_declared), old)


def _only_imports(path: str, data: bytes, name: str) -> bool:
    """Returns True if a file takes the name from another one without passing it on."""
    text = source_text(data)
    is_imported = re.search(
        rf"(?m)^\s*(?:import\s+(?:type\s+)?\{{[^}}]*|from \S+ import (?:\([^)]*|.*))\b{name}\b", text
    )
    is_passed_on = path.endswith("__init__.py") or re.search(rf"export\s+(?:type\s+)?\{{[^}}]*\b{name}\b|__all__", text)
    return bool(is_imported and not is_passed_on and not tracer.accepted(path, data, name, is_declared))


KIND = Kind(
    "place",
    ("span", "prose", "link", "line"),
    extract,
    judge,
    Sample(
        "See [it](/setup.md#install).", {"setup.md": "# Setup\n\n## Install\n"}, {"setup.md": "# Setup\n"}, "removed"
    ),
)
