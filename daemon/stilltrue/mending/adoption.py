"""Merges stranded auto-memory into the folder that its agent loads. Nothing there is overwritten."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple
from urllib.parse import quote

from stilltrue.edits import journal, placing, staging, writer
from stilltrue.edits.journal import FileChange
from stilltrue.errors import Failure
from stilltrue.mending import index_merge
from stilltrue.profiles import claude, claude_index
from stilltrue.system import pathnames, program_files
from stilltrue.text import textfile
from stilltrue.workspaces import stranded
from stilltrue.workspaces.stranded import Stranded

INDEX = claude_index.NAME


class Adoption(NamedTuple):
    target: str
    written: list[FileChange]  # the index last
    removed: list[FileChange]
    names: dict[str, str]  # for each stranded file, its name in the target
    cut_at: int | None  # the first line of the index that will not be loaded


def plan(owner: str, folders: Sequence[Stranded]) -> Adoption:
    if not (found := [*filter(None, [claude.own_auto_memory(owner)]), *claude.memory_folders(owner)]):
        raise Failure(f"start Claude Code once in {owner}, so that it makes the folder for that long path")
    target = os.path.realpath(found[0])
    index, new, removed, names = writer.OpenFile(f"{target}/{INDEX}"), dict[str, bytes](), list[FileChange](), {}
    for one in folders:
        folder = os.path.realpath(one.folder)
        files = {name: staging.current(f"{folder}/{name}") or b"" for name in stranded.files_in(folder)}
        removed += (FileChange(f"{folder}/{name}", data, None) for name, data in files.items())
        own_index = textfile.read(f"{folder}/{INDEX}") if files.pop(INDEX, None) else ""
        files = {name: _from_anywhere(f"{folder}/{name}", data) for name, data in files.items()}
        renamed = {name: _free_name(folder, target, name, data, new) for name, data in files.items()}
        for name, data in files.items():
            names[f"{one.folder}/{name}"] = renamed[name]
            there = os.path.realpath(f"{target}/{renamed[name]}")
            if not os.path.lexists(f"{target}/{renamed[name]}") or pathnames.inside(there, folder):
                new[renamed[name]] = _relinked_file(name, data, renamed)
        index_merge.merge(index, _relinked(own_index, renamed))
        if lines := _index_lines(folder, renamed, index.splice.text.plain()):
            placing.add(index.splice, placing.Addition(lines))
            index.settle()
    written = [FileChange(f"{target}/{name}", staging.current(f"{target}/{name}"), data) for name, data in new.items()]
    if any(index.path == change.path for change in removed):  # the loaded index is only a link to a stranded one
        written.append(index.change()._replace(path=f"{target}/{INDEX}", before=staging.current(f"{target}/{INDEX}")))
    else:
        written += [change for change in [index.change()] if change.after and change.after != change.before]
    return Adoption(target, written, removed, names, claude_index.cut_at(index.splice.text.plain()))


def apply(adoptions: Iterable[Adoption]) -> None:
    """Moves the files. The old ones are deleted last, so that an interruption cannot lose one."""
    adoptions = list(adoptions)
    for one in adoptions:
        program_files.private(one.target)
    written = [change for one in adoptions for change in one.written]
    writer.apply("adopt", [*written, *(change for one in adoptions for change in one.removed)])


def _from_anywhere(path: str, data: bytes) -> bytes:
    """Returns what a file is to be in another folder. A link to one of its own folder becomes a copy."""
    if not journal.is_link(data):
        return data
    real = os.path.realpath(path)
    if pathnames.inside(real, os.path.dirname(path)) and os.path.isfile(real):
        return textfile.read_bytes(real)
    return journal.LINK + os.fsencode(real)


def _free_name(folder: str, target: str, name: str, data: bytes, new: Mapping[str, bytes]) -> str:
    """Returns the file's own name, unless another file has it."""

    def is_free(offer: str) -> bool:
        is_same_file = os.path.realpath(f"{target}/{offer}") == os.path.realpath(f"{folder}/{name}")
        return is_same_file or (new.get(offer) or staging.current(f"{target}/{offer}")) in (None, data)

    stem, ending = os.path.splitext(name)
    return next(filter(is_free, (name if number == 1 else f"{stem}-{number}{ending}" for number in count(1))))


def _relinked_file(name: str, data: bytes, renamed: Mapping[str, str]) -> bytes:
    if not name.endswith(".md") or journal.is_link(data):
        return data
    text = textfile.decode(data)
    return text.encode(_relinked(text.content, renamed))


def _relinked(text: str, renamed: Mapping[str, str]) -> str:
    spellings = {spell(old): spell(new) for old, new in renamed.items() if old != new for spell in (str, quote)}
    if not spellings:
        return text
    spellings |= {f"[[{old[:-3]}]]": f"[[{new[:-3]}]]" for old, new in renamed.items() if old.endswith(".md")}
    pattern = rf"(?:(?<![\w./-])|(?<=\(\./))(?:{'|'.join(map(re.escape, spellings))})(?![\w-]|\.\w)"
    return re.sub(pattern, lambda found: spellings[found[0]], text)


def _index_lines(folder: str, renamed: Mapping[str, str], listed: str) -> list[str]:
    """Returns a line for each topic file that no index links, since the agent finds them only so."""
    return [
        claude_index.line_for(name, textfile.read_or_empty(f"{folder}/{old}"))
        for old, name in renamed.items()
        if name.endswith(".md")
        and not any(re.search(rf"(?<![\w-]){re.escape(one)}", listed) for one in (name, quote(name)))
    ]
