"""Detects memory files that are copies made by a build."""

import posixpath
from collections.abc import Container, Sequence

from stilltrue.git import content
from stilltrue.language import names
from stilltrue.model import MemoryFile
from stilltrue.text import textfile

_OUTPUT = names.BUILD_OUTPUT | names.OFTEN_OUTPUT | names.words("_site site public bin release .output .svelte-kit")
_COPIED = 0.8  # of its lines


def without(root: str, files: Sequence[MemoryFile], tracked: Container[str]) -> list[MemoryFile]:
    """Leaves out the files in an ignored folder that is named like build output, or that repeat a tracked file."""
    loose = [file for file in files if file.base and file.name not in tracked]
    ignored = content.ignored(root, {f"{file.base}/" for file in loose})
    originals = [file for file in files if file.name in tracked]
    copies = {file for file in loose if f"{file.base}/" in ignored and _is_copy(file, originals)}
    return [file for file in files if file not in copies]


def _is_copy(file: MemoryFile, originals: Sequence[MemoryFile]) -> bool:
    if not _OUTPUT.isdisjoint(file.base.split("/")):
        return True
    own, name = _lines(file), posixpath.basename(file.name)
    namesakes = (other for other in originals if posixpath.basename(other.name) == name)
    return any(len(own & _lines(other)) >= _COPIED * len(own) for other in namesakes)


def _lines(file: MemoryFile) -> set[str]:
    return set(filter(None, map(str.strip, textfile.read_or_empty(file.path).split("\n"))))
