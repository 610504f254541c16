"""Every path of a workspace, in the commit or on disk, filed by its name."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from stilltrue.system.paged_map import PagedMap

# What a path is, as bits. In the commit it can be a file while on disk it is a folder.
TRACKED_FILE, TRACKED_FOLDER, DISK_FILE, DISK_FOLDER = 1, 2, 4, 8
OPAQUE = 16  # a tracked link or a submodule
SUBMODULE = 32
TRACKED, ON_DISK = TRACKED_FILE | TRACKED_FOLDER, DISK_FILE | DISK_FOLDER
FILE, FOLDER = TRACKED_FILE | DISK_FILE, TRACKED_FOLDER | DISK_FOLDER

_OF_MODE = {"040000": TRACKED_FOLDER, "120000": TRACKED_FILE | OPAQUE, "160000": TRACKED_FILE | OPAQUE | SUBMODULE}


def parents(path: str) -> Iterator[str]:
    """Yields the folders above a path, nearest first, without the root."""
    while path := path.rpartition("/")[0]:
        yield path


def folders_of(paths: Iterable[str]) -> set[str]:
    folders = {path.rpartition("/")[0] for path in paths} - {""}
    return folders | {parent for folder in folders for parent in parents(folder)}


@lru_cache(maxsize=1024)
def key_of(path: str) -> str:
    """Returns a key that is the same for names that differ only in their letter case or their extensions."""
    return path.rpartition("/")[2].lstrip(".").partition(".")[0].lower()


def bits_of(mode: str) -> int:
    return _OF_MODE.get(mode, TRACKED_FILE)


class PathIndex:
    def __init__(self, table: PagedMap[dict[str, int]]) -> None:
        self._table = table

    def bits(self, path: str) -> int:
        named = self._table.get(key_of(path))
        return named.get(path, 0) if named else 0

    def named_like(self, path: str) -> Mapping[str, int]:
        return self._table.get(key_of(path)) or {}

    def everything(self) -> Iterator[tuple[str, int]]:
        return (row for named in self._table.whole().values() for row in named.items())

    def fill(self, modes: Mapping[str, str], listing: Iterable[str]) -> None:
        """Builds the index from the modes of the commit's files and the list of those on disk."""
        bits = _on_disk(listing)
        for path, mode in modes.items():
            bits[path] = bits.get(path, 0) | bits_of(mode)
        for path in folders_of(modes):
            bits[path] = bits.get(path, 0) | TRACKED_FOLDER
        by_key: dict[str, dict[str, int]] = {}
        for path, own in bits.items():
            by_key.setdefault(key_of(path), {})[path] = own
        self._table.fill(by_key)

    def relist(self, listing: Iterable[str]) -> list[str]:
        """Takes a new list of the files on disk. Returns the paths that came or went."""
        new = _on_disk(listing)
        old = {path: bits & ON_DISK for path, bits in self.everything() if bits & ON_DISK}
        changed = list({path for path, _ in new.items() ^ old.items()})
        for path in changed:
            self.set(path, self.bits(path) & ~ON_DISK | new.get(path, 0))
        return changed

    def set(self, path: str, bits: int) -> None:
        named = self._table.setdefault(key_of(path), {})
        named[path] = bits
        if not bits:
            del named[path]
        if not named:
            self._table.pop(key_of(path))


def _on_disk(listing: Iterable[str]) -> dict[str, int]:
    files = dict.fromkeys(listing, DISK_FILE)
    return files | dict.fromkeys(folders_of(files), DISK_FOLDER)
