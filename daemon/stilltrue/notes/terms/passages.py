"""Reads each passage of a file's memories with the reader that fits it, and adds what its context says."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial

from stilltrue.language import names
from stilltrue.model import Claim, Details, MemoryFile, Passage, Role, Tone
from stilltrue.notes.terms import drawn_trees, lists, prose, shell, tone
from stilltrue.notes.terms.mention import Mention, Surroundings, Word, weaker
from stilltrue.text import globs
from stilltrue.text.patterns import lazy

SHELLS = names.words("bash sh shell zsh fish console terminal shell-session powershell ps1 cmd bat")
PLAIN = names.words("text txt plain plaintext tree ascii") | {""}
_PATH_IN_CODE = lazy(r"(?<![\w./@~$}*-])\w[\w.-]{0,99}(?:/[\w.\[\]-]{1,99}){1,20}\.\w{1,10}\b")
_FOLDER_IN_CONTEXT = lazy(r"`([^`\s]{1,200})`|(?<![\w./-])([\w.-]{1,99}(?:/[\w.-]{1,99}){0,20}/?)(?![\w/])")
_COULD_NAME = lazy(r"[`/\\@]|\w\.\w|\]\(|(?<!\w)\.[a-z]")
_MAX_LINE_CHARS = 2000
_LEAD_IN = 4  # lines from a lead-in to its list's first item, past a blank line and a table's head
_NOT_SOURCE = names.words("markdown md diff patch mermaid log output")

_ToneAt = Callable[[int, int, int], tuple[Tone, bool]]


def mentions(
    file: MemoryFile, claims: Sequence[Claim], is_wanted: Callable[[Claim], object] = bool
) -> Iterator[list[Mention]]:
    """Yields the mentions of each claim in turn, and none for a claim that is not wanted."""
    prose_items = [
        passage for claim in claims for passage in claim.passages if passage.group and passage.kind == "prose"
    ]
    items = Counter(passage.group for passage in prose_items)
    led = Counter(passage.group for passage in prose_items if prose.leads_with_path(passage.text))
    path_lists = {group for group, count in led.items() if count >= 2 and count * 2 > items[group]}
    listed = _lists(claims) if file.role not in ("log", "journal") else []
    for claim in claims:
        yield (
            []
            if claim.ignored or not is_wanted(claim)
            else [*_of_claim(file, claim, path_lists, listed), *_within(listed, claim.line, claim.end_line)]
        )


def _lists(claims: Sequence[Claim]) -> list[Mention]:
    """Returns the file's lists in their order. A comment marks one from before its first item or its lead-in."""
    found, ends = [], [claim.end_line for claim in claims]
    for mention, context in lists.of(claims):
        at = bisect_left(ends, mention.line)
        leads = [one for one in claims[max(0, at - 1) : at] if one.text.rstrip("*").endswith((":", "："))]
        is_marked = any(one.is_selection or one.ignored for one in (claims[at], *leads))
        details: Details = {**mention.details, "goes_on": True} if is_marked else mention.details
        found.append(mention._replace(bases=(*mention.bases, *_context_folders(context)[0]), details=details))
    return sorted(found, key=lambda mention: mention.line)


def _within(listed: Sequence[Mention], first: int, last: int) -> Sequence[Mention]:
    start, end = (bisect_left(listed, line, key=lambda one: one.line) for line in (first, last + 1))
    return listed[start:end]


def _of_claim(file: MemoryFile, claim: Claim, path_lists: set[int], listed: Sequence[Mention]) -> Iterator[Mention]:
    for passage in claim.passages:
        if passage.kind == "condition":
            yield from _condition(passage, alone=len(claim.passages) == 1)
            continue
        if passage.kind == "code":
            found, tone_at = list(_code(passage, is_template=file.role == "procedure")), _in_code(passage)
        else:
            reader = prose.Reader(passage.text, passage.line)
            could_name, tone_at = _COULD_NAME.search(passage.text), reader.tone_at
            found = list(
                reader.mentions(file.imports, passage.group in path_lists, passage.kind == "paths")
                if could_name
                else ()
            )
            found += (
                Mention("line", text, number, 1) for number, text in enumerate(passage.text.split("\n"), passage.line)
            )
        found = _with_surroundings(found, passage, tone_at, file.role, listed)
        if not found:
            continue
        outer = tone.of_passage(passage, is_heading=claim.kind == "heading")
        folders, titles = _context_folders(passage.context)
        for mention in found:
            if mention.form == "import" or (outer == "plain" and not folders):
                yield mention
                continue
            # A drawn tree's first base is the entry's place in the drawing.
            bases = mention.bases if mention.bases_only or mention.form == "link" else (*mention.bases, *folders)
            details = {**mention.details, "titles": titles} if titles and mention.value else mention.details
            yield mention._replace(tone=weaker(outer, mention.tone), bases=bases, details=details)


def _with_surroundings(
    found: list[Mention], passage: Passage, tone_at: _ToneAt, role: Role, listed: Sequence[Mention]
) -> list[Mention]:
    parts = [mention for mention in found if mention.form != "line"]
    by_line: dict[int, list[Mention]] = {}
    for mention in parts:
        by_line.setdefault(mention.line, []).append(mention)
    if passage.kind == "prose" and any(mention.form == "script" for mention in parts):
        # "In `tools/`, run `./x.sh`" says where the command is run.
        named = tuple(
            one.value.strip("/") for one in parts if one.form in ("span", "prose", "word") and "/" in one.value
        )
        parts = [m._replace(bases=named) if m.form == "script" and not m.bases_only else m for m in parts]
    if passage.kind == "prose" and any(mention.form == "target" for mention in parts):
        # "Run `make format` (backend)" may name the package that has the task.
        beside = sorted({*re.findall(r"[\w-]+(?=[/)])|(?<=/)[\w-]+", passage.text)})[:20]
        parts = [m._replace(details={**m.details, "beside": beside}) if m.form == "target" else m for m in parts]
    # A log or a journal tells of its own day, so the versions and values in it do not go stale.
    lines = (one for one in found if one.form == "line" and role not in ("log", "journal"))
    for line in (one for one in lines if len(one.text) <= _MAX_LINE_CHARS):
        language = None if passage.kind != "code" else line.value or passage.language
        below = partial(_within, listed, line.line, line.line + _LEAD_IN)
        others, own_tone = by_line.get(line.line, ()), partial(tone_at, line.line)
        around = Surroundings(language, passage.context, others, own_tone, role == "procedure", below)
        parts.append(line._replace(value="", around=around))
    return parts


def _in_code(passage: Passage) -> _ToneAt:
    lines = passage.text.split("\n")

    def tone_at(line: int, start: int, end: int) -> tuple[Tone, bool]:
        text = lines[line - passage.line]
        is_remark = re.search(r"(?:^|\s)(?:#|//|--|←|<-) ", text[:start]) is not None
        return tone.of_phrase(text, start, end) if is_remark else ("plain", False)

    return tone_at


def _condition(passage: Passage, alone: bool) -> Iterator[Mention]:
    text = passage.text.strip()
    if not text.startswith("!") and (spelling := names.as_path(text, certain=True)):
        # One dead `**/*.jsx` among several kinds of file misleads nobody.
        own: Tone = "plain" if alone or globs.fixed_folder(text) or not globs.is_glob(text) else "quiet"
        yield Mention("condition", text, passage.line, passage.text.index(text) + 1, spelling.target, own)


def _code(passage: Passage, is_template: bool) -> Iterator[Mention]:
    """Reads a fenced block.

    In a skill or a saved command, a block of plain text is a template for the agent's own output.
    """
    lines = passage.text.split("\n")
    if drawn_trees.is_tree(lines, needs_art=passage.language not in SHELLS | PLAIN | {"markdown", "md", "yaml"}):
        yield from drawn_trees.mentions(lines, passage.line, "plain")
        return
    remark: Tone = "plain"
    session = shell.Session()
    prompted = any(line.lstrip().startswith("$ ") for line in lines)
    for number, line in enumerate(lines, passage.line):
        text = line.strip()
        first = text.partition(" ")[0]
        is_output = (prompted and first != "$") or (
            is_template and passage.language in PLAIN and first not in shell.KNOWN
        )
        if text and passage.language not in _NOT_SOURCE and not is_output:
            own = tone.of_context(f"#{text}") if first.startswith(("#", "//")) else remark
            yield Mention(
                "line", line, number, 1, tone=weaker(own, tone.of_remark("".join(re.split(" #| //", line)[1:])))
            )
        if passage.language not in SHELLS | PLAIN or first.startswith("#"):
            remark = tone.of_context(f"#{text}") if first.startswith(("#", "//")) else remark
            for found in _PATH_IN_CODE.finditer(line):
                if line[found.start() - 1 : found.start()] in ("'", '"') and names.extension(found[0]) in names.DATA:
                    continue
                own, _ = tone.around(line, *found.span())
                own = weaker(weaker(own, remark), "example")
                yield from shell.path_mentions(Word(found[0], number, found.start() + 1), "code", own)
        elif prompted and first != "$":
            continue
        elif passage.language in SHELLS or not text or first in shell.KNOWN or re.match(r"\$$|\./|\w+=", first):
            yield from session.read(line, number, 1, weaker(remark, tone.of_remark(line.partition(" #")[2])))
            remark = remark if text else "plain"
        elif not is_template:
            listed = prose.Reader(line, number).mentions(imports=False)
            yield from (
                found._replace(form="span") if (found.form, found.text) == ("prose", first) else found
                for found in listed
            )


@lru_cache(maxsize=1024)
def _context_folders(context: tuple[str, ...]) -> tuple[tuple[str, ...], list[str]]:
    """Returns the folders that the parent bullets and headings name, and those of them that are only a title.

    An inner one is also tried within the next outer one.
    """
    named = [folder for text in context if (folder := _folder_in(text))]
    nested = ["/".join(reversed(named[:depth])) for depth in range(len(named), 1, -1)]
    titles = [folder for text in context if "/" not in text and (folder := _folder_in(text))]
    return tuple(dict.fromkeys([*nested, *named]))[:6], titles


@lru_cache(maxsize=256)
def _folder_in(text: str) -> str | None:
    title = text.strip("#*_:：- \t")
    for found in _FOLDER_IN_CONTEXT.finditer(text):
        name = found[1] or found[2]
        is_folder = name.endswith("/") or ("/" in name and not names.extension(name))
        if (is_folder or title.strip("`") == name) and (spelling := names.as_path(name, certain=True)):
            return spelling.target.strip("/") if is_folder else spelling.target.lower()
    return None
