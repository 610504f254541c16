"""Merges stranded auto-memory into the folder that its agent loads. Nothing there is overwritten."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple
from urllib.parse import quote

from stilltrue import places, textfile
from stilltrue.edits import staging, writer
from stilltrue.edits.journal import FileChange
from stilltrue.errors import Failure
from stilltrue.formats import agent_settings, front_matter, locations
from stilltrue.loading import index as indexes
from stilltrue.workspaces import stranded
from stilltrue.workspaces.stranded import Stranded

INDEX = indexes.NAME


class Adoption(NamedTuple):
    target: str
    written: list[FileChange]  # the index last
    removed: list[FileChange]
    names: dict[str, str]  # for each stranded file, its name in the target
    cut_at: int | None  # the first line of the index that will not be loaded


def plan(owner: str, folders: Sequence[Stranded]) -> Adoption:
    if not (found := [*filter(None, [agent_settings.own_auto_memory(owner)]), *locations.claude_folders(owner)]):
        raise Failure(f"start Claude Code once in {owner}, so that it makes the folder for that long path")
    target = os.path.realpath(found[0])
    index, new, removed, names = writer.OpenFile(f"{target}/{INDEX}"), dict[str, bytes](), list[FileChange](), {}
    listed = index.splice.text.plain()
    for one in folders:
        folder = os.path.realpath(one.folder)
        files = {name: staging.current(f"{folder}/{name}") or b"" for name in stranded.files_in(folder)}
        removed += (FileChange(f"{folder}/{name}", data, None) for name, data in files.items())
        own_index = textfile.decode(files.pop(INDEX, b"")).plain()
        renamed = {name: _free_name(target, name, data, new) for name, data in files.items()}
        for name, data in files.items():
            names[f"{one.folder}/{name}"] = renamed[name]
            if not os.path.lexists(f"{target}/{renamed[name]}"):
                new[renamed[name]] = _relinked_file(name, data, renamed)
        lines = _missing_lines(_relinked(own_index, renamed), listed)
        lines += _index_lines({renamed[name]: data for name, data in files.items()}, "\n".join([listed, *lines]))
        if lines:
            index.splice.append("\n".join(lines), gap=bool(listed) and not _continues_list(listed, lines[0]))
            listed = "\n".join([listed.rstrip("\n"), *lines])
    written = [FileChange(f"{target}/{name}", None, data) for name, data in new.items()]
    written += [change for change in [index.change()] if change.after and change.after != change.before]
    return Adoption(target, written, removed, names, indexes.cut_at(listed))


def apply(adoptions: Iterable[Adoption]) -> None:
    """The old files go last, so that a kill cannot lose one."""
    adoptions = list(adoptions)
    for one in adoptions:
        places.private(one.target)
    written = [change for one in adoptions for change in one.written]
    writer.apply("adopt", [*written, *(change for one in adoptions for change in one.removed)])


def _free_name(target: str, name: str, data: bytes, new: Mapping[str, bytes]) -> str:
    """Returns the file's own name, unless another file has it."""
    stem, ending = os.path.splitext(name)
    offers = (name if number == 1 else f"{stem}-{number}{ending}" for number in count(1))
    return next(offer for offer in offers if (new.get(offer) or staging.current(f"{target}/{offer}")) in (None, data))


def _relinked_file(name: str, data: bytes, renamed: Mapping[str, str]) -> bytes:
    if not name.endswith(".md"):
        return data
    text = textfile.decode(data)
    return text.encode(_relinked(text.content, renamed))


def _relinked(text: str, renamed: Mapping[str, str]) -> str:
    spellings = {spell(old): spell(new) for old, new in renamed.items() if old != new for spell in (str, quote)}
    if not spellings:
        return text
    pattern = rf"(?:(?<![\w./-])|(?<=\(\./))(?:{'|'.join(map(re.escape, spellings))})(?![\w-])"
    return re.sub(pattern, lambda found: spellings[found[0]], text)


def _missing_lines(own: str, listed: str) -> list[str]:
    """Returns the stranded index's paragraphs and list items that the loaded one lacks, with their headings."""
    if not listed.strip():
        return own.strip("\n").split("\n") if own.strip() else []
    lines, have = own.split("\n"), {line.strip() for line in listed.split("\n")}
    kept: list[str] = []
    heading: list[str] = []
    is_fenced = False
    for line in lines[front_matter.read(lines).end_line :]:
        is_fence = line.lstrip().startswith(("```", "~~~"))
        if re.match(r"#+ ", line) and not is_fenced:
            heading = [] if line.startswith("# ") and line.strip() in have else ["", line, ""]
        elif is_fenced or is_fence or (line.strip() and line.strip() not in have):
            kept, heading = [*kept, *heading, line], []
        elif not line.strip() and kept and kept[-1] and not heading:
            kept.append("")
        is_fenced ^= is_fence
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip("\n").split("\n") if kept else []


def _index_lines(files: Mapping[str, bytes], listed: str) -> list[str]:
    """Returns a line for each topic file that no index links, since the agent finds them only so."""
    lines = []
    for name, data in files.items():
        if name.endswith(".md") and not any(
            re.search(rf"(?<![\w-]){re.escape(one)}", listed) for one in (name, quote(name))
        ):
            lines.append(indexes.line_for(name, textfile.decode(data).plain()))
    return lines


def _continues_list(listed: str, line: str) -> bool:
    return line.startswith("- ") and listed.rstrip().rpartition("\n")[2].startswith("- ")
