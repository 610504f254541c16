"""The sets that one file defines: tasks, variables, routes, subcommands, and the members of a type."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial

from stilltrue.index.file_roles import COMMAND_LINE, is_command_line
from stilltrue.index.readers import descriptions, members
from stilltrue.index.readers.members import Entry
from stilltrue.index.readers.tasks import table
from stilltrue.index.readers.tasks.table import TASK_FILES
from stilltrue.index.source_text import source_text
from stilltrue.index.view import RepositoryView, shared
from stilltrue.index.words import CODE, Scope
from stilltrue.judge.case import Case
from stilltrue.judge.kinds.command import task_files
from stilltrue.judge.kinds.lists.source import Member, Source
from stilltrue.judge.kinds.symbol.routes import segments
from stilltrue.language import names
from stilltrue.notes.terms.lists import LEAST
from stilltrue.notes.terms.mention import Word
from stilltrue.text.patterns import lazy

Reader = Callable[[str, str], Sequence[Entry]]  # takes a file's path and its text

_ENVIRONMENT_FILES = (".env.example", ".env.sample", ".env.template", "env.example")
_CODE = CODE._replace(paths=lambda path: names.extension(path) not in names.DATA, most=10, is_sample=True)
_PROGRAM = _CODE._replace(paths=is_command_line, area=COMMAND_LINE)
_TASK_NOUNS = {f"{row.noun}s" for row in TASK_FILES.values()}
# The runner calls these by itself, or they are not meant to be called.
_INTERNAL = lazy(
    r"[._]|.*[/%$]|.*\.\w+$|(?:all|default|help|prepare|version|(?:pre|post)(?:install|publish\w*|pack|version))$"
)


def of_tasks(view: RepositoryView, case: Case, items: Sequence[Word], tool: str) -> Source | None:
    asked = case._replace(reference=case.reference._replace(details={"tool": tool, "package": ""}))
    near = task_files.meant(view, asked)
    paths = dict.fromkeys((*near, *task_files.everywhere(view, tool)[:40]))
    wanted, read = {item.text for item in items}, partial(_tasks, view, tool)
    shares = {path: len(wanted & task_files.targets(view, tool, path).names) for path in paths}
    best = [path for path, share in shares.items() if share == max(shares.values()) >= LEAST]
    if not best or (best[1:] and best[0] not in near):
        return None
    return _source(view, best[0], f"{TASK_FILES[tool].noun}s", read, items)


def of_variables(view: RepositoryView, case: Case, items: Sequence[Word]) -> Source | None:
    paths = (path for name in _ENVIRONMENT_FILES for path in view.files.ending_in(name) if view.files.is_tracked(path))
    ordered = sorted(paths, key=lambda path: not path.startswith(case.file.base))[:10]
    found = (_source(view, path, "variables", members.variables, items) for path in ordered if view.files.read(path))
    return max(filter(None, found), key=lambda source: len(source.listed), default=None)


def of_subcommands(view: RepositoryView, items: Sequence[Word]) -> Source | None:
    return _sought(view, items, _PROGRAM, lambda path: _source(view, path, "subcommands", members.subcommands, items))


def of_enum(view: RepositoryView, items: Sequence[Word]) -> Source | None:
    def in_file(path: str) -> Source | None:
        enums = (one.name for one in members.types(path, view.words.peek(path)) if one.is_enum)
        found = (_source(view, path, name, partial(_entries_of, name), items) for name in enums)
        return max(filter(None, found), key=lambda source: len(source.listed), default=None)

    return _sought(view, items, _CODE, in_file)


def of_routes(view: RepositoryView, items: Sequence[Word]) -> Iterator[Source]:
    """Yields a set for each router that has several of the routes."""
    split = ((item, *item.text.partition("/")) for item in items)
    asked = {item: (method.strip("`*| "), segments(path)) for item, method, _, path in split}
    ends = dict.fromkeys(f"/{part}" for _, parts in asked.values() for part in parts[-2:] if part != "*")
    seen: set[str] = set()
    view.words.expect(*list(ends)[:12])
    for word in list(ends)[:12]:
        found = view.words.find(word, lambda one: bool(_of_router(view, one.path, asked)), _CODE)
        if found and found.path not in seen and (source := _of_router(view, found.path, asked)):
            seen.add(found.path)
            view.files.read(found.path)
            yield source


def type_named(view: RepositoryView, name: str) -> tuple[str, Reader] | None:
    """Returns the file that defines a type, and a reader of its fields or members."""
    found = view.words.find(name, lambda one: bool(_entries_of(name, one.path, one.source)), _CODE)
    return (found.path, partial(_entries_of, name)) if found else None


def _of_router(view: RepositoryView, path: str, asked: Mapping[Word, tuple[str, list[str]]]) -> Source | None:
    """Returns one router's routes, under the mount prefix that most of the items agree on."""
    prefixes: dict[tuple[str, ...], dict[str, Word]] = {}
    for entry in _read(view, members.routes, path, view.words.peek(path)):
        method, own = entry.name.partition(" ")[0], segments(entry.name.partition(" ")[2])
        for item, (written, parts) in asked.items():
            if written in ("", method) and len(own) <= len(parts) and parts[len(parts) - len(own) :] == own:
                prefixes.setdefault(tuple(parts[: len(parts) - len(own)]), {})[entry.name] = item
    prefix, listed = max(prefixes.items(), key=lambda pair: len(pair[1]), default=((), {}))
    if len(listed) < LEAST:
        return None
    lead = "".join(f"/{part}" for part in prefix)

    def whole(name: str) -> str:
        return name.replace(" ", f" {lead}", 1).removesuffix("/" * bool(lead))

    def read(path: str, text: str) -> list[Entry]:
        return [entry._replace(name=whole(entry.name)) for entry in members.routes(path, text)]

    return _with(view, path, f"routes under {lead or '/'}", read, {whole(name): item for name, item in listed.items()})


def _sought(
    view: RepositoryView, items: Sequence[Word], scope: Scope, in_file: Callable[[str], Source | None]
) -> Source | None:
    """Looks in the files that have the list's longest word, in any of the ways that code may spell it."""
    parts, in_file = re.split("[-_]", max((item.text for item in items), key=len)), cache(in_file)
    words = dict.fromkeys(("-".join(parts), "_".join(parts), "".join(part[:1].upper() + part[1:] for part in parts)))
    view.words.expect(*words)
    for word in words:
        if found := view.words.find(word, lambda one: bool(in_file(one.path)), scope):
            view.files.read(found.path)
            return in_file(found.path)
    return None


def _source(view: RepositoryView, path: str, what: str, read: Reader, items: Sequence[Word]) -> Source | None:
    """Returns the file's entries as a set, or None unless they include most of the items."""
    entries = read(path, view.words.peek(path))
    by_key = {_key(word): entry.name for entry in entries for word in (entry.value, entry.name) if word}
    listed = {by_key[_key(item.text)]: item for item in reversed(items) if _key(item.text) in by_key}
    is_most = len(listed) >= max(LEAST, len({item.text for item in items}) // 2 + 1)
    return _with(view, path, what, read, listed) if is_most else None


def _with(view: RepositoryView, path: str, what: str, read: Reader, listed: dict[str, Word]) -> Source:
    now = {entry.name: entry for entry in read(path, view.words.peek(path))}
    model, item = next(iter(listed.items()))

    def member(entry: Entry) -> Member:
        is_by_value = item.text != model and item.text == now[model].value
        word = entry.value if is_by_value and entry.value else entry.name
        if item.text != model and item.text.islower() and not is_by_value and " " not in word:
            word = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", word).lower()
        is_hook = re.sub("^(?:pre|post)", "", entry.name) in now.keys() - {entry.name}
        return Member(word, word, "internal" if what in _TASK_NOUNS and (is_hook or _INTERNAL.match(word)) else "")

    @cache
    def at(revision: str | None) -> dict[str, Member]:
        data = b"" if revision is None else view.past.read(revision, path) or b""
        entries = now.values() if revision is None else read(path, source_text(data))
        return {one.name: one for one in map(member, entries)}

    def lacks(name: str, data: bytes) -> bool:
        return all(member(entry).name != name for entry in read(path, source_text(data)))

    offsets = {member(entry).name: entry.offset for entry in now.values()}
    return Source(
        path,
        f"{what} in {path}" if not what.islower() else path,
        {member(now[name]).name: item for name, item in listed.items()},
        at,
        lambda one: view.past.breaking_commit(path, f"{what} lack {one.name}", partial(lacks, one.name)),
        lambda: view.past.commits_to(path),
        lambda one: descriptions.of_entry(view.words.peek(path), offsets[one.name]),
        [(path, "")],
    )


def _tasks(view: RepositoryView, tool: str, _path: str, text: str) -> list[Entry]:
    return _tasks_in(view, tool, text)


@shared
def _tasks_in(_view: RepositoryView, tool: str, text: str) -> list[Entry]:
    starts = {found[1]: found.start(1) for found in re.finditer(r'(?m)^[ "@]*([\w:.-]*\w)(?=.*[:=])', text)}
    return [Entry(name, starts.get(name, len(text))) for name in sorted(table.parse(tool, text).names)]


@shared
def _read(_view: RepositoryView, read: Reader, path: str, text: str) -> Sequence[Entry]:
    return read(path, text)


def _entries_of(name: str, path: str, text: str) -> list[Entry]:
    return next((one.entries for one in members.types(path, text) if one.name == name), [])


def _key(word: str) -> str:
    """Normalizes a member's name, so that `Mode.DRY_RUN`, `DryRun` and `dry-run` are equal."""
    return re.sub(r"^[A-Z]\w+(?:\.|::)|[-_\"']", "", word).lower()
