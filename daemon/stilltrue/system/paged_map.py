"""A dictionary that is stored in pages, so that a look-up reads one page however large the whole has grown."""

import json
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

V = TypeVar("V")
ReadPages = Callable[[Sequence[int]], Iterable[str]]

KEYS_PER_PAGE = 32
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Pages(NamedTuple):
    """The pages to write. If `anew` is set, all stored pages are deleted first."""

    total: int
    changed: dict[int, str]
    anew: bool


class PagedMap(Generic[V]):
    """Values are anything that JSON can hold. To change one in place, get it with `setdefault`."""

    def __init__(self, pages: int = 0, read: ReadPages = lambda _: ()) -> None:
        self._pages, self._read = pages, read
        self._items: dict[str, V] = {}
        self._unread = pages
        self._loaded: set[int] = set()
        self._changed: set[str] = set()

    def __contains__(self, key: str) -> bool:
        return key in self._with(key)

    def __setitem__(self, key: str, value: V) -> None:
        self._changed.add(key)
        self._with(key)[key] = value

    def get(self, key: str) -> V | None:
        return (self._with(key) if self._unread else self._items).get(key)

    def setdefault(self, key: str, default: V) -> V:
        self._changed.add(key)
        return self._with(key).setdefault(key, default)

    def pop(self, key: str) -> V | None:
        if key in self:
            self._changed.add(key)
        return self._items.pop(key, None)

    def whole(self) -> Mapping[str, V]:
        if self._unread:
            self._load([number for number in range(self._pages) if number not in self._loaded])
        return self._items

    def fill(self, items: dict[str, V]) -> None:
        """Sets all items at once. The map must be new and empty."""
        self._items = items

    def pages(self) -> Pages:
        fitting = -(-len(self._items) // KEYS_PER_PAGE)
        anew = not self._unread and (fitting > 2 * self._pages or not self._pages)
        total = fitting if anew else self._pages
        numbers = range(total) if anew else {_page_of(key, total) for key in self._changed}
        grouped: dict[int, dict[str, V]] = {number: {} for number in numbers}
        for key, value in self._items.items() if grouped else ():
            if (number := _page_of(key, total)) in grouped:
                grouped[number][key] = value
        return Pages(total, {number: _encode(items) for number, items in grouped.items()}, anew)

    def _with(self, key: str) -> dict[str, V]:
        if self._unread and (number := _page_of(key, self._pages)) not in self._loaded:
            self._load([number])
        return self._items

    def _load(self, numbers: Sequence[int]) -> None:
        for text in self._read(numbers):
            self._items.update(json.loads(text))
        self._loaded.update(numbers)
        self._unread = self._pages - len(self._loaded)


def _page_of(key: str, pages: int) -> int:
    return zlib.crc32(key.encode(errors="surrogatepass")) % pages


class Tables:
    """Named maps. With no arguments they are empty, and live in memory alone."""

    def __init__(
        self, sizes: Mapping[str, int] = {}, read: Callable[[str, Sequence[int]], Iterable[str]] = lambda *_: ()
    ) -> None:
        """`sizes` holds the number of stored pages of each map, and `read` loads some of them."""
        self._sizes, self._read = sizes, read
        self.opened: dict[str, PagedMap[Any]] = {}

    def __getitem__(self, name: str) -> PagedMap[Any]:
        if name not in self.opened:
            self.opened[name] = PagedMap(self._sizes.get(name, 0), partial(self._read, name))
        return self.opened[name]

    def clear(self, *names: str) -> None:
        self.opened.update((name, PagedMap()) for name in names)
