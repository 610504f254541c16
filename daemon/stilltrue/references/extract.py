"""All the references of a file's memories. This looks at text alone, so its result is cached with the file."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from stilltrue import globs
from stilltrue.errors import Unreadable
from stilltrue.model import Claim, MemoryFile, Passage, Reference, Tone
from stilltrue.references import drawn_trees, names, prose, shell, tone
from stilltrue.references.runners import Word

MAX_REFERENCES = 50_000
_SHELLS = names.words("bash sh shell zsh fish console terminal shell-session powershell ps1 cmd bat")
_PLAIN = names.words("text txt plain plaintext tree ascii") | {""}
_PATH_IN_CODE = re.compile(r"(?<![\w./@~$}*-])\w[\w.-]{0,99}(?:/[\w.\[\]-]{1,99}){1,20}\.\w{1,10}\b")
_FOLDER_IN_CONTEXT = re.compile(r"`([^`\s]{1,200})`|(?<![\w./-])([\w.-]{1,99}(?:/[\w.-]{1,99}){0,20}/?)(?![\w/])")
_COULD_NAME = re.compile(r"[`/\\@]|\w\.\w|\]\(|(?<!\w)\.[a-z]")


def references(file: MemoryFile, claims: Sequence[Claim]) -> list[list[Reference]]:
    prose_items = [
        passage for claim in claims for passage in claim.passages if passage.group and passage.kind == "prose"
    ]
    items = Counter(passage.group for passage in prose_items)
    led = Counter(passage.group for passage in prose_items if prose.leads_with_path(passage.text))
    path_lists = {group for group, count in led.items() if count >= 2 and count * 2 > items[group]}
    found, total = [], 0
    for claim in claims:
        found.append([] if claim.ignored else list(_of_claim(file, claim, path_lists)))
        if (total := total + len(found[-1])) > MAX_REFERENCES:
            raise Unreadable(f"it holds more than the limit of {MAX_REFERENCES:,} references")
    return found


def _of_claim(file: MemoryFile, claim: Claim, path_lists: set[int]) -> Iterator[Reference]:
    for passage in claim.passages:
        if passage.kind == "condition":
            yield from _condition(passage, alone=len(claim.passages) == 1)
            continue
        if passage.kind == "code":
            found = list(_code(passage, is_template=file.role == "procedure"))
        elif _COULD_NAME.search(passage.text):
            reader = prose.Reader(passage.text, passage.line)
            found = list(reader.references(file.imports, passage.group in path_lists, passage.kind == "paths"))
        else:
            continue
        if not found:
            continue
        outer = tone.of_contexts(passage.context)
        if claim.kind == "heading":
            outer = tone.weaker(outer, tone.of_context(passage.text))
        if tone.speaks_of_elsewhere(passage.text):
            outer = tone.weaker(outer, "example")
        folders = _context_folders(passage.context)
        for reference in found:
            if reference.form == "import":
                yield reference
                continue
            # A drawn tree's first base is the entry's place in the drawing.
            bases = reference.bases if reference.pinned or reference.form == "link" else (*reference.bases, *folders)
            yield from _each_of_list(reference._replace(tone=tone.weaker(outer, reference.tone), bases=bases))


def _each_of_list(reference: Reference) -> Iterator[Reference]:
    if "{" not in reference.target or globs.is_glob(reference.target):
        yield reference
    else:
        yield from (reference._replace(target=target) for target in globs.expand(reference.target))


def _condition(passage: Passage, alone: bool) -> Iterator[Reference]:
    text = passage.text.strip()
    if not text.startswith("!") and (spelling := names.as_path(text, certain=True)):
        # One dead `**/*.jsx` among several kinds of file misleads nobody.
        own: Tone = "plain" if alone or globs.fixed_folder(text) or not globs.is_glob(text) else "quiet"
        yield Reference("path", "condition", text, passage.line, passage.text.index(text) + 1, spelling.target, own)


def _code(passage: Passage, is_template: bool) -> Iterator[Reference]:
    """In a skill or a saved command, a block of plain text is a template for the agent's own output."""
    lines = passage.text.split("\n")
    if passage.language in _SHELLS | _PLAIN | {"markdown", "md", "yaml"} and drawn_trees.is_tree(lines):
        yield from drawn_trees.references(lines, passage.line, "plain")
        return
    remark: Tone = "plain"
    session = shell.Session()
    prompted = any(line.lstrip().startswith("$ ") for line in lines)
    for number, line in enumerate(lines, passage.line):
        text = line.strip()
        first = text.partition(" ")[0]
        if passage.language not in _SHELLS | _PLAIN or first.startswith("#"):
            remark = tone.of_context(f"#{text}") if first.startswith(("#", "//")) else remark
            for found in _PATH_IN_CODE.finditer(line):
                if line[found.start() - 1 : found.start()] in ("'", '"') and names.extension(found[0]) in names.DATA:
                    continue
                own, _ = tone.around(line, *found.span())
                own = tone.weaker(tone.weaker(own, remark), "example")
                yield from shell.path_references(Word(found[0], number, found.start() + 1), "code", own)
        elif prompted and first != "$":
            continue
        elif passage.language in _SHELLS or not text or first in shell.KNOWN or re.match(r"\$$|\./|\w+=", first):
            yield from session.read(line, number, 1, tone.weaker(remark, tone.of_remark(line.partition(" #")[2])))
            remark = remark if text else "plain"
        elif not is_template:
            listed = (reference for reference in prose.Reader(line, number).references(imports=False))
            yield from (found._replace(form="span") if found.text == first else found for found in listed)


@lru_cache(maxsize=1024)
def _context_folders(context: tuple[str, ...]) -> tuple[str, ...]:
    """Folders that the parent bullets and headings name; an inner one is also tried within the next outer one."""
    named = [folder for text in context if (folder := _folder_in(text))]
    nested = ["/".join(reversed(named[:depth])) for depth in range(len(named), 1, -1)]
    return tuple(dict.fromkeys([*nested, *named]))[:6]


def _folder_in(text: str) -> str | None:
    title = text.strip("#*_:：- \t")
    for found in _FOLDER_IN_CONTEXT.finditer(text):
        name = found[1] or found[2]
        is_folder = name.endswith("/") or ("/" in name and not names.extension(name))
        if (is_folder or title.strip("`") == name) and (spelling := names.as_path(name, certain=True)):
            return spelling.target.strip("/") if is_folder else spelling.target.lower()
    return None
