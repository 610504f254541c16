"""JSON that may hold comments, as agents' settings do, and edits to it that leave the rest of the text alone."""

import json
import re
from typing import Any, NamedTuple

from stilltrue.text.patterns import lazy
from stilltrue.text.structured import without_comments

_GAP = lazy(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Item(NamedTuple):
    """A member of an object or an element of a list."""

    key: str | None
    value: Any
    start: int
    value_start: int
    end: int


def loads(text: str) -> Any:
    """Raises ValueError or RecursionError, as `json.loads` does. An empty file is an empty object."""
    return json.loads(without_comments(text).strip() or "{}")


def updated(text: str, value: dict[str, Any]) -> str:
    """Returns the text of an object, changed just so far that it holds `value`."""
    if not without_comments(text).strip():
        return text + json.dumps(value, indent=2, ensure_ascii=False) + "\n"
    while loads(text) != value:
        text = _edit(text, without_comments(text).index("{"), value)
    return text


def _edit(text: str, opening: int, new: Any) -> str:
    """Makes one of the edits that turn the object or list at this offset into `new`."""
    items = _items(without_comments(text), opening)
    for number, item in enumerate(items):
        if item.key is None:
            if new[number : number + 1] != [item.value]:
                return _without(text, items, number)
        elif item.key not in new or any(other.key == item.key for other in items[number + 1 :]):
            return _without(text, items, number)
        elif item.value != (wanted := new[item.key]):
            if type(item.value) is type(wanted) and isinstance(wanted, dict | list):
                return _edit(text, item.value_start, wanted)
            return text[: item.value_start] + _dump(text, wanted, _margin(text, item.start)) + text[item.end :]
    margin = _margin(text, opening) + _indent(text)
    if isinstance(new, list):
        return _with(text, opening, items, f"\n{margin}{_dump(text, new[len(items)], margin)}")
    key = next(key for key in new if all(item.key != key for item in items))
    return _with(text, opening, items, f"\n{margin}{json.dumps(key)}: {_dump(text, new[key], margin)}")


def _items(plain: str, opening: int) -> list[_Item]:
    def after_gap(at: int) -> int:
        return found.end() if (found := _GAP.match(plain, at)) else at

    items, start = [], after_gap(opening + 1)
    while plain[start] not in "}]":
        key, after_key = _DECODER.raw_decode(plain, start) if plain[opening] == "{" else (None, start)
        value, end = _DECODER.raw_decode(plain, after_gap(after_key))
        items.append(_Item(key, value, start, after_gap(after_key), end))
        start = after_gap(end)
    return items


def _with(text: str, opening: int, items: list[_Item], addition: str) -> str:
    """Adds an item at the end, behind any comment on the last one."""
    last = items[-1].end if items else opening + 1
    closing = len(text) - len(without_comments(text)[last:].lstrip())
    between = text[last:closing].rstrip()
    rest = text[last + len(between) :]
    line_end = f"\n{_margin(text, opening)}" if not items and last == closing else ""
    return text[:last] + "," * bool(items) + between + addition + line_end + rest


def _without(text: str, items: list[_Item], number: int) -> str:
    item, plain = items[number], without_comments(text)
    start = len(text[: item.start].rstrip())
    if "//" in text[:start].rpartition("\n")[2] and not re.match(r",?\s*\n", text[item.end :]):
        start = item.start  # a comment may end before it, and would need its line break
    if items[number + 1 :]:
        comma = plain.index(",", item.end)
        return text[:start] + text[item.end : comma] + text[comma + 1 :]
    if number:
        comma = plain.index(",", items[number - 1].end)
        return text[:comma] + text[comma + 1 : start] + text[item.end :]
    rest = text[item.end :]
    return text[:start] + (rest.lstrip() if plain[start - 1] in "{[" else rest)


def _dump(text: str, value: Any, margin: str) -> str:
    return json.dumps(value, indent=_indent(text), ensure_ascii=False).replace("\n", f"\n{margin}")


def _indent(text: str) -> str:
    return found[0] if (found := re.search(r'(?m)^[ \t]+(?=")', text)) else "  "


def _margin(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())]
